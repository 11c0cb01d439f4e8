package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// NoFile stands for the tests that have no path, file or class.
const NoFile = "(no file)"

// FilesTable lists the places that have results, those with the most first.
func (s *Selection) FilesTable(ctx context.Context) (*table.Table, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	places := catalogue.Places()
	names := places.Names
	by := grouping{of: places.Of, groups: len(names)}
	onlyByJob := s.Filter.Job != "" && s.Filter.choosesTestsOnlyBy(s.Filter.Job)
	if (entries == nil || onlyByJob) && places.AreFiles {
		by.storedRuns = func(row *history.TotalRow) int32 { return row.FileRuns }
	}
	totals, err := s.totals(ctx, entries, by)
	if err != nil {
		return nil, err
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
		row.runs++
		row.counts = row.counts.Plus(run.Counts)
	}
	slices.SortFunc(rows, func(a, b *fileRow) int {
		return cmp.Or(b.counts.Total-a.counts.Total, cmp.Compare(a.name, b.name))
	})
	return tableOfFiles(rows), nil
}

type fileRow struct {
	totalRow
	name string
}

func tableOfFiles(rows []*fileRow) *table.Table {
	counts := countsOf(func(row int) *model.Counts { return &rows[row].counts })
	name := func(row int) string { return rows[row].name }
	return &table.Table{
		Noun: "file", Rows: len(rows), Statuses: Statuses, StatusTitles: statusTitles, HasStatus: counts.hasStatus,
		Columns: slices.Concat(
			[]table.Column{
				table.TextColumn("file", "File", name).InRole(table.RoleName).Cutting(table.CutStart).Search().
					Showing(func(row int) string { return cmp.Or(name(row), NoFile) }).
					Linking(func(row int) string { return FileRoute(name(row)) }),
				table.CountColumn("runs", "Runs", func(row int) int { return rows[row].runs }),
				counts.total("Total tests"),
			},
			counts.outcomes(),
			[]table.Column{
				counts.passRate(),
				totalTimeColumn(func(row int) *totalRow { return &rows[row].totalRow }).IfAny(),
				table.TextColumn("id", "ID", func(row int) string { return model.FileID(name(row)) }).Only(table.InData),
			}),
	}
}
