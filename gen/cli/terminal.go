package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// terminalWidth is zero unless w is a terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// printable keeps users' text from steering the terminal, or a CI's log.
func printable(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && unicode.IsControl(r), r > 0x2000 && unicode.Is(unicode.Bidi_Control, r):
			return '\uFFFD'
		}
		return r
	}, text)
	if !strings.Contains(text, "::") && !strings.Contains(text, "##") {
		return text
	}
	// GitHub and Azure take these for commands.
	lines := strings.Split(strings.NewReplacer("##[", "## [", "##vso[", "## vso[").Replace(text), "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", ": :", 1)
		}
	}
	return strings.Join(lines, "\n")
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func widthOf(text string) int {
	if isPlainASCII(text) {
		return len(text)
	}
	return runewidth.StringWidth(text)
}

func oneLine(text string) string {
	if isPlainASCII(text) && !strings.ContainsAny(text, ":#") {
		return text
	}
	if strings.ContainsAny(text, "\n\t") {
		text = strings.Join(strings.Fields(text), " ")
	}
	return printable(text)
}

var colours = map[string]string{"good": "32", "bad": "31", "warn": "33", "quiet": "2", "bold": "1", "code": "36"}

func (r *reading) coloured() bool {
	return r.getenv("NO_COLOR") == "" && r.getenv("TERM") != "dumb" && terminalWidth(r.Stdout) > 0
}

func paint(text, tone string, coloured bool) string {
	if !coloured || tone == "" || text == "" {
		return text
	}
	return "\x1b[" + colours[tone] + "m" + text + "\x1b[0m"
}

func toneOf(column *table.Column, row int) string {
	switch {
	case column.Kind == table.KindStatus:
		return query.Tone(column.Text(row))
	case column.Kind == table.KindCode:
		return "code"
	case column.Key == "pass_rate":
		return query.RateTone(column.Number(row))
	}
	return ""
}

// cellText puts a status's mark before its word.
func (r *reading) cellText(column *table.Column, row int) string {
	text := column.Display(row, r.filter.Zone)
	if column.Kind == table.KindStatus && column.Title != "" && column.Text(row) != "" {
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
		c := &terminalColumn{Column: column, cells: []string{strings.ToUpper(column.Title)}}
		for _, row := range rows {
			c.cells = append(c.cells, oneLine(r.cellText(column, int(row))))
		}
		for _, cell := range c.cells {
			c.width = max(c.width, widthOf(cell))
		}
		columns = append(columns, c)
	}
	width := terminalWidth(r.Stdout)
	if asked, err := strconv.Atoi(r.getenv("COLUMNS")); err == nil && asked > 0 && width > 0 {
		width = asked
	}
	if width > 0 {
		columns = fit(columns, width)
	}
	coloured := r.coloured()
	for line := range len(rows) + 1 {
		var text strings.Builder
		for _, c := range columns {
			cell, tone := c.cells[line], "quiet"
			if width > 0 {
				cell = shorten(cell, c.width, c.Key == "file" && line > 0)
			}
			if line > 0 {
				tone = toneOf(c.Column, int(rows[line-1]))
			}
			padding := strings.Repeat(" ", max(c.width-widthOf(cell), 0))
			if cell = paint(cell, tone, coloured); c.RightAligned() {
				cell, padding = padding+cell, ""
			}
			text.WriteString(cell + padding + strings.Repeat(" ", gap))
		}
		fmt.Fprintln(r.out, strings.TrimRight(text.String(), " "))
	}
}

// shorten cuts a path at its start, and any other text at its end.
func shorten(text string, width int, path bool) string {
	if over := widthOf(text) - width; path && over > 0 {
		return runewidth.TruncateLeft(text, over+1, "…")
	}
	return runewidth.Truncate(text, width, "…")
}

// expendable are the columns that a narrow terminal does without, in this order.
var expendable = []string{
	"suite", "stream", "message", "spec", "trend", "lost_ms", "attempts", "interrupted", "timed_out", "skipped", "total_duration_ms",
	"first_seen", "retried", "red_runs", "slow_runs", "duration_a_ms", "file", "age_ms", "flaky", "passed", "branch", "error", "duration_ms",
}

// fit narrows the widest text, and drops columns before any text gets too narrow to read.
func fit(columns []*terminalColumn, width int) []*terminalColumn {
	const readable, least = 24, 8
	need := func(limit int) (n int) {
		for _, c := range columns {
			n += widthWithin(c, limit) + gap
		}
		return n - gap
	}
	for _, key := range expendable {
		if need(readable) > width && len(columns) > 3 {
			columns = slices.DeleteFunc(columns, func(c *terminalColumn) bool { return c.Key == key && c != columns[0] })
		}
	}
	for len(columns) > 1 && need(least) > width {
		columns = columns[:len(columns)-1]
	}
	limit := width
	for limit > least && need(limit) > width {
		limit--
	}
	for _, c := range columns {
		c.width = widthWithin(c, limit)
	}
	return columns
}

// widthWithin leaves numbers and commands whole, and gives secondary text less room than the rest.
func widthWithin(c *terminalColumn, limit int) int {
	switch {
	case c.Numeric() || c.Kind == table.KindStatus || c.Key == "command" || c.Key == "results":
		return c.width
	case c.Key == "suite" || c.Key == "file" || c.Key == "branch":
		return min(c.width, max(limit*2/3, 8))
	}
	return min(c.width, limit)
}
