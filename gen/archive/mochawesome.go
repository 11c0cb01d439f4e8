package archive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

var mochawesomeFormat = Format{
	Name: "mochawesome", Detail: 2, keys: [][]string{{"stats.testsRegistered"}}, read: readMochawesome,
}

type mochawesomeReport struct {
	Stats   mochaStats       `json:"stats"`
	Results jsonscan.Stream  `json:"results"`
	Root    mochawesomeSuite `json:"suites"` // before version 4
	Meta    object[struct {
		Mocha object[struct {
			Version scalar `json:"version"`
		}] `json:"mocha"`
	}] `json:"meta"`
}

type mochawesomeSuite struct {
	FullFile    string          `json:"fullFile"`
	File        string          `json:"file"`
	BeforeHooks jsonscan.Stream `json:"beforeHooks"`
	AfterHooks  jsonscan.Stream `json:"afterHooks"`
	Tests       jsonscan.Stream `json:"tests"`
	Suites      jsonscan.Stream `json:"suites"`
}

type mochawesomeTest struct {
	mochaTest
	State    string `json:"state"`
	Pass     flag   `json:"pass"`
	Fail     flag   `json:"fail"`
	Pending  flag   `json:"pending"`
	NotRun   flag   `json:"skipped"`
	TimedOut flag   `json:"timedOut"`
}

type mochawesomeFile struct {
	mochaFile
	blank     mochawesomeSuite
	hasNotRun bool
}

func readMochawesome(in *input) (*Report, error) {
	m := &mochawesomeFile{mochaFile: mochaFile{report: newReport("mocha")}}
	hooks := jsonscan.Each(m.addHook)
	suites := jsonscan.Stream{Element: m.readSuite}
	m.blank = mochawesomeSuite{BeforeHooks: hooks, AfterHooks: hooks, Tests: eachResult(in, m.addTest), Suites: suites}
	doc := mochawesomeReport{Results: suites, Root: m.blank}
	if err := decodeJSON(in, &doc); err != nil {
		return nil, err
	}
	if !doc.Results.Found && !doc.Root.Suites.Found {
		return nil, errors.New(`the mochawesome report has no "results"`)
	}
	r := m.finish(doc.Stats)
	r.Job().ToolVersion = string(doc.Meta.value.Mocha.value.Version)
	// Without a failure, the tests that did not run are those that --grep left out.
	if m.hasNotRun && slices.ContainsFunc(r.Results, failing) {
		r.stop(stoppedAtFailure)
	}
	return r, nil
}

// readSuite gives its file to the tests that have none: Cypress names it only on the outermost suite.
func (m *mochawesomeFile) readSuite(s *jsonscan.Scanner) error {
	if s.Peek() != jsonscan.Object { // a spec without tests is written as false
		return nil
	}
	tests, hooks := len(m.report.Results), len(m.hooks)
	suite := m.blank
	jsonscan.Decode(s, &suite)
	for _, results := range [][]model.Result{m.report.Results[tests:], m.hooks[hooks:]} {
		for _, result := range results {
			result.Test.File = cmp.Or(result.Test.File, suite.FullFile, suite.File)
		}
	}
	return nil
}

func (m *mochawesomeFile) addHook(hook *mochawesomeTest) error {
	if hook.Fail.on || hook.State == "failed" {
		m.add(&hook.mochaTest, model.Failed)
	}
	return nil
}

// addTest leaves out a test that did not run, as Mocha's own counts do.
func (m *mochawesomeFile) addTest(t *mochawesomeTest) error {
	var outcome model.Outcome
	switch {
	case t.Fail.on && t.TimedOut.on:
		outcome = model.TimedOut
	case t.Fail.on:
		outcome = model.Failed
	case t.Pending.on:
		outcome = model.Skipped
	case t.Pass.on:
		outcome = model.Passed
	case t.NotRun.on && t.State == "":
		m.hasNotRun = true
		return nil
	default:
		var err error
		outcome, err = parseOutcome(t.State)
		if err != nil {
			return fmt.Errorf("test %.80q: %w", t.Title, err)
		}
	}
	m.add(&t.mochaTest, outcome)
	return nil
}
