package repo

import (
	"context"
	"errors"
	"math"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/store"
)

// Extract is a new history of some runs and tests of another. It is never stored.
type Extract struct {
	*history.History
	// EvidenceFiles are those that its index names. They can be read until it is closed.
	EvidenceFiles []store.File

	draft *draft
}

// NewExtract takes all the evidence that the results still have, whatever its age. Nil entries stand for all.
func NewExtract(
	ctx context.Context, h *history.History, runs []*model.Run, entries history.EntrySet,
) (*Extract, error) {
	site := &Site{Store: store.NewMemory()}
	state, err := site.open(ctx, store.ForReading)
	if err != nil {
		return nil, err
	}
	d, err := site.newDraft(ctx, state, store.ForWriting)
	if err != nil {
		return nil, err
	}
	extract := &Extract{draft: d}
	if err := extract.fill(ctx, h, runs, entries); err != nil {
		return nil, errors.Join(err, extract.Close())
	}
	return extract, nil
}

func (x *Extract) fill(ctx context.Context, h *history.History, runs []*model.Run, entries history.EntrySet) error {
	d := x.draft
	joins, err := Joins(ctx, h)
	if err != nil {
		return err
	}
	a := newAdder(d, false)
	if err := a.fetchEvidence(ctx, h, runs); err != nil {
		return err
	}
	input := Input{Records: Records(ctx, h, runs, entries), Title: h.Title, Aliases: h.Aliases, Joins: joins}
	if err := a.addAll(ctx, input); err != nil {
		return err
	}
	if err := d.inheritOwners(ctx, h); err != nil {
		return err
	}
	d.manifest.InheritRules(&history.Manifest{Quarantines: h.Quarantines, Notes: h.Notes})
	if err := d.settle(ctx); err != nil {
		return err
	}
	d.manifest.Settings.EvidenceBytes = math.MaxInt64
	evidence, err := d.settleEvidence(ctx)
	if err != nil {
		return err
	}
	x.EvidenceFiles = evidence.Files
	d.manifest.UpdatedAt = d.now.UnixMilli()
	d.manifest.Settings = history.Settings{
		MainBranch: h.Settings.MainBranch, EvidenceDays: h.Settings.EvidenceDays, EvidenceBytes: h.Settings.EvidenceBytes,
	}
	x.History, err = d.history(ctx)
	return err
}

// Close frees the evidence.
func (x *Extract) Close() error { return x.draft.evidence.spool.Close() }
