package redact

import "strings"

// literal is a quoted string. Its span is what the quotes hold.
type literal struct {
	span
	end int // after the closing quote, or at the end of a line that was cut
}

// quoteAt gives the quote at a position, as it is spelled there: plain, escaped, or encoded for HTML or a URL.
func quoteAt(text string, at int) string {
	const mostEscapes = 7
	switch byteAt(text, at) {
	case '"', '\'', '`':
		return text[at : at+1]
	case '\\':
		quote := skip(text[:min(at+mostEscapes, len(text))], at, `\`)
		if isOneOf(byteAt(text, quote), `"'`) {
			return text[at : quote+1]
		}
	case '&', '%':
		return prefixAmong(text[at:], "&quot;", "&#34;", "&#39;", "&#x27;", "&apos;", "%22", "%27")
	}
	return ""
}

// stringPrefixes come before a literal's quote in Python, Rust, C# and C.
var stringPrefixes = wordsOf("b r u f l br rb fr rf @ $")

// literalAt reads the literal that starts at a position.
func literalAt(text string, at int) (literal, bool) {
	for length := 1; length <= 2 && quoteAt(text, at) == ""; length++ {
		if quoteAt(text, at+length) != "" && stringPrefixes.has(text[at:at+length]) {
			at += length
		}
	}
	quote := quoteAt(text, at)
	if quote == "" {
		return literal{}, false
	}
	if hasAnyPrefix(text[at:], `"""`, `'''`) {
		quote = text[at : at+3]
	}
	from := at + len(quote)
	// In "password=" + value, the quote ends a literal.
	if hasAnyPrefix(text[from:], " + ", ", ", ") ", ")\n", ");") {
		return literal{}, false
	}
	to := closingQuote(text, from, quote)
	if strings.HasPrefix(text[to:], quote) {
		return literal{span{from, to}, to + len(quote)}, true
	}
	return literal{span{from, to}, to}, isAlphanumeric(byteAt(text, from))
}

// closingQuote gives the position of the quote that ends a literal, or else the end of its line.
func closingQuote(text string, at int, quote string) int {
	spansLines := quote == `"""` || quote == `'''`
	for at < len(text) && (spansLines || text[at] != '\n') {
		switch {
		case text[at] != quote[0] && text[at] != '\\':
			at++
		case quote == "'" && strings.HasPrefix(text[at:], "''") && isAlphanumeric(byteAt(text, at+2)):
			at += 2 // SQL's way to write a quote
		case strings.HasPrefix(text[at:], quote):
			return at
		case quote == `\"` && strings.HasPrefix(text[at:], `\\\"`):
			at += len(`\\\"`)
		case text[at] == '\\' && isOneOf(byteAt(text, at+1), "\\\"'`"):
			at += 2
		default:
			at++
		}
	}
	return at
}

// bareValueAt bounds a value without quotes. A password may hold any
// punctuation, so a sign ends it only where what follows shows that it does.
func bareValueAt(text string, from int) span {
	end, depth := from, 0
	for ; end < len(text); end++ {
		c := text[end]
		switch {
		case isAlphanumeric(c):
			continue
		case isOneOf(c, "([{"):
			depth++
			continue
		case isOneOf(c, ")]}") && depth > 0:
			depth--
			continue
		}
		if endsBareValue(text[end:]) {
			break
		}
	}
	return span{from, from + len(strings.TrimRight(text[from:end], ".:"))}
}

func endsBareValue(rest string) bool {
	next := byteAt(rest, 1)
	switch rest[0] {
	case ' ', '\t', '\n', '"':
		return true
	case '\'', '`', ')', ']', '}', '>':
		return !isAlphanumeric(next) && !isOneOf(next, "!@#$%^*")
	case '\\':
		return isOneOf(next, `nrt"'\`)
	case '<':
		return next == '/' || strings.HasPrefix(rest, "<br")
	case '&', ',', ';':
		return next <= ' ' || isOneOf(next, `"'{[`) || startsField(rest[1:]) || hasAnyPrefix(rest, "&amp;", "&quot;")
	case '%':
		return strings.HasPrefix(rest, "%26") && strings.Contains(ahead(rest, 0), "%3D")
	}
	return false
}

// startsField reports whether a text starts with a name and its sign.
func startsField(text string) bool {
	end := skipWhile(text, 0, func(c byte) bool { return isNameByte(c) || isOneOf(c, ".[]") })
	// Connection strings have names of two words, such as User Id.
	if byteAt(text, end) == ' ' && isUpper(byteAt(text, 0)) {
		end = skipWhile(text, end+1, isLetter)
	}
	return end > 0 && isOneOf(byteAt(text, end), "=:")
}

// valueAt reads a literal or, failing that, a bare value.
func valueAt(text string, at int) (value span, isQuoted bool) {
	quoted, ok := literalAt(text, at)
	if ok {
		return quoted.span, true
	}
	return bareValueAt(text, at), false
}
