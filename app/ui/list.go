package ui

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/testlore/testlore/app/history"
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
	// beside gives a thumbnail for the title's cell, or nil.
	beside func(row int) *el.Node
	// pick gives each row a box to tick.
	pick *picker
	// strips loads a strip for each row on the page.
	strips func(rows []int32) ([]*el.Node, error)
	// draw takes the place of the usual table.
	draw  func(rows []int32) *el.Node
	tools []*el.Node
}

var pageSizes = [...]option{{"10", "10"}, {"25", "25"}, {"50", "50"}, {"100", "100"}, {"250", "250"}}

// list adds the page's one table that has search, order, pages and export.
func (v *view) list(l list) error {
	const usualSize = 25
	arrangement := v.arrangement(l.Table)
	rows := l.Arrange(arrangement)
	v.Export = &Export{Name: v.exportName(l.name, arrangement), Write: func(w io.Writer) error {
		if _, err := io.WriteString(w, "\uFEFF"); err != nil { // Excel needs it to read UTF-8
			return err
		}
		return l.WriteCSV(w, rows, v.zone)
	}}
	var comparing []*el.Node
	if l.pick != nil {
		comparing = v.compareControls(&l, v.keepPicks(l.pick, rows))
	}
	size := v.State.number("size", cmp.Or(l.size, usualSize))
	page := v.pageNumber(len(rows), size)
	shown := rows[(page-1)*size : min(page*size, len(rows))]
	content, err := v.listContent(&l, shown, cmp.Or(arrangement.Sort, l.DefaultSort))
	toolbar := v.toolbar(&l, arrangement.Status, len(rows)).Add(comparing...).Add(button("Export CSV", "export"))
	pager := el.If(len(rows) > 0, v.pager(page, size, len(rows)))
	v.add(el.New("section.card.list", toolbar, el.New("div", content), pager).Set("aria-label", table.Capital(l.name)))
	return err
}

// arrangement is what the link asks of a table, less what the table cannot do.
func (v *view) arrangement(t *table.Table) table.Arrangement {
	sort := v.State.Params["sort"]
	if sort != "" && t.Column(strings.TrimPrefix(sort, "-")) == nil {
		v.ignore("sort="+table.FirstLine(sort), "not a column here")
		sort = ""
	}
	status := v.choice("status", t.Statuses...)
	return table.Arrangement{Search: v.State.Params["q"], Status: status, Sort: sort, Zone: v.zone}
}

func (v *view) pageNumber(rows, size int) int {
	page := v.State.number("page", 1)
	last := max((rows+size-1)/size, 1)
	if page > last {
		v.ignore("page="+itoa(page), "the last is "+itoa(last))
	}
	return min(page, last)
}

func (v *view) listContent(l *list, shown []int32, sort string) (*el.Node, error) {
	switch {
	case len(shown) > 0 && l.draw != nil:
		return l.draw(shown), nil
	case len(shown) > 0:
		return v.table(l, shown, &sort)
	case l.Rows > 0:
		reset := v.change("Clear the search and status", "q", "", "status", "")
		return v.empty("p", "No "+l.Noun+"s match", "", reset), nil
	case l.nothing != nil && len(v.selection.Runs) > 0:
		return l.nothing, nil
	}
	return v.noRuns(), nil
}

func (v *view) exportName(name string, a table.Arrangement) string {
	const longest = 120
	words := slices.Concat([]string{name}, v.selection.Filter.Words(), []string{a.Status, a.Search})
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	safe := strings.FieldsFunc(strings.Join(words, " "), separates)
	runes := []rune(strings.Join(safe, "-"))
	return string(runes[:min(len(runes), longest)]) + ".csv"
}

func (v *view) toolbar(l *list, status string, matches int) *el.Node {
	total := table.Plural(l.Rows, l.Noun)
	if matches != l.Rows {
		total = table.FormatCount(matches) + " of " + total
	}
	label := "Search " + l.Noun + "s"
	bar := el.New("div.toolbar", input("search", "q", label).Set("placeholder", label+"  /"))
	if l.Statuses != nil {
		options := []option{{"", "Any status"}}
		for _, name := range l.Statuses {
			options = append(options, option{name, l.StatusTitle(name)})
		}
		bar.Add(chooser("status", "Status", status, options...))
	}
	return bar.Add(l.tools...).Add(el.With("span.total.quiet", total).Set("role", "status"))
}

func (v *view) pager(page, size, rows int) *el.Node {
	turn := func(text string, to int) *el.Node {
		if to < 1 || (to-1)*size >= rows {
			return goButton(text, "")
		}
		return goButton(text, v.State.With("page", table.Either(to > 1, itoa(to), "")).Hash())
	}
	shown := table.FormatCount((page-1)*size+1) + "–" + table.FormatCount(min(page*size, rows))
	return el.New("div.pager",
		labelled("Rows per page", chooser("size", "Rows per page", itoa(size), pageSizes[:]...)),
		el.With("span.quiet", shown+" of "+table.FormatCount(rows)),
		turn("Previous", page-1), turn("Next", page+1))
}
