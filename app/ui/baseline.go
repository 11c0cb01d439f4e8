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
		v.ignore("baseline="+table.FirstLine(name), "no such run")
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
	if current == query.PreviousPeriod || current == query.NoBaseline && len(options) == 1 {
		current = ""
	}
	for _, run := range slices.Backward(v.selection.Runs) {
		if run.Stream == stream && len(options) < offered || run.ID == current {
			options = append(options, option{run.ID, v.runHint(run)})
		}
	}
	switch {
	case insights.Baseline != nil:
		covers += ", against " + insights.Baseline.Label
	case current != query.NoBaseline && (current != "" || v.selection.Filter.From != ""):
		covers += "; the baseline has no results"
	}
	return el.New("div.subhead", el.With("h2", "Insights"), el.With("span.quiet", covers), labelled("Baseline", chooser("baseline", "Baseline", current, options...)))
}
