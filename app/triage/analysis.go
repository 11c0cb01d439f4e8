package triage

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// analysis is detect's work on one stream, with what turns its indices into runs and tests.
type analysis struct {
	*detect.Analysis
	timeline *history.Timeline
	tests    *history.TestIndex
}

// analyser is detect.Analyze or detect.Survey.
type analyser func(*history.Timeline, detect.MainLine, []int) *detect.Analysis

// analysisQuery says what to load and analyse.
type analysisQuery struct {
	runs    []*model.Run // in commit order
	main    detect.MainLine
	tests   []int32 // nil for all
	columns history.Columns
}

func (q analysisQuery) load(ctx context.Context, h *history.History, analyse analyser) (*analysis, error) {
	index, err := h.TestIndex(ctx)
	if err != nil {
		return nil, err
	}
	var loadErrors []int
	for _, test := range index.LoadErrors {
		loadErrors = append(loadErrors, int(test))
	}
	var entries history.EntrySet
	if q.tests != nil {
		entries = index.EntriesOf(nil, slices.Concat(q.tests, index.LoadErrors)...)
	}
	if detect.NeedsJobs(q.runs) {
		q.columns |= history.WithAttempts
	}
	timeline, err := h.Whole().Timeline(ctx, q.runs, entries, q.columns)
	if err != nil {
		return nil, err
	}
	return &analysis{analyse(timeline, q.main, loadErrors), timeline, index}, nil
}

// analyse judges a stream once, or twice if durations are wanted only later.
func (w *Window) analyse(ctx context.Context, st *stream, columns history.Columns) (*analysis, error) {
	if st.analysis != nil && (columns == 0 || st.analysis.timeline.Duration != nil) {
		return st.analysis, nil
	}
	a, err := analysisQuery{st.judged, st.main, w.only, columns}.load(ctx, w.History, detect.Analyze)
	if err == nil {
		st.analysis = a
	}
	return a, err
}

// run turns an index of detect's into a run, or nil.
func (a *analysis) run(index int) *model.Run {
	if index == model.Unknown {
		return nil
	}
	return a.timeline.Runs[index]
}

// Subject is the test, in a stream, that a finding is about.
type Subject struct {
	Entry  *history.Entry
	Test   int32
	Stream string
}

func (a *analysis) subject(test int) Subject {
	return Subject{a.tests.Test(int32(test)), int32(test), a.timeline.Runs[0].Stream}
}

// chosenTests gives a function that says whether the filter chooses a test.
func (w *Window) chosenTests(ctx context.Context) (func(test int32) bool, error) {
	entries, err := w.Entries(ctx)
	if err != nil || entries == nil && w.Filter.Job == "" {
		return func(int32) bool { return true }, err
	}
	index, err := w.History.TestIndex(ctx)
	if err != nil {
		return nil, err
	}
	chosen := make([]bool, index.Len())
	for entry, wanted := range entries {
		if wanted {
			chosen[index.TestOf[entry]] = true
		}
	}
	if w.Filter.Job != "" { // only results say which tests a job holds
		held, err := w.Timeline(ctx, 0)
		if err != nil {
			return nil, err
		}
		for test := range chosen {
			from, to := held.Rows(test)
			chosen[test] = from < to
		}
	}
	return func(test int32) bool { return chosen[test] }, nil
}

// choosesJob reports whether the filter chooses a run's job by its name. It chooses "", which is any job.
func (w *Window) choosesJob(run *model.Run, name string) bool {
	if w.Filter.Job == "" || name == "" {
		return true
	}
	return slices.ContainsFunc(run.Jobs, func(job model.Job) bool {
		return job.Name == name && query.JobIs(run, &job, w.Filter.Job)
	})
}

// signatures remembers those of error texts, since many failures share one.
type signatures map[string]string

func (known signatures) of(text string) string {
	signature, ok := known[text]
	if !ok {
		signature = detect.Signature(text)
		known[text] = signature
	}
	return signature
}

// place is a test in a run.
type place struct {
	run  *model.Run
	test int32
}

// troubledAt loads, in one go, the worst result at each of some places where an attempt failed.
func troubledAt(
	ctx context.Context, h *history.History, places []place, columns history.Columns,
) (map[place]*history.Stored, error) {
	index, err := h.TestIndex(ctx)
	if err != nil || len(places) == 0 {
		return nil, err
	}
	found := make(map[place]*history.Stored, len(places))
	runs := map[*model.Run]bool{}
	tests := make([]int32, len(places))
	for i, p := range places {
		found[p] = nil
		runs[p.run] = true
		tests[i] = p.test
	}
	q := history.ResultQuery{
		Runs: slices.Collect(maps.Keys(runs)), Entries: index.EntriesOf(nil, tests...),
		Columns: columns | history.WithMessages, Troubled: true,
	}
	err = h.EachResult(ctx, q, func(r history.Stored) {
		worst, wanted := found[place{r.Run, r.Test}]
		if wanted && (worst == nil || query.Severity(r.Outcome) < query.Severity(worst.Outcome)) {
			found[place{r.Run, r.Test}] = new(r)
		}
	})
	return found, err
}

// reader gives detect the errors and attempts that it asks for.
func (a *analysis) reader(ctx context.Context, h *history.History, known signatures) detect.Reader {
	return func(wanted []detect.Place) ([]detect.Failure, error) {
		places := make([]place, len(wanted))
		for i, p := range wanted {
			places[i] = place{a.run(p.Run), int32(p.Test)}
		}
		results, err := troubledAt(ctx, h.Whole(), places, history.WithAttempts)
		if err != nil {
			return nil, err
		}
		failures := make([]detect.Failure, len(places))
		for i, p := range places {
			stored := cmp.Or(results[p], &history.Stored{})
			failures[i] = detect.FailureOf(stored.Result(), known.of)
		}
		return failures, nil
	}
}

// Findings is a table with a test in each row.
type Findings struct {
	*table.Table
	Subject func(row int) *Subject
}

func (w *Window) findings(rows int, subject func(int) *Subject, columns ...table.Column) *Findings {
	// Without its stream, a test that several streams hold would seem to be listed twice.
	stream := query.StreamColumn(w.History, func(row int) string { return subject(row).Stream }).Needed(table.Essential)
	if !w.SeveralStreams() {
		stream.In = table.InData
	}
	test := query.TestColumns(func(row int) *history.Entry { return subject(row).Entry })
	t := &table.Table{Noun: "test", Rows: rows, Columns: slices.Concat(test, []table.Column{stream}, columns)}
	return &Findings{t, subject}
}
