package archive

import (
	"cmp"
	"path"
	"strings"
)

// junitMarks are the signs of which runner wrote a file.
type junitMarks struct {
	// announced is the runner that the file names, as opposed to one that its habits give away.
	announced string
	// blankRoot is set if the root has an id and a name, as Playwright's has.
	blankRoot bool
	// bareRoot is set if the root is a testsuites element with no name or totals, as Node's is.
	bareRoot bool
	// ctestRoot is set if the root is a suite with CTest's attributes.
	ctestRoot bool
	// stampsEnd is set if a suite's timestamp is when the file was written.
	stampsEnd bool
	// nodeFailures counts the failed and cancelled tests in Node's summary.
	nodeFailures int
}

func (j *junitFile) tool() string { return j.report.Job().Tool }

func (j *junitFile) recognise(tool string) { j.report.Job().Tool = cmp.Or(j.tool(), tool) }

func (j *junitFile) announce(tool string) {
	j.announced = cmp.Or(j.announced, tool)
	j.recognise(tool)
}

func (j *junitFile) recogniseRoot(element string) {
	name := j.Attr("name")
	if element == "testsuite" {
		j.ctestRoot = j.RawAttr("disabled") != nil && j.RawAttr("errors") == nil
		j.stampsEnd = j.stampsEnd || name == "Mocha Tests"
		switch {
		case strings.Contains(j.Attr("xsi:nonamespaceschemalocation"), "surefire"):
			j.recognise("maven")
		case strings.HasPrefix(strings.ToLower(name), "cucumber"), strings.HasPrefix(name, "io.cucumber."):
			j.recognise("cucumber")
		}
		return
	}
	j.blankRoot = j.RawAttr("id") != nil && j.RawAttr("name") != nil
	j.bareRoot = name == "" && j.RawAttr("tests") == nil
	j.recogniseName(name)
	switch name {
	case "nextest-run":
		j.recognise("nextest")
	case "AllTests":
		j.recognise("gtest")
	case "bun test":
		j.recognise("bun")
	}
}

// recogniseName reports whether name is one that a runner gives its top suite.
func (j *junitFile) recogniseName(name string) bool {
	name = strings.TrimRight(strings.ToLower(name), "0123456789") // parallel RSpec adds the worker's number
	switch name {
	case "jest tests", "vitest tests", "mocha tests", "pytest", "pytest tests", "rspec":
		j.announce(strings.TrimSuffix(name, " tests"))
		return true
	}
	return false
}

func (j *junitFile) readSuiteProperty() {
	switch string(j.RawAttr("name")) {
	case "go.version":
		j.announce("go")
	case "surefire.test.class.path", "surefire.real.class.path":
		j.announce("maven")
	case "SuiteSucceeded":
		j.announce("ginkgo")
	case "SpecialSuiteFailureReason": // Ginkgo's: an interrupt, a timeout, or a focused or pending spec
		reason := j.Attr("value")
		if reason != "" {
			j.report.fail(reason)
		}
	}
}

func (j *junitFile) readComment(comment string) {
	word, rest, _ := strings.Cut(strings.TrimSpace(comment), " ")
	switch {
	case strings.HasPrefix(rest, "by org.testng."):
		j.recognise("testng")
		j.stampsEnd = true
	case word == "fail" || word == "cancelled":
		j.nodeFailures += max(parseCount(rest), 0)
	case word == "duration_ms" && j.bareRoot:
		j.recognise("node")
	}
}

// recogniseCase knows the runners that leave their mark only on cases.
func (j *junitFile) recogniseCase(c *junitCase) {
	switch {
	case j.tool() != "":
	case c.hasClassAttribute:
		j.recognise("phpunit")
	case j.bareRoot && c.class == "test":
		j.recognise("node")
	case j.ctestRoot && c.status != "" && c.class == c.name:
		j.recognise("ctest")
	case c.class == c.name && c.suite.cases == 0 && strings.HasPrefix(c.name, c.suite.name+" "):
		j.recognise("jest")
	case c.skip != nil && strings.HasPrefix(c.skip.kind, "pytest."), isPytestError(c):
		j.recognise("pytest")
	}
}

// recognisePath knows Gradle, whose files have no mark, by where it writes them.
func (j *junitFile) recognisePath(file string) {
	if strings.Contains(file, "/build/test-results/") && strings.HasPrefix(path.Base(file), "TEST-") {
		j.recognise("gradle")
	}
}

// applyDialect gives a case the meaning that its runner intends. It reports false for one that is no result.
func (j *junitFile) applyDialect(c *junitCase) bool {
	if c.nameless && c.Outcome.Passing() { // pytest leaves one for the test that it was running
		j.report.stop(stoppedEarly)
		return false
	}
	switch j.tool() {
	case "pytest":
		return j.applyPytest(c)
	case "mocha":
		return j.applyMocha(c)
	case "jest":
		return j.applyJest(c)
	case "vitest":
		return j.applyVitest(c)
	case "node":
		applyNode(c)
	case "go":
		j.applyGo(c)
	case "phpunit":
		namePHPUnitCase(c)
	case "ctest":
		applyCTest(c)
	case "maven", "testng", "":
		j.nameJVMCase(c)
	}
	j.noteScript(c)
	return true
}
