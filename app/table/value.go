package table

import (
	"cmp"
	"math"
	"strconv"
)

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
	if math.IsNaN(n) {
		return Dash
	}
	switch kind {
	case KindCount:
		return FormatCount(int64(n))
	case KindDuration:
		return FormatDuration(n)
	case KindRate:
		return FormatRate(n)
	case KindTime:
		return FormatTime(int64(n), zone)
	case KindBool:
		return Either(n != 0, "yes", "no")
	}
	return strconv.FormatFloat(n, 'f', 2, 64)
}

// Datum is a value as programs read it. It is "" if unknown, and quoted if it is text.
func (c *Column) Datum(row int, zone Zone) (datum string, quoted bool) {
	if !c.Numeric() {
		return c.Text(row), true
	}
	n := c.Number(row)
	switch {
	case math.IsNaN(n) || math.IsInf(n, 0):
		return "", false
	case c.Kind == KindTime:
		return Local(int64(n), zone).Format("2006-01-02T15:04:05.000Z07:00"), true
	case c.Kind == KindBool:
		return strconv.FormatBool(n != 0), false
	case n == math.Trunc(n):
		return strconv.FormatInt(int64(n), 10), false
	case c.Kind == KindDuration:
		n = math.Round(n*100) / 100
	}
	return strconv.FormatFloat(n, 'f', -1, 64), false
}

// blank reports whether a row has nothing to say in the column.
func (c *Column) blank(row int) bool {
	if !c.Numeric() {
		return c.Text(row) == ""
	}
	n := c.Number(row)
	noneCounted := n == 0 && c.Kind == KindCount
	return math.IsNaN(n) || noneCounted
}
