package publish

import (
	"fmt"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/testlore/testlore/gen/internal/storetest"
)

func TestArtifactsCarryTheHistoryAcrossFreshWorkspaces(t *testing.T) {
	t.Parallel()
	g := newGitHub(t)
	var last job
	for number := range 3 {
		last = g.run(t, junit("shop", number, 5), nil).wantExit(t, 0)
		equal(t, "runs in the report", len(last.runsInReport(t)), number+1)
		g.upload(t, last)
		for i := range 120 { // the report is then on the second page
			g.store(fmt.Sprint("testlore-report-coverage-", i), nil)
		}
	}
	equal(t, "downloads, one for each later job", g.downloads, 2)
	contains(t, "the summary", strings.ToLower(last.summary), "already broken")
	equal(t, "the output passed", last.outputs["passed"], "false")
	viewerOf(t, siteAt(t, last.outputs["folder"]))
}

func TestArtifactsOfParallelJobsAreJoined(t *testing.T) {
	t.Parallel()
	g := newGitHub(t)
	g.upload(t, g.run(t, junit("shop", 0, 5), nil).wantExit(t, 0))
	for _, j := range []job{
		g.run(t, junit("cart", 1, 5), map[string]string{"shard": "1/2"}),
		g.runJob(t, junit("shop", 1, 5), map[string]string{"shard": "2/2"}),
		g.run(t, junit("shop", 2, 7), nil),
	} {
		lacks(t, "the summary", j.wantExit(t, 0).summary, "partial", "WARNING")
		g.upload(t, j)
	}
	var sizes []int
	for _, run := range g.run(t, junit("shop", 3, 8), nil).wantExit(t, 0).runsInReport(t) {
		sizes = append(sizes, run.Total)
	}
	equal(t, "tests in each run", sizes, []int{8, 7, 10, 5})
}

func TestArtifactsOfForksAndExpiredOnesAreLeftOut(t *testing.T) {
	t.Parallel()
	g := newGitHub(t)
	g.upload(t, g.run(t, junit("shop", 0, 5), nil)).Expired = true
	g.upload(t, g.run(t, junit("shop", 1, 5), nil)).WorkflowRun.HeadRepository = 2
	equal(t, "runs", len(g.run(t, junit("shop", 2, 5), nil).wantExit(t, 0).runsInReport(t)), 1)
}

func TestArtifactThatFailedToMergeIsMergedLater(t *testing.T) {
	t.Parallel()
	g := newGitHub(t)
	first := g.upload(t, g.run(t, junit("shop", 0, 5), nil))
	whole := first.zip
	first.zip = whole[:len(whole)/2]
	second := g.run(t, junit("shop", 1, 5), nil).wantExit(t, 0)
	contains(t, "the log", second.stdout, "could not be merged")
	g.upload(t, second)

	third := g.run(t, junit("shop", 2, 5), map[string]string{"token": "without-permission"}).wantExit(t, 1)
	contains(t, "the log", third.stdout, "actions: read")
	g.upload(t, third)

	first.zip = whole
	equal(t, "runs", len(g.run(t, junit("shop", 3, 5), nil).wantExit(t, 0).runsInReport(t)), 4)
}

func TestActionPushesWithItsTokenAndSummarisesEvenIfItCannot(t *testing.T) {
	t.Parallel()
	g, repo := newGitHub(t), storetest.NewRepository(t)
	address := repo.Serve(t, storetest.RequirePassword(password))
	g.server = strings.TrimSuffix(address, "/"+path.Base(address))
	inputs := map[string]string{"site": "git+" + address + "#gh-pages", "report-url": "https://pages.example/shop/"}

	published := g.run(t, junit("shop", 0, 5), inputs).wantExit(t, 0)
	contains(t, "the summary", published.summary, "https://pages.example/shop/")
	equal(t, "the artifact", published.outputs["artifact"], "")

	inputs["gate"] = "true"
	g.run(t, junit("shop", 1, 5), inputs).wantExit(t, 1)
	inputs["check-args"] = "--allow-broken\n"
	equal(t, "the output passed", g.run(t, junit("shop", 2, 5), inputs).wantExit(t, 0).outputs["passed"], "true")

	inputs["token"], inputs["gate"] = "without-permission", "false"
	refused := g.run(t, junit("shop", 3, 5), inputs).wantExit(t, 1)
	contains(t, "the summary", refused.summary, "not all added")
	contains(t, "the summary", refused.summary, "test 0")
	equal(t, "runs", len(siteAt(t, "git+"+string(repo)+"#gh-pages").runs(t)), 3)
}

func TestActionInputsStayText(t *testing.T) {
	t.Parallel()
	const text = `a "b" $(touch ran) ; touch ran * 'c'`
	j := newGitHub(t).run(t, junit("shop", 0, 5), map[string]string{
		"results": "\n  results/*.xml \r\n", "stream": text, "project": text, "add-args": "--name=" + text,
	}).wantExit(t, 0)
	type run struct{ Name, Stream string }
	equal(t, "the run", decode[[]run](t, siteAt(t, j.outputs["folder"]).run(t, "runs", "--format=json").stdout), []run{{text, text}})
	equal(t, "the workspace", slices.Collect(maps.Keys(filesBelow(t, j.workspace))), []string{"results/junit.xml"})
}

// stepsAsWorkflow lets actionlint check the action's own steps, which it does only in a workflow.
func stepsAsWorkflow(t *testing.T, a action) string {
	var inputs strings.Builder
	for name := range a.Inputs {
		fmt.Fprintf(&inputs, "%s: {type: string}, ", name)
	}
	steps, err := yaml.Marshal(a.Runs.Steps)
	must(t, err)
	return "on: {workflow_call: {inputs: {" + inputs.String() + "}}}\njobs:\n  action:\n    runs-on: ubuntu-latest\n    strategy: {matrix: {n: [1]}}\n    steps:\n    " +
		strings.ReplaceAll(string(steps), "\n", "\n    ")
}

func TestWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	files := map[string]string{"action.yml": projectFile(t, "action.yml"), ".github/workflows/steps.yml": stepsAsWorkflow(t, readAction(t))}
	files[".github/workflows/release.yml"] = projectFile(t, ".github/workflows/release.yml")
	const reference = "uses: testlore/testlore@main"
	for i, recipe := range documented(t, "yaml") {
		if strings.Contains(recipe, "runs-on:") {
			files[fmt.Sprintf(".github/workflows/recipe%d.yml", i)] = strings.ReplaceAll(recipe, reference, "uses: ./")
		}
	}
	if len(files) < 4 {
		t.Fatal("the manual's recipes were not found")
	}
	cmd := exec.Command(storetest.Program(t, "actionlint"))
	cmd.Dir = t.TempDir()
	storetest.Git(t, cmd.Dir, "init", "--quiet")
	storetest.WriteFiles(t, cmd.Dir, files)
	succeed(t, cmd)
}
