package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

// storedAnswer is what the version that wrote a site printed for a command.
type storedAnswer struct {
	Args   []string        `json:"args"`
	Output json.RawMessage `json:"output"`
}

// changedAnswers turns a stored answer into today's, where CHANGELOG.md says that it differs.
var changedAnswers = strings.NewReplacer(
	`"parts":[{"name":"part 1",`,
	`"parts":[{"name":"job 1",`,

	// One of the two cells agrees, and the shapes do: seven twelfths.
	`{"change":"deleted","score":0,"a":"total & tax | 4","b":null},`+
		`{"change":"inserted","score":0,"a":null,"b":"total & tax | 4"}`,
	`{"change":"changed","score":0.5833333333333334,"a":"total & tax | 4","b":"total & tax | 4"}`,
)

func TestReleasedFormatsOpenWhole(t *testing.T) {
	formats, _ := filepath.Glob("../../testdata/format-*")
	if len(formats) == 0 {
		t.Fatal("testdata has no site of a released format")
	}
	for _, format := range formats {
		t.Run(filepath.Base(format), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(format)); err != nil {
				t.Fatal(err)
			}
			checkStoredAnswers(t, dir)

			// An old run merges files without changing what they say, and the removed run stays out.
			storetest.WriteFiles(t, dir, map[string]string{"old.xml": `<testsuite name="s" timestamp="2001-01-01T00:00:00Z"><testcase name="old"/></testsuite>`})
			answer(t, dir, "add", "old.xml", "--run-id", "old", "--site", "site")
			answer(t, dir, "add", "removed.xml", "--run-id", "removed", "--stream", "shop", "--site", "site")
			answer(t, dir, "rm", "old", "--site", "site")
			answer(t, dir, "verify", "--site", "site")
			checkStoredAnswers(t, dir)
		})
	}
}

func checkStoredAnswers(t *testing.T, dir string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "answers.jsonl"))
	if err != nil || len(text) == 0 {
		t.Fatalf("no stored answers: %v", err)
	}
	for line := range strings.Lines(changedAnswers.Replace(string(text))) {
		var stored storedAnswer
		if err := json.Unmarshal([]byte(line), &stored); err != nil {
			t.Fatal(err)
		}
		now := leaves(t, answer(t, dir, append(stored.Args, "--site", "site", "--format", "json")...))
		for path, want := range leaves(t, stored.Output) { // a later version may add keys
			if now[path] != want {
				t.Errorf("%s: %s is %s, and was %s", strings.Join(stored.Args, " "), path, now[path], want)
			}
		}
	}
}

// leaves flattens JSON to its values and the lengths of its arrays, by path.
func leaves(t *testing.T, data []byte) map[string]string {
	t.Helper()
	var root any
	if err := json.Unmarshal(data, &root); err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, child := range value {
				walk(path+"."+key, child)
			}
		case []any:
			found[path+".length"] = fmt.Sprint(len(value))
			for i, child := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), child)
			}
		default:
			found[path] = fmt.Sprintf("%#v", value)
		}
	}
	walk("", root)
	return found
}
