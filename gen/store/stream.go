package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// Visit receives the content of the file at an index of the names asked for, or nil if that file is missing.
// It may be called for several files at once, and again for one whose content broke off.
type Visit func(index int, content io.Reader) error

// Len is the size of the file's content.
func (f File) Len() int64 {
	if f.Open != nil {
		return f.Size
	}
	return int64(len(f.Data))
}

// Content reads the file from its start, whichever form it has.
func (f File) Content() (io.ReadCloser, error) {
	if f.Open != nil {
		return f.Open()
	}
	return io.NopCloser(bytes.NewReader(f.Data)), nil
}

// copyTo writes exactly Len bytes, or fails.
func (f File) copyTo(w io.Writer) error {
	content, err := f.Content()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.CopyN(w, content, f.Len())
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("the content of %s became shorter while it was being stored", f.Name)
	}
	return err
}

// withSeeker gives use the content in a form that can be read twice, as signing a request takes.
func (f File) withSeeker(use func(io.ReadSeeker) error) error {
	if f.Open == nil {
		return use(bytes.NewReader(f.Data))
	}
	spool, err := os.CreateTemp("", "testlore-upload-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	if err := f.copyTo(spool); err != nil {
		return err
	}
	return use(io.NewSectionReader(spool, 0, f.Size))
}

// streamEach implements State.Stream with a function that passes one file's content, or nil, to use.
func streamEach(ctx context.Context, names []string, visit Visit, fetch fetchFunc) error {
	if err := checkNames(names...); err != nil {
		return err
	}
	return inParallel(ctx, names, func(ctx context.Context, i int, name string) error {
		return fetch(ctx, name, func(content io.Reader) error { return visit(i, content) })
	})
}

type fetchFunc func(ctx context.Context, name string, use func(content io.Reader) error) error

// download is the body of a reply. One that breaks off is worth asking for again.
type download struct{ body io.Reader }

func (d download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = transientError{err}
	}
	return n, err
}
