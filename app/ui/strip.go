package ui

import (
	"cmp"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// stripCell is one run or result. Its height tells outcomes apart without colour.
type stripCell struct{ status, route, hint string }

func (v *view) strip(cells []stripCell) *el.Node {
	strip := el.New("span.strip")
	for _, cell := range cells {
		link := el.New("a."+cmp.Or(cell.status, "unknown")).Set("href", v.href(cell.route))
		strip.Add(link.Set("title", cell.hint).Set("tabindex", "-1"))
	}
	return strip
}

func (v *view) resultStrip(testID string, results []query.Cell) *el.Node {
	cells := make([]stripCell, len(results))
	for i, result := range results {
		status := result.Outcome.String()
		hint := table.Words(status) + " in " + v.runHint(result.Run)
		cells[i] = stripCell{status, query.ResultRoute(result.Run.ID, testID), hint}
	}
	return v.strip(cells)
}

// strips loads the latest results of n tests. Each has at most the given number.
func (v *view) strips(s *query.Selection, n int, test func(i int) (test int32, results int)) ([]*el.Node, error) {
	catalogue, _, err := s.Tests(v.ctx)
	if err != nil {
		return nil, err
	}
	tests := make([]int32, n)
	results := make([]int, n)
	for i := range tests {
		tests[i], results[i] = test(i)
	}
	cells, err := s.Strips(v.ctx, tests, func(i int) int { return results[i] })
	strips := make([]*el.Node, len(cells))
	for i := range cells {
		strips[i] = v.resultStrip(catalogue.Tests[tests[i]].ID, cells[i])
	}
	return strips, err
}
