package ui

import (
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

var cellOutcomes = map[string]string{"pass": "passed", "fail": "failed", "error": "error", "ignore": "skipped"}

func pageCell(cell model.Cell) *el.Node {
	td := el.New("td")
	status := cellOutcomes[cell.Status]
	if status != "" {
		td.Class(query.Tone(status)).Add(mark(status), hidden(status+": "))
	}
	return td.Add(el.Text(cell.Text))
}

var changeTones = map[string]string{"same": "good", "changed": "warn", "inserted": "bad", "deleted": "bad"}

func alignedTables(pairs []query.TablePair) *el.Node {
	all := el.New("div.padded").AsWhole()
	for i := range pairs {
		pair := &pairs[i]
		change := el.With("span.chip."+changeTones[pair.Change()], pair.Change())
		score := el.With("strong", table.FormatRate(pair.Score))
		all.Add(el.New("div.aligned", el.New("p", score, change), alignedTable(pair)))
	}
	return all
}

// alignedTable draws both sides as one table, so that each row stays level with its match.
func alignedTable(pair *query.TablePair) *el.Node {
	widthA := widthOf(pair.A)
	widthB := widthOf(pair.B)
	half := func(label string, own model.Table, width int) (columns, heading *el.Node) {
		columns = el.New("colgroup").Set("span", itoa(width)).Class("w" + itoa(min(width, widestHalf)))
		heading = el.With("th", label+table.Either(own == nil, " has no such table", ""))
		return columns, heading.Set("colspan", itoa(width)).Set("scope", "colgroup")
	}
	columnsA, headingA := half("A", pair.A, widthA)
	columnsB, headingB := half("B", pair.B, widthB)
	body := el.New("tbody")
	for _, row := range pair.Rows {
		line := el.New("tr", halfRow(row, row.A, widthA)...).Add(el.New("td.gap"))
		body.Add(line.Add(halfRow(row, row.B, widthB)...))
	}
	head := el.New("thead", el.New("tr", headingA, el.New("td.gap"), headingB))
	return scrolling("both pages", el.New("table.cells", columnsA, el.New("colgroup.gap"), columnsB, head, body))
}

// widestHalf is the most columns that share half of the page's width. More make the table scroll.
const widestHalf = 6

func widthOf(t model.Table) int {
	width := 1
	for _, row := range t {
		width = max(width, len(row))
	}
	return width
}

// halfRow draws one side of a row. Its last cell takes the width that is left, as on the wiki.
func halfRow(row query.RowPair, own []model.Cell, width int) []*el.Node {
	if len(own) == 0 {
		return []*el.Node{el.New("td.absent").Set("colspan", itoa(width))}
	}
	cells := make([]*el.Node, len(own))
	for column, cell := range own {
		cells[column] = pageCell(cell)
		if row.Differs(column) {
			cells[column].Class("differs").Add(hidden(" (differs)"))
		}
	}
	cells[len(own)-1].Set("colspan", itoa(width-len(own)+1))
	return cells
}
