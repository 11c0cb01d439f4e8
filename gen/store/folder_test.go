package store_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/testlore/testlore/gen/internal/storetest"
	"github.com/testlore/testlore/gen/store"
)

func entriesBelow(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names[1:]
}

func TestFolderIsUntouchedWithoutACommit(t *testing.T) {
	dir := t.TempDir()
	for _, location := range []string{dir, filepath.Join(dir, "new", "site")} {
		must(t, open(t, connect(t, location, nil), store.ForWriting).Close())
	}
	equal(t, "entries", entriesBelow(t, dir), nil)
}

func TestFolderClearsWhatAKilledWriterLeft(t *testing.T) {
	dir := t.TempDir()
	storetest.WriteFiles(t, dir, map[string]string{".testlore-lock": "", ".testlore-staging/0": "half", "viewer/old/app.js": "", "notes.txt": "mine"})
	change := revision("1")
	change.Delete = []string{"viewer/old/app.js"}
	commit(t, connect(t, dir, nil), change)
	equal(t, "entries", entriesBelow(t, dir), []string{"data", "data/1.parquet", "index.html", "manifest.json", "notes.txt"})
}

func TestFolderLockHoldsWritersButNotReaders(t *testing.T) {
	s := connect(t, t.TempDir(), nil)
	commit(t, s, revision("1"))
	holder := open(t, s, store.ForWriting)
	wantFiles(t, s, store.ManifestName, "1")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := s.Open(ctx, store.ForWriting); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second writer got %v, want it to wait", err)
	}
	must(t, holder.Close())
	commit(t, s, revision("2"))
}

func TestFolderRefusesAFile(t *testing.T) {
	dir := t.TempDir()
	storetest.WriteFiles(t, dir, map[string]string{"index.html": ""})
	_, err := connectIn(t, dir, "index.html", nil).Open(t.Context(), store.ForReading)
	wantError(t, err, "is a file")
}

func BenchmarkFolderCommit(b *testing.B) {
	s, err := store.New(b.TempDir(), nil, "")
	if err != nil {
		b.Fatal(err)
	}
	data := make([]byte, 8<<10)
	for revision := 0; b.Loop(); revision++ {
		change := store.Change{Manifest: data, Pages: []store.File{{Name: "index.html", Data: data}, {Name: "badge.svg", Data: data}}}
		for i := range 9 {
			change.Files = append(change.Files, store.File{Name: fmt.Sprintf("data/%d-%d", revision, i), Data: data})
		}
		state, err := s.Open(b.Context(), store.ForWriting)
		if err == nil {
			err = errors.Join(state.Commit(b.Context(), change), state.Close())
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
