package query

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/testlore/testlore/app/table"
)

// Date is a day of the calendar, as YYYY-MM-DD. The empty Date is no bound.
type Date string

// DateOf is the day on which a moment falls.
func DateOf(unixMs int64, zone table.Zone) Date { return dateOf(table.Local(unixMs, zone)) }

func dateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// ParseDate takes year, month and day in that order, the only one that is not ambiguous.
func ParseDate(text string) (Date, error) {
	for _, layout := range [...]string{"2006-1-2", "2006/1/2", "2006.1.2", "20060102"} {
		if t, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return dateOf(t), nil
		}
	}
	return "", errors.New("not a date; write it as YYYY-MM-DD, such as 2026-03-31")
}

// Time is midnight of the date in UTC, for calendar arithmetic.
func (d Date) Time() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d)) // a Date is valid or empty
	return t
}

// AddDays moves along the calendar.
func (d Date) AddDays(days int) Date { return dateOf(d.Time().AddDate(0, 0, days)) }

// DaysUntil is the number of days from d to a later date.
func (d Date) DaysUntil(later Date) int { return int((later.Time().Unix() - d.Time().Unix()) / 86400) }

// Month gives the first and last day of the date's month.
func (d Date) Month() (first, last Date) {
	t := d.Time()
	t = t.AddDate(0, 0, 1-t.Day())
	return dateOf(t), dateOf(t.AddDate(0, 1, -1))
}

// start is the first moment of a day, also where the clocks change at midnight.
func start(midnightUTC time.Time, zone table.Zone) int64 {
	const day = 24 * 60 * 60 * 1000
	midnight := midnightUTC.UnixMilli()
	first := midnight + day
	for _, near := range [...]int64{midnight - day, midnight + day} {
		moment := midnight - int64(zone.Offset(near))*1000
		if moment+int64(zone.Offset(moment))*1000 >= midnight {
			first = min(first, moment)
		}
	}
	return first
}

// Last is a range that ends today: a number of days, or ThisMonth.
type Last int

// ThisMonth is the current calendar month.
const ThisMonth Last = -1

var daysIn = map[string]int{"": 1, "d": 1, "day": 1, "days": 1, "w": 7, "week": 7, "weeks": 7}

// ParseLast takes 7d, 7, 2w or month.
func ParseLast(text string) (Last, error) {
	const maxDays = 36500
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "month" {
		return ThisMonth, nil
	}
	digits := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz ")
	unit := daysIn[strings.TrimSpace(text[len(digits):])]
	n, _ := strconv.Atoi(digits) // out of range unless it is a number
	inRange := n >= 1 && n <= maxDays/max(unit, 1)
	if unit == 0 || !inRange {
		return 0, errors.New("not a period; write days or weeks, such as 7d or 2w, or month")
	}
	return Last(n * unit), nil
}

func (l Last) String() string {
	if l == ThisMonth {
		return "month"
	}
	return strconv.Itoa(int(l)) + "d"
}
