package archive

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

var playwrightFormat = Format{
	Name:   "playwright",
	Detail: 5,
	keys:   [][]string{{"config", "suites"}, {"config.rootDir", "config.forbidOnly"}},
	read:   readPlaywright,
}

type playwrightReport struct {
	Config playwrightConfig  `json:"config"`
	Suites jsonscan.Stream   `json:"suites"`
	Errors []playwrightError `json:"errors"`
	Stats  struct {
		Start      moment `json:"startTime"`
		Duration   number `json:"duration"`
		Unexpected number `json:"unexpected"`
	} `json:"stats"`
}

type playwrightConfig struct {
	ConfigFile string `json:"configFile"`
	RootDir    string `json:"rootDir"`
	Version    scalar `json:"version"`
	Workers    number `json:"workers"`
	Shard      struct {
		Current number `json:"current"`
		Total   number `json:"total"`
	} `json:"shard"`
	Metadata object[struct {
		Commit object[playwrightCommit] `json:"gitCommit"`
	}] `json:"metadata"`
}

type playwrightCommit struct {
	Hash    scalar `json:"hash"`
	Branch  scalar `json:"branch"`
	Subject scalar `json:"subject"`
}

type playwrightSuite struct {
	Title  string          `json:"title"`
	File   string          `json:"file"`
	Suites jsonscan.Stream `json:"suites"`
	Specs  jsonscan.Stream `json:"specs"`
}

type playwrightSpec struct {
	Title string          `json:"title"`
	Tags  stringList      `json:"tags"`
	Tests jsonscan.Stream `json:"tests"`
}

type playwrightTest struct {
	Project     string                 `json:"projectName"`
	Status      string                 `json:"status"`
	Expected    string                 `json:"expectedStatus"`
	Results     []playwrightAttempt    `json:"results"`
	Annotations []playwrightAnnotation `json:"annotations"`
}

type playwrightAnnotation struct {
	Type        string `json:"type"`
	Description scalar `json:"description"`
}

type playwrightAttempt struct {
	Status   string            `json:"status"`
	Duration number            `json:"duration"`
	Start    moment            `json:"startTime"`
	Error    *playwrightError  `json:"error"`
	Errors   []playwrightError `json:"errors"`
	Steps    []playwrightStep  `json:"steps"`
	playwrightEvidence
}

type playwrightError struct {
	Message  string    `json:"message"`
	Stack    string    `json:"stack"`
	Value    scalar    `json:"value"`
	Snippet  extraText `json:"snippet"`
	Location struct {
		File string `json:"file"`
		Line number `json:"line"`
	} `json:"location"`
}

// playwrightFile names a test from the inside out, since a title may come after what it holds.
type playwrightFile struct {
	in     *input
	report *Report
	span   span
	specs  jsonscan.Stream
	titled int // how many results have their title
	// cutShort is set if a test that should have run did not finish.
	cutShort bool
}

func readPlaywright(in *input) (*Report, error) {
	r := newReport("playwright")
	r.Results = make([]model.Result, 0, in.expectedResults())
	p := &playwrightFile{in: in, report: r}
	p.specs = jsonscan.EachFrom(playwrightSpec{Tests: eachResult(in, p.addTest)}, p.endSpec)
	doc := playwrightReport{Suites: jsonscan.Stream{Element: p.readFile}}
	if err := decodeJSON(in, &doc); err != nil {
		return nil, err
	}
	if !doc.Suites.Found {
		return nil, fmt.Errorf(`%w: it has no "suites"`, ErrNotResults)
	}
	p.finish(&doc)
	return r, nil
}

// finish completes the report once all its results are there.
func (p *playwrightFile) finish(doc *playwrightReport) {
	r := p.report
	config := &doc.Config
	var testDir string
	r.Root, testDir = playwrightFolders(slashed(config.ConfigFile), slashed(config.RootDir))
	inTestDir := remembering(func(file string) string { return path.Join(testDir, slashed(file)) })
	for _, result := range r.Results {
		result.Test.File = inTestDir(result.Test.File)
	}
	start := r.at(doc.Stats.Start)
	if start != 0 {
		p.span = span{start, start + runMs(doc.Stats.Duration.float())}
	}
	r.setSpan(p.span)
	doc.describeJob(r)
	addPlaywrightErrors(r, doc.Errors)
	if p.cutShort {
		r.stop(stoppedEarly)
	}
	r.checkFailures(doc.Stats.Unexpected.count())
}

func (doc *playwrightReport) describeJob(r *Report) {
	config := &doc.Config
	commit := config.Metadata.value.Commit.value
	r.Commit = string(commit.Hash)
	r.Message = string(commit.Subject)
	if commit.Branch != "HEAD" {
		r.Branch = string(commit.Branch)
	}
	r.Job().ToolVersion = string(config.Version)
	r.Job().Workers = config.Workers.orZero()
	r.setShard(config.Shard.Current.count(), config.Shard.Total.count())
}

// addPlaywrightErrors reads the errors outside any test. If one file does not load, Playwright runs no tests at all.
func addPlaywrightErrors(r *Report, problems []playwrightError) {
	ranNothing := len(r.Results) == 0
	unloaded := map[string]bool{}
	for _, problem := range problems {
		message := cmp.Or(problem.Message, string(problem.Value))
		file := problem.testFile(r.Root)
		switch {
		case ranNothing && file != "":
			r.stop("Playwright ran no tests, because a file did not load.")
			if !unloaded[file] {
				r.Results = append(r.Results, notLoaded(file, "", problem.asError()))
			}
			unloaded[file] = true
		case strings.Contains(message, "Testing stopped early"), strings.Contains(message, "for the test suite to run"):
			r.stop(message)
		default:
			r.fail(message)
		}
	}
}

// testFile is the file of tests that an error was raised in or through, from root. It is empty if there is none.
func (e *playwrightError) testFile(root string) string {
	for place := range strings.SplitSeq(e.Location.File+"\n"+e.Stack, "\n") {
		_, file, inProject := strings.Cut(slashed(place), root+"/")
		file, _, _ = strings.Cut(file, ":")
		isSpec := strings.Contains(file, ".spec.") || strings.Contains(file, ".test.")
		if inProject && isSpec && looksLikeScript(file) {
			return file
		}
	}
	return ""
}

func (e *playwrightError) asError() *model.Error {
	problem := newError(cmp.Or(e.Message, string(e.Value)), e.Stack)
	return raisedAt(problem, e.Location.File, e.Location.Line.orZero())
}

// playwrightFolders gives the project's folder, and the tests' folder within it.
func playwrightFolders(configFile, rootDir string) (root, testDir string) {
	root = path.Dir(configFile)
	inside, ok := strings.CutPrefix(rootDir+"/", root+"/")
	if ok && configFile != "" {
		return root, inside
	}
	if slices.Contains([]string{"tests", "test", "e2e", "specs", "src"}, path.Base(rootDir)) {
		return path.Dir(rootDir), path.Base(rootDir)
	}
	return rootDir, ""
}

// readSuite gives a suite, and the results of all the tests within it.
func (p *playwrightFile) readSuite(s *jsonscan.Scanner) (playwrightSuite, []model.Result) {
	first := len(p.report.Results)
	suite := playwrightSuite{Specs: p.specs, Suites: jsonscan.Stream{Element: p.readDescribe}}
	jsonscan.Decode(s, &suite)
	return suite, p.report.Results[first:]
}

func (p *playwrightFile) readFile(s *jsonscan.Scanner) error {
	suite, results := p.readSuite(s)
	for _, result := range results {
		result.Test.File = cmp.Or(suite.File, suite.Title)
	}
	return nil
}

func (p *playwrightFile) readDescribe(s *jsonscan.Scanner) error {
	suite, results := p.readSuite(s)
	putInSuite(suite.Title, results)
	return nil
}

func (p *playwrightFile) endSpec(spec *playwrightSpec) error {
	for _, result := range p.report.Results[p.titled:] {
		result.Test.Title = spec.Title
		result.Test.Tags = spec.Tags
	}
	p.titled = len(p.report.Results)
	return nil
}

func (p *playwrightFile) addTest(t *playwrightTest) error {
	return p.add(t, &model.Test{Project: t.Project})
}

func (p *playwrightFile) add(t *playwrightTest, test *model.Test) error {
	result, err := p.result(t, test)
	if err != nil {
		return err
	}
	neverBegan := result.Outcome == model.Skipped && t.Expected != "skipped" && t.Expected != ""
	p.cutShort = p.cutShort || neverBegan || result.Outcome == model.Interrupted
	p.report.Results = append(p.report.Results, result)
	return nil
}

func (p *playwrightFile) result(t *playwrightTest, test *model.Test) (model.Result, error) {
	var attempts []model.Result
	for i := range t.Results {
		a := &t.Results[i]
		start := p.report.at(a.Start)
		p.span.cover(start, start+runMs(a.Duration.float()))
		attempt, err := t.attempt(a, test)
		if err != nil {
			return attempt, err
		}
		a.setEvidence(p.in, &attempt)
		if attempt.Outcome != model.Skipped { // a serial group skips its later tests, then tries them again
			attempts = append(attempts, attempt)
		}
	}
	if len(attempts) == 0 {
		return t.skipped(test), nil
	}
	countSteps(&p.report.Job().Steps, t.Results[len(t.Results)-1].Steps)
	result := retried(attempts)
	switch {
	case t.Status == "flaky" && result.Outcome != model.Interrupted:
		result.Outcome = model.Flaky
	case t.Status == "unexpected" && result.Outcome.Passing():
		result.Outcome = model.Failed
	}
	return result, nil
}

func (t *playwrightTest) skipped(test *model.Test) model.Result {
	result := newResult(test, model.Skipped, math.NaN(), nil)
	result.AttemptCount = model.AttemptCount(len(t.Results))
	if len(t.Results) > 0 {
		result.DurationMs = testMs(t.Results[len(t.Results)-1].Duration.float())
	}
	for _, annotation := range t.Annotations {
		if annotation.Type == "skip" || annotation.Type == "fixme" {
			result.SetError(newError(string(annotation.Description), ""))
		}
	}
	return result
}

func (t *playwrightTest) attempt(a *playwrightAttempt, test *model.Test) (model.Result, error) {
	outcome, err := parseOutcome(cmp.Or(a.Status, "unknown"))
	result := newResult(test, outcome, a.Duration.float(), nil)
	switch {
	case outcome.Failing() && a.Status == t.Expected:
		result.Outcome = model.Passed
	case outcome == model.Passed && t.Expected == "failed":
		result.Outcome = model.Failed
		result.SetError(newError("Expected to fail, but passed.", ""))
	case outcome.Failing():
		result.SetError(a.detail())
	}
	return result, err
}

func (a *playwrightAttempt) detail() *model.Error {
	problems := a.Errors
	if a.Error != nil { // it is the first of errors, with its stack apart
		first := *a.Error
		if len(problems) > 0 {
			first.Location = cmp.Or(first.Location, problems[0].Location)
			problems = problems[1:]
		}
		problems = append([]playwrightError{first}, problems...)
	}
	var detail *model.Error
	for _, problem := range problems {
		detail = joinProblems(detail, problem.asError())
	}
	return detail
}
