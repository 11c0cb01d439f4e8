package archive

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

var mochaFormat = Format{
	Name: "mocha", Detail: 2, keys: [][]string{{"stats.passes", "tests"}, {"stats.passes", "passes"}}, read: readMocha,
}

// mochaReport lists each test twice: among tests, and by its outcome. Only the latter lists hold failed hooks.
type mochaReport struct {
	Stats    mochaStats      `json:"stats"`
	Tests    jsonscan.Stream `json:"tests"`
	Passes   jsonscan.Stream `json:"passes"`
	Pending  jsonscan.Stream `json:"pending"`
	Failures jsonscan.Stream `json:"failures"`
}

type mochaStats struct {
	Failures number `json:"failures"`
	Start    moment `json:"start"`
	End      moment `json:"end"`
}

// mochaTest is a test or a hook, in Mocha's own JSON or mochawesome's.
type mochaTest struct {
	Title     string `json:"title"`
	FullTitle string `json:"fullTitle"`
	File      string `json:"file"`
	Duration  number `json:"duration"`
	Retries   number `json:"currentRetry"`
	Error     object[struct {
		Message      scalar `json:"message"`
		Stack        scalar `json:"stack"`
		AwesomeStack scalar `json:"estack"`
		Code         scalar `json:"code"`
	}] `json:"err"`
}

// mochaFile holds failed hooks back until the tests that they ran for have been read.
type mochaFile struct {
	report *Report
	hooks  []model.Result
}

func readMocha(in *input) (*Report, error) {
	m := &mochaFile{report: newReport("mocha")}
	ended := 0
	doc := mochaReport{
		Tests:    jsonscan.Stream{Element: func(*jsonscan.Scanner) error { ended++; return nil }},
		Passes:   eachResult(in, m.adder(model.Passed)),
		Pending:  eachResult(in, m.adder(model.Skipped)),
		Failures: eachResult(in, m.adder(model.Failed)),
	}
	if err := decodeJSON(in, &doc); err != nil {
		return nil, err
	}
	unlisted := ended - len(m.report.Results)
	if unlisted > 0 {
		return nil, fmt.Errorf(`%d of its "tests" are not among its "passes", "pending" or "failures"`, unlisted)
	}
	return m.finish(doc.Stats), nil
}

func (m *mochaFile) adder(outcome model.Outcome) func(*mochaTest) error {
	return func(t *mochaTest) error {
		failedLater := outcome == model.Passed && t.Error.value.Message != "" // and so is listed again
		if !failedLater {
			m.add(t, outcome)
		}
		return nil
	}
}

func (m *mochaFile) add(t *mochaTest, outcome model.Outcome) {
	suite := strings.TrimSpace(strings.TrimSuffix(t.FullTitle, t.Title))
	result := newResult(&model.Test{File: t.File, Suite: suite, Title: t.Title}, outcome, t.Duration.float(), nil)
	if outcome.Failing() {
		problem := t.Error.value
		result.SetError(newError(string(problem.Message), string(cmp.Or(problem.Stack, problem.AwesomeStack))))
		if problem.Code == "ERR_MOCHA_TIMEOUT" {
			result.Outcome = model.TimedOut
		}
	}
	retries := t.Retries.orZero()
	result.AttemptCount = model.AttemptCount(retries + 1)
	result.Outcome = afterFailures(result.Outcome, retries > 0)
	_, isHook := parseMochaHook(t.Title)
	if isHook && outcome.Failing() {
		m.hooks = append(m.hooks, result)
	} else {
		m.report.Results = append(m.report.Results, result)
	}
}

func (m *mochaFile) finish(stats mochaStats) *Report {
	r := m.report
	for _, hook := range m.hooks {
		if r.blameMochaHook(&hook) {
			hook.Test.Former = nil
			r.Results = append(r.Results, hook)
		}
	}
	r.checkFailures(stats.Failures.count())
	r.setSpan(span{r.at(stats.Start), r.at(stats.End)})
	return r
}
