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
	// Runs pass the filter's dates, stream, branch, commit and job. They are as stored, and oldest first.
	Runs []*model.Run

	entries   history.EntrySet
	summaries []Summary
}

// Select applies a filter. It loads nothing.
func Select(h *history.History, filter Filter, nowMs int64) *Selection {
	h = h.Whole()
	if filter.Job != "" {
		h = h.OfJobs(func(run *model.Run, job *model.Job) bool { return JobIs(run, job, filter.Job) })
	}
	s := &Selection{History: h, Filter: filter.Pinned(nowMs), Now: nowMs}
	from, until := s.Filter.bounds()
	conditions := s.Filter.conditions()
	for _, run := range h.AllRuns {
		inRange := run.StartedAt >= from && run.StartedAt < until
		if inRange && conditions.chooseRun(run) {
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
	if err != nil {
		return nil, nil, err
	}
	if s.entries != nil || !s.Filter.ChoosesTests() {
		return catalogue, s.entries, nil
	}
	entries := catalogue.Where(nil, s.Filter.conditions().chooseEntry)
	if s.Filter.Job != "" {
		lacksJob := func(run *model.Run) bool { return !HasJob(run, s.Filter.Job) }
		runs := slices.DeleteFunc(slices.Clone(s.History.AllRuns), lacksJob)
		if entries, err = s.History.HeldEntries(ctx, runs, entries); err != nil {
			return nil, nil, err
		}
	}
	s.entries = entries
	return catalogue, s.entries, nil
}

func (s *Selection) choosesTests() bool { return s.entries != nil || s.Filter.ChoosesTests() }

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
			i = len(streams)
			index[run.Stream] = i
			streams = append(streams, nil)
		}
		streams[i] = append(streams[i], run)
	}
	slices.SortFunc(streams, func(a, b []*model.Run) int { return model.CompareRuns(b[len(b)-1], a[len(a)-1]) })
	return streams
}

// Newest gives the last n items of a list that is oldest first.
func Newest[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
