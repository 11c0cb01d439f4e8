//go:build unix

package runners

import (
	"regexp"
	"strconv"
)

// The scenarios. Each is a folder in every runner's archive.
const (
	pass      = "pass"
	failure   = "failure"
	retry     = "retry"
	expected  = "expected" // an expected failure
	load      = "load"     // a file that does not load
	hook      = "hook"
	names     = "names" // that repeat
	stop      = "stop"  // at the first failure
	interrupt = "interrupt"
)

var scenarios = []string{pass, failure, retry, expected, load, hook, names, stop, interrupt}

// counts are those of a run. Flaky is part of passed.
type counts struct{ Passed, Failed, Skipped, Flaky int }

func (c counts) plus(other counts) counts {
	return counts{c.Passed + other.Passed, c.Failed + other.Failed, c.Skipped + other.Skipped, c.Flaky + other.Flaky}
}

type runner struct {
	name, archive string
	command       string // words without spaces
	results       string
	// options are added to the command, by scenario.
	options map[string]string
	// own reads the runner's own counts from its output and its result file.
	own func(output string) counts
	// beyond are the results that testlore has and the runner does not count, by scenario.
	beyond map[string]counts
	// unwritten are the scenarios in which the runner leaves no readable file.
	unwritten []string
}

var runners = []runner{
	{
		name: "pytest", archive: "pytest", command: "pytest --junitxml=junit.xml", results: "junit.xml",
		options: map[string]string{stop: "-x"}, own: pytestCounts,
	},
	{
		name: "xdist", archive: "pytest", command: "pytest -n 2 --junitxml=junit.xml", results: "junit.xml",
		options: map[string]string{stop: "-x"}, own: pytestCounts,
	},
	{
		name: "jest", archive: "jest", command: "npx jest --runInBand --json --outputFile=results.json",
		results: "results.json", options: map[string]string{stop: "--bail"},
		own:       summary(`(?m)^Tests: .*`, `(\d+) passed`, `(\d+) failed`, `(\d+) skipped`, ""),
		beyond:    map[string]counts{load: {Failed: 1}, retry: {Flaky: 1}},
		unwritten: []string{stop, interrupt},
	},
	{
		name: "vitest", archive: "vitest", results: "results.json", options: map[string]string{stop: "--bail=1"},
		command:   "npx vitest run --reporter=default --reporter=json --outputFile=results.json",
		own:       summary(`(?m)^ +Tests .*`, `(\d+) (?:passed|expected fail)`, `(\d+) failed`, `(\d+) skipped`, ""),
		beyond:    map[string]counts{load: {Failed: 1}, retry: {Flaky: 1}, stop: {Skipped: 1}},
		unwritten: []string{interrupt},
	},
	{
		name: "playwright", archive: "playwright", command: "npx playwright test --reporter=list,json",
		results: "results.json", options: map[string]string{stop: "-x"},
		own: summary(`(?m)^  \d+ [a-z ]+`, `(\d+) (?:passed|flaky)`, `(\d+) (?:failed|interrupted)`,
			`(\d+) (?:skipped|did not run)`, `(\d+) flaky`),
		beyond: map[string]counts{load: {Failed: 1}},
	},
	{
		name: "mocha", archive: "mocha", command: "npx mocha --reporter xunit --reporter-option output=junit.xml",
		results: "junit.xml", options: map[string]string{stop: "--bail"}, own: mochaCounts,
		// Mocha counts no test for a hook, and takes the hook's failure from its skips.
		beyond:    map[string]counts{hook: {Passed: 1}},
		unwritten: []string{load, interrupt},
	},
	{
		name: "node", archive: "node", results: "junit.xml",
		command: "node --test --test-reporter=spec --test-reporter-destination=stdout " +
			"--test-reporter=junit --test-reporter-destination=junit.xml",
		options:   map[string]string{retry: "--test-rerun-failures=state.json"},
		own:       summary(`(?m)^ℹ .*`, `pass (\d+)`, `(?:fail|cancelled) (\d+)`, `(?:skipped|todo) (\d+)`, ""),
		unwritten: []string{interrupt},
	},
	{
		name: "cucumber", archive: "cucumber", command: "npx cucumber-js --format summary --format json:results.json",
		results:   "results.json",
		options:   map[string]string{stop: "--fail-fast", retry: "--retry=2", expected: "--no-strict"},
		own:       summary(`(?m)^\d+ scenarios? .*`, `(\d+) passed`, `(\d+) failed`, `(\d+) (?:skipped|pending)`, ""),
		unwritten: []string{load, interrupt},
	},
	{
		name: "go", archive: "go", command: "go test -json ./...", results: "-",
		options: map[string]string{stop: "-failfast", retry: "-count=2"}, own: goCounts,
		beyond: map[string]counts{
			load: {Failed: 1}, hook: {Failed: 1}, interrupt: {Failed: 1},
			retry: {Passed: -1, Failed: -1, Flaky: 1}, // Go counts each of a test's two executions
		},
	},
}

// summary reads counts from the lines of a runner's summary.
func summary(lines, passed, failed, skipped, flaky string) func(string) counts {
	return func(output string) (c counts) {
		for _, line := range regexp.MustCompile(lines).FindAllString(output, -1) {
			c = c.plus(counts{sum(passed, line), sum(failed, line), sum(skipped, line), sum(flaky, line)})
		}
		return c
	}
}

// sum adds up the numbers that a pattern captures.
func sum(pattern, text string) (total int) {
	if pattern == "" {
		return 0
	}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(match[1])
		total += n
	}
	return total
}

var pytestCounts = summary(`(?m)^=+ .* in [\d.]+s`,
	`(\d+) passed`, `(\d+) (?:failed|error)`, `(\d+) (?:skipped|xfailed)`, `(\d+) rerun`)

// mochaCounts reads the header of its report, since that reporter prints nothing.
func mochaCounts(output string) counts {
	c := counts{Failed: sum(` (?:failures|errors)="(\d+)"`, output), Skipped: sum(` skipped="(\d+)"`, output)}
	c.Passed = sum(` tests="(\d+)"`, output) - c.Failed - c.Skipped
	return c
}

func goCounts(output string) counts {
	ended := func(how string) int { return len(regexp.MustCompile(`--- `+how+`: `).FindAllString(output, -1)) }
	return counts{Passed: ended("PASS"), Failed: ended("FAIL"), Skipped: ended("SKIP")}
}
