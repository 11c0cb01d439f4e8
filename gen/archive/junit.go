package archive

import (
	"cmp"
	"math"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

var junitFormat = Format{Name: "junit", Detail: 1, roots: []string{"testsuites", "testsuite"}, read: readJUnit}

type junitFile struct {
	*xmlscan.Scanner
	report    *Report
	span      span
	lastClass string
	rootFile  string // mocha names the file once, on a sibling of the suites that it holds
	hostname  string // the latest one
	// unsureRepeats is set when a name can recur without a retry: names are free text, or machines' reports were merged.
	unsureRepeats bool
	// Playwright's mark is on the root, or in the names of its tests.
	blankRoot bool
	scripts   []junitScript
}

// junitSuite is what a case takes from the suites around it.
type junitSuite struct {
	name, path, file, hostname string
}

func readJUnit(in *input) (*Report, error) {
	j := &junitFile{Scanner: in.xml(), report: newReport("")}
	var times []float64
	for name := range j.Children() {
		if string(name) == "testsuites" {
			j.recogniseRoot()
		}
		times = append(times, j.readSuite(junitSuite{}, string(name) == "testsuite"))
	}
	if j.Err() != nil {
		return nil, j.Err()
	}
	r := j.report
	r.setSpan(j.span)
	if len(times) == 1 && times[0] >= 0 {
		r.Job().DurationMs = runMs(times[0])
	}
	j.nameScripts()
	r.Results = foldRepeats(r.Results, j.areAttempts)
	return r, nil
}

// readSuite returns the suite's wall time in ms, or NaN.
func (j *junitFile) readSuite(suite junitSuite, named bool) float64 {
	if named {
		suite = j.enter(suite)
	}
	start, ms := j.report.at(parseTime(j.Attr("timestamp"))), j.report.seconds(j.RawAttr("time"))
	j.span.cover(start, 0)
	if ms >= 0 {
		j.span.cover(start, start+runMs(ms))
	}
	suites, onlySuiteMs := 0, math.NaN()
	for name := range j.Children() {
		switch string(name) {
		case "testcase":
			j.readCase(&suite)
		case "testsuite", "testsuites":
			suites++
			onlySuiteMs = j.readSuite(suite, string(name) == "testsuite")
		case "properties":
			for range j.Children() {
				j.recogniseProperty()
			}
		case "error", "failure": // the class did not load
			test := &model.Test{File: suite.file, Suite: suite.path, Title: model.NotLoaded}
			j.report.addFrom(j.Scanner, newResult(test, model.Errored, math.NaN(), j.readProblem()))
		}
	}
	if !(ms >= 0) && suites == 1 {
		return onlySuiteMs
	}
	return ms
}

func (j *junitFile) readCase(suite *junitSuite) {
	class := j.RawAttr("classname")
	if string(class) != j.lastClass || len(class) == 0 {
		j.lastClass = cmp.Or(j.Attr("classname"), j.Attr("class"))
	}
	test := j.identify(suite, j.lastClass, j.Attr("name"), j.Attr("file"))
	result := newResult(test, model.Passed, j.report.seconds(j.RawAttr("time")), nil)
	for _, attribute := range [...]string{"status", "result"} {
		if word := j.RawAttr(attribute); len(word) > 0 && string(word) != "run" {
			if outcome, err := parseOutcome(string(word)); err == nil && outcome != model.Passed {
				result.Outcome = outcome
			}
		}
	}
	var before, after []model.Result
	failed := false
	for name := range j.Children() {
		outcome := model.Failed
		if strings.HasSuffix(string(name), "error") {
			outcome = model.Errored
		}
		switch string(name) {
		case "failure", "error":
			if problem := j.readProblem(); failed {
				result.SetError(joinProblems(errorOf(&result), problem))
			} else {
				failed = true
				result.Outcome = outcome
				result.SetError(problem)
			}
		case "skipped":
			if !failed {
				// The body is often the test's console output, so it only stands in for a missing reason.
				reason := j.Attr("message")
				if reason == "" {
					reason, _, _ = strings.Cut(strings.TrimSpace(j.Text(maxText, nil)), "\n")
				}
				result.Outcome = model.Skipped
				result.SetError(newError(reason, ""))
				if j.report.Job().Tool == "go" {
					result.SetError(goSkipReason(reason))
				}
			}
		case "flakyfailure", "flakyerror":
			before = append(before, newResult(test, outcome, j.report.seconds(j.RawAttr("time")), j.readProblem()))
		case "rerunfailure", "rerunerror":
			after = append(after, newResult(test, outcome, j.report.seconds(j.RawAttr("time")), j.readProblem()))
		case "properties":
			for range j.Children() {
				if name := j.Attr("name"); strings.EqualFold(name, "tag") || strings.EqualFold(name, "tags") || strings.EqualFold(name, "category") {
					test.Tags = append(test.Tags, strings.Split(j.Attr("value"), ",")...)
				}
			}
		}
	}
	if len(before)+len(after) > 0 {
		result = withReruns(result, before, after)
	}
	j.report.addFrom(j.Scanner, result)
}

// withReruns orders a case's attempts. The case's own failure is the first of
// them when reruns follow, and then the last rerun is how it ended.
func withReruns(own model.Result, flaky, reruns []model.Result) model.Result {
	if len(reruns) == 0 || !own.Outcome.Failing() {
		result := retried(append(append(flaky, reruns...), own))
		if len(flaky) == 0 {
			result.Outcome = own.Outcome // only flaky elements say that a retry passed
		}
		return result
	}
	last := &reruns[len(reruns)-1]
	last.SetError(cmp.Or(errorOf(last), errorOf(&own)))
	if last.DurationMs == model.Unknown {
		last.DurationMs = own.DurationMs
	}
	return retried(append(append(flaky, own), reruns...))
}

func (j *junitFile) readProblem() *model.Error {
	message, kind, trace := strings.TrimSpace(j.Attr("message")), j.Attr("type"), ""
	body := j.Text(maxText, func(name []byte) {
		if string(name) == "stacktrace" {
			trace = j.Text(maxText, nil)
		}
	})
	if trace != "" {
		message, body = cmp.Or(message, strings.TrimSpace(body)), trace
	}
	switch {
	case j.report.Job().Tool == "go" && message == "Failed":
		return cmp.Or(goError(body), newError(message, ""))
	case kind == "FAILURE": // Playwright's message is only the test's name
		message = cmp.Or(playwrightMessage(body), message)
	}
	return cmp.Or(newError(message, body), newError(kind, ""))
}
