package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

func toneOf(column *table.Column, row int) string {
	switch {
	case column.Tone != nil:
		return column.Tone(row)
	case column.Kind == table.KindStatus:
		return query.Tone(column.Text(row))
	case column.Kind == table.KindCode:
		return "code"
	}
	return ""
}

func titleText(column *table.Column) string { return table.Either(column.MarkOnly, "", column.Title) }

// cellText puts a status's mark before its word.
func (r *reading) cellText(column *table.Column, row int) string {
	if column.MarkOnly {
		return query.Mark(column.Text(row))
	}
	text := column.Display(row, r.filter.Zone)
	if column.Kind == table.KindStatus && column.Text(row) != "" {
		return query.Mark(column.Text(row)) + " " + text
	}
	return text
}

type terminalColumn struct {
	*table.Column
	cells []string // the title first
	width int
}

const gap = 2

func (r *reading) writeTerminalTable(t *table.Table, rows []int32) {
	var columns []*terminalColumn
	for _, column := range t.On(table.InTerminal) {
		c := &terminalColumn{Column: column, cells: []string{strings.ToUpper(titleText(column))}}
		for _, row := range rows {
			c.cells = append(c.cells, oneLine(r.cellText(column, int(row))))
		}
		for _, cell := range c.cells {
			c.width = max(c.width, widthOf(cell))
		}
		columns = append(columns, c)
	}
	width := r.tableWidth()
	if width > 0 {
		columns = fit(columns, width)
	}
	coloured := r.coloured()
	for line := range len(rows) + 1 {
		var text strings.Builder
		for _, c := range columns {
			tone := "quiet"
			if line > 0 && coloured {
				tone = toneOf(c.Column, int(rows[line-1]))
			}
			text.WriteString(c.padded(line, tone, coloured))
			text.WriteString(strings.Repeat(" ", gap))
		}
		fmt.Fprintln(r.out, strings.TrimRight(text.String(), " "))
	}
}

// tableWidth is zero, for no limit, unless the output is a terminal.
func (r *reading) tableWidth() int {
	width := terminalWidth(r.Stdout)
	asked, _ := strconv.Atoi(r.getenv("COLUMNS")) // zero unless it is a number
	if width > 0 && asked > 0 {
		return asked
	}
	return width
}

// padded is a line's cell at the column's width.
func (c *terminalColumn) padded(line int, tone string, coloured bool) string {
	cell := c.cells[line]
	over := widthOf(cell) - c.width
	cutStart := c.Cut == table.CutStart && line > 0
	switch {
	case over <= 0:
	case cutStart:
		cell = runewidth.TruncateLeft(cell, over+1, "…")
	default:
		cell = runewidth.Truncate(cell, c.width, "…")
	}
	padding := strings.Repeat(" ", max(c.width-widthOf(cell), 0))
	if c.RightAligned() {
		return padding + paint(cell, tone, coloured)
	}
	return paint(cell, tone, coloured) + padding
}

// Widths of a column of text.
const (
	readableWidth = 24
	leastWidth    = 8
)

// fit narrows the widest text, and drops the least needed columns before any text gets too narrow to read.
func fit(columns []*terminalColumn, width int) []*terminalColumn {
	const leastColumns = 3
	for len(columns) > leastColumns && widthNeeded(columns, readableWidth) > width {
		spare := leastNeeded(columns)
		if columns[spare].Need == table.Essential {
			break
		}
		columns = slices.Delete(columns, spare, spare+1)
	}
	for len(columns) > 1 && widthNeeded(columns, leastWidth) > width {
		columns = columns[:len(columns)-1]
	}
	limit := width
	for limit > leastWidth && widthNeeded(columns, limit) > width {
		limit--
	}
	for _, c := range columns {
		c.width = c.widthWithin(limit)
	}
	return columns
}

// leastNeeded gives the leftmost of the least needed columns after the first.
func leastNeeded(columns []*terminalColumn) int {
	spare := 1
	for i := 2; i < len(columns); i++ {
		if columns[i].Need > columns[spare].Need {
			spare = i
		}
	}
	return spare
}

// widthNeeded is the width of a line in which no text is wider than limit.
func widthNeeded(columns []*terminalColumn, limit int) int {
	width := gap * (len(columns) - 1)
	for _, c := range columns {
		width += c.widthWithin(limit)
	}
	return width
}

// widthWithin leaves numbers and commands whole, and gives a test's place less room than other text.
func (c *terminalColumn) widthWithin(limit int) int {
	switch {
	case c.Numeric(), c.Kind == table.KindStatus, c.Cut == table.CutNever:
		return c.width
	case c.Role == table.RolePlace:
		return min(c.width, max(limit*2/3, leastWidth))
	}
	return min(c.width, limit)
}
