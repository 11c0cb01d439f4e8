package publish

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

// project is a folder outside the checkout, whose PATH has only a few programs, and never Go.
type project struct {
	dir     string
	environ []string
}

func newProject(t *testing.T, programs ...string) project {
	tools := t.TempDir()
	for _, name := range append(programs, "sh") {
		must(t, os.Symlink(storetest.Program(t, name), filepath.Join(tools, name)))
	}
	p := project{dir: t.TempDir(), environ: []string{"PATH=" + tools, "HOME=" + t.TempDir()}}
	storetest.WriteFiles(t, p.dir, map[string]string{
		"package.json": "{}", "results/junit.xml": `<testsuite name="s"><testcase name="pays"><failure/></testcase></testsuite>`,
	})
	return p
}

func (p project) command(words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = p.dir
	cmd.Env = p.environ
	return cmd
}

// addsAndChecks does what people install testlore for.
func (p project) addsAndChecks(t *testing.T, version string, testlore ...string) {
	t.Helper()
	with := func(args ...string) *exec.Cmd { return p.command(slices.Concat(testlore, args)...) }
	contains(t, "the version", succeed(t, with("--version")).stdout, version)
	succeed(t, with("add", "results"))
	viewerOf(t, siteAt(t, filepath.Join(p.dir, "testlore-report")))
	equal(t, "the exit code of a red check", execute(with("check")).code, 1)
	piped := with("add", "-")
	piped.Stdin = strings.NewReader(`<testsuite name="s"><testcase name="pays"/></testsuite>`)
	contains(t, "an add from standard input", succeed(t, piped).stderr, "1 passed")
}

func checkNPM(t *testing.T, dist string) {
	p := newProject(t, "node")
	packages, err := filepath.Glob(filepath.Join(dist, "npm", "*.tgz"))
	must(t, err)
	equal(t, "npm packages", len(packages), 2)
	install := []string{storetest.Program(t, "npm"), "install", "--offline", "--no-audit", "--no-fund"}
	testlore := []string{storetest.Program(t, "npx"), "--offline", "testlore"}

	succeed(t, p.command(append(install, filepath.Join(dist, "npm", "testlore-1.2.3.tgz"))...))
	alone := execute(p.command(append(testlore, "runs")...))
	equal(t, "the exit code without the binary's package", alone.code, 2)
	contains(t, "the message", alone.stderr, "is missing. Install it")

	succeed(t, p.command(append(install, packages...)...))
	p.addsAndChecks(t, "v1.2.3", testlore...)
	lock, err := os.ReadFile(filepath.Join(p.dir, "package-lock.json"))
	must(t, err)
	lacks(t, "the lock file", string(lock), "hasInstallScript")
}

func checkWheel(t *testing.T, dist string) {
	p := newProject(t)
	environment := filepath.Join(p.dir, "venv")
	succeed(t, exec.Command(storetest.Program(t, "python3"), "-m", "venv", environment))
	pip := filepath.Join(environment, "bin", "pip")
	succeed(t, p.command(pip, "install", "--no-index", "--disable-pip-version-check",
		"--find-links", filepath.Join(dist, "wheels"), "testlore==1.2.3"))
	installed := filepath.Join(environment, "bin", "testlore")
	p.addsAndChecks(t, "v1.2.3", installed)

	succeed(t, p.command(pip, "uninstall", "--yes", "testlore"))
	if _, err := os.Stat(installed); err == nil {
		t.Error("pip did not find the binary in the wheel's record")
	}
}

// runStep runs a step of the action as a runner would at a ref, and gives its outputs.
func runStep(t *testing.T, id, server, ref, temp string, environ ...string) (outcome, map[string]string) {
	t.Helper()
	steps := readAction(t).Runs.Steps
	step := steps[slices.IndexFunc(steps, func(s actionStep) bool { return s.ID == id })]
	root, err := filepath.Abs(checkout)
	must(t, err)
	outputFile := filepath.Join(t.TempDir(), "output")
	cmd := exec.Command(storetest.Program(t, "bash"), "-e", "-c", step.Run)
	cmd.Env = append(os.Environ(),
		"GITHUB_ACTION_PATH="+root, "GITHUB_SERVER_URL="+server, "GITHUB_OUTPUT="+outputFile, "RUNNER_TEMP="+temp,
		"RUNNER_OS="+cmp.Or(map[string]string{"darwin": "macOS"}[runtime.GOOS], "Linux"),
		"RUNNER_ARCH="+cmp.Or(map[string]string{"arm64": "ARM64"}[runtime.GOARCH], "X64"))
	cmd.Env = append(cmd.Env, environ...)
	context := map[string]string{"${{ github.action_ref }}": ref, "${{ github.action_repository }}": "team/testlore"}
	for variable, expression := range step.Env {
		cmd.Env = append(cmd.Env, variable+"="+context[expression])
	}
	result := execute(cmd)
	outputs := map[string]string{}
	for line := range strings.SplitSeq(filesBelow(t, filepath.Dir(outputFile))["output"], "\n") {
		name, value, _ := strings.Cut(line, "=")
		outputs[name] = value
	}
	return result, outputs
}

func checkDownload(t *testing.T, dist string) {
	storetest.Program(t, "curl")
	var tampered, asked bool
	routes := http.NewServeMux()
	routes.HandleFunc("GET /team/testlore/releases/download/v1.2.3/{name}", func(w http.ResponseWriter, r *http.Request) {
		asked = true
		http.Redirect(w, r, "/assets/"+r.PathValue("name"), http.StatusFound)
	})
	routes.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		data, _ := os.ReadFile(filepath.Join(dist, r.PathValue("name")))
		if tampered && r.PathValue("name") != "SHA256SUMS" {
			data = append(data, 0)
		}
		_, _ = w.Write(data)
	})
	server := httptest.NewServer(routes)
	defer server.Close()

	for _, ref := range []string{"main", "v1", "v9.9.9"} {
		result, outputs := runStep(t, "release", server.URL, ref, t.TempDir())
		if result.code != 0 || outputs["binary"] != "" || asked {
			t.Errorf("at %s the action should go on to build, and got %+v and %v", ref, result, outputs)
		}
	}

	_, outputs := runStep(t, "release", server.URL, "v1.2.3", t.TempDir())
	newProject(t).addsAndChecks(t, "v1.2.3", outputs["binary"])

	tampered = true
	result, outputs := runStep(t, "release", server.URL, "v1.2.3", t.TempDir())
	if result.code == 0 || outputs["binary"] != "" || !strings.Contains(result.stdout, "does not have the sum") {
		t.Errorf("a changed archive gave %+v and %v", result, outputs)
	}
}

func TestActionBuildsItselfAwayFromARelease(t *testing.T) {
	t.Parallel()
	source, temp := t.TempDir(), t.TempDir()
	storetest.Git(t, source, "clone", "--branch=main", string(publishSource(t, "v0.0.1")), ".")
	inSource := "GITHUB_ACTION_PATH=" + source
	_, before := runStep(t, "source", "", "main", temp, inSource)
	result, _ := runStep(t, "build", "", "main", temp, inSource, "GOPROXY=off")
	if result.code != 0 {
		t.Fatalf("the build gave %+v", result)
	}
	newProject(t).addsAndChecks(t, "devel", before["binary"])
	_, after := runStep(t, "source", "", "main", temp, inSource)
	equal(t, "the cache's key after a build", after["key"], before["key"])
}
