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
	if !s.Filter.splitsTests() {
		by.storedRuns = func(row *history.TotalRow) int32 { return row.Runs }
	}
	totals, err := s.totals(ctx, entries, by)
	if err != nil {
		return nil, err
	}
	var order []int32
	var most int32
	results := make([]int32, len(totals))
	for test := range totals {
		results[test] = int32(totals[test].Outcomes.Counts().Total)
		most = max(most, results[test])
		if results[test] > 0 {
			order = append(order, int32(test))
		}
	}
	ranks := catalogue.Ranks()
	order = history.Reorder(order, func(test *int32) int32 { return ranks[catalogue.Tests[*test].Number] })
	order = history.Reorder(order, func(test *int32) int32 { return most - results[*test] })
	rows := make([]testRow, len(order))
	for i, test := range order {
		rows[i] = testRow{rowOf(&totals[test]), catalogue.Tests[test], test}
	}
	return &Tests{rows: rows, Table: tableOfTests(rows)}, nil
}

func tableOfTests(rows []testRow) *table.Table {
	counts := countsOf(func(row int) *model.Counts { return &rows[row].counts })
	average := func(row int) float64 { return table.Ratio(rows[row].timeMs, int64(rows[row].timed)) }
	return &table.Table{
		Noun: "test", Rows: len(rows), Statuses: Statuses, StatusTitles: statusTitles, HasStatus: counts.hasStatus,
		Columns: slices.Concat(
			TestColumns(func(row int) *history.Entry { return rows[row].entry }),
			[]table.Column{
				table.CountColumn("runs", "Runs", func(row int) int { return rows[row].runs }),
				counts.total("Results").Only(table.InData),
			},
			counts.outcomes(),
			[]table.Column{
				table.NumberColumn("avg_duration_ms", "Avg duration", table.KindDuration, average),
				totalTimeColumn(func(row int) *totalRow { return &rows[row].totalRow }).Only(table.InData),
				counts.passRate(),
			}),
	}
}
