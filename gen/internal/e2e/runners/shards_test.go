//go:build unix

package runners

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

func TestShardRecipesRunEachTestOnce(t *testing.T) {
	const python = "def test_it():\n    open('ran.txt', 'a').write('%d ')\n"
	const script = `test("it", () => require("node:fs").appendFileSync("ran.txt", "%d "));`
	pythonFiles := []string{"tests/test_a.py", "tests/b_test.py", "tests/test_é.py"}
	scriptFiles := []string{"e2e/a.spec.js", "e2e/[id]/a.spec.js", "e2e/my b.test.js"}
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
			for i, name := range c.files {
				s.write(name, fmt.Sprintf(c.source, i))
			}
			storetest.Git(t, s.folder, "add", ".")
			manual, err := os.ReadFile("../../../../docs/acting.md")
			s.must(err)
			_, recipe, _ := strings.Cut(string(manual), "# "+c.heading)
			lines := strings.Split(recipe, "\n")
			plan := strings.NewReplacer("testlore", binary, "--shards 4", "--shards 2").Replace(lines[1])
			for _, line := range []string{plan, strings.Replace(lines[2], "2.txt", "1.txt", 1), lines[2]} {
				s.wantVerdict(line, s.shell(s.folder, line), true)
			}
			ran, err := os.ReadFile(filepath.Join(s.folder, "ran.txt"))
			s.must(err)
			if got := slices.Sorted(strings.FieldsSeq(string(ran))); !slices.Equal(got, []string{"0", "1", "2"}) {
				t.Errorf("the shards ran %v", got)
			}
		})
	}
}
