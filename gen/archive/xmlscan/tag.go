package xmlscan

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

type attribute struct{ name, value []byte }

// Attr is the value of the current element's attribute, or "".
func (s *Scanner) Attr(name string) string {
	value := s.RawAttr(name)
	if bytes.IndexByte(value, '&') < 0 {
		return string(value)
	}
	return string(appendUnescaped(make([]byte, 0, len(value)), value))
}

// RawAttr is the value as written. It is valid until the scanner moves on.
func (s *Scanner) RawAttr(name string) []byte {
	for i := range s.attrs {
		if string(s.attrs[i].name) == name {
			return s.attrs[i].value
		}
	}
	return nil
}

func (s *Scanner) name() []byte { return s.names[s.nameStarts[len(s.nameStarts)-1]:] }

func (s *Scanner) localName() []byte {
	name := s.name()
	return name[bytes.IndexByte(name, ':')+1:]
}

func (s *Scanner) pop() {
	last := len(s.nameStarts) - 1
	s.names = s.names[:s.nameStarts[last]]
	s.nameStarts = s.nameStarts[:last]
}

func (s *Scanner) readStartTag() bool {
	for !s.parseStartTag() {
		if !s.fill() {
			s.failCutOff()
			return false
		}
	}
	if len(s.nameStarts) > MaxDepth {
		s.Fail("elements nest deeper than the limit of %d", MaxDepth)
	}
	return s.err == nil
}

// parseStartTag reports false if the tag runs past the buffer.
func (s *Scanner) parseStartTag() bool {
	name, rest := cutName(s.buf[s.pos+1:])
	if len(name) == 0 {
		s.Fail(`a "<" that starts no tag (write it as &lt;, and look for merge conflict markers)`)
		return true
	}
	s.attrs = s.attrs[:0]
	for {
		rest = skipSpace(rest)
		if len(rest) == 0 || string(rest) == "/" {
			return false
		}
		if rest[0] == '>' || bytes.HasPrefix(rest, []byte("/>")) {
			break
		}
		var key []byte
		key, rest = cutName(rest)
		rest = skipSpace(rest)
		hasValue := len(rest) > 0 && rest[0] == '='
		if hasValue {
			rest = skipSpace(rest[1:])
		}
		if len(rest) == 0 {
			return false
		}
		isQuoted := hasValue && (rest[0] == '"' || rest[0] == '\'')
		if len(key) == 0 || !isQuoted {
			s.Fail(`<%.80s> has an attribute that is not written as name="value"`, name)
			return true
		}
		end := bytes.IndexByte(rest[1:], rest[0])
		if end < 0 {
			return false
		}
		s.attrs = append(s.attrs, attribute{key, rest[1 : end+1]})
		rest = rest[end+2:]
	}
	s.selfClosed = rest[0] == '/'
	if s.selfClosed {
		rest = rest[1:]
	}
	s.pos = len(s.buf) - len(rest) + 1
	s.nameStarts = append(s.nameStarts, len(s.names))
	s.names = append(s.names, name...)
	return true
}

func (s *Scanner) readEndTag() {
	name, rest := cutName(s.buf[s.pos+2:])
	for rest = skipSpace(rest); len(rest) == 0; rest = skipSpace(rest) {
		if !s.fill() {
			s.failCutOff()
			return
		}
		name, rest = cutName(s.buf[s.pos+2:])
	}
	switch {
	case len(s.nameStarts) == 0:
		s.Fail("</%.80s> closes nothing", name)
	case rest[0] != '>' || !bytes.Equal(name, s.name()):
		s.Fail("<%.80s> is closed by </%.80s>", s.name(), name)
	default:
		s.pos = len(s.buf) - len(rest) + 1
		s.pop()
	}
}

// nameBytes maps each byte that a name may hold to its lower case, and the rest to 0.
var nameBytes = func() (table [256]byte) {
	for c := range 256 {
		switch {
		case c >= 'A' && c <= 'Z':
			table[c] = byte(c) + 'a' - 'A'
		case c >= 'a' && c <= 'z', c >= '0' && c <= ':', c == '-', c == '_', c == '.', c >= utf8.RuneSelf:
			table[c] = byte(c)
		}
	}
	return table
}()

// cutName lowers the name's case in place.
func cutName(b []byte) (name, rest []byte) {
	for i, c := range b {
		lower := nameBytes[c]
		if lower == 0 {
			return b[:i], b[i:]
		}
		b[i] = lower
	}
	return b, nil
}

func skipSpace(b []byte) []byte {
	for len(b) > 0 && b[0] <= ' ' {
		b = b[1:]
	}
	return b
}

const longestEntity = len("&#x0010FFFF;")

// appendUnescaped leaves an entity that it does not know as it is.
func appendUnescaped(dst, src []byte) []byte {
	for {
		at := bytes.IndexByte(src, '&')
		if at < 0 {
			return append(dst, src...)
		}
		dst = append(dst, src[:at]...)
		src = src[at:]
		end := bytes.IndexByte(src[:min(len(src), longestEntity)], ';')
		if r, ok := entity(src[1:max(end, 1)]); ok {
			dst = utf8.AppendRune(dst, r)
			src = src[end+1:]
		} else {
			dst = append(dst, '&')
			src = src[1:]
		}
	}
}

func entity(name []byte) (rune, bool) {
	switch string(name) {
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "amp":
		return '&', true
	case "quot":
		return '"', true
	case "apos":
		return '\'', true
	}
	if len(name) < 2 || name[0] != '#' {
		return 0, false
	}
	digits, base := name[1:], 10
	if digits[0] == 'x' || digits[0] == 'X' {
		digits, base = digits[1:], 16
	}
	code, err := strconv.ParseInt(string(digits), base, 32)
	return rune(code), err == nil
}
