package ui

import (
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) runs() error {
	v.head("Runs", nil, nil)
	return v.runsList(v.selection, "runs")
}

func (v *view) runsList(s *query.Selection, name string, tools ...*el.Node) error {
	summaries, err := s.Summaries(v.ctx)
	if err != nil {
		return err
	}
	t, _ := remember(v, name, func() (*table.Table, error) { return s.TableOfRuns(summaries), nil })
	return v.list(list{
		Table: t, name: name, tools: tools, pickedRoute: query.CompareRoute,
		pick: func(row int) *model.Run { return summaries[len(summaries)-1-row].Run },
	})
}

func (v *view) files() error {
	t, err := remember(v, "files", func() (*table.Table, error) { return v.selection.FilesTable(v.ctx) })
	if err != nil {
		return err
	}
	v.head("Files", nil, nil)
	return v.list(list{Table: t, name: "files"})
}

func (v *view) tests() error {
	v.head("Tests", nil, nil, v.link("/renames", "Likely renames"))
	return v.testsList(v.selection, "tests")
}

func (v *view) testsList(s *query.Selection, name string, tools ...*el.Node) error {
	tests, err := remember(v, name, func() (*query.Tests, error) { return s.TestsTable(v.ctx) })
	if err != nil {
		return err
	}
	return v.list(list{Table: tests.Table, name: name, tools: tools, strips: func(rows []int32) ([]*el.Node, error) {
		return v.strips(s, len(rows), func(i int) (int32, int) { return tests.Test(int(rows[i])) })
	}})
}

// strips loads the latest results of n tests. Each has at most the given number.
func (v *view) strips(s *query.Selection, n int, test func(i int) (test int32, results int)) ([]*el.Node, error) {
	catalogue, _, err := s.Tests(v.ctx)
	if err != nil {
		return nil, err
	}
	tests := make([]int32, n)
	for i := range tests {
		tests[i], _ = test(i)
	}
	cells, err := s.Strips(v.ctx, tests, func(i int) int { _, results := test(i); return results })
	strips := make([]*el.Node, len(cells))
	for i := range cells {
		strips[i] = v.resultStrip(catalogue.Tests[tests[i]].ID, cells[i])
	}
	return strips, err
}
