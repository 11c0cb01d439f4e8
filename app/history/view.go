package history

import (
	"cmp"
	"context"

	"github.com/testlore/testlore/app/model"
)

// jobView makes a History show the results of some jobs only.
type jobView struct {
	whole *History
	// chosen marks each run's jobs, by the run's number.
	chosen map[int32][]bool
}

// OfJobs gives the same runs and tests, with only the results of some jobs. A run's own tally stays as it is.
func (h *History) OfJobs(chooses func(*model.Run, *model.Job) bool) *History {
	whole := h.Whole()
	view := jobView{whole: whole, chosen: make(map[int32][]bool, len(h.AllRuns))}
	for _, run := range h.AllRuns {
		chosen := make([]bool, len(run.Jobs))
		for i := range run.Jobs {
			chosen[i] = chooses(run, &run.Jobs[i])
		}
		view.chosen[run.Number] = chosen
	}
	return &History{Manifest: h.Manifest, Loader: h.Loader, AllRuns: h.AllRuns, view: view}
}

// Whole gives the history with the results of all jobs.
func (h *History) Whole() *History { return cmp.Or(h.view.whole, h) }

// ShowsJob reports whether the results of a run's job are seen.
func (h *History) ShowsJob(run *model.Run, job int) bool {
	return h.view.whole == nil || h.view.chosen[run.Number][job]
}

// scan is Scan with the rows of other jobs taken out. It gives no details.
func (v jobView) scan(ctx context.Context, spans []*Span, entries EntrySet, columns Columns, visit func(*Span)) error {
	return v.whole.Scan(ctx, spans, entries, columns&^anyDetails|WithAttempts, func(span *Span) {
		chosen := v.chosenIn(span)
		if chosen.holdAll(span, entries) {
			visit(span)
			return
		}
		narrowed := *span
		narrowed.Blocks = make([]*Block, len(span.Blocks))
		for i, b := range span.Blocks {
			narrowed.Blocks[i] = b.ofJobs(entries, chosen)
		}
		visit(&narrowed)
	})
}

// chosenJobs marks the jobs of a span's runs. It is by Block.Run, and nil for a run that is left out.
type chosenJobs [][]bool

func (v jobView) chosenIn(span *Span) chosenJobs {
	chosen := make(chosenJobs, len(span.Index))
	for offset, place := range span.Index {
		if place != model.Unknown {
			chosen[offset] = v.chosen[span.Segment.FirstRun+int32(offset)]
		}
	}
	return chosen
}

func (c chosenJobs) hold(run, job uint16) bool { return int(job) < len(c[run]) && c[run][job] }

// holdAll reports whether no other job has a result of the entries, as is usual outside a matrix.
func (c chosenJobs) holdAll(span *Span, entries EntrySet) bool {
	all := true
	span.EachEntry(entries, func(b *Block, _ int32, from, to int) {
		for row := from; row < to && all; row++ {
			all = c.hold(b.Run[row], b.Job[row]) || c[b.Run[row]] == nil
		}
	})
	return all
}

// SeesAll reports whether all results of some entries in a span are seen, so that stored totals hold for them.
func (h *History) SeesAll(ctx context.Context, span *Span, entries EntrySet) (all bool, err error) {
	if h.view.whole == nil {
		return true, nil
	}
	err = h.view.whole.Scan(ctx, []*Span{span}, entries, WithAttempts, func(loaded *Span) {
		all = h.view.chosenIn(loaded).holdAll(loaded, entries)
	})
	return all, err
}

// ofJobs copies the rows of some entries and jobs.
func (b *Block) ofJobs(entries EntrySet, chosen chosenJobs) *Block {
	kept := &Block{FirstRun: b.FirstRun, Start: []int32{0}}
	var rows []int32
	for i, entry := range b.Tests {
		if !entries.Has(entry) {
			continue
		}
		before := len(rows)
		for row := b.Start[i]; row < b.Start[i+1]; row++ {
			if chosen.hold(b.Run[row], b.Job[row]) {
				rows = append(rows, row)
			}
		}
		if len(rows) > before {
			kept.Tests = append(kept.Tests, entry)
			kept.Start = append(kept.Start, int32(len(rows)))
		}
	}
	kept.Run = pickRows(b.Run, rows)
	kept.Outcome = pickRows(b.Outcome, rows)
	kept.Duration = pickRows(b.Duration, rows)
	kept.Attempts = pickRows(b.Attempts, rows)
	kept.Job = pickRows(b.Job, rows)
	kept.Marks = pickRows(b.Marks, rows)
	return kept
}

// pickRows leaves a column that was not loaded nil.
func pickRows[V any](column []V, rows []int32) []V {
	if column == nil {
		return nil
	}
	picked := make([]V, len(rows))
	for i, row := range rows {
		picked[i] = column[row]
	}
	return picked
}

// HeldEntries lists the entries that have a result in a job that [History.OfJobs] chose.
func (h *History) HeldEntries(ctx context.Context, runs []*model.Run, among EntrySet) (EntrySet, error) {
	held := make(EntrySet, len(among))
	err := h.Whole().Scan(ctx, h.Spans(runs), among, WithAttempts, func(span *Span) {
		chosen := h.view.chosenIn(span)
		span.EachEntry(among, func(b *Block, entry int32, from, to int) {
			found := held[entry]
			for row := from; row < to && !found; row++ {
				found = chosen.hold(b.Run[row], b.Job[row])
			}
			held[entry] = found
		})
	})
	return held, err
}
