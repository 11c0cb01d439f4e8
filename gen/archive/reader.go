package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/testlore/testlore/gen/archive/xmlscan"
)

// File is one input. It may be gzipped, and in UTF-8 or UTF-16.
type File struct {
	Name     string // as the user gave it, with forward slashes
	Path     string // the same, absolute
	Modified time.Time
	Open     func() (io.ReadCloser, error)
	// OpenLog opens the write-ahead log that lies beside a database. It may be nil.
	OpenLog func() (io.ReadCloser, error)
}

// Reader reads files one after another, and shares tests between their
// reports. It is not safe for concurrent use. The zero value is ready.
type Reader struct {
	// Query is the SQL that reads a SQLite database other than Zen's.
	Query string

	head     *bufio.Reader
	buffer   []byte
	decoder  jsontext.Decoder
	zenTests zenTests
}

const (
	headSize   = 64 << 10
	bufferSize = 128 << 10
)

// Read passes the file's reports to emit, and returns its format if that was
// recognised. A file of many runs can give reports and an error.
func (r *Reader) Read(file File, emit func(*Report) error) (*Format, error) {
	if r.head == nil {
		r.head, r.buffer = bufio.NewReaderSize(nil, headSize), make([]byte, bufferSize)
	}
	in := &input{File: file, reader: r, buffer: r.buffer}
	text, closer, err := in.open(r.head)
	if err != nil {
		return nil, err
	}
	defer closer()
	in.text = text
	in.head, err = text.Peek(headSize)
	if in.whole = errors.Is(err, io.EOF); err != nil && !in.whole {
		return nil, err
	}
	format, err := in.detect()
	if err != nil {
		return nil, err
	}
	deliver := func(report *Report) error {
		if len(report.Results) > MaxResults {
			return ErrTooManyResults
		}
		report.Format, report.Files, report.Modified = format, []string{file.Name}, file.Modified
		if !report.Exported {
			report.Job().Format = format.Name
		}
		if err := emit(report); err != nil {
			return haltError{err}
		}
		return nil
	}
	if format.stream != nil {
		return format, format.stream(in, deliver)
	}
	var sum uint64
	if in.whole {
		sum = xxhash.Sum64(in.head)
	} else {
		in.hash = xxhash.New()
	}
	report, err := format.read(in)
	if err != nil {
		return format, err
	}
	if report.Sum = sum; in.hash != nil {
		report.Sum = in.hash.Sum64()
	}
	return format, deliver(report)
}

// input is a file's text.
type input struct {
	File
	reader *Reader
	text   io.Reader
	head   []byte // how the text starts; valid until the first Read
	whole  bool   // head is all of it
	buffer []byte // working space
	hash   *xxhash.Digest

	resembles bool // it has some of a format's keys
}

func (in *input) Read(p []byte) (int, error) {
	n, err := in.text.Read(p)
	if in.hash != nil {
		_, _ = in.hash.Write(p[:n]) // a hash never fails to write
	}
	return n, err
}

func (in *input) xml() *xmlscan.Scanner { return xmlscan.New(in, in.buffer) }

func (in *input) reopen() (*bufio.Reader, func(), error) {
	return in.open(bufio.NewReaderSize(nil, headSize))
}

// open gives the file's text through a buffer of headSize, which is buffered if that will do.
func (in *input) open(buffered *bufio.Reader) (*bufio.Reader, func(), error) {
	file, err := in.Open()
	if err != nil {
		return nil, nil, err
	}
	closer := func() { _ = file.Close() } // it was only read
	buffered.Reset(file)
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		inflated, err := gzip.NewReader(buffered)
		if err != nil {
			closer()
			return nil, nil, fmt.Errorf("damaged gzip data: %w", err)
		}
		buffered = bufio.NewReaderSize(&inflation{from: inflated}, headSize)
	}
	// Only a file that may start with a byte order mark pays for the extra copy.
	if first, _ := buffered.Peek(1); len(first) == 1 && first[0] >= 0xEF {
		buffered = bufio.NewReaderSize(transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), headSize)
	}
	return buffered, closer, nil
}

// inflation bounds what a gzip stream expands to.
type inflation struct {
	from io.Reader
	size int64
}

func (i *inflation) Read(p []byte) (int, error) {
	n, err := i.from.Read(p)
	if i.size += int64(n); i.size > MaxExpanded {
		return n, fmt.Errorf("it expands past the limit of %d GB", MaxExpanded>>30)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = errors.New("damaged gzip data: " + err.Error())
	}
	return n, err
}

// position names the line and column of an offset in the text.
func (in *input) position(offset int64) string {
	text, closer, err := in.reopen()
	if err != nil {
		return fmt.Sprintf("byte %d", offset)
	}
	defer closer()
	line, column := 1, 1
	for ; offset > 0; offset-- {
		c, err := text.ReadByte()
		if err != nil {
			break
		}
		if column++; c == '\n' {
			line, column = line+1, 1
		}
	}
	return fmt.Sprintf("line %d, column %d", line, column)
}

// ReadText decodes a small text file the way result files are.
func ReadText(file File) (string, error) {
	text, closer, err := (&input{File: file}).reopen()
	if err != nil {
		return "", err
	}
	defer closer()
	all, err := io.ReadAll(io.LimitReader(text, maxLine))
	return string(bytes.TrimSpace(all)), err
}
