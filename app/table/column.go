package table

import (
	"cmp"
	"math"
	"strconv"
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
