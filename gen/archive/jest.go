package archive

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/testlore/testlore/app/model"
)

var jestFormat = Format{
	Name:   "jest",
	Detail: 4,
	keys:   [][]string{{"numTotalTests"}, {"numFailedTests"}},
	read:   readJest,
}

type jestReport struct {
	Start       moment              `json:"startTime"`
	Success     flag                `json:"success"`
	Interrupted flag                `json:"wasInterrupted"`
	Files       longArray[jestFile] `json:"testResults"`
}

type jestFile struct {
	Name    string     `json:"name"`
	Status  string     `json:"status"`
	Message string     `json:"message"`
	Start   moment     `json:"startTime"`
	End     moment     `json:"endTime"`
	Tests   []jestTest `json:"assertionResults"`
	// A results processor gets the same under other names.
	Path           string     `json:"testFilePath"`
	FailureMessage string     `json:"failureMessage"`
	RawTests       []jestTest `json:"testResults"`
}

type jestTest struct {
	Ancestors    stringList `json:"ancestorTitles"`
	Title        scalar     `json:"title"`
	Status       string     `json:"status"`
	Duration     number     `json:"duration"`
	Failures     stringList `json:"failureMessages"`
	RetryReasons stringList `json:"retryReasons"`
	Invocations  number     `json:"invocations"`
	Tags         stringList `json:"tags"`
}

func readJest(in *input) (*Report, error) {
	var doc jestReport
	if err := decodeJSON(in, &doc); err != nil {
		return nil, err
	}
	if doc.Files == nil {
		return nil, fmt.Errorf(`%w: it has no "testResults"`, ErrNotResults)
	}
	r := newReport("vitest")
	if doc.Interrupted.known { // only Jest writes it
		r.Job().Tool = "jest"
	}
	var whole span
	for i := range doc.Files {
		file := &doc.Files[i]
		whole.cover(r.at(file.Start), r.at(file.End))
		if err := file.addTo(r); err != nil {
			return nil, err
		}
	}
	whole.cover(r.at(doc.Start), 0)
	r.setSpan(whole)
	if doc.Interrupted.on {
		r.Job().Verdict = model.VerdictStopped
	} else if doc.Success.known && !doc.Success.on {
		r.Job().Verdict = model.VerdictFailed
	}
	return r, nil
}

func (f *jestFile) addTo(r *Report) error {
	name, anyFailed := cmp.Or(f.Name, f.Path), false
	tests := f.Tests
	if tests == nil {
		tests = f.RawTests
	}
	for i := range tests {
		result, err := tests[i].result(name)
		if err != nil {
			return fmt.Errorf("test %.80q: %w", tests[i].Title, err)
		}
		r.Results, anyFailed = append(r.Results, result), anyFailed || result.Outcome.Failing()
	}
	if anyFailed || f.Status != "failed" && f.FailureMessage == "" {
		return nil
	}
	message := cmp.Or(f.Message, f.FailureMessage)
	if len(tests) == 0 {
		r.Results = append(r.Results, newResult(&model.Test{File: name, Title: model.NotLoaded}, model.Errored, math.NaN(), newError("", message)))
	} else { // a hook failed after its tests passed
		r.Job().Verdict, r.Job().Problem = model.VerdictFailed, cmp.Or(r.Job().Problem, bounded(message))
	}
	return nil
}

func (t *jestTest) result(file string) (model.Result, error) {
	outcome, err := parseOutcome(t.Status)
	test := &model.Test{File: file, Suite: joinSuite(t.Ancestors...), Title: string(t.Title), Tags: t.Tags}
	last, earlier := newResult(test, outcome, t.Duration.float(), nil), t.RetryReasons
	if outcome.Failing() {
		last.SetError(newError("", strings.Join(t.Failures, "\n\n")))
	} else if outcome.Passing() && len(earlier) == 0 {
		earlier = t.Failures // Vitest leaves those of earlier attempts
	}
	var attempts []model.Result
	for _, failure := range earlier {
		attempts = append(attempts, newResult(test, model.Failed, math.NaN(), newError("", failure)))
	}
	if len(attempts) > 0 {
		last = retried(append(attempts, last))
	}
	if t.Invocations.count() > 1 {
		last.AttemptCount, last.Outcome = model.AttemptCount(t.Invocations.count()), afterFailures(last.Outcome, true)
	}
	return last, err
}
