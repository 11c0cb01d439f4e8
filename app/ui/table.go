package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// table draws some rows. With sort given, its headings change the order.
func (v *view) table(l *list, rows []int32, sort *string) (*el.Node, error) {
	columns := l.pageColumns()
	head := el.New("tr", el.If(l.pick != nil, el.New("th.tick", hidden("Compare")).Set("scope", "col")))
	for _, column := range columns {
		head.Add(v.heading(column, sort))
	}
	var strips []*el.Node
	if l.strips != nil {
		var err error
		if strips, err = l.strips(rows); err != nil {
			return nil, err
		}
		head.Add(el.With("th.latest-results", "Last "+itoa(query.StripLength)).Set("scope", "col"))
	}
	name := l.NameColumn(table.OnPage)
	body := el.New("tbody")
	for i, row := range rows {
		line := el.New("tr", v.tickBox(l, int(row)))
		for _, column := range columns {
			td := v.cell(column, int(row), column == name)
			if column == name {
				td.Add(v.underName(l, int(row))...)
			}
			line.Add(td)
		}
		if strips != nil {
			line.Add(el.New("td.latest-results", strips[i]))
		}
		body.Add(line)
	}
	t := el.New("table.rows."+strings.ReplaceAll(l.Noun, " ", "-")+"s", el.New("thead", head), body)
	return scrolling(l.name, t.Class(table.Either(l.below != nil, "tall", ""))), nil
}

// pageColumns leaves out those that the list sets under a row's name.
func (l *list) pageColumns() []*table.Column {
	return slices.DeleteFunc(slices.Clone(l.On(table.OnPage)), func(c *table.Column) bool {
		switch c.Role {
		case table.RolePlace:
			return l.entry != nil
		case table.RoleError:
			return l.below != nil
		}
		return false
	})
}

func (v *view) underName(l *list, row int) (nodes []*el.Node) {
	if l.entry != nil {
		nodes = append(nodes, v.place("div.place", l.entry(row), false))
	}
	if l.beside != nil {
		nodes = append(nodes, l.beside(row))
	}
	if l.below != nil {
		nodes = append(nodes, l.below(row))
	}
	return nodes
}

// scrolling lets a wide table scroll on its own, also by keyboard.
func scrolling(name string, t *el.Node) *el.Node {
	return el.New("div.scroll", t).
		Set("tabindex", "0").Set("role", "group").Set("aria-label", "Table of "+name).AsWhole()
}

// smallTable draws the first rows of a table that is not the page's list, and counts the rest.
func (v *view) smallTable(l list, most int) *el.Node {
	rows := l.Arrange(table.Arrangement{})
	shown := rows[:min(len(rows), most)]
	t, _ := v.table(&l, shown, nil) // only strips can fail
	if len(shown) < len(rows) {
		t.Add(el.With("p.more.quiet", "and "+table.Plural(len(rows)-len(shown), "more "+l.Noun)))
	}
	return t
}

func (v *view) heading(column *table.Column, sort *string) *el.Node {
	th := el.New("th").Class(columnClass(column)).Set("scope", "col")
	title := el.Text(column.Title)
	if column.MarkOnly {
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
	case column.Numeric() && !column.LowFirst:
		next = "-" + next
	}
	link := el.New("a", title).Set("href", v.State.With("sort", next).Hash())
	return th.Add(link.Set("data-key", "sort "+column.Key))
}

var roleClasses = map[table.Role]string{table.RoleName: " name", table.RolePlace: " where", table.RoleError: " gist"}

// columnClass is what the style sheet lays a column out by, after a class that names the column.
func columnClass(column *table.Column) string {
	class := "c-" + column.Key + roleClasses[column.Role]
	switch {
	case column.RightAligned():
		class += " number"
	case column.MarkOnly:
		class += " sign"
	case column.Cut == table.CutStart:
		class += " path"
	}
	return class
}

// cell draws a value. The link of the primary cell is the one that the keyboard opens.
func (v *view) cell(column *table.Column, row int, primary bool) *el.Node {
	const mayBeCut = 24 // bytes
	td := el.New("td").Class(columnClass(column))
	text := column.Display(row, v.zone)
	if text == table.Dash {
		return td.Class("quiet none").Add(el.If(!column.Sparse, el.Text(text)))
	}
	hint := valueOf(column.Hint, row)
	content := v.cellContent(column, row, text, hint)
	target := valueOf(column.Link, row)
	if target != "" {
		content = v.around(target, content)
	}
	if target != "" && primary {
		content.Class("primary").Set("data-key", "row "+itoa(row))
	}
	if column.Kind == table.KindText {
		content = el.New("div.clip", content)
		hint = cmp.Or(hint, table.Either(len(text) > mayBeCut, text, ""))
	}
	if column.Kind != table.KindRate { // a rate's badge has the hint
		td.Set("title", hint)
	}
	if column.Role == table.RoleValue && !column.MarkOnly {
		td.Set("data-title", column.Title) // a phone shows it beside the value
	}
	return td.Add(content)
}

// valueOf calls one of a column's optional functions.
func valueOf(optional func(int) string, row int) string {
	if optional == nil {
		return ""
	}
	return optional(row)
}

func (v *view) cellContent(column *table.Column, row int, text, hint string) *el.Node {
	switch {
	case column.MarkOnly:
		status := column.Text(row)
		return el.New("span."+query.Tone(status), mark(status), hidden(text)).Set("title", text)
	case column.Kind == table.KindStatus:
		return chip(column.Text(row))
	case column.Kind == table.KindCode:
		return el.With("code", text)
	case column.Zoned:
		offset := table.FormatOffset(int64(column.Number(row)), v.zone)
		return el.New("span", el.With("span.day", text), el.With("span.quiet.small", " "+offset))
	case column.Tone != nil:
		return tonedValue(column.Kind, text, column.Tone(row), hint)
	}
	return el.Text(text)
}

func tonedValue(kind table.Kind, text, tone, hint string) *el.Node {
	switch {
	case kind == table.KindRate:
		return explained(el.With("span.badge", text).Class(tone), hint)
	case kind == table.KindCount && tone == "":
		return el.With("span.zero", text)
	case kind == table.KindCount:
		return el.With("span.pill", text).Class(tone)
	}
	return el.With("span", text).Class(tone)
}
