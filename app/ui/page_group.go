package ui

import (
	"cmp"
	"context"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// mostPoints keeps a chart quick to draw. A date range reaches older runs.
const mostPoints = 2000

func (v *view) file() error  { return v.group("file", v.selection.FileGroup) }
func (v *view) suite() error { return v.group("suite", v.selection.SuiteGroup) }

func (v *view) group(noun string, find func(context.Context, string) (*query.Group, error)) error {
	id := v.State.Path[1]
	group, err := remember(v, noun+id, func() (*query.Group, error) { return find(v.ctx, id) })
	if err != nil {
		return err
	} else if group == nil {
		return query.NotFoundError("this history has no such " + noun)
	}
	summaries, err := group.Summaries(v.ctx)
	if err != nil {
		return err
	}
	var cells []stripCell
	for _, summary := range query.Newest(summaries, query.StripLength) {
		cells = append(cells, stripCell{summary.Status(), query.RunRoute(summary.ID), query.CountWords(summary.Counts) + " in " + v.runHint(summary.Run)})
	}
	title := cmp.Or(group.Suite, group.File, query.NoFile)
	v.head(title, nil, joined("p.meta", el.Text(table.Capital(noun)), el.If(group.Suite != "" && group.File != "", v.link(query.FileRoute(group.File), group.File))),
		v.strip(cells).Class("large"))
	if len(summaries) == 0 {
		v.add(v.noRuns())
		return nil
	}
	var total model.Counts
	for i := range summaries {
		total = total.Plus(summaries[i].Counts)
	}
	v.add(el.New("div.stats", count("Runs", len(summaries)), count("Tests in the latest run", summaries[len(summaries)-1].Total), count("Results", total.Total),
		count("Failed", total.Failing()), count("Flaky", total.Flaky),
		stat("Pass rate", table.FormatRate(query.PassRate(total)), table.OutOf(total.Passed, total.Total, "passed"), nil)))

	recent := query.Newest(summaries, mostPoints)
	counts := make([]model.Counts, len(recent))
	for i := range recent {
		counts[i] = recent[i].Counts
	}
	v.add(v.chart(&Chart{ID: "growth", Kind: table.KindCount, Bars: true, Point: v.runPoints(recent), Series: outcomeSeries(counts)},
		"Tests in each run", lastOf(len(recent), len(summaries), "run")))

	mode := v.choice("view", "runs")
	tabs := v.tabs("view", mode, option{"", "Tests"}, option{"runs", "Runs"})
	if summaries[0].Results == 0 {
		mode, tabs = "runs", nil
	}
	if mode == "runs" {
		return v.runsList(group.Selection, "runs of "+title+" "+id[:min(len(id), 6)], tabs)
	}
	return v.testsList(group.Selection, "tests of "+title+" "+id[:min(len(id), 6)], tabs)
}

func lastOf(shown, all int, noun string) string {
	if shown < all {
		return "the last " + table.FormatCount(shown) + " of " + table.Plural(all, noun)
	}
	return table.Plural(all, noun)
}
