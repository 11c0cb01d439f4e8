package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/gen/cli"
	publicfiles "github.com/testlore/testlore/gen/internal/corpus"
)

// site is a folder with a testlore-report in it.
type site struct {
	t       *testing.T
	dir     string
	environ []string
}

func newSite(t *testing.T, args ...string) *site {
	t.Helper()
	s := &site{t: t, dir: t.TempDir()}
	if args != nil {
		s.run(args...)
	}
	return s
}

func demoSite(t *testing.T) *site { return newSite(t, "demo", "--site", "testlore-report") }

func corpus(t *testing.T, path string) string {
	t.Helper()
	return must(filepath.Abs(filepath.Join(publicfiles.Root(t), path)))
}

func (s *site) run(args ...string) string {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	if code := cli.Main(s.t.Context(), args, cli.Env{Stdout: &stdout, Stderr: &stderr, Environ: append([]string{"TZ=UTC"}, s.environ...), Dir: s.dir}); code != 0 {
		s.t.Fatalf("testlore %s: exit code %d\n%s", strings.Join(args, " "), code, &stderr)
	}
	return stdout.String()
}

// addRun adds a JUnit file whose tests pass, but for those whose title ends in "!".
func (s *site) addRun(id, started string, titles ...string) {
	s.t.Helper()
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;").Replace
	report := fmt.Appendf(nil, `<testsuite name="Shop" time="2" timestamp="%s">`, started)
	for _, title := range titles {
		title, failed := strings.CutSuffix(escape(title), "!")
		report = fmt.Appendf(report, `<testcase file="shop.js" time="0.1" name="%s">`, title)
		if failed {
			report = fmt.Appendf(report, `<failure message="%s failed"/>`, title)
		}
		report = append(report, "</testcase>"...)
	}
	check(s.t, os.WriteFile(filepath.Join(s.dir, "run.xml"), append(report, "</testsuite>"...), 0o600))
	s.run("add", "run.xml", "--run-id", id, "--branch", "main")
}

// values gives one key of each row of a command's JSON.
func (s *site) values(key string, args ...string) (values []string) {
	s.t.Helper()
	var rows []map[string]json.RawMessage
	check(s.t, json.Unmarshal([]byte(s.run(append(args, "--format", "json")...)), &rows))
	for _, row := range rows {
		var text string
		if json.Unmarshal(row[key], &text) != nil {
			text = string(row[key])
		}
		values = append(values, text)
	}
	return values
}

func (s *site) path(names ...string) string {
	return filepath.Join(append([]string{s.dir, "testlore-report"}, names...)...)
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
}

func (s *site) fileURL() string { return fileURL(s.path("index.html")) }

// serve publishes the site below a sub-path. The wrapper, if any, may answer in its place.
func (s *site) serve(wrap func(http.ResponseWriter, *http.Request) (answered bool)) string {
	files := http.StripPrefix("/team/tests", http.FileServer(http.Dir(s.path())))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("If-Modified-Since") // whole seconds are too coarse here
		if wrap == nil || !wrap(w, r) {
			files.ServeHTTP(w, r)
		}
	}))
	s.t.Cleanup(server.Close)
	return server.URL + "/team/tests/"
}

// ctrfTest is a result in a CTRF report.
type ctrfTest struct {
	Name      string   `json:"name"`
	Status    string   `json:"status"`
	RawStatus string   `json:"rawStatus,omitempty"`
	Duration  int      `json:"duration"`
	File      string   `json:"filePath,omitempty"`
	Tags      []string `json:"tags,omitempty"`
}

// addResults adds a run on a day of March 2026.
func (s *site) addResults(id string, day int, tests ...ctrfTest) {
	s.t.Helper()
	start := time.Date(2026, 3, day, 10, 0, 0, 0, time.UTC).UnixMilli()
	report := fmt.Appendf(nil, `{"reportFormat":"CTRF","results":{"tool":{"name":"playwright"},`+
		`"summary":{"tests":%d,"start":%d,"stop":%d},"tests":%s}}`, len(tests), start, start+9000, must(json.Marshal(tests)))
	check(s.t, os.WriteFile(filepath.Join(s.dir, "run.json"), report, 0o600))
	s.run("add", "run.json", "--run-id", id, "--branch", "main")
}
