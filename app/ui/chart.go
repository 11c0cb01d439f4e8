package ui

import (
	"math"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// Chart is a chart as data. Package live draws it with ECharts.
type Chart struct {
	ID   string
	Kind table.Kind // of the values
	Bars bool       // stacked, in place of lines
	// Point is asked for as needed, since a chart may have thousands and shows few.
	Point  func(i int) Point
	Series []Series
	// Rule is a level to mark, with its name, if that is not empty.
	Rule     float64
	RuleName string
}

// Point is a place on the horizontal axis.
type Point struct{ Label, Hint, Hash string }

// Series is one line, or one layer of the bars.
type Series struct {
	Name   string
	Colour string                 // a CSS variable's name
	Dashed bool                   // tells a line from an earlier one of its colour
	Values []float64              // by point; NaN where there is none
	Note   func(point int) string // may be nil
	// Marks, if set, has a colour for each point that should stand out.
	Marks []string
}

// mostPoints keeps a chart quick to draw. A date range reaches older runs.
const mostPoints = 2000

// palette is for series that stand for no outcome.
var palette = [...]string{"accent", "series-2", "series-3", "series-4", "series-5", "series-6"}

// chart adds a chart to the page, and gives its card. The page's list is its table alternative.
func (v *view) chart(c *Chart, title, note string, aside ...*el.Node) *el.Node {
	known := false
	for _, series := range c.Series {
		for _, value := range series.Values {
			known = known || !math.IsNaN(value)
		}
	}
	section := card(title, el.New("span.aside", el.With("span.quiet", note)).Add(aside...))
	if !known {
		return section.Add(el.With("p.blank.quiet", "These runs do not say."))
	}
	v.Charts = append(v.Charts, c)
	return section.Add(el.New("div.chart").Set("id", "chart-"+c.ID).Set("role", "img").
		Set("aria-label", "Chart: "+title+". The table on this page has its values.").AsWhole())
}

func (v *view) pointOf(run *model.Run, route string) Point {
	label := table.Local(run.StartedAt, v.zone).Format("2006-01-02\n15:04")
	return Point{Label: label, Hint: v.runHint(run), Hash: v.href(route)}
}

func (v *view) runPoints(runs []query.Summary) func(int) Point {
	return func(i int) Point { return v.pointOf(runs[i].Run, query.RunRoute(runs[i].ID)) }
}

// Points is the number of points.
func (c *Chart) Points() int { return len(c.Series[0].Values) }

// seriesSet collects series by name, as their values come.
type seriesSet struct {
	points int
	note   func(point int) string
	series []Series
	index  map[string]int
}

func (s *seriesSet) set(name string, point int, value float64) {
	i, ok := s.index[name]
	if !ok {
		if s.index == nil {
			s.index = map[string]int{}
		}
		i = len(s.series)
		s.index[name] = i
		unknown := slices.Repeat([]float64{math.NaN()}, s.points)
		s.series = append(s.series, Series{
			Name: name, Colour: palette[i%len(palette)], Dashed: i >= len(palette), Values: unknown, Note: s.note,
		})
	}
	s.series[i].Values[point] = value
}

// mark makes a point that has been set stand out.
func (s *seriesSet) mark(name string, point int, colour string) {
	series := &s.series[s.index[name]]
	if series.Marks == nil {
		series.Marks = make([]string, s.points)
	}
	series.Marks[point] = colour
}

// outcomeSeries stacks counts by outcome.
func outcomeSeries(counts []model.Counts) []Series {
	series := []Series{
		{Name: "Passed at once", Colour: "good-fill"}, {Name: "Flaky", Colour: "warn-fill"},
		{Name: "Any failure", Colour: "bad-fill"}, {Name: "Skipped", Colour: "quiet-fill"},
	}
	for _, c := range counts {
		for i, n := range [...]int{c.Passed - max(c.Flaky, 0), c.Flaky, c.Failing(), c.Skipped} {
			series[i].Values = append(series[i].Values, table.Known(n))
		}
	}
	return series
}

// lastOf says how many of all runs or results a chart shows.
func lastOf(shown, all int, noun string) string {
	if shown < all {
		return "the last " + table.FormatCount(shown) + " of " + table.Plural(all, noun)
	}
	return table.Plural(all, noun)
}
