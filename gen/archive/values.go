package archive

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
)

// Runners write year 1 or 1970 for "no time", and zip files 1980.
const (
	earliestMs = 631152000000  // 1990
	latestMs   = 7258118400000 // 2200
)

// PlausibleTime reports whether tests can have run at that Unix ms.
func PlausibleTime(ms int64) bool { return ms >= earliestMs && ms < latestMs }

// epochMs reads a Unix time in seconds or a finer unit, which its size tells apart. It is 0 if implausible.
func epochMs(n float64) int64 {
	for _, scale := range [...]float64{1, 1e3, 1e-3, 1e-6} {
		if ms := n * scale; ms >= earliestMs && ms < latestMs {
			return int64(math.Round(ms))
		}
	}
	return 0
}

// moment is a time as a file gave it.
type moment struct {
	ms       int64 // 0 if there is none
	zoneless bool
	unread   string // the text, if it is not a time that can be read
}

var (
	zonedLayouts = []string{
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00", "20060102T150405Z0700",
		"Mon, 2 Jan 2006 15:04:05 Z0700", "Mon Jan 2 15:04:05 Z0700 2006",
	}
	zonelessLayouts = []string{
		"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, "20060102T150405", "20060102150405",
		"2006/01/02 15:04:05", "2006/01/02", "2.1.2006 15:04:05", time.ANSIC, "2 Jan 2006 15:04:05", "Jan 2, 2006 3:04:05 PM",
	}
)

// parseTime reads the unambiguous spellings of a time. One without a zone is taken as UTC.
func parseTime(text string) moment {
	if text = strings.TrimSpace(text); text == "" {
		return moment{}
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return momentAt(t, false)
	}

	spelled := strings.ToUpper(text)
	if strings.Contains(spelled, "GMT") || strings.Contains(spelled, "UTC") {
		spelled = strings.NewReplacer("GMT+", "+", "GMT-", "-", "GMT", "Z", "UTC", "Z").Replace(spelled)
	}
	if date := len(time.DateOnly); len(spelled) > date && spelled[4] == '-' {
		spelled = spelled[:date] + "T" + strings.ReplaceAll(strings.TrimLeft(spelled[date:], "T "), " ", "")
	}
	for i, layouts := range [][]string{zonelessLayouts, zonedLayouts} {
		for _, layout := range layouts {
			if t, err := time.Parse(layout, spelled); err == nil {
				return momentAt(t, i == 0)
			}
		}
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && (n <= 0 || epochMs(n) != 0) {
		return moment{ms: epochMs(n)}
	}
	return moment{unread: text}
}

func momentAt(t time.Time, zoneless bool) moment {
	if !PlausibleTime(t.UnixMilli()) {
		return moment{}
	}
	return moment{ms: t.UnixMilli(), zoneless: zoneless}
}

// at gives m in Unix ms, or 0, and records on the report what is doubtful about it.
func (r *Report) at(m moment) int64 {
	r.Zoneless = r.Zoneless || m.zoneless
	if m.unread != "" {
		r.note(fmt.Sprintf("ignored the time %.40q: write it like 2024-01-31T09:30:00Z, or pass --started", m.unread))
	}
	return m.ms
}

// note keeps a report's first few remarks.
func (r *Report) note(text string) {
	const most = 3
	if n := len(r.Notes); n < most && (n == 0 || r.Notes[n-1] != text) {
		r.Notes = append(r.Notes, text)
	}
}

// parseNumber reads a number with a decimal point or comma, and gives NaN for anything else.
// Of two different marks the last is the decimal one; a mark that repeats groups thousands.
func parseNumber(text string) float64 {
	if text == "" {
		return math.NaN()
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return n
	}
	decimal := strings.LastIndexAny(text, ".,")
	if decimal >= 0 && strings.IndexByte(text, text[decimal]) != decimal {
		decimal = -1
	}
	var digits []rune
	for i, r := range text {
		if i == decimal {
			digits = append(digits, '.')
		} else if !strings.ContainsRune(".,' \t\r\n\u00a0\u202f", r) {
			digits = append(digits, r)
		}
	}
	if n, err := strconv.ParseFloat(string(digits), 64); err == nil {
		return n
	}
	return math.NaN()
}

// seconds reads a duration given in seconds, as hh:mm:ss or with a unit. It gives ms, or NaN.
func (r *Report) seconds(raw []byte) float64 {
	if len(raw) == 0 {
		return math.NaN()
	}
	if n, err := strconv.ParseFloat(string(raw), 64); err == nil {
		return n * 1000
	}
	text := strings.TrimSpace(string(raw))
	if d, err := time.ParseDuration(strings.ReplaceAll(text, " ", "")); err == nil {
		return d.Seconds() * 1000
	}
	total, clock := 0.0, text
	if dot := strings.IndexByte(text, '.'); dot > 0 && dot < strings.IndexByte(text, ':') { // .NET's days
		total, clock = parseNumber(text[:dot])*24/60, text[dot+1:]
	}
	for field := range strings.SplitSeq(clock, ":") {
		total = total*60 + parseNumber(field)
	}
	if math.IsNaN(total) && text != "" {
		r.note(fmt.Sprintf("ignored the duration %.40q: it is not a number of seconds", text))
	}
	return total * 1000
}

// parseOutcome reads the words that runners use for how a test ended.
func parseOutcome(word string) (model.Outcome, error) {
	switch word {
	case "passed", "pass", "ok", "success", "expected", "warning", "completed", "passedbutrunaborted":
		return model.Passed, nil
	case "flaky":
		return model.Flaky, nil
	case "failed", "fail", "failure", "unexpected", "ambiguous":
		return model.Failed, nil
	case "error", "errored", "broken", "notrunnable":
		return model.Errored, nil
	case "timedOut", "timedout", "timeout":
		return model.TimedOut, nil
	case "interrupted", "aborted", "cancelled", "canceled", "stopped", "disconnected", "inprogress":
		return model.Interrupted, nil
	case "skipped", "skip", "pending", "todo", "disabled", "ignored", "other", "unknown", "undefined",
		"notrun", "notexecuted", "inconclusive", "focused":
		return model.Skipped, nil
	}
	plain := strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r <= ' ' {
			return -1
		}
		return r
	}, strings.ToLower(word))
	if plain != word {
		if outcome, err := parseOutcome(plain); err == nil {
			return outcome, nil
		}
	}
	return 0, fmt.Errorf("the status %.40q is not one of passed, failed, error, timedOut, interrupted or skipped", word)
}

// afterFailures is the outcome of a test that needed more than one attempt, if retried.
func afterFailures(outcome model.Outcome, retried bool) model.Outcome {
	if retried && outcome == model.Passed {
		return model.Flaky
	}
	return outcome
}
