package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/cli"
	"github.com/testlore/testlore/gen/internal/storetest"
)

// workflowJob is a job of a monorepo's workflow.
type workflowJob struct {
	id, python string // python is set in the matrix
	tests      []string
}

func (j workflowJob) name() string { return j.id + j.python }

var workflowJobs = []workflowJob{
	{"api", "3.12", []string{"login", "pays", "refunds", "ships"}},
	{"api", "3.13", []string{"login", "pays", "refunds", "ships"}},
	{"web", "", []string{"renders", "scrolls"}},
	{"e2e", "", []string{"checkout", "search", "upload"}},
}

// pipeline is one run of the workflow. Its maps are by job name.
type pipeline struct {
	about  string
	branch string
	// pull runs the head merged into main. It shares its head with the push before it.
	pull bool
	// failing is "TEST: ERROR", and retried a test that passed after a failure.
	failing, retried map[string]string
	// stopped is a job that ends at its failure.
	stopped string
	// red are the jobs that must fail. All others must pass.
	red []string
}

const connectionReset = "checkout: read ECONNRESET"

var story = []pipeline{
	{about: "green", branch: "main"},
	{about: "a retry", branch: "main", retried: map[string]string{"e2e": connectionReset}},
	{about: "green", branch: "main"},
	{about: "a retry", branch: "main", retried: map[string]string{"e2e": connectionReset}},
	{about: "the flake fails", branch: "main", failing: map[string]string{"e2e": connectionReset}},
	{about: "green", branch: "main"},
	{
		about: "the runner stops at the flake", branch: "quick", stopped: "e2e",
		failing: map[string]string{"e2e": connectionReset}, red: []string{"e2e"},
	},
	{
		about: "the flaky test has a regression", branch: "total",
		failing: map[string]string{"e2e": "checkout: expected 30 to equal 33"}, red: []string{"e2e"},
	},
	{
		about: "main breaks on one Python", branch: "main",
		failing: map[string]string{"api3.12": "pays: wrong total"}, red: []string{"api3.12"},
	},
	{about: "it stays broken", branch: "main", failing: map[string]string{"api3.12": "pays: wrong total"}},
	{about: "an older branch passes", branch: "docs"},
	{about: "its merge inherits", branch: "docs", pull: true, failing: map[string]string{"api3.12": "pays: wrong total"}},
	{
		about: "a branch breaks the other Python", branch: "round", pull: true, red: []string{"api3.13"},
		failing: map[string]string{"api3.12": "pays: wrong total", "api3.13": "pays: wrong total"},
	},
	{
		about: "a branch breaks the web", branch: "menu",
		failing: map[string]string{"web": "renders: no menu"}, red: []string{"web"},
	},
	{
		about: "failing twice is no excuse", branch: "menu", pull: true, red: []string{"web"},
		failing: map[string]string{"web": "renders: no menu", "api3.12": "pays: wrong total"},
	},
	{about: "main is still broken", branch: "main", failing: map[string]string{"api3.12": "pays: wrong total"}},
}

// report is the job's JUnit file, and its runner's exit code.
func (p pipeline) report(job workflowJob) (string, int) {
	failing, failure, _ := strings.Cut(p.failing[job.name()], ": ")
	retried, retry, _ := strings.Cut(p.retried[job.name()], ": ")
	var cases strings.Builder
	for _, test := range job.tests {
		body := map[string]string{
			failing: fmt.Sprintf(`<failure message=%q/>`, failure), retried: fmt.Sprintf(`<flakyFailure message=%q/>`, retry),
		}[test]
		fmt.Fprintf(&cases, `<testcase classname=%q name=%q>%s</testcase>`, job.id, test, body)
		if test == failing && p.stopped == job.name() {
			break
		}
	}
	return "<testsuite>" + cases.String() + "</testsuite>", min(len(failing), 1)
}

// environ is what GitHub gives a job of pipeline number n.
func (p pipeline) environ(t *testing.T, n int, job workflowJob) []string {
	commit := func(n int) string { return strings.Repeat(fmt.Sprintf("%02x", n+1), 20) }
	event := `{"repository": {"full_name": "team/shop", "default_branch": "main"}`
	if p.pull {
		head := n - 1
		if story[head].branch != p.branch {
			head = n + 100
		}
		event += fmt.Sprintf(`, "pull_request": {"number": %d, "head": {"sha": %q, "ref": %q}}`, n, commit(head), p.branch)
	}
	dir := t.TempDir()
	storetest.WriteFiles(t, dir, map[string]string{"event.json": event + "}"})
	environ := []string{
		"PATH=" + os.Getenv("PATH"), "GITHUB_REPOSITORY=team/shop", "GITHUB_WORKFLOW=CI", "GITHUB_RUN_ATTEMPT=1",
		fmt.Sprint("GITHUB_RUN_ID=", 100+n), "GITHUB_SHA=" + commit(n), "GITHUB_REF=refs/heads/" + p.branch,
		"GITHUB_EVENT_PATH=" + filepath.Join(dir, "event.json"), "GITHUB_JOB=" + job.id, "RUNNER_OS=Linux",
		fmt.Sprint("RUNNER_NAME=runner ", n, job.name()),
	}
	if job.python != "" {
		environ = append(environ, fmt.Sprintf(`TESTLORE_MATRIX={"python": %q}`, job.python))
	}
	return environ
}

func TestNoGreenJobFailsAndNoRegressionPasses(t *testing.T) {
	allow := []string{"--allow-flaky", "--allow-broken"}
	for _, recipe := range []string{"run", "add then check"} {
		t.Run(recipe, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			call := func(environ []string, args ...string) (int, string) {
				var out bytes.Buffer
				return cli.Main(t.Context(), args, cli.Env{Stdout: &out, Stderr: &out, Environ: environ, Dir: dir}), out.String()
			}
			for n, p := range story {
				want := func(name string, red bool, code int, output string) {
					if code > 1 || (code == 1) != red {
						t.Errorf("pipeline %d, %s: job %s ended with %d\n%s", n, p.about, name, code, output)
					}
				}
				for _, job := range workflowJobs {
					report, exitCode := p.report(job)
					storetest.WriteFiles(t, dir, map[string]string{"report.txt": report})
					environ := p.environ(t, n, job)
					gate := append([]string{"check"}, allow...)
					if recipe == "run" {
						script := fmt.Sprint("cat report.txt; exit ", exitCode)
						gate = slices.Concat([]string{"run", "--results=-"}, allow, []string{"--", "sh", "-c", script})
					} else if code, output := call(environ, "add", "report.txt"); code != 0 {
						t.Fatal(output)
					}
					code, output := call(environ, gate...)
					want(job.name(), slices.Contains(p.red, job.name()), code, output)
				}
				last := append([]string{"check", "--expect-job=api", "--expect-job=web", "--expect-job=e2e"}, allow...)
				code, output := call(p.environ(t, n, workflowJob{id: "gate"}), last...)
				want("gate", len(p.red) > 0, code, output)
			}
			if _, broken := call(nil, "broken", "--format=csv"); !strings.Contains(broken, ",pays,") {
				t.Errorf("broken lacks the test that main broke:\n%s", broken)
			}
		})
	}
}
