package jsonscan

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxText is about the most bytes that are read of a string: half from its start, and half from its end.
	MaxText = 128 << 10
	// Gap stands where a string lost its middle.
	Gap = "\n[…]\n"

	quotedGap = `\n[…]\n`
	readSize  = 64 << 10
)

// Scalar reads a string, or the spelling of a number or boolean. Any other value is skipped, and gives "".
// The text is valid only until the scanner moves on.
func (s *Scanner) Scalar() string { return s.scalar(MaxText) }

// StartsWith reports whether the next value is a string that is spelled with a prefix, which is given in parts.
// It may miss one, and reads nothing.
func (s *Scanner) StartsWith(parts ...string) bool {
	if s.Peek() != String {
		return false
	}
	rest, ok := s.window[s.pos+1:], true
	for i := 0; ok && i < len(parts); i++ {
		rest, ok = strings.CutPrefix(rest, parts[i])
	}
	return ok
}

// ScalarWithin is Scalar with a limit other than MaxText.
func (s *Scanner) ScalarWithin(limit int) string { return s.scalar(limit) }

// Text is Scalar for a text that is kept.
func (s *Scanner) Text() string { return s.TextWithin(MaxText) }

// TextWithin is Text with a limit other than MaxText.
func (s *Scanner) TextWithin(limit int) string {
	text := strings.Clone(s.scalar(limit))
	const header = 32 // with room for a list of strings to grow
	s.hold(header + len(text))
	return text
}

func (s *Scanner) scalar(limit int) string {
	switch s.Peek() {
	case String:
		return s.quoted(limit)
	case Null, Object, Array:
		s.Skip()
		return ""
	}
	return s.literal()
}

func (s *Scanner) quoted(limit int) string {
	start := s.Offset()
	token := s.token(limit)
	if token == "" {
		return ""
	}
	if tooLong(token, limit) {
		token = view(appendEnds(nil, token, limit))
	}
	if strings.IndexByte(token, '\\') < 0 {
		return token[1 : len(token)-1]
	}
	var err error
	s.unquoted, err = jsontext.AppendUnquote(s.unquoted[:0], token)
	// Half a surrogate pair is reported too, but is replaced and does no harm.
	if err != nil && !jsontext.Value(token).IsValid(jsontext.AllowInvalidUTF8(true)) {
		s.FailAt(start, fmt.Errorf("%w: the string has a bad escape, or a raw control character", ErrSyntax))
	}
	return view(s.unquoted)
}

// tooLong leaves room for the quotes, the gap, and cuts that move back to the start of a character.
func tooLong(token string, limit int) bool {
	const slack = 64
	return len(token) > limit+slack
}

// appendEnds appends a string token, which may be unfinished, without its middle. The two may overlap.
func appendEnds(to []byte, token string, limit int) []byte {
	const least = 16
	half := max(limit/2, least)
	head := token[:characterStart(token, half)]
	tail := token[characterStart(token, len(token)-half):]
	return append(append(append(to, head...), quotedGap...), tail...)
}

// characterStart moves a place in a string token back until it splits no escape or UTF-8 sequence.
func characterStart(token string, at int) int {
	const longestEscape = len(`\u0000`)
	from := at - longestEscape
	last := strings.LastIndexByte(token[from:at], '\\')
	if last < 0 {
		for at > from && !utf8.RuneStart(token[at]) {
			at--
		}
		return at
	}
	through := token[:from+last+1]
	backslashes := len(through) - len(strings.TrimRight(through, `\`))
	return len(through) - backslashes%2
}

// fill drops what has been read, and reads on. What is left is the start of a token, to be kept within limit.
func (s *Scanner) fill(limit int) {
	rest := s.window[s.pos:]
	switch {
	case !tooLong(rest, limit):
		s.buffer = append(s.buffer[:0], rest...)
	case rest[0] == '"':
		s.buffer = appendEnds(s.buffer[:0], rest, limit)
	default:
		s.FailAt(s.Offset(), fmt.Errorf("%w: %.40q is not a value", ErrSyntax, rest))
		return
	}
	// The token is scanned again after each read, so reads grow with it.
	held := len(s.buffer)
	size := held + max(held, readSize)
	if cap(s.buffer) < size {
		s.buffer = append(make([]byte, 0, size+readSize), s.buffer...)
	}
	n, err := readFull(s.source, s.buffer[held:size])
	s.buffer = s.buffer[:held+n]
	s.window = view(s.buffer)
	s.pos = 0
	s.fills++
	s.end += int64(n)
	if errors.Is(err, io.EOF) {
		s.source = nil
	} else if err != nil {
		s.stop(err)
	}
}

// readFull differs from io.ReadFull in that the source's own io.ErrUnexpectedEOF cannot be taken for its end.
func readFull(source io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = source.Read(buffer[n:])
		n += more
	}
	return n, err
}
