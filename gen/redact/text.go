package redact

import "strings"

// window bounds how far a rule looks for the context of a word.
const window = 400

// span is the bytes of a text at from and up to to.
type span struct{ from, to int }

// editor replaces pieces of a text from left to right, and copies nothing until it must.
type editor struct {
	text string
	out  []byte
	done int
}

func (e *editor) replace(from, to int, with string) {
	e.out = append(e.out, e.text[e.done:from]...)
	e.out = append(e.out, with...)
	e.done = to
}

func (e *editor) String() string {
	if e.done == 0 {
		return e.text
	}
	return string(e.out) + e.text[e.done:]
}

func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isUpper(c byte) bool        { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool        { return c >= 'a' && c <= 'z' }
func isLetter(c byte) bool       { return isLower(c | 0x20) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isNameByte(c byte) bool     { return nameBytes[c] }

var nameBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = isAlphanumeric(byte(c)) || c == '_' || c == '-'
	}
	return table
}()

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// byteAt gives 0 outside the text.
func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return 0
	}
	return text[at]
}

// skip gives the first position from at whose byte is not in the set.
func skip(text string, at int, set string) int {
	for at < len(text) && isOneOf(text[at], set) {
		at++
	}
	return at
}

func skipWhile(text string, at int, holds func(byte) bool) int {
	for at < len(text) && holds(text[at]) {
		at++
	}
	return at
}

// skipBack gives the start of the bytes before at of which all hold, within the window.
func skipBack(text string, at int, holds func(byte) bool) int {
	limit := max(at-window, 0)
	for at > limit && holds(text[at-1]) {
		at--
	}
	return at
}

func hasByte(text string, holds func(byte) bool) bool {
	for i := range len(text) {
		if holds(text[i]) {
			return true
		}
	}
	return false
}

func isNumber(text string) bool { return text != "" && skipWhile(text, 0, isDigit) == len(text) }

func lengthBefore(text, stops string) int {
	at := strings.IndexAny(text, stops)
	if at < 0 {
		return len(text)
	}
	return at
}

// behind and ahead give the window on each side of a position.
func behind(text string, at int) string { return text[max(at-window, 0):at] }
func ahead(text string, at int) string  { return text[at:min(at+window, len(text))] }

// lineBefore and lineAfter give as much of the window as is on the position's line.
func lineBefore(text string, at int) string {
	before := behind(text, at)
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func lineAfter(text string, at int) string {
	line, _, _ := strings.Cut(ahead(text, at), "\n")
	return line
}

// nameAt gives the name that starts at a position, and nameBefore the one that ends there.
func nameAt(text string, at int) string     { return text[at:skipWhile(text, at, isNameByte)] }
func nameBefore(text string, at int) string { return text[skipBack(text, at, isNameByte):at] }

func hasAnyPrefix(text string, prefixes ...string) bool { return prefixAmong(text, prefixes...) != "" }

// prefixAmong gives the first of the prefixes that the text starts with.
func prefixAmong(text string, prefixes ...string) string {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return prefix
		}
	}
	return ""
}

func hasAnySuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

// gutter holds what runners put before a line of source or of a diff, apart from pytest's E.
const gutter = " \t0123456789|>+-"

// withoutGutter drops the start of a line that its runner added.
func withoutGutter(line string) string {
	return strings.TrimLeft(strings.TrimPrefix(line, "E "), gutter)
}
