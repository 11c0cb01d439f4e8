package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/gen/cli"
)

// reportedCase is a folder of testdata/cases, each of which follows a real runner's output.
type reportedCase struct {
	folder string
	// runs are the paths to add, one call each. By default it is the whole folder.
	runs []string
	// latest is the last run's verdict and its counts: passed, of them flaky, failed, skipped.
	latest string
	// tests is how many the history has.
	tests int
	// broken and flaky are the titles on those lists, if the case is about them. Check names the broken ones.
	broken, flaky []string
	// refusal is part of what add must say as it fails.
	refusal string
}

var reportedCases = []reportedCase{
	{folder: "node-same-name", latest: "failed 1 0 1 0", tests: 1},
	{folder: "go-count", latest: "failed 2 1 0 0", tests: 2, flaky: []string{"TestWobbly"}},
	{folder: "ctest-missing-binary", latest: "failed 1 0 1 0", tests: 2},
	{folder: "cucumber-undefined", runs: []string{"junit.xml"}, latest: "failed 1 0 1 0", tests: 2},
	{folder: "cucumber-undefined", runs: []string{"results.json"}, latest: "failed 1 0 1 0", tests: 2},
	{folder: "pytest-interrupted", latest: "stopped 1 0 0 0", tests: 1},
	{folder: "junit-totals-only", runs: []string{"totals.xml"}, latest: "failed 2 0 2 1"},
	{folder: "junit-totals-only", latest: "failed 3 0 2 1", tests: 1},
	{folder: "unread-format", latest: " 1 0 0 0", tests: 1, refusal: "open-test-report.xml: it is a test report"},
	{folder: "gradle-cached-module", runs: []string{"local/b1", "local/b2"}, latest: "failed 1 0 1 0", tests: 2},

	{folder: "todo-failure", runs: []string{"catch2.xml"}, latest: "passed 1 0 0 1", tests: 2},
	{folder: "todo-failure", runs: []string{"node.xml"}, latest: "passed 1 0 0 1", tests: 2},
	{folder: "flank-flaky-attr", latest: "passed 2 1 0 0", tests: 2},

	{folder: "pytest-rerunfailures", latest: "failed 2 1 1 0", tests: 3},
	{folder: "testng-retry-skipped", latest: "passed 1 1 0 0", tests: 1},
	{folder: "testng-folder-twice", latest: "failed 2 0 1 0", tests: 3},
	{folder: "pytest-fail-and-teardown", latest: "failed 1 0 1 0", tests: 2},
	{folder: "go-parent-tests", latest: "failed 1 0 3 0", tests: 4, broken: []string{"TestCart/eu/vat"}},
	{folder: "legacy-encodings", runs: []string{"declared.xml"}, latest: "passed 1 0 0 0", tests: 1},
	{folder: "legacy-encodings", runs: []string{"junit.xml"}, latest: "failed 1 0 1 0", tests: 2},

	{folder: "karma-browser-version", runs: []string{"r1.xml", "r2.xml"}, latest: "failed 0 0 1 0", tests: 1},
	{folder: "ginkgo-labels", runs: []string{"r1.xml", "r2.xml"}, latest: "passed 1 0 0 0", tests: 1},
	{folder: "jest-junit-first-describe", runs: []string{"r1.xml", "r2.xml"}, latest: "passed 3 0 0 0", tests: 3},
	{folder: "phpunit-wrapper-suite", runs: []string{"r1.xml", "r2.xml"}, latest: "passed 1 0 0 0", tests: 1},
	{folder: "allure-param-id", runs: []string{"r1", "r2"}, latest: "passed 1 0 0 0", tests: 1},
	{
		folder: "mocha-hook-title", runs: []string{"r1.xml", "r2.xml"}, latest: "failed 1 0 1 0", tests: 3,
		broken: []string{"adds"},
	},
	{folder: "mocha-hook-title", runs: []string{"r1.xml", "r2.xml", "r3.xml"}, latest: "passed 3 0 0 0", tests: 3},
	{folder: "trx-two-frameworks", latest: "failed 3 0 1 0", tests: 4},
}

func TestReportedCases(t *testing.T) {
	for _, c := range reportedCases {
		t.Run(c.folder, func(t *testing.T) {
			t.Parallel()
			site := newCaseSite(t, c.folder)
			runs := c.runs
			if runs == nil {
				runs = []string{"."}
			}
			for _, path := range runs {
				code, _, stderr := site.run("add", path)
				if (code != 0) != (c.refusal != "") || !strings.Contains(stderr, c.refusal) {
					t.Fatalf("add %s exited with %d: %s", path, code, stderr)
				}
			}
			stored := site.list("runs")
			if len(stored) != len(runs) || stored[0].summary() != c.latest {
				t.Errorf("the runs are %+v, want %d, the latest %q", stored, len(runs), c.latest)
			}
			if tests := site.list("tests"); len(tests) != c.tests {
				t.Errorf("the tests are %+v, want %d", tests, c.tests)
			}
			code, stdout, _ := site.run("check", "--format", "json")
			if (code == 0) != strings.HasPrefix(c.latest, "passed") {
				t.Errorf("check exited with %d: %s", code, stdout)
			}
			if c.broken != nil {
				var verdict struct{ Failures []caseRow }
				if err := json.Unmarshal([]byte(stdout), &verdict); err != nil {
					t.Fatal(err)
				}
				wantTitles(t, verdict.Failures, c.broken)
				wantTitles(t, site.list("broken"), c.broken)
			}
			if c.flaky != nil {
				wantTitles(t, site.list("flaky"), c.flaky)
			}
		})
	}
}

// caseSite is a new site beside a copy of a case, in no work tree.
type caseSite struct {
	t         *testing.T
	dir, site string
}

func newCaseSite(t *testing.T, folder string) caseSite {
	s := caseSite{t: t, dir: t.TempDir(), site: filepath.Join(t.TempDir(), "site")}
	if err := os.CopyFS(s.dir, os.DirFS(filepath.Join("../../testdata/cases", folder))); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s caseSite) run(args ...string) (code int, stdout, stderr string) {
	var out, diagnostics bytes.Buffer
	env := cli.Env{Stdout: &out, Stderr: &diagnostics, Environ: []string{"TZ=UTC"}, Dir: s.dir}
	code = cli.Main(context.Background(), append(args, "--site", s.site), env)
	return code, out.String(), diagnostics.String()
}

// caseRow is a row of any list.
type caseRow struct {
	Title, Verdict                 string
	Passed, Flaky, Failed, Skipped int
}

func (r caseRow) summary() string {
	return fmt.Sprintf("%s %d %d %d %d", r.Verdict, r.Passed, r.Flaky, r.Failed, r.Skipped)
}

func (s caseSite) list(command string) []caseRow {
	s.t.Helper()
	code, stdout, stderr := s.run(command, "--format", "json")
	var rows []caseRow
	if err := json.Unmarshal([]byte(stdout), &rows); err != nil || code != 0 {
		s.t.Fatalf("%s exited with %d: %v\n%s%s", command, code, err, stdout, stderr)
	}
	return rows
}

func wantTitles(t *testing.T, rows []caseRow, want []string) {
	t.Helper()
	var titles []string
	for _, row := range rows {
		titles = append(titles, row.Title)
	}
	slices.Sort(titles)
	if diff := cmp.Diff(want, titles); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
