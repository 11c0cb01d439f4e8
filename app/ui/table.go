package ui

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// table draws some rows. With sort given, its headings change the order.
func (v *view) table(l *list, rows []int32, sort *string) (*el.Node, error) {
	columns := slices.DeleteFunc(slices.Clone(l.On(table.OnPage)), func(c *table.Column) bool {
		return l.entry != nil && (c.Key == "suite" || c.Key == "file") || l.below != nil && c.Key == "error"
	})
	head := el.New("tr", el.If(l.pick != nil, el.New("th.tick", hidden("Compare")).Set("scope", "col")))
	for _, column := range columns {
		head.Add(v.heading(l, column, sort))
	}
	var strips []*el.Node
	if l.strips != nil {
		var err error
		if strips, err = l.strips(rows); err != nil {
			return nil, err
		}
		head.Add(el.With("th", "Last "+itoa(query.StripLength)).Set("scope", "col"))
	}
	body := el.New("tbody")
	for i, row := range rows {
		line := el.New("tr", v.tickBox(l, int(row)))
		for _, column := range columns {
			line.Add(v.cell(l, column, int(row)))
		}
		if body.Add(line); strips != nil {
			line.Add(el.New("td", strips[i]))
		}
	}
	t := el.New("table."+strings.ReplaceAll(l.Noun, " ", "-")+"s", el.New("thead", head), body)
	if slices.ContainsFunc(columns, func(c *table.Column) bool { return c.Key == "suite" || c.Key == "file" || c.Key == "error" }) {
		t.Class("shared")
	}
	if l.below != nil {
		t.Class("tall")
	}
	return scrolling(l.name, t), nil
}

// scrolling lets a wide table scroll on its own, also by keyboard.
func scrolling(name string, t *el.Node) *el.Node {
	return el.New("div.scroll", t).Set("tabindex", "0").Set("role", "group").Set("aria-label", "Table of "+name).AsWhole()
}

// smallTable draws the first rows of a table that is not the page's list.
func (v *view) smallTable(l list, most int) *el.Node {
	rows := l.Arrange(table.Arrangement{})
	t, _ := v.table(&l, rows[:min(len(rows), most)], nil) // only strips can fail
	return t
}

func (v *view) heading(l *list, column *table.Column, sort *string) *el.Node {
	th := el.New("th."+columnClass(column)).Set("scope", "col")
	title := el.Text(column.Title)
	if l.Noun == "run" && column.Key == "status" {
		title = el.New("span", hidden(column.Title), mark("dot"))
	}
	if sort == nil {
		return th.Add(title)
	}
	// The first click gives the order that is mostly wanted: the largest number, or the text from A.
	next := column.Key
	switch {
	case *sort == column.Key:
		next = "-" + next
		th.Set("aria-sort", "ascending")
	case *sort == "-"+column.Key:
		th.Set("aria-sort", "descending")
	case column.Numeric() && column.Key != "pass_rate":
		next = "-" + next
	}
	return th.Add(el.New("a", title).Set("href", v.State.With("sort", next).Hash()).Set("data-key", "sort "+column.Key))
}

func columnClass(column *table.Column) string {
	if column.RightAligned() {
		return "number.c-" + column.Key
	}
	return "c-" + column.Key
}

func (v *view) tickBox(l *list, row int) *el.Node {
	if l.pick == nil {
		return nil
	}
	run, p := l.pick(row), v.State.Params
	return el.New("td.tick", el.New("input").Set("type", "checkbox").Set("data-pick", run.ID).Set("data-key", "pick "+itoa(row)).
		Set("aria-label", "Compare "+query.NameOf(run)).Flag("checked", p["a"] == run.ID || p["b"] == run.ID))
}

// primaryKeys are the columns whose link opens a row, in order of preference.
var primaryKeys = []string{"title", "name", "signature", "file", "old"}

func (v *view) cell(l *list, column *table.Column, row int) *el.Node {
	td := el.New("td." + columnClass(column))
	text, hint, target := column.Display(row, v.zone), "", ""
	if column.Hint != nil {
		hint = column.Hint(row)
	}
	if text == table.Dash {
		return td.Class("quiet").Add(el.If(column.Key != "label", el.Text(text)))
	}
	if column.Link != nil {
		target = column.Link(row)
	}
	content := v.cellContent(l, column, row, text, hint)
	if column.Kind == table.KindText && hint == "" && len(text) > 24 {
		hint = text // it may be cut short
	}
	if target != "" {
		content = v.around(target, content)
		if i := slices.IndexFunc(primaryKeys, func(key string) bool { return l.Column(key) != nil }); i >= 0 && primaryKeys[i] == column.Key {
			content.Class("primary").Set("data-key", "row "+itoa(row))
		}
	}
	if column.Kind == table.KindText {
		content = el.New("div.clip", content)
	}
	if td.Add(content); column.Kind != table.KindRate {
		td.Set("title", hint)
	}
	if column.Key == "title" && l.entry != nil {
		td.Add(v.place("div.place", l.entry(row), false))
	}
	if l.below != nil && (column.Key == "title" || column.Key == "name") {
		td.Add(l.below(row))
	}
	return td
}

var countTones = map[string]string{"passed": "good", "failed": "bad", "timed_out": "warn", "interrupted": "warn", "skipped": "calm"}

func (v *view) cellContent(l *list, column *table.Column, row int, text, hint string) *el.Node {
	switch {
	case column.Kind == table.KindStatus && l.Noun == "run":
		return el.New("span."+query.Tone(column.Text(row)), mark(column.Text(row)), hidden(text)).Set("title", text)
	case column.Kind == table.KindStatus:
		return chip(column.Text(row))
	case column.Kind == table.KindCode:
		return el.With("code", text)
	case column.Key == "pass_rate":
		return rateBadge(column.Number(row), hint)
	case column.Kind == table.KindTime && l.Noun == "run":
		return el.New("span", el.Text(text), el.With("span.quiet.small", " "+table.FormatOffset(int64(column.Number(row)), v.zone)))
	case column.Key == "time_saved_ms" && column.Number(row) < 0:
		return el.With("span.warn", text)
	case countTones[column.Key] != "" && text == "0":
		return el.With("span.zero", text)
	case countTones[column.Key] != "":
		return el.With("span.pill."+countTones[column.Key], text)
	}
	return el.Text(text)
}
