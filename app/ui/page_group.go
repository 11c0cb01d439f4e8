package ui

import (
	"cmp"
	"context"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) file() error  { return v.group("file", v.selection.FileGroup) }
func (v *view) suite() error { return v.group("suite", v.selection.SuiteGroup) }

func (v *view) group(noun string, find func(context.Context, string) (*query.Group, error)) error {
	id := v.State.Path[1]
	group, err := remember(v, noun+id, func() (*query.Group, error) { return find(v.ctx, id) })
	if err != nil {
		return err
	}
	if group == nil {
		return query.NotFoundError("this history has no such " + noun)
	}
	summaries, err := group.Summaries(v.ctx)
	if err != nil {
		return err
	}
	title := cmp.Or(group.Suite, group.File, query.NoFile)
	file := el.If(group.Suite != "" && group.File != "", v.link(query.FileRoute(group.File), group.File))
	v.head(title, nil, joined("p.meta", el.Text(table.Capital(noun)), file), v.runStrip(summaries).Class("large"))
	if len(summaries) == 0 {
		v.add(v.noRuns())
		return nil
	}
	v.add(groupStats(summaries), v.growthChart(summaries))

	mode := v.choice("view", "runs")
	tabs := v.tabs("view", mode, option{"", "Tests"}, option{"runs", "Runs"})
	name := title + " " + id[:min(len(id), 6)]
	switch {
	case summaries[0].Results == 0:
		return v.runsList(group.Selection, "runs of "+name)
	case mode == "runs":
		return v.runsList(group.Selection, "runs of "+name, tabs)
	}
	return v.testsList(group.Selection, "tests of "+name, tabs)
}

func (v *view) runStrip(summaries []query.Summary) *el.Node {
	var cells []stripCell
	for _, summary := range query.Newest(summaries, query.StripLength) {
		hint := query.CountWords(summary.Counts) + " in " + v.runHint(summary.Run)
		cells = append(cells, stripCell{summary.Status(), query.RunRoute(summary.ID), hint})
	}
	return v.strip(cells)
}

func groupStats(summaries []query.Summary) *el.Node {
	var total model.Counts
	for i := range summaries {
		total = total.Plus(summaries[i].Counts)
	}
	latest := summaries[len(summaries)-1].Total
	return el.New("div.stats.counts",
		count("Runs", len(summaries)), count("Tests in the latest", latest), count("Results", total.Total),
	).Add(outcomeStats(total, nil)...)
}

func (v *view) growthChart(summaries []query.Summary) *el.Node {
	recent := query.Newest(summaries, mostPoints)
	counts := make([]model.Counts, len(recent))
	for i := range recent {
		counts[i] = recent[i].Counts
	}
	chart := &Chart{
		ID: "growth", Kind: table.KindCount, Bars: true, Point: v.runPoints(recent), Series: outcomeSeries(counts),
	}
	return v.chart(chart, "Tests in each run", lastOf(len(recent), len(summaries), "run"))
}
