package publish

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

const (
	passing = `<testsuite name="shop"><testcase classname="shop" name="pays"/></testsuite>`
	failing = `<testsuite name="shop"><testcase classname="shop" name="pays"><failure message="no"/></testcase></testsuite>`

	// The stand-in for GitHub puts the report in results/, and this command is the runner that writes it.
	copyReport = "cp results/junit.xml out.xml"
)

func TestActionRunsTheTestsAndGates(t *testing.T) {
	t.Parallel()
	g, site := newGitHub(t), t.TempDir()
	inputs := map[string]string{"site": site, "results": "out.xml", "run": "env\n" + copyReport, "key": ""}
	green := g.run(t, passing, inputs).wantExit(t, 0)
	equal(t, "the output passed", green.outputs["passed"], "true")
	contains(t, "the summary", green.summary, "Check passed")
	lacks(t, "the tests' environment", green.stdout, "INPUT_")

	inputs["run"] = copyReport + "; exit 1"
	equal(t, "the output passed", g.run(t, failing, inputs).wantExit(t, 1).outputs["passed"], "false")
	inputs["check-args"] = "--allow-broken"
	g.run(t, failing, inputs).wantExit(t, 0)
	contains(t, "the summary", g.run(t, passing, inputs).wantExit(t, 1).summary, "no failed test explains it")
	inputs["gate"] = "false"
	g.run(t, passing, inputs).wantExit(t, 0)

	inputs = map[string]string{"site": site, "results": "out.xml", "run": "cp junit.xml out.xml", "working-directory": "results"}
	g.run(t, passing, inputs).wantExit(t, 0)
}

func TestActionTellsMatrixJobsApart(t *testing.T) {
	t.Parallel()
	g, site := newGitHub(t), t.TempDir()
	inputs := func(node int) map[string]string {
		return map[string]string{"site": site, "gate": "true", "toJSON(matrix)": fmt.Sprintf("{\n  \"node\": %d\n}", node)}
	}
	contains(t, "the summary", g.run(t, failing, inputs(22)).wantExit(t, 1).summary, "test (22)")
	g.runJob(t, passing, inputs(24)).wantExit(t, 0)

	last := g.runJob(t, "", map[string]string{"site": site, "results": " ", "check-args": "--expect-job=e2e"})
	contains(t, "the summary", last.wantExit(t, 1).summary, "Job e2e added no results")
}

func TestActionPassesTheKey(t *testing.T) {
	t.Parallel()
	g, folder := newGitHub(t), t.TempDir()
	missingSecret := g.run(t, passing, map[string]string{"site": folder, "key": " "})
	contains(t, "the log without the secret", missingSecret.wantExit(t, 1).stderr, "TESTLORE_KEY is set but empty")
	equal(t, "files without the secret", filesBelow(t, folder), nil)

	key := strings.TrimSpace(siteAt(t, folder).run(t, "key").stdout)
	j := g.run(t, passing, map[string]string{"site": folder, "key": key, "results": "out.xml", "run": "env; " + copyReport})
	lacks(t, "the log and summary", j.wantExit(t, 0).stdout+j.stderr+j.summary, key)
	equal(t, "runs", len(siteAt(t, folder, "TESTLORE_KEY="+key).runs(t)), 1)
	equal(t, "the exit code without the key", execute(siteAt(t, folder).command("runs")).code, 2)
}

func TestActionGivesAForkItsVerdict(t *testing.T) {
	t.Parallel()
	g, repo := newGitHub(t), storetest.NewRepository(t)
	address := repo.Serve(t, storetest.RequirePassword("only the project has it"))
	event := t.TempDir()
	storetest.WriteFiles(t, event, map[string]string{
		"event.json": `{"pull_request": {"number": 5, "head": {"ref": "main", "repo": {"full_name": "guest/shop"}}}}`,
	})
	g.environ = []string{"GITHUB_EVENT_PATH=" + filepath.Join(event, "event.json")}
	for _, inputs := range []map[string]string{{"gate": "true"}, {"results": "out.xml", "run": copyReport}} {
		inputs["site"] = "git+" + address + "#gh-pages"
		contains(t, "the summary", g.run(t, passing, inputs).wantExit(t, 0).summary, "added to the history")
		g.run(t, failing, inputs).wantExit(t, 1)
	}
}

func TestActionTokenWinsOverTheCheckouts(t *testing.T) {
	t.Parallel()
	g, repo := newGitHub(t), storetest.NewRepository(t)
	address := repo.Serve(t, storetest.RequirePassword(password))
	g.server = strings.TrimSuffix(address, "/"+path.Base(address))
	checkOutWith := func(token string) {
		g.prepare = func(workspace string) {
			storetest.Git(t, workspace, "init", "--quiet")
			header := "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
			storetest.Git(t, workspace, "config", "http."+g.server+"/.extraheader", header)
		}
	}
	site := "git+" + address + "#gh-pages"
	checkOutWith("the job's")
	g.run(t, passing, map[string]string{"site": site, "github.token": "the job's"}).wantExit(t, 0)
	checkOutWith(password)
	g.run(t, passing, map[string]string{"site": site, "github.token": "the job's", "token": "the job's"}).wantExit(t, 0)
}

func TestFailedAttemptOutlivesItsArtifact(t *testing.T) {
	t.Parallel()
	g := newGitHub(t)
	first := g.run(t, failing, nil).wantExit(t, 0)
	equal(t, "the output failed-attempt", first.outputs["failed-attempt"], "true")

	// "Re-run all jobs" deletes the artifact, so none is uploaded. The action's cache steps bring the folder back.
	g.environ = []string{"GITHUB_RUN_ATTEMPT=2"}
	g.cache = os.DirFS(first.temp + "/testlore-failed-attempt")
	second := g.runJob(t, passing, nil).wantExit(t, 0)
	contains(t, "the summary", second.summary, "1 passed (1 flaky)")
}

func TestRunConnectsNoMoreThanAdd(t *testing.T) {
	t.Parallel()
	requests := func(args ...string) int32 {
		var count atomic.Int32
		address := storetest.NewRepository(t).Serve(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			count.Add(1)
			server.ServeHTTP(w, r)
		})
		s := siteAt(t, "git+"+address+"#gh-pages")
		s.addRuns(t, 0, 5, 20)
		s.addRuns(t, 6, 6, 20)
		storetest.WriteFiles(t, s.dir, map[string]string{"report.txt": junit("shop", 7, 20)})
		count.Store(0)
		s.run(t, args...)
		return count.Load()
	}
	add := requests("add", "report.txt")
	if run := requests("run", "--results=-", "--allow-broken", "--max-slowdown=9x", "cat", "report.txt"); run > add {
		t.Errorf("run made %d requests, and add %d", run, add)
	}
}
