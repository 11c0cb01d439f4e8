package store_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/testlore/testlore/gen/internal/storetest"
	"github.com/testlore/testlore/gen/store"
)

// place is somewhere that holds no site yet. Each call connects to it anew, as another process would.
type place func() store.Store

func at(t *testing.T, location string, environ []string) place {
	return func() store.Store { return connect(t, location, environ) }
}

func passOn(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) }

func TestMemoryConforms(t *testing.T) {
	conform(t, func(*testing.T) place {
		s := store.NewMemory()
		return func() store.Store { return s }
	})
}

func TestFolderConforms(t *testing.T) {
	conform(t, func(t *testing.T) place { return at(t, filepath.Join(t.TempDir(), "new", "site"), nil) })
}

func TestBranchConforms(t *testing.T) {
	t.Run("path", func(t *testing.T) {
		conform(t, func(t *testing.T) place {
			return at(t, "git+"+string(storetest.NewRepository(t))+"#gh-pages", storetest.Environ(t))
		})
	})
	t.Run("http with a subfolder", func(t *testing.T) {
		conform(t, func(t *testing.T) place {
			return at(t, "git+"+storetest.NewRepository(t).Serve(t, passOn)+`#sites/pages:my "tests"/é`, storetest.Environ(t))
		})
	})
}

func TestBucketConforms(t *testing.T) {
	server := seaweed.Get(t)
	conform(t, func(t *testing.T) place { return at(t, server.Location("a b/"+rand.Text()), server.Environ) })
}

func TestReadOnlyStoresConform(t *testing.T) {
	for name, view := range map[string]func(t *testing.T, dir string) store.Store{
		"fs": func(_ *testing.T, dir string) store.Store { return store.FromFS(os.DirFS(dir), "archive") },
		"web": func(t *testing.T, dir string) store.Store {
			server := httptest.NewServer(http.StripPrefix("/sub path/", http.FileServer(http.Dir(dir))))
			t.Cleanup(server.Close)
			return connect(t, server.URL+"/sub%20path", nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			reader := view(t, dir)
			readsWhatWasWritten(t, connect(t, dir, nil), reader)
			if _, err := reader.Open(t.Context(), store.ForWriting); !errors.Is(err, store.ErrReadOnly) {
				t.Errorf("opening for writing gave %v, want ErrReadOnly", err)
			}
		})
	}
}

func conform(t *testing.T, newPlace func(t *testing.T) place) {
	for name, test := range map[string]func(*testing.T, place){
		"reads what was written":       func(t *testing.T, p place) { readsWhatWasWritten(t, p(), p()) },
		"keeps no content that is cut": keepsNoCutContent,
		"lists and deletes":            listsAndDeletes,
		"repairs without a manifest":   repairsWithoutManifest,
		"a stale writer loses":         staleWriterLoses,
		"parallel writers all succeed": parallelWritersAllSucceed,
		"refuses misuse":               refusesMisuse,
	} {
		t.Run(name, func(t *testing.T) { test(t, newPlace(t)) })
	}
}

func readsWhatWasWritten(t *testing.T, writer, reader store.Store) {
	if manifest := open(t, reader, store.ForReading).Manifest(); manifest != nil {
		t.Fatalf("a new site has the manifest %q", manifest)
	}
	large := make([]byte, 3<<20)
	_, _ = rand.Read(large)
	pairs := []string{
		"data/empty.json", "", "data/a b#?%+é.json", "odd\r\nname\n", "data/same.json", "odd\r\nname\n", "viewer/v/app.wasm.gz", string(large),
	}
	written := files(pairs...)
	written[0] = streamed(written[0])
	written[3] = streamed(written[3])
	commit(t, writer, store.Change{Files: written, Manifest: []byte("1"), Pages: files("badge.svg", "first")})
	commit(t, writer, store.Change{Manifest: []byte("2"), Pages: files("badge.svg", "second")})

	equal(t, "manifest", string(open(t, reader, store.ForReading).Manifest()), "2")
	wantFiles(t, reader, append(pairs, "badge.svg", "second", "data/absent.json", missing, "absent/file.json", missing)...)
	for _, name := range []string{"../outside", "/etc/passwd", "data/../../outside", `data\..\..\outside`, "data/a\nb"} {
		_, err := open(t, reader, store.ForReading).Read(t.Context(), []string{name})
		wantError(t, err, "not the name of a file inside a site")
	}
}

// streamed gives a file the form that large ones have.
func streamed(file store.File) store.File {
	return store.File{Name: file.Name, Size: file.Len(), Open: file.Content}
}

func keepsNoCutContent(t *testing.T, connect place) {
	commit(t, connect(), revision("1"))
	change := revision("2")
	change.Files[0] = streamed(change.Files[0])
	change.Files[0].Size++
	wantError(t, tryCommit(t, connect(), change), "became shorter")
	wantFiles(t, connect(), store.ManifestName, "1", "data/2.parquet", missing)
}

func listsAndDeletes(t *testing.T, connect place) {
	list := func(folder string) []string {
		names, err := open(t, connect(), store.ForReading).List(t.Context(), folder)
		must(t, err)
		return slices.Sorted(slices.Values(names))
	}
	equal(t, "files of a new site", list("data"), nil)
	commit(t, connect(), store.Change{Files: files("data/a", "a", "data/deep/b", "b", "database/c", "c"), Manifest: []byte("1")})
	equal(t, "files", list("data"), []string{"data/a", "data/deep/b"})
	equal(t, "files of an absent folder", list("viewer"), nil)

	commit(t, connect(), store.Change{Manifest: []byte("2"), Delete: []string{"data/deep/b", "data/never-there"}})
	equal(t, "files after deleting", list("data"), []string{"data/a"})
	wantFiles(t, connect(), "data/deep/b", missing, "database/c", "c")
}

func repairsWithoutManifest(t *testing.T, connect place) {
	commit(t, connect(), revision("1"))
	commit(t, connect(), store.Change{Pages: files("index.html", "repaired"), Delete: []string{"data/1.parquet"}})
	wantFiles(t, connect(), store.ManifestName, "1", "index.html", "repaired", "data/1.parquet", missing)
}

func staleWriterLoses(t *testing.T, connect place) {
	for _, winner := range []string{"first", "second"} {
		late := []store.Change{revision("late"), {Pages: files("index.html", "late")}}
		var states []store.State
		for range late {
			states = append(states, open(t, connect(), store.ForWriting))
		}
		commit(t, connect(), revision(winner))
		for i, change := range late {
			change.Delete = []string{"data/" + winner + ".parquet"}
			if err := states[i].Commit(t.Context(), change); !errors.Is(err, store.ErrConflict) {
				t.Errorf("a commit after the %s gave %v, want ErrConflict", winner, err)
			}
			must(t, states[i].Close())
		}
		wantFiles(t, connect(), store.ManifestName, winner, "index.html", winner, "data/"+winner+".parquet", winner)
		if connect().Kind() == store.KindFolder {
			return // once a folder exists, its lock keeps writers from going stale
		}
	}
}

func parallelWritersAllSucceed(t *testing.T, connect place) {
	const writers = 8
	appendName := func(ctx context.Context, s store.Store, name string) error {
		state, err := s.Open(ctx, store.ForWriting)
		if err != nil {
			return err
		}
		defer state.Close()
		manifest := string(state.Manifest()) + name + " "
		return state.Commit(ctx, store.Change{Files: files("data/"+name, name), Manifest: []byte(manifest), Pages: files("index.html", manifest)})
	}
	var group errgroup.Group
	var want []string
	for i := range writers {
		s, name := connect(), fmt.Sprint("writer", i)
		want = append(want, name)
		group.Go(func() (err error) {
			for range 10 * writers {
				if err = appendName(t.Context(), s, name); !errors.Is(err, store.ErrConflict) {
					break
				}
			}
			return err
		})
	}
	must(t, group.Wait())
	manifest := string(open(t, connect(), store.ForReading).Manifest())
	equal(t, "writers in the manifest", slices.Sorted(strings.FieldsSeq(manifest)), want)
	wantFiles(t, connect(), "index.html", manifest, "data/writer0", "writer0", "data/writer7", "writer7")
}

func refusesMisuse(t *testing.T, connect place) {
	s := connect()
	wantError(t, open(t, s, store.ForReading).Commit(t.Context(), revision("1")), "opened for reading")
	wantError(t, tryCommit(t, s, store.Change{Files: files("../outside", "x"), Manifest: []byte("1")}), "inside a site")
	wantError(t, tryCommit(t, s, store.Change{Manifest: []byte("1"), Delete: []string{"../outside"}}), "inside a site")
	wantFiles(t, s, store.ManifestName, missing)

	state := open(t, s, store.ForWriting)
	must(t, state.Commit(t.Context(), revision("1")))
	wantError(t, state.Commit(t.Context(), revision("2")), "second commit")
}
