package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/testname"
)

// suggestMask names a mask if the added run's titles differ from the last run's only in ids, numbers or times.
func (a *adding) suggestMask(ctx context.Context, added repo.Added) {
	if added.Last == nil || added.Tests < testname.FewestSuggested {
		return
	}
	change, err := changeOfTests(ctx, added.History, added.Last)
	if err != nil { // the run is stored, and this is only advice
		return
	}
	mask, ok := testname.SuggestMask(change)
	if !ok {
		return
	}
	command := []string{"testlore config mask"}
	for _, pattern := range append(slices.Clip(added.History.Settings.Masks), mask.Pattern) {
		command = append(command, query.ShellQuote(pattern))
	}
	a.say("%s start a new history because part of their name changed: %q was %q. If it changes in every run, run: %s",
		table.Plural(mask.Tests, "test"), mask.After, mask.Before, strings.Join(command, " "))
}

// changeOfTests compares a run with the one before it in its stream.
func changeOfTests(ctx context.Context, h *history.History, run *model.Run) (change testname.Change, err error) {
	var before *model.Run
	for _, other := range h.AllRuns[:slices.Index(h.AllRuns, run)] {
		if other.Stream == run.Stream {
			before = other
		}
	}
	if before == nil {
		return change, nil
	}
	index, err := h.TestIndex(ctx)
	if err != nil {
		return change, err
	}
	timeline, err := h.Timeline(ctx, []*model.Run{before, run}, nil, 0)
	if err != nil {
		return change, err
	}
	for test := range timeline.Tests() {
		from, to := timeline.Rows(test)
		if from == to {
			continue
		}
		list := &change.Kept
		if timeline.Run[from] == 1 {
			list = &change.New
		} else if timeline.Run[to-1] == 0 {
			list = &change.Gone
		}
		entry := index.Test(int32(test))
		*list = append(*list, model.Test{Project: entry.Project, File: entry.File, Suite: entry.Suite, Title: entry.Title})
	}
	return change, nil
}
