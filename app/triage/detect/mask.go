package detect

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// masker writes the lines of a signature with their variable parts masked.
type masker struct {
	out   []byte
	lines []string // all of them, which say whether a number is an HTTP status
}

func (m *masker) addLine(line string) {
	for line != "" && len(m.out) <= signatureBytes {
		n := span(line, isTokenByte)
		switch {
		case n > 0:
			token := strings.TrimRight(line[:n], ".:")
			if m.isStatus(token, line[len(token):]) {
				m.out = append(m.out, token...)
			} else {
				m.out = appendToken(m.out, token)
			}
			m.out = append(m.out, line[len(token):n]...)
		case isBlank(line[0]):
			n = span(line, isBlank)
			m.out = append(m.out, ' ')
		default:
			n = 1
			m.out = append(m.out, line[0])
		}
		line = line[n:]
	}
}

// failureStatuses are the HTTP statuses that name a fault. They stay, where other numbers are masked.
var failureStatuses = strings.Fields(
	"301 302 303 304 307 308 400 401 402 403 404 405 406 408 409 410 412 413 415 422 429 500 501 502 503 504")

// signsOfHTTP are words of a message about a response, or of an assertion that expected a success.
var signsOfHTTP = strings.Fields(
	"status statuscode http response responded answered returned code get post put patch delete 200 201 202 204")

// isStatus takes a token and the text after it, which may be the status's own phrase, as in "404 Not Found".
func (m *masker) isStatus(token, after string) bool {
	token = strings.TrimPrefix(token, "status:")
	if len(token) != 3 || !slices.Contains(failureStatuses, token) {
		return false
	}
	phrase := strings.TrimLeft(after, ": (")
	if phrase != "" && phrase[0]-'A' < 26 {
		return true
	}
	separates := func(r rune) bool { return r >= utf8.RuneSelf || !isAlphanumeric(byte(r)) }
	for _, line := range m.lines {
		for word := range strings.FieldsFuncSeq(strings.ToLower(line), separates) {
			if slices.Contains(signsOfHTTP, word) || strings.HasPrefix(word, "http") {
				return true
			}
		}
	}
	return false
}

func appendToken(out []byte, token string) []byte {
	scheme, rest, ok := strings.Cut(token, "://")
	if ok && scheme != "file" {
		// An address says which service failed, so only its variable parts go.
		out = append(out, token[:len(token)-len(rest)]...)
		return appendWords(out, rest)
	}
	if isPath(token) {
		return append(out, "<path>"...)
	}
	return appendWords(out, token)
}

var pathRoots = []string{
	"/tmp/", "/var/", "/home/", "/Users/", "/private/", "/usr/", "/opt/", "/builds/", "./", "../", "~/", "file://",
}

// isPath tells file paths from routes such as /api/cart, and from "and/or".
func isPath(token string) bool {
	last := strings.LastIndexAny(token, `/\`)
	if last < 0 {
		return false
	}
	_, extension, _ := strings.Cut(token[last:], ".")
	if span(extension, isLetter) > 0 {
		return true
	}
	for _, root := range pathRoots {
		if strings.HasPrefix(token, root) {
			return true
		}
	}
	return len(token) > 2 && token[1:3] == `:\`
}

func appendWords(out []byte, text string) []byte {
	for text != "" {
		n := span(text, isAlphanumeric)
		word := text[:n]
		mask, masked := variablePrefix(text, word)
		switch {
		case masked > 0:
			if mask != "<id>" && negative(out) {
				out = out[:len(out)-1]
			}
			out = append(out, mask...)
			n = masked
		case n == 0:
			out = append(out, text[0])
			n = 1
		default:
			out = appendName(out, word)
		}
		text = text[n:]
	}
	return out
}

// negative reports whether out ends in a minus sign, as opposed to a hyphen.
func negative(out []byte) bool {
	n := len(out)
	if n < 2 {
		return false
	}
	return out[n-1] == '-' && strings.IndexByte(" ([<=:", out[n-2]) >= 0
}

// appendName masks the digits of a word such as worker3.
func appendName(out []byte, word string) []byte {
	for word != "" {
		letters := span(word, isLetter)
		out = append(out, word[:letters]...)
		digits := span(word[letters:], isDigit)
		if digits > 0 {
			out = append(out, "<n>"...)
		}
		word = word[letters+digits:]
	}
	return out
}

// variablePrefix gives the mask and length of the id, time or number that text
// begins with. word is its leading letters and digits.
func variablePrefix(text, word string) (mask string, length int) {
	switch {
	case word == "":
		return "", 0
	case fits(text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"):
		return "<id>", 36
	case fits(text, "9999-99-99") || fits(text, "99:99:99"):
		return "<time>", span(text, func(c byte) bool { return isDigit(c) || strings.IndexByte("-:.+TZ", c) >= 0 })
	}
	length = durationLength(text)
	if length > 0 {
		return "<duration>", length
	}
	if isID(word) {
		return "<id>", len(word)
	}
	return "<n>", numberLength(text)
}

// fits matches the start of text to a pattern in which 9 is a digit and x a hex digit.
func fits(text, pattern string) bool {
	if len(text) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		c, want := text[i], pattern[i]
		ofClass := want == '9' && isDigit(c) || want == 'x' && isHex(c)
		if c != want && !ofClass {
			return false
		}
	}
	return true
}

// numberLength takes in fractions and dotted addresses.
func numberLength(text string) int {
	n := span(text, isDigit)
	for n > 0 && fits(text[n:], ".9") {
		n += 1 + span(text[n+1:], isDigit)
	}
	return n
}

// durationLength matches 30000ms, 1.5s and 2m30s.
func durationLength(text string) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n += numberLength(text[n:])
		if strings.HasPrefix(text[n:], "µ") {
			n += len("µ")
		}
		unit := text[n : n+span(text[n:], isLetter)]
		switch unit {
		case "ns", "us", "ms", "s", "sec", "m", "min", "h":
			n += len(unit)
		default:
			return 0
		}
	}
	return n
}

// isID matches hex values and random tokens.
func isID(word string) bool {
	const shortestHex, shortestToken = 6, 8
	digits, changes := 0, 0
	for i := range len(word) {
		digits += count(isDigit(word[i]))
		changes += count(i > 0 && isDigit(word[i]) != isDigit(word[i-1]))
	}
	if digits == len(word) {
		return digits >= shortestToken // hex ids come out as all digits now and then
	}
	hex := span(word, isHex) == len(word)
	unlikeWord := len(word) > shortestHex || len(word) == shortestHex && digits > 0
	random := len(word) >= shortestToken && changes >= 3
	return strings.HasPrefix(word, "0x") || hex && unlikeWord || random
}

func span(text string, holds func(byte) bool) int {
	for i := range len(text) {
		if !holds(text[i]) {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool        { return c-'0' < 10 }
func isLetter(c byte) bool       { return (c|0x20)-'a' < 26 }
func isHex(c byte) bool          { return isDigit(c) || (c|0x20)-'a' < 6 }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }
func isBlank(c byte) bool        { return c <= ' ' }

func isTokenByte(c byte) bool {
	return isAlphanumeric(c) || c >= utf8.RuneSelf || strings.IndexByte(`/\.:-_~+@%`, c) >= 0
}
