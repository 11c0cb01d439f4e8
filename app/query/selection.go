package query

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// Selection is a history seen through a filter. It is not safe for concurrent use.
type Selection struct {
	History *history.History
	Filter  Filter // pinned
	Now     int64  // Unix ms
	// Runs pass the filter's dates, stream, branch and commit. They are as stored, and oldest first.
	Runs []*model.Run

	entries   history.EntrySet
	summaries []Summary
}

// Select applies a filter. It loads nothing.
func Select(h *history.History, filter Filter, nowMs int64) *Selection {
	s := &Selection{History: h, Filter: filter.Pinned(nowMs), Now: nowMs}
	from, until := s.Filter.bounds()
	for _, run := range h.AllRuns {
		if run.StartedAt >= from && run.StartedAt < until && s.Filter.choosesRun(run) {
			s.Runs = append(s.Runs, run)
		}
	}
	return s
}

// Of is the same choice of tests over other runs.
func (s *Selection) Of(runs []*model.Run) *Selection {
	return &Selection{History: s.History, Filter: s.Filter, Now: s.Now, Runs: runs, entries: s.entries}
}

// With is a selection under a changed filter.
func (s *Selection) With(change func(*Filter)) *Selection {
	filter := s.Filter
	change(&filter)
	return Select(s.History, filter, s.Now)
}

// Only narrows the selection to the tests of some entries.
func (s *Selection) Only(entries history.EntrySet) *Selection {
	only := s.Of(s.Runs)
	only.entries = entries
	return only
}

// Tests loads the catalogue, and gives the entries that pass the filter.
func (s *Selection) Tests(ctx context.Context) (*history.Catalogue, history.EntrySet, error) {
	catalogue, err := s.History.Catalogue(ctx)
	if err == nil && s.entries == nil && s.Filter.ChoosesTests() {
		s.entries = catalogue.Where(nil, s.Filter.choosesEntry)
	}
	return catalogue, s.entries, err
}

func (s *Selection) choosesTests() bool { return s.entries != nil || s.Filter.ChoosesTests() }

// Summary is a run with the tally of the chosen tests, which hides the run's own.
type Summary struct {
	*model.Run
	model.Tally
	Verdict model.Verdict
	// Narrowed is set when only some of the run's results count.
	Narrowed bool

	projects []model.ProjectTally
}

// SummaryOf is a whole run's summary.
func SummaryOf(run *model.Run) Summary {
	return Summary{Run: run, Tally: run.Tally, Verdict: run.Verdict}
}

func narrowed(run *model.Run, tally model.Tally, projects []model.ProjectTally) Summary {
	if tally.Total == run.Results {
		return SummaryOf(run)
	}
	verdict := model.VerdictOf(tally.Counts)
	if verdict == model.VerdictPassed && !run.Whole() {
		verdict = ""
	}
	return Summary{Run: run, Tally: tally, Verdict: verdict, Narrowed: true, projects: projects}
}

// Projects splits the tally by project.
func (s *Summary) Projects() []model.ProjectTally {
	if s.Narrowed {
		return s.projects
	}
	return s.Run.Projects()
}

// Summaries are the runs that hold any of the chosen tests, oldest first.
func (s *Selection) Summaries(ctx context.Context) ([]Summary, error) {
	if s.summaries != nil {
		return s.summaries, nil
	}
	summaries := make([]Summary, 0, len(s.Runs))
	f := s.Filter
	switch {
	case !s.choosesTests():
		for _, run := range s.Runs {
			summaries = append(summaries, SummaryOf(run))
		}
	case s.entries == nil && f.Tag == "" && f.Spec == "": // each run has its projects' tallies with it
		for _, run := range s.Runs {
			projects := run.Projects()
			if i := slices.IndexFunc(projects, func(p model.ProjectTally) bool { return p.Project == f.Project }); i >= 0 {
				summaries = append(summaries, narrowed(run, projects[i].Tally, projects[i:i+1]))
			}
		}
	default:
		var err error
		if summaries, err = s.recount(ctx); err != nil {
			return nil, err
		}
	}
	s.summaries = summaries
	return summaries, nil
}

func (s *Selection) recount(ctx context.Context) ([]Summary, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	summaries := make([]Summary, len(s.Runs))
	err = s.History.Scan(ctx, s.History.Spans(s.Runs), entries, history.WithDurations, func(span *history.Span) {
		talliers := make([]model.Tallier, len(span.Index))
		span.EachEntry(entries, func(b *history.Block, number int32, from, to int) {
			entry := catalogue.Entries[number]
			for row := from; row < to; row++ {
				if run := b.Run[row]; span.Index[run] != model.Unknown {
					talliers[run].Add(entry.Project, entry.File, b.Outcome[row], b.Duration[row])
				}
			}
		})
		for run, place := range span.Index {
			if place == model.Unknown {
				continue
			}
			if tally, projects := talliers[run].Tally(); tally.Total > 0 {
				summaries[place] = narrowed(s.Runs[place], tally, projects)
			}
		}
	})
	for place, run := range s.Runs {
		if s.choosesSpecOf(run) && s.Filter.Spec != "" {
			summaries[place] = SummaryOf(run)
		}
	}
	return slices.DeleteFunc(summaries, func(s Summary) bool { return s.Run == nil }), err
}

// choosesSpecOf reports whether a run has counts for one file in place of results, and that file is chosen.
func (s *Selection) choosesSpecOf(run *model.Run) bool {
	return run.Results == 0 && run.Spec != "" && s.Filter.Project == "" && s.Filter.Tag == "" && s.Filter.choosesSpec(run.Spec)
}

// Timeline gathers the chosen tests' results.
func (s *Selection) Timeline(ctx context.Context, columns history.Columns) (*history.Timeline, error) {
	_, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	return s.History.Timeline(ctx, s.Runs, entries, columns)
}

// Results reads the chosen tests' results, oldest first.
func (s *Selection) Results(ctx context.Context, columns history.Columns) ([]history.Stored, error) {
	_, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	return s.History.Results(ctx, history.ResultQuery{Runs: s.Runs, Entries: entries, Columns: columns})
}

// OfTests narrows the selection to some tests.
func (s *Selection) OfTests(ctx context.Context, tests ...int32) (*Selection, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	return s.Only(catalogue.EntriesOf(entries, tests...)), nil
}

// Streams splits runs by stream, the one with the newest run first.
func Streams(runs []*model.Run) [][]*model.Run {
	var streams [][]*model.Run
	index := map[string]int{}
	for _, run := range runs {
		i, ok := index[run.Stream]
		if !ok {
			i, index[run.Stream], streams = len(streams), len(streams), append(streams, nil)
		}
		streams[i] = append(streams[i], run)
	}
	slices.SortFunc(streams, func(a, b []*model.Run) int { return model.CompareRuns(b[len(b)-1], a[len(a)-1]) })
	return streams
}

// Newest gives the last n items of a list that is oldest first.
func Newest[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }

// Choices lists the streams and the branches, the most recently used first.
func Choices(h *history.History) (streams, branches []string) {
	seenStream, seenBranch := map[string]bool{}, map[string]bool{}
	for _, run := range slices.Backward(h.AllRuns) {
		if !seenStream[run.Stream] {
			seenStream[run.Stream], streams = true, append(streams, run.Stream)
		}
		if !seenBranch[run.Branch] {
			seenBranch[run.Branch], branches = true, append(branches, run.Branch)
		}
	}
	return streams, branches
}
