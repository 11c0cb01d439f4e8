// Package corpus lists, for tests, real result files and their right counts.
// The files are not ours to ship: they lie in the folder that TESTLORE_CORPUS names.
package corpus

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/model"
)

// Case is a file or folder and what adding it should give.
type Case struct {
	Name, Path string
	Refused    bool
	want       map[string]int
}

// Root is the corpus's folder. Without one it skips the test, or fails it where CI is true.
func Root(t *testing.T) string {
	t.Helper()
	const missing = "TESTLORE_CORPUS is not set: it names the folder of real result files that this test reads"
	root := os.Getenv("TESTLORE_CORPUS")
	if root == "" && os.Getenv("CI") == "true" {
		t.Fatal(missing)
	}
	if root == "" {
		t.Skip(missing)
	}
	return root
}

// Cases reads the tables of expected counts.
func Cases(t *testing.T) []Case {
	t.Helper()
	root := Root(t)
	var cases []Case
	for _, folder := range []string{"archives", "results", "more"} {
		table, err := os.ReadFile(filepath.Join(root, folder, "expected.tsv"))
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.TrimSpace(string(table)), "\n")
		header := strings.Split(lines[0], "\t")
		for _, line := range lines[1:] {
			cells := strings.Split(line, "\t")
			c := Case{Name: folder + "/" + cells[0], Path: filepath.Join(root, folder, cells[0]), want: map[string]int{}}
			for i, cell := range cells {
				if n, err := strconv.Atoi(cell); err == nil {
					c.want[header[i]] = n
				}
			}
			c.Refused = len(c.want) == 0
			c.readNote(cells[len(cells)-1])
			cases = append(cases, c)
		}
	}
	return cases
}

// readNote applies what a case's note says about its columns.
func (c *Case) readNote(note string) {
	numbers := func(pattern string) (found []int) {
		for _, digits := range regexp.MustCompile(pattern).FindStringSubmatch(note) {
			if n, err := strconv.Atoi(digits); err == nil {
				found = append(found, n)
			}
		}
		return found
	}
	if _, ok := c.want["runs"]; !ok {
		c.want["runs"] = append(numbers(`runs=(\d+)`), 1)[0]
	}
	// The column counts FitNesse's files; a page that ran in a suite is no run of its own.
	if n := numbers(`(\d+) suite, \d+ test \((\d+) in no suite`); n != nil {
		c.want["runs"] = n[0] + n[1]
	}
	// CTRF's pending and other are skips.
	if n := numbers(`pending (\d+), other (\d+)`); n != nil {
		c.want["skipped"] += n[0] + n[1]
	}
	// CTRF counts a timeout among its failures.
	if strings.HasPrefix(c.Name, "archives/ctrf/") {
		c.want["failed"] -= c.want["timedOut"]
	}
}

// Check compares what was read with the case's counts.
func (c *Case) Check(t *testing.T, runs int, counts model.Counts) {
	t.Helper()
	got := map[string]int{
		"runs": runs, "tests": counts.Total, "passed": counts.Passed, "failed": counts.Failed, "skipped": counts.Skipped,
		"timedOut": counts.TimedOut, "interrupted": counts.Interrupted, "flaky": counts.Flaky,
	}
	_, apart := c.want["timedOut"]
	if !apart {
		got["failed"] = counts.Failing()
	}
	for column, want := range c.want {
		if got[column] != want {
			t.Errorf("%s: got %d, want %d", column, got[column], want)
		}
	}
}
