package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// NoFile stands for the tests whose source names no file.
const NoFile = "(no file)"

// FilesTable lists the files that have results, those with the most first.
func (s *Selection) FilesTable(ctx context.Context) (*table.Table, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	fileOf, names := catalogue.Files()
	by := grouping{of: fileOf, groups: len(names)}
	if entries == nil {
		by.storedRuns = func(row *history.TotalRow) int32 { return row.FileRuns }
	}
	totals, err := s.totals(ctx, entries, by)
	if err != nil {
		return nil, err
	}
	type fileRow struct {
		totalRow
		name string
	}
	var rows []*fileRow
	byName := map[string]*fileRow{}
	for i, name := range names {
		if totals[i].Runs > 0 {
			byName[name] = &fileRow{rowOf(&totals[i]), name}
			rows = append(rows, byName[name])
		}
	}
	for _, run := range s.Runs {
		if !s.choosesSpecOf(run) {
			continue
		}
		if byName[run.Spec] == nil {
			byName[run.Spec] = &fileRow{name: run.Spec}
			rows = append(rows, byName[run.Spec])
		}
		row := byName[run.Spec]
		row.runs, row.counts = row.runs+1, row.counts.Plus(run.Counts)
	}
	slices.SortFunc(rows, func(a, b *fileRow) int { return cmp.Or(b.counts.Total-a.counts.Total, cmp.Compare(a.name, b.name)) })
	return &table.Table{
		Noun: "file", Rows: len(rows), Statuses: Statuses,
		HasStatus: func(row int, status string) bool { return countsHave(&rows[row].counts, status) },
		Columns: slices.Concat(
			[]table.Column{
				table.TextColumn("file", "File", func(row int) string { return rows[row].name }).Search().
					Showing(func(row int) string { return cmp.Or(rows[row].name, NoFile) }).
					Linking(func(row int) string { return FileRoute(rows[row].name) }),
				table.CountColumn("runs", "Runs", func(row int) int { return rows[row].runs }),
			},
			countColumns("Total tests", func(row int) *model.Counts { return &rows[row].counts }),
			[]table.Column{
				table.NumberColumn("total_duration_ms", "Total time", table.KindDuration, func(row int) float64 { return rows[row].totalTime() }).IfAny(),
				table.TextColumn("id", "ID", func(row int) string { return model.FileID(rows[row].name) }).Only(table.InData),
			}),
	}, nil
}

// Group is the tests of one file or suite.
type Group struct {
	*Selection
	File, Suite string
}

// FileGroup finds a file by id. It gives nil if there is none.
func (s *Selection) FileGroup(ctx context.Context, id string) (*Group, error) {
	last := "\x00"
	named := func(e *history.Entry) bool { // neighbours mostly share a file
		same := e.File == last
		last = e.File
		return !same && model.FileID(e.File) == id
	}
	group, err := s.group(ctx, named, func(g *Group, e *history.Entry) bool { return e.File == g.File })
	if err != nil {
		return nil, err
	}
	if group != nil {
		group.Suite = ""
		return group, nil
	}
	i := slices.IndexFunc(s.History.AllRuns, func(r *model.Run) bool { return r.Spec != "" && model.FileID(r.Spec) == id })
	if i < 0 {
		return nil, nil
	}
	spec := s.History.AllRuns[i].Spec
	runs := slices.DeleteFunc(slices.Clone(s.Runs), func(r *model.Run) bool { return r.Spec != spec })
	return &Group{Selection: s.Of(runs), File: spec}, nil
}

// SuiteGroup finds a suite by id, with the suites below it. It gives nil if there is none.
func (s *Selection) SuiteGroup(ctx context.Context, id string) (*Group, error) {
	return s.group(ctx, func(e *history.Entry) bool { return model.SuiteID(e.File, e.Suite) == id }, func(g *Group, e *history.Entry) bool {
		return e.File == g.File && (e.Suite == g.Suite || strings.HasPrefix(e.Suite, g.Suite+model.SuiteSeparator))
	})
}

func (s *Selection) group(ctx context.Context, names func(*history.Entry) bool, holds func(*Group, *history.Entry) bool) (*Group, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(catalogue.Entries, func(e *history.Entry) bool { return e != nil && names(e) })
	if i < 0 {
		return nil, nil
	}
	group := &Group{File: catalogue.Entries[i].File, Suite: catalogue.Entries[i].Suite}
	group.Selection = s.Only(catalogue.Where(entries, func(e *history.Entry) bool { return holds(group, e) }))
	return group, nil
}
