package repo

import (
	"context"
	"errors"
	"iter"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// Preview gives the history as it would be with some records added, and the runs that they make, oldest
// first, without writing. Those stand alone: a stored run that they would join makes way.
// They keep all their error text, as nothing is published.
func (s *Site) Preview(ctx context.Context, records iter.Seq2[*model.Record, error]) (*Snapshot, []*model.Run, error) {
	state, err := s.open(ctx, store.ForReading)
	if err != nil {
		return nil, nil, err
	}
	added, err := s.preview(ctx, state, records)
	if err != nil {
		return nil, nil, errors.Join(err, state.Close())
	}
	return &Snapshot{added.History, state, s.Store.String()}, added.Runs, nil
}

func (s *Site) preview(ctx context.Context, state *seal.State, records iter.Seq2[*model.Record, error]) (Added, error) {
	d, err := s.newDraft(ctx, state, store.ForReading)
	if err != nil {
		return Added{}, err
	}
	d.manifest.Retention = nil
	a := newAdder(d, true)
	a.alone = true
	a.evidence.unused = true
	if err := a.addAll(ctx, Input{Records: records, Errors: history.ErrorsFull}); err != nil {
		return Added{}, err
	}
	if err := d.settle(ctx); err != nil {
		return Added{}, s.locate(err)
	}
	h, err := d.history(ctx)
	if err != nil {
		return Added{}, s.locate(err)
	}
	added := a.report(h)
	if len(added.Runs) == 0 {
		return Added{}, errors.New("the files hold no run")
	}
	return added, nil
}
