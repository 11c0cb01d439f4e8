package repo_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/seal"
)

// smallLimits give a few runs several files of every kind.
var smallLimits = repo.Limits{SegmentRows: 24, SliceRows: 10, ListRows: 4, TotalsRuns: 3}

// fixture is a site in a folder, with ways to damage it.
type fixture struct {
	*repo.Site
	t      *testing.T
	folder string
}

func newFixture(t *testing.T, key *seal.Key) fixture {
	s, folder := folderSite(t)
	s.Key = key
	s.Limits = smallLimits
	return fixture{s, t, folder}
}

func shopRecord(n int, shard int, results string) *model.Record {
	job := model.Job{Name: fmt.Sprint("job", shard), StartedAt: epoch.Add(time.Duration(n) * time.Hour).UnixMilli()}
	return record(fmt.Sprint("run", n), job, results)
}

// newShop has seven runs, of which one has two jobs, and has removed another.
func newShop(t *testing.T, key *seal.Key) fixture {
	f := newFixture(t, key)
	for n := range 8 {
		outcome := []string{"passed", "failed"}[n%2]
		add(t, f.Site, shopRecord(n, 1, "a=passed b="+outcome+" c=passed d=skipped e="+outcome))
	}
	add(t, f.Site, shopRecord(4, 2, "f=failed"))
	first := func(h *history.History) ([]*model.Run, error) { return h.AllRuns[:1], nil }
	must(f.Remove(t.Context(), repo.Removal{Choose: first, Now: true}))
	return f
}

func (f fixture) clone() fixture {
	copied := newFixture(f.t, f.Key)
	must(0, os.CopyFS(copied.folder, os.DirFS(f.folder)))
	return copied
}

func (f fixture) path(name string) string { return filepath.Join(f.folder, f.Key.StoredName(name)) }

// lose deletes files with their script copies.
func (f fixture) lose(names ...string) {
	for _, name := range names {
		must(0, os.RemoveAll(f.path(name)))
		must(0, os.RemoveAll(f.path(name)+repo.CopySuffix))
	}
}

func (f fixture) flipBit(path string) {
	data := must(os.ReadFile(path))
	data[len(data)/2] ^= 1
	must(0, os.WriteFile(path, data, 0o600))
}

func (f fixture) snapshot() *repo.Snapshot {
	snapshot := must(f.Read(f.t.Context()))
	f.t.Cleanup(func() { _ = snapshot.Close() })
	return snapshot
}

// results has a line for each stored result, sorted.
func (f fixture) results() (lines []string) {
	h := read(f.t, f.Site)
	for record, err := range repo.Records(f.t.Context(), h, h.AllRuns, nil) {
		for _, r := range must(record, err).Results {
			lines = append(lines, fmt.Sprint(record.Key, " ", r.Test.Title, " ", r.Outcome, " ", r.DurationMs, " ", r.ErrorText()))
		}
	}
	slices.Sort(lines)
	return lines
}

// repair checks that a dry run says the same and changes nothing, and that the site is whole afterwards.
func (f fixture) repair(from ...*repo.Snapshot) repo.Repaired {
	f.t.Helper()
	before := contentsOf(f.t, f.folder)
	planned := must(f.Repair(f.t.Context(), repo.RepairOptions{From: from, DryRun: true}))
	if !maps.Equal(before, contentsOf(f.t, f.folder)) {
		f.t.Fatal("a dry run changed the site")
	}
	repaired := must(f.Repair(f.t.Context(), repo.RepairOptions{From: from}))
	same(f.t, "the dry run", planned, repaired)
	verify(f.t, f.Site)
	same(f.t, "a second repair", must(f.Repair(f.t.Context(), repo.RepairOptions{})), repo.Repaired{})
	return repaired
}

func same[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func inBothForms(t *testing.T, test func(t *testing.T, key *seal.Key)) {
	for name, key := range map[string]*seal.Key{"plain": nil, "encrypted": must(seal.ParseKey(seal.NewKey()))} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, key)
		})
	}
}

// oneOfEachKind gives the last live file of each kind.
func (f fixture) oneOfEachKind() map[string]history.File {
	files := map[string]history.File{}
	for _, file := range read(f.t, f.Site).Files() {
		kind, _, _ := strings.Cut(filepath.Base(file.Name), "-")
		files[kind] = file
	}
	kinds := []string{"details", "durations", "jobs", "outcomes", "removed", "runs", "tests", "totals"}
	same(f.t, "the kinds of file", slices.Sorted(maps.Keys(files)), kinds)
	return files
}

func TestRepairRestoresFilesAndScriptCopiesFromEachOther(t *testing.T) {
	inBothForms(t, func(t *testing.T, key *seal.Key) {
		f := newShop(t, key)
		want := f.results()
		files := f.oneOfEachKind()
		must(0, os.Remove(f.path(files["details"].Name)))
		f.flipBit(f.path(files["runs"].Name))
		f.flipBit(f.path(files["tests"].Name) + repo.CopySuffix)
		must(0, os.RemoveAll(filepath.Join(f.folder, "viewer")))
		_, err := f.Add(t.Context(), inputOf(shopRecord(9, 1, "a=passed")))
		if err == nil || !strings.Contains(err.Error(), "testlore repair") {
			t.Errorf("the error of add does not name repair: %v", err)
		}
		same(t, "losses", f.repair().Lost, nil)
		same(t, "the results", f.results(), want)
	})
}

func TestRepairKeepsAllThatIsIntact(t *testing.T) {
	inBothForms(t, func(t *testing.T, key *seal.Key) {
		whole := newShop(t, key)
		want := whole.results()
		wantRuns := read(t, whole.Site).AllRuns
		for kind, file := range whole.oneOfEachKind() {
			f := whole.clone()
			f.lose(file.Name)
			repaired := f.repair()
			if kind == "totals" {
				same(t, "the results without totals", f.results(), want)
				same(t, "losses without totals", repaired.Lost, nil)
			} else if len(repaired.Lost) != 1 || !strings.Contains(repaired.Lost[0], key.StoredName(file.Name)) {
				t.Errorf("without %s, the losses are %q", kind, repaired.Lost)
			}
			lostResults := map[string]int{"outcomes": file.Rows}[kind]
			same(t, "results without "+kind, len(f.results()), len(want)-lostResults)
			// A copy works each run out again from its jobs and results.
			copied := newFixture(t, key)
			must(copied.Add(t.Context(), repo.Input{Sources: []*history.History{read(t, f.Site)}}))
			for i, run := range read(t, f.Site).AllRuns {
				same(t, "counts without "+kind, run.Counts, wantRuns[i].Counts)
				same(t, "completeness without "+kind, run.Whole(), run.Results == wantRuns[i].Results)
				again := read(t, copied.Site).AllRuns[i]
				if wantRuns[i].Verdict == model.VerdictFailed && again.Verdict != model.VerdictFailed {
					t.Errorf("without %s, a copy of %s is %q", kind, run.ID, again.Verdict)
				}
			}
			add(t, f.Site, shopRecord(9, 1, "a=passed b=failed g=passed"))
			verify(t, f.Site)
		}
	})
}

func TestLostDurationsAndErrorsAreUnknown(t *testing.T) {
	f := newFixture(t, nil)
	add(t, f.Site, shopRecord(1, 1, "a=failed"), shopRecord(2, 1, "a=passed"))
	slice := read(t, f.Site).Segments[0].Slices[0]
	f.lose(slice.Details.Name, slice.Durations.Name)
	same(t, "losses", f.repair().Lost, []string{
		"the errors and earlier attempts in 1 run (run1), with " + slice.Details.Name + ".",
		"some or all of the tests' durations in 2 runs (run1, run2), with " + slice.Durations.Name + ".",
	})
	same(t, "results", f.results(), []string{"run1 a failed -1 ", "run2 a passed -1 "})
	same(t, "the reason", read(t, f.Site).AllRuns[0].Jobs[0].Omitted, model.OmittedLost)
}

func TestRepairTakesRunsFromABackupWithOtherFiles(t *testing.T) {
	whole := newShop(t, nil)
	want := whole.results()
	backup := newFixture(t, must(seal.ParseKey(seal.NewKey())))
	backup.Limits = repo.DefaultLimits
	must(backup.Add(t.Context(), repo.Input{Sources: []*history.History{read(t, whole.Site)}}))
	for kind, file := range whole.oneOfEachKind() {
		f := whole.clone()
		f.lose(file.Name)
		same(t, "losses without "+kind, f.repair(backup.snapshot()).Lost, nil)
		same(t, "results without "+kind, f.results(), want)
	}
}

func TestRepairSurvivesAnyLoss(t *testing.T) {
	whole := newShop(t, nil)
	files := read(t, whole.Site).Files()
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := whole.clone()
		left := map[string]bool{}
		for _, file := range files {
			left[file.Name] = true
		}
		for _, i := range random.Perm(len(files))[:1+int(seed)*(len(files)-1)/24] {
			f.lose(files[i].Name)
			left[files[i].Name] = false
		}
		intact := 0
		for _, file := range files {
			if left[file.Name] && strings.Contains(file.Name, "outcomes") {
				intact += file.Rows
			}
		}
		f.repair()
		same(t, fmt.Sprint("results with seed ", seed), len(f.results()), intact)
		add(t, f.Site, shopRecord(9, 1, "a=passed b=failed g=passed"))
		verify(t, f.Site)
	}
}

func TestRepairRebuildsTheManifest(t *testing.T) {
	inBothForms(t, func(t *testing.T, key *seal.Key) {
		whole := newShop(t, key)
		must(0, whole.Configure(t.Context(), func(m *history.Manifest) error {
			m.Settings.Errors = history.ErrorsNone
			return nil
		}))
		want := whole.results()
		h := read(t, whole.Site)
		for name, damage := range map[string]func(fixture){
			"with its script copy": func(f fixture) { f.lose(history.ManifestName) },
			"with its spare": func(f fixture) {
				must(0, os.Remove(f.path(history.ManifestName)))
				f.lose(h.Spare.Name)
			},
			"only its page": func(f fixture) { f.lose("index.html") },
			"renumbered": func(f fixture) {
				text := string(must(os.ReadFile(f.path(history.ManifestName))))
				text = strings.Replace(text, `"next_run":`, `"next_run":1`, 1)
				must(0, os.WriteFile(f.path(history.ManifestName), []byte(text), 0o600))
			},
			"cut short": func(f fixture) { must(0, os.Truncate(f.path(history.ManifestName), 100)) },
			"edited": func(f fixture) {
				text := string(must(os.ReadFile(f.path(history.ManifestName))))
				text = strings.NewReplacer("data/runs-", "data/ruins-", `"sealed":"`, `"sealed":"AAAA`).Replace(text)
				must(0, os.WriteFile(f.path(history.ManifestName), []byte(text), 0o600))
			},
		} {
			f := whole.clone()
			damage(f)
			same(t, "losses, "+name, f.repair().Lost, nil)
			same(t, "results, "+name, f.results(), want)
			same(t, "the next run, "+name, read(t, f.Site).NextRun, h.NextRun)
			must(os.Stat(f.path("index.html")))
			same(t, "settings, "+name, read(t, f.Site).Settings, h.Settings)
		}
	})
}

func TestRepairWithoutTheKeyChangesNothing(t *testing.T) {
	f := newShop(t, must(seal.ParseKey(seal.NewKey())))
	f.lose(history.ManifestName)
	before := contentsOf(t, f.folder)
	for want, key := range map[error]*seal.Key{seal.ErrNoKey: nil, seal.ErrWrongKey: must(seal.ParseKey(seal.NewKey()))} {
		f.Key = key
		if _, err := f.Repair(t.Context(), repo.RepairOptions{}); err == nil || !strings.Contains(err.Error(), want.Error()) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	same(t, "the site is unchanged", maps.Equal(before, contentsOf(t, f.folder)), true)
}

func TestReadersNameRepairForALostManifest(t *testing.T) {
	s, folder := folderSite(t)
	add(t, s, record("a", model.Job{}, "pays=passed"))
	add(t, s, record("b", model.Job{}, "pays=passed"))
	if err := os.Remove(filepath.Join(folder, history.ManifestName)); err != nil {
		t.Fatal(err)
	}
	_, readErr := s.Read(t.Context())
	_, verifyErr := s.Verify(t.Context())
	for _, err := range []error{readErr, verifyErr} {
		if err == nil || !strings.Contains(err.Error(), "testlore repair") {
			t.Errorf("the error is %v", err)
		}
	}
}
