package archive

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// This file holds the dialects of JavaScript's runners.

// junitScript is a case whose class is its script file, as Playwright and Vitest write them.
type junitScript struct {
	test     *model.Test
	hostname string
	// unstarted is set if it was skipped with no time and no reason.
	unstarted bool
}

func (j *junitFile) noteScript(c *junitCase) {
	if c.classIsScript() {
		unexplained := c.Outcome == model.Skipped && !c.skipAnnotated
		j.scripts = append(j.scripts, junitScript{c.Test, c.suite.hostname, unexplained && !c.timed})
	}
}

const playwrightSeparator = " › "

// nameScripts splits the names of Playwright's and Vitest's cases. Only Playwright's hostname is a project.
func (j *junitFile) nameScripts() {
	hasSeparator := func(s junitScript) bool { return strings.Contains(s.test.Title, playwrightSeparator) }
	if len(j.scripts) > 0 && j.blankRoot || slices.ContainsFunc(j.scripts, hasSeparator) {
		j.recognise("playwright")
	}
	for _, script := range j.scripts {
		test := script.test
		separator := model.SuiteSeparator
		if j.tool() == "playwright" {
			separator = playwrightSeparator
			test.Project = script.hostname
			test.Title = strings.TrimPrefix(test.Title, "["+test.Project+"] ")
			if script.unstarted {
				j.report.stop(stoppedEarly)
			}
		}
		at := strings.LastIndex(test.Title, separator)
		if at >= 0 {
			test.Suite = strings.ReplaceAll(test.Title[:at], separator, model.SuiteSeparator)
			test.Title = test.Title[at+len(separator):]
		}
	}
}

// playwrightMessage is the error in a failure's text, which starts with the test's name.
func playwrightMessage(body string) string {
	heading, rest, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(body, "\r", "")), "\n")
	if !strings.Contains(heading, playwrightSeparator) {
		return ""
	}
	message, _, _ := strings.Cut(strings.TrimSpace(rest), "\n\n")
	return strings.ReplaceAll(message, "\n    ", "\n")
}

// applyVitest reads the cases that Vitest adds for a file, a describe block or an unhandled error.
func (j *junitFile) applyVitest(c *junitCase) bool {
	switch {
	case !c.Outcome.Failing():
	case c.name == c.class && c.suite.cases == 0 && c.classIsScript():
		c.standFor(c.class, "")
	case c.name == c.class, c.class == "vitest unhandled errors", j.namesDescribeBlock(c):
		j.report.fail(c.problemText())
		return false
	}
	j.noteScript(c)
	return true
}

func (j *junitFile) namesDescribeBlock(c *junitCase) bool {
	prefix := c.name + model.SuiteSeparator
	return slices.ContainsFunc(j.results(c.suite), func(r model.Result) bool {
		return strings.HasPrefix(r.Test.Title, prefix)
	})
}

func (j *junitFile) noteVitestTime(test *model.Test, time []byte) {
	const microsecondDigits = 6
	_, fraction, _ := bytes.Cut(time, []byte("."))
	j.fineTimes = j.fineTimes || len(fraction) > microsecondDigits
	if string(time) == "0" {
		j.instant = append(j.instant, test)
	}
}

// skipUnstartedVitestCases finds the tests that --bail left out, which are written as passes that took no time.
func (j *junitFile) skipUnstartedVitestCases() {
	results := j.report.Results
	if !j.fineTimes || !slices.ContainsFunc(results, failing) {
		return
	}
	instant := map[*model.Test]bool{}
	for _, test := range j.instant {
		instant[test] = true
	}
	for i := range results {
		if results[i].Outcome == model.Passed && instant[results[i].Test] {
			results[i].Outcome = model.Skipped
			j.report.stop(stoppedAtFailure)
		}
	}
}

const jestNotLoaded = "Test suite failed to run"

// applyJest reads what jest-junit writes. By default it names a suite after the first describe block
// of a file, whichever block a case is in, so that name is left out.
func (j *junitFile) applyJest(c *junitCase) bool {
	suite := c.suite
	if suite.cases == 0 {
		suite.namedByDescribe = suite.name == "undefined" || strings.HasPrefix(c.name, suite.name+" ")
	}
	file, isNotLoaded := strings.CutPrefix(c.name, jestNotLoaded+" ")
	switch {
	case strings.Contains(c.name, "Test execution failure: could be caused by test hooks"):
		j.report.fail(c.ErrorText())
		return false
	case isNotLoaded && c.Outcome.Failing():
		c.standFor(file, "")
	case suite.namedByDescribe && c.class == c.name && c.Test.Suite != "":
		keepFormerNames(c.Test)
		c.Test.Suite = ""
		c.Test.Title = c.name
	}
	j.noteScript(c)
	return true
}

func (j *junitFile) applyMocha(c *junitCase) bool {
	problem := errorOf(&c.Result)
	if problem != nil && c.Outcome.Failing() {
		problem.Message = withoutRepeatedMessage(problem.Message)
		c.SetError(problem)
	}
	j.noteScript(c)
	return j.report.blameMochaHook(&c.Result)
}

// withoutRepeatedMessage cuts the text of Mocha's xunit reporter where the stack starts to say the message again.
func withoutRepeatedMessage(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	at := strings.LastIndex(text, ": "+first)
	if at <= len(first) {
		return text
	}
	return strings.TrimSpace(text[:strings.LastIndexByte(text[:at], '\n')])
}

// applyNode reads what node:test writes. Its class is always "test".
func applyNode(c *junitCase) {
	if c.class != "test" {
		return
	}
	keepFormerNames(c.Test)
	c.Test.Suite = c.suite.path
	if c.skip != nil && c.Last().Message == "true" { // it was skipped with no reason
		c.SetError(nil)
	}
	if !c.Outcome.Failing() {
		return
	}
	problem := cmp.Or(errorOf(&c.Result), &model.Error{})
	switch {
	case c.failureType == "testTimeoutFailure":
		c.Outcome = model.TimedOut
	case c.failureType == "hookFailed":
		_, cause, _ := strings.Cut(problem.Stack, "\n  cause: ")
		problem.Message = strings.TrimSuffix(problem.Message+": "+WithoutFrames(cause), ": ")
		c.SetError(problem)
	case problem.Message == "test failed" && looksLikeScript(c.name):
		c.standFor(cmp.Or(c.Test.File, c.name), "")
	}
}

// checkNodeSummary finds a test that failed after its subtests passed, which Node writes as a suite without a failure.
func (j *junitFile) checkNodeSummary() {
	const root = 1
	shown := countFunc(j.report.Results, failing) + max(j.failedSuites-root, 0)
	if j.nodeFailures > shown {
		j.report.fail(unlistedFailures(j.nodeFailures - shown))
	}
}
