//go:build js && wasm

package live

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"syscall/js"

	echarts "github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui"
)

// charts are the ECharts instances on screen, by id.
type charts map[string]*drawn

type drawn struct {
	instance, element                        js.Value
	chart                                    *ui.Chart
	drawing                                  string // all that decides its look
	tooltip, valueLabel, pointLabel, clicked js.Func
}

func (c charts) resize() {
	for _, d := range c {
		d.instance.Call("resize")
	}
}

func (c charts) clear() {
	for id := range c {
		c.dispose(id)
	}
}

func (c charts) dispose(id string) {
	d := c[id]
	d.instance.Call("dispose")
	for _, f := range [...]js.Func{d.tooltip, d.valueLabel, d.pointLabel, d.clicked} {
		f.Release()
	}
	delete(c, id)
}

// draw loads ECharts with the first chart. A chart that has not changed keeps its zoom.
func (c charts) draw(ctx context.Context, wanted []*ui.Chart) error {
	for id, d := range c {
		if !d.element.Get("isConnected").Bool() {
			c.dispose(id)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	if len(c) == 0 { // the rest of the page need not wait for them
		if _, err := await(ctx, loader.Call("painted")); err != nil {
			return err
		}
	}
	library, err := await(ctx, loader.Call("charts"))
	if err != nil {
		return err
	}
	colour, pause := colours(), pauser()
	for _, chart := range wanted {
		if pause(); ctx.Err() != nil {
			return ctx.Err()
		}
		if c[chart.ID] == nil {
			c[chart.ID] = newDrawn(library, document.Call("getElementById", "chart-"+chart.ID))
		}
		d := c[chart.ID]
		d.chart = chart
		option, err := json.Marshal(optionOf(chart, colour))
		if err != nil {
			return err
		}
		if drawing := string(option) + chart.Point(0).Hint + chart.Point(chart.Points()-1).Hint; drawing != d.drawing {
			d.drawing = drawing
			d.instance.Call("setOption", d.withFunctions(string(option)), true)
		}
	}
	return nil
}

// colours resolves the style sheet's variables, since a canvas cannot.
func colours() func(name string) string {
	known := map[string]string{}
	return func(name string) string {
		if known[name] == "" {
			probe := document.Call("getElementById", "toast")
			probe.Get("style").Set("outlineColor", "var(--"+name+")")
			known[name] = window.Call("getComputedStyle", probe).Get("outlineColor").String()
		}
		return known[name]
	}
}

func newDrawn(library, element js.Value) *drawn {
	d := &drawn{instance: library.Call("init", element), element: element}
	d.tooltip = callback(func(args []js.Value) js.Value { return tooltip(d.chart, args[0]) })
	d.pointLabel = callback(func(args []js.Value) js.Value {
		i, _ := strconv.Atoi(args[0].String())
		return js.ValueOf(d.chart.Point(min(i, d.chart.Points()-1)).Label)
	})
	d.valueLabel = callback(func(args []js.Value) js.Value {
		return js.ValueOf(axisLabel(d.chart.Kind, args[0].Float()))
	})
	// A click anywhere above a point counts: the point itself is a small target.
	d.clicked = callback(func(args []js.Value) js.Value {
		pixel := arrayOf([]js.Value{args[0].Get("offsetX"), args[0].Get("offsetY")})
		if d.instance.Call("containPixel", "grid", pixel).Bool() {
			if i := d.instance.Call("convertFromPixel", "grid", pixel).Index(0).Int(); i >= 0 && i < d.chart.Points() {
				window.Get("location").Set("hash", d.chart.Point(i).Hash)
			}
		}
		return js.Undefined()
	})
	d.instance.Call("getZr").Call("on", "click", d.clicked)
	return d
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

// withFunctions adds to the option what JSON cannot hold.
func (d *drawn) withFunctions(text string) js.Value {
	option := window.Get("JSON").Call("parse", text)
	option.Get("tooltip").Set("formatter", d.tooltip)
	option.Get("yAxis").Get("axisLabel").Set("formatter", d.valueLabel)
	option.Get("xAxis").Get("axisLabel").Set("formatter", d.pointLabel)
	return option
}

// tooltip is made of elements, not HTML, so that users' text stays text.
func tooltip(chart *ui.Chart, hovered js.Value) js.Value {
	box := create("div", "tip", "")
	if hovered.Length() == 0 {
		return box
	}
	point := min(hovered.Index(0).Get("dataIndex").Int(), chart.Points()-1)
	box.Call("append", create("strong", "", chart.Point(point).Hint))
	for _, series := range chart.Series {
		if math.IsNaN(series.Values[point]) {
			continue
		}
		text := series.Name + ": " + table.FormatValue(chart.Kind, series.Values[point], table.UTC)
		if series.Note != nil {
			text += " (" + series.Note(point) + ")"
		}
		line, key := create("div", "", text), create("i", "", "")
		key.Get("style").Set("background", "var(--"+series.Colour+")")
		line.Call("prepend", key)
		box.Call("append", line)
	}
	return box
}

// option is built from go-echarts' parts. Its chart types would link html/template, which the viewer has no use for.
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
	places := make(values, chart.Points()) // the axis asks for the labels that it has room for
	for i := range places {
		places[i] = float64(i)
	}
	text, line := &opts.TextStyle{Color: colour("quiet")}, &opts.LineStyle{Color: colour("line")}
	o := option{
		Grid:    opts.Grid{Left: "64", Right: "24", Top: "34", Bottom: "62"},
		Legend:  legend{opts.Legend{Type: "scroll", Show: opts.Bool(len(chart.Series) > 1), Top: "4", Right: "16", Icon: "roundRect", ItemWidth: 10, ItemHeight: 10, TextStyle: text}, text},
		Tooltip: tooltipOption{opts.Tooltip{Show: opts.Bool(true), Trigger: "axis", BackgroundColor: colour("surface"), BorderColor: colour("line")}, true},
		XAxis: opts.XAxis{
			Type: "category", Data: places, AxisLine: &opts.AxisLine{LineStyle: line},
			AxisLabel: &opts.AxisLabel{Color: text.Color, FontSize: 11, ShowMaxLabel: opts.Bool(true), HideOverlap: opts.Bool(true)},
		},
		YAxis: opts.YAxis{Type: "value", SplitNumber: 4, SplitLine: &opts.SplitLine{LineStyle: line}, AxisLabel: &opts.AxisLabel{Color: text.Color, FontSize: 11}},
		DataZoom: []zoom{{
			DataZoom: opts.DataZoom{Type: "slider"}, Height: 10, Bottom: 10, BorderColor: "transparent", BackgroundColor: colour("ground"), FillerColor: colour("line"),
		}},
	}
	highest := 0.0
	for _, series := range chart.Series {
		o.Series = append(o.Series, seriesOf(chart, &series, colour)...)
		for _, value := range series.Values {
			if value > highest {
				highest = value
			}
		}
	}
	switch {
	case chart.Kind == table.KindDuration:
		o.YAxis.MinInterval = durationStep(highest / 4)
		o.YAxis.MaxInterval = o.YAxis.MinInterval
	case chart.Kind == table.KindCount:
		o.YAxis.MinInterval = 1
	case chart.Bars:
		o.YAxis.Max, o.YAxis.MinInterval, o.YAxis.MaxInterval = 1, 0.25, 0.25
	case highest > 0.5:
		o.YAxis.Max, o.YAxis.Scale = 1, opts.Bool(true)
	case highest == 0:
		o.YAxis.Max = 0.01
	}
	return o
}

// durationStep is a round number of milliseconds, seconds, minutes or hours.
func durationStep(least float64) float64 {
	for _, unit := range [...]float64{1, 10, 100, 1000, 60_000, 3_600_000} {
		for _, n := range [...]float64{1, 2, 5, 10, 15, 30} {
			if (n < 10 || unit >= 1000) && unit*n >= least {
				return unit * n
			}
		}
	}
	return math.Ceil(least/3_600_000) * 3_600_000
}

func seriesOf(chart *ui.Chart, s *ui.Series, colour func(string) string) []echarts.SingleSeries {
	const mostSymbols = 120
	main := echarts.SingleSeries{Name: s.Name, Type: "bar", Data: values(s.Values), Color: colour(s.Colour), Stack: "all", BarMaxWidth: "36"}
	if chart.Bars {
		main.Large, main.LargeThreshold = opts.Bool(true), 400
		return []echarts.SingleSeries{main}
	}
	main.Type, main.Stack, main.Symbol, main.SymbolSize = "line", "", "circle", 6
	main.ConnectNulls, main.ShowSymbol = opts.Bool(true), opts.Bool(len(s.Values) <= mostSymbols)
	if len(s.Values) > mostSymbols {
		main.LineStyle = &opts.LineStyle{Width: 1}
	}
	if chart.RuleName != "" {
		main.MarkLines = &opts.MarkLines{Data: []any{opts.MarkLineNameYAxisItem{Name: chart.RuleName, YAxis: chart.Rule}}, MarkLineStyle: opts.MarkLineStyle{
			Symbol: []string{"none", "none"}, LineStyle: &opts.LineStyle{Color: colour("quiet"), Type: "dashed"},
			Label: &opts.Label{Show: opts.Bool(true), Formatter: "{b}", Position: "insideStartTop", Color: colour("quiet")},
		}}
	}
	all := []echarts.SingleSeries{main}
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
		all = append(all, echarts.SingleSeries{Type: "scatter", Data: values(marked), Color: colour(name), Symbol: "diamond", SymbolSize: 11})
	}
	return all
}
