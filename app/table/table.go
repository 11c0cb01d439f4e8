package table

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Table is rows in their default order, and the columns that describe them.
type Table struct {
	Noun    string // for one row
	Rows    int
	Columns []Column
	// DefaultSort, if set, is the order in place of the rows' own.
	DefaultSort string
	// HasStatus, if set, lets rows be chosen by one of Statuses.
	HasStatus func(row int, status string) bool
	Statuses  []string

	haystack []string
	orders   map[string][]int32
	shown    map[Surface][]*Column
}

// Column finds a column by key, or gives nil.
func (t *Table) Column(key string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Key == key }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// On lists the columns of a surface.
func (t *Table) On(surface Surface) []*Column {
	if t.shown[surface] != nil {
		return t.shown[surface]
	}
	var columns []*Column
	for i := range t.Columns {
		c := &t.Columns[i]
		wanted := c.In&surface != 0 && c.Optional&surface == 0
		for row := 0; !wanted && c.In&surface != 0 && row < t.Rows; row++ {
			wanted = !c.blank(row)
		}
		if wanted {
			columns = append(columns, c)
		}
	}
	if t.shown == nil {
		t.shown = map[Surface][]*Column{}
	}
	t.shown[surface] = columns
	return columns
}

// Arrangement is the search, status and order that a reader asks of a table.
type Arrangement struct {
	Search string
	Status string
	Sort   string // a column's key, after "-" for falling order
}

// Arrange gives the rows to show. A status or key that the table lacks is ignored.
func (t *Table) Arrange(a Arrangement) []int32 {
	order := t.order(cmp.Or(a.Sort, t.DefaultSort))
	words := strings.Fields(strings.ToLower(a.Search))
	byStatus := slices.Contains(t.Statuses, a.Status)
	if len(words) == 0 && !byStatus {
		return order
	}
	if len(words) > 0 {
		t.indexText()
	}
	var rows []int32
	for _, row := range order {
		missing := func(word string) bool { return !strings.Contains(t.haystack[row], word) }
		if (!byStatus || t.HasStatus(int(row), a.Status)) && !slices.ContainsFunc(words, missing) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (t *Table) indexText() {
	if t.haystack != nil {
		return
	}
	t.haystack = make([]string, t.Rows)
	var text []byte
	for row := range t.haystack {
		text = text[:0]
		for i := range t.Columns {
			if c := &t.Columns[i]; c.Searched {
				text = append(append(text, c.Text(row)...), '\n')
			}
		}
		t.haystack[row] = strings.ToLower(string(text))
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
		sortRows(rows, falling, func(row int) (float64, bool) { n := column.Number(row); return n, !math.IsNaN(n) })
	default:
		sortRows(rows, falling, func(row int) (string, bool) { text := column.Text(row); return strings.ToLower(text), text != "" })
	}
	if t.orders == nil {
		t.orders = map[string][]int32{}
	}
	t.orders[sort] = rows
	return rows
}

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
	slices.SortFunc(known, func(a, b keyed) int {
		switch {
		case a.key == b.key:
			return int(a.row - b.row)
		case a.key < b.key != falling:
			return -1
		}
		return 1
	})
	for i := range known {
		rows[i] = known[i].row
	}
	copy(rows[len(known):], unknown)
}
