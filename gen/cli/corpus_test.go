package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/cli"
	"github.com/testlore/testlore/gen/internal/corpus"
)

// runInFolder runs a command line in dir, and fails the test on any other exit code than want.
func runInFolder(t *testing.T, dir string, environ []string, want int, args ...string) (stdout, stderr []byte) {
	t.Helper()
	var out, messages bytes.Buffer
	if code := cli.Main(t.Context(), args, cli.Env{Stdout: &out, Stderr: &messages, Environ: environ, Dir: dir}); code != want {
		t.Fatalf("testlore %v: exit code %d, want %d\n%s", args, code, want, &messages)
	}
	return out.Bytes(), messages.Bytes()
}

func TestCorpusThroughAdd(t *testing.T) {
	for _, c := range corpus.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if c.Refused {
				_, messages := runInFolder(t, dir, nil, 2, "add", c.Path)
				if written, _ := os.ReadDir(dir); len(written) > 0 || !bytes.Contains(messages, []byte(filepath.Base(c.Path))) {
					t.Errorf("wrote %v and said: %s", written, messages)
				}
				return
			}
			runInFolder(t, dir, nil, 0, "add", c.Path)
			listed, _ := runInFolder(t, dir, nil, 0, "runs", "--format", "json")
			var runs []model.Counts
			if err := json.Unmarshal(listed, &runs); err != nil {
				t.Fatal(err)
			}
			var counts model.Counts
			for _, run := range runs {
				counts = counts.Plus(run)
			}
			c.Check(t, len(runs), counts)

			if _, messages := runInFolder(t, dir, nil, 0, "add", c.Path); !bytes.Contains(messages, []byte("Nothing new")) {
				t.Errorf("adding it again said: %s", messages)
			}
		})
	}
}
