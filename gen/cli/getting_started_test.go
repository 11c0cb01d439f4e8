package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

const cartTest = `require('node:test')('pays by card', () => {
  if (process.env.DECLINE) throw new Error('card declined');
});
`

// shellBlocks gives a page's shell commands in order, as one script.
func shellBlocks(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		script.WriteString(block[1])
	}
	return script.String()
}

func TestGettingStartedEndsInAPrivateReportWithAGate(t *testing.T) {
	storetest.Program(t, "node")
	remote := storetest.NewRepository(t)
	remote.Commit(t, "main", map[string]string{"cart.test.js": cartTest})
	project := filepath.Join(t.TempDir(), "shop")
	storetest.Git(t, "", "clone", "--quiet", string(remote), project)

	script := shellBlocks(t, "../../docs/getting-started.md")
	gate := regexp.MustCompile(`(?m)^testlore run .*--allow-flaky.*$`).FindString(script)
	script += "DECLINE=1 " + gate + ` || echo "the gate exited with $?"` + "\n"
	script += `echo "stored: $(testlore errors --format csv)"` + "\n"
	shell := exec.Command("sh", "-ec", script)
	shell.Dir = project
	shell.Env = storetest.Environ(t)
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	if !regexp.MustCompile(`(?s)the gate exited with 1\n.*stored: .*card declined`).Match(output) {
		t.Errorf("a new failure must fail the gate, and be stored with its error:\n%s", output)
	}
	for _, page := range []string{"testlore-report/index.html", "../test-history/index.html"} {
		if _, err := os.Stat(filepath.Join(project, page)); err != nil {
			t.Error(err)
		}
	}
	if !strings.Contains(remote.Git(t, "show", "gh-pages:manifest.json"), `"sealed"`) {
		t.Error("the published site is not encrypted")
	}
	history := remote.Git(t, "log", "--patch", "--text", "gh-pages", "--", ".", ":!viewer")
	for _, text := range []string{"pays by card", "card declined"} {
		if strings.Contains(history, text) {
			t.Errorf("the branch shows %q", text)
		}
	}
}
