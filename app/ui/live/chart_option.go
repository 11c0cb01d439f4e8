//go:build js && wasm

package live

import (
	"math"
	"slices"
	"strconv"
	"strings"

	echarts "github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui"
)

// option is built from go-echarts' types.
// Its own charts would link html/template, which the viewer has no use for.
type option struct {
	Animation bool                   `json:"animation"`
	Grid      opts.Grid              `json:"grid"`
	Legend    legend                 `json:"legend"`
	Tooltip   tooltipOption          `json:"tooltip"`
	XAxis     opts.XAxis             `json:"xAxis"`
	YAxis     opts.YAxis             `json:"yAxis"`
	DataZoom  []zoom                 `json:"dataZoom"`
	Series    []echarts.SingleSeries `json:"series"`
}

type legend struct {
	opts.Legend
	PageTextStyle *opts.TextStyle `json:"pageTextStyle"`
}

type tooltipOption struct {
	opts.Tooltip
	Confine bool `json:"confine"`
}

type zoom struct {
	opts.DataZoom
	Height          int    `json:"height"`
	Bottom          int    `json:"bottom"`
	ShowDetail      bool   `json:"showDetail"`
	ShowDataShadow  bool   `json:"showDataShadow"`
	BrushSelect     bool   `json:"brushSelect"`
	BorderColor     string `json:"borderColor"`
	BackgroundColor string `json:"backgroundColor"`
	FillerColor     string `json:"fillerColor"`
}

// values are a series' data, with null for NaN.
type values []float64

func (v values) MarshalJSON() ([]byte, error) {
	out := []byte{'['}
	for i, value := range v {
		if i > 0 {
			out = append(out, ',')
		}
		if math.IsNaN(value) {
			out = append(out, "null"...)
		} else {
			out = strconv.AppendFloat(out, value, 'g', 7, 64)
		}
	}
	return append(out, ']'), nil
}

func optionOf(chart *ui.Chart, colour func(string) string) option {
	text := &opts.TextStyle{Color: colour("quiet")}
	o := option{
		Grid: opts.Grid{Left: "64", Right: "36", Top: "34", Bottom: "62"},
		Legend: legend{PageTextStyle: text, Legend: opts.Legend{
			Type: "scroll", Show: opts.Bool(len(chart.Series) > 1), Top: "4", Right: "16",
			Icon: "roundRect", ItemWidth: 10, ItemHeight: 10, TextStyle: text,
		}},
		Tooltip: tooltipOption{Confine: true, Tooltip: opts.Tooltip{
			Show: opts.Bool(true), Trigger: "axis", BackgroundColor: colour("surface"), BorderColor: colour("line"),
		}},
		XAxis: pointAxis(chart, colour),
		YAxis: valueAxis(chart, colour),
		DataZoom: []zoom{{
			DataZoom: opts.DataZoom{Type: "slider"}, Height: 10, Bottom: 10,
			BorderColor: "transparent", BackgroundColor: colour("ground"), FillerColor: colour("line"),
		}},
	}
	if chart.RuleName != "" { // it stands in the margin, clear of the lines
		o.Grid.Right = "76"
	}
	if slices.ContainsFunc(chart.Series, func(s ui.Series) bool { return s.Dashed }) {
		o.Legend.Icon = "" // the line itself
		o.Legend.ItemWidth = 28
	}
	for i := range chart.Series {
		o.Series = append(o.Series, seriesOf(chart, &chart.Series[i], colour))
		o.Series = append(o.Series, marksOf(&chart.Series[i], colour)...)
	}
	return o
}

// pointAxis holds only the points' numbers. It asks for the labels that it has room for.
func pointAxis(chart *ui.Chart, colour func(string) string) opts.XAxis {
	places := make(values, chart.Points())
	for i := range places {
		places[i] = float64(i)
	}
	return opts.XAxis{
		Type: "category", Data: places,
		AxisLine: &opts.AxisLine{LineStyle: &opts.LineStyle{Color: colour("line")}},
		AxisLabel: &opts.AxisLabel{
			Color: colour("quiet"), FontSize: 11, ShowMaxLabel: opts.Bool(true), HideOverlap: opts.Bool(true),
		},
	}
}

func valueAxis(chart *ui.Chart, colour func(string) string) opts.YAxis {
	const ticks = 4
	axis := opts.YAxis{
		Type: "value", SplitNumber: ticks,
		SplitLine: &opts.SplitLine{LineStyle: &opts.LineStyle{Color: colour("line")}},
		AxisLabel: &opts.AxisLabel{Color: colour("quiet"), FontSize: 11},
	}
	highest := 0.0
	for _, series := range chart.Series {
		for _, value := range series.Values {
			if value > highest { // never NaN
				highest = value
			}
		}
	}
	switch {
	case chart.Kind == table.KindDuration:
		axis.MinInterval = durationStep(highest / ticks)
		axis.MaxInterval = axis.MinInterval
	case chart.Kind == table.KindCount:
		axis.MinInterval = 1
	case chart.Bars:
		axis.Max = 1
		axis.MinInterval = 1.0 / ticks
		axis.MaxInterval = axis.MinInterval
	case highest > 0.5:
		axis.Max = 1
		axis.Scale = opts.Bool(true)
	case highest == 0:
		axis.Max = 0.01
		axis.MinInterval = 0.01 / ticks
		axis.MaxInterval = axis.MinInterval
	}
	return axis
}

// durationStep is a round number of milliseconds, seconds, minutes or hours.
func durationStep(least float64) float64 {
	for _, unit := range [...]float64{1, 10, 100, 1000, 60_000, 3_600_000} {
		for _, n := range [...]float64{1, 2, 5, 10, 15, 30} {
			round := n < 10 || unit >= 1000
			if round && unit*n >= least {
				return unit * n
			}
		}
	}
	return math.Ceil(least/3_600_000) * 3_600_000
}

func seriesOf(chart *ui.Chart, s *ui.Series, colour func(string) string) echarts.SingleSeries {
	const mostSymbols = 120
	if chart.Bars {
		return echarts.SingleSeries{
			Name: s.Name, Type: "bar", Data: values(s.Values), Color: colour(s.Colour),
			Stack: "all", BarMaxWidth: "36", Large: opts.Bool(true), LargeThreshold: 400,
		}
	}
	points := len(slices.DeleteFunc(slices.Clone(s.Values), math.IsNaN))
	line := echarts.SingleSeries{
		Name: s.Name, Type: "line", Data: values(s.Values), Color: colour(s.Colour),
		Symbol: "circle", SymbolSize: 6, ShowSymbol: opts.Bool(points <= mostSymbols),
		ConnectNulls: opts.Bool(true),
	}
	line.LineStyle = &opts.LineStyle{Type: table.Either(s.Dashed, "dashed", "solid")}
	if points > mostSymbols {
		line.LineStyle.Width = 1
	}
	if chart.RuleName != "" && s == &chart.Series[0] {
		line.MarkLines = ruleOf(chart, colour("quiet"))
	}
	return line
}

func ruleOf(chart *ui.Chart, colour string) *opts.MarkLines {
	return &opts.MarkLines{
		Data: []any{opts.MarkLineNameYAxisItem{Name: chart.RuleName, YAxis: chart.Rule}},
		MarkLineStyle: opts.MarkLineStyle{
			Symbol:    []string{"none", "none"},
			LineStyle: &opts.LineStyle{Color: colour, Type: "dashed"},
			Label:     &opts.Label{Show: opts.Bool(true), Formatter: "{b}", Position: "end", Color: colour},
		},
	}
}

// marksOf has a series of lone points for each colour of marks.
func marksOf(s *ui.Series, colour func(string) string) []echarts.SingleSeries {
	var marks []echarts.SingleSeries
	for _, name := range slices.Compact(slices.Sorted(slices.Values(s.Marks))) {
		if name == "" {
			continue
		}
		marked := slices.Clone(s.Values)
		for i := range marked {
			if s.Marks[i] != name {
				marked[i] = math.NaN()
			}
		}
		marks = append(marks, echarts.SingleSeries{
			Type: "scatter", Data: values(marked), Color: colour(name), Symbol: "diamond", SymbolSize: 11,
		})
	}
	return marks
}

// axisLabel drops what a round number does not need, and keeps the digits that tell ticks apart.
func axisLabel(kind table.Kind, value float64) string {
	switch {
	case kind == table.KindRate:
		return strconv.FormatFloat(math.Round(value*1e6)/1e4, 'f', -1, 64) + "%"
	case value == 0:
		return "0"
	}
	return strings.TrimSuffix(strings.TrimSuffix(table.FormatValue(kind, value, table.UTC), " 0s"), " 0m")
}
