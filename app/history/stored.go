package history

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Stored is a result as read back, with its place in the history.
type Stored struct {
	Entry        *Entry
	Run          *model.Run
	Test         int32 // its number in the TestIndex
	DurationMs   int32
	Job          uint16 // index into Run.Jobs
	AttemptCount uint8
	Outcome      model.Outcome
	model.Marks

	details []DetailRow
}

// Result gives the result with its attempts, and without its test. It needs WithDetails.
func (s *Stored) Result() *model.Result {
	result := &model.Result{
		DurationMs: s.DurationMs, Job: s.Job, AttemptCount: s.AttemptCount, Outcome: s.Outcome, Marks: s.Marks,
	}
	readAttempts(result, s.details)
	return result
}

// ErrorText is Result().ErrorText(), mostly without building the attempts.
func (s *Stored) ErrorText() string {
	if len(s.details) == 0 {
		return ""
	}
	last := &s.details[len(s.details)-1]
	if last.Message != "" {
		return last.Message
	}
	return s.Result().ErrorText()
}

// EarlierDurations visits the known durations of the attempts before the last. It needs WithDetails.
func (s *Stored) EarlierDurations(visit func(ms int32)) {
	for i := range s.details {
		row := &s.details[i]
		if row.DurationMs >= 0 && row.Outcome != model.Skipped.String() {
			visit(row.DurationMs)
		}
	}
}

// ResultQuery chooses results to read one by one.
type ResultQuery struct {
	Runs     []*model.Run
	Entries  EntrySet
	Columns  Columns
	Troubled bool // only those that failed or were flaky
}

// EachResult visits results segment by segment, each by entry and then by run number.
func (h *History) EachResult(ctx context.Context, q ResultQuery, visit func(Stored)) error {
	index, err := h.TestIndex(ctx)
	if err != nil {
		return err
	}
	if h.view.whole != nil {
		q.Columns |= WithAttempts
	}
	return h.Whole().Scan(ctx, h.Spans(q.Runs), q.Entries, q.Columns, func(span *Span) {
		for _, b := range span.Blocks {
			details := b.Details
			for i, entry := range b.Tests {
				if !q.Entries.Has(entry) {
					continue
				}
				from, to := b.Rows(i, span.Low, span.High)
				nth := int32(0)
				for row := from; row < to; row++ {
					nth++
					if row == from || b.Run[row] != b.Run[row-1] {
						nth = 0
					}
					outcome := b.Outcome[row]
					if q.Troubled && (outcome == model.Passed || outcome == model.Skipped) {
						continue
					}
					place := span.Index[b.Run[row]]
					if place == model.Unknown {
						continue
					}
					result := b.stored(row)
					result.Entry = index.Entry(entry)
					result.Test = index.TestOf[entry]
					result.Run = q.Runs[place]
					result.details, details = cutDetails(details, entry, result.Run.Number, nth)
					if h.ShowsJob(result.Run, int(result.Job)) {
						visit(result)
					}
				}
			}
		}
	})
}

func (b *Block) stored(row int) Stored {
	s := Stored{Outcome: b.Outcome[row], DurationMs: model.Unknown}
	if b.Duration != nil {
		s.DurationMs = b.Duration[row]
	}
	if b.Marks != nil {
		s.Marks = b.Marks[row]
	}
	if b.Attempts != nil {
		s.AttemptCount = b.Attempts[row]
		s.Job = b.Job[row]
	}
	return s
}

// Results reads results, ordered by run as q.Runs is.
func (h *History) Results(ctx context.Context, q ResultQuery) ([]Stored, error) {
	var results []Stored
	if len(q.Runs) == 1 && q.Entries == nil && !q.Troubled {
		results = make([]Stored, 0, q.Runs[0].Results)
	}
	err := h.EachResult(ctx, q, func(s Stored) { results = append(results, s) })
	if len(q.Runs) > 1 {
		slices.SortStableFunc(results, func(a, b Stored) int { return model.CompareRuns(a.Run, b.Run) })
	}
	return results, err
}

// Page gives the assertion counts of a FitNesse result, without its tables, or nil. It needs WithDetails.
func (s *Stored) Page() *model.Page {
	if len(s.details) == 0 {
		return nil
	}
	return s.details[len(s.details)-1].pageCounts()
}
