package query

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// grouping says what results are summed by.
type grouping struct {
	of     []int32 // by entry
	groups int
	// storedRuns reads a group's distinct runs from stored totals, where they hold them.
	storedRuns func(*history.TotalRow) int32
}

// totals sums the chosen results. Where a segment's stored totals cover just the chosen runs, it needs no more.
func (s *Selection) totals(ctx context.Context, entries history.EntrySet, by grouping) ([]history.Total, error) {
	h := s.History
	totals := make([]history.Total, by.groups)
	var covered, scanned []*history.Span
	var files []history.File
	var counts []int
	for _, span := range h.Spans(s.Runs) {
		if own, ok := span.Totals(s.Runs); ok && by.storedRuns != nil {
			covered, files, counts = append(covered, span), append(files, own...), append(counts, len(own))
		} else {
			scanned = append(scanned, span)
		}
	}
	stored, err := h.TotalRows(ctx, files)
	if err != nil {
		return nil, err
	}
	catalogue, err := h.Catalogue(ctx)
	if err != nil {
		return nil, err
	}
	for i, span := range covered {
		own := stored[:counts[i]]
		stored = stored[counts[i]:]
		if len(h.Aliases) > 0 && slices.ContainsFunc(own, func(rows []history.TotalRow) bool { return joinsNames(catalogue, rows) }) {
			scanned = append(scanned, span)
			continue
		}
		for _, rows := range own {
			by.add(totals, rows, entries)
		}
	}
	return totals, h.Scan(ctx, scanned, entries, history.WithDurations, func(span *history.Span) {
		history.SumSpan(span, entries, by.of, func(entry int32, total *history.Total) { totals[by.of[entry]].Add(total) })
	})
}

func (by grouping) add(totals []history.Total, rows []history.TotalRow, entries history.EntrySet) {
	for i := range rows {
		if row := &rows[i]; entries.Has(row.Test) {
			total := row.Total
			total.Runs = by.storedRuns(row)
			totals[by.of[row.Test]].Add(&total)
		}
	}
}

// joinsNames reports whether totals hold a test under two names. They may
// share a run, which totals stored before the alias would count twice.
func joinsNames(catalogue *history.Catalogue, rows []history.TotalRow) bool {
	seen := make([]string, len(catalogue.Tests))
	for i := range rows {
		test, id := catalogue.TestOf[rows[i].Test], catalogue.Entries[rows[i].Test].ID
		if seen[test] != "" && seen[test] != id {
			return true
		}
		seen[test] = id
	}
	return false
}

// totalRow is what the tables of tests and files have in common.
type totalRow struct {
	counts model.Counts
	runs   int
	timed  int32
	timeMs int64
}

func rowOf(total *history.Total) totalRow {
	return totalRow{counts: total.Outcomes.Counts(), runs: int(total.Runs), timed: total.Timed, timeMs: total.TimeMs}
}

func (r *totalRow) totalTime() float64 {
	if r.timed == 0 {
		return table.Known(model.Unknown)
	}
	return float64(r.timeMs)
}
