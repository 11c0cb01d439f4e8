package ui

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// Trends chart this many runs for each stream, up to mostTrendRuns in all.
const trendRuns, mostTrendRuns = 15, 180

func (v *view) trends() error {
	all, err := v.selection.Summaries(v.ctx)
	if err != nil {
		return err
	}
	v.head("Trends", nil, nil)
	if len(all) == 0 {
		v.add(v.noRuns())
		return nil
	}
	if err := v.trendInsights(all[len(all)-1].Stream); err != nil {
		return err
	}
	byDefault := min(trendRuns*len(query.Streams(v.selection.Runs)), mostTrendRuns)
	runs := query.Newest(all, v.State.number("runs", byDefault))
	if v.State.Params["runs"] == "all" {
		runs = all
	}
	scope := table.Capital(lastOf(len(runs), len(all), "run")) + "; click a point to open its run"
	v.add(el.New("div.subhead", el.With("h2", "Run by run"), el.With("span.quiet", scope),
		v.tabs("runs", v.State.Params["runs"], runCounts(byDefault)...),
		labelled("or", input("number", "runs", "Number of runs").Set("min", "1").Set("placeholder", "any"))))
	t := trend{view: v, runs: runs}
	t.streams = slices.ContainsFunc(runs, func(s query.Summary) bool { return s.Stream != runs[0].Stream })
	v.add(el.New("div.pair", t.lineCharts()...), el.New("div", t.steps()))

	// The list has every run that passes the filter, as its search and the name of its file promise.
	values, _ := remember(v, "trend", func() (*table.Table, error) { return v.selection.TrendTable(all), nil })
	return v.list(list{Table: values, name: "trends"})
}

// runCounts are the numbers of runs to choose from.
func runCounts(byDefault int) []option {
	options := []option{{"", itoa(byDefault)}}
	for _, n := range [...]int{50, 200} {
		if n > byDefault {
			options = append(options, option{itoa(n), itoa(n)})
		}
	}
	return append(options, option{"all", "All"})
}

func (v *view) trendInsights(newestStream string) error {
	name := v.baselineName()
	current, baseline, err := v.selection.FindBaseline(name)
	if err != nil {
		return err
	}
	insights, err := remember(v, "insights "+name, func() (*query.Insights, error) {
		return current.Insights(v.ctx, baseline)
	})
	if err != nil {
		return err
	}
	covers := "Over " + table.Plural(insights.Runs, "run")
	if baseline != nil && baseline.Run != nil {
		covers += v.inStream(baseline.Run.Stream)
	}
	v.add(v.insightsHead(insights, covers, newestStream), insightCards(insights))
	return nil
}

type trend struct {
	*view
	runs    []query.Summary
	streams bool // whether there are several, each with its own line
}

// measure is one value of each run.
type measure struct {
	id, title, note string
	kind            table.Kind
	value           func(*query.Summary) float64
	// basis, if set, says how the value came about.
	basis func(model.Counts) string
}

func (t *trend) lineCharts() []*el.Node {
	return []*el.Node{
		t.line(measure{
			id: "pass", title: "Pass rate", note: "passed, of all results", kind: table.KindRate,
			value: func(s *query.Summary) float64 { return query.PassRate(s.Counts) }, basis: query.PassBasis,
		}),
		t.line(measure{
			id: "flaky", title: "Flaky rate", note: "passed on retry, of all results", kind: table.KindRate,
			value: func(s *query.Summary) float64 { return query.FlakyRate(s.Counts) }, basis: query.FlakyBasis,
		}),
		t.line(measure{
			id: "wall", title: "Wall time", note: "from a run's start to its end", kind: table.KindDuration,
			value: func(s *query.Summary) float64 { return table.Known(s.DurationMs) },
		}),
		t.testTime(),
		t.line(measure{
			id: "count", title: "Test count", note: "results in a run", kind: table.KindCount,
			value: func(s *query.Summary) float64 { return table.Known(s.Total) },
		}),
		t.line(measure{
			id: "p95", title: "p95 test duration", note: "95% of a run's tests took no longer", kind: table.KindDuration,
			value: func(s *query.Summary) float64 { return table.Known(s.P95Ms) },
		}),
	}
}

func (t *trend) line(m measure) *el.Node {
	set := seriesSet{points: len(t.runs)}
	if m.basis != nil {
		set.note = func(i int) string { return m.basis(t.runs[i].Counts) }
	}
	for i := range t.runs {
		set.set(table.Either(t.streams, t.runs[i].Stream, m.title), i, m.value(&t.runs[i]))
	}
	return t.chart(&Chart{ID: m.id, Kind: m.kind, Point: t.runPoints(t.runs), Series: set.series}, m.title, m.note)
}

func (t *trend) testTime() *el.Node {
	set := seriesSet{points: len(t.runs)}
	title := "Test time"
	for i := range t.runs {
		projects := t.runs[i].Projects()
		for _, project := range projects {
			if project.Project != "" {
				title = "Test time by project"
			}
			name := t.projectName(t.runs[i].Stream, project.Project, len(projects))
			set.set(name, i, table.Known(project.TestTimeMs))
		}
	}
	if len(set.series) == 1 && set.series[0].Name == noProject {
		set.series[0].Name = "Test time"
	}
	chart := &Chart{ID: "time", Kind: table.KindDuration, Point: t.runPoints(t.runs), Series: set.series}
	return t.chart(chart, title, "the sum of its tests' durations")
}

const noProject = "No project"

// projectName names a line by as much as it takes to tell it from the others.
func (t *trend) projectName(stream, project string, projectsInRun int) string {
	switch {
	case !t.streams:
		return cmp.Or(project, noProject)
	case project == "" && projectsInRun == 1:
		return stream
	}
	return stream + " · " + cmp.Or(project, noProject)
}

// steps shows the categories of the newest run that has any in cards, and beside earlier runs in bars.
func (t *trend) steps() *el.Node {
	mode := t.choice("steps", "count")
	newest := &t.runs[len(t.runs)-1]
	runs := slices.DeleteFunc(slices.Clone(t.runs), func(s query.Summary) bool { return s.KnownSteps() == nil })
	if len(runs) == 0 {
		advice := el.With("p.blank.quiet", "Steps are counted for whole runs. Clear the filter on tests to see them.")
		return el.If(newest.Steps != nil, card("Step categories", nil, advice))
	}
	shown := &runs[len(runs)-1]
	isCurrent := shown.Run == newest.Run
	chart := stepChart(runs, mode == "count")
	points := t.runPoints(runs)
	chart.Point = func(i int) Point {
		point := points(i)
		if isCurrent && i == len(runs)-1 {
			point.Label = "Current\nrun"
		}
		return point
	}
	note := "the current run, and beside earlier ones"
	if !isCurrent {
		note = "the newest run has no steps, so the cards show " + t.runHint(shown.Run)
	}
	modes := t.tabs("steps", mode, option{"", "% Normalized"}, option{"count", "Step Count"})
	section := t.chart(chart, "Step categories", note, modes)
	section.Children = slices.Insert(section.Children, 1, stepCards(shown.Steps))
	return section
}

func stepChart(runs []query.Summary, counted bool) *Chart {
	chart := &Chart{ID: "steps", Kind: table.KindRate, Bars: true}
	value := query.StepShare
	if counted {
		chart.Kind = table.KindCount
		value = func(steps model.Steps, category int) float64 { return float64(steps[category]) }
	}
	for category, title := range query.StepTitles {
		series := Series{Name: title, Colour: palette[category]}
		series.Note = func(i int) string { return stepBasis(runs[i].Steps, category) }
		for i := range runs {
			series.Values = append(series.Values, value(runs[i].Steps, category))
		}
		chart.Series = append(chart.Series, series)
	}
	return chart
}

func stepCards(steps model.Steps) *el.Node {
	cards := el.New("div.stats.inset")
	for category, title := range query.StepTitles {
		share := table.FormatRate(query.StepShare(steps, category))
		number := el.With("span.quiet", table.Plural(steps[category], "step"))
		cards.Add(stat(title, share, stepBasis(steps, category), number).Class("key-" + palette[category]))
	}
	return cards
}

func stepBasis(steps model.Steps, category int) string {
	return table.OutOf(steps[category], query.StepTotal(steps), "steps")
}
