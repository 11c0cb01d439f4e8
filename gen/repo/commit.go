package repo

import (
	"context"
	"fmt"
	"slices"

	"github.com/testlore/testlore/gen/store"
)

func (d *draft) commit(ctx context.Context) error {
	if d.abandoned {
		return nil
	}
	change, err := d.prepare(ctx)
	if err != nil {
		return d.site.locate(err)
	}
	if d.converting && d.drawErr != nil { // the old page would stay readable
		return fmt.Errorf("%w. Nothing was changed", d.site.locate(d.drawErr))
	}
	if change.Manifest != nil || len(change.Files)+len(change.Pages) > 0 {
		err = d.state.Commit(ctx, change)
	}
	if err == nil && d.evidence.purge {
		d.dropOldCommits(ctx)
	}
	if err == nil && d.drawErr != nil && d.site.Warn != nil {
		d.site.Warn(fmt.Errorf("the history is stored, but its pages are not up to date: %w", d.site.locate(d.drawErr)))
	}
	return err
}

// prepare turns the draft into what the store must do.
func (d *draft) prepare(ctx context.Context) (change store.Change, err error) {
	if d.changed {
		if err := d.settle(ctx); err != nil {
			return change, err
		}
	}
	d.entries = nil // the overview needs the room
	evidence, err := d.settleEvidence(ctx)
	if err != nil {
		return change, err
	}
	change.Files = evidence.Files
	d.draw(func() error { return d.updateViewer(ctx, &change) })
	if d.changed || d.tidy {
		if change.Delete, err = d.sweep(ctx); err != nil {
			return change, err
		}
	}
	change.Delete = slices.Compact(slices.Sorted(slices.Values(append(change.Delete, evidence.Delete...))))
	d.deletedOld = len(change.Delete)
	if d.changed || len(change.Delete) > 0 {
		err = d.nextRevision(ctx, &change)
	} else if d.manifest, err = d.site.manifestOf(d.state); err == nil {
		d.committed, err = d.history(ctx)
	}
	if err != nil {
		return change, err
	}
	if change, err = d.site.Key.SealChange(change); err != nil {
		return change, err
	}
	d.draw(func() error { return d.edition.Complete(ctx, d.committed, &change) })
	return change, nil
}

func (d *draft) nextRevision(ctx context.Context, change *store.Change) (err error) {
	m := d.manifest
	m.UpdatedAt = d.now.UnixMilli()
	m.Overview = nil
	if err := d.countRetired(); err != nil {
		return err
	}
	if err := d.checkpoint(); err != nil {
		return err
	}
	if d.committed, err = d.history(ctx); err != nil {
		return err
	}
	d.draw(func() error {
		overview, err := d.edition.Overview(ctx, d.committed)
		if err == nil {
			m.Overview = overview
			d.committed.Overview = overview
		}
		return err
	})
	if err := d.replaceSpare(change); err != nil {
		return err
	}
	files := append(m.Files(), m.Spare)
	for _, checkpoint := range m.Checkpoints {
		files = append(files, checkpoint.Live)
	}
	listed := map[string]bool{} // two slices can share a file
	for _, file := range files {
		data := d.written.files[file.Name]
		if data != nil && !listed[file.Name] {
			listed[file.Name] = true
			change.Files = append(change.Files, store.File{Name: file.Name, Data: data})
		}
	}
	change.Files = append(change.Files, d.rewritten...)
	change.Summary = d.summary
	change.Manifest, err = m.Encode()
	return err
}
