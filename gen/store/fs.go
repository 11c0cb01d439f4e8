package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
)

// FromFS returns a read-only store of the site at the root of fsys, such as one inside a zip.
func FromFS(fsys fs.FS, name string) Store { return &fsStore{fsys: fsys, name: name} }

type fsStore struct {
	fsys fs.FS
	name string
}

func (s *fsStore) Kind() Kind     { return KindFolder }
func (s *fsStore) String() string { return s.name }
func (s *fsStore) Close() error   { return nil }

func (s *fsStore) Open(ctx context.Context, access Access) (State, error) {
	if access == ForWriting {
		return nil, fmt.Errorf("cannot change %s: %w", s, ErrReadOnly)
	}
	return openFS(ctx, s.fsys, s.name)
}

// fsState is the reading half of a State.
type fsState struct {
	fsys     fs.FS
	place    string
	manifest []byte
}

func openFS(ctx context.Context, fsys fs.FS, place string) (State, error) {
	state := &fsState{fsys: fsys, place: place}
	manifest, err := state.readFile(ctx, ManifestName)
	if err != nil {
		return nil, err
	}
	state.manifest = manifest
	return state, nil
}

func (s *fsState) Manifest() []byte                     { return s.manifest }
func (s *fsState) Commit(context.Context, Change) error { return errOpenedForReading }
func (s *fsState) Close() error                         { return nil }

func (s *fsState) Read(ctx context.Context, names []string) ([][]byte, error) {
	return readEach(ctx, names, s.readFile)
}

func (s *fsState) readFile(_ context.Context, name string) ([]byte, error) {
	data, err := fs.ReadFile(s.fsys, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("%s: %w", s.place, err)
	case data == nil:
		return []byte{}, nil
	}
	return data, nil
}

func (s *fsState) Stream(ctx context.Context, names []string, visit Visit) error {
	return streamEach(ctx, names, visit, func(_ context.Context, name string, use func(io.Reader) error) error {
		file, err := s.fsys.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			return use(nil)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", s.place, err)
		}
		defer file.Close()
		return use(file)
	})
}

func (s *fsState) List(_ context.Context, folder string) ([]string, error) {
	if err := checkNames(folder); err != nil {
		return nil, err
	}
	var names []string
	err := fs.WalkDir(s.fsys, folder, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && !entry.IsDir() && name != folder {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.place, err)
	}
	slices.Sort(names)
	return names, nil
}
