package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

const noErrorText = "(no error text)"

// ErrorGroup is the results with one signature. Its tests and runs include those that a retry got past it.
type ErrorGroup struct {
	Signature   string
	Failures    int
	Retried     int // results that failed so and then passed
	Tests       int
	First, Last *model.Run
	Example     history.Stored // the latest

	tests map[int32]bool
}

func (g *ErrorGroup) add(r *history.Stored) {
	if r.Outcome.Failing() {
		g.Failures++
	} else {
		g.Retried++
	}
	g.tests[r.Test] = true
	g.Tests = len(g.tests)
	if g.First == nil || model.CompareRuns(r.Run, g.First) < 0 {
		g.First = r.Run
	}
	if g.Last == nil || model.CompareRuns(r.Run, g.Last) > 0 {
		g.Last = r.Run
		g.Example = *r
	}
}

func newErrorGroup(signature string) *ErrorGroup {
	return &ErrorGroup{Signature: signature, tests: map[int32]bool{}}
}

// ID names the group in links.
func (g *ErrorGroup) ID() string { return model.HashID(g.Signature) }

// SignatureOf is the signature of an error text, which may be empty.
func SignatureOf(text string) string { return cmp.Or(detect.Signature(text), noErrorText) }

// eachError visits the failed and flaky results, each with its signature.
func eachError(
	ctx context.Context, s *query.Selection, columns history.Columns, known signatures,
	visit func(signature string, r *history.Stored),
) error {
	entries, err := s.Entries(ctx)
	if err != nil {
		return err
	}
	troubled := runsWhere(s.Runs, func(r *model.Run) bool { return r.Failing() != 0 || r.Flaky != 0 })
	q := history.ResultQuery{Runs: troubled, Entries: entries, Columns: columns | history.WithMessages, Troubled: true}
	return s.History.EachResult(ctx, q, func(r history.Stored) {
		visit(cmp.Or(known.of(r.ErrorText()), noErrorText), &r)
	})
}

// Errors groups a selection's failures, the largest group first. With retried
// set, errors that a retry always got past have groups too.
func Errors(ctx context.Context, s *query.Selection, retried bool) ([]*ErrorGroup, error) {
	return groupErrors(ctx, s, signatures{}, retried)
}

func groupErrors(ctx context.Context, s *query.Selection, known signatures, retried bool) ([]*ErrorGroup, error) {
	var groups []*ErrorGroup
	bySignature := map[string]*ErrorGroup{}
	err := eachError(ctx, s, 0, known, func(signature string, r *history.Stored) {
		g := bySignature[signature]
		if g == nil {
			g = newErrorGroup(signature)
			bySignature[signature] = g
			groups = append(groups, g)
		}
		g.add(r)
	})
	groups = slices.DeleteFunc(groups, func(g *ErrorGroup) bool { return g.Failures == 0 && !retried })
	slices.SortFunc(groups, func(a, b *ErrorGroup) int {
		return cmp.Or(b.Failures-a.Failures, b.Retried-a.Retried, cmp.Compare(a.Signature, b.Signature))
	})
	return groups, err
}

// ErrorsTable lists groups.
func ErrorsTable(groups []*ErrorGroup) *table.Table {
	seen := func(key, title string, run runOf) []table.Column {
		return []table.Column{
			table.TimeColumn(key, title, func(row int) int64 { return run(row).StartedAt }).Needed(table.Minor).
				Linking(func(row int) string { return query.RunRoute(run(row).ID) }),
			table.TextColumn(key+"_run", title, func(row int) string { return run(row).ID }).Only(table.InData),
		}
	}
	example := func(row int) *history.Stored { return &groups[row].Example }
	columns := []table.Column{
		query.HandleColumn(func(row int) string { return groups[row].ID() }),
		table.TextColumn("signature", "Error", func(row int) string { return groups[row].Signature }).
			InRole(table.RoleName).Search().Linking(func(row int) string { return query.ErrorRoute(groups[row].ID()) }),
		table.CountColumn("failures", "Failures", func(row int) int { return groups[row].Failures }),
		table.CountColumn("retried", "Passed on retry", func(row int) int { return groups[row].Retried }).
			IfAny().Needed(table.Minor),
		table.CountColumn("tests", "Tests", func(row int) int { return groups[row].Tests }),
	}
	columns = append(columns, seen("first_seen", "First seen", func(row int) *model.Run { return groups[row].First })...)
	columns = append(columns, seen("last_seen", "Last seen", func(row int) *model.Run { return groups[row].Last })...)
	columns = append(columns,
		table.TextColumn("example_test", "Latest in", func(row int) string { return example(row).Entry.Title }).
			Search().Only(table.OnPage|table.InData).
			Linking(func(row int) string { return query.ResultRoute(example(row).Run.ID, example(row).Entry.ID) }),
		table.TextColumn("example", "Example", func(row int) string { return example(row).ErrorText() }).
			Search().Only(table.InData),
	)
	return &table.Table{Noun: "error", Rows: len(groups), Columns: columns}
}

// ErrorResults finds the group whose id begins so, and its results, newest first. The group is nil if there is none.
func ErrorResults(ctx context.Context, s *query.Selection, id string) (*ErrorGroup, []history.Stored, error) {
	const shortest = 4
	var group *ErrorGroup
	var results []history.Stored
	tried := map[string]bool{}
	err := eachError(ctx, s, history.WithAll, signatures{}, func(signature string, r *history.Stored) {
		if group == nil && !tried[signature] {
			tried[signature] = true
			if len(id) >= shortest && strings.HasPrefix(model.HashID(signature), id) {
				group = newErrorGroup(signature)
			}
		}
		if group != nil && group.Signature == signature {
			group.add(r)
			results = append(results, *r)
		}
	})
	slices.SortStableFunc(results, func(a, b history.Stored) int { return model.CompareRuns(b.Run, a.Run) })
	return group, results, err
}
