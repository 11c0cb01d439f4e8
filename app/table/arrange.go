package table

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Arrangement is the search, status and order that a reader asks of a table.
type Arrangement struct {
	Search string
	Status string
	Sort   string // a column's key, after "-" for falling order
	// Zone is that of the times that a search sees. It is UTC if nil, and must not change for one table.
	Zone Zone
}

// Arrange gives the rows to show, in a slice that the caller must not change.
// A status or key that the table lacks is ignored.
func (t *Table) Arrange(a Arrangement) []int32 {
	order := t.order(cmp.Or(a.Sort, t.DefaultSort))
	words := strings.Fields(strings.ToLower(a.Search))
	byStatus := slices.Contains(t.Statuses, a.Status)
	if len(words) == 0 && !byStatus {
		return order
	}
	if len(words) > 0 && t.searchText == nil {
		t.gatherText(cmp.Or(a.Zone, UTC))
	}
	var rows []int32
	for _, row := range order {
		if byStatus && !t.HasStatus(int(row), a.Status) {
			continue
		}
		if len(words) == 0 || ContainsAll(t.searchText[row], words) {
			rows = append(rows, row)
		}
	}
	return rows
}

// ContainsAll reports whether a text has each of some words.
func ContainsAll(text string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

func (t *Table) gatherText(zone Zone) {
	var sources []func(int) string
	for i := range t.Columns {
		column := &t.Columns[i]
		shownTime := column.Kind == KindTime && column.In != InData
		if column.Find != nil {
			sources = append(sources, column.Find)
		} else if shownTime {
			sources = append(sources, func(row int) string { return column.Display(row, zone) })
		}
	}
	t.searchText = make([]string, t.Rows)
	var text []byte
	for row := range t.searchText {
		text = text[:0]
		for _, source := range sources {
			text = append(text, source(row)...)
			text = append(text, '\n')
		}
		t.searchText[row] = strings.ToLower(string(text))
	}
}

// order keeps unknown values last in both directions, and equal ones in the default order.
func (t *Table) order(sort string) []int32 {
	key, falling := strings.CutPrefix(sort, "-")
	column := t.Column(key)
	if column == nil {
		sort = ""
	}
	if rows, ok := t.orders[sort]; ok {
		return rows
	}
	rows := make([]int32, t.Rows)
	for i := range rows {
		rows[i] = int32(i)
	}
	switch {
	case column == nil:
	case column.Number != nil:
		sortRows(rows, falling, column.numberKey)
	default:
		sortRows(rows, falling, column.textKey)
	}
	if t.orders == nil {
		t.orders = map[string][]int32{}
	}
	t.orders[sort] = rows
	return rows
}

func (c *Column) numberKey(row int) (key float64, known bool) {
	n := c.Number(row)
	return n, !math.IsNaN(n)
}

func (c *Column) textKey(row int) (key string, known bool) {
	text := c.Text(row)
	if text == "" && c.Show != nil {
		text = c.Show(row)
	}
	text = strings.ToLower(text)
	if c.Kind == KindText || c.Role == RoleName {
		text = NaturalKey(text)
	}
	return text, text != ""
}

// NaturalKey sorts #2 before #10. It puts each number's length before its digits.
func NaturalKey(text string) string {
	const digits = "0123456789"
	var key []byte
	for {
		start := strings.IndexAny(text, digits)
		if start < 0 {
			break
		}
		rest := strings.TrimLeft(text[start:], digits)
		number := strings.TrimLeft(text[start:len(text)-len(rest)], "0")
		key = append(key, text[:start]...)
		key = append(key, '0', byte(min(len(number), math.MaxUint8)))
		key = append(key, number...)
		text = rest
	}
	if key == nil {
		return text
	}
	return string(append(key, text...))
}

// sortRows takes rows that count up from zero.
func sortRows[K cmp.Ordered](rows []int32, falling bool, keyOf func(int) (K, bool)) {
	type keyed struct {
		key K
		row int32
	}
	known := make([]keyed, 0, len(rows))
	var unknown []int32
	for row := range rows {
		if key, ok := keyOf(row); ok {
			known = append(known, keyed{key, int32(row)})
		} else {
			unknown = append(unknown, int32(row))
		}
	}
	direction := 1
	if falling {
		direction = -1
	}
	slices.SortFunc(known, func(a, b keyed) int {
		switch {
		case a.key == b.key:
			return int(a.row - b.row)
		case a.key < b.key:
			return -direction
		}
		return direction
	})
	for i := range known {
		rows[i] = known[i].row
	}
	copy(rows[len(known):], unknown)
}
