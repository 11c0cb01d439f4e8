package ui

import (
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/app/ui/el"
)

// pathRun finds the run that the path names, and names it by its id from here on.
func (v *view) pathRun() (*model.Run, error) {
	run, err := v.selection.FindRun(v.State.Path[1])
	if err == nil {
		v.State.Path = slices.Clone(v.State.Path)
		v.State.Path[1] = run.ID
	}
	return run, err
}

type runData struct {
	summary query.Summary
	results *query.Results
	judged  *triage.Judged
}

func (v *view) run() error {
	run, err := v.pathRun()
	if err != nil {
		return err
	}
	data, err := remember(v, "run "+run.ID, func() (data runData, err error) {
		if data.results, data.judged, err = triage.RunResults(v.ctx, v.selection, run); err != nil {
			return data, err
		}
		moveNewFailuresUp(data.results)
		data.results.Column("title").Link = data.results.Column("status").Link
		data.results.Column("status").Link = nil
		data.summary, err = v.selection.Of([]*model.Run{run}).Summary(v.ctx)
		return data, err
	})
	if err != nil {
		return err
	}
	summary := &data.summary
	v.head(query.NameOf(run), chip(summary.Status()), v.runLine(run), v.runActions(run)...)
	v.add(el.New("div.notices").Add(v.runNotices(summary, data.judged)...), v.runStats(summary.Counts))
	about := el.New("section.card", v.facts(summary.Facts(v.zone))).Set("aria-label", "About this run")
	v.add(about.Add(v.jobsAndCommands(run, data.results)...))
	nothing := v.empty("p", "This run has no tests", "")
	switch {
	case summary.Narrowed:
		nothing = v.empty(
			"p",
			"This run has no tests that match the filter",
			"",
			el.With("a", "Clear the filter").Set("href", v.State.Unfiltered().Hash()),
		)
	case !run.Whole():
		nothing = v.empty("p", "No results for single tests", "The source of this run does not have them.")
	}
	v.selection = v.selection.Of([]*model.Run{run})
	return v.resultsList(list{name: "results of " + run.ID, nothing: nothing}, data.results, true)
}

// moveNewFailuresUp keeps what a run broke from being lost among the failures that were there before.
func moveNewFailuresUp(results *query.Results) {
	label := results.Column("label").Text
	newLabel := triage.LabelName(detect.LabelNew)
	var fresh, older []history.Stored
	for row := 0; row < len(results.List) && results.List[row].Outcome.Failing(); row++ {
		if label(row) == newLabel {
			fresh = append(fresh, results.List[row])
		} else {
			older = append(older, results.List[row])
		}
	}
	copy(results.List, append(fresh, older...))
}

// jobsAndCommands keeps a pipeline's failures near the top: all but their first commands go under its jobs.
func (v *view) jobsAndCommands(run *model.Run, results *query.Results) (nodes []*el.Node) {
	const mostCommands, mostJobs = 3, 200
	var folded []*el.Node
	for _, repeat := range query.RepeatCommands(run, results.List) {
		node := command("Repeat: "+repeat.Label, repeat.Line)
		if len(run.Jobs) == 1 || repeat.FailuresOnly && len(nodes) < mostCommands {
			nodes = append(nodes, node)
		} else {
			folded = append(folded, node)
		}
	}
	if len(run.Jobs) == 1 {
		return nodes
	}
	jobs := el.New("details.parts",
		el.With("summary", query.JobsWords(run.Jobs)),
		v.smallTable(list{Table: query.JobsTable(run.Jobs), name: "jobs"}, mostJobs))
	return append(nodes, jobs.Add(folded...).AsWhole())
}

func (v *view) resultsList(l list, results *query.Results, ofTests bool) error {
	l.Table, l.size = results.Table, 100
	l.below = func(row int) *el.Node { return expandable(&results.List[row]) }
	l.beside = func(row int) *el.Node { return v.thumbnail(&results.List[row]) }
	if ofTests {
		l.entry = func(row int) *history.Entry { return results.List[row].Entry }
	}
	return v.list(l)
}

// expandable is a result's error in one line, which opens to its attempts.
func expandable(result *history.Stored) *el.Node {
	text := result.ErrorText()
	if text == "" && result.AttemptCount < 2 {
		return nil
	}
	summary := table.Gist(text)
	if summary == "" {
		summary = table.Plural(int(result.AttemptCount), "attempt")
	}
	return el.New("details.error", el.With("summary", summary)).Add(attempts(result)...)
}

func attempts(result *history.Stored) (nodes []*el.Node) {
	before := ""
	for _, try := range query.AttemptsOf(result) {
		repeated := try.Report != "" && try.Report == before
		before = try.Report
		nodes = append(nodes, el.New(
			"div.attempt",
			joined(
				"p",
				el.With("strong", try.Label),
				chip(try.Outcome.String()),
				textIf(table.FormatDuration(table.Known(try.DurationMs))),
				el.If(try.Location != "", el.With("code", try.Location)),
				el.If(repeated, el.With("span.quiet", "the same error")),
			),
			el.If(try.Report != "" && !repeated, el.With("pre", try.Report)),
		))
	}
	return nodes
}

func (v *view) runActions(run *model.Run) []*el.Node {
	around := triage.Neighbours(v.History, run)
	action := func(text string, other *model.Run, route func() string) *el.Node {
		if other == nil {
			return el.With("span.button.off", text).Flag("aria-disabled", true)
		}
		return v.link(route(), text).Class("button").Set("title", v.runHint(other))
	}
	return []*el.Node{
		action("Compare with previous run", around.Previous,
			func() string { return query.CompareRoute(around.Previous.ID, run.ID) }),
		action(
			"Compare with last green run",
			around.LastGreen,
			func() string { return query.CompareRoute(around.LastGreen.ID, run.ID) },
		),
		action("Previous run", around.Previous, func() string { return query.RunRoute(around.Previous.ID) }),
		action("Next run", around.Next, func() string { return query.RunRoute(around.Next.ID) }),
	}
}

func (v *view) runNotices(summary *query.Summary, judged *triage.Judged) (notices []*el.Node) {
	for _, problem := range query.Problems(summary.Jobs) {
		notices = append(notices, el.With("p.notice", problem))
	}
	return append(
		notices,
		omissionNotice(query.RunOmissionWords(summary.Run)),
		el.If(judged.Outage, el.With("p.notice", triage.OutageWords)),
		el.If(
			summary.Narrowed,
			el.With("p.notice.info", "The filter leaves "+table.OutOf(summary.Total, summary.Results, "results of this run.")),
		),
	)
}

func (v *view) facts(facts []query.Fact) *el.Node {
	all := el.New("dl.facts.columns")
	for _, fact := range facts {
		all.Add(el.New("div", el.With("dt", fact.Label), el.New("dd", outside(fact.URL, el.Text(fact.Text)))))
	}
	return all
}
