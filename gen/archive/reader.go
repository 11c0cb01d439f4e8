package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/testlore/testlore/gen/archive/jsonscan"
	"github.com/testlore/testlore/gen/internal/spool"
)

// File is one input. It may be gzipped, and in UTF-8 or UTF-16.
type File struct {
	Name     string // as the user gave it, with forward slashes
	Path     string // the same, absolute
	Modified time.Time
	Open     func() (io.ReadCloser, error)
	// OpenLog opens the write-ahead log that lies beside a database. It may be nil.
	OpenLog func() (io.ReadCloser, error)
	// InReport is set on the index of a generated Allure report, and finds the other files of that report.
	InReport func(name string) (File, bool)
}

// Reader reads files one after another, and shares tests between their
// reports. It is not safe for concurrent use. The zero value is ready.
type Reader struct {
	// Query is the SQL that reads a SQLite database other than Zen's.
	Query string
	// Attachments takes the content that reports hold themselves. If it is nil, no evidence is read.
	Attachments *spool.Spool

	head        *bufio.Reader
	buffer      []byte
	lines       *bufio.Reader
	scanner     jsonscan.Scanner
	zenTests    zenTests
	lastResults int     // in the latest report
	within      *Reader // reads the files that the current one refers to
}

const (
	headSize   = 64 << 10
	bufferSize = 128 << 10
)

// Read passes the file's reports to emit, and returns its format if that was
// recognised. A file of many runs can give reports and an error.
func (r *Reader) Read(file File, emit func(*Report) error) (*Format, error) {
	count := func() error {
		counter := &Reader{Query: r.Query}
		_, err := counter.read(&input{File: file, counting: true}, func(*Report) error { return nil })
		return err
	}
	return r.read(&input{File: file, count: count}, emit)
}

// start opens an input, and reads its head.
func (r *Reader) start(in *input) (closer func(), err error) {
	if r.head == nil {
		r.head = bufio.NewReaderSize(nil, headSize)
		r.buffer = make([]byte, bufferSize)
	}
	r.scanner.Extras = r.Attachments != nil
	in.reader = r
	in.buffer = r.buffer
	text, closer, err := in.open(r.head)
	if err != nil {
		return nil, err
	}
	in.text = text
	in.head, err = text.Peek(headSize)
	in.whole = errors.Is(err, io.EOF)
	if err != nil && !in.whole {
		closer()
		return nil, err
	}
	return closer, nil
}

func (r *Reader) read(in *input, emit func(*Report) error) (*Format, error) {
	closer, err := r.start(in)
	if err != nil {
		return nil, err
	}
	defer closer()
	format, err := in.detect()
	if err != nil {
		return nil, err
	}
	deliver := func(report *Report) error { return in.deliver(format, report, emit) }
	if format.stream != nil {
		return format, format.stream(in, deliver)
	}
	report, err := in.readReport(format)
	if err != nil {
		return format, err
	}
	return format, deliver(report)
}

// readReport reads a file that is one report, and hashes it on the way.
func (in *input) readReport(format *Format) (*Report, error) {
	var sum uint64
	if in.whole {
		sum = xxhash.Sum64(in.head)
	} else {
		in.hash = xxhash.New()
	}
	report, err := format.read(in)
	if err != nil {
		return nil, err
	}
	if !in.whole {
		sum = in.hash.Sum64()
	}
	report.Sum = sum
	if in.encoding != nil {
		keepUndecodedNames(report.Results, in.encoding)
	}
	return report, nil
}

func (in *input) deliver(format *Format, report *Report, emit func(*Report) error) error {
	if len(report.Results) > MaxResults {
		return ErrTooManyResults
	}
	in.run = runSize{}
	in.reader.lastResults = len(report.Results)
	report.Format = format
	report.Files = []string{in.Name}
	report.Modified = in.Modified
	if !report.Exported {
		report.Job().Format = format.Name
	}
	if err := emit(report); err != nil {
		return haltError{err}
	}
	return nil
}

// haltError is an error from the consumer of a file's reports.
type haltError struct{ error }

// halts reports whether an error must end the reading, where another would only spoil one line.
func halts(err error) bool {
	_, fromConsumer := errors.AsType[haltError](err)
	return fromConsumer || errors.Is(err, ErrTooManyResults)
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

	hasMark  bool              // it starts with a byte order mark, which outranks a declared encoding
	encoding encoding.Encoding // the declared one, unless that is UTF-8

	resembles  bool // it has some of a format's keys
	keptOutput int  // bytes, of all its attempts

	run      runSize
	counting bool         // its results are only counted: see admit
	count    func() error // reads the file once more, counting; nil after that
}

func (in *input) Read(p []byte) (int, error) {
	n, err := in.text.Read(p)
	in.run.bytes += int64(n)
	if in.hash != nil {
		_, _ = in.hash.Write(p[:n]) // a hash never fails to write
	}
	return n, err
}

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
	magic, _ := buffered.Peek(2)
	if string(magic) == "\x1f\x8b" {
		inflated, err := gzip.NewReader(buffered)
		if err != nil {
			closer()
			return nil, nil, fmt.Errorf("damaged gzip data: %w", err)
		}
		buffered = bufio.NewReaderSize(&inflation{from: inflated}, headSize)
	}
	// Only a file that may start with a byte order mark pays for the extra copy.
	first, _ := buffered.Peek(1)
	if len(first) == 1 && first[0] >= 0xEF {
		in.hasMark = true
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
	i.size += int64(n)
	if i.size > MaxExpanded {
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
	for offset > 0 {
		chunk, _ := text.Peek(int(min(offset, headSize))) // the reader has met any error already
		if len(chunk) == 0 {
			break
		}
		lastBreak := bytes.LastIndexByte(chunk, '\n')
		if lastBreak >= 0 {
			line += bytes.Count(chunk, []byte("\n"))
			column = 1
		}
		column += len(chunk) - (lastBreak + 1)
		offset -= int64(len(chunk))
		_, _ = text.Discard(len(chunk)) // it is in the buffer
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
	const longest = 64 << 20
	all, err := io.ReadAll(io.LimitReader(text, longest))
	return string(bytes.TrimSpace(all)), err
}
