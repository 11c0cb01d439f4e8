package store_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/testlore/testlore/gen/store"
)

// missing stands for the content of a file that is not there.
const missing = "(missing)"

func connect(t *testing.T, location string, environ []string) store.Store {
	t.Helper()
	return connectIn(t, t.TempDir(), location, environ)
}

func connectIn(t *testing.T, dir, location string, environ []string) store.Store {
	t.Helper()
	s, err := store.New(location, environ, dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one that says %q", err, text)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func open(t *testing.T, s store.Store, access store.Access) store.State {
	t.Helper()
	state, err := s.Open(t.Context(), access)
	must(t, err)
	t.Cleanup(func() { must(t, state.Close()) })
	return state
}

// files takes names and contents in turn.
func files(pairs ...string) []store.File {
	var list []store.File
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, store.File{Name: pairs[i], Data: []byte(pairs[i+1])})
	}
	return list
}

// revision is a typical change: a data file, the manifest and a page, which all hold the label.
func revision(label string) store.Change {
	return store.Change{Files: files("data/"+label+".parquet", label), Manifest: []byte(label), Pages: files("index.html", label), Summary: label}
}

func tryCommit(t *testing.T, s store.Store, change store.Change) error {
	t.Helper()
	state, err := s.Open(t.Context(), store.ForWriting)
	if err != nil {
		return err
	}
	defer state.Close()
	return state.Commit(t.Context(), change)
}

func commit(t *testing.T, s store.Store, change store.Change) {
	t.Helper()
	must(t, tryCommit(t, s, change))
}

// wantFiles takes names and expected contents in turn.
func wantFiles(t *testing.T, s store.Store, pairs ...string) {
	t.Helper()
	want := files(pairs...)
	var names []string
	for _, file := range want {
		names = append(names, file.Name)
	}
	state := open(t, s, store.ForReading)
	contents, err := state.Read(t.Context(), names)
	must(t, err)
	must(t, state.Stream(t.Context(), names, func(i int, content io.Reader) (err error) {
		var data []byte
		if content != nil {
			data, err = io.ReadAll(content)
		}
		if (content == nil) != (contents[i] == nil) || !bytes.Equal(data, contents[i]) {
			t.Errorf("%s is %.60q when streamed, and %.60q when read", names[i], data, contents[i])
		}
		return err
	}))
	for i, file := range want {
		got := string(contents[i])
		if contents[i] == nil {
			got = missing
		}
		if got != string(file.Data) {
			t.Errorf("%s holds %.60q, want %.60q", file.Name, got, file.Data)
		}
	}
}
