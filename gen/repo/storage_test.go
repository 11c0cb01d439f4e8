package repo_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

func contentsOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, ".") {
			files[name] = string(must(os.ReadFile(filepath.Join(folder, name))))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func numbered(n int, results string) *model.Record {
	return record(fmt.Sprint("r", n), model.Job{StartedAt: epoch.Add(time.Duration(n) * time.Hour).UnixMilli()}, results)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFilesStayFewAndRowsAreRewrittenFewTimes(t *testing.T) {
	s := &repo.Site{Store: store.NewMemory(), Limits: repo.Limits{SegmentRows: 64 * 3, SliceRows: 100, ListRows: 64, TotalsRuns: 8}}
	seen, written := map[string]bool{}, 0
	const runs = 300
	for n := range runs {
		h := add(t, s, numbered(n, "a=passed b=passed c=failed")).History
		if len(h.Segments) > n/64+7 || len(h.Runs) > n/64+7 {
			t.Fatalf("%d runs lie in %d segments and %d runs files", n+1, len(h.Segments), len(h.Runs))
		}
		for _, segment := range h.Segments {
			if name := segment.Slices[0].Outcomes.Name; !seen[name] {
				seen[name], written = true, written+segment.Results()
			}
		}
	}
	if written > 5*3*runs {
		t.Errorf("%d results were written %d times in all", 3*runs, written)
	}
}

func TestReplacedFilesOutliveTheGracePeriodAndNoLonger(t *testing.T) {
	s, folder := folderSite(t)
	clock := epoch
	s.Now = func() time.Time { return clock }
	type published struct {
		manifest *history.Manifest
		replaced time.Time
	}
	var revisions []published
	orphan, foreign := "data/runs-2-0123456789abcdef.parquet", "data/notes-2026-final.parquet"
	for n := range 60 {
		if n == 1 {
			write(t, filepath.Join(folder, orphan), "left by a writer that was stopped")
			write(t, filepath.Join(folder, foreign), "someone else's")
		}
		clock = clock.Add(time.Duration(1+n%4) * time.Minute)
		if n > 0 {
			revisions[n-1].replaced = clock
		}
		revisions = append(revisions, published{manifest: add(t, s, numbered(n, "a=passed b=failed")).History.Manifest})
		files, needed := contentsOf(t, folder), map[string]time.Duration{}
		for _, revision := range revisions {
			for _, file := range revision.manifest.Files() {
				if needed[file.Name] = 0; !revision.replaced.IsZero() {
					needed[file.Name] = clock.Sub(revision.replaced)
				}
			}
		}
		for name, unused := range needed {
			for _, name := range []string{name, name + repo.CopySuffix} {
				if _, there := files[name]; !there && unused < repo.Grace || there && unused > repo.Grace+2*(5*time.Minute) {
					t.Fatalf("after run %d, %s has been unused for %s and is there: %v", n, name, unused, there)
				}
			}
		}
	}
	if files := contentsOf(t, folder); files[orphan] != "" || files[foreign] == "" {
		t.Errorf("the orphan is %q and the foreign file is %q", files[orphan], files[foreign])
	}
}

func TestRemovedRunsLeaveTheFilesAndDoNotReturn(t *testing.T) {
	s, folder := folderSite(t)
	secret := numbered(9, "a=passed leaked-title=failed")
	add(t, s, numbered(1, "a=passed"), secret)
	add(t, s, numbered(2, "a=failed"))
	latest := func(h *history.History) ([]*model.Run, error) { return h.AllRuns[len(h.AllRuns)-1:], nil }
	before := contentsOf(t, folder)
	if must(s.Remove(t.Context(), repo.Removal{Choose: latest, DryRun: true, Now: true})); !maps.Equal(before, contentsOf(t, folder)) {
		t.Fatal("a dry run changed the site")
	}
	must(s.Remove(t.Context(), repo.Removal{Choose: latest, Now: true}))
	h := read(t, s)
	for name, content := range contentsOf(t, folder) {
		listed := slices.ContainsFunc(append(h.Files(), h.Spare), func(f history.File) bool {
			return f.Name == strings.TrimSuffix(name, repo.CopySuffix)
		})
		if strings.HasPrefix(name, "data") && !listed || strings.Contains(content, "leaked") {
			t.Errorf("%s is still there, or holds the run", name)
		}
	}
	if tests := must(h.Catalogue(t.Context())).Tests; len(tests) != 1 {
		t.Errorf("the catalogue has %d tests", len(tests))
	}
	if added := add(t, s, secret); added.Blocked != 1 || added.New != 0 {
		t.Errorf("got %+v", added)
	}
	restore := inputOf(secret)
	if restore.Restore = true; must(s.Add(t.Context(), restore)).New != 1 {
		t.Error("the run was not restored")
	}
	verify(t, s)
}

func TestAPolicyAppliesAfterEachAddWithinEachLine(t *testing.T) {
	s := &repo.Site{Store: store.NewMemory(), Now: func() time.Time { return epoch.AddDate(0, 0, 2) }}
	on := func(branch string, n int) *model.Record { r := numbered(n, "a=passed"); r.Branch = branch; return r }
	add(t, s, on("main", 1))
	must(s.Remove(t.Context(), repo.Removal{SetPolicy: true, Policy: &history.Retention{Keep: 2, Days: 3}, Choose: func(*history.History) ([]*model.Run, error) { return nil, nil }}))
	added := add(t, s, on("pr", 2), on("pr", 3), on("pr", 4), on("main", -100))
	var ids []string
	for _, run := range read(t, s).AllRuns {
		ids = append(ids, run.ID)
	}
	if added.Pruned != 2 || !slices.Equal(ids, []string{"r1", "r3", "r4"}) {
		t.Errorf("pruned %d and kept %v", added.Pruned, ids)
	}
	verify(t, s)
}

func TestWhatCannotBeReadIsLeftAlone(t *testing.T) {
	for want, spoil := range map[string]func(folder string, h *history.History){
		"index.html is there already": func(folder string, _ *history.History) { write(t, filepath.Join(folder, "index.html"), "<p>mine") },
		"upgrade testlore": func(folder string, _ *history.History) {
			write(t, filepath.Join(folder, "manifest.json"), `{"testlore_format":3}`)
		},
		"manifest.json is damaged": func(folder string, _ *history.History) {
			write(t, filepath.Join(folder, "manifest.json"), `{"testlore_for`)
		},
		"manifest.json is missing": func(folder string, _ *history.History) { _ = os.Remove(filepath.Join(folder, "manifest.json")) },
		".parquet is missing":      func(folder string, h *history.History) { _ = os.Remove(filepath.Join(folder, h.Tests[0].Name)) },
		"does not match the hash": func(folder string, h *history.History) {
			path := filepath.Join(folder, h.Segments[0].Slices[0].Durations.Name)
			write(t, path, string(bytes.Replace(must(os.ReadFile(path)), []byte("testlore"), []byte("testLore"), 1)))
		},
	} {
		s, folder := folderSite(t)
		spoil(folder, add(t, s, numbered(1, "a=passed")).History)
		before := contentsOf(t, folder)
		if _, err := s.Add(t.Context(), inputOf(numbered(2, "a=passed"))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if !maps.Equal(before, contentsOf(t, folder)) {
			t.Errorf("%s: the folder changed", want)
		}
	}
}

func TestAddingAgainRestoresPagesAndScriptCopies(t *testing.T) {
	s, folder := folderSite(t)
	add(t, s, numbered(1, "a=passed"))
	whole := contentsOf(t, folder)
	for name := range whole {
		if strings.HasSuffix(name, repo.CopySuffix) || name == "index.html" {
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
	if found := must(s.Verify(t.Context())); len(found.Damage) == 0 {
		t.Error("verify misses the lost script copies")
	}
	if add(t, s, numbered(1, "a=passed")); !maps.Equal(whole, contentsOf(t, folder)) {
		t.Error("the site is not as it was")
	}
}
