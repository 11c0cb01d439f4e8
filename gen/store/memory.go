package store

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"
	"sync"
)

// NewMemory returns an empty store that lives in memory. Like a bucket, it
// takes no lock and refuses a commit if the manifest has changed.
func NewMemory() Store { return &memory{files: map[string][]byte{}} }

type memory struct {
	mutex sync.Mutex
	files map[string][]byte // replaced, never changed, so that states can share it
}

func (m *memory) Kind() Kind     { return KindMemory }
func (m *memory) String() string { return "memory" }
func (m *memory) Close() error   { return nil }

func (m *memory) Open(_ context.Context, access Access) (State, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return &memoryState{store: m, files: m.files, guard: commitGuard{access: access}}, nil
}

type memoryState struct {
	store *memory
	files map[string][]byte
	guard commitGuard
}

func (s *memoryState) Manifest() []byte { return s.files[ManifestName] }
func (s *memoryState) Close() error     { return nil }

func (s *memoryState) Read(ctx context.Context, names []string) ([][]byte, error) {
	return readEach(ctx, names, func(_ context.Context, name string) ([]byte, error) {
		return slices.Clone(s.files[name]), nil
	})
}

func (s *memoryState) Stream(ctx context.Context, names []string, visit Visit) error {
	return streamEach(ctx, names, visit, func(_ context.Context, name string, use func(io.Reader) error) error {
		if data, ok := s.files[name]; ok {
			return use(bytes.NewReader(data))
		}
		return use(nil)
	})
}

func (s *memoryState) List(_ context.Context, folder string) ([]string, error) {
	return namesBelow(slices.Sorted(maps.Keys(s.files)), folder), checkNames(folder)
}

func (s *memoryState) Commit(_ context.Context, change Change) error {
	if err := s.guard.admit(change); err != nil {
		return err
	}
	s.store.mutex.Lock()
	defer s.store.mutex.Unlock()
	if !sameContent(s.store.files[ManifestName], s.Manifest()) {
		return ErrConflict
	}
	files := maps.Clone(s.store.files)
	for _, file := range change.writes() {
		content := bytes.NewBuffer([]byte{})
		if err := file.copyTo(content); err != nil {
			return err
		}
		files[file.Name] = content.Bytes()
	}
	for _, name := range change.Delete {
		delete(files, name)
	}
	s.store.files = files
	return nil
}
