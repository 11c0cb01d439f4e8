package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/testlore/testlore/gen/archive/jsonscan"
)

// record is a line of a file, or an object of JSON Lines that were laid out in another way.
// It is valid until the next one is read.
type record struct {
	// text is the line without its line break, or the start of a line that is longer than bufferSize.
	// An object that is not a line has only its first byte here.
	text    []byte
	rest    *lineRest // nil unless the line is long
	scanner *jsonscan.Scanner
	isLine  bool
}

func (r *record) isWhole() bool { return r.isLine && r.rest == nil }

// decodeRecord reads a record that is one JSON value. After that, text is valid only if the record is whole.
func decodeRecord[T any](r *record, value *T) error {
	s := r.scanner
	if r.isWhole() {
		return decodeBytes(s, r.text, value)
	}
	if !r.isLine {
		jsonscan.Decode(s, value)
		return s.Err()
	}
	s.Reset(r.text, r.rest)
	jsonscan.Decode(s, value)
	s.Finish()
	return s.Err()
}

// eachRecord visits the lines of a JSON Lines file that are not blank, without the space
// around them; or the objects of one that was pretty-printed or made an array.
func eachRecord(in *input, visit func(*record) error) error {
	start := bytes.TrimSpace(in.head)
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	firstLine = bytes.TrimSpace(firstLine)
	isReformatted := string(firstLine) == "{" || bytes.HasPrefix(start, []byte("["))
	hasCarriageReturnsAlone := bytes.Contains(firstLine, []byte("}\r{"))
	if isReformatted || hasCarriageReturnsAlone {
		return eachValue(in, visit)
	}
	return eachLine(in, func(line *record) error {
		if line.isWhole() {
			line.text = bytes.TrimSpace(line.text)
		}
		if len(line.text) == 0 {
			return nil
		}
		return visit(line)
	})
}

// eachLine visits every line. A bad one does not hide those after it: the first error is returned at the end.
func eachLine(in *input, visit func(*record) error) error {
	if in.reader.lines == nil {
		in.reader.lines = bufio.NewReaderSize(nil, bufferSize)
	}
	lines := in.reader.lines
	lines.Reset(in)
	var first error
	var line record
	for n := 1; ; n++ {
		line = record{scanner: &in.reader.scanner, isLine: true}
		if err := line.read(lines); errors.Is(err, io.EOF) {
			return first
		} else if err != nil {
			return err
		}
		fault := visit(&line)
		if fault != nil && halts(fault) {
			return in.explainJSON(fault)
		}
		if err := line.rest.discard(); err != nil {
			return err
		}
		if fault != nil && first == nil {
			first = fmt.Errorf("line %d: %w", n, fault)
		}
	}
}

// read gives io.EOF only if there is no line.
func (r *record) read(lines *bufio.Reader) error {
	text, err := lines.ReadSlice('\n')
	switch {
	case err == nil:
	case errors.Is(err, bufio.ErrBufferFull):
		text = bytes.Clone(text)
		r.rest = &lineRest{lines: lines}
	case !errors.Is(err, io.EOF) || len(text) == 0:
		return err
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff")) // files joined with cat keep their byte order marks
	text = bytes.TrimSuffix(text, []byte("\n"))
	r.text = bytes.TrimSuffix(text, []byte("\r"))
	return nil
}

// lineRest reads up to the next line break.
type lineRest struct {
	lines *bufio.Reader
	ready []byte
	err   error // io.EOF at the line's end
}

func (l *lineRest) Read(p []byte) (int, error) {
	if len(l.ready) == 0 && l.err == nil {
		var err error
		l.ready, err = l.lines.ReadSlice('\n')
		if !errors.Is(err, bufio.ErrBufferFull) {
			l.err = cmp.Or(err, io.EOF)
		}
	}
	if len(l.ready) == 0 {
		return 0, l.err
	}
	n := copy(p, l.ready)
	l.ready = l.ready[n:]
	return n, nil
}

// discard passes what is left of a line. Nil has nothing left.
func (l *lineRest) discard() error {
	if l == nil {
		return nil
	}
	_, err := io.Copy(io.Discard, l)
	return err
}

// eachValue visits the values of a file, and the elements of those that are arrays. It ends at the first error.
func eachValue(in *input, visit func(*record) error) error {
	s := &in.reader.scanner
	s.Reset(nil, in)
	values := jsonscan.Stream{Element: func(*jsonscan.Scanner) error {
		start := s.Offset()
		err := visit(&record{text: []byte{byte(s.Peek())}, scanner: s})
		if s.Offset() == start {
			s.Skip()
		}
		return err
	}}
	for s.Peek() != jsonscan.End {
		if s.Peek() == jsonscan.Array {
			jsonscan.Decode(s, &values)
		} else {
			s.Apart(values.Element)
		}
	}
	s.Finish()
	return in.explainJSON(s.Err())
}
