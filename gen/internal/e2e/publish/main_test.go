package publish

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/testlore/testlore/gen/internal/s3test"
	"github.com/testlore/testlore/gen/internal/storetest"
)

const checkout = "../../../.."

var (
	binary  string
	seaweed s3test.Shared
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "testlore-publish-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	defer seaweed.Stop()
	binary = filepath.Join(dir, "testlore")
	build := exec.Command("go", "build", "-trimpath", "-o", binary, "./gen/cmd/testlore")
	build.Dir, build.Env = checkout, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	// Many of these tests wait for a server or a lock, so more run at once than there are processors.
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, what, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%s lacks %q:\n%s", what, part, text)
	}
}

// outcome is how a process ended.
type outcome struct {
	code           int // -1 if it was killed or did not start
	stdout, stderr string
}

func execute(cmd *exec.Cmd) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return outcome{code: -1, stderr: err.Error()}
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func succeed(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	result := execute(cmd)
	if result.code != 0 {
		t.Fatalf("%s: exit %d\n%s%s", cmd, result.code, result.stdout, result.stderr)
	}
	return result
}

// site is a location, and what a process needs to reach it.
type site struct {
	location string
	environ  []string
	dir      string
}

func siteAt(t *testing.T, location string, environ ...string) site {
	return site{location, append(storetest.Environ(t), environ...), t.TempDir()}
}

func (s site) with(environ ...string) site {
	s.environ = slices.Concat(s.environ, environ)
	return s
}

func (s site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = s.dir, s.with("TESTLORE_SITE="+s.location).environ
	return cmd
}

func (s site) run(t *testing.T, args ...string) outcome {
	t.Helper()
	return succeed(t, s.command(args...))
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

type runRow struct {
	ID            string
	Total, Failed int
}

func (s site) runs(t *testing.T) []runRow {
	t.Helper()
	return decode[[]runRow](t, s.run(t, "runs", "--format=json").stdout)
}

// totals verifies the site, and gives the totals of every test, which tell one history from another.
func (s site) totals(t *testing.T) string {
	t.Helper()
	s.run(t, "verify")
	return s.run(t, "tests", "--format=csv").stdout
}

const errorText = "expected the tax to be 19"

// firstStart is recent, because add takes old results in a CI job for a backfill and not for that job's run.
var firstStart = time.Now().UTC().Add(-10 * time.Minute)

// junit is a report of one suite, whose first test fails. Reports of later numbers began later.
func junit(suite string, number, tests int) string {
	var report strings.Builder
	noise := rand.New(rand.NewPCG(uint64(number), 0))
	started := firstStart.Add(time.Duration(number) * time.Second)
	fmt.Fprintf(&report, `<testsuite name=%q timestamp=%q>`, suite, started.Format(time.RFC3339))
	for i := range tests {
		fmt.Fprintf(&report, `<testcase classname=%q name="test %d" time="%.3f">`, suite, i, float64(1+i%20)*(0.1+0.03*noise.Float64()))
		if i == 0 {
			fmt.Fprintf(&report, `<failure message=%q/>`, errorText)
		}
		report.WriteString("</testcase>\n")
	}
	return report.String() + "</testsuite>"
}

func resultFile(t *testing.T, report string) string {
	dir := t.TempDir()
	storetest.WriteFiles(t, dir, map[string]string{"junit.xml": report})
	return filepath.Join(dir, "junit.xml")
}

// addRuns adds the runs of the numbers from first to last, in one call.
func (s site) addRuns(t *testing.T, first, last, tests int) outcome {
	t.Helper()
	args := []string{"add", "--each"}
	for number := first; number <= last; number++ {
		args = append(args, resultFile(t, junit("shop", number, tests)))
	}
	return s.run(t, args...)
}

// filesBelow maps the names of a folder's files to their content.
func filesBelow(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}
