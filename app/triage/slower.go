package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// Slowdown is a lasting rise in a test's duration, in one stream.
type Slowdown struct {
	Subject
	LastFast, Since   *model.Run
	EndedIn           *model.Run // nil while it lasts
	BeforeMs, AfterMs int64
	SlowRuns          int
	// Shared and Job are those of detect.Slowdown.
	Shared bool
	Job    string
	Cause  *Cause

	stream *stream
}

// Factor is how many times slower the test became.
func (s *Slowdown) Factor() float64 { return float64(s.AfterMs) / float64(max(s.BeforeMs, 1)) }

// AddedMs is how much longer the test takes.
func (s *Slowdown) AddedMs() int64 { return s.AfterMs - s.BeforeMs }

// slowdowns lists those of every stream's branch, whatever the filter's dates and tests.
func (w *Window) slowdowns(ctx context.Context, ended bool) ([]*Slowdown, error) {
	var all []*Slowdown
	for _, st := range w.relatedStreams() {
		a, err := w.analyse(ctx, st, history.WithDurations)
		if err != nil {
			return nil, err
		}
		found := a.Slower(st.branch)
		if ended {
			found = append(found, a.EndedSlowdowns(st.branch)...)
		}
		for _, s := range found {
			all = append(all, &Slowdown{
				Subject: a.subject(s.Test), LastFast: a.run(s.Before), Since: a.run(s.Since), EndedIn: a.run(s.EndedIn),
				BeforeMs: s.BeforeMs, AfterMs: s.AfterMs, SlowRuns: s.SlowRuns, Shared: s.Shared, Job: s.Job, stream: st,
			})
		}
	}
	return all, nil
}

// SlowdownsOf lists the slowdowns of some causes, most added time first.
func SlowdownsOf(causes []*Cause) (list []*Slowdown) {
	for _, cause := range causes {
		list = append(list, cause.slowdowns()...)
	}
	slices.SortStableFunc(list, func(a, b *Slowdown) int { return cmp.Compare(b.AddedMs(), a.AddedMs()) })
	return list
}

// SlowerTable lists slowdowns.
func (w *Window) SlowerTable(list []*Slowdown) *Findings {
	lastFast := func(row int) *model.Run { return list[row].LastFast }
	since := func(row int) *model.Run { return list[row].Since }
	fast := query.RunColumns("last_fast", "Last fast", lastFast)
	fast[0].In = table.InData
	columns := []table.Column{
		table.DurationColumn("before_ms", "Before", func(row int) int64 { return list[row].BeforeMs }),
		table.DurationColumn("after_ms", "After", func(row int) int64 { return list[row].AfterMs }),
		table.NumberColumn("factor", "Factor", table.KindNumber, func(row int) float64 { return list[row].Factor() }).
			Showing(func(row int) string { return fmt.Sprintf("%.1fx", list[row].Factor()) }),
		table.CountColumn("slow_runs", "Slow runs", func(row int) int { return list[row].SlowRuns }).Needed(table.Minor),
	}
	columns = slices.Concat(columns, query.RunColumns("since", "Since", since), fast, rangeColumns(lastFast, since))
	columns = append(columns, causeColumn(func(row int) *Cause { return list[row].Cause }))
	return w.findings(len(list), func(row int) *Subject { return &list[row].Subject }, columns...)
}

// CostTable lists the window's tests, or its files, by the time that they took in all.
func (w *Window) CostTable(ctx context.Context, byFile bool) (*table.Table, error) {
	t, err := w.totalsTable(ctx, byFile)
	if err != nil {
		return nil, err
	}
	for i := range t.Columns {
		column := &t.Columns[i]
		aboutTime := column.Key == "runs" || column.Key == "avg_duration_ms"
		switch {
		case column.Key == "total_duration_ms":
			column.In = table.Everywhere
		case column.Numeric() && !aboutTime:
			column.In = table.InData
		}
	}
	t.Statuses = nil
	t.DefaultSort = "-total_duration_ms"
	return t, nil
}

func (w *Window) totalsTable(ctx context.Context, byFile bool) (*table.Table, error) {
	if byFile {
		return w.FilesTable(ctx)
	}
	tests, err := w.TestsTable(ctx)
	if err != nil {
		return nil, err
	}
	return tests.Table, nil
}
