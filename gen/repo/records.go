package repo

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// Records reads runs back whole, one segment at a time, in the order they were added.
// With entries given, only their results are read, and a run without any is left out.
func Records(
	ctx context.Context,
	h *history.History,
	runs []*model.Run,
	entries history.EntrySet,
) iter.Seq2[*model.Record, error] {
	runs = slices.SortedFunc(slices.Values(runs), func(a, b *model.Run) int { return cmp.Compare(a.Number, b.Number) })
	return func(yield func(*model.Record, error) bool) {
		tests := map[*history.Entry]*model.Test{}
		for rest := runs; len(rest) > 0; {
			batch := nextBatch(h, rest)
			rest = rest[len(batch):]
			records := make([]model.Record, batch[len(batch)-1].Number-batch[0].Number+1)
			recordOf := func(run *model.Run) *model.Record { return &records[run.Number-batch[0].Number] }
			for _, run := range batch {
				*recordOf(run) = model.Record{
					Label:   run.Label,
					Jobs:    slices.Clone(run.Jobs),
					Results: make([]model.Result, 0, run.Results),
				}
			}
			var entry *history.Entry
			var test *model.Test
			err := h.EachResult(
				ctx,
				history.ResultQuery{Runs: batch, Entries: entries, Columns: history.WithAll},
				func(s history.Stored) {
					if s.Entry != entry {
						entry = s.Entry
						if tests[entry] == nil {
							tests[entry] = entry.Test()
						}
						test = tests[entry]
					}
					record := recordOf(s.Run)
					result := s.Result()
					result.Test = test
					record.Results = append(record.Results, *result)
				},
			)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, run := range batch {
				record := recordOf(run)
				if (entries == nil || len(record.Results) > 0) && !yield(record, nil) {
					return
				}
			}
			i := h.SegmentOf(batch[0])
			if i != model.Unknown && len(rest) > 0 {
				h.Forget(h.Segments[i].Files())
			}
		}
	}
}

// nextBatch takes the leading runs that lie in one segment or have no results.
func nextBatch(h *history.History, runs []*model.Run) []*model.Run {
	segment := h.SegmentOf(runs[0])
	n := 1
	belongs := func(run *model.Run) bool {
		isNear := run.Number-runs[0].Number < history.MaxSegmentSpan
		return isNear && (run.Results == 0 || h.SegmentOf(run) == segment)
	}
	for n < len(runs) && belongs(runs[n]) {
		n++
	}
	return runs[:n]
}

// RecordOf reads one run back whole.
func RecordOf(ctx context.Context, h *history.History, run *model.Run) (record *model.Record, err error) {
	for record, err = range Records(ctx, h, []*model.Run{run}, nil) {
		break
	}
	return record, err
}
