package archive

import (
	"cmp"
	"math"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

var junitFormat = Format{Name: "junit", Detail: 1, roots: []string{"testsuites", "testsuite"}, read: readJUnit}

// junitFile reads JUnit XML, which has no standard: what a file means depends on the runner that wrote it.
type junitFile struct {
	*xmlscan.Scanner
	junitMarks
	in        *input
	report    *Report
	span      span
	lastClass string       // so that cases share their class's string
	rootFile  string       // Mocha names the file once, on a sibling of the suites that it holds
	unlisted  model.Counts // of the suites that have totals and no cases

	// The evidence of the case being read, and of the failed attempt within it.
	ofCase, ofAttempt xmlEvidence

	scripts  []junitScript
	goOutput goJUnitOutput
	// failedSuites counts the suites that hold a failure.
	failedSuites int
	// instant are the passed cases whose time is written as "0".
	instant []*model.Test
	// fineTimes is set if some case is timed to less than a microsecond.
	fineTimes bool
}

// junitSuite is a testsuite element, or the testsuites element around some.
type junitSuite struct {
	name, path, file, hostname string
	totals                     junitTotals
	// first is the index of its first result.
	first int
	// cases and suites count its own children.
	cases, suites int
	// alsoSkipped are the indexes of its cases that both failed and were skipped.
	alsoSkipped []int
	// namedByDescribe is set if jest-junit took its name from a file's first describe block.
	namedByDescribe bool
}

// junitTotals are a suite's own counts, or Unknown. They may count attempts or assertions.
type junitTotals struct{ tests, failures, errors, skipped int }

func (t junitTotals) failing() int { return max(t.failures, 0) + max(t.errors, 0) }

func readJUnit(in *input) (*Report, error) {
	j := &junitFile{Scanner: in.xml(), in: in, report: newReport("")}
	j.OnComment = j.readComment
	var times []float64
	for name := range j.Children() {
		j.recogniseRoot(string(name))
		times = append(times, j.readSuite(&junitSuite{}, string(name)))
	}
	if j.Err() != nil {
		return nil, j.Err()
	}
	r := j.report
	r.setSpan(j.span)
	if len(times) == 1 && times[0] >= 0 {
		r.Job().DurationMs = runMs(times[0])
	}
	j.recognisePath(in.Path)
	j.nameScripts()
	j.endFile()
	if j.unlisted.Total > 0 {
		r.setCounts(model.CountsOf(r.Results).Plus(j.unlisted))
	}
	return r, nil
}

// readSuite returns the suite's wall time in ms, or NaN.
func (j *junitFile) readSuite(outer *junitSuite, element string) float64 {
	suite := &junitSuite{
		name: outer.name, path: outer.path, file: outer.file, hostname: outer.hostname,
		totals: j.readTotals(), first: len(j.report.Results),
	}
	if element == "testsuite" {
		j.nameSuite(suite)
	}
	ms := j.readTimes()
	innerMs := math.NaN()
	var output xmlEvidence
	for name := range j.Children() {
		switch string(name) {
		case "testcase":
			j.readCase(suite)
			suite.cases++
		case "testsuite", "testsuites":
			innerMs = j.readSuite(suite, string(name))
			suite.suites++
		case "properties":
			for range j.Children() {
				j.readSuiteProperty()
			}
		case "error", "failure":
			j.report.addFrom(j.Scanner, notLoaded(suite.file, suite.path, j.readProblem("")))
		default:
			j.readOutput(name, &output)
		}
	}
	output.shareWithSuite(j.in, j.results(suite))
	j.endSuite(suite)
	if ms >= 0 || suite.suites != 1 {
		return ms
	}
	return innerMs
}

// readTimes adds the current suite to the file's span, and returns its wall time in ms, or NaN.
func (j *junitFile) readTimes() float64 {
	start := j.report.at(parseTime(j.Attr("timestamp")))
	ms := j.report.seconds(j.RawAttr("time"))
	if !(ms >= 0) {
		j.span.cover(start, 0)
		return ms
	}
	if start != 0 && j.stampsEnd && PlausibleTime(start-runMs(ms)) {
		start -= runMs(ms)
	}
	j.span.cover(start, start+runMs(ms))
	return ms
}

func (j *junitFile) readTotals() junitTotals {
	return junitTotals{
		tests:    parseCount(j.Attr("tests")),
		failures: parseCount(j.Attr("failures")),
		errors:   parseCount(j.Attr("errors")),
		skipped:  parseCount(cmp.Or(j.Attr("skipped"), j.Attr("skips"), j.Attr("disabled"))),
	}
}

// results are those read since the suite began.
func (j *junitFile) results(suite *junitSuite) []model.Result { return j.report.Results[suite.first:] }

func (j *junitFile) endSuite(suite *junitSuite) {
	j.allowFailures(suite)
	if suite.suites == 0 {
		j.report.Results = append(j.report.Results[:suite.first], j.foldRetries(suite)...)
	}
	if slices.ContainsFunc(j.results(suite), failing) {
		j.failedSuites++
	}
	j.checkTotals(suite)
}

// allowFailures skips the cases that both failed and were skipped, if the suite's totals leave them out.
func (j *junitFile) allowFailures(suite *junitSuite) {
	if len(suite.alsoSkipped) == 0 || suite.totals.failures == model.Unknown {
		return
	}
	others := countFunc(j.results(suite), failing) - len(suite.alsoSkipped)
	if suite.totals.failing() > others {
		return
	}
	for _, i := range suite.alsoSkipped {
		j.report.Results[i].Outcome = model.Skipped
	}
}

// checkTotals keeps what the suite's totals say and its cases do not.
func (j *junitFile) checkTotals(suite *junitSuite) {
	totals := suite.totals
	results := j.results(suite)
	// Mocha's totals count tests that it leaves out as pending, or lists under another suite.
	onlyTotals := suite.cases+suite.suites+len(results) == 0 && j.tool() != "mocha"
	if onlyTotals && totals.tests > 0 {
		j.unlisted = j.unlisted.Plus(totals.counts())
	}
	shows := everFailed
	if j.tool() == "pytest" { // its totals count no attempts
		shows = failing
	}
	// Node counts a failed todo test here, though not in the summary that decides its exit code.
	if totals.failing() > 0 && j.tool() != "node" && !slices.ContainsFunc(results, shows) {
		j.report.fail(unlistedFailures(totals.failing()))
	}
}

func (t junitTotals) counts() model.Counts {
	failed := min(t.failing(), t.tests)
	skipped := min(max(t.skipped, 0), t.tests-failed)
	return model.Counts{
		Total: t.tests, Passed: t.tests - failed - skipped, Failed: failed, Skipped: skipped,
		Errors: min(max(t.errors, 0), failed),
	}
}

// endFile applies the rules that need all of a runner's cases.
func (j *junitFile) endFile() {
	r := j.report
	switch j.tool() {
	case "pytest":
		j.checkPytestCollection()
	case "node":
		j.checkNodeSummary()
	case "vitest":
		j.skipUnstartedVitestCases()
	case "ginkgo":
		moveGinkgoLabels(r.Results)
	case "cucumber":
		if stoppedAtFirstFailure(r.Results, skippedAtOnce) {
			r.stop(stoppedAtFailure)
		}
	}
	r.mayHoldRetries = !slices.Contains(freelyNamed, j.tool())
}

// stoppedAtFirstFailure reports whether tests follow the last failure, and none of them ran.
func stoppedAtFirstFailure(results []model.Result, didNotRun func(model.Result) bool) bool {
	last := len(results) - 1
	for last >= 0 && didNotRun(results[last]) {
		last--
	}
	return last >= 0 && last < len(results)-1 && failing(results[last])
}

func skippedAtOnce(result model.Result) bool {
	return result.Outcome == model.Skipped && result.DurationMs <= 0 && result.Attempts == nil
}
