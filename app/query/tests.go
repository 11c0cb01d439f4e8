package query

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// Tests is the table of tests.
type Tests struct {
	*table.Table
	rows []testRow
}

type testRow struct {
	totalRow
	entry *history.Entry
	test  int32
}

// Test gives a row's test and the number of its results.
func (t *Tests) Test(row int) (test int32, results int) {
	return t.rows[row].test, t.rows[row].counts.Total
}

// TestsTable lists the tests that have results, those with the most first.
func (s *Selection) TestsTable(ctx context.Context) (*Tests, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	by := grouping{of: catalogue.TestOf, groups: len(catalogue.Tests)}
	if s.Filter.Tag == "" { // a tag can choose some of a test's entries
		by.storedRuns = func(row *history.TotalRow) int32 { return row.Runs }
	}
	totals, err := s.totals(ctx, entries, by)
	if err != nil {
		return nil, err
	}
	var order []int32
	results, most := make([]int32, len(totals)), int32(0)
	for test := range totals {
		if results[test] = int32(totals[test].Outcomes.Counts().Total); results[test] > 0 {
			order, most = append(order, int32(test)), max(most, results[test])
		}
	}
	ranks := catalogue.Ranks()
	order = history.Reorder(order, func(test *int32) int32 { return ranks[catalogue.Tests[*test].Number] })
	order = history.Reorder(order, func(test *int32) int32 { return most - results[*test] })
	rows := make([]testRow, len(order))
	for i, test := range order {
		rows[i] = testRow{rowOf(&totals[test]), catalogue.Tests[test], test}
	}
	counts := countColumns("Results", func(row int) *model.Counts { return &rows[row].counts })
	counts[0].In = table.InData
	last := len(counts) - 1
	return &Tests{rows: rows, Table: &table.Table{
		Noun: "test", Rows: len(rows), Statuses: Statuses,
		HasStatus: func(row int, status string) bool { return countsHave(&rows[row].counts, status) },
		Columns: slices.Concat(
			TestColumns(func(row int) *history.Entry { return rows[row].entry }),
			[]table.Column{table.CountColumn("runs", "Runs", func(row int) int { return rows[row].runs })},
			counts[:last],
			[]table.Column{
				table.NumberColumn("avg_duration_ms", "Avg duration", table.KindDuration, func(row int) float64 { return table.Ratio(rows[row].timeMs, int64(rows[row].timed)) }),
				table.NumberColumn("total_duration_ms", "Total time", table.KindDuration, func(row int) float64 { return rows[row].totalTime() }).Only(table.InData),
				counts[last],
			}),
	}}, nil
}

// StripLength is how many results a strip shows.
const StripLength = 20

// Cell is one result in a strip or a grid.
type Cell struct {
	Run     *model.Run
	Outcome model.Outcome
}

// Strips gives each test's latest results, oldest first. It reads back only as
// far as it must; results says how many each test has, if that is known.
func (s *Selection) Strips(ctx context.Context, tests []int32, results func(i int) int) ([][]Cell, error) {
	strips := make([][]Cell, len(tests))
	short := func(i int) bool { return len(strips[i]) < min(StripLength, results(i)) }
	for runs, step := s.Runs, 2*StripLength; len(runs) > 0; step *= 4 {
		var wanted []int32
		for i, test := range tests {
			if short(i) {
				wanted = append(wanted, test)
			}
		}
		if len(wanted) == 0 {
			break
		}
		recent := Newest(runs, step)
		runs = runs[:len(runs)-len(recent)]
		chosen, err := s.Of(recent).OfTests(ctx, wanted...)
		if err != nil {
			return nil, err
		}
		timeline, err := chosen.Timeline(ctx, 0)
		if err != nil {
			return nil, err
		}
		for i, test := range tests {
			from, to := timeline.Rows(int(test))
			var older []Cell
			for row := max(from, to-(StripLength-len(strips[i]))); row < to; row++ {
				older = append(older, Cell{recent[timeline.Run[row]], timeline.Outcome[row]})
			}
			strips[i] = append(older, strips[i]...)
		}
	}
	return strips, nil
}
