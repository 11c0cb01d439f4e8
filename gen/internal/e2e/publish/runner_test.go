package publish

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/testlore/testlore/gen/internal/storetest"
)

// action is the part of action.yml that the tests act on.
type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

type actionStep struct {
	ID    string            `yaml:",omitempty"`
	If    string            `yaml:",omitempty"`
	Uses  string            `yaml:",omitempty"`
	Shell string            `yaml:",omitempty"`
	Run   string            `yaml:",omitempty"`
	Env   map[string]string `yaml:",omitempty"`
	With  map[string]string `yaml:",omitempty"`
}

func readAction(t *testing.T) (a action) {
	must(t, yaml.Unmarshal([]byte(projectFile(t, "action.yml")), &a))
	return a
}

type artifact struct {
	ID          int    `json:"id"`
	Name        string `json:"name"`
	Expired     bool   `json:"expired"`
	WorkflowRun struct {
		Repository     int `json:"repository_id"`
		HeadRepository int `json:"head_repository_id"`
	} `json:"workflow_run"`
	zip []byte
}

// gitHub stands in for a repository's artifact API, and runs the action's script as a runner would.
type gitHub struct {
	api       string
	server    string
	runs      int
	mutex     sync.Mutex
	artifacts []*artifact
	downloads int

	// These apply to the next jobs: more variables, what a checkout does, and the cache of a failed attempt.
	environ []string
	prepare func(workspace string)
	cache   fs.FS
}

func newGitHub(t *testing.T) *gitHub {
	g := &gitHub{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /repos/team/shop/actions/artifacts", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		newestFirst := append([]*artifact{}, g.artifacts...)
		slices.Reverse(newestFirst)
		_ = json.NewEncoder(w).Encode(map[string][]*artifact{"artifacts": newestFirst[min((page-1)*size, len(newestFirst)):min(page*size, len(newestFirst))]})
	})
	routes.HandleFunc("GET /repos/team/shop/actions/artifacts/{id}/zip", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		g.downloads++
		_, _ = w.Write(g.artifacts[id-1].zip)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		if r.Header.Get("Authorization") != "Bearer "+password {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	g.api, g.server = server.URL, server.URL
	return g
}

func (g *gitHub) store(name string, content []byte) *artifact {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.artifacts = append(g.artifacts, &artifact{ID: len(g.artifacts) + 1, Name: name, zip: content})
	return g.artifacts[len(g.artifacts)-1]
}

// upload does what the action's last step asks of actions/upload-artifact.
func (g *gitHub) upload(t *testing.T, j job) *artifact {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	must(t, archive.AddFS(os.DirFS(j.outputs["folder"])))
	must(t, archive.Close())
	return g.store(j.outputs["artifact"], packed.Bytes())
}

type job struct {
	outcome
	workspace, temp string
	summary         string
	outputs         map[string]string
}

// reference finds the name of an input, or else the expression, such as toJSON(matrix).
var reference = regexp.MustCompile(`^\$\{\{ (?:inputs\.)?(\S+)`)

// run starts a new workflow run, with a report in results/ of a fresh workspace.
func (g *gitHub) run(t *testing.T, report string, inputs map[string]string) job {
	g.runs++
	return g.runJob(t, report, inputs)
}

// runJob is one more job of the latest workflow run.
func (g *gitHub) runJob(t *testing.T, report string, inputs map[string]string) job {
	t.Helper()
	for _, program := range []string{"curl", "jq", "unzip"} {
		storetest.Program(t, program)
	}
	root, err := filepath.Abs(checkout)
	must(t, err)
	j, temp := job{workspace: t.TempDir(), outputs: map[string]string{}}, t.TempDir()
	storetest.WriteFiles(t, j.workspace, map[string]string{"results/junit.xml": report})
	j.temp = temp
	if g.prepare != nil {
		g.prepare(j.workspace)
	}
	if g.cache != nil {
		must(t, os.CopyFS(filepath.Join(temp, "testlore-failed-attempt"), g.cache))
	}
	a := readAction(t)
	step := a.Runs.Steps[slices.IndexFunc(a.Runs.Steps, func(s actionStep) bool { return s.ID == "report" })]
	cmd := exec.Command(storetest.Program(t, "bash"), "-e", "-c", step.Run)
	cmd.Dir, cmd.Env = j.workspace, append(storetest.Environ(t),
		"GITHUB_ACTIONS=true", "GITHUB_ACTION_PATH="+root, "GITHUB_API_URL="+g.api, "GITHUB_SERVER_URL="+g.server, "GITHUB_REPOSITORY=team/shop",
		fmt.Sprint("GITHUB_RUN_ID=", g.runs), "GITHUB_RUN_ATTEMPT=1", "GITHUB_WORKFLOW=CI", "GITHUB_JOB=test", "GITHUB_REF=refs/heads/main",
		"RUNNER_TEMP="+temp, "GITHUB_OUTPUT="+filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(temp, "summary"))
	cmd.Env = append(cmd.Env, g.environ...)
	usual := map[string]string{"binary": binary, "token": password, "github.token": password, "results": "results"}
	for variable, expression := range step.Env {
		name := reference.FindStringSubmatch(expression)[1]
		cmd.Env = append(cmd.Env, variable+"="+cmp.Or(inputs[name], usual[name], a.Inputs[name].Default))
	}
	j.outcome = execute(cmd)
	written := filesBelow(t, temp)
	j.summary = written["summary"]
	for line := range strings.SplitSeq(written["output"], "\n") {
		name, value, _ := strings.Cut(line, "=")
		j.outputs[name] = value
	}
	lacks(t, "the job's log and summary", j.stdout+j.stderr+j.summary, password)
	return j
}

func (j job) wantExit(t *testing.T, code int) job {
	t.Helper()
	if j.code != code {
		t.Fatalf("the step's exit code is %d, want %d\n%s%s", j.code, code, j.stdout, j.stderr)
	}
	return j
}

// runsInReport reads the report that the job would upload.
func (j job) runsInReport(t *testing.T) []runRow { return siteAt(t, j.outputs["folder"]).runs(t) }
