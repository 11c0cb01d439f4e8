package ui

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) window() *triage.Window {
	w, _ := remember(v, "window", func() (*triage.Window, error) { return triage.Open(v.selection), nil })
	return w
}

// triageHead says what a list means and which runs it looks at.
func (v *view) triageHead(title, meaning string, byBranch bool) {
	w := v.window()
	scope := "From " + w.Scope(byBranch)
	if w.Bounded {
		scope += "; choose a date range to look further back"
	}
	v.head(title, nil, el.With("p.meta", meaning+" "+scope+"."))
}

// findings lists tests, each with its latest results in the runs given.
func (v *view) findings(w *triage.Window, l list, findings *triage.Findings, byBranch bool) error {
	l.Table = findings.Table
	l.entry = func(row int) *history.Entry { return findings.Subject(row).Entry }
	l.strips = func(rows []int32) ([]*el.Node, error) {
		strips := make([]*el.Node, len(rows))
		for _, line := range w.Lines(byBranch) {
			var places []int
			for i, row := range rows {
				if findings.Subject(int(row)).Stream == line[0].Stream {
					places = append(places, i)
				}
			}
			loaded, err := v.strips(w.Of(line), len(places), func(i int) (int32, int) {
				return findings.Subject(int(rows[places[i]])).Test, query.StripLength
			})
			if err != nil {
				return nil, err
			}
			for i, place := range places {
				strips[place] = loaded[i]
			}
		}
		return strips, nil
	}
	return v.list(l)
}

func (v *view) flaky() error {
	const lost = "lost_ms" // the one column that needs durations
	v.Draft = v.Hurried && !strings.HasSuffix(v.State.Params["sort"], lost)
	findings, err := remember(v, table.Either(v.Draft, "flaky draft", "flaky"), func() (*triage.Findings, error) {
		flakes, err := v.window().Flaky(v.ctx, !v.Draft)
		findings := v.window().FlakyTable(flakes)
		if v.Draft {
			*findings.Column(lost) = pending(findings.Column(lost))
		}
		return findings, err
	})
	if err != nil {
		return err
	}
	v.triageHead("Flaky", "Tests that pass and fail for no reason in the code.", false)
	nothing := v.empty("p", "No flaky tests", "None passed on retry, or flipped by chance, in these runs.")
	return v.findings(v.window(), list{name: "flaky", nothing: nothing}, findings, false)
}

// pending keeps the place of a column whose values are still to come.
func pending(column *table.Column) table.Column {
	return table.TextColumn(column.Key, column.Title, func(int) string { return "…" })
}

// brokenView is one tab of the Broken page.
type brokenView struct {
	name, title string
	state       detect.State
	meaning     string
	nothing     string
}

var brokenViews = []brokenView{
	{"regressed", "Regressions", detect.Regressed, "Tests that passed and now fail.", "No regressions"},
	{"seldom", "Seldom passed", detect.SeldomPassed, "Tests that mostly failed before, too.", "No such tests"},
	{"never", "Never passed", detect.NeverPassed, "Tests that have failed since their first run.", "No such tests"},
	{"skipped", "Now skipped", detect.Skipped, "Tests that were skipped while they were failing.", "No such tests"},
	{"fixed", "Recently fixed", detect.Fixed, "Tests that were broken and pass again.", "Nothing was fixed in these runs"},
}

type brokenData struct {
	list  []*triage.Breakage
	tests *triage.Findings
}

func (v *view) broken() error {
	open, err := v.causesFor(triage.CauseQuery{Kind: triage.KindBroken})
	if err != nil {
		return err
	}
	current, tabs := v.brokenTabs(open)
	data, err := remember(v, "broken "+current.name, func() (data brokenData, err error) {
		fixed := current.state == detect.Fixed
		data.list = triage.BreakagesOf(open, current.state)
		if fixed {
			all, err := v.causesFor(triage.CauseQuery{Kind: triage.KindBroken, Closed: true})
			if err != nil {
				return data, err
			}
			data.list = triage.RecentlyFixed(all)
		}
		if data.tests, err = v.window().BrokenTable(v.ctx, data.list, fixed); err == nil {
			data.tests.Statuses = nil // the tabs choose the state
		}
		return data, err
	})
	if err != nil {
		return err
	}
	v.triageHead("Broken", current.meaning, true)
	outage, err := v.outageNotices()
	if err != nil {
		return err
	}
	l := list{name: "broken", nothing: v.empty("p", current.nothing, ""), below: v.latestError(data.list)}
	switch {
	case current.state == detect.Fixed:
		l.name = "fixed"
	case outage:
		l.nothing = v.empty("p", "No single test is known to be broken", "", v.link("/errors", "See the errors"))
	case len(open) == 0:
		const caveat = "A flaky test, another branch or an error outside the tests can still make a run red."
		l.nothing = v.empty("p", "Nothing is broken", caveat)
	}
	v.add(el.New("div", tabs), el.New("div", v.causesCard(triage.CausesOf(data.list), current.state.String())))
	return v.findings(v.window(), l, data.tests, true)
}

// brokenTabs counts the tests in each open state. Unless the link chooses, the first that has any is current.
func (v *view) brokenTabs(open []*triage.Cause) (brokenView, *el.Node) {
	chosen := v.choice("view", "regressed", "seldom", "never", "skipped", "fixed")
	var options []option
	for _, tab := range brokenViews {
		n := len(triage.BreakagesOf(open, tab.state))
		counted := tab.state.Open()
		if chosen == "" && counted && n > 0 {
			chosen = tab.name
		}
		options = append(options, option{tab.name, tab.title + table.Either(counted, " "+table.FormatCount(n), "")})
	}
	at := max(slices.IndexFunc(brokenViews, func(tab brokenView) bool { return tab.name == chosen }), 0)
	return brokenViews[at], v.tabs("view", brokenViews[at].name, options...)
}

// latestError sets a breakage's error, and any screenshot, under its test.
func (v *view) latestError(breakages []*triage.Breakage) func(row int) *el.Node {
	return func(row int) *el.Node {
		result := breakages[row].Latest
		text := table.Gist(result.ErrorText())
		link := v.link(query.ResultRoute(result.Run.ID, result.Entry.ID), text)
		return el.New("div.failure", v.thumbnail(result), el.If(text != "", el.New("div.error-line", link)))
	}
}

// outageNotices adds them to the page, and reports whether there are any.
func (v *view) outageNotices() (bool, error) {
	outages, err := v.window().Outages(v.ctx)
	notices := el.New("div.notices")
	for _, outage := range outages {
		notices.Add(el.With("p.notice", outage))
	}
	v.add(notices)
	return len(outages) > 0, err
}

func (v *view) slower() error {
	mode := v.choice("view", "tests", "files")
	tabs := el.New("div", v.tabs("view", mode,
		option{"", "Got slower"}, option{"tests", "Costliest tests"}, option{"files", "Costliest files"}))
	if mode != "" {
		t, err := remember(v, "cost "+mode, func() (*table.Table, error) {
			return v.window().CostTable(v.ctx, mode == "files")
		})
		if err != nil {
			return err
		}
		v.triageHead("Slower", "What takes the most time in all.", false)
		v.add(tabs)
		return v.list(list{Table: t, name: "costliest " + mode})
	}
	causes, err := v.causesFor(triage.CauseQuery{Kind: triage.KindSlower})
	if err != nil {
		return err
	}
	findings, _ := remember(v, "slower", func() (*triage.Findings, error) {
		return v.window().SlowerTable(triage.SlowdownsOf(causes)), nil
	})
	v.triageHead("Slower", "Tests whose duration rose and stayed up.", true)
	v.add(tabs, el.New("div", v.causesCard(causes, string(triage.KindSlower))))
	return v.list(list{
		Table: findings.Table, name: "slower",
		entry:   func(row int) *history.Entry { return findings.Subject(row).Entry },
		nothing: v.empty("p", "Nothing got slower", "A rise shows here once it has lasted a few runs."),
	})
}

func (v *view) renames() error {
	t, err := remember(v, "renames", func() (*table.Table, error) {
		renames, err := v.window().Renames(v.ctx)
		return triage.RenamesTable(renames), err
	})
	if err != nil {
		return err
	}
	const meaning = "Removed and added tests that look like one. Only the command joins their history."
	v.triageHead("Likely renames", meaning, true)
	nothing := v.empty("p", "No likely renames", "Join any two tests with `testlore alias OLD NEW`.")
	return v.list(list{Table: t, name: "renames", nothing: nothing})
}
