// Package xmlscan walks XML elements in one pass and bounded memory.
//
// Unlike encoding/xml it never holds text that nobody asked for, and it accepts
// the control characters that test runners write. Element and attribute names
// are given in lower case, elements without their namespace prefix.
package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
)

const (
	// MaxDepth is how deep elements may nest.
	MaxDepth = 1000
	// MaxTag is the size in bytes of the longest tag, attributes included.
	MaxTag = 128 << 20
)

// SyntaxError is a place where the input is not XML.
type SyntaxError struct {
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Scanner reads one document. After an error it finds no more elements; see Err.
type Scanner struct {
	// OnComment, if set, is given the start of each comment.
	OnComment func(text string)

	r     io.Reader // nil once it is used up
	buf   []byte
	pos   int
	lines int // in the bytes dropped from buf
	err   error

	names      []byte // of the open elements, end to end
	nameStarts []int
	attrs      []attribute
	selfClosed bool

	text     []byte
	textRoom int // how much more text to keep
	// sink, if set, takes the text from sinkFrom on whenever more is read.
	sink     io.Writer
	sinkFrom int
}

// New scans r. It uses buffer's capacity as working space.
func New(r io.Reader, buffer []byte) *Scanner { return &Scanner{r: r, buf: buffer[:0]} }

// Err is the first error met.
func (s *Scanner) Err() error { return s.err }

// Line is the line being read, from 1.
func (s *Scanner) Line() int { return 1 + s.lines + bytes.Count(s.buf[:s.pos], []byte("\n")) }

// Fail ends the scan with an error at the current line.
func (s *Scanner) Fail(format string, args ...any) {
	if s.err == nil {
		s.err = &SyntaxError{s.Line(), fmt.Sprintf(format, args...)}
	}
}

// Children yields the name of each element inside the current one, or at the
// top level before any. Whatever the loop's body leaves unread is skipped.
// A name, like the element's attributes, is valid until the scanner moves on.
func (s *Scanner) Children() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		depth := len(s.nameStarts)
		for s.nextChild(depth) && yield(s.localName()) {
		}
	}
}

// Text reads the rest of the current element and returns about limit bytes of
// its own text. Each child is passed to visit, which may be nil.
func (s *Scanner) Text(limit int, visit func(name []byte)) string {
	depth := len(s.nameStarts)
	start := len(s.text)
	outerRoom := s.textRoom
	for s.textRoom = limit; s.nextChild(depth); s.textRoom = limit - (len(s.text) - start) {
		s.textRoom = 0
		if visit != nil {
			visit(s.localName())
		}
		for len(s.nameStarts) > depth && s.err == nil {
			s.step()
		}
	}
	text := string(s.text[start:])
	s.text = s.text[:start]
	s.textRoom = outerRoom
	return text
}

// Unlimited is a limit on text that none reaches.
const Unlimited = math.MaxInt

// CopyText is Text for a text that need not fit in memory. It skips any children, and ignores errors from w.
func (s *Scanner) CopyText(w io.Writer, limit int) {
	depth, outerRoom := len(s.nameStarts), s.textRoom
	s.sink = w
	s.sinkFrom = len(s.text)
	s.textRoom = limit
	for s.nextChild(depth) {
		room := s.textRoom
		s.textRoom = 0
		for len(s.nameStarts) > depth && s.err == nil {
			s.step()
		}
		s.textRoom = room
	}
	s.flushText()
	s.sink = nil
	s.textRoom = outerRoom
}

func (s *Scanner) flushText() {
	if s.sink != nil {
		_, _ = s.sink.Write(s.text[s.sinkFrom:])
		s.text = s.text[:s.sinkFrom]
	}
}

func (s *Scanner) nextChild(depth int) bool {
	for len(s.nameStarts) >= depth && s.err == nil {
		opened, more := s.step()
		if !more {
			return false
		}
		if opened && len(s.nameStarts) == depth+1 {
			return true
		}
	}
	return false
}

// step reads text up to the next piece of markup, and that piece.
func (s *Scanner) step() (opened, more bool) {
	if s.selfClosed {
		s.selfClosed = false
		s.pop()
		return false, true
	}
	if !s.readText() {
		if len(s.nameStarts) > 0 {
			s.failCutOff()
		}
		return false, false
	}
	s.need(len("<![CDATA["))
	rest := s.buf[s.pos:]
	switch {
	case len(rest) < 2:
		s.failCutOff()
	case rest[1] == '/':
		s.readEndTag()
	case rest[1] == '?':
		s.readThrough("?>", false)
	case rest[1] != '!':
		return s.readStartTag(), true
	case bytes.HasPrefix(rest, []byte("<![CDATA[")):
		s.pos += len("<![CDATA[")
		s.readThrough("]]>", true)
	case bytes.HasPrefix(rest, []byte("<!--")):
		s.readComment()
	default: // a document type, whose entities are never expanded
		s.readThrough(">", false)
	}
	return false, true
}

func (s *Scanner) readComment() {
	const longest = 80
	s.pos += len("<!--")
	if s.OnComment != nil {
		s.need(longest)
		text, _, _ := bytes.Cut(s.buf[s.pos:min(s.pos+longest, len(s.buf))], []byte("-->"))
		s.OnComment(string(text))
	}
	s.readThrough("-->", false)
}

// readText stops at "<", and reports false at the end of the input.
func (s *Scanner) readText() bool {
	for {
		rest := s.buf[s.pos:]
		end := bytes.IndexByte(rest, '<')
		found := end >= 0
		if !found {
			end = max(0, len(rest)-longestEntity)
			cut := max(0, end-longestEntity)
			if bytes.IndexByte(rest[cut:end], '&') >= 0 {
				end = cut + bytes.LastIndexByte(rest[cut:end], '&') // keep an entity in one piece
			}
		}
		if s.textRoom > 0 {
			before := len(s.text)
			s.text = appendUnescaped(s.text, rest[:min(end, s.textRoom)])
			s.textRoom -= len(s.text) - before
		}
		s.pos += end
		if found {
			return true
		}
		if !s.fill() {
			return false
		}
	}
}

func (s *Scanner) readThrough(closer string, keep bool) {
	for {
		rest := s.buf[s.pos:]
		end := bytes.Index(rest, []byte(closer))
		found := end >= 0
		if !found {
			end = max(0, len(rest)-len(closer))
		}
		kept := min(end, s.textRoom)
		if keep && kept > 0 {
			s.text = append(s.text, rest[:kept]...)
			s.textRoom -= kept
		}
		s.pos += end
		if found {
			s.pos += len(closer)
			return
		}
		if !s.fill() {
			s.failCutOff()
			return
		}
	}
}

func (s *Scanner) failCutOff() {
	s.pos = len(s.buf)
	if len(s.nameStarts) == 0 {
		s.Fail("the file ends inside a tag: it was cut off")
		return
	}
	s.Fail("the file ends inside <%s>: it was cut off", s.name())
}

func (s *Scanner) need(n int) {
	for len(s.buf)-s.pos < n && s.fill() {
	}
}

// fill drops what has been read and reports whether it could add anything.
func (s *Scanner) fill() bool {
	if s.r == nil || s.err != nil {
		return false
	}
	s.flushText()
	s.lines += bytes.Count(s.buf[:s.pos], []byte("\n"))
	s.buf = s.buf[:copy(s.buf, s.buf[s.pos:])]
	s.pos = 0
	held := len(s.buf)
	if held >= MaxTag {
		s.Fail("a tag is longer than the limit of %d MB", MaxTag>>20)
		return false
	}
	if held == cap(s.buf) {
		s.buf = append(make([]byte, 0, max(64, 2*held)), s.buf...)
	}
	for len(s.buf) < cap(s.buf) {
		n, err := s.r.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+n]
		if err != nil {
			s.r = nil
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			break
		}
	}
	return len(s.buf) > held
}
