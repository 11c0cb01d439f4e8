package cli

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/testlore/testlore/gen/redact"
)

// Runners give a missed coverage threshold the exit code of a failed test, and leave it out of their result files.
// Only their output tells the two apart.

var (
	missedThreshold = regexp.MustCompile(strings.Join([]string{
		`Coverage failure: total of [\d.]+ is less than fail-under`, // coverage.py
		`FAIL Required test coverage of [\d.]+% not reached`,        // pytest-cov
		`Jest: .*(threshold|Coverage data for .* was not found)`,
		`ERROR: (Coverage for|Uncovered) \w+ \([\d.]+%?\) .*threshold`, // Vitest, nyc and c8
		`Error: [\d.]+% \w+ coverage does not meet threshold`,          // node:test
	}, "|"))
	thresholdSetting = regexp.MustCompile(
		`fail[-_]under|coverage-?[tT]hreshold|\bthresholds\b|check-?[cC]overage|--test-coverage-(lines|branches|functions)`)
	reportsOnFailure = regexp.MustCompile(`reportOnFailure(["']?\s*[:=]\s*[^f\s]|\s+[^:=\s]|\s*$)`)
)

// Where, in the working directory, a threshold may be set. Each is the start of a name.
var (
	vitestFiles   = []string{"vitest.config.", "vite.config."}
	coverageFiles = append([]string{
		"pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml", ".coveragerc",
		"package.json", "jest.config.", ".nycrc", "nyc.config.", ".c8rc",
	}, vitestFiles...)
)

// coverageWatch is what a command's output has said of coverage.
type coverageWatch struct {
	mutex          sync.Mutex
	missed         bool
	vitestMeasures bool
}

func (w *coverageWatch) note(line []byte) {
	if !bytes.Contains(line, []byte("overage")) && !bytes.Contains(line, []byte("threshold")) {
		return
	}
	text := redact.Plain(string(line))
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.missed = w.missed || missedThreshold.MatchString(text)
	w.vitestMeasures = w.vitestMeasures || strings.Contains(text, "Coverage enabled with ")
}

// coverageDoubt says why a failed command may have missed a threshold without saying so, or is empty.
// The watch is nil if the output was not read.
func (a *app) coverageDoubt(command string, watch *coverageWatch) string {
	if watch == nil {
		if !thresholdSetting.MatchString(command + a.settingsIn(coverageFiles)) {
			return ""
		}
		return "A coverage threshold is set, and output to a terminal is not read, so it may have been missed. " +
			"To have failures excused, pipe the output: `2>&1 | cat`."
	}
	settings := command + a.settingsIn(vitestFiles)
	measures := watch.vitestMeasures || strings.Contains(command, "vitest") && strings.Contains(command, "--coverage")
	if measures && thresholdSetting.MatchString(settings) && !reportsOnFailure.MatchString(settings) {
		return "Vitest checks no coverage threshold after a failure, so it may have been missed. " +
			"To have failures excused, set `coverage.reportOnFailure`."
	}
	return ""
}

// settingsIn joins the files of the working directory whose names have one of some prefixes.
func (a *app) settingsIn(prefixes []string) string {
	var text strings.Builder
	entries, _ := os.ReadDir(a.path(".")) // what cannot be read sets nothing for the runner either
	for _, entry := range entries {
		for _, prefix := range prefixes {
			if strings.HasPrefix(entry.Name(), prefix) {
				content, _ := os.ReadFile(a.path(entry.Name()))
				text.WriteString("\n" + string(content))
			}
		}
	}
	return text.String()
}
