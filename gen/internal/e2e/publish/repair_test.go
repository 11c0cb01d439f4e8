package publish

import (
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/store"
)

// tamper changes a site's files as another program would.
func (s site) tamper(t *testing.T, change store.Change) {
	t.Helper()
	state := s.open(t, store.ForWriting)
	must(t, state.Commit(t.Context(), change))
	must(t, state.Close())
}

func TestRepairFindsFilesInTheBranchsHistory(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"plain": "", "encrypted": siteKey} {
		t.Run(name, func(t *testing.T) {
			s := newBranch(t).withKey(key)
			s.addRuns(t, 0, 1, 5)
			want := s.totals(t)
			var data []string
			for name := range s.storedFiles(t) {
				if strings.HasPrefix(name, "data/") {
					data = append(data, name)
				}
			}
			slices.Sort(data)
			s.tamper(t, store.Change{Files: []store.File{{Name: data[0], Data: []byte("damaged")}}})
			s.tamper(t, store.Change{Delete: append(data[1:], "manifest.json")})
			contains(t, "the refusal", execute(s.command("prune", "--all")).stderr, "testlore repair")

			repaired := s.run(t, "repair")
			contains(t, "the report", repaired.stdout, "from the branch's history")
			lacks(t, "the report", repaired.stdout, "Lost")
			equal(t, "the history", s.totals(t), want)
		})
	}
}

func TestRepairRebuildsALostManifestOnEachStore(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, s site) {
		s.addRuns(t, 0, 1, 5)
		s.run(t, "rm", "latest")
		want := s.totals(t)
		s.tamper(t, store.Change{Delete: []string{"manifest.json", "manifest.json.js"}})
		refused := execute(s.command("add", resultFile(t, junit("shop", 2, 5))))
		contains(t, "the refusal", refused.stderr, "testlore repair")
		s.run(t, "repair")
		equal(t, "the history", s.totals(t), want)
	})
}

func TestALostFirstManifestIsNoNewSite(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, s site) {
		s = s.withKey(siteKey)
		s.addRuns(t, 0, 0, 5)
		s.tamper(t, store.Change{Delete: []string{"manifest.json", "manifest.json.js"}})
		add := []string{"add", resultFile(t, junit("shop", 1, 5))}
		for _, args := range [][]string{{"runs"}, add} {
			contains(t, "the error of "+args[0], execute(s.command(args...)).stderr, "testlore repair")
		}
		s.run(t, "repair")
		s.run(t, add...)
		equal(t, "runs", len(s.runs(t)), 2)
	})
}
