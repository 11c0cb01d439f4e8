package repo

import (
	"context"
	"errors"
	"iter"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/store"
)

// Preview gives the history as it would be with some runs added, and the newest
// of those, without writing. They stand alone: a stored run with the same key or input makes way.
func (s *Site) Preview(ctx context.Context, records iter.Seq2[*model.Record, error]) (*Snapshot, *model.Run, error) {
	state, err := s.Store.Open(ctx, store.ForReading)
	if err != nil {
		return nil, nil, err
	}
	h, run, err := (&Site{Store: s.Store, Now: s.Now}).preview(ctx, state, records)
	if err != nil {
		return nil, nil, errors.Join(err, state.Close())
	}
	return &Snapshot{h, state}, run, nil
}

func (s *Site) preview(ctx context.Context, state store.State, records iter.Seq2[*model.Record, error]) (*history.History, *model.Run, error) {
	d, err := s.newDraft(ctx, state)
	if err != nil {
		return nil, nil, err
	}
	d.manifest.Retention = nil
	a := &adder{draft: d, restore: true, fate: map[runKey]fate{}}
	alone := func(yield func(*model.Record, error) bool) {
		for record, err := range records {
			if err == nil {
				for _, stored := range []*model.Run{d.runs[keyOf(&record.Label)], a.holder(record)} {
					if stored != nil && a.fate[keyOf(&stored.Label)] == 0 {
						d.drop(stored)
					}
				}
			}
			if !yield(record, err) {
				return
			}
		}
	}
	if err := a.addAll(ctx, Input{Records: alone}); err != nil {
		return nil, nil, err
	}
	if err := d.settle(ctx); err != nil {
		return nil, nil, s.locate(err)
	}
	h, err := d.history(ctx)
	if err != nil {
		return nil, nil, s.locate(err)
	}
	var newest *model.Run
	for _, run := range h.AllRuns {
		if a.fate[keyOf(&run.Label)] != 0 {
			newest = run
		}
	}
	if newest == nil {
		return nil, nil, errors.New("the files hold no run")
	}
	return h, newest, nil
}
