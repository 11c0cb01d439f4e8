package query

import (
	"context"

	"github.com/testlore/testlore/app/history"
)

// Entries gives the entries that pass the filter. It loads nothing if that is all of them.
func (s *Selection) Entries(ctx context.Context) (history.EntrySet, error) {
	if !s.choosesTests() {
		return nil, nil
	}
	_, entries, err := s.Tests(ctx)
	return entries, err
}
