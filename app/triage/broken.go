package triage

import (
	"context"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// Breakage is a test that failed run after run. LastPassing is nil if it never passed, and FixedIn while it is broken.
type Breakage struct {
	Subject
	LastPassing, FirstFailing, LastFailing, FixedIn *model.Run
	FailingRuns                                     int
	Error                                           string // set by Explain
}

// Broken lists the tests that are broken, newest first, and those that were fixed, latest first.
func (w *Window) Broken(ctx context.Context) (broken, fixed []Breakage, err error) {
	all, err := collect(ctx, w, analysisKey{withContext: true}, func(st *stream, a *analysis, subject func(int) Subject) []Breakage {
		return a.breakages(st.branch, subject)
	})
	for _, b := range all {
		if b.FixedIn == nil {
			broken = append(broken, b)
		} else {
			fixed = append(fixed, b)
		}
	}
	sortBreakages(broken, func(b *Breakage) *model.Run { return b.FirstFailing })
	sortBreakages(fixed, func(b *Breakage) *model.Run { return b.FixedIn })
	return broken, fixed, err
}

func (a *analysis) breakages(branch string, subject func(int) Subject) (all []Breakage) {
	broken, fixed := a.Broken(branch)
	for _, b := range slices.Concat(broken, fixed) {
		all = append(all, Breakage{
			Subject: subject(b.Test), FailingRuns: b.FailingRuns,
			LastPassing: a.run(b.LastPassing), FirstFailing: a.run(b.FirstFailing), LastFailing: a.run(b.LastFailing), FixedIn: a.run(b.FixedIn),
		})
	}
	return all
}

func sortBreakages(list []Breakage, by func(*Breakage) *model.Run) {
	slices.SortStableFunc(list, func(a, b Breakage) int {
		if order := model.CompareRuns(by(&b), by(&a)); order != 0 {
			return order
		}
		return history.CompareEntries(a.Entry, b.Entry)
	})
}

// Outages says of each stream whose latest runs failed nearly everything since when they have.
// Such runs say nothing of any one test, so the list of broken tests leaves them out.
func (w *Window) Outages(ctx context.Context) ([]string, error) {
	return collect(ctx, w, analysisKey{withContext: true}, func(st *stream, a *analysis, _ func(int) Subject) []string {
		var first *model.Run
		runs := 0
		for i, run := range slices.Backward(a.timeline.Runs) {
			if run.Branch != st.branch {
				continue
			} else if !a.Outage(i) {
				break
			}
			first, runs = run, runs+1
		}
		if first == nil {
			return nil
		}
		return []string{fmt.Sprintf("In the %s stream, a large share of the tests has failed at once for %s, since %s. That points to one common cause, so they are not listed one by one.",
			first.Stream, table.Plural(runs, "run"), query.PointOf(first))}
	})
}

// TraceBack follows breakages that began before the window, or before the date range, to their start.
func (w *Window) TraceBack(ctx context.Context, list []Breakage) error {
	for _, st := range w.streams {
		last := st.runs[len(st.runs)-1]
		runs := runsWhere(w.History.AllRuns, func(r *model.Run) bool { return r.Stream == last.Stream && model.CompareRuns(r, last) <= 0 })
		for reach := len(st.context); reach < len(runs); {
			open := map[int32]*Breakage{}
			var tests []int32
			for i := range list {
				if b := &list[i]; b.LastPassing == nil && b.Stream == last.Stream {
					open[b.Test], tests = b, append(tests, b.Test)
				}
			}
			if len(tests) == 0 {
				break
			}
			reach *= 4
			longer, err := w.Of(query.Newest(runs, reach)).OfTests(ctx, tests...)
			if err != nil {
				return err
			}
			a, err := analyse(ctx, longer, 0)
			if err != nil {
				return err
			}
			for _, found := range a.breakages(st.branch, func(test int) Subject { return open[int32(test)].Subject }) {
				if b := open[found.Test]; found.FixedIn == b.FixedIn {
					*b = found
				}
			}
		}
	}
	return nil
}

// Explain fills in each breakage's latest error.
func (w *Window) Explain(ctx context.Context, list []Breakage) error {
	type key struct {
		run  *model.Run
		test int32
	}
	wanted := map[key]*Breakage{}
	var runs []*model.Run
	var tests []int32
	for i := range list {
		b := &list[i]
		if wanted[key{b.LastFailing, b.Test}], tests = b, append(tests, b.Test); !slices.Contains(runs, b.LastFailing) {
			runs = append(runs, b.LastFailing)
		}
	}
	catalogue, entries, err := w.Tests(ctx)
	if err != nil {
		return err
	}
	q := history.ResultQuery{Runs: runs, Entries: catalogue.EntriesOf(entries, tests...), Columns: history.WithDetails, Troubled: true}
	return w.History.EachResult(ctx, q, func(r history.Stored) {
		if b := wanted[key{r.Run, r.Test}]; b != nil && r.Outcome.Failing() {
			b.Error = r.ErrorText()
		}
	})
}

// RangeLink leads to the commits between two runs or, without a repository, to their comparison.
func RangeLink(before, after *model.Run) string {
	if link := query.RangeURL(before, after); link != "" || before == nil {
		return link
	}
	return query.CompareRoute(before.ID, after.ID)
}

func rangeColumns(before, after func(int) *model.Run) []table.Column {
	return []table.Column{
		table.TextColumn("changes", "Changes", func(row int) string {
			switch link := RangeLink(before(row), after(row)); {
			case link == "":
				return ""
			case query.IsWebAddress(link):
				return "commits"
			}
			return "compare runs"
		}).Only(table.OnPage).IfAny().Linking(func(row int) string { return RangeLink(before(row), after(row)) }),
		table.TextColumn("compare_url", "Commits", func(row int) string { return query.RangeURL(before(row), after(row)) }).Only(table.InData),
	}
}

// BrokenTable lists the broken tests, or the recently fixed ones, traced back and explained.
func (w *Window) BrokenTable(ctx context.Context, wantFixed bool) (*Findings, error) {
	list, fixed, err := w.Broken(ctx)
	if err != nil {
		return nil, err
	}
	if wantFixed {
		list = fixed
	}
	if err := w.TraceBack(ctx, list); err != nil {
		return nil, err
	}
	if err := w.Explain(ctx, list); err != nil {
		return nil, err
	}
	lastPassing := func(row int) *model.Run { return list[row].LastPassing }
	firstFailing := func(row int) *model.Run { return list[row].FirstFailing }
	age := func(row int) int64 {
		if wantFixed {
			return list[row].FixedIn.StartedAt - list[row].FirstFailing.StartedAt
		}
		return max(w.Now-list[row].FirstFailing.StartedAt, 0)
	}
	var fixedIn []table.Column
	ageTitle := "Age"
	if wantFixed {
		fixedIn, ageTitle = query.RunColumns("fixed", "Fixed in", func(row int) *model.Run { return list[row].FixedIn }), "Broken for"
	}
	return w.findings(len(list), func(row int) *Subject { return &list[row].Subject },
		[]table.Column{table.TextColumn("branch", "Branch", func(row int) string { return list[row].LastFailing.Branch }).Only(table.InData)},
		query.RunColumns("last_passing", "Last passed", lastPassing), query.RunColumns("first_failing", "First failed", firstFailing), fixedIn,
		rangeColumns(lastPassing, firstFailing), []table.Column{
			table.CountColumn("failing_runs", "Failing runs", func(row int) int { return list[row].FailingRuns }),
			table.NumberColumn("age_ms", ageTitle, table.KindDuration, func(row int) float64 { return float64(age(row)) }).Needed(table.Minor).
				Showing(func(row int) string { return table.FormatAge(age(row)) }),
			query.ErrorColumn(func(row int) string { return list[row].Error }).Search().
				Linking(func(row int) string { return query.ResultRoute(list[row].LastFailing.ID, list[row].Entry.ID) }),
		}), nil
}
