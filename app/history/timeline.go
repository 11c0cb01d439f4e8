package history

import (
	"context"
	"slices"
	"sort"

	"github.com/testlore/testlore/app/model"
)

// Timeline holds the results of chosen runs, grouped by test and oldest first.
// Rows Start[t] to Start[t+1] are those of test t. A run can
// hold several results of a test, or none.
type Timeline struct {
	Runs     []*model.Run // oldest first
	Start    []int32
	Run      []int32 // index into Runs
	Outcome  []model.Outcome
	Duration []int32       // ms or Unknown; nil unless asked for
	Marks    []model.Marks // nil if no result has any
	Job      []uint16      // index into the run's jobs; nil unless asked for, by WithAttempts
}

// Tests is the number of tests, those without results included.
func (t *Timeline) Tests() int { return len(t.Start) - 1 }

// Rows gives the range of a test's results.
func (t *Timeline) Rows(test int) (from, to int) { return int(t.Start[test]), int(t.Start[test+1]) }

// Timeline gathers the results of runs, given oldest first. It reads no details.
func (h *History) Timeline(
	ctx context.Context, runs []*model.Run, entries EntrySet, columns Columns,
) (*Timeline, error) {
	index, err := h.TestIndex(ctx)
	if err != nil {
		return nil, err
	}
	t := &Timeline{Runs: runs, Start: make([]int32, index.Len()+1)}
	var spans []*Span
	err = h.Scan(ctx, h.Spans(runs), entries, columns&^anyDetails, func(span *Span) {
		spans = append(spans, span)
		span.EachEntry(entries, func(b *Block, entry int32, from, to int) {
			t.Start[index.TestOf[entry]+1] += span.count(b.Run[from:to])
		})
	})
	if err != nil {
		return nil, err
	}
	for test := range index.Len() {
		t.Start[test+1] += t.Start[test]
	}
	rows := t.Start[index.Len()]
	t.Run = make([]int32, rows)
	t.Outcome = make([]model.Outcome, rows)
	if columns&WithDurations != 0 {
		t.Duration = make([]int32, rows)
	}
	if columns&WithAttempts != 0 {
		t.Job = make([]uint16, rows)
	}
	if slices.ContainsFunc(spans, (*Span).hasMarks) {
		t.Marks = make([]model.Marks, rows)
	}
	next := slices.Clone(t.Start)
	for _, span := range spans {
		span.EachEntry(entries, func(b *Block, entry int32, from, to int) {
			test := index.TestOf[entry]
			next[test] = t.fill(next[test], span, b, from, to)
		})
		h.pause()
	}
	for test := range index.Len() {
		t.sortRows(t.Rows(test))
	}
	return t, nil
}

// EachEntry visits the chosen entries, each with its rows between Low and High.
func (s *Span) EachEntry(entries EntrySet, visit func(b *Block, entry int32, from, to int)) {
	for _, b := range s.Blocks {
		for i, entry := range b.Tests {
			if entries.Has(entry) {
				from, to := b.Rows(i, s.Low, s.High)
				if from < to {
					visit(b, entry, from, to)
				}
			}
		}
	}
}

func (s *Span) hasMarks() bool {
	return slices.ContainsFunc(s.Blocks, func(b *Block) bool { return b.Marks != nil })
}

// isWhole reports whether the span asks for every run between Low and High.
func (s *Span) isWhole() bool { return s.Runs == s.Segment.Runs || s.Runs == int(s.High-s.Low)+1 }

func (s *Span) count(runs []uint16) (n int32) {
	if s.isWhole() {
		return int32(len(runs))
	}
	for _, run := range runs {
		if s.Index[run] != model.Unknown {
			n++
		}
	}
	return n
}

// fill appends, at a row, those of a block's rows that a span asks for. It gives the next free row.
func (t *Timeline) fill(at int32, span *Span, b *Block, from, to int) int32 {
	if span.isWhole() {
		return t.copyRows(at, span.Index, b, from, to)
	}
	for row := from; row < to; row++ {
		if span.Index[b.Run[row]] == model.Unknown {
			at = t.copyRows(at, span.Index, b, from, row)
			from = row + 1
		}
	}
	return t.copyRows(at, span.Index, b, from, to)
}

func (t *Timeline) copyRows(at int32, places []int32, b *Block, from, to int) int32 {
	if from == to {
		return at
	}
	runs := t.Run[at:][:to-from]
	for i, run := range b.Run[from:to] {
		runs[i] = places[run]
	}
	copy(t.Outcome[at:], b.Outcome[from:to])
	if t.Duration != nil {
		copy(t.Duration[at:], b.Duration[from:to])
	}
	if b.Marks != nil {
		copy(t.Marks[at:], b.Marks[from:to])
	}
	if t.Job != nil {
		copy(t.Job[at:], b.Job[from:to])
	}
	return at + int32(to-from)
}

// sortRows turns the order of adding into the order of time. They mostly differ
// by a few places, so it tries insertion before a full sort.
func (t *Timeline) sortRows(from, to int) {
	rows := timelineRows{t, from, to - from}
	runs, budget := t.Run[from:to], 8*(to-from)
	for i := 1; i < len(runs); i++ {
		for j := i; j > 0 && runs[j] < runs[j-1]; j-- {
			budget--
			if budget < 0 {
				sort.Stable(rows)
				return
			}
			rows.Swap(j, j-1)
		}
	}
}

type timelineRows struct {
	*Timeline
	from, count int
}

func (r timelineRows) Len() int           { return r.count }
func (r timelineRows) Less(i, j int) bool { return r.Run[r.from+i] < r.Run[r.from+j] }
func (r timelineRows) Swap(i, j int) {
	i, j = r.from+i, r.from+j
	r.Run[i], r.Run[j] = r.Run[j], r.Run[i]
	r.Outcome[i], r.Outcome[j] = r.Outcome[j], r.Outcome[i]
	if r.Marks != nil {
		r.Marks[i], r.Marks[j] = r.Marks[j], r.Marks[i]
	}
	if r.Job != nil {
		r.Job[i], r.Job[j] = r.Job[j], r.Job[i]
	}
	if r.Duration != nil {
		r.Duration[i], r.Duration[j] = r.Duration[j], r.Duration[i]
	}
}
