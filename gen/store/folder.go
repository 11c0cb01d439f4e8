package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// folder keeps a site in a folder, whose writers take turns by a lock.
type folder struct {
	path    string
	timeout time.Duration // for the lock
}

func (f *folder) Kind() Kind     { return KindFolder }
func (f *folder) String() string { return f.path }
func (f *folder) Close() error   { return nil }

func (f *folder) Open(ctx context.Context, access Access) (State, error) {
	state := &folderState{folder: f, guard: commitGuard{access: access}}
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// Nothing is created before Commit, which takes the lock and looks again.
		state.State = &memoryState{}
		return state, nil
	case err != nil:
		return nil, err
	case !info.IsDir():
		return nil, fmt.Errorf("%s is a file, and a site is a folder: name the folder that holds %s", f, ManifestName)
	}
	if access == ForWriting {
		if state.lock, err = f.lock(ctx); err != nil {
			return nil, err
		}
	}
	if state.State, err = f.current(ctx); err != nil {
		return nil, errors.Join(err, state.Close())
	}
	return state, nil
}

func (f *folder) current(ctx context.Context) (State, error) {
	return openFS(ctx, os.DirFS(f.path), f.path)
}

func (f *folder) pathOf(name string) string {
	return filepath.Join(f.path, filepath.FromSlash(name))
}

type folderState struct {
	State  // does the reading
	folder *folder
	lock   *folderLock
	guard  commitGuard
}

func (s *folderState) Commit(ctx context.Context, change Change) (err error) {
	if err := s.guard.admit(change); err != nil {
		return err
	}
	if s.lock == nil {
		if err := os.MkdirAll(s.folder.path, folderMode); err != nil {
			return err
		}
		if s.lock, err = s.folder.lock(ctx); err != nil {
			return err
		}
	}
	current, err := s.folder.current(ctx)
	if err != nil {
		return err
	}
	if !sameContent(current.Manifest(), s.Manifest()) {
		return ErrConflict
	}
	return s.folder.apply(ctx, change)
}

func (s *folderState) Close() error {
	lock := s.lock
	if lock == nil {
		return nil
	}
	s.lock = nil
	return lock.release()
}
