package archive

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/redact"
)

const (
	maxPageHTML  = 32 << 20
	maxPageCells = 50_000
)

// cellStatuses run from mildest to worst.
var cellStatuses = []string{"", "ignore", "pass", "error", "fail"}

// tableReader keeps the outermost tables of a page as text.
type tableReader struct {
	tables []model.Table
	depth  int // of tables
	cells  int
	cell   *model.Cell // the open one
	text   []byte
	hidden bool // inside a script or style
}

func readTables(content string) []model.Table {
	var t tableReader
	tokens := html.NewTokenizer(strings.NewReader(content))
	for t.cells < maxPageCells {
		switch tokens.Next() {
		case html.ErrorToken:
			t.closeCell()
			return t.tables
		case html.TextToken:
			if t.cell != nil && !t.hidden && len(t.text) < maxText {
				t.text = append(t.text, tokens.Text()...)
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			t.start(tokens)
		case html.EndTagToken:
			name, _ := tokens.TagName()
			t.end(name)
		}
	}
	t.closeCell()
	return append(t.tables, model.Table{{{Text: redact.CutMarker}}})
}

func (t *tableReader) start(tokens *html.Tokenizer) {
	name, hasAttributes := tokens.TagName()
	switch string(name) {
	case "table":
		t.depth++
		if t.depth == 1 {
			t.tables = append(t.tables, nil)
		} else if t.cell != nil {
			t.cell.Nested = true
		}
	case "tr":
		t.text = append(t.text, '\n')
		if t.depth == 1 {
			t.closeCell()
			table := &t.tables[len(t.tables)-1]
			*table = append(*table, []model.Cell{})
		}
	case "td", "th":
		if t.depth == 1 {
			t.openCell()
		} else if len(bytes.TrimRight(t.text, " \t")) > 0 && !bytes.HasSuffix(bytes.TrimRight(t.text, " \t"), []byte("\n")) {
			t.text = append(t.text, " | "...)
		}
	case "br", "hr", "p", "div", "li", "pre":
		t.text = append(t.text, '\n')
	case "script", "style":
		t.hidden = true
	}
	for hasAttributes && t.cell != nil {
		var key, value []byte
		key, value, hasAttributes = tokens.TagAttr()
		if string(key) != "class" {
			continue
		}
		for class := range bytes.FieldsSeq(value) {
			rank := slices.Index(cellStatuses, string(class))
			if rank > slices.Index(cellStatuses, t.cell.Status) {
				t.cell.Status = cellStatuses[rank]
			}
		}
	}
}

func (t *tableReader) end(name []byte) {
	t.hidden = false
	switch string(name) {
	case "table":
		t.depth = max(0, t.depth-1)
		if t.depth == 0 {
			t.closeCell()
		}
	case "td", "th":
		if t.depth == 1 {
			t.closeCell()
		}
	}
}

func (t *tableReader) openCell() {
	t.closeCell()
	table := &t.tables[len(t.tables)-1]
	if len(*table) == 0 {
		*table = append(*table, nil)
	}
	row := &(*table)[len(*table)-1]
	*row = append(*row, model.Cell{})
	t.cell, t.text = &(*row)[len(*row)-1], t.text[:0]
	t.cells++
}

// closeCell reduces each stretch of white space to one space or line break.
func (t *tableReader) closeCell() {
	if t.cell == nil {
		return
	}
	tidy := t.text[:0]
	for _, c := range bytes.TrimSpace(t.text) {
		last := len(tidy) - 1
		switch {
		case c > ' ':
			tidy = append(tidy, c)
		case last < 0:
		case tidy[last] > ' ':
			tidy = append(tidy, ' ')
			if c == '\n' {
				tidy[last+1] = c
			}
		case c == '\n':
			tidy[last] = c
		}
	}
	t.cell.Text, t.cell = string(tidy), nil
}
