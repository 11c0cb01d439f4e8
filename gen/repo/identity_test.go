package repo_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/repo"
)

// serviceRun has a test of one name in each of some folders.
func serviceRun(n int, folders ...string) *model.Record {
	run := record(fmt.Sprint("r", n), model.Job{StartedAt: epoch.UnixMilli() + int64(n)*3_600_000}, "")
	for _, folder := range folders {
		test := &model.Test{File: "test_health.py", Title: "health", Path: folder + "/test_health.py"}
		run.Results = append(run.Results, model.Result{Test: test, AttemptCount: 1})
	}
	return run
}

// services gives each test's id, and whether it is quarantined, by its path.
func services(t *testing.T, site *repo.Site) (ids map[string]string, quarantined []string) {
	t.Helper()
	h := read(t, site)
	catalogue := must(h.Catalogue(t.Context()))
	ids = map[string]string{}
	for test, entry := range catalogue.Tests {
		if ids[entry.Path] != "" {
			t.Errorf("%s has two histories", entry.Path)
		}
		ids[entry.Path] = entry.ID
		if h.QuarantineOf(catalogue, int32(test), 0) != nil {
			quarantined = append(quarantined, entry.Path)
		}
	}
	return ids, quarantined
}

func quarantine(t *testing.T, site *repo.Site, folder string) {
	t.Helper()
	ids, _ := services(t, site)
	err := site.Configure(t.Context(), func(m *history.Manifest) error {
		m.SetQuarantine(history.Quarantine{Test: ids[folder+"/test_health.py"], Until: math.MaxInt64})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func removeRun(t *testing.T, site *repo.Site, id string) {
	t.Helper()
	must(site.Remove(t.Context(), repo.Removal{Choose: func(h *history.History) ([]*model.Run, error) {
		return slices.DeleteFunc(slices.Clone(h.AllRuns), func(run *model.Run) bool { return run.ID != id }), nil
	}}))
}

func TestARemovedTestLeavesNeitherIDNorQuarantineToAnotherFolder(t *testing.T) {
	site, _ := folderSite(t)
	add(t, site, serviceRun(1, "a", "b"), serviceRun(2, "b"))
	before, _ := services(t, site)
	quarantine(t, site, "a")
	removeRun(t, site, "r1")
	add(t, site, serviceRun(3, "b", "c"))
	ids, quarantined := services(t, site)
	same(t, "b's id", ids["b/test_health.py"], before["b/test_health.py"])
	same(t, "quarantined", quarantined, nil)

	add(t, site, serviceRun(4, "a"))
	_, quarantined = services(t, site)
	same(t, "quarantined once a is back", quarantined, []string{"a/test_health.py"})
}

func TestACopyFollowsTestsByTheirFolders(t *testing.T) {
	for _, order := range [][]string{{"a"}, {"a", "b"}, {"b", "a"}} {
		site, _ := folderSite(t)
		other, _ := folderSite(t)
		add(t, site, serviceRun(1, order...))
		add(t, other, serviceRun(2, "b", "a"))
		quarantine(t, other, "b")
		must(site.Add(t.Context(), repo.Input{Sources: []*history.History{read(t, other)}}))
		ids, quarantined := services(t, site)
		same(t, fmt.Sprint("tests after ", order), len(ids), 2)
		same(t, fmt.Sprint("quarantined after ", order), quarantined, []string{"b/test_health.py"})
		verify(t, site)
	}
}

func TestTagsReturnToThoseOfTheLatestRunThatIsLeft(t *testing.T) {
	site, _ := folderSite(t)
	for i, tag := range []string{"x", "y", "x"} {
		run := serviceRun(i+1, "a")
		run.Results[0].Test.Tags = []string{tag}
		add(t, site, run)
	}
	removeRun(t, site, "r3")
	same(t, "tags", must(read(t, site).Catalogue(t.Context())).Tests[0].TagLines, "y")
}
