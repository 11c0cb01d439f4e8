package ui

import (
	"cmp"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

const gridRuns, mostGridRuns = 50, 200

func (v *view) grid() error {
	mode := v.choice("view", "all")
	skip := v.State.number("skip", 0)
	width := min(v.State.number("runs", gridRuns), mostGridRuns)
	grid, err := remember(v, "grid "+mode+itoa(skip)+" "+itoa(width), func() (*triage.Grid, error) {
		return triage.NewGrid(v.ctx, v.selection, skip, width, mode == "all")
	})
	if err != nil {
		return err
	}
	if len(grid.Runs) == 0 {
		v.head("Grid", nil, nil)
		return v.list(list{Table: grid.Table, name: "grid"})
	}
	move := func(text string, to int, possible bool) *el.Node {
		if !possible {
			return goButton(text, "")
		}
		return goButton(text, v.State.With("skip", table.Either(to > 0, itoa(to), "")).Hash())
	}
	end := grid.Offset + len(grid.Runs)
	scope := "Runs " + table.FormatCount(grid.Offset+1) + " to " + table.FormatCount(end) +
		" of " + table.FormatCount(grid.Total) + v.inStream(grid.Runs[0].Stream) + ", newest first."
	if grid.Hidden > 0 {
		scope += " Hidden: " + table.Plural(grid.Hidden, "test") + " that did not fail in them."
	}
	v.head("Grid", nil, el.With("p.meta", scope),
		move("Newer", grid.Offset-width, grid.Offset > 0),
		move("Older", end, end < grid.Total),
		move("Oldest", grid.Total-width, end < grid.Total))
	return v.list(list{
		Table: grid.Table, name: "grid", draw: func(rows []int32) *el.Node { return v.gridTable(grid, rows) },
		tools:   []*el.Node{v.tabs("view", mode, option{"", "With failures"}, option{"all", "All tests"})},
		nothing: v.empty("p", "Every test passed in these runs", "", v.change("Show all tests", "view", "all")),
	})
}

func (v *view) gridTable(grid *triage.Grid, rows []int32) *el.Node {
	head := el.New("tr", el.With("th", "Test").Set("scope", "col"))
	hints := make([]string, len(grid.Runs))
	for i, run := range grid.Runs {
		hints[i] = v.runHint(run)
		label := cmp.Or(query.CommitOf(run), string(query.DateOf(run.StartedAt, v.zone)))
		link := v.link(query.RunRoute(run.ID), label).Set("title", hints[i]+" "+run.Branch).Set("tabindex", "-1")
		head.Add(el.New("th.run", link).Set("scope", "col"))
	}
	body := el.New("tbody")
	for _, row := range rows {
		entry := grid.Entry(int(row))
		line := el.New("tr", v.gridName(entry))
		for i, run := range grid.Runs {
			td := el.New("td")
			if outcome, ok := grid.Cell(int(row), i); ok {
				td.Add(el.New("a."+outcome.String()).Set("href", v.href(query.ResultRoute(run.ID, entry.ID))).
					Set("title", table.Words(outcome.String())+" in "+hints[i]).Set("tabindex", "-1"))
			}
			line.Add(td)
		}
		body.Add(line)
	}
	return scrolling("tests by runs", el.New("table.grid", el.New("thead", head), body))
}

// gridName shows all that tells a test from another of the same title. It wraps, so that none of that is cut.
func (v *view) gridName(entry *history.Entry) *el.Node {
	title := v.link(query.TestRoute(entry.ID), entry.Title).Class("primary")
	return el.New("th", title, v.place("div.place", entry, true)).Set("scope", "row")
}
