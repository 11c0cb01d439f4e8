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
	type coveredSpan struct {
		span  *history.Span
		files int
	}
	var covered []coveredSpan
	var scanned []*history.Span
	var files []history.File
	wholeGroups := by.widen(entries) // a stored run is credited to any one entry of its group
	for _, span := range h.Spans(s.Runs) {
		own, ok := span.Totals(s.Runs)
		ok = ok && by.storedRuns != nil
		if ok {
			var err error
			if ok, err = h.SeesAll(ctx, span, wholeGroups); err != nil {
				return nil, err
			}
		}
		if !ok {
			scanned = append(scanned, span)
			continue
		}
		covered = append(covered, coveredSpan{span, len(own)})
		files = append(files, own...)
	}
	stored, err := h.TotalRows(ctx, files)
	if err != nil {
		return nil, err
	}
	catalogue, err := h.Catalogue(ctx)
	if err != nil {
		return nil, err
	}
	countsTwice := func(rows []history.TotalRow) bool { return len(h.Aliases) > 0 && joinsNames(catalogue, rows) }
	for _, c := range covered {
		own := stored[:c.files]
		stored = stored[c.files:]
		if slices.ContainsFunc(own, countsTwice) {
			scanned = append(scanned, c.span)
			continue
		}
		for _, rows := range own {
			by.add(totals, rows, entries)
		}
	}
	add := func(entry int32, total *history.Total) { totals[by.of[entry]].Add(total) }
	return totals, h.Scan(ctx, scanned, entries, history.WithDurations, func(span *history.Span) {
		history.SumSpan(span, entries, by.of, add)
	})
}

// widen adds to some entries all others of their groups.
func (by grouping) widen(entries history.EntrySet) history.EntrySet {
	touched := make([]bool, by.groups)
	for entry, chosen := range entries {
		if chosen {
			touched[by.of[entry]] = true
		}
	}
	wide := slices.Clone(entries)
	for entry := range wide {
		group := by.of[entry]
		wide[entry] = group != model.Unknown && touched[group]
	}
	return wide
}

func (by grouping) add(totals []history.Total, rows []history.TotalRow, entries history.EntrySet) {
	for i := range rows {
		row := &rows[i]
		if entries.Has(row.Test) {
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
		test := catalogue.TestOf[rows[i].Test]
		id := catalogue.Entries[rows[i].Test].ID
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

func totalTimeColumn(at func(row int) *totalRow) table.Column {
	return table.DurationColumn("total_duration_ms", "Total time", func(row int) int64 {
		if at(row).timed == 0 {
			return model.Unknown
		}
		return at(row).timeMs
	}).Needed(table.Minor)
}
