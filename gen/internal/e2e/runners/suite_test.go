//go:build unix

package runners

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/testlore/testlore/gen/internal/release/npm"
	"github.com/testlore/testlore/gen/internal/storetest"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "testlore-runners-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "testlore")
	build := exec.Command("go", "build", "-trimpath", "-o", binary, "../../../cmd/testlore")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	m.Run()
}

var installPackages = sync.OnceValues(func() (string, error) { return npm.Install(context.Background(), "testdata") })

// runnerPrograms is the folder with pytest and Node.js 24, which .ci/run installs.
func runnerPrograms(t *testing.T) string {
	cache, _ := os.UserCacheDir()
	folder := cmp.Or(os.Getenv("TESTLORE_RUNNERS"), filepath.Join(cache, "testlore", "runners", "env", "bin"))
	storetest.Program(t, filepath.Join(folder, "pytest"))
	storetest.Program(t, filepath.Join(folder, "node"))
	return folder
}

// suite is one scenario of one runner, in the folder app of a new repository.
type suite struct {
	*testing.T
	runner
	scenario     string
	root, folder string
	sources      string // the text of the scenario's own files
	environ      []string
}

func newSuite(t *testing.T, r runner, scenario string) *suite {
	s := &suite{T: t, runner: r, scenario: scenario, root: t.TempDir()}
	s.folder = filepath.Join(s.root, "app")
	programs := runnerPrograms(t)
	archive, err := txtar.ParseFile(filepath.Join("testdata", r.archive+".txtar"))
	s.must(err)
	for _, file := range archive.Files {
		folder, name, _ := strings.Cut(file.Name, "/")
		switch {
		case folder == scenario:
			s.write(name, string(file.Data))
			s.sources += string(file.Data)
		case !slices.Contains(scenarios, folder):
			s.write(file.Name, string(file.Data))
		}
	}
	packages, err := installPackages()
	s.must(err)
	s.must(os.Symlink(filepath.Join(packages, "node_modules"), filepath.Join(s.folder, "node_modules")))
	storetest.Git(t, s.root, "init", "--quiet")

	goCache, err := goCache()
	s.must(err)
	s.environ = append(storetest.Environ(t),
		"PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"), "TMPDIR="+t.TempDir(), "NO_COLOR=1",
		"GOCACHE="+strings.TrimSpace(string(goCache)), "GOTOOLCHAIN=local", "GOPROXY=off", "GOFLAGS=-buildvcs=false",
		"npm_config_offline=true", "npm_config_update_notifier=false", "PLAYWRIGHT_JSON_OUTPUT_NAME=results.json")
	return s
}

var goCache = sync.OnceValues(exec.Command("go", "env", "GOCACHE").Output)

func (s *suite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *suite) write(name, content string) {
	storetest.WriteFiles(s.T, s.folder, map[string]string{name: content})
}

func (s *suite) commandLine() string {
	return strings.TrimSpace(s.command + " " + s.options[s.scenario])
}

func (s *suite) resultFile() string {
	if s.results == "-" {
		return "results.jsonl"
	}
	return s.results
}

func justNow() string { return time.Now().UTC().Format(time.RFC3339Nano) }

// outcome is how a process ended.
type outcome struct {
	code           int
	stdout, stderr string
}

func (o outcome) output() string { return o.stdout + o.stderr }

// execute runs a program. It calls meanwhile, if set, once that has started.
func (s *suite) execute(dir string, words []string, meanwhile func(*os.Process)) outcome {
	var stdout, stderr bytes.Buffer
	command := exec.Command(words[0], words[1:]...)
	command.Dir = dir
	command.Env = s.environ
	command.Stdout = &stdout
	command.Stderr = &stderr
	command.WaitDelay = time.Second
	s.must(command.Start())
	if meanwhile != nil {
		meanwhile(command.Process)
	}
	_ = command.Wait() // the state has the exit code
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (s *suite) shell(dir, line string) outcome {
	return s.execute(dir, []string{"sh", "-c", line}, nil)
}

func (s *suite) testlore(args ...string) outcome {
	return s.execute(s.folder, append([]string{binary}, args...), nil)
}

func (s *suite) runThroughTestlore(site, command string, flags ...string) outcome {
	words := []string{binary, "run", "--site=../" + site, "--results=" + s.results}
	words = slices.Concat(words, flags, []string{"--"}, strings.Fields(command))
	if s.scenario == interrupt {
		return s.execute(s.folder, words, s.interruptWhenWaiting)
	}
	return s.execute(s.folder, words, nil)
}

// interruptWhenWaiting signals testlore alone, as a CI service does, once the suite's slow test has begun.
func (s *suite) interruptWhenWaiting(testlore *os.Process) {
	const step, patience = 50 * time.Millisecond, 3 * time.Minute
	for waited := time.Duration(0); waited < patience; waited += step {
		if _, err := os.Stat(filepath.Join(s.folder, "waiting")); err == nil {
			break
		}
		time.Sleep(step)
	}
	time.Sleep(10 * step) // for the runner's main process to hear of it
	s.must(testlore.Signal(os.Interrupt))
}

func (s *suite) wantVerdict(what string, got outcome, green bool) {
	s.Helper()
	want := 1
	if green {
		want = 0
	}
	if got.code != want {
		s.Errorf("%s: exit code %d, want %d\n%s", what, got.code, want, got.output())
	}
}

// storedRun is the output of testlore show.
type storedRun struct {
	Passed, Failed, Skipped, Flaky, Interrupted int
	ExitCode                                    *int `json:"exit_code"`
	Repeat                                      struct{ All, Failures string }
}

func (r storedRun) counts() counts {
	return counts{r.Passed, r.Failed + r.Interrupted, r.Skipped, r.Flaky}
}

func (s *suite) show(site string) (run storedRun) {
	s.Helper()
	shown := s.testlore("show", "--site=../"+site, "--format=json")
	if err := json.Unmarshal([]byte(shown.stdout), &run); err != nil {
		s.Fatalf("show: %v\n%s", err, shown.output())
	}
	return run
}
