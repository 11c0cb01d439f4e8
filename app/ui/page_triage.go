package ui

import (
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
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
func (v *view) findings(l list, findings *triage.Findings, byBranch bool) error {
	w := v.window()
	l.Table, l.entry = findings.Table, func(row int) *history.Entry { return findings.Subject(row).Entry }
	l.strips = func(rows []int32) ([]*el.Node, error) {
		strips := make([]*el.Node, len(rows))
		for _, line := range w.Lines(byBranch) {
			var places []int
			for i, row := range rows {
				if findings.Subject(int(row)).Stream == line[0].Stream {
					places = append(places, i)
				}
			}
			loaded, err := v.strips(w.Of(line), len(places), func(i int) (int32, int) { return findings.Subject(int(rows[places[i]])).Test, query.StripLength })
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
	findings, err := remember(v, "flaky", func() (*triage.Findings, error) {
		flakes, err := v.window().Flaky(v.ctx, true)
		return v.window().FlakyTable(flakes), err
	})
	if err != nil {
		return err
	}
	v.triageHead("Flaky", "Tests that pass and fail for no reason in the code.", false)
	return v.findings(list{name: "flaky", nothing: v.empty("p", "No flaky tests", "None passed on retry, or flipped by chance, in these runs.")}, findings, false)
}

func (v *view) broken() error {
	mode := v.choice("view", "fixed")
	findings, err := remember(v, "broken "+mode, func() (*triage.Findings, error) { return v.window().BrokenTable(v.ctx, mode == "fixed") })
	if err != nil {
		return err
	}
	l := list{name: "broken", nothing: v.empty("p", "Nothing is broken", "No test is failing now, flaky ones aside.")}
	meaning := "Tests that are failing now, and the commit at which each began to."
	if mode == "fixed" {
		l, meaning = list{name: "fixed", nothing: v.empty("p", "Nothing was fixed in these runs", "")}, "Tests that were broken and pass again."
	}
	errorColumn := findings.Column("error")
	l.tools = []*el.Node{v.tabs("view", mode, option{"", "Failing now"}, option{"fixed", "Recently fixed"})}
	l.below = func(row int) *el.Node {
		return el.If(errorColumn.Text(row) != "", el.New("div.error-line", v.link(errorColumn.Link(row), errorColumn.Show(row))))
	}
	v.triageHead("Broken", meaning, true)
	outages, err := v.window().Outages(v.ctx)
	if err != nil {
		return err
	}
	notices := el.New("div.notices")
	for _, outage := range outages {
		notices.Add(el.With("p.notice", outage))
	}
	if v.add(notices); outages != nil && mode == "" {
		l.nothing = v.empty("p", "No single test is known to be broken", "", v.link("/errors", "See the errors"))
	}
	return v.findings(l, findings, true)
}

func (v *view) slower() error {
	mode := v.choice("view", "tests", "files")
	tools := []*el.Node{v.tabs("view", mode, option{"", "Got slower"}, option{"tests", "Costliest tests"}, option{"files", "Costliest files"})}
	if mode != "" {
		t, err := remember(v, "cost "+mode, func() (*table.Table, error) { return v.window().CostTable(v.ctx, mode == "files") })
		if err != nil {
			return err
		}
		v.triageHead("Slower", "What takes the most time in all.", false)
		return v.list(list{Table: t, name: "costliest " + mode, tools: tools})
	}
	findings, err := remember(v, "slower", func() (*triage.Findings, error) {
		slowdowns, err := v.window().Slower(v.ctx)
		return v.window().SlowerTable(slowdowns), err
	})
	if err != nil {
		return err
	}
	v.triageHead("Slower", "Tests whose duration rose and stayed up, noise and slow machines aside.", true)
	return v.list(list{
		Table: findings.Table, name: "slower", tools: tools, entry: func(row int) *history.Entry { return findings.Subject(row).Entry },
		nothing: v.empty("p", "Nothing got slower", "A rise shows here once it has lasted a few runs."),
	})
}

func (v *view) errors() error {
	t, err := remember(v, "errors", func() (*table.Table, error) {
		groups, err := triage.Errors(v.ctx, v.window().Selection, false)
		return triage.ErrorsTable(groups), err
	})
	if err != nil {
		return err
	}
	v.triageHead("Errors", "Failures grouped by their error, with numbers, ids and paths masked.", false)
	v.add(omissionNotice(query.RunOmissionWords(v.window().Runs...)))
	return v.list(list{Table: t, name: "errors", nothing: v.empty("p", "No failures in these runs", "")})
}

func (v *view) errorGroup() error {
	type groupData struct {
		signature string
		results   *query.Results
	}
	id := v.State.Path[1]
	data, err := remember(v, "error "+id, func() (groupData, error) {
		signature, results, err := triage.ErrorResults(v.ctx, v.window().Selection, id)
		if err == nil && len(results) == 0 && v.window().Bounded { // a link outlasts the window
			signature, results, err = triage.ErrorResults(v.ctx, v.selection, id)
		}
		return groupData{signature, query.FailuresTable(results)}, err
	})
	if err != nil {
		return err
	}
	results := data.results.List
	if len(results) == 0 {
		return query.NotFoundError("no run that matches the filter has this error")
	}
	tests, failures := map[int32]bool{}, 0
	for i := range results {
		if tests[results[i].Test] = true; results[i].Outcome.Failing() {
			failures++
		}
	}
	seen := func(title string, run *model.Run) *el.Node {
		return stat(title, string(query.DateOf(run.StartedAt, v.zone)), "", v.link(query.RunRoute(run.ID), query.PointOf(run)))
	}
	v.head(table.Gist(data.signature), nil, el.With("p.meta", "Results with this error, newest first."))
	v.add(el.New("div.stats", count("Failures", failures), count("Passed on retry", len(results)-failures), count("Tests", len(tests)),
		seen("First seen", results[len(results)-1].Run), seen("Last seen", results[0].Run)),
		card("The latest", v.link(query.ResultRoute(results[0].Run.ID, results[0].Entry.ID), results[0].Entry.Title), el.New("div.padded", attempts(&results[0])...).AsWhole()))
	return v.resultsList(list{name: "error " + id}, data.results, true)
}

func (v *view) renames() error {
	t, err := remember(v, "renames", func() (*table.Table, error) {
		renames, err := v.window().Renames(v.ctx)
		return triage.RenamesTable(renames), err
	})
	if err != nil {
		return err
	}
	v.triageHead("Likely renames", "Removed and added tests that look like one. Only the command joins their history.", true)
	return v.list(list{Table: t, name: "renames", nothing: v.empty("p", "No likely renames", "Join any two tests with `testlore alias OLD NEW`.")})
}
