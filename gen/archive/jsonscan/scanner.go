// Package jsonscan reads JSON in one pass and bounded memory.
//
// [Scanner.Decode] fills structs by their json tags, and a [Stream] field hands over an array's elements one at a
// time. A value that nobody asked for is never held, and a long string loses its middle.
//
// Tokens come from jsonlite, which is several times faster than a decoder that validates each byte. So the structure
// of the text is checked, but a string may hold the control characters and stray bytes that test runners write.
package jsonscan

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/parquet-go/jsonlite"
)

// MaxDepth is how deep objects and arrays may nest.
const MaxDepth = 10_000

var (
	// ErrSyntax is the cause of an [Error] in text that is not JSON.
	ErrSyntax = errors.New("not valid JSON")
	// ErrCutOff is the cause of an [Error] in text that ends inside a value.
	ErrCutOff = errors.New("the JSON ends too early: it was cut off")
)

// Error is a fault at a place in the text.
type Error struct {
	Offset int64  // in bytes
	Path   string // the JSON pointer of a value that is well formed but wrong
	Cause  error
}

func (e *Error) Error() string {
	malformed := errors.Is(e.Cause, ErrSyntax) || errors.Is(e.Cause, ErrCutOff)
	if malformed || e.Path == "" {
		return e.Cause.Error()
	}
	return fmt.Sprintf("%s: %v", e.Path, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Kind is a value's first byte: one of the constants, or the start of a number or literal.
type Kind byte

// End is the kind at the end of the text, and after an error.
const (
	End    Kind = 0
	Object Kind = '{'
	Array  Kind = '['
	String Kind = '"'
	Null   Kind = 'n'
)

// Scanner reads JSON values. After an error it finds nothing more; see Err.
// It must be Reset before use, and keeps its working space from one text to the next.
type Scanner struct {
	// Extras tells values that are large, and often not needed, to read themselves. It outlasts Reset.
	Extras bool

	source io.Reader // nil once it is used up
	buffer []byte
	window string // the text in hand; a view of buffer, or of what Reset was given
	pos    int    // in window
	end    int64  // the offset at which window ends
	fills  int    // how often window has moved
	depth  int
	err    error

	held        int // bytes kept of the value that is being decoded
	unquoted    []byte
	lastObjects []*members // by the number of their plan
	lastType    reflect.Type
	lastDecoder decoder
}

// Reset starts on the text that is start followed by rest. Either may be nil.
// The scanner does not change start, which must stay as it is until the next Reset.
func (s *Scanner) Reset(start []byte, rest io.Reader) {
	s.source = rest
	s.window = view(start)
	s.pos = 0
	s.end = int64(len(start))
	s.depth = 0
	s.held = 0
	s.err = nil
}

// view is b as a string, without a copy. It is valid only while b is unchanged.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Err is the first error met: an [*Error], or one from the source.
func (s *Scanner) Err() error { return s.err }

// Offset is how many bytes of the text have been passed.
func (s *Scanner) Offset() int64 { return s.end - int64(len(s.window)-s.pos) }

// FailAt ends the scan, unless it has already failed.
func (s *Scanner) FailAt(offset int64, cause error) {
	if s.err == nil {
		s.stop(&Error{Offset: offset, Cause: cause})
	}
}

func (s *Scanner) stop(err error) {
	s.err = err
	s.source = nil
	s.pos = len(s.window)
}

// unexpected fails on what comes next.
func (s *Scanner) unexpected(wanted string) {
	if s.Peek() == End && s.pos == len(s.window) {
		s.FailAt(s.Offset(), ErrCutOff)
		return
	}
	s.FailAt(s.Offset(), fmt.Errorf("%w: %.1q where %s should be", ErrSyntax, s.window[s.pos:], wanted))
}

// within adds a step to the path of the error, as the scan returns from the place of it.
func (s *Scanner) within(step string) {
	if fault, ok := errors.AsType[*Error](s.err); ok {
		fault.Path = fmt.Sprintf("%.200s", "/"+step+fault.Path)
	}
}

// Peek moves to the next value, and gives its kind.
func (s *Scanner) Peek() Kind {
	if s.pos < len(s.window) && s.window[s.pos] > ' ' {
		return Kind(s.window[s.pos])
	}
	return s.skipSpace()
}

func (s *Scanner) skipSpace() Kind {
	for {
		for i := s.pos; i < len(s.window); i++ {
			c := s.window[i]
			isSpace := c == ' ' || c == '\n' || c == '\r' || c == '\t'
			if !isSpace {
				s.pos = i
				return Kind(c)
			}
		}
		s.pos = len(s.window)
		if s.source == nil {
			return End
		}
		s.fill(0)
	}
}

// Finish fails if anything but space is left.
func (s *Scanner) Finish() {
	if s.Peek() != End || s.pos < len(s.window) {
		s.unexpected("the end of the text")
	}
}

// token reads the string, number or literal that Peek found. It is empty after an error.
// A string keeps its quotes, and may have lost its middle if it is longer than limit.
func (s *Scanner) token(limit int) string {
	for {
		rest := s.window[s.pos:]
		token, _ := jsonlite.Tokenize(rest).Next()
		switch {
		case len(token) < len(rest):
		case s.source != nil: // the token may go on
			s.fill(limit)
			continue
		case s.depth > 0 || !jsonlite.Valid(token):
			s.FailAt(s.end, ErrCutOff)
			return ""
		}
		s.pos += len(token)
		return token
	}
}

// literal reads a number, true, false or null.
func (s *Scanner) literal() string {
	if strings.IndexByte("-0123456789tfn", byte(s.Peek())) < 0 {
		s.unexpected("a value")
		return ""
	}
	start := s.Offset()
	token := s.token(MaxText)
	if !jsonlite.Valid(token) {
		s.FailAt(start, fmt.Errorf("%w: %.40q is not a value", ErrSyntax, token))
		return ""
	}
	return token
}

// enter passes the start of the object or array that Peek found.
func (s *Scanner) enter() {
	s.depth++
	if s.depth > MaxDepth {
		s.FailAt(s.Offset(), fmt.Errorf("%w: it nests deeper than the limit of %d", ErrSyntax, MaxDepth))
		return
	}
	s.pos++
}

// next moves to the member or element with an index, or else leaves the object or array and reports false.
func (s *Scanner) next(closer Kind, index int) bool {
	kind := s.Peek()
	switch {
	case kind == closer:
		s.pos++
	case s.err != nil:
	case index == 0:
		return true
	case kind == ',':
		s.pos++
		return true
	default:
		s.unexpected(`"," or "` + string(closer) + `"`)
	}
	s.depth--
	return false
}

// key reads a member's name, which is valid only until colon is called.
func (s *Scanner) key() string {
	if s.Peek() != String {
		s.unexpected("a key in quotes")
		return ""
	}
	return s.quoted(MaxText)
}

func (s *Scanner) colon() {
	if s.Peek() != ':' {
		s.unexpected(`":"`)
		return
	}
	s.pos++
}

// Skip passes over a value.
func (s *Scanner) Skip() {
	switch s.Peek() {
	case String:
		s.token(0)
	case Object:
		s.enter()
		for i := 0; s.next('}', i); i++ {
			s.key()
			s.colon()
			s.Skip()
		}
	case Array:
		s.enter()
		for i := 0; s.next(']', i); i++ {
			s.Skip()
		}
	default:
		s.literal()
	}
}

// expect reports whether the next value is of a kind. It passes over null, and fails on any other.
func (s *Scanner) expect(kind Kind, wanted string) bool {
	found := s.Peek()
	if found == kind {
		return true
	}
	start := s.Offset()
	s.Skip()
	if found != Null {
		s.FailAt(start, errors.New("holds the wrong kind of value: it should be "+wanted))
	}
	return false
}

// Keys yields the keys of an object. A value that the loop's body leaves unread is skipped.
// A loop that ends early leaves the scanner unusable until Reset.
func (s *Scanner) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		if !s.expect(Object, "an object") {
			return
		}
		s.enter()
		for i := 0; s.next('}', i); i++ {
			key := strings.Clone(s.key())
			s.colon()
			s.Peek()
			start := s.Offset()
			if s.err == nil && !yield(key) {
				return
			}
			if s.Offset() == start {
				s.Skip()
			}
			if s.err != nil {
				s.within(key)
			}
		}
	}
}

// Elements yields the indexes of an array, on the terms of Keys.
func (s *Scanner) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		if !s.expect(Array, "an array") {
			return
		}
		s.enter()
		for index := 0; s.next(']', index); index++ {
			s.Peek()
			start := s.Offset()
			if s.err == nil && !yield(index) {
				return
			}
			if s.Offset() == start {
				s.Skip()
			}
			if s.err != nil {
				s.within(strconv.Itoa(index))
			}
		}
	}
}
