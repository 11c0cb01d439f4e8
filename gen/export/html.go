// Package export writes a selection of a history in other forms: one HTML file, CTRF, and a flat Parquet table.
package export

import (
	"context"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/publish"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// HTML gives one page that holds the viewer and a new history of the selection alone.
// It is encrypted unless key is nil.
func HTML(ctx context.Context, s *query.Selection, key *seal.Key, assets viewer.Assets) ([]byte, error) {
	_, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	joins, err := repo.Joins(ctx, s.History)
	if err != nil {
		return nil, err
	}
	extract := &repo.Site{Store: store.NewMemory()}
	_, err = extract.Add(ctx, repo.Input{
		Records: repo.Records(ctx, s.History, s.Runs, entries),
		Title:   s.History.Title, Aliases: s.History.Aliases, Joins: joins,
	})
	if err != nil {
		return nil, err
	}
	snapshot, err := extract.Read(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	h := snapshot.History
	h.Settings.MainBranch = s.History.Settings.MainBranch
	if h.Overview, err = triage.StoredDigest(ctx, h); err != nil {
		return nil, err
	}
	return publish.SinglePage(ctx, h, key, assets)
}
