package query

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is how a column's values are shown, sorted and exported.
type Kind uint8

// Kinds from KindCount on are numbers.
const (
	KindText   Kind = iota
	KindStatus      // an outcome, verdict or label, shown with its mark
	KindCode        // an id or commit
	KindCount
	KindDuration // ms
	KindRate     // 0 to 1
	KindNumber
	KindTime // Unix ms
	KindBool // 0 or 1
)

// Surface is a place where a table is shown.
type Surface uint8

// Data is JSON and CSV. Markdown has the terminal's columns.
const (
	OnPage Surface = 1 << iota
	InTerminal
	InData
	Everywhere = OnPage | InTerminal | InData
)

// Column declares one column of a table. Its functions take a row's index.
type Column struct {
	Key, Title string
	Kind       Kind
	In         Surface
	Text       func(row int) string  // "" is unknown
	Number     func(row int) float64 // NaN is unknown; a text column may have it to sort by

	Show func(row int) string // for people, in place of the kind's format
	Hint func(row int) string
	Link func(row int) string // a route of the viewer, or a web address
	// Optional names the surfaces that leave the column out when no row has a value for it.
	Optional Surface
	Searched bool
}

// TextColumn declares a column of text.
func TextColumn(key, title string, text func(int) string) Column {
	return Column{Key: key, Title: title, In: Everywhere, Text: text}
}

// NumberColumn declares a column of numbers.
func NumberColumn(key, title string, kind Kind, number func(int) float64) Column {
	return Column{Key: key, Title: title, Kind: kind, In: Everywhere, Number: number}
}

// CountColumn declares a column of counts, which may be model.Unknown.
func CountColumn(key, title string, count func(int) int) Column {
	return NumberColumn(key, title, KindCount, func(row int) float64 { return Known(count(row)) })
}

// As sets the kind.
func (c Column) As(kind Kind) Column { c.Kind = kind; return c }

// Only sets the surfaces.
func (c Column) Only(in Surface) Column { c.In = in; return c }

// IfAny makes the column optional on the page and in the terminal.
func (c Column) IfAny() Column { c.Optional = OnPage | InTerminal; return c }

// Search lets a search look at the column.
func (c Column) Search() Column { c.Searched = true; return c }

// Showing sets Show.
func (c Column) Showing(show func(int) string) Column { c.Show = show; return c }

// Hinting sets Hint.
func (c Column) Hinting(hint func(int) string) Column { c.Hint = hint; return c }

// Linking sets Link.
func (c Column) Linking(link func(int) string) Column { c.Link = link; return c }

// Numeric reports whether the values are numbers.
func (c *Column) Numeric() bool { return c.Kind >= KindCount }

// RightAligned reports whether the column is a quantity.
func (c *Column) RightAligned() bool { return c.Numeric() && c.Kind < KindTime }

// Display is a value as people read it.
func (c *Column) Display(row int, zone Zone) string {
	switch {
	case c.Show != nil:
		return cmp.Or(c.Show(row), Dash)
	case c.Kind == KindStatus:
		return cmp.Or(Words(c.Text(row)), "unknown")
	case !c.Numeric():
		return cmp.Or(c.Text(row), Dash)
	}
	return FormatValue(c.Kind, c.Number(row), zone)
}

// FormatValue formats a number of a kind.
func FormatValue(kind Kind, n float64, zone Zone) string {
	switch {
	case math.IsNaN(n):
		return Dash
	case kind == KindCount:
		return FormatCount(int64(n))
	case kind == KindDuration:
		return FormatDuration(n)
	case kind == KindRate:
		return FormatRate(n)
	case kind == KindTime:
		return FormatTime(int64(n), zone)
	case kind == KindBool && n == 0:
		return "no"
	case kind == KindBool:
		return "yes"
	}
	return strconv.FormatFloat(n, 'f', 2, 64)
}

// Datum is a value as programs read it. It is "" if unknown, and quoted if it is text.
func (c *Column) Datum(row int, zone Zone) (datum string, quoted bool) {
	if !c.Numeric() {
		return c.Text(row), true
	}
	switch n := c.Number(row); {
	case math.IsNaN(n) || math.IsInf(n, 0):
		return "", false
	case c.Kind == KindTime:
		return Local(int64(n), zone).Format("2006-01-02T15:04:05.000Z07:00"), true
	case c.Kind == KindBool:
		return strconv.FormatBool(n != 0), false
	case n == math.Trunc(n):
		return strconv.FormatInt(int64(n), 10), false
	case c.Kind == KindDuration:
		return strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64), false
	default:
		return strconv.FormatFloat(n, 'f', -1, 64), false
	}
}

func (c *Column) blank(row int) bool {
	if !c.Numeric() {
		return c.Text(row) == ""
	}
	n := c.Number(row)
	return math.IsNaN(n) || n == 0 && c.Kind == KindCount
}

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
