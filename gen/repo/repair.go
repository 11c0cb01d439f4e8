package repo

import (
	"context"
	"errors"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/store"
)

// RepairOptions say how to repair a site.
type RepairOptions struct {
	// From are other sites that may have what this one has lost.
	From   []*Snapshot
	DryRun bool
}

// Repaired says what Repair did, or would do. Both lists are empty for a whole site.
type Repaired struct {
	Mended []string // each completes the sentence "Restored ..."
	Lost   []string // each completes the sentence "Lost ..."
}

// Repair makes a damaged site whole, in one commit. It takes each missing or damaged file from a copy.
// Where there is none, it keeps all that is intact, and marks the loss as unknown.
func (s *Site) Repair(ctx context.Context, options RepairOptions) (Repaired, error) {
	var r *repairer
	err := s.retry(ctx, func() (err error) {
		stored, err := s.Store.Open(ctx, store.Access(!options.DryRun))
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stored.Close()) }()
		r = &repairer{RepairOptions: options, site: s, stored: stored}
		return r.repair(ctx)
	})
	if err != nil {
		return Repaired{}, err
	}
	return r.Repaired, nil
}

// repairer is one try at a repair.
type repairer struct {
	RepairOptions
	Repaired
	site   *Site
	stored store.State
	draft  *draft
}

func (r *repairer) repair(ctx context.Context) error {
	manifest, err := r.findManifest(ctx)
	if err != nil {
		return err
	}
	state := r.site.Key.WithManifest(r.stored, manifest)
	parsed, err := r.site.manifestOf(state)
	if err != nil {
		return err
	}
	r.draft = r.site.blankDraft(state, parsed)
	if err := r.mend(ctx); err != nil {
		return r.site.locate(err)
	}
	d := r.draft
	d.summary = "Repair the test history"
	d.changed = true
	d.abandoned = r.DryRun || len(r.Mended)+len(r.Lost) == 0
	return d.commit(ctx)
}

func (r *repairer) mend(ctx context.Context) error {
	d := r.draft
	if err := d.checkWritable(ctx); err != nil {
		return err
	}
	damaged, err := findDamaged(ctx, d.state, d.manifest.Files())
	if err != nil {
		return err
	}
	lost, err := r.restoreAll(ctx, damaged)
	if err != nil {
		return err
	}
	if err := r.mendDerived(ctx, lost); err != nil {
		return err
	}
	salvage := newSalvage(d)
	if err := salvage.unlist(lost); err != nil {
		return err
	}
	if err := d.upgrade(ctx); err != nil {
		return err
	}
	if err := r.mendEvidence(ctx); err != nil {
		return err
	}
	if len(lost) == 0 {
		return d.listRuns(ctx)
	}
	if err := salvage.reconcile(ctx); err != nil {
		return err
	}
	if err := salvage.replaceRuns(ctx, r.From); err != nil {
		return err
	}
	mended, losses := salvage.report()
	r.Mended = append(r.Mended, mended...)
	r.Lost = append(r.Lost, losses...)
	return nil
}

// mendDerived has the commit write the viewer's files and the script copies again, where they are damaged.
func (r *repairer) mendDerived(ctx context.Context, lost []history.File) error {
	d := r.draft
	if d.edition == nil {
		return nil
	}
	if !d.edition.HasPage() {
		r.Mended = append(r.Mended, "the site's page by writing it again.")
	}
	damage, err := r.site.Publisher.Verify(ctx, d.state, d.manifest)
	lostNames := setOf(r.site.Key.StoredNames(namesOf(lost)))
	for _, fault := range damage {
		if lostNames[strings.TrimSuffix(fault.File, CopySuffix)] {
			continue
		}
		d.edition.Rewrite(fault.File)
		r.Mended = append(r.Mended, fault.File+" by writing it again.")
	}
	return err
}
