package table

import (
	"cmp"
	"slices"
)

// Table is rows in their default order, and the columns that describe them.
// It keeps what it has worked out, so its columns must not change once it has been shown or arranged.
type Table struct {
	Noun    string // for one row
	Rows    int
	Columns []Column
	// DefaultSort, if set, is the order in place of the rows' own.
	DefaultSort string
	// HasStatus, if set, lets rows be chosen by one of Statuses.
	HasStatus func(row int, status string) bool
	Statuses  []string
	// StatusTitles names those statuses for people whose own words would mislead.
	StatusTitles map[string]string

	searchText []string // by row, in lower case
	orders     map[string][]int32
	shown      map[Surface][]*Column
}

// Column finds a column by key, or gives nil.
func (t *Table) Column(key string) *Column {
	return t.find(func(c Column) bool { return c.Key == key })
}

// NameColumn is the first column that names a row on a surface, or nil.
func (t *Table) NameColumn(surface Surface) *Column {
	return t.find(func(c Column) bool { return c.Role == RoleName && c.In&surface != 0 })
}

func (t *Table) find(fits func(Column) bool) *Column {
	i := slices.IndexFunc(t.Columns, fits)
	if i < 0 {
		return nil
	}
	return &t.Columns[i]
}

// On lists the columns of a surface.
func (t *Table) On(surface Surface) []*Column {
	if t.shown[surface] != nil {
		return t.shown[surface]
	}
	var columns, trailing []*Column
	for i := range t.Columns {
		column := &t.Columns[i]
		switch {
		case column.In&surface == 0:
		case column.Optional&surface != 0 && !t.hasValues(column):
		case column.Trailing && surface == InData:
			trailing = append(trailing, column)
		default:
			columns = append(columns, column)
		}
	}
	columns = append(columns, trailing...)
	if t.shown == nil {
		t.shown = map[Surface][]*Column{}
	}
	t.shown[surface] = columns
	return columns
}

func (t *Table) hasValues(column *Column) bool {
	for row := range t.Rows {
		if !column.blank(row) {
			return true
		}
	}
	return false
}

// StatusTitle is one of Statuses as people read it.
func (t *Table) StatusTitle(status string) string {
	return cmp.Or(t.StatusTitles[status], Capital(Words(status)))
}
