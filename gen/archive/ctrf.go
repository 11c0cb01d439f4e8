package archive

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

var ctrfFormat = Format{
	Name:   "ctrf",
	Detail: 3,
	keys: [][]string{
		{"reportFormat"}, {"results.tool", "results.summary"}, {"results.tests", "results.summary"},
		{"results.tool", "results.tests"},
	},
	read: readCTRF,
}

type ctrfReport struct {
	ReportID  scalar `json:"reportId"`
	RunID     scalar `json:"runId"`
	Timestamp moment `json:"timestamp"`
	Extra     object[struct {
		Testlore *CTRFRun `json:"testlore"`
	}] `json:"extra"`
	Results struct {
		Tool object[struct {
			Name    string `json:"name"`
			Version scalar `json:"version"`
		}] `json:"tool"`
		Summary     ctrfSummary             `json:"summary"`
		Tests       jsonscan.Stream         `json:"tests"`
		Environment object[ctrfEnvironment] `json:"environment"`
	} `json:"results"`
}

type ctrfSummary struct {
	Tests   number `json:"tests"`
	Passed  number `json:"passed"`
	Failed  number `json:"failed"`
	Skipped number `json:"skipped"`
	Pending number `json:"pending"`
	Other   number `json:"other"`
	Flaky   number `json:"flaky"`
	Start   moment `json:"start"`
	Stop    moment `json:"stop"`
}

type ctrfEnvironment struct {
	ReportName    scalar `json:"reportName"`
	AppName       scalar `json:"appName"`
	BuildID       scalar `json:"buildId"`
	BuildName     scalar `json:"buildName"`
	BuildNumber   scalar `json:"buildNumber"`
	BuildURL      scalar `json:"buildUrl"`
	RepositoryURL scalar `json:"repositoryUrl"`
	Commit        scalar `json:"commit"`
	Branch        scalar `json:"branchName"`
	ShardID       scalar `json:"shardId"`
}

type ctrfAttempt struct {
	Status   string `json:"status"`
	Duration number `json:"duration"`
	Message  scalar `json:"message"`
	Trace    scalar `json:"trace"`
	ctrfEvidence
}

type ctrfTest struct {
	ctrfAttempt
	Name       scalar                    `json:"name"`
	TestID     scalar                    `json:"testId"`
	Suite      stringList                `json:"suite"`
	FilePath   string                    `json:"filePath"`
	Browser    scalar                    `json:"browser"`
	Device     scalar                    `json:"device"`
	RawStatus  scalar                    `json:"rawStatus"`
	Line       number                    `json:"line"`
	Tags       stringList                `json:"tags"`
	Retries    number                    `json:"retries"`
	Attempts   []ctrfAttempt             `json:"retryAttempts"`
	Flaky      flag                      `json:"flaky"`
	Parameters object[map[string]scalar] `json:"parameters"`
	Extra      object[struct {
		Testlore *CTRFResult `json:"testlore"`
	}] `json:"extra"`
}

// ctrfRest is what a test says beside its result. Its meaning depends on fields that may come after the tests.
type ctrfRest struct {
	suite     stringList
	variant   string
	rawStatus scalar
	own       *CTRFResult
}

func readCTRF(in *input) (*Report, error) {
	var doc ctrfReport
	results := make([]model.Result, 0, in.expectedResults())
	rests := make([]ctrfRest, 0, in.expectedResults())
	doc.Results.Tests = eachResult(in, func(t *ctrfTest) error {
		result, err := t.result(in, t.test())
		if err != nil {
			return fmt.Errorf("test %.80q: %w", t.Name, err)
		}
		results = append(results, result)
		rests = append(rests, ctrfRest{t.Suite, t.variant(), t.RawStatus, t.Extra.value.Testlore})
		return nil
	})
	if err := decodeJSON(in, &doc); err != nil {
		return nil, err
	}
	summary := doc.Results.Summary
	if !doc.Results.Tests.Found && summary == (ctrfSummary{}) {
		return nil, errors.New(`the CTRF report has no "results" with tests or a summary`)
	}
	r := doc.header()
	r.Results = results
	own := doc.Extra.value.Testlore
	if own != nil {
		return r, own.restore(r, rests)
	}
	nameCTRFTests(r, rests)
	if len(r.Results) == 0 && summary.Tests.count() > 0 {
		r.setCounts(summary.counts())
	}
	r.checkFailures(summary.Failed.count())
	return r, nil
}

func (s *ctrfSummary) counts() model.Counts {
	return model.Counts{
		Total: s.Tests.count(), Passed: s.Passed.count(), Failed: s.Failed.count(), Flaky: s.Flaky.count(),
		Skipped: s.Skipped.orZero() + s.Pending.orZero() + s.Other.orZero(),
	}
}

func (doc *ctrfReport) header() *Report {
	tool := doc.Results.Tool.value
	env := doc.Results.Environment.value
	r := newReport(strings.ToLower(tool.Name))
	r.Job().ToolVersion = string(tool.Version)
	r.Job().URL = string(env.BuildURL)
	r.Job().Name = string(env.ShardID)
	r.Key = string(doc.RunID)
	r.KeySource = model.KeyShared // several reports may share a runId, and none replaces another
	r.ReportID = string(doc.ReportID)
	r.Build = string(cmp.Or(env.BuildID, env.BuildNumber))
	r.Name = string(cmp.Or(env.ReportName, env.BuildName))
	isNumberedBuild := env.BuildName != "" && env.BuildNumber != ""
	if env.ReportName == "" && isNumberedBuild {
		r.Name += " #" + string(env.BuildNumber)
	}
	r.Title = string(env.AppName)
	r.Stream = string(env.AppName)
	r.Commit = string(env.Commit)
	r.Branch = string(env.Branch)
	r.Repository = string(env.RepositoryURL)
	r.setSpan(span{r.at(doc.Results.Summary.Start), r.at(doc.Results.Summary.Stop)})
	if r.Job().StartedAt == 0 {
		r.Job().StartedAt = r.at(doc.Timestamp)
	}
	return r
}

// test lacks its suite: see nameCTRFTests.
func (t *ctrfTest) test() *model.Test {
	return &model.Test{
		Project: string(cmp.Or(t.Browser, t.Device)), File: t.FilePath, Title: string(t.Name), Tags: t.Tags,
	}
}

// nameCTRFTests completes the names of a report's tests, once its tool is known.
func nameCTRFTests(r *Report, rests []ctrfRest) {
	var suite ctrfSuite
	var variants []string
	for i, rest := range rests {
		test := r.Results[i].Test
		isLastSuite := i > 0 && test.File == r.Results[i-1].Test.File && slices.Equal(rest.suite, rests[i-1].suite)
		if !isLastSuite {
			suite = parseCTRFSuite(rest.suite, test.File, r.Job().Tool)
		}
		if suite.hasProject {
			test.Project = suite.project
		}
		test.Suite = suite.path
		test.Title = strings.TrimPrefix(test.Title, suite.titlePrefix)
		if rest.variant != "" && variants == nil {
			variants = make([]string, len(rests))
		}
		if rest.variant != "" {
			variants[i] = rest.variant
		}
	}
	tellApart(r.Results, variants)
}

// ctrfSuite is what a test's suite field says of its names.
type ctrfSuite struct {
	path        string
	project     string
	hasProject  bool
	titlePrefix string // what the title repeats of the path
}

func parseCTRFSuite(levels []string, file, tool string) ctrfSuite {
	var suite ctrfSuite
	if len(levels) == 1 {
		levels = strings.Split(levels[0], model.SuiteSeparator)
	}
	// Reporters put the file, and Playwright's the project before it, at the head of the suite path.
	at := slices.IndexFunc(levels, func(level string) bool { return namesFile(level, file) })
	switch {
	case at >= 0 && tool == "playwright":
		suite.project = joinSuite(levels[:at]...)
		suite.hasProject = true
		levels = levels[at+1:]
	case at == 0:
		levels = levels[1:]
	}
	suite.path = joinSuite(levels...)
	repeatsPath := tool == "jest" || tool == "vitest"
	if repeatsPath && len(levels) > 0 {
		suite.titlePrefix = strings.Join(levels, " ") + " "
	}
	return suite
}

// variant tells the test from others of its name.
func (t *ctrfTest) variant() string {
	if len(t.Parameters.value) == 0 {
		return string(t.TestID)
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(t.Parameters.value)) {
		pairs = append(pairs, parameter(name, string(t.Parameters.value[name])))
	}
	return strings.Join(pairs, ", ")
}

func (t *ctrfTest) result(in *input, test *model.Test) (model.Result, error) {
	result, err := t.attempt(test)
	if err != nil {
		return result, err
	}
	result.Outcome = t.refine(result.Outcome)
	if t.Line.orZero() > 0 {
		result.SetError(raisedAt(errorOf(&result), t.FilePath, t.Line.count()))
	}
	earlier := t.earlierAttempts(result.Outcome)
	var attempts []model.Result
	for _, a := range earlier {
		a.Status = cmp.Or(a.Status, "failed")
		attempt, err := a.attempt(test)
		if err != nil {
			return result, err
		}
		a.setEvidence(in, &attempt)
		attempts = append(attempts, attempt)
	}
	if len(attempts) > 0 {
		result = retried(append(attempts, result))
	}
	result.AttemptCount = model.AttemptCount(max(len(earlier), min(t.Retries.count(), math.MaxUint8)) + 1)
	onlyCounted := t.Retries.count() > 0 && len(earlier) == 0
	result.Outcome = afterFailures(result.Outcome, t.Flaky.on || onlyCounted)
	t.setEvidence(in, &result)
	return result, nil
}

// refine reads the runner's own word. CTRF has few, and writers put the rest under "failed" or "other".
func (t *ctrfTest) refine(outcome model.Outcome) model.Outcome {
	if t.RawStatus == "" {
		return outcome
	}
	raw, err := parseOutcome(string(t.RawStatus))
	isOther := strings.EqualFold(t.Status, "other")
	switch {
	case isOther && err != nil:
		return model.Errored
	case raw.Failing() && (isOther || outcome.Failing()):
		return raw
	}
	return outcome
}

// earlierAttempts leaves out the final attempt, which some writers list too.
func (t *ctrfTest) earlierAttempts(outcome model.Outcome) []ctrfAttempt {
	last := len(t.Attempts) - 1
	if last < 0 {
		return nil
	}
	listsAll := t.Retries.known && last == t.Retries.count()
	endsInPass := outcome.Passing() && t.Attempts[last].Status == t.Status
	if listsAll || endsInPass {
		return t.Attempts[:last]
	}
	return t.Attempts
}

func (a *ctrfAttempt) attempt(test *model.Test) (model.Result, error) {
	outcome, err := parseOutcome(a.Status)
	return newResult(test, outcome, a.Duration.float(), newError(string(a.Message), string(a.Trace))), err
}
