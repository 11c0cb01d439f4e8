// Package spool keeps content on disk until it is stored, so that none need be held in memory.
package spool

import (
	"errors"
	"io"
	"os"
	"sync"
)

// Spool is one temporary file of many pieces. The zero value is ready, and creates the file at its first use.
// It is safe for concurrent use.
type Spool struct {
	mutex sync.Mutex
	file  *os.File
}

// Piece is content that can be read until its spool is closed.
type Piece struct {
	Size   int64
	file   *os.File
	offset int64
}

// Open reads the piece from its start.
func (p Piece) Open() (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(p.file, p.offset, p.Size)), nil
}

// Add keeps all that content gives.
func (s *Spool) Add(content io.Reader) (Piece, error) {
	return s.Write(func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}

// Write keeps all that write gives. It may read earlier pieces meanwhile, but not add any.
func (s *Spool) Write(write func(io.Writer) error) (Piece, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		file, err := os.CreateTemp("", "testlore-spool-")
		if err != nil {
			return Piece{}, err
		}
		s.file = file
		_ = os.Remove(file.Name()) // so that not even a kill leaves it behind; Windows refuses, and Close does it there
	}
	start, err := s.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return Piece{}, err
	}
	if err := write(s.file); err != nil {
		return Piece{}, err
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	return Piece{Size: end - start, file: s.file, offset: start}, err
}

// Close frees the disk space. The spool can then be used anew.
func (s *Spool) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	file := s.file
	if file == nil {
		return nil
	}
	s.file = nil
	return errors.Join(file.Close(), os.RemoveAll(file.Name()))
}
