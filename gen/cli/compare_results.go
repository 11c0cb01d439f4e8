package cli

import (
	"context"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
)

func (r *reading) compareResults(ctx context.Context, s *query.Selection, first, second, testName string) error {
	a, b, err := triage.FindResultPair(s, first, second)
	if err != nil {
		return err
	}
	test, entry, err := s.FindTest(ctx, testName)
	if err != nil {
		return err
	}
	diff, err := s.DiffResults(ctx, a, b, test)
	if err != nil {
		return err
	}
	lines := []string{}
	for _, line := range diff.Lines {
		lines = append(lines, line.Sign()+" "+line.Text)
	}
	tables := diff.TablesTable()
	switch r.format {
	case asJSON:
		return r.printJSON(object{
			{"identical", encode(diff.Identical())},
			{"status_a", textOrNull(query.StatusOf(diff.A))},
			{"status_b", textOrNull(query.StatusOf(diff.B))},
			{"error_diff", encode(lines)},
			{"tables", r.jsonAll(tables)},
		})
	case asCSV:
		return r.printTable(tables)
	}
	route := query.CompareResultsRoute(a.Name(), b.Name(), entry.ID)
	r.title("", entry.FullName()+": "+strings.ToLower(diff.Verdict()), route)
	r.facts([]query.Fact{
		{Label: "A", Text: a.Name() + ": " + query.OutcomeWords(diff.A)},
		{Label: "B", Text: b.Name() + ": " + query.OutcomeWords(diff.B)},
	})
	if len(lines) > 0 {
		r.heading("Error")
		r.code(strings.Join(lines, "\n"))
	}
	if tables.Rows == 0 {
		return nil
	}
	r.heading("Tables")
	return r.printTable(tables)
}
