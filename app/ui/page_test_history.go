package ui

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

type testData struct {
	*triage.TestReport
	found []triage.Diagnosis
	table *query.Results
}

func (v *view) test() error {
	baseline := v.baselineName()
	data, err := remember(v, "test "+v.State.Path[1]+" "+baseline, func() (data testData, err error) {
		if data.TestReport, err = triage.ReportOn(v.ctx, v.selection, v.State.Path[1], baseline); err != nil {
			return data, err
		}
		data.table = data.TestResults(data.Results)
		data.found, err = data.Diagnose(v.ctx)
		return data, err
	})
	if err != nil {
		return err
	}
	entry := data.Entry
	var cells []query.Cell
	for _, result := range query.Newest(data.Results, query.StripLength) {
		cells = append(cells, query.Cell{Run: result.Run, Outcome: result.Outcome})
	}
	place := v.place("p.meta", entry, true)
	for _, tag := range entry.Tags() {
		place.Add(el.With("span.token", tag))
	}
	v.head(entry.Title, nil, place, v.resultStrip(entry.ID, cells).Class("large"))
	if len(data.Results) == 0 {
		v.add(v.noRuns())
		return nil
	}
	v.add(el.New("div.notices").Add(v.diagnoses(&data)...), v.insightsHead(data.Insights, "In "+table.Plural(data.Insights.Runs, "run"), data.Results[0].Run.Stream),
		insightCards(data.Insights), el.New("div.pair", v.outcomeChart(&data), v.durationChart(&data)))
	var seen *el.Node
	if len(data.Errors) > 0 {
		const most = 8
		t := triage.ErrorsTable(data.Errors)
		t.Column("tests").In, t.Column("example_test").In = 0, 0
		t.Column("signature").Link = t.Column("example_test").Link
		seen = card("Errors seen", el.With("span.quiet", strings.Replace(lastOf(min(most, t.Rows), t.Rows, "error"), "last", "top", 1)),
			v.smallTable(list{Table: t, name: "errors"}, most))
	}
	v.add(el.New("div", seen))
	return v.resultsList(list{
		name: "results of " + entry.Title, pick: &picker{
			id:    func(row int) string { return data.table.List[row].Run.ID },
			route: func(a, b string) string { return query.CompareResultsRoute(a, b, entry.ID) },
		},
	}, data.table, false)
}

func (v *view) diagnoses(data *testData) (lines []*el.Node) {
	for _, d := range data.found {
		line := el.New("p.finding", chip(d.Status), el.Text(" "+d.Text+" "))
		if lines = append(lines, line); d.Since != nil {
			line.Add(v.sinceLine(d.Before, d.Since, triage.RangeLink(d.Before, d.Since)))
		}
	}
	for _, old := range data.Formerly {
		lines = append(lines, el.With("p.finding.quiet", "Formerly "+old.FullName()))
	}
	return lines
}

func (v *view) outcomeChart(data *testData) *el.Node {
	if data.Results[0].Page() != nil {
		return v.assertionChart(data)
	}
	first, last := query.DateOf(data.Results[0].Run.StartedAt, v.zone), query.DateOf(data.Results[len(data.Results)-1].Run.StartedAt, v.zone)
	const mostBars = 100
	days := 1
	for first.DaysUntil(last)/days >= mostBars {
		days += 7 - days%7
	}
	outcomes := make([]model.Histogram, first.DaysUntil(last)/days+1)
	origin := first.Time().Unix()
	for i := range data.Results {
		startedAt := data.Results[i].Run.StartedAt
		bar := int((startedAt/1000+int64(v.zone.Offset(startedAt))-origin)/86400) / days
		outcomes[min(max(bar, 0), len(outcomes)-1)][data.Results[i].Outcome]++
	}
	chart := &Chart{ID: "outcomes", Kind: table.KindCount, Bars: true, Point: func(bar int) Point {
		from, to := first.AddDays(bar*days), first.AddDays(bar*days+days-1)
		hint := string(from)
		if days > 1 {
			hint += " to " + string(to)
		}
		return Point{from.Time().Format("Jan 2"), hint, v.State.With("last", "", "from", string(from), "to", string(to)).Hash()}
	}}
	var counts []model.Counts
	for bar := range outcomes {
		counts = append(counts, outcomes[bar].Counts())
	}
	chart.Series = outcomeSeries(counts)
	return v.chart(chart, "Passes and failures", table.Either(days == 1, "results each day", "results every "+itoa(days)+" days"))
}

func (v *view) resultPoints(results []history.Stored) func(int) Point {
	return func(i int) Point {
		return v.pointOf(results[i].Run, query.ResultRoute(results[i].Run.ID, results[i].Entry.ID))
	}
}

func (v *view) assertionChart(data *testData) *el.Node {
	results := query.Newest(data.Results, mostPoints)
	series := []Series{{Name: "Right", Colour: "good-fill"}, {Name: "Wrong", Colour: "bad-fill"}, {Name: "Exceptions", Colour: "warn-fill"}, {Name: "Ignored", Colour: "quiet-fill"}}
	for i := range results {
		const unknown = model.Unknown
		page := cmp.Or(results[i].Page(), &model.Page{Right: unknown, Wrong: unknown, Exceptions: unknown, Ignored: unknown})
		for s, n := range [...]int{page.Right, page.Wrong, page.Exceptions, page.Ignored} {
			series[s].Values = append(series[s].Values, table.Known(n))
		}
	}
	return v.chart(&Chart{ID: "outcomes", Kind: table.KindCount, Bars: true, Point: v.resultPoints(results), Series: series},
		"Assertions", lastOf(len(results), len(data.Results), "result"))
}

func (v *view) durationChart(data *testData) *el.Node {
	results := query.Newest(data.Results, mostPoints)
	series := Series{Name: "Duration", Colour: "accent", Note: func(i int) string { return table.Words(results[i].Outcome.String()) }}
	for i := range results {
		r := &results[i]
		ms, colour := table.Known(r.DurationMs), ""
		if r.Outcome == model.Skipped {
			ms = math.NaN()
		} else if r.Outcome != model.Passed {
			colour = query.Tone(r.Outcome.String()) + "-fill"
		}
		series.Values, series.Marks = append(series.Values, ms), append(series.Marks, colour)
	}
	chart := &Chart{ID: "durations", Kind: table.KindDuration, Point: v.resultPoints(results), Series: []Series{series}}
	metrics := data.Insights.Metrics
	if p95 := metrics[slices.IndexFunc(metrics, func(m query.Metric) bool { return m.Key == "p95TestDuration" })].Current; !math.IsNaN(p95) {
		chart.Rule, chart.RuleName = p95, "p95 "+table.FormatDuration(p95)
	}
	return v.chart(chart, "Duration", lastOf(len(results), len(data.Results), "result"))
}
