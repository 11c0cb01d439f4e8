package triage_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
)

func TestComparisons(t *testing.T) {
	mostSlow := map[string]int{}
	for i := range 24 {
		mostSlow[fmt.Sprint("t", i)] = 1
	}
	for name, c := range map[string]struct {
		stream drawn
		want   string
	}{
		"added and removed":     {drawn{tests: []string{"a P-", "b -P", "c PP"}}, "added 1, removed 1"},
		"a job did not run":     {drawn{tests: []string{"A:a F-", "B:b PP"}}, "not_compared 1"},
		"a job was renamed":     {drawn{tests: []string{"A:a P-", "A:b P-", "B:b -P"}}, "removed 1"},
		"another job passed it": {drawn{tests: []string{"A:a F-", "B:a PP"}}, "not_compared 1"},
		"a file does not load": {
			drawn{tests: []string{"a P-", "unloaded -F"}}, "newly_failing 1, not_compared 1; 1 test newly failing",
		},
		"a file loads again": {drawn{tests: []string{"a -P", "unloaded F-"}}, "fixed 1, not_compared 1; 1 test fixed"},
		"two errors": {
			drawn{tests: []string{"x/a PG", "x/b PF", "y/b PF"}},
			"newly_failing 3; 2 tests newly failing; 1 test newly failing, only on x",
		},
		"most tests slowed": {
			drawn{tests: many(40, "t", "PP"), slowFrom: mostSlow},
			"slower 24; 24 tests 9.0x slower, most tests slowed at once: the machine, or code that they share",
		},
	} {
		h := historyOf(t, c.stream)
		comparison := must(selection(h, query.Filter{}).Compare(t.Context(), h.AllRuns[0], h.AllRuns[1], triage.SignatureOf))
		var counts []string
		for _, difference := range query.Differences {
			if comparison.Count(difference) > 0 {
				counts = append(counts, fmt.Sprint(difference, " ", comparison.Count(difference)))
			}
		}
		lines := []string{strings.Join(counts, ", ")}
		for _, change := range triage.ChangesIn(comparison) {
			lines = append(lines, change.Headline())
		}
		got := strings.Join(lines, "; ")
		if got != c.want || comparison.Identical && c.want == "not_compared 1" {
			t.Errorf("%s: got %q, identical %t, want %q", name, got, comparison.Identical, c.want)
		}
	}
}

func TestARenameInSeveralStreamsIsListedOnce(t *testing.T) {
	tests := append(many(5, "other", "PPPP"), "adds-an-item-to-the-cart PP--", "adds-an-item-to-the-cart! --PP")
	h := historyOf(t, drawn{name: "linux", tests: tests}, drawn{name: "windows", tests: tests})
	renames := must(triage.Open(query.Select(h, query.Filter{}, h.UpdatedAt)).Renames(t.Context()))
	if len(renames) != 1 {
		t.Errorf("got %d renames", len(renames))
	}
}
