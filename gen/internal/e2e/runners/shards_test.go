//go:build unix

package runners

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/testlore/testlore/gen/internal/storetest"
)

// Each of three test files writes its number.
const (
	python = "def test_it():\n    open('ran.txt', 'a').write('%d ')\n"
	script = `test("it", () => require("node:fs").appendFileSync("ran.txt", "%d "));`
)

var (
	pythonFiles = []string{"tests/test_a.py", "tests/b_test.py", "tests/test_é.py"}
	scriptFiles = []string{"e2e/a.spec.js", "e2e/[id]/a.spec.js", "e2e/my b.test.js"}
)

func (s *suite) writeNumbered(source string, files []string) {
	for i, name := range files {
		s.write(name, fmt.Sprintf(source, i))
	}
	storetest.Git(s.T, s.folder, "add", ".")
}

func (s *suite) wantEachRanOnce() {
	ran, err := os.ReadFile(filepath.Join(s.folder, "ran.txt"))
	s.must(err)
	if got := slices.Sorted(strings.FieldsSeq(string(ran))); !slices.Equal(got, []string{"0", "1", "2"}) {
		s.Errorf("the shards ran %v", got)
	}
}

// recipeAfter gives the manual from a text on.
func (s *suite) recipeAfter(start string) string {
	manual, err := os.ReadFile("../../../../docs/acting.md")
	s.must(err)
	_, recipe, _ := strings.Cut(string(manual), start)
	return recipe
}

func TestShardRecipesRunEachTestOnce(t *testing.T) {
	for _, c := range []struct {
		heading, archive, source string
		files                    []string
	}{
		{"pytest", "pytest", python, pythonFiles},
		{"pytest, by test", "pytest", python, pythonFiles},
		{"Jest", "jest", script, scriptFiles},
		{"Playwright", "playwright", `const { test } = require("@playwright/test");` + script, scriptFiles},
	} {
		t.Run(c.heading, func(t *testing.T) {
			t.Parallel()
			s := newSuite(t, runner{archive: c.archive}, "")
			s.write("playwright.config.js", `module.exports = { testDir: "e2e", workers: 1 };`)
			s.writeNumbered(c.source, c.files)
			lines := strings.Split(s.recipeAfter("# "+c.heading), "\n")
			plan := strings.NewReplacer("testlore", binary, "--shards 4", "--shards 2").Replace(lines[1])
			for _, line := range []string{plan, strings.Replace(lines[2], "2.txt", "1.txt", 1), lines[2]} {
				s.wantVerdict(line, s.shell(s.folder, line), true)
			}
			s.wantEachRanOnce()
		})
	}
}

// Three files for four shards leave one empty, which must not become a job: pytest would run every test in it.
func TestMatrixRecipeRunsEachTestOnce(t *testing.T) {
	t.Parallel()
	s := newSuite(t, runner{archive: "pytest"}, "")
	s.writeNumbered(python, pythonFiles)
	storetest.Git(t, s.root, "remote", "add", "origin", string(storetest.NewRepository(t)))
	storetest.Program(t, "jq")
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	recipe, _, _ := strings.Cut(s.recipeAfter("```yaml\n"), "```")
	s.must(yaml.Unmarshal([]byte(recipe), &workflow))
	runLastStep := func(job, variable string) {
		steps := workflow.Jobs[job].Steps
		line := strings.ReplaceAll(steps[len(steps)-1].Run, "testlore", binary)
		s.wantVerdict(line, s.execute(s.folder, []string{"env", variable, "bash", "-e", "-c", line}, nil), true)
	}

	runLastStep("plan", "GITHUB_OUTPUT=output")
	output, err := os.ReadFile(filepath.Join(s.folder, "output"))
	s.must(err)
	var matrix []struct{ Items json.RawMessage }
	s.must(json.Unmarshal([]byte(strings.TrimPrefix(string(output), "shards=")), &matrix))
	for _, shard := range matrix {
		runLastStep("test", "ITEMS="+string(shard.Items))
	}
	s.wantEachRanOnce()
}
