package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

var testNGFormat = Format{
	Name: "testng", Detail: 3, WritesCopies: true, roots: []string{"testng-results"}, read: readTestNG,
}

type testNGFile struct {
	*xmlscan.Scanner
	in       *input
	evidence xmlEvidence // of the call being read
	report   *Report
	span     span
	groups   map[testNGMethod][]string
}

type testNGMethod struct{ class, name string }

// testNGCall is one invocation of a test method.
type testNGCall struct {
	model.Result
	method string
	start  int64
	// retried is set if the call failed, and was reported as a skip because it was to be tried again.
	retried bool
	earlier []model.Result
}

func readTestNG(in *input) (*Report, error) {
	t := &testNGFile{Scanner: in.xml(), in: in, report: newReport("testng"), groups: map[testNGMethod][]string{}}
	for range t.Children() {
		failures := parseCount(t.Attr("failed"))
		for name := range t.Children() {
			if string(name) == "suite" {
				t.readSuite()
			}
		}
		t.report.checkFailures(failures)
	}
	t.report.setSpan(t.span)
	return t.report, t.Err()
}

func (t *testNGFile) readSuite() {
	start := t.report.at(parseTime(t.Attr("started-at")))
	t.span.cover(start, start+runMs(parseNumber(t.Attr("duration-ms"))))
	for name := range t.Children() {
		switch string(name) {
		case "groups":
			t.readGroups()
		case "test": // one class can be in several, as for each browser
			outer := t.Attr("name")
			if slices.Contains(jvmWrappers, outer) {
				outer = ""
			}
			for range t.Children() {
				t.readClass(outer, t.Attr("name"))
			}
		}
	}
}

func (t *testNGFile) readGroups() {
	for range t.Children() {
		group := t.Attr("name")
		for range t.Children() {
			method := testNGMethod{t.Attr("class"), t.Attr("name")}
			t.groups[method] = append(t.groups[method], group)
		}
	}
}

func (t *testNGFile) readClass(outer, class string) {
	suite := joinSuite(outer, class)
	var calls []testNGCall
	for name := range t.Children() {
		if string(name) != "test-method" {
			continue
		}
		isConfiguration := flagOf(t.Attr("is-config")).on
		call := t.readCall(&model.Test{Suite: suite}, class)
		switch {
		case !isConfiguration:
			calls = append(calls, call)
		case call.Outcome.Failing():
			t.report.fail("The configuration method " + class + "." + call.method + " failed: " + call.ErrorText())
		}
		if len(calls) > MaxResults {
			t.Fail("%v", ErrTooManyResults)
		}
	}
	for _, result := range foldTestNGRetries(calls) {
		t.report.addFrom(t.Scanner, result)
	}
}

func (t *testNGFile) readCall(test *model.Test, class string) testNGCall {
	call := testNGCall{method: t.Attr("name"), retried: flagOf(t.Attr("retried")).on}
	call.start = t.report.at(parseTime(t.Attr("started-at")))
	status := t.Attr("status")
	ms := parseNumber(t.Attr("duration-ms"))
	var parameters []string
	var exception string
	var problem *model.Error
	t.evidence.reset()
	for name := range t.Children() {
		switch string(name) {
		case "params":
			parameters = t.readParameters()
		case "reporter-output":
			for range t.Children() {
				t.in.readOutput(t.Scanner, &t.evidence.stdout)
			}
		case "exception":
			exception = t.Attr("class")
			problem = cmp.Or(t.readException(), newError(exception, ""))
		}
	}
	test.Title = withVariant(call.method, strings.Join(parameters, ", "))
	test.Tags = t.groups[testNGMethod{class, call.method}]
	// Before version 7 nothing marks a retry, but a skip that the method did not ask for.
	threw := problem != nil && strings.Contains(problem.Stack, "."+call.method+"(")
	call.retried = call.retried || status == "SKIP" && threw && !strings.HasSuffix(exception, "SkipException")
	call.Result = newResult(test, t.outcome(status, exception), ms, nil)
	if call.Outcome != model.Passed { // a pass has the exception that it expected
		call.SetError(problem)
	}
	t.evidence.setEvidence(t.in, &call.Result)
	return call
}

func (t *testNGFile) outcome(status, exception string) model.Outcome {
	if status == "SUCCESS_PERCENTAGE_FAILURE" { // it failed, no more often than the test allows
		return model.Flaky
	}
	outcome, err := parseOutcome(status)
	if err != nil {
		t.Fail("%v", err)
	}
	if outcome == model.Failed && strings.HasSuffix(exception, ".ThreadTimeoutException") {
		return model.TimedOut
	}
	return outcome
}

func (t *testNGFile) readParameters() (values []string) {
	const longest = 1 << 10
	for range t.Children() {
		for range t.Children() {
			if flagOf(t.Attr("is-null")).on {
				values = append(values, "null")
			} else {
				values = append(values, strings.TrimSpace(t.Text(longest, nil)))
			}
		}
	}
	return values
}

func (t *testNGFile) readException() *model.Error {
	var message, stack string
	for name := range t.Children() {
		switch string(name) {
		case "message":
			message = t.Text(maxText, nil)
		case "full-stacktrace", "short-stacktrace":
			stack = t.Text(maxText, nil)
		}
	}
	return newError(message, stack)
}

// foldTestNGRetries gives a class's results. Calls come in no order, and their times only to the second.
func foldTestNGRetries(calls []testNGCall) []model.Result {
	isFinal := func(call testNGCall) int {
		if call.retried {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(calls, func(a, b testNGCall) int {
		return cmp.Or(strings.Compare(a.method, b.method), cmp.Compare(a.start, b.start), isFinal(a)-isFinal(b))
	})
	var results []model.Result
	for i := range calls {
		call := &calls[i]
		if !call.retried {
			results = append(results, retried(append(call.earlier, call.Result)))
			continue
		}
		final := call.finalAmong(calls[i+1:])
		if final == nil {
			results = append(results, call.Result)
			continue
		}
		call.Outcome = model.Failed
		final.earlier = append(final.earlier, call.Result)
	}
	return results
}

// finalAmong finds the call that ended the retries. A data provider may give each attempt other objects.
func (call *testNGCall) finalAmong(later []testNGCall) *testNGCall {
	const furthest = 1000
	var next *testNGCall
	for i := range min(len(later), furthest) {
		other := &later[i]
		if other.method != call.method || other.retried {
			continue
		}
		if other.Test.Title == call.Test.Title {
			return other
		}
		next = cmp.Or(next, other)
	}
	return next
}
