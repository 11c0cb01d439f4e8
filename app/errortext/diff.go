// Package errortext finds the structure in runners' error text: what was expected, what came instead, and where.
package errortext

import (
	"strings"
	"unicode/utf8"
)

// Side says which value of a comparison a line shows.
type Side string

// A line that shows neither has no side.
const (
	Expected Side = "expected"
	Actual   Side = "actual"
)

// Line is a line of a message. Text[From:To] is where it differs from its counterpart, if it has one.
type Line struct {
	Text     string
	Side     Side
	From, To int
}

// Lines splits a message and marks its expected and actual values. It leaves every line as
// it is. Where one line holds both values, it adds a line for each after it.
func Lines(message string) []Line {
	var lines []Line
	for text := range strings.Lines(message) {
		lines = append(lines, Line{Text: strings.TrimRight(text, "\r\n")})
	}
	if markPatch(lines) || markLabelled(lines) {
		return lines
	}
	return withValuesApart(lines)
}

// markPatch marks a diff that the runner printed, and reports whether there is one.
func markPatch(lines []Line) bool {
	start, minus := patchStart(lines)
	if start < 0 {
		return false
	}
	plus := Actual
	if minus == Actual {
		plus = Expected
	}
	patch := lines[start:]
	indent := indentOf(patch[0].Text)
	for i := range patch {
		text := patch[i].Text
		if strings.TrimSpace(text) == "Call log:" { // its entries start with a dash too
			break
		}
		if indentOf(text) != indent || len(text) == indent {
			continue
		}
		switch text[indent] {
		case '-':
			patch[i].Side = minus
		case '+':
			patch[i].Side = plus
		}
	}
	markReplacedLines(patch, indent+1)
	return true
}

// patchStart finds a diff's first line, or -1, and what a minus means in it.
func patchStart(lines []Line) (start int, minus Side) {
	isPytest := len(lines) > 0 && strings.Contains(lines[0].Text, "assert ") && strings.Contains(lines[0].Text, " == ")
	for i, line := range lines {
		text := strings.ToLower(strings.TrimLeft(line.Text, " \t"))
		switch {
		case text == "call log:":
			return -1, ""
		case strings.HasPrefix(text, "+ expected - actual"): // Mocha
			return i, Actual
		case hasAnyPrefix(text, "- expected", "--- expected", "+ actual - expected", "- snapshot"):
			return i, Expected
		case hasAnyPrefix(text, "+  where ", "+  and "): // pytest explains a value
			return -1, ""
		case isPytest && hasAnyPrefix(text, "- ", "+ "):
			return i, Expected
		}
	}
	return -1, ""
}

// markReplacedLines narrows the difference where exactly one line takes the place of another.
func markReplacedLines(patch []Line, skip int) {
	var changed []*Line
	for i := 0; i <= len(patch); i++ {
		switch {
		case i < len(patch) && patch[i].Side != "":
			changed = append(changed, &patch[i])
		case i < len(patch) && strings.HasPrefix(strings.TrimSpace(patch[i].Text), "? "): // Python's own pointer
		default:
			isReplacement := len(changed) == 2 && changed[0].Side != changed[1].Side
			if isReplacement && !isLegend(changed[0].Text[skip:]) {
				markDifference(changed[0], changed[1], skip, skip)
			}
			changed = nil
		}
	}
}

func isLegend(text string) bool {
	return hasAnyPrefix(strings.ToLower(strings.TrimLeft(text, "- ")), "expected", "snapshot")
}

// markLabelled marks lines such as "Expected: 1" and "Received: 2", and reports whether there are both.
func markLabelled(lines []Line) bool {
	found := false
	var open *Line
	var openSide Side
	var openValue int
	for i := range lines {
		side, value := labelOf(lines[i].Text)
		switch {
		case side == "":
		case open == nil || side == openSide:
			open = &lines[i]
			openSide = side
			openValue = value
		default:
			open.Side = openSide
			lines[i].Side = side
			markDifference(open, &lines[i], openValue, value)
			open = nil
			found = true
		}
	}
	return found
}

// labelOf gives the side that a line's label names, and where its value starts.
func labelOf(text string) (side Side, value int) {
	const longestLabel = 24
	label, rest, ok := strings.Cut(text, ":")
	label = strings.ToLower(strings.TrimSpace(label))
	if !ok || len(label) > longestLabel {
		return "", 0
	}
	value = len(text) - len(strings.TrimLeft(rest, " \t"))
	word, _, _ := strings.Cut(label, " ")
	switch {
	case word == "expected" || label == "want" || label == "right":
		return Expected, value
	case word == "received" || word == "actual" || label == "but was" || label == "got" || label == "left":
		return Actual, value
	}
	return "", 0
}

// sentence is a way to give both values in one line: before, one value, between, the other value, after.
type sentence struct {
	before, between, after string
	first                  Side
}

var sentences = [...]sentence{
	{"expected: <", "> but was: <", ">", Expected}, // JUnit 5
	{"expected:<", "> but was:<", ">", Expected},   // JUnit 4
	{"Expected:<", ">. Actual:<", ">.", Expected},  // MSTest
	{"expected [", "] but found [", "]", Expected}, // TestNG
	{"expected ", " to deeply equal ", "", Actual}, // Chai
	{"expected ", " to equal ", "", Actual},
	{"got ", ", want ", "", Actual}, // Go
	{" = ", ", want ", "", Actual},
	{"{", "} != {", "}", Actual}, // an item that differs in pytest
	{"assert ", " == ", "", Actual},
	{"AssertionError: ", " != ", "", Actual}, // unittest
}

// withValuesApart puts the values of the first line that compares two below each other.
func withValuesApart(lines []Line) []Line {
	for _, form := range sentences {
		for i, line := range lines {
			expected, actual, ok := form.values(line.Text)
			if !ok {
				continue
			}
			const expectedLabel, actualLabel = "Expected: ", "Actual:   "
			a := Line{Text: expectedLabel + expected, Side: Expected}
			b := Line{Text: actualLabel + actual, Side: Actual}
			markDifference(&a, &b, len(expectedLabel), len(actualLabel))
			return append(append(lines[:i+1:i+1], a, b), lines[i+1:]...)
		}
	}
	return lines
}

func (s sentence) values(text string) (expected, actual string, ok bool) {
	_, text, ok = strings.Cut(text, s.before)
	if !ok || strings.Count(text, s.between) != 1 {
		return "", "", false
	}
	first, second, _ := strings.Cut(text, s.between)
	end := strings.LastIndex(second, s.after)
	if end < 0 {
		return "", "", false
	}
	second = second[:end]
	if first == second { // the runner has cut both short
		return "", "", false
	}
	if s.first == Expected {
		return first, second, true
	}
	return second, first, true
}

// markDifference leaves out the whole words that two values, which start at the given bytes, begin and end with.
func markDifference(a, b *Line, startA, startB int) {
	x, y := a.Text[startA:], b.Text[startB:]
	shorter := min(len(x), len(y))
	head := 0
	for head < shorter && x[head] == y[head] {
		head++
	}
	if head == len(x) && head == len(y) {
		return
	}
	for head > 0 && inWord(x[head-1]) {
		head--
	}
	tail := 0
	for tail < shorter-head && x[len(x)-1-tail] == y[len(y)-1-tail] {
		tail++
	}
	for tail > 0 && inWord(x[len(x)-tail]) {
		tail--
	}
	a.From, a.To = startA+head, len(a.Text)-tail
	b.From, b.To = startB+head, len(b.Text)-tail
}

// inWord is true of every byte of a character beyond ASCII, so that none is split.
func inWord(c byte) bool {
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	return isLetter || isDigit(c) || c >= utf8.RuneSelf
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
