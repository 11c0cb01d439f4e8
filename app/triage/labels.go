package triage

import (
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// Failure is a failed result, with what was known of its test before that run.
type Failure struct {
	history.Stored
	Label detect.Label
}

// LabelName is a label as a status: new, already_broken or known_flaky.
func LabelName(label detect.Label) string { return strings.ReplaceAll(label.String(), " ", "_") }

// Judged is a run's failures, new ones first.
type Judged struct {
	Run      *model.Run
	Failures []Failure
	// Outage is set if so much failed that the cause is unlikely to lie in the tests.
	Outage bool
}

// OutageWords explains Judged.Outage.
const OutageWords = "So much failed at once that the cause is probably outside the tests."

// Count is the number of failures with a label.
func (j *Judged) Count(label detect.Label) (n int) {
	for i := range j.Failures {
		if j.Failures[i].Label == label {
			n++
		}
	}
	return n
}

// leadUp is a run and the recent ones of its stream before it, whatever the filter's dates and branch.
func leadUp(h *history.History, run *model.Run) []*model.Run {
	return recent(runsWhere(h.AllRuns, func(r *model.Run) bool { return r.Stream == run.Stream && model.CompareRuns(r, run) <= 0 }), mostResults)
}

// Judge labels the failures, among the chosen tests, of one run.
func Judge(ctx context.Context, s *query.Selection, run *model.Run) (*Judged, error) {
	judged := &Judged{Run: run}
	if run.Failing() == 0 || run.Results == 0 {
		return judged, nil
	}
	_, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	var tests []int32
	q := history.ResultQuery{Runs: []*model.Run{run}, Entries: entries, Columns: history.WithDetails, Troubled: true}
	err = s.History.EachResult(ctx, q, func(r history.Stored) {
		if r.Outcome.Failing() {
			judged.Failures, tests = append(judged.Failures, Failure{Stored: r}), append(tests, r.Test)
		}
	})
	if err != nil || len(tests) == 0 {
		return judged, err
	}
	runs := leadUp(s.History, run)
	failed, err := s.Of(runs).OfTests(ctx, tests...)
	if err != nil {
		return nil, err
	}
	a, err := analyse(ctx, failed, 0)
	if err != nil {
		return nil, err
	}
	for i := range judged.Failures {
		judged.Failures[i].Label = a.Label(int(judged.Failures[i].Test), len(runs)-1)
	}
	judged.Outage = a.Outage(len(runs) - 1)
	slices.SortStableFunc(judged.Failures, func(a, b Failure) int {
		if a.Label != b.Label {
			return int(a.Label) - int(b.Label)
		}
		return history.CompareEntries(a.Entry, b.Entry)
	})
	return judged, nil
}

// LabelColumn labels the failed rows of a table of the run's results.
func (j *Judged) LabelColumn(result func(row int) *history.Stored) table.Column {
	type key struct {
		run  *model.Run
		test int32
	}
	labels := make(map[key]string, len(j.Failures))
	for i := range j.Failures {
		f := &j.Failures[i]
		labels[key{f.Run, f.Test}] = LabelName(f.Label)
	}
	label := func(row int) string {
		if !result(row).Outcome.Failing() {
			return ""
		}
		return labels[key{result(row).Run, result(row).Test}]
	}
	column := table.TextColumn("label", "History", label).As(table.KindStatus).IfAny().
		Showing(func(row int) string { return table.Words(label(row)) })
	column.Sparse = true
	return column
}

// Table lists the failures.
func (j *Judged) Table() *table.Table {
	failure := func(row int) *history.Stored { return &j.Failures[row].Stored }
	test := query.TestColumns(func(row int) *history.Entry { return failure(row).Entry })
	test[1].Link = func(row int) string { return query.ResultRoute(failure(row).Run.ID, failure(row).Entry.ID) }
	return &table.Table{Noun: "failure", Rows: len(j.Failures), Columns: slices.Concat([]table.Column{j.LabelColumn(failure)}, test, []table.Column{
		table.TextColumn("status", "Status", func(row int) string { return failure(row).Outcome.String() }).Only(table.InData),
		query.ErrorColumn(func(row int) string { return failure(row).ErrorText() }),
	})}
}

// RunResults lists a run's results, failed first, each failure with its label.
func RunResults(ctx context.Context, s *query.Selection, run *model.Run) (*query.Results, *Judged, error) {
	results, err := s.RunResults(ctx, run)
	if err != nil {
		return nil, nil, err
	}
	judged, err := Judge(ctx, s, run)
	if err != nil {
		return nil, nil, err
	}
	results.Columns = slices.Insert(results.Columns, 1, judged.LabelColumn(func(row int) *history.Stored { return &results.List[row] }))
	return results, judged, nil
}
