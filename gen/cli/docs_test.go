package cli_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

var (
	commandLine = regexp.MustCompile(`(?m)^(?:\$ |\s*(?:- )?)((?:go test -json \S+ \| )?testlore [a-z]+.*)$`)
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```|(?:^    [^\n]*\n)+")
	// notRunnable lines need a remote store or a name of the reader's own, or do not end.
	notRunnable = regexp.MustCompile(`://|git\+|\$|\bRUN\b|[0-9a-f]{8}|testlore (serve|comment)`)
	docLink     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	names, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, name := range append(names, "../../README.md", "../../CHANGELOG.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(text)
	}
	return pages
}

func documentedCommands(t *testing.T) map[string]bool {
	t.Helper()
	var text strings.Builder
	for _, page := range manual(t) {
		text.WriteString(strings.Join(codeBlock.FindAllString(page, -1), "\n") + "\n")
	}
	for line := range strings.Lines(string(answer(t, "", "__complete", ""))) {
		if name, _, ok := strings.Cut(line, "\t"); ok && name != "help" && name != "completion" {
			_, examples, found := strings.Cut(string(answer(t, "", name, "--help")), "Examples:")
			if text.WriteString(examples); !found {
				t.Errorf("the help of %s has no example", name)
			}
		}
	}
	lines := map[string]bool{}
	for _, match := range commandLine.FindAllStringSubmatch(text.String(), -1) {
		line, _, _ := strings.Cut(match[1], " #")
		lines[line] = true
	}
	return lines
}

func TestDocumentedCommandsRun(t *testing.T) {
	storetest.Program(t, "jq")
	start := t.TempDir()
	answer(t, start, "demo")
	answer(t, start, "add", "testlore-demo")
	report := `<testsuite name="s"><testcase name="pays" time="1"/></testsuite>`
	storetest.WriteFiles(t, start, map[string]string{"test-results/a.xml": report, "results/a.xml": report, "junit.xml": report, "old-builds/1/a.xml": report})
	lines := documentedCommands(t)
	if len(lines) < 50 {
		t.Fatalf("only %d commands were found", len(lines))
	}
	for line := range lines {
		dir := filepath.Join(t.TempDir(), "checkout")
		if err := os.CopyFS(dir, os.DirFS(start)); err != nil {
			t.Fatal(err)
		}
		if err := os.CopyFS(filepath.Join(dir, "../gh-pages"), os.DirFS("../../testdata/allure-site/site")); err != nil {
			t.Fatal(err)
		}
		script := strings.Replace(line, "go test -json ./...", `echo '{"Action":"pass","Package":"p","Test":"TestA"}'`, 1)
		script, _, runsTests := strings.Cut(script, " -- ")
		if notRunnable.MatchString(line) || runsTests {
			script += " --help" // which still refuses a wrong flag or value
		}
		shell := exec.Command("sh", "-c", script)
		var stderr bytes.Buffer
		shell.Dir, shell.Stderr, shell.Env = dir, &stderr, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
		var exit *exec.ExitError
		redBuild := func(err error) bool {
			return errors.As(err, &exit) && exit.ExitCode() == 1 && strings.Contains(line, " check")
		}
		if err := shell.Run(); err != nil && !redBuild(err) {
			t.Errorf("%s: %v\n%s", line, err, &stderr)
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	notInAnchor := regexp.MustCompile(`[^a-z0-9 -]`)
	for name, page := range manual(t) {
		for _, link := range docLink.FindAllStringSubmatch(page, -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			text, err := os.ReadFile(target)
			found := err == nil && link[2] == ""
			for line := range strings.Lines(string(text)) {
				heading := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
				found = found || strings.HasPrefix(line, "#") && strings.ReplaceAll(heading, " ", "-") == link[2]
			}
			if !found {
				t.Errorf("%s: %s leads nowhere", name, link[0])
			}
		}
	}
}
