package redact

import (
	"strings"
	"unicode/utf8"
)

// CutMarker ends text that was too long to keep.
const CutMarker = "… [cut]"

// Plain is text as valid UTF-8, without terminal codes or control characters other than line feed and tab.
func Plain(text string) string {
	if needsNoChange(text) {
		return text
	}
	text = strings.ToValidUTF8(text, "\ufffd")
	e := editor{text: text}
	for i := 0; i < len(text); i++ {
		end := i
		c := text[i]
		switch {
		case c == '\x1b':
			end = escapeEnd(text, i+1)
		case c == '\r' && !isOneOf(byteAt(text, i+1), "\n\r"):
			e.replace(i, i+1, "\n")
		case isControl(c):
			end = i + 1
		case c == '\xef' && strings.HasPrefix(text[i:], "\ufeff"):
			end = i + len("\ufeff")
		case c == '#' && strings.HasPrefix(text[i:], "#x1B["): // how pytest spells the escape byte in XML
			end = escapeEnd(text, i+len("#x1B"))
		}
		if end > i {
			e.replace(i, end, "")
			i = end - 1
		}
	}
	return e.String()
}

// isControl is false for line feed and tab, which text keeps.
func isControl(c byte) bool { return c < ' ' && c != '\n' && c != '\t' || c == '\x7f' }

// needsNoChange is a quick test, which only ASCII passes.
func needsNoChange(text string) bool {
	for i := range len(text) {
		c := text[i]
		if isControl(c) || c >= utf8.RuneSelf || c == '#' {
			return false
		}
	}
	return true
}

// escapeEnd is where the terminal sequence ends whose escape byte comes before at.
func escapeEnd(text string, at int) int {
	if at == len(text) {
		return at
	}
	switch text[at] {
	case '[':
		at = skip(text, at+1, "0123456789;:?<=>")
		final := byteAt(text, at)
		if final >= '@' && final <= '~' {
			at++
		}
	case ']': // a title or link, up to a bell or the next escape
		at += lengthBefore(text[at:], "\a\x1b\n")
	case '\\':
		at++
	case '(':
		at = skip(text, at+1, "B0")
	}
	return at
}

// Cut shortens text to at most limit bytes, CutMarker included.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len(CutMarker)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + CutMarker
}
