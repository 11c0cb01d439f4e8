// Package export writes a selection of a history in other forms: one HTML file, CTRF, and a flat Parquet table.
package export

import (
	"context"
	"io"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/publish"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/viewer"
)

// HTML writes one page that holds the viewer and a new history of the selection alone, with its evidence.
// It is encrypted unless key is nil.
func HTML(ctx context.Context, w io.Writer, s *query.Selection, key *seal.Key, assets viewer.Assets) error {
	_, entries, err := s.Tests(ctx)
	if err != nil {
		return err
	}
	extract, err := repo.NewExtract(ctx, s.History, s.Runs, entries)
	if err != nil {
		return err
	}
	defer extract.Close()
	h := extract.History
	if h.Overview, err = triage.StoredDigest(ctx, h); err != nil {
		return err
	}
	return publish.SinglePage(ctx, w, h, extract.EvidenceFiles, key, assets)
}
