package ui

import (
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) result() error {
	run, err := v.pathRun()
	if err != nil {
		return err
	}
	// A link to one result shows it under any filter.
	whole := query.Select(v.History, query.Filter{Stream: run.Stream, Zone: v.zone}, v.selection.Now)
	test, entry, err := whole.FindTest(v.ctx, v.State.Path[3])
	if err != nil {
		return err
	}
	own, err := whole.OfTests(v.ctx, test)
	if err != nil {
		return err
	}
	results, err := own.Of([]*model.Run{run}).Results(v.ctx, history.WithAll)
	if err != nil {
		return err
	}
	judged, err := triage.Judge(v.ctx, own, run)
	if err != nil {
		return err
	}
	upTo := slices.Index(own.Runs, run) + 1
	strips, err := own.Of(query.Newest(own.Runs[:upTo], mostPoints)).Strips(v.ctx, []int32{test}, func(int) int { return query.StripLength })
	if err != nil {
		return err
	}
	var status *el.Node
	if len(results) > 0 {
		status = chip(query.WorstByTest(results, int(test)+1)[test].Outcome.String())
	}
	v.head(entry.Title, status, v.place("p.meta", entry, true),
		v.compareResultLink("Compare with the previous result", strips[0], run, entry, func(model.Outcome) bool { return true }),
		el.If(len(judged.Failures) > 0, v.compareResultLink("Compare with the last pass", strips[0], run, entry, model.Outcome.Passing)),
		v.link(query.TestRoute(entry.ID), "History of this test").Class("button"))
	v.add(el.New("section.card", el.New("div.card-head", v.runLine(run, el.New("span", el.Text("In "), v.link(query.RunRoute(run.ID), query.NameOf(run)))),
		el.New("span.aside", labelChip(judged), el.With("span.quiet", "Up to this run"), v.resultStrip(entry.ID, strips[0]).Class("large")))).Set("aria-label", "Run"))
	if len(results) == 0 {
		v.add(v.empty("p", "This run has no result of this test", "", v.link(query.TestRoute(entry.ID), "See the runs that have")))
	}
	for i := range results {
		v.add(resultCard(&results[i], i, len(results)))
	}
	for _, repeat := range query.RepeatCommands(&run.Jobs[0], results) {
		v.add(el.If(repeat.FailuresOnly, el.New("div.card", command("Repeat this test", repeat.Line))))
	}
	return nil
}

func labelChip(judged *triage.Judged) *el.Node {
	if len(judged.Failures) == 0 {
		return nil
	}
	return chip(triage.LabelName(judged.Failures[0].Label))
}

func (v *view) compareResultLink(text string, cells []query.Cell, run *model.Run, entry *history.Entry, fits func(model.Outcome) bool) *el.Node {
	for _, cell := range slices.Backward(cells) {
		if cell.Run != run && fits(cell.Outcome) {
			return v.link(query.CompareResultsRoute(cell.Run.ID, run.ID, entry.ID), text).Class("button")
		}
	}
	return nil
}

func resultCard(result *history.Stored, i, of int) *el.Node {
	title := "Outcome"
	if of > 1 {
		title = "Result " + itoa(i+1) + " of " + itoa(of)
	}
	job := query.JobName(result.Run.Jobs, &result.Run.Jobs[result.Job])
	body := el.New("div.padded").Add(attempts(result)...)
	page := result.Result().Last().Page
	if page != nil {
		body.Add(el.With("p", assertionWords(page)))
		for _, t := range page.Tables {
			body.Add(pageTable(t, nil))
		}
	}
	return card(title, el.With("span.quiet", job), body.AsWhole())
}

func assertionWords(p *model.Page) string {
	return itoa(p.Right) + " right, " + itoa(p.Wrong) + " wrong, " + itoa(p.Ignored) + " ignored, " + table.Plural(p.Exceptions, "exception")
}

var cellStatuses = map[string]string{"pass": "passed", "fail": "failed", "error": "error", "ignore": "skipped"}

// pageTable draws a FitNesse table, and outlines the cells that differ from another's.
func pageTable(t, other model.Table) *el.Node {
	body := el.New("tbody")
	for r, row := range t {
		line := el.New("tr")
		for c, cell := range row {
			td := el.New("td")
			if status := cellStatuses[cell.Status]; status != "" {
				td.Class(query.Tone(status)).Add(mark(status), hidden(status+": "))
			}
			if r < len(other) && (c >= len(other[r]) || other[r][c] != cell) {
				td.Class("differs").Add(hidden("differs: "))
			}
			line.Add(td.Add(el.Text(cell.Text)))
		}
		body.Add(line)
	}
	return scrolling("the page", el.New("table.cells", body))
}
