package archive

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// junitCase is a testcase element.
type junitCase struct {
	model.Result
	suite       *junitSuite
	class, name string
	// status is its status or result attribute, unless that only says that it ran.
	status string
	// markedFlaky says that its failures are attempts before a pass.
	markedFlaky bool
	// nameless is set if it lacks even the attributes that would hold its names.
	nameless bool
	timed    bool
	// hasClassAttribute is PHPUnit's mark.
	hasClassAttribute bool

	failures    []model.Result
	failureType string // of the first
	skip        *junitSkip
	// skipAnnotated is set if a Playwright annotation says why it was skipped.
	skipAnnotated bool
	// flaky are the attempts before the case's own, and reruns those after it.
	flaky, reruns []model.Result
}

type junitSkip struct{ kind, reason string }

func (j *junitFile) readCase(suite *junitSuite) {
	c := junitCase{suite: suite}
	j.readCaseAttributes(&c)
	j.ofCase.reset()
	for name := range j.Children() {
		switch string(name) {
		case "failure", "error":
			c.failureType = cmp.Or(c.failureType, j.Attr("type"))
			c.failures = append(c.failures, j.readFailure(&c, name))
		case "flakyfailure", "flakyerror":
			c.flaky = append(c.flaky, j.readFailure(&c, name))
		case "rerunfailure", "rerunerror":
			c.reruns = append(c.reruns, j.readFailure(&c, name))
		case "skipped":
			c.skip = j.readSkip()
		case "properties":
			for range j.Children() {
				j.readCaseProperty(&c)
			}
		default:
			j.readOutput(name, &j.ofCase)
		}
	}
	c.settle()
	j.setCaseEvidence(&c)
	j.recogniseCase(&c)
	if !j.applyDialect(&c) {
		return
	}
	if c.skip != nil && len(c.failures) > 0 && c.Outcome.Failing() {
		suite.alsoSkipped = append(suite.alsoSkipped, len(j.report.Results))
	}
	j.report.addFrom(j.Scanner, c.Result)
}

func (j *junitFile) readCaseAttributes(c *junitCase) {
	class := j.RawAttr("classname")
	if string(class) != j.lastClass || len(class) == 0 {
		j.lastClass = cmp.Or(j.Attr("classname"), j.Attr("class"))
	}
	c.class = strings.TrimSpace(j.lastClass)
	c.name = strings.TrimSpace(j.Attr("name"))
	c.hasClassAttribute = j.RawAttr("class") != nil && (class != nil || j.RawAttr("assertions") != nil)
	c.nameless = c.class == "" && j.RawAttr("name") == nil
	c.markedFlaky = bytes.EqualFold(j.RawAttr("flaky"), []byte("true"))
	for _, attribute := range [...]string{"status", "result"} {
		word := j.RawAttr(attribute)
		if len(word) > 0 && string(word) != "completed" && (string(word) != "run" || c.status == "") {
			c.status = string(word)
		}
	}
	time := j.RawAttr("time")
	c.timed = time != nil
	c.Result = newResult(j.identify(c, j.Attr("file")), model.Passed, j.report.seconds(time), nil)
	if j.tool() == "vitest" {
		j.noteVitestTime(c.Test, time)
	}
}

// readFailure reads an element that stands for a failed attempt.
func (j *junitFile) readFailure(c *junitCase, element []byte) model.Result {
	outcome := model.Failed
	if bytes.HasSuffix(element, []byte("error")) {
		outcome = model.Errored
	}
	ms := j.report.seconds(j.RawAttr("time"))
	j.ofAttempt.reset()
	attempt := newResult(c.Test, outcome, ms, j.readProblem(c.name))
	j.ofAttempt.setEvidence(j.in, &attempt)
	return attempt
}

// readOutput reads the current element if it is one of console output.
func (j *junitFile) readOutput(element []byte, into *xmlEvidence) {
	switch string(element) {
	case "system-out":
		j.in.readOutput(j.Scanner, &into.stdout)
	case "system-err":
		j.in.readOutput(j.Scanner, &into.stderr)
	}
}

// setCaseEvidence gives the case's output to its own attempt, which comes before any reruns.
func (j *junitFile) setCaseEvidence(c *junitCase) {
	own := len(c.Attempts) - 1 - len(c.reruns)
	if len(c.reruns) == 0 || !c.Outcome.Failing() || own < 0 {
		j.ofCase.setEvidence(j.in, &c.Result)
		return
	}
	attempt := model.Result{Outcome: model.Failed}
	j.ofCase.setEvidence(j.in, &attempt)
	c.Attempts[own].Evidence = attempt.Last().Evidence
}

// readProblem takes the name of the case, which is empty for a suite's problem.
func (j *junitFile) readProblem(caseName string) *model.Error {
	message := strings.TrimSpace(j.Attr("message"))
	kind := j.Attr("type")
	trace := ""
	body := j.Text(maxText, func(name []byte) {
		if string(name) == "stacktrace" {
			trace = j.Text(maxText, nil)
		} else {
			j.readOutput(name, &j.ofAttempt)
		}
	})
	if trace != "" {
		message = cmp.Or(message, strings.TrimSpace(body))
		body = trace
	}
	switch {
	case j.tool() == "go" && message == "Failed":
		return j.readGoProblem(body, caseName)
	case kind == "FAILURE": // Playwright's message is only the test's name
		message = cmp.Or(playwrightMessage(body), message)
	}
	return cmp.Or(newError(message, body), newError(kind, ""))
}

func (j *junitFile) readSkip() *junitSkip {
	skip := &junitSkip{kind: j.Attr("type"), reason: j.Attr("message")}
	// The body is often the test's console output, so it only stands in for a missing reason.
	if skip.reason == "" {
		skip.reason, _, _ = strings.Cut(strings.TrimSpace(j.Text(maxText, nil)), "\n")
	}
	return skip
}

func (j *junitFile) readCaseProperty(c *junitCase) {
	switch strings.ToLower(j.Attr("name")) {
	case "tag", "tags", "category":
		c.Test.Tags = append(c.Test.Tags, strings.Split(j.Attr("value"), ",")...)
	case "attachment":
		j.ofCase.attach("", j.Attr("value"))
	case "skip", "fixme":
		c.skipAnnotated = true
	}
}

// settle works out the case's result from its attributes and children.
func (c *junitCase) settle() {
	if c.markedFlaky {
		c.flaky = append(c.flaky, c.failures...)
		c.failures = nil
	}
	stated, problem := statedOutcome(c.status)
	switch {
	case len(c.failures) > 0:
		c.settleFailures(stated)
	case c.skip != nil && (problem != nil || !stated.Failing()):
		c.Outcome = model.Skipped
		c.SetError(newError(c.skip.reason, ""))
	default:
		c.Outcome = afterFailures(stated, c.markedFlaky)
		c.SetError(problem)
	}
	if len(c.flaky)+len(c.reruns) > 0 {
		c.Result = withReruns(c.Result, c.flaky, c.reruns)
	}
}

// settleFailures makes one attempt of all the case's failure and error elements.
func (c *junitCase) settleFailures(stated model.Outcome) {
	var problem *model.Error
	for i := range c.failures {
		problem = joinProblems(problem, errorOf(&c.failures[i]))
	}
	c.Outcome = c.failures[0].Outcome
	switch {
	case c.skip != nil && c.skip.allowsFailure():
		c.Outcome = model.Skipped
	case stated == model.TimedOut || stated == model.Interrupted:
		c.Outcome = stated
	}
	c.SetError(problem)
}

// allowsFailure knows the marks of Node's todo tests and Catch2's mayfail tests.
func (s *junitSkip) allowsFailure() bool {
	return s.kind == "todo" || strings.Contains(s.reason, "!mayfail")
}

// statedOutcome reads a case's status attribute. The error says why an unknown status fails the case.
func statedOutcome(status string) (model.Outcome, *model.Error) {
	if status == "" || strings.EqualFold(status, "run") {
		return model.Passed, nil
	}
	outcome, err := parseOutcome(status)
	if err != nil {
		return model.Errored, newError(fmt.Sprintf("The test's status, %.40q, is not known.", status), "")
	}
	return outcome, nil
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

// standFor makes the case the result of a file or class whose tests could not start.
func (c *junitCase) standFor(file, suite string) {
	keepFormerNames(c.Test)
	c.Test.File = file
	c.Test.Suite = suite
	c.Test.Title = model.NotLoaded
	c.Outcome = model.Errored
}

// problemText describes a case that is no test, for the job's problem.
func (c *junitCase) problemText() string {
	return strings.TrimSuffix(c.name+": "+c.ErrorText(), ": ")
}
