package triage

import (
	"cmp"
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
	// Reason is a sentence on why a flaky test's failure is, or is not, put down to that, or on a quarantine.
	Reason string
	// LastPassing and FirstFailing are the main line's if the test was already broken, and otherwise the branch's
	// own. Both are nil for a flake, and for a breakage that began before the runs that were judged.
	LastPassing, FirstFailing *model.Run
	// Signature is that of this failure's error.
	Signature string
	// CauseID leads to its cause. It is "" without FirstFailing.
	CauseID string
	// Notes are those on its test and on its error.
	Notes []history.Note
}

// LabelName is a label as a status: new, already_broken, known_flaky or quarantined.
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
	return recent(runsWhere(h.AllRuns, func(r *model.Run) bool {
		return r.Stream == run.Stream && model.CompareRuns(r, run) <= 0
	}), MostResults)
}

// Judge labels the failures, among the chosen tests, of one run.
func Judge(ctx context.Context, s *query.Selection, run *model.Run) (*Judged, error) {
	judged := &Judged{Run: run}
	if run.Failing() == 0 || run.Results == 0 {
		return judged, nil
	}
	entries, err := s.Entries(ctx)
	if err != nil {
		return nil, err
	}
	q := history.ResultQuery{
		Runs: []*model.Run{run}, Entries: entries, Columns: history.WithMessages | history.WithAttempts, Troubled: true,
	}
	err = s.History.EachResult(ctx, q, func(r history.Stored) {
		if r.Outcome.Failing() {
			judged.Failures = append(judged.Failures, Failure{Stored: r})
		}
	})
	if err != nil || len(judged.Failures) == 0 {
		return judged, err
	}
	if err := judged.label(ctx, s.History.Whole()); err != nil {
		return nil, err
	}
	if err := judged.applyRules(ctx, s); err != nil {
		return nil, err
	}
	judged.sort()
	judged.labelParents()
	judged.sort()
	return judged, nil
}

func (j *Judged) sort() {
	slices.SortStableFunc(j.Failures, func(a, b Failure) int {
		return cmp.Or(cmp.Compare(a.Label, b.Label), history.CompareEntries(a.Entry, b.Entry))
	})
}

func (j *Judged) label(ctx context.Context, h *history.History) error {
	known := signatures{}
	q := analysisQuery{main: MainLineOf(h, j.Run.Stream)}
	runs := leadUp(h, j.Run)
	q.runs = detect.InCommitOrder(runs, q.main)
	results := make([]detect.Result, len(j.Failures))
	for i := range j.Failures {
		f := &j.Failures[i]
		q.tests = append(q.tests, f.Test)
		results[i] = detect.Result{Test: int(f.Test), Job: int(f.Job), Failure: detect.FailureOf(f.Result(), known.of)}
	}
	a, err := q.load(ctx, h, detect.Survey)
	if err != nil {
		return err
	}
	at := slices.Index(q.runs, j.Run)
	findings, err := a.Labels(at, results, a.reader(ctx, h, known))
	if err != nil {
		return err
	}
	j.Outage = a.Outage(at)
	seesAll := runs[0] == runsOfStream(h, j.Run.Stream)[0]
	for i, finding := range findings {
		f := &j.Failures[i]
		f.Label = finding.Label
		f.Reason = reasonOf(&finding)
		f.Signature = results[i].Signature()
		startSeen := finding.Breakage.LastPassing != model.Unknown || seesAll || finding.Label == detect.LabelNew
		if finding.Label != detect.LabelFlaky && startSeen {
			f.LastPassing = a.run(finding.Breakage.LastPassing)
			f.FirstFailing = a.run(finding.Breakage.FirstFailing)
		}
	}
	return j.findCauses(ctx, h, known)
}

func reasonOf(finding *detect.Finding) string {
	flaked := "It flaked in " + table.FormatCount(finding.Incidents) + " of " + table.Plural(finding.Runs, "earlier run")
	switch {
	case finding.Label == detect.LabelFlaky:
		return flaked + "."
	case finding.Doubt == detect.DoubtStale:
		return flaked + ", but not lately."
	case finding.Doubt == detect.DoubtOtherError:
		return flaked + ", but not with this error."
	case finding.Doubt == detect.DoubtAttempts:
		return flaked + ", which is too seldom to fail this many attempts."
	}
	return ""
}

// findCauses reads the errors with which the breakages began, since those name their causes.
func (j *Judged) findCauses(ctx context.Context, h *history.History, known signatures) error {
	var places []place
	for i := range j.Failures {
		f := &j.Failures[i]
		if f.LastPassing != nil {
			places = append(places, place{f.FirstFailing, f.Test})
		}
	}
	first, err := troubledAt(ctx, h, places, 0)
	firstSignature := func(f *Failure) string {
		return known.of(cmp.Or(first[place{f.FirstFailing, f.Test}], &f.Stored).ErrorText())
	}
	joined := newJoinedErrors()
	for i := range j.Failures {
		f := &j.Failures[i]
		if f.FirstFailing != nil {
			joined.add(f.Entry, f.FirstFailing, firstSignature(f))
		}
	}
	for i := range j.Failures {
		f := &j.Failures[i]
		if f.FirstFailing != nil && !j.Outage {
			signature := joined.signatureFor(f.FirstFailing, firstSignature(f))
			f.CauseID = causeID(KindBroken, f.LastPassing, f.FirstFailing, signature)
		}
	}
	return err
}

// labelParents gives a test that failed only through its subtests the label of the first of them.
func (j *Judged) labelParents() {
	for i := range j.Failures {
		parent := &j.Failures[i]
		if !parent.Inherited {
			continue
		}
		at := slices.IndexFunc(j.Failures, func(f Failure) bool {
			together := f.Entry.File == parent.Entry.File && f.Entry.Suite == parent.Entry.Suite
			return together && !f.Inherited && strings.HasPrefix(f.Entry.Title, parent.Entry.Title+"/")
		})
		if at >= 0 {
			own := parent.Stored
			*parent = j.Failures[at]
			parent.Stored = own
		}
	}
}

// LabelColumn labels the failed rows of a table of the run's results.
func (j *Judged) LabelColumn(result func(row int) *history.Stored) table.Column {
	type key struct {
		place
		job uint16
	}
	keyOf := func(r *history.Stored) key { return key{place{r.Run, r.Test}, r.Job} }
	failures := make(map[key]*Failure, len(j.Failures))
	for i := range j.Failures {
		failures[keyOf(&j.Failures[i].Stored)] = &j.Failures[i]
	}
	text := func(of func(*Failure) string) func(int) string {
		return func(row int) string {
			failure := failures[keyOf(result(row))]
			if failure == nil || !result(row).Outcome.Failing() {
				return ""
			}
			return of(failure)
		}
	}
	column := table.TextColumn("label", "History", text(func(f *Failure) string { return LabelName(f.Label) })).
		As(table.KindStatus).IfAny().
		Showing(text(func(f *Failure) string { return f.Label.String() })).
		Hinting(text((*Failure).Explanation))
	column.Sparse = true
	return column
}

// Explanation says since when the test has failed, and what its flakiness has to do with it.
func (f *Failure) Explanation() string {
	if f.FirstFailing == nil || f.FirstFailing == f.Run {
		return f.Remarks()
	}
	return strings.TrimSpace("Failing " + sinceWords(f.FirstFailing) + ". " + f.Remarks())
}

// Remarks are the reason and the notes, on one line.
func (f *Failure) Remarks() string {
	if len(f.Notes) == 0 {
		return f.Reason
	}
	return strings.TrimSpace(f.Reason + " Note: " + NoteWords(f.Notes))
}

// Table lists the failures.
func (j *Judged) Table() *table.Table {
	failure := func(row int) *history.Stored { return &j.Failures[row].Stored }
	columns := []table.Column{j.LabelColumn(failure)}
	columns = append(columns, query.TestColumns(func(row int) *history.Entry { return failure(row).Entry })...)
	columns = append(columns,
		table.TextColumn("status", "Status", func(row int) string { return failure(row).Outcome.String() }).
			Only(table.InData),
		table.TextColumn("cause", "Cause", func(row int) string { return j.Failures[row].CauseID }).
			Only(table.InData).Trail(),
		query.ErrorColumn(func(row int) string { return failure(row).ErrorText() }),
	)
	t := &table.Table{Noun: "failure", Rows: len(j.Failures), Columns: columns}
	t.Column("title").Link = func(row int) string { return query.ResultRoute(failure(row).Run.ID, failure(row).Entry.ID) }
	return t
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
	label := judged.LabelColumn(func(row int) *history.Stored { return &results.List[row] })
	results.Columns = slices.Insert(results.Columns, 1, label)
	return results, judged, nil
}
