package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// Slowdown is a lasting rise in a test's duration.
type Slowdown struct {
	Subject
	LastFast, Since   *model.Run
	BeforeMs, AfterMs int64
	SlowRuns          int
}

// Factor is how many times slower the test became.
func (s *Slowdown) Factor() float64 { return float64(s.AfterMs) / float64(max(s.BeforeMs, 1)) }

// Slower lists the tests that became slower and still are, most added time first.
func (w *Window) Slower(ctx context.Context) ([]Slowdown, error) {
	list, err := collect(ctx, w, analysisKey{withContext: true, timed: true}, func(st *stream, a *analysis, subject func(int) Subject) (list []Slowdown) {
		for _, s := range a.Slower(st.branch) {
			list = append(list, Slowdown{subject(s.Test), a.run(s.Before), a.run(s.Since), s.BeforeMs, s.AfterMs, s.SlowRuns})
		}
		return list
	})
	slices.SortStableFunc(list, func(a, b Slowdown) int { return cmp.Compare(b.AfterMs-b.BeforeMs, a.AfterMs-a.BeforeMs) })
	return list, err
}

// SlowerTable lists slowdowns.
func (w *Window) SlowerTable(list []Slowdown) *Findings {
	lastFast := func(row int) *model.Run { return list[row].LastFast }
	since := func(row int) *model.Run { return list[row].Since }
	fast := query.RunColumns("last_fast", "Last fast", lastFast)
	fast[0].In = table.InData
	return w.findings(len(list), func(row int) *Subject { return &list[row].Subject }, []table.Column{
		table.NumberColumn("before_ms", "Before", table.KindDuration, func(row int) float64 { return float64(list[row].BeforeMs) }),
		table.NumberColumn("after_ms", "After", table.KindDuration, func(row int) float64 { return float64(list[row].AfterMs) }),
		table.NumberColumn("factor", "Factor", table.KindNumber, func(row int) float64 { return list[row].Factor() }).
			Showing(func(row int) string { return fmt.Sprintf("%.1fx", list[row].Factor()) }),
		table.CountColumn("slow_runs", "Slow runs", func(row int) int { return list[row].SlowRuns }).Needed(table.Minor),
	}, query.RunColumns("since", "Since", since), fast, rangeColumns(lastFast, since))
}

// CostTable lists the window's tests, or its files, by the time that they took in all.
func (w *Window) CostTable(ctx context.Context, byFile bool) (*table.Table, error) {
	var t *table.Table
	if byFile {
		var err error
		if t, err = w.FilesTable(ctx); err != nil {
			return nil, err
		}
	} else {
		tests, err := w.TestsTable(ctx)
		if err != nil {
			return nil, err
		}
		t = tests.Table
	}
	for i := range t.Columns {
		switch c := &t.Columns[i]; {
		case c.Key == "total_duration_ms":
			c.In = table.Everywhere
		case c.Numeric() && c.Key != "runs" && c.Key != "avg_duration_ms":
			c.In = table.InData
		}
	}
	t.Statuses, t.DefaultSort = nil, "-total_duration_ms"
	return t, nil
}
