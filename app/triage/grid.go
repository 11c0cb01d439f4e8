package triage

import (
	"cmp"
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// Grid is tests by runs, for a stretch of one stream's runs. The tests with the most trouble come first.
type Grid struct {
	*table.Table
	Runs []*model.Run // newest first
	// Offset runs of the stream are newer than these, of Total in all.
	Offset, Total int
	Hidden        int // tests that only passed or were skipped

	entries []*history.Entry
	cells   []uint8 // by row, then run: an outcome plus one, or zero
}

// Entry is a row's test.
func (g *Grid) Entry(row int) *history.Entry { return g.entries[row] }

// Cell is a test's worst outcome in a run.
func (g *Grid) Cell(row, run int) (model.Outcome, bool) {
	cell := g.cells[row*len(g.Runs)+run]
	return model.Outcome(cell - 1), cell != 0
}

// NewGrid covers width runs of the stream that has the newest run, after skipping the offset newest.
func NewGrid(ctx context.Context, s *query.Selection, offset, width int, green bool) (*Grid, error) {
	var runs []*model.Run
	streams := query.Streams(runsWhere(s.Runs, func(r *model.Run) bool { return r.Results > 0 }))
	if len(streams) > 0 {
		runs = streams[0]
	}
	g := &Grid{Offset: max(min(offset, len(runs)-1), 0), Total: len(runs)}
	runs = query.Newest(runs[:len(runs)-g.Offset], width)
	catalogue, _, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	t, err := s.Of(runs).Timeline(ctx, 0)
	if err != nil {
		return nil, err
	}
	g.Runs = slices.Clone(runs)
	slices.Reverse(g.Runs)
	tests, trouble := g.chooseRows(t, catalogue, green)
	g.cells = make([]uint8, len(tests)*len(runs))
	for i, test := range tests {
		g.entries = append(g.entries, catalogue.Tests[test])
		for row, to := t.Rows(test); row < to; row++ {
			run := len(runs) - 1 - int(t.Run[row])
			worst, ok := g.Cell(i, run)
			if !ok || query.Severity(t.Outcome[row]) < query.Severity(worst) {
				g.cells[i*len(runs)+run] = uint8(t.Outcome[row]) + 1
			}
		}
	}
	g.declare(func(row int) int { return trouble[tests[row]] })
	return g, nil
}

func (g *Grid) chooseRows(t *history.Timeline, catalogue *history.Catalogue, green bool) (tests, trouble []int) {
	trouble = make([]int, t.Tests())
	for test := range trouble {
		from, to := t.Rows(test)
		for _, outcome := range t.Outcome[from:to] {
			if outcome != model.Passed && outcome != model.Skipped {
				trouble[test]++
			}
		}
		if trouble[test] > 0 || green && from < to {
			tests = append(tests, test)
		} else if from < to {
			g.Hidden++
		}
	}
	if len(tests) == 0 {
		return nil, trouble
	}
	ranks := catalogue.Ranks()
	most := slices.Max(trouble)
	tests = history.Reorder(tests, func(test *int) int32 { return ranks[catalogue.Tests[*test].Number] })
	tests = history.Reorder(tests, func(test *int) int32 { return int32(most - trouble[*test]) })
	return tests, trouble
}

func (g *Grid) declare(trouble func(row int) int) {
	status := func(row, run int) string {
		if outcome, ok := g.Cell(row, run); ok {
			return outcome.String()
		}
		return ""
	}
	quietMarks := map[string]string{"": " ", "passed": "·"}
	columns := append(query.TestColumns(g.Entry),
		table.CountColumn("troubled", "Failed or flaky", trouble),
		table.TextColumn("results", "Newest first", func(row int) (marks string) {
			for run := range g.Runs {
				marks += cmp.Or(quietMarks[status(row, run)], query.Mark(status(row, run)))
			}
			return marks
		}).As(table.KindCode).Cutting(table.CutNever).Only(table.InTerminal))
	for run := range g.Runs {
		inRun := func(row int) string { return status(row, run) }
		columns = append(columns, table.TextColumn("run:"+g.Runs[run].ID, "", inRun).Only(table.InData))
	}
	g.Table = &table.Table{Noun: "test", Rows: len(g.entries), Columns: columns}
}
