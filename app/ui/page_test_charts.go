package ui

import (
	"cmp"
	"math"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// outcomeChart has a bar for each day or, over a long time, for each week or few weeks.
func (v *view) outcomeChart(data *testData) *el.Node {
	if data.Results[0].Page() != nil {
		return v.assertionChart(data)
	}
	const mostBars, daySeconds = 100, 86400
	first := query.DateOf(data.Results[0].Run.StartedAt, v.zone)
	last := query.DateOf(data.Results[len(data.Results)-1].Run.StartedAt, v.zone)
	days := 1
	for first.DaysUntil(last)/days >= mostBars {
		days += 7 - days%7
	}
	outcomes := make([]model.Histogram, max(first.DaysUntil(last), 0)/days+1)
	origin := first.Time().Unix()
	for i := range data.Results {
		startedAt := data.Results[i].Run.StartedAt
		localSeconds := startedAt/1000 + int64(v.zone.Offset(startedAt))
		bar := int((localSeconds-origin)/daySeconds) / days
		outcomes[min(max(bar, 0), len(outcomes)-1)][data.Results[i].Outcome]++
	}
	counts := make([]model.Counts, len(outcomes))
	for bar := range outcomes {
		counts[bar] = outcomes[bar].Counts()
	}
	chart := &Chart{ID: "outcomes", Kind: table.KindCount, Bars: true, Series: outcomeSeries(counts)}
	chart.Point = func(bar int) Point {
		from := first.AddDays(bar * days)
		to := from.AddDays(days - 1)
		hint := string(from) + table.Either(days > 1, " to "+string(to), "")
		return Point{Label: string(from), Hint: hint, Hash: v.State.withDays(from, to).Hash()}
	}
	note := table.Either(days == 1, "results each day", "results every "+itoa(days)+" days")
	return v.chart(chart, "Passes and failures", note)
}

func (v *view) resultPoints(results []history.Stored) func(int) Point {
	return func(i int) Point {
		return v.pointOf(results[i].Run, query.ResultRoute(results[i].Run.ID, results[i].Entry.ID))
	}
}

func (v *view) assertionChart(data *testData) *el.Node {
	const unknown = model.Unknown
	noPage := &model.Page{Right: unknown, Wrong: unknown, Exceptions: unknown, Ignored: unknown}
	results := query.Newest(data.Results, mostPoints)
	series := []Series{
		{Name: "Right", Colour: "good-fill"}, {Name: "Wrong", Colour: "bad-fill"},
		{Name: "Exceptions", Colour: "warn-fill"}, {Name: "Ignored", Colour: "quiet-fill"},
	}
	for i := range results {
		page := cmp.Or(results[i].Page(), noPage)
		for layer, n := range [...]int{page.Right, page.Wrong, page.Exceptions, page.Ignored} {
			series[layer].Values = append(series[layer].Values, table.Known(n))
		}
	}
	chart := &Chart{ID: "outcomes", Kind: table.KindCount, Bars: true, Point: v.resultPoints(results), Series: series}
	return v.chart(chart, "Assertions", lastOf(len(results), len(data.Results), "result"))
}

func (v *view) durationChart(data *testData) *el.Node {
	results := query.Newest(data.Results, mostPoints)
	set := seriesSet{points: len(results), note: func(i int) string { return table.Words(results[i].Outcome.String()) }}
	// Streams run on different machines, and one line through them all would show a zigzag that is not there.
	inSeveral := slices.ContainsFunc(results, func(r history.Stored) bool { return r.Run.Stream != results[0].Run.Stream })
	for i := range results {
		result := &results[i]
		name := table.Either(inSeveral, result.Run.Stream, "Duration")
		switch result.Outcome {
		case model.Passed:
			set.set(name, i, table.Known(result.DurationMs))
		case model.Skipped:
			set.set(name, i, math.NaN())
		default:
			set.set(name, i, table.Known(result.DurationMs))
			set.mark(name, i, query.Tone(result.Outcome.String())+"-fill")
		}
	}
	chart := &Chart{ID: "durations", Kind: table.KindDuration, Point: v.resultPoints(results), Series: set.series}
	p95 := data.Insights.P95TestDuration()
	if !math.IsNaN(p95) {
		chart.Rule = p95
		chart.RuleName = "p95 " + table.FormatDuration(p95)
	}
	return v.chart(chart, "Duration", lastOf(len(results), len(data.Results), "result"))
}
