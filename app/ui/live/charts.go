//go:build js && wasm

package live

import (
	"context"
	"encoding/json"
	"math"
	"strconv"
	"syscall/js"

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
	// Go runs waiting goroutines within any call from JavaScript, so ECharts may be asking for a tooltip right now.
	// It throws if its chart is gone when that call returns. A promise settles only once it has finished.
	if _, err := await(ctx, window.Get("Promise").Call("resolve")); err != nil {
		return err
	}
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
	colour := colours()
	pause := pauser()
	for _, chart := range wanted {
		pause()
		if ctx.Err() != nil {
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
		drawing := string(option) + chart.Point(0).Hint + chart.Point(chart.Points()-1).Hint
		if drawing != d.drawing {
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
		if !d.instance.Call("containPixel", "grid", pixel).Bool() {
			return js.Undefined()
		}
		i := d.instance.Call("convertFromPixel", "grid", pixel).Index(0).Int()
		if i >= 0 && i < d.chart.Points() {
			window.Get("location").Set("hash", d.chart.Point(i).Hash)
		}
		return js.Undefined()
	})
	d.instance.Call("getZr").Call("on", "click", d.clicked)
	return d
}

// withFunctions adds to the option what JSON, or go-echarts, cannot hold.
func (d *drawn) withFunctions(text string) js.Value {
	option := window.Get("JSON").Call("parse", text)
	option.Get("tooltip").Set("formatter", d.tooltip)
	option.Get("yAxis").Get("axisLabel").Set("formatter", d.valueLabel)
	option.Get("xAxis").Get("axisLabel").Set("formatter", d.pointLabel)
	// ECharts would take it from the width of a Chinese character, which a system may have no font for.
	option.Get("xAxis").Get("axisLabel").Set("lineHeight", 14)
	option.Get("legend").Get("textStyle").Set("lineHeight", 14)
	for i := range option.Get("series").Length() { // or only labelled points show, and a lone one may not
		option.Get("series").Index(i).Set("showAllSymbol", true)
	}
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
		line := create("div", "", text)
		key := create("i", "", "")
		key.Get("style").Set("background", "var(--"+series.Colour+")")
		line.Call("prepend", key)
		box.Call("append", line)
	}
	return box
}
