package triage

import (
	"cmp"
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

const noErrorText = "(no error text)"

// ErrorGroup is failures with one signature.
type ErrorGroup struct {
	Signature   string
	Failures    int
	Retried     int // results that failed so and then passed
	Tests       int
	First, Last *model.Run
	Example     history.Stored // the latest failure
}

// ID names the group in links.
func (g *ErrorGroup) ID() string { return model.HashID(g.Signature) }

// SignatureOf is the signature of an error text, which may be empty.
func SignatureOf(text string) string { return cmp.Or(detect.Signature(text), noErrorText) }

// eachError visits the failed and flaky results, working out each distinct text's signature once.
func eachError(ctx context.Context, s *query.Selection, columns history.Columns, visit func(signature string, r *history.Stored)) error {
	_, entries, err := s.Tests(ctx)
	if err != nil {
		return err
	}
	signatures := map[string]string{}
	troubled := runsWhere(s.Runs, func(r *model.Run) bool { return r.Failing() != 0 || r.Flaky != 0 })
	q := history.ResultQuery{Runs: troubled, Entries: entries, Columns: columns | history.WithDetails, Troubled: true}
	return s.History.EachResult(ctx, q, func(r history.Stored) {
		text := r.ErrorText()
		signature, ok := signatures[text]
		if !ok {
			signature = SignatureOf(text)
			signatures[text] = signature
		}
		visit(signature, &r)
	})
}

// Errors groups a selection's failures, the largest group first. With retried
// set, errors that a retry always got past have groups too.
func Errors(ctx context.Context, s *query.Selection, retried bool) ([]*ErrorGroup, error) {
	type member struct {
		group *ErrorGroup
		test  int32
	}
	var groups []*ErrorGroup
	bySignature, members := map[string]*ErrorGroup{}, map[member]bool{}
	err := eachError(ctx, s, 0, func(signature string, r *history.Stored) {
		g := bySignature[signature]
		if g == nil {
			g = &ErrorGroup{Signature: signature}
			bySignature[signature], groups = g, append(groups, g)
		}
		if r.Outcome.Failing() {
			g.Failures++
		} else if g.Retried++; !retried {
			return
		}
		if !members[member{g, r.Test}] {
			members[member{g, r.Test}], g.Tests = true, g.Tests+1
		}
		if g.First == nil || model.CompareRuns(r.Run, g.First) < 0 {
			g.First = r.Run
		}
		if g.Last == nil || model.CompareRuns(r.Run, g.Last) > 0 {
			g.Last, g.Example = r.Run, *r
		}
	})
	groups = slices.DeleteFunc(groups, func(g *ErrorGroup) bool { return g.Last == nil })
	slices.SortFunc(groups, func(a, b *ErrorGroup) int {
		return cmp.Or(b.Failures-a.Failures, b.Retried-a.Retried, cmp.Compare(a.Signature, b.Signature))
	})
	return groups, err
}

// ErrorsTable lists groups.
func ErrorsTable(groups []*ErrorGroup) *table.Table {
	seen := func(key, title string, run func(int) *model.Run) []table.Column {
		return []table.Column{
			table.NumberColumn(key, title, table.KindTime, func(row int) float64 { return float64(run(row).StartedAt) }).Needed(table.Minor).
				Linking(func(row int) string { return query.RunRoute(run(row).ID) }),
			table.TextColumn(key+"_run", title, func(row int) string { return run(row).ID }).Only(table.InData),
		}
	}
	example := func(row int) *history.Stored { return &groups[row].Example }
	return &table.Table{Noun: "error", Rows: len(groups), Columns: slices.Concat([]table.Column{
		query.HandleColumn(func(row int) string { return groups[row].ID() }),
		table.TextColumn("signature", "Error", func(row int) string { return groups[row].Signature }).InRole(table.RoleName).Search().
			Linking(func(row int) string { return query.ErrorRoute(groups[row].ID()) }),
		table.CountColumn("failures", "Failures", func(row int) int { return groups[row].Failures }),
		table.CountColumn("retried", "Passed on retry", func(row int) int { return groups[row].Retried }).IfAny().Needed(table.Minor),
		table.CountColumn("tests", "Tests", func(row int) int { return groups[row].Tests }),
	},
		seen("first_seen", "First seen", func(row int) *model.Run { return groups[row].First }),
		seen("last_seen", "Last seen", func(row int) *model.Run { return groups[row].Last }),
		[]table.Column{
			table.TextColumn("example_test", "Latest in", func(row int) string { return example(row).Entry.Title }).Search().Only(table.OnPage | table.InData).
				Linking(func(row int) string { return query.ResultRoute(example(row).Run.ID, example(row).Entry.ID) }),
			table.TextColumn("example", "Example", func(row int) string { return example(row).ErrorText() }).Search().Only(table.InData),
		})}
}

// ErrorResults lists the results of the group whose id begins so, newest first, with its signature.
func ErrorResults(ctx context.Context, s *query.Selection, id string) (signature string, results []history.Stored, err error) {
	ids := map[string]bool{}
	err = eachError(ctx, s, history.WithAll, func(found string, r *history.Stored) {
		fits, ok := ids[found]
		if !ok {
			fits = signature == "" && len(id) >= 4 && model.HashID(found)[:min(len(id), 16)] == id
			ids[found] = fits
		}
		if fits {
			signature, results = found, append(results, *r)
		}
	})
	slices.SortStableFunc(results, func(a, b history.Stored) int { return model.CompareRuns(b.Run, a.Run) })
	return signature, results, err
}
