package cli_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/cli"
	"github.com/testlore/testlore/gen/internal/corpus"
	"github.com/testlore/testlore/gen/internal/storetest"
)

// answer runs a command line in a folder, and gives its standard output.
func answer(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := cli.Main(t.Context(), args, cli.Env{Stdout: &stdout, Stderr: &stderr, Environ: []string{"TZ=UTC"}, Dir: dir}); code != 0 {
		t.Fatalf("testlore %s: exit code %d\n%s", strings.Join(args, " "), code, &stderr)
	}
	return stdout.Bytes()
}

func absolute(t *testing.T, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestExportedCTRFIsValidAndComesBackTheSame(t *testing.T) {
	validator := absolute(t, "../internal/e2e/node_modules/ctrf/dist/index.js")
	if _, err := os.Stat(validator); err != nil {
		storetest.Unavailable(t, "npm's ctrf is not installed; make test installs it")
	}
	dir := t.TempDir()
	answer(t, dir, "demo", "--site", "demo")
	sites := []string{"demo"}
	for _, kind := range []string{"checkmate", "fitnesse", "zen", "playwright-outcomes.json"} {
		answer(t, dir, "add", absolute(t, "../../testdata/inputs/"+kind), "--site", "of-"+kind)
		sites = append(sites, "of-"+kind)
	}
	for _, site := range sites {
		answer(t, dir, "export", "--ctrf", site+".json", "--site", site)
		validate := exec.Command(storetest.Program(t, "node"), "--input-type=module", "-e",
			`import fs from "fs"; import url from "url"; (await import(url.pathToFileURL(process.argv[1]))).validateStrict(JSON.parse(fs.readFileSync(process.argv[2], "utf8")))`,
			validator, filepath.Join(dir, site+".json"))
		if out, err := validate.CombinedOutput(); err != nil {
			t.Errorf("%s: not valid CTRF: %s", site, out)
		}
		answer(t, dir, "add", site+".json", "--site", site+"-again")
		if want, got := runWithoutHistory(t, dir, site), runWithoutHistory(t, dir, site+"-again"); got != want {
			t.Errorf("%s came back as\n%s\nand was\n%s", site, got, want)
		}
	}
}

// runWithoutHistory is the latest run, less what depends on other runs or on the CODEOWNERS that the site keeps.
func runWithoutHistory(t *testing.T, dir, site string) string {
	t.Helper()
	var run map[string]json.RawMessage
	var results []map[string]json.RawMessage
	if err := json.Unmarshal(answer(t, dir, "show", "latest", "--site", site, "--format", "json"), &run); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(run["results"], &results); err != nil {
		t.Fatal(err)
	}
	for _, result := range results {
		delete(result, "label")
		delete(result, "owners")
	}
	delete(run, "previous")
	run["results"], _ = json.Marshal(results)
	text, _ := json.Marshal(run)
	return string(text)
}

func TestInsightsAgreeWithTheReferenceLibrary(t *testing.T) {
	root := corpus.Root(t)
	type metrics map[string]json.RawMessage
	var reference struct{ Run metrics }
	var ours metrics
	data, err := os.ReadFile(filepath.Join(root, "archives/ctrf-reference-insights.json"))
	if err != nil || json.Unmarshal(data, &reference) != nil {
		t.Fatal("cannot read the reference: ", err)
	}
	dir := t.TempDir()
	runs, _ := filepath.Glob(filepath.Join(absolute(t, root), "archives/ctrf/playwright/run-*.json"))
	answer(t, dir, append([]string{"add", "--each"}, runs...)...)
	if err := json.Unmarshal(answer(t, dir, "insights", "--format", "json"), &ours); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"passRate", "failRate", "p95RunDuration"} {
		var want, got struct{ Current float64 }
		if json.Unmarshal(reference.Run[key], &want) != nil || json.Unmarshal(ours[key], &got) != nil || math.Abs(got.Current-want.Current) > 5e-5 {
			t.Errorf("%s is %s; the reference has %s", key, ours[key], reference.Run[key])
		}
	}
	if string(ours["runsAnalyzed"]) != "5" {
		t.Errorf("runsAnalyzed is %s", ours["runsAnalyzed"])
	}
}
