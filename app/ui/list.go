package ui

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// list is a table with what a page adds to it. Only Table and name are required.
type list struct {
	*table.Table
	name string // for the caption and the CSV file
	size int    // rows on a page
	// nothing stands in for a table without rows.
	nothing *el.Node
	// entry puts a test's file and suite under its title, in place of their columns.
	entry func(row int) *history.Entry
	// below adds to the title's cell, in place of the error column.
	below func(row int) *el.Node
	// pick gives each row a box that ticks a run; pickedRoute is where two ticks lead.
	pick        func(row int) *model.Run
	pickedRoute func(a, b string) string
	// strips loads a strip for each row on the page.
	strips func(rows []int32) ([]*el.Node, error)
	// draw takes the place of the usual table.
	draw  func(rows []int32) *el.Node
	tools []*el.Node
}

var pageSizes = [...]option{{"10", "10"}, {"25", "25"}, {"50", "50"}, {"100", "100"}, {"250", "250"}}

// list adds the page's one table that has search, order, pages and export.
func (v *view) list(l list) error {
	p := v.State.Params
	arrangement := table.Arrangement{Search: p["q"], Status: v.choice("status", l.Statuses...), Sort: p["sort"]}
	if arrangement.Sort != "" && l.Column(strings.TrimPrefix(arrangement.Sort, "-")) == nil {
		v.ignore("sort="+table.FirstLine(arrangement.Sort), "not a column here")
		arrangement.Sort = ""
	}
	rows := l.Arrange(arrangement)
	v.Export = &Export{Name: v.exportName(l.name, arrangement), Write: func(w io.Writer) error {
		if _, err := io.WriteString(w, "\uFEFF"); err != nil { // Excel needs it to read UTF-8
			return err
		}
		return l.WriteCSV(w, rows, v.zone)
	}}
	size, page := v.State.number("size", cmp.Or(l.size, 25)), v.State.number("page", 1)
	if pages := max((len(rows)+size-1)/size, 1); page > pages {
		v.ignore("page="+itoa(page), "the last is "+itoa(pages))
		page = pages
	}
	shown := rows[(page-1)*size : min(page*size, len(rows))]
	content, err := v.listContent(&l, shown, cmp.Or(arrangement.Sort, l.DefaultSort))
	v.add(el.New("section.card.list", v.toolbar(&l, arrangement.Status, len(rows)), el.New("div", content), el.If(len(rows) > 0, v.pager(page, size, len(rows)))).
		Set("aria-label", table.Capital(l.name)))
	return err
}

func (v *view) listContent(l *list, shown []int32, sort string) (*el.Node, error) {
	switch {
	case len(shown) > 0 && l.draw != nil:
		return l.draw(shown), nil
	case len(shown) > 0:
		return v.table(l, shown, &sort)
	case l.Rows > 0:
		return v.empty("p", "No "+l.Noun+"s match", "", v.change("Clear the search and status", "q", "", "status", "")), nil
	case l.nothing != nil && len(v.selection.Runs) > 0:
		return l.nothing, nil
	case v.selection.Filter.Empty():
		return v.empty("p", "No "+l.Noun+"s", "These runs have no results for single tests."), nil
	}
	return v.noRuns(), nil
}

func (v *view) exportName(name string, a table.Arrangement) string {
	const longest = 120
	words := slices.Concat([]string{name}, v.selection.Filter.Words(), []string{a.Status, a.Search})
	safe := strings.FieldsFunc(strings.Join(words, " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	runes := []rune(strings.Join(safe, "-"))
	return string(runes[:min(len(runes), longest)]) + ".csv"
}

func (v *view) toolbar(l *list, status string, matches int) *el.Node {
	total := table.Plural(l.Rows, l.Noun)
	if matches != l.Rows {
		total = table.FormatCount(matches) + " of " + total
	}
	bar := el.New("div.toolbar", input("search", "q", "Search "+l.Noun+"s").Set("placeholder", "Search "+l.Noun+"s  /"))
	if l.Statuses != nil {
		options := []option{{"", "Any status"}}
		for _, name := range l.Statuses {
			options = append(options, option{name, table.Capital(table.Words(name))})
		}
		bar.Add(chooser("status", "Status", status, options...))
	}
	return bar.Add(l.tools...).Add(el.With("span.total.quiet", total).Set("role", "status"), v.compareButton(l), button("Export CSV", "export"))
}

func (v *view) compareButton(l *list) *el.Node {
	if l.pick == nil {
		return nil
	}
	a, _ := v.selection.FindRun(v.State.Params["a"]) // nil until ticked
	b, _ := v.selection.FindRun(v.State.Params["b"])
	if a == nil || b == nil {
		return goButton("Compare", "").Set("title", "Tick two rows to compare them")
	}
	if model.CompareRuns(a, b) > 0 {
		a, b = b, a
	}
	return goButton("Compare", v.href(l.pickedRoute(a.ID, b.ID))).Class("primary")
}

func (v *view) pager(page, size, rows int) *el.Node {
	turn := func(text string, to int) *el.Node {
		if to < 1 || (to-1)*size >= rows {
			return goButton(text, "")
		}
		return goButton(text, v.State.With("page", table.Either(to > 1, itoa(to), "")).Hash())
	}
	return el.New("div.pager",
		labelled("Rows per page", chooser("size", "Rows per page", itoa(size), pageSizes[:]...)),
		el.With("span.quiet", table.FormatCount((page-1)*size+1)+"–"+table.FormatCount(min(page*size, rows))+" of "+table.FormatCount(rows)),
		turn("Previous", page-1), turn("Next", page+1))
}
