package triage

import (
	"cmp"
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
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
		old := report.Results[i].Entry
		listed := slices.ContainsFunc(report.Formerly, func(e *history.Entry) bool { return e.ID == old.ID })
		if old.ID != entry.ID && !listed {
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
	CauseRoute    string     // or ""
}

// Diagnose says whether the test is flaky, and whether it is broken: on the main line, and on the branches
// where it lately failed. Whether it got slower takes every test's durations, since a slow machine slows them all.
func (r *TestReport) Diagnose(ctx context.Context) ([]Diagnosis, error) {
	w := Open(r.Selection)
	w.only = []int32{r.Test}
	flakes, err := w.Flaky(ctx, false)
	if err != nil {
		return nil, err
	}
	// Flips alone convince less where tests often break, which only the other tests can tell.
	if slices.ContainsFunc(flakes, func(f Flake) bool { return f.RetryPasses == 0 }) {
		w = Open(r.Selection)
		if flakes, err = w.Flaky(ctx, false); err != nil {
			return nil, err
		}
	}
	found, err := w.diagnoseBreakages(ctx)
	if err != nil {
		return nil, err
	}
	onBranch, err := r.diagnoseBranches(ctx, w)
	found = append(found, onBranch...)
	for i := range flakes {
		f := &flakes[i]
		text := f.Evidence() + table.Either(w.SeveralStreams(), " of "+f.Stream, "")
		if f.ProbablyFixed {
			text = "Probably fixed: clean for " + query.LastRuns(f.CleanRuns) + ", after " + text
		}
		found = append(found, Diagnosis{Status: "flaky", Text: text})
	}
	return found, err
}

// diagnoseBranches covers the failures on branches that the window does not judge.
func (r *TestReport) diagnoseBranches(ctx context.Context, w *Window) (found []Diagnosis, err error) {
	for _, run := range r.failingBranches(w) {
		onBranch, err := r.With(func(f *query.Filter) {
			f.Stream = run.Stream
			f.Branch = run.Branch
		}).OfTests(ctx, r.Test)
		if err != nil {
			return nil, err
		}
		side := Open(onBranch)
		side.only = []int32{r.Test}
		diagnoses, err := side.diagnoseBreakages(ctx)
		if err != nil {
			return nil, err
		}
		found = append(found, diagnoses...)
	}
	return found, nil
}

// failingBranches gives the last run of each such branch that ends in a failure, newest first.
// It leaves out those that have been idle so long that they are probably closed.
func (r *TestReport) failingBranches(w *Window) (runs []*model.Run) {
	const most, idleMs = 5, 14 * 24 * 60 * 60 * 1000
	type branch struct{ stream, name string }
	last := map[branch]*model.Run{}
	for _, result := range slices.Backward(r.Results) {
		run := result.Run
		if len(runs) == most || r.Results[len(r.Results)-1].Run.StartedAt-run.StartedAt > idleMs {
			break
		}
		key := branch{run.Stream, run.Branch}
		last[key] = cmp.Or(last[key], run)
		covered := slices.ContainsFunc(w.streams, func(st *stream) bool { return st.name == run.Stream && st.onBranch(run) })
		if last[key] == run && result.Outcome.Failing() && !covered && !slices.Contains(runs, run) {
			runs = append(runs, run)
		}
	}
	return runs
}

func (w *Window) diagnoseBreakages(ctx context.Context) (found []Diagnosis, err error) {
	causes, err := w.Causes(ctx, CauseQuery{Kind: KindBroken})
	for _, b := range BreakagesOf(causes, OpenStates...) {
		text := table.Either(b.State == detect.Skipped, "Now skipped, after failing for ", "Failing for ")
		text += table.Plural(b.FailingRuns, "run")
		if w.SeveralStreams() {
			text += " of " + b.Stream
		}
		if !b.stream.main.Holds(b.stream.branch) {
			text += " on " + b.stream.branch
		}
		found = append(found, Diagnosis{"broken", text, b.LastPassing, b.FirstFailing, CauseRoute(b.Cause.ID)})
	}
	return found, err
}
