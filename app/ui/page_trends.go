package ui

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

const trendRuns = 15

func (v *view) trends() error {
	all, err := v.selection.Summaries(v.ctx)
	if err != nil {
		return err
	}
	if v.head("Trends", nil, nil); len(all) == 0 {
		v.add(v.noRuns())
		return nil
	}
	current, baseline, err := v.selection.FindBaseline(v.baselineName())
	if err != nil {
		return err
	}
	insights, err := remember(v, "insights "+v.State.Params["baseline"], func() (*query.Insights, error) { return current.Insights(v.ctx, baseline) })
	if err != nil {
		return err
	}
	v.add(v.insightsHead(insights, "Over "+table.Plural(insights.Runs, "run"), all[len(all)-1].Stream), insightCards(insights))

	runs := query.Newest(all, v.State.number("runs", trendRuns))
	if v.State.Params["runs"] == "all" {
		runs = all
	}
	v.add(el.New("div.subhead", el.With("h2", "Run by run"), el.With("span.quiet", table.Capital(lastOf(len(runs), len(all), "run"))+"; click a point to open its run"),
		v.tabs("runs", v.State.Params["runs"], option{"", itoa(trendRuns)}, option{"50", "50"}, option{"200", "200"}, option{"all", "All"}),
		labelled("or", input("number", "runs", "Number of runs").Set("min", "1").Set("placeholder", "any"))))
	t := trend{view: v, runs: runs}
	t.streams = slices.ContainsFunc(runs, func(s query.Summary) bool { return s.Stream != runs[0].Stream })
	v.add(el.New("div.pair", t.lineCharts()...), el.New("div", t.steps()))

	rows, _ := remember(v, "trend "+itoa(len(runs)), func() (*table.Table, error) { return v.selection.TrendTable(runs), nil })
	return v.list(list{Table: rows, name: "trends"})
}

type trend struct {
	*view
	runs    []query.Summary
	streams bool // whether there are several, each with its own line
}

// line charts one value of each run. basis, if given, says how it came about.
func (t *trend) line(chart Chart, title, note string, value func(*query.Summary) float64, basis func(*query.Summary) string) *el.Node {
	set := seriesSet{points: len(t.runs)}
	if basis != nil {
		set.note = func(i int) string { return basis(&t.runs[i]) }
	}
	for i := range t.runs {
		name := title
		if t.streams {
			name = t.runs[i].Stream
		}
		set.set(name, i, value(&t.runs[i]))
	}
	chart.Point, chart.Series = t.runPoints(t.runs), set.series
	return t.chart(&chart, title, note)
}

func (t *trend) lineCharts() []*el.Node {
	return []*el.Node{
		t.line(Chart{ID: "pass", Kind: table.KindRate}, "Pass rate", "passed, of all results",
			func(s *query.Summary) float64 { return query.PassRate(s.Counts) }, func(s *query.Summary) string { return table.OutOf(s.Passed, s.Total, "passed") }),
		t.line(Chart{ID: "flaky", Kind: table.KindRate}, "Flaky rate", "passed on retry, of all results",
			func(s *query.Summary) float64 { return query.FlakyRate(s.Counts) }, func(s *query.Summary) string { return table.OutOf(s.Flaky, s.Total, "passed on retry") }),
		t.line(Chart{ID: "wall", Kind: table.KindDuration}, "Wall time", "from a run's start to its end", func(s *query.Summary) float64 { return table.Known(s.DurationMs) }, nil),
		t.testTime(),
		t.line(Chart{ID: "count", Kind: table.KindCount}, "Test count", "results in a run", func(s *query.Summary) float64 { return table.Known(s.Total) }, nil),
		t.line(Chart{ID: "p95", Kind: table.KindDuration}, "p95 test duration", "95% of a run's tests took no longer", func(s *query.Summary) float64 { return table.Known(s.P95Ms) }, nil),
	}
}

func (t *trend) testTime() *el.Node {
	set := seriesSet{points: len(t.runs)}
	for i := range t.runs {
		for _, project := range t.runs[i].Projects() {
			name := cmp.Or(project.Project, "All tests")
			if t.streams {
				name = t.runs[i].Stream + table.Either(project.Project != "", " · "+name, "")
			}
			set.set(name, i, table.Known(project.TestTimeMs))
		}
	}
	return t.chart(&Chart{ID: "time", Kind: table.KindDuration, Point: t.runPoints(t.runs), Series: set.series}, "Test time by project", "the sum of its tests' durations")
}

// steps shows the current run's categories in cards, and beside earlier runs in bars.
func (t *trend) steps() *el.Node {
	mode := t.choice("steps", "count")
	runs := slices.DeleteFunc(slices.Clone(t.runs), func(s query.Summary) bool { return s.KnownSteps() == nil })
	if len(runs) == 0 {
		return el.If(t.runs[len(t.runs)-1].Steps != nil,
			card("Step categories", nil, el.With("p.blank.quiet", "Steps are counted for whole runs. Clear the project and tag to see them.")))
	}
	current := runs[len(runs)-1].Steps
	chart := &Chart{ID: "steps", Kind: map[string]table.Kind{"": table.KindRate, "count": table.KindCount}[mode], Bars: true, Point: func(i int) Point {
		point := t.runPoints(runs)(i)
		if i == len(runs)-1 {
			point.Label = "Current\nrun"
		}
		return point
	}}
	for s, title := range query.StepTitles {
		series := Series{Name: title, Colour: palette[s], Note: func(i int) string { return table.OutOf(runs[i].Steps[s], query.StepTotal(runs[i].Steps), "steps") }}
		for i := range runs {
			value := query.StepShare(runs[i].Steps, s)
			if mode == "count" {
				value = float64(runs[i].Steps[s])
			}
			series.Values = append(series.Values, value)
		}
		chart.Series = append(chart.Series, series)
	}
	cards := el.New("div.stats.inset")
	for s, title := range query.StepTitles {
		share := query.StepShare(current, s)
		cards.Add(stat(title, table.FormatRate(share), table.OutOf(current[s], query.StepTotal(current), "steps"),
			el.With("span.quiet", table.Plural(current[s], "step"))).Class("key-" + palette[s]))
	}
	section := t.chart(chart, "Step categories", "the current run, and beside earlier ones", t.tabs("steps", mode, option{"", "% Normalized"}, option{"count", "Step Count"}))
	section.Children = slices.Insert(section.Children, 1, cards)
	return section
}
