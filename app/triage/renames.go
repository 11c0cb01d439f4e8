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

// Rename is a test that may have become another. Only the user joins them.
type Rename struct {
	Old, New *history.Entry
	Run      *model.Run // the first with the new name
	Score    float64
	Reason   string
}

// Command joins the two.
func (r *Rename) Command() string { return "testlore alias " + r.Old.ID + " " + r.New.ID }

// SuggestRenames pairs tests that are gone with tests that are new in a run.
func SuggestRenames(removed, added []*history.Entry, run *model.Run) (renames []Rename) {
	tests := func(entries []*history.Entry) (tests []*model.Test) {
		for _, entry := range entries {
			tests = append(tests, entry.Test())
		}
		return tests
	}
	for _, r := range detect.SuggestRenames(tests(removed), tests(added)) {
		renames = append(renames, Rename{removed[r.Removed], added[r.Added], run, r.Score, r.Reason})
	}
	return renames
}

// Renames looks at each step, from one whole run of the branch to the next, at which tests ended and others began.
func (w *Window) Renames(ctx context.Context) ([]Rename, error) {
	chosen, err := w.chosenTests(ctx)
	if err != nil {
		return nil, err
	}
	var renames []Rename
	for _, st := range w.streams {
		a, err := w.analyse(ctx, st, 0)
		if err != nil {
			return nil, err
		}
		for _, rename := range a.renames(st) {
			test, _ := a.tests.Find(rename.New.ID)
			if chosen(test) && st.reaches(rename.Run, rename.Run) {
				renames = append(renames, rename)
			}
		}
	}
	slices.SortStableFunc(renames, func(a, b Rename) int { return model.CompareRuns(b.Run, a.Run) })
	return withoutRepeats(renames), nil
}

// withoutRepeats keeps the first of the streams in which a pair shows, since an alias joins the two in all of them.
func withoutRepeats(renames []Rename) []Rename {
	listed := map[history.Alias]bool{}
	return slices.DeleteFunc(renames, func(r Rename) bool {
		pair := history.Alias{Old: r.Old.ID, New: r.New.ID}
		again := listed[pair]
		listed[pair] = true
		return again
	})
}

func (a *analysis) renames(st *stream) (renames []Rename) {
	t := a.timeline
	steps := make([]int, len(t.Runs)) // a run's place in the line, from 1
	var line []*model.Run
	for i, run := range t.Runs {
		whole := run.Whole() && run.Results > 0
		if whole && st.onBranch(run) {
			line = append(line, run)
			steps[i] = len(line)
		}
	}
	ended := map[int][]*history.Entry{}
	began := map[int][]*history.Entry{}
	for test := range t.Tests() {
		first, last := 0, 0
		from, to := t.Rows(test)
		for _, run := range t.Run[from:to] {
			first = cmp.Or(first, steps[run])
			last = cmp.Or(steps[run], last)
		}
		if last > 0 && last < len(line) && a.Removed(test, st.branch) {
			ended[last+1] = append(ended[last+1], a.tests.Test(int32(test)))
		}
		if first > 1 {
			began[first] = append(began[first], a.tests.Test(int32(test)))
		}
	}
	for _, step := range slices.Sorted(maps.Keys(began)) {
		renames = append(renames, SuggestRenames(ended[step], began[step], line[step-1])...)
	}
	return renames
}

// RenamesTable lists suggestions.
func RenamesTable(renames []Rename) *table.Table {
	side := func(key, title string, entry query.EntryOf) []table.Column {
		return []table.Column{
			table.TextColumn(key+"_id", "ID", func(row int) string { return entry(row).ID }).Only(table.InData),
			table.TextColumn(key, title, func(row int) string { return entry(row).FullName() }).
				InRole(table.RoleName).Search().Linking(func(row int) string { return query.TestRoute(entry(row).ID) }),
		}
	}
	since := query.RunColumns("since", "Since", func(row int) *model.Run { return renames[row].Run })
	since[0].In = table.OnPage | table.InData
	columns := slices.Concat(
		side("old", "Was", func(row int) *history.Entry { return renames[row].Old }),
		side("new", "Now", func(row int) *history.Entry { return renames[row].New }),
		since,
	)
	columns = append(columns,
		table.NumberColumn("score", "Score", table.KindNumber, func(row int) float64 { return renames[row].Score }).
			Only(table.InData),
		table.TextColumn("reason", "Why", func(row int) string { return renames[row].Reason }).
			Only(table.OnPage|table.InData),
		table.TextColumn("command", "To join them", func(row int) string { return renames[row].Command() }).
			As(table.KindCode).Cutting(table.CutNever),
	)
	return &table.Table{Noun: "likely rename", Rows: len(renames), Columns: columns}
}
