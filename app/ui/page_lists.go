package ui

import (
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
	pick := &picker{id: t.Column("id").Text, route: query.CompareRoute}
	return v.list(list{Table: t, name: name, tools: tools, pick: pick})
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
	v.head("Tests", nil, nil)
	return v.testsList(v.selection, "tests")
}

func (v *view) testsList(s *query.Selection, name string, tools ...*el.Node) error {
	tests, err := remember(v, name, func() (*query.Tests, error) { return s.TestsTable(v.ctx) })
	if err != nil {
		return err
	}
	strips := func(rows []int32) ([]*el.Node, error) {
		return v.strips(s, len(rows), func(i int) (int32, int) { return tests.Test(int(rows[i])) })
	}
	return v.list(list{Table: tests.Table, name: name, tools: tools, strips: strips})
}
