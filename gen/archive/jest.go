package archive

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

var jestFormat = Format{
	Name:   "jest",
	Detail: 4,
	keys:   [][]string{{"numTotalTests"}, {"numFailedTests"}},
	read:   readJest,
}

type jestReport struct {
	Start       moment          `json:"startTime"`
	Success     flag            `json:"success"`
	Interrupted flag            `json:"wasInterrupted"`
	Files       jsonscan.Stream `json:"testResults"`
}

type jestFile struct {
	Name    string          `json:"name"`
	Status  string          `json:"status"`
	Message string          `json:"message"`
	Start   moment          `json:"startTime"`
	End     moment          `json:"endTime"`
	Tests   jsonscan.Stream `json:"assertionResults"`
	// A results processor gets the same under other names.
	Path           string          `json:"testFilePath"`
	FailureMessage string          `json:"failureMessage"`
	RawTests       jsonscan.Stream `json:"testResults"`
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
	r := newReport("vitest")
	var whole span
	var tests, rawTests []model.Result // of the file being read
	blank := jestFile{Tests: eachJestTest(in, &tests), RawTests: eachJestTest(in, &rawTests)}
	var doc jestReport
	doc.Files = jsonscan.EachFrom(blank, func(file *jestFile) error {
		whole.cover(r.at(file.Start), r.at(file.End))
		if file.Tests.Found {
			file.addTo(r, tests)
		} else {
			file.addTo(r, rawTests)
		}
		tests = tests[:0]
		rawTests = rawTests[:0]
		if len(r.Results) > MaxResults { // files that did not load are results too
			return ErrTooManyResults
		}
		return nil
	})
	if err := decodeJSON(in, &doc); err != nil {
		return nil, err
	}
	if !doc.Files.Found {
		return nil, fmt.Errorf(`%w: it has no "testResults"`, ErrNotResults)
	}
	if doc.Interrupted.known { // only Jest writes it
		r.Job().Tool = "jest"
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

func eachJestTest(in *input, results *[]model.Result) jsonscan.Stream {
	return eachResult(in, func(t *jestTest) error {
		result, err := t.result()
		if err != nil {
			return fmt.Errorf("test %.80q: %w", t.Title, err)
		}
		*results = append(*results, result)
		return nil
	})
}

// addTo adds the results of the file's tests, which come before its name.
func (f *jestFile) addTo(r *Report, tests []model.Result) {
	name := cmp.Or(f.Name, f.Path)
	anyFailed := false
	for _, result := range tests {
		result.Test.File = name
		anyFailed = anyFailed || result.Outcome.Failing()
	}
	r.Results = append(r.Results, tests...)
	fileFailed := f.Status == "failed" || f.FailureMessage != ""
	if anyFailed || !fileFailed {
		return
	}
	message := cmp.Or(f.Message, f.FailureMessage)
	if len(tests) == 0 {
		r.Results = append(r.Results, newResult(&model.Test{File: name, Title: model.NotLoaded}, model.Errored, math.NaN(), newError("", message)))
	} else { // a hook failed after its tests passed
		r.Job().Verdict, r.Job().Problem = model.VerdictFailed, cmp.Or(r.Job().Problem, bounded(message))
	}
}

func (t *jestTest) result() (model.Result, error) {
	outcome, err := parseOutcome(t.Status)
	test := &model.Test{Suite: joinSuite(t.Ancestors...), Title: string(t.Title), Tags: t.Tags}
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
