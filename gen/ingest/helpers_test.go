package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
)

// files are contents by path.
type files map[string]string

func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	f.writeTo(t, dir)
	return dir
}

func (f files) writeTo(t testing.TB, dir string) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// input is the content of a file in testdata/inputs.
func input(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../testdata/inputs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// inInputs reads from a copy of testdata/inputs, which lies in no work tree.
func inInputs(t *testing.T) ingest.Options {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../testdata/inputs")); err != nil {
		t.Fatal(err)
	}
	return ingest.Options{Dir: dir}
}

var morning = time.Date(2024, 3, 1, 10, 0, 0, 0, time.UTC)

// junit is a report that takes a second. A name that starts with "!" fails.
func junit(start time.Time, names ...string) string {
	var xml strings.Builder
	fmt.Fprintf(&xml, `<testsuite name="shop" timestamp=%q time="1">`, start.Format(time.RFC3339))
	for _, name := range names {
		title, fails := strings.CutPrefix(name, "!")
		fmt.Fprintf(&xml, `<testcase name=%q time="0.1">%s</testcase>`+"\n", title, map[bool]string{true: `<failure message="no"/>`}[fails])
	}
	return xml.String() + "</testsuite>"
}

// ctrf is the same in CTRF, with more fields at its root.
func ctrf(start time.Time, root string, names ...string) string {
	var tests []string
	for _, name := range names {
		title, fails := strings.CutPrefix(name, "!")
		tests = append(tests, fmt.Sprintf(`{"name":%q,"duration":100,"status":%q}`, title, map[bool]string{false: "passed", true: "failed"}[fails]))
	}
	return fmt.Sprintf(`{%s"results":{"tool":{"name":"x"},"summary":{"start":%d,"stop":%d},"tests":[%s]}}`,
		root, start.UnixMilli(), start.UnixMilli()+1000, strings.Join(tests, ","))
}

func tryImport(o ingest.Options, paths ...string) ([]*model.Record, ingest.Report, error) {
	im, err := ingest.Open(paths, o)
	if err != nil {
		return nil, ingest.Report{}, err
	}
	defer im.Close()
	var records []*model.Record
	for record, err := range im.Records() {
		if err != nil {
			return records, im.Report(), err
		}
		records = append(records, record)
	}
	return records, im.Report(), nil
}

func importAll(t testing.TB, o ingest.Options, paths ...string) []*model.Record {
	t.Helper()
	records, report, err := tryImport(o, paths...)
	if err != nil || len(report.Broken) > 0 {
		t.Fatal(err, report.Broken)
	}
	return records
}

func importOne(t testing.TB, o ingest.Options, paths ...string) *model.Record {
	t.Helper()
	records := importAll(t, o, paths...)
	if len(records) != 1 {
		t.Fatalf("got %d records, want 1", len(records))
	}
	return records[0]
}

func wantRefusal(t *testing.T, o ingest.Options, path string, words ...string) {
	t.Helper()
	_, _, err := tryImport(o, path)
	wantError(t, err, words...)
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("error %v does not mention %q", err, word)
		}
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// describe gives a line for each result: PROJECT|FILE|SUITE|TITLE, outcome, ms, message, and earlier attempts.
func describe(records ...*model.Record) []string {
	var lines []string
	for _, record := range records {
		for _, r := range record.Results {
			line := &strings.Builder{}
			fmt.Fprintf(line, "%s|%s|%s|%s %s %d", r.Test.Project, r.Test.File, r.Test.Suite, r.Test.Title, r.Outcome, r.DurationMs)
			if r.Last().Message != "" {
				line.WriteString(": " + r.Last().Message)
			}
			for _, attempt := range r.Earlier() {
				fmt.Fprintf(line, " (after %s: %s)", attempt.Outcome, attempt.Message)
			}
			lines = append(lines, line.String())
		}
	}
	return lines
}

func countsOf(record *model.Record) model.Counts {
	if counts := record.Jobs[0].Counts; counts != nil {
		return *counts
	}
	var outcomes model.Histogram
	for _, result := range record.Results {
		outcomes[result.Outcome]++
	}
	return outcomes.Counts()
}
