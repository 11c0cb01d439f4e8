package triage

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
)

// SameError lists the selection's failed and flaky results whose error is like a text, newest first.
func SameError(ctx context.Context, s *query.Selection, text string) ([]history.Stored, error) {
	wanted := SignatureOf(text)
	var results []history.Stored
	err := eachError(ctx, s, 0, signatures{}, func(signature string, r *history.Stored) {
		if signature == wanted {
			results = append(results, *r)
		}
	})
	slices.SortStableFunc(results, func(a, b history.Stored) int {
		return slices.Index(s.Runs, b.Run) - slices.Index(s.Runs, a.Run)
	})
	return results, err
}
