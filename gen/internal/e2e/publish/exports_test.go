package publish

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

func projectFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(checkout, name))
	must(t, err)
	return string(data)
}

// documented gives the code blocks of a language in the manual.
func documented(t *testing.T, language string) []string {
	var blocks []string
	pages := projectFile(t, "docs/publishing.md") + projectFile(t, "docs/getting-started.md") +
		projectFile(t, "docs/acting.md")
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(pages, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestDocumentedQueriesAgreeWithTestlore(t *testing.T) {
	t.Parallel()
	duckdb := storetest.Program(t, "duckdb")
	s := newFolder(t)
	s.run(t, "demo", "--site", s.location)
	s.run(t, "rm", "latest~3") // leaves replaced files beside the live ones
	s.addRuns(t, 0, 2, 5)
	s.run(t, "export", "--parquet", filepath.Join(s.location, "results"))

	type row struct {
		ID            string
		Total, Passed int
	}
	want := decode[[]row](t, s.run(t, "tests", "--format=json").stdout)
	slices.SortFunc(want, func(a, b row) int { return cmp.Compare(a.ID, b.ID) })
	queries := documented(t, "sql")
	if len(queries) < 2 || len(want) < 50 {
		t.Fatalf("found only %d queries and %d tests", len(queries), len(want))
	}
	for _, query := range queries {
		cmd := exec.Command(duckdb, "-json", "-bail")
		cmd.Dir, cmd.Env, cmd.Stdin = s.location, s.environ, strings.NewReader(query)
		equal(t, query, decode[[]row](t, succeed(t, cmd).stdout), want)
	}
}
