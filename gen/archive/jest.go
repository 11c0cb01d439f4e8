package archive

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
	"github.com/testlore/testlore/gen/redact"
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
	FailedTests number          `json:"numFailedTests"`
	// Jest counts files as suites, and Vitest both files and describe blocks.
	Suites       number `json:"numTotalTestSuites"`
	FailedSuites number `json:"numFailedTestSuites"`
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

// jestReader reads the JSON of Jest and of Vitest, which differ in what their words mean.
type jestReader struct {
	report *Report
	span   span
	// tests and rawTests are those of the file being read.
	tests, rawTests []model.Result
	files           int
	// failedSuites counts the files and describe blocks that hold a failure.
	failedSuites int
	// hasPending is set by a test that Jest skipped, or that Vitest never started.
	hasPending bool
}

func readJest(in *input) (*Report, error) {
	r := newReport("vitest")
	r.Results = make([]model.Result, 0, in.expectedResults())
	j := &jestReader{report: r}
	blank := jestFile{Tests: j.eachTest(in, &j.tests), RawTests: j.eachTest(in, &j.rawTests)}
	doc := jestReport{Files: jsonscan.EachFrom(blank, j.endFile)}
	if err := decodeJSON(in, &doc); err != nil {
		return nil, err
	}
	if !doc.Files.Found {
		return nil, fmt.Errorf(`%w: it has no "testResults"`, ErrNotResults)
	}
	j.span.cover(r.at(doc.Start), 0)
	r.setSpan(j.span)
	if doc.Interrupted.known { // only Jest writes it
		r.Job().Tool = "jest"
	}
	j.checkSummary(&doc)
	return r, nil
}

func (j *jestReader) checkSummary(doc *jestReport) {
	r := j.report
	isJest := r.Job().Tool == "jest"
	switch {
	case doc.Interrupted.on:
		r.stop(stoppedEarly)
	case j.failedSuites == 0:
	case isJest && doc.Suites.count() > j.files, !isJest && j.hasPending:
		r.stop(stoppedAtFailure)
	case doc.FailedSuites.count() > j.failedSuites:
		r.fail("A suite failed outside its tests, as when a beforeAll or afterAll hook throws.")
	}
	r.checkFailures(doc.FailedTests.count())
	if doc.Success.known && !doc.Success.on {
		r.checkFailed()
	}
}

func (j *jestReader) eachTest(in *input, results *[]model.Result) jsonscan.Stream {
	return eachResult(in, func(t *jestTest) error {
		result, err := t.result()
		if err != nil {
			return fmt.Errorf("test %.80q: %w", t.Title, err)
		}
		j.hasPending = j.hasPending || t.Status == "pending"
		*results = append(*results, result)
		return nil
	})
}

// endFile adds the results of the file's tests, which come before its name.
func (j *jestReader) endFile(f *jestFile) error {
	r := j.report
	j.files++
	j.span.cover(r.at(f.Start), r.at(f.End))
	tests := j.tests
	if !f.Tests.Found {
		tests = j.rawTests
	}
	name := cmp.Or(f.Name, f.Path)
	for _, result := range tests {
		result.Test.File = name
	}
	r.Results = append(r.Results, tests...)
	failedSuites := countFailedSuites(tests)
	if f.Status == "failed" || f.FailureMessage != "" {
		f.addOwnFailure(r, tests)
		failedSuites = max(failedSuites, 1)
	}
	j.failedSuites += failedSuites
	j.tests = j.tests[:0]
	j.rawTests = j.rawTests[:0]
	if len(r.Results) > MaxResults { // files that did not load are results too
		return ErrTooManyResults
	}
	return nil
}

// addOwnFailure keeps what failed in a file beside its tests.
func (f *jestFile) addOwnFailure(r *Report, tests []model.Result) {
	name := cmp.Or(f.Name, f.Path)
	message := cmp.Or(f.Message, f.FailureMessage)
	// Jest's message lists the failures of the tests, each after a bullet, and then the file's own.
	_, own, hasOwn := strings.Cut(message, jestNotLoaded)
	if !hasOwn && !strings.Contains(message, "● ") {
		own = message
	}
	switch {
	case len(tests) == 0:
		r.Results = append(r.Results, notLoaded(name, "", newError(firstParagraph(own), message)))
	case !slices.ContainsFunc(tests, failing):
		r.fail(baseName(name) + " failed outside its tests. " + firstParagraph(cmp.Or(own, message)))
	case hasOwn || own != "" && !repeatsFailure(own, tests):
		r.fail(baseName(name) + " failed outside its tests. " + firstParagraph(own))
	}
}

func firstParagraph(text string) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(redact.Plain(text)), "\n\n")
	return paragraph
}

// repeatsFailure reports whether a file's message is only that of one of its tests.
func repeatsFailure(message string, tests []model.Result) bool {
	return slices.ContainsFunc(tests, func(test model.Result) bool {
		text, _, _ := strings.Cut(test.ErrorText(), "\n")
		return failing(test) && (strings.Contains(text, message) || strings.Contains(message, text))
	})
}

// countFailedSuites counts a file and each of its describe blocks, if they hold a failure.
func countFailedSuites(tests []model.Result) int {
	suites := map[string]bool{}
	for _, result := range tests {
		if !failing(result) {
			continue
		}
		suite := ""
		suites[suite] = true
		for level := range strings.SplitSeq(result.Test.Suite, model.SuiteSeparator) {
			suite = joinSuite(suite, level)
			suites[suite] = true
		}
	}
	return len(suites)
}

func (t *jestTest) result() (model.Result, error) {
	outcome, err := parseOutcome(t.Status)
	test := &model.Test{Suite: joinSuite(t.Ancestors...), Title: string(t.Title), Tags: t.Tags}
	result := newResult(test, outcome, t.Duration.float(), nil)
	earlier := t.RetryReasons
	switch {
	case outcome.Failing():
		result.SetError(newError("", strings.Join(t.Failures, "\n\n")))
	case outcome.Passing() && len(earlier) == 0:
		earlier = t.Failures // Vitest leaves those of earlier attempts
	}
	var attempts []model.Result
	for _, failure := range earlier {
		attempts = append(attempts, newResult(test, model.Failed, math.NaN(), newError("", failure)))
	}
	if len(attempts) > 0 {
		result = retried(append(attempts, result))
	}
	if t.Invocations.count() > 1 {
		result.AttemptCount = model.AttemptCount(t.Invocations.count())
		result.Outcome = afterFailures(result.Outcome, true)
	}
	return result, err
}
