package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// Dash is how an unknown value is shown.
const Dash = "–"

// Integer is a count or another whole quantity.
type Integer interface{ int | int32 | int64 }

// Known turns a quantity that may be model.Unknown into a number that may be NaN.
func Known[N Integer](n N) float64 {
	if n == model.Unknown {
		return math.NaN()
	}
	return float64(n)
}

// Ratio is NaN if either number is unknown or the whole is zero.
func Ratio[N Integer](part, whole N) float64 {
	if part < 0 || whole <= 0 {
		return math.NaN()
	}
	return float64(part) / float64(whole)
}

// FormatCount groups thousands.
func FormatCount[N Integer](n N) string {
	if n < 0 {
		return Dash
	}
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// FormatRate has one decimal, and is 0% or 100% only if the rate is exactly that.
func FormatRate(rate float64) string {
	switch {
	case math.IsNaN(rate):
		return Dash
	case rate == 0 || rate == 1:
		return strconv.Itoa(int(rate)*100) + "%"
	case rate < 0.0005:
		return "<0.1%"
	}
	return strconv.FormatFloat(min(math.Round(rate*1000), 999)/10, 'f', 1, 64) + "%"
}

// FormatDuration gives 366ms, 2.5s, 31s, 3m 12s or 2h 5m.
func FormatDuration(ms float64) string {
	seconds := int(math.Round(ms / 1000))
	switch {
	case math.IsNaN(ms):
		return Dash
	case ms < 999.5:
		return strconv.Itoa(int(math.Round(ms))) + "ms"
	case ms < 9950:
		return strconv.FormatFloat(math.Round(ms/100)/10, 'f', -1, 64) + "s"
	case seconds < 60:
		return strconv.Itoa(seconds) + "s"
	case seconds < 3600:
		return fmt.Sprintf("%dm %ds", seconds/60, seconds%60)
	}
	minutes := (seconds + 30) / 60
	return fmt.Sprintf("%sh %dm", FormatCount(minutes/60), minutes%60)
}

// FormatTime gives the date and the time to the minute.
func FormatTime(unixMs int64, zone Zone) string {
	return Local(unixMs, zone).Format("2006-01-02 15:04")
}

// FormatOffset gives UTC, UTC+2 or UTC+5:30.
func FormatOffset(unixMs int64, zone Zone) string {
	offset := strings.TrimSuffix(Local(unixMs, zone).Format("-07:00"), ":00")
	if offset == "+00" {
		return "UTC"
	}
	return "UTC" + offset[:1] + strings.TrimPrefix(offset[1:], "0")
}

// FormatMoment is FormatTime with the zone.
func FormatMoment(unixMs int64, zone Zone) string {
	return FormatTime(unixMs, zone) + " " + FormatOffset(unixMs, zone)
}

// FormatAge gives a span in its largest unit.
func FormatAge(ms int64) string {
	const minute, hour, day = 60_000, 3_600_000, 86_400_000
	switch {
	case ms < minute:
		return "under a minute"
	case ms < hour:
		return Plural(ms/minute, "minute")
	case ms < 2*day:
		return Plural(ms/hour, "hour")
	}
	return Plural(ms/day, "day")
}

// FormatBytes uses powers of 1,000.
func FormatBytes(n int64) string {
	units := [...]string{" bytes", " KB", " MB", " GB"}
	value := float64(n)
	unit := 0
	for value >= 999.5 && unit < len(units)-1 {
		value /= 1000
		unit++
	}
	return strconv.FormatFloat(value, 'f', min(unit, 1), 64) + units[unit]
}

// BoolNumber is a flag as a number of KindBool.
func BoolNumber(flag bool) float64 {
	if flag {
		return 1
	}
	return 0
}
