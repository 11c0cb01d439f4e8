package archive

import (
	"bytes"
	"fmt"
	"math"
	"slices"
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
		ms := n * scale
		if ms >= earliestMs && ms < latestMs {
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
		time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00",
		"20060102T150405Z0700", "Mon, 2 Jan 2006 15:04:05 Z0700", "Mon Jan 2 15:04:05 Z0700 2006",
		"2 Jan 2006 15:04:05 Z0700", "2 Jan 2006 15:04:05 Z07:00",
	}
	zonelessLayouts = []string{
		"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, "20060102T150405", "20060102150405",
		"2006/01/02 15:04:05", "2006/01/02", "2.1.2006 15:04:05", time.ANSIC, "2 Jan 2006 15:04:05",
		"Jan 2, 2006 3:04:05 PM",
	}
)

// zoneOffsets are the abbreviations that name one zone only. IST, CST and BST each name several.
var zoneOffsets = map[string]string{
	"GMT": "Z", "UTC": "Z", "WET": "Z", "WEST": "+0100", "CET": "+0100", "CEST": "+0200", "EET": "+0200",
	"EEST": "+0300", "MSK": "+0300", "HKT": "+0800", "SGT": "+0800", "JST": "+0900", "KST": "+0900",
	"AEST": "+1000", "AEDT": "+1100", "NZST": "+1200", "NZDT": "+1300", "BRT": "-0300", "EDT": "-0400",
	"EST": "-0500", "MDT": "-0600", "MST": "-0700", "PDT": "-0700", "PST": "-0800",
	"IST": "", "CST": "", "CDT": "", "BST": "",
}

// parseTime reads the unambiguous spellings of a time. One without a zone is taken as UTC.
func parseTime(text string) moment {
	text = strings.TrimSpace(text)
	if text == "" {
		return moment{}
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return momentAt(t, false)
	}
	spelled := respell(text)
	for i, layouts := range [][]string{zonelessLayouts, zonedLayouts} {
		for _, layout := range layouts {
			if t, err := time.Parse(layout, spelled); err == nil {
				return momentAt(t, i == 0)
			}
		}
	}
	n, err := strconv.ParseFloat(text, 64)
	isEpoch := n <= 0 || epochMs(n) != 0
	if err == nil && isEpoch {
		return moment{ms: epochMs(n)}
	}
	return moment{unread: text}
}

// respell writes a time's zone as an offset, and joins an ISO date to its time with a T.
func respell(text string) string {
	words := strings.Fields(strings.ToUpper(text))
	for i, word := range words {
		if offset, ok := zoneOffsets[word]; ok {
			words[i] = offset
		}
	}
	text = strings.TrimSpace(strings.Join(words, " "))
	if strings.Contains(text, "GMT") || strings.Contains(text, "UTC") {
		text = strings.NewReplacer("GMT+", "+", "GMT-", "-", "GMT", "Z", "UTC", "Z").Replace(text)
	}
	const date = len(time.DateOnly)
	if len(text) > date && text[4] == '-' {
		return text[:date] + "T" + strings.ReplaceAll(strings.TrimLeft(text[date:], "T "), " ", "")
	}
	return text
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
	if len(r.Notes) < most && !slices.Contains(r.Notes, text) {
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
	if bytes.IndexByte(raw, ':') < 0 { // the usual spelling is read without a copy
		if seconds, err := strconv.ParseFloat(string(raw), 64); err == nil {
			return seconds * 1000
		}
	}
	text := strings.TrimSpace(string(raw))
	seconds := parseSeconds(text)
	if math.IsNaN(seconds) && text != "" {
		r.note(fmt.Sprintf("ignored the duration %.40q: it is not a number of seconds", text))
	}
	return seconds * 1000
}

func parseSeconds(text string) float64 {
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		seconds := parseNumber(text)
		if !math.IsNaN(seconds) {
			return seconds
		}
		if d, err := time.ParseDuration(strings.ReplaceAll(text, " ", "")); err == nil {
			return d.Seconds()
		}
		return math.NaN()
	}
	total := 0.0
	if days, _, ok := strings.Cut(text[:colon], "."); ok { // .NET's
		total = parseNumber(days) * 24 / 60
		text = text[len(days)+1:]
	}
	for field := range strings.SplitSeq(text, ":") {
		total = total*60 + parseNumber(field)
	}
	return total
}

// parseCount gives Unknown for anything but a natural number.
func parseCount(text string) int {
	n := parseNumber(strings.ReplaceAll(text, ",", ""))
	if n >= 0 && n <= math.MaxInt32 {
		return int(n)
	}
	return model.Unknown
}
