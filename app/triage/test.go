package triage

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// TestReport is all that a selection says of one test.
type TestReport struct {
	*query.Selection // of this test alone
	Entry            *history.Entry
	Test             int32
	Formerly         []*history.Entry
	Results          []history.Stored // oldest first
	Insights         *query.Insights
	Errors           []*ErrorGroup
}

// ReportOn takes a test's id or name, and the name of a baseline.
func ReportOn(ctx context.Context, s *query.Selection, name, baselineName string) (*TestReport, error) {
	test, entry, err := s.FindTest(ctx, name)
	if err != nil {
		return nil, err
	}
	report := &TestReport{Entry: entry, Test: test}
	if report.Selection, err = s.OfTests(ctx, test); err != nil {
		return nil, err
	}
	if report.Results, err = report.Selection.Results(ctx, history.WithAll); err != nil {
		return nil, err
	}
	for i := range report.Results {
		if old := report.Results[i].Entry; old.ID != entry.ID && !slices.ContainsFunc(report.Formerly, func(e *history.Entry) bool { return e.ID == old.ID }) {
			report.Formerly = append(report.Formerly, old)
		}
	}
	current, baseline, err := report.FindBaseline(baselineName)
	if err != nil {
		return nil, err
	}
	insights, err := current.TestInsights(ctx, baseline, test)
	if err != nil {
		return nil, err
	}
	report.Insights = insights[test]
	report.Errors, err = Errors(ctx, report.Selection, true)
	return report, err
}

// Diagnosis is a finding about a test, in a sentence.
type Diagnosis struct {
	Status, Text  string
	Before, Since *model.Run // either may be nil
}

// Diagnose says whether the test is broken or flaky in the window that the lists use.
// Whether it got slower takes every test's durations, since a slow machine slows them all.
func (r *TestReport) Diagnose(ctx context.Context) (found []Diagnosis, err error) {
	w := Open(r.Selection)
	broken, _, err := w.Broken(ctx)
	if err != nil {
		return nil, err
	}
	if err := w.TraceBack(ctx, broken); err != nil {
		return nil, err
	}
	for _, b := range broken {
		found = append(found, Diagnosis{"broken", "Failing for " + table.Plural(b.FailingRuns, "run"), b.LastPassing, b.FirstFailing})
	}
	flakes, err := w.Flaky(ctx, false)
	for i := range flakes {
		found = append(found, Diagnosis{Status: "flaky", Text: flakes[i].Evidence()})
	}
	return found, err
}
