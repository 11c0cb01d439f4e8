package ui

import (
	"slices"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// baselineName is the link's baseline if it can be found, and otherwise the default.
func (v *view) baselineName() string {
	name := v.State.Params["baseline"]
	_, baseline, err := v.selection.FindBaseline(name)
	switch {
	case err != nil:
		v.ignore("baseline="+table.FirstLine(name), table.FirstLine(err.Error()))
		v.State = v.State.With("baseline", "", "page", v.State.Params["page"])
		return ""
	case name == query.PreviousPeriod && baseline == nil:
		v.ignore("baseline="+name, "it needs a date range")
	case baseline != nil && baseline.Run != nil:
		v.State = v.State.With("baseline", baseline.Run.ID, "page", v.State.Params["page"])
		return baseline.Run.ID
	}
	return name
}

// insightsHead says what the cards cover, and offers baselines: the preceding period, and a stream's recent runs.
func (v *view) insightsHead(insights *query.Insights, covers, stream string) *el.Node {
	const offered = 50
	options := []option{{"", "None"}}
	if v.selection.Filter.From != "" {
		options = []option{{"", "The preceding period"}, {query.NoBaseline, "None"}}
	}
	current := v.State.Params["baseline"]
	noneIsDefault := v.selection.Filter.From == ""
	if current == table.Either(noneIsDefault, query.NoBaseline, "") || current == query.PreviousPeriod {
		current = ""
	}
	for _, run := range slices.Backward(v.selection.Runs) {
		recent := run.Stream == stream && len(options) < offered
		if recent || run.ID == current {
			options = append(options, option{run.ID, v.runHint(run)})
		}
	}
	asked := current != "" || !noneIsDefault
	switch {
	case insights.Baseline != nil:
		covers += ", against " + insights.Baseline.Label
	case asked && current != query.NoBaseline:
		covers += "; the baseline has no results"
	}
	control := labelled("Baseline", chooser("baseline", "Baseline", current, options...))
	return el.New("div.subhead", el.With("h2", "Insights"), el.With("span.quiet", covers), control)
}
