package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
	"github.com/testlore/testlore/gen/store"
)

// Removal says which runs to remove, and how.
type Removal struct {
	Choose func(*history.History) ([]*model.Run, error)
	// SetPolicy stores Policy, or clears the stored one if that is nil.
	SetPolicy bool
	Policy    *history.Retention
	DryRun    bool
	Now       bool // delete replaced files without the grace period
}

// Removed says what Remove did, or would do.
type Removed struct {
	Runs    []*model.Run
	Left    int
	Deleted int // files
	Policy  *history.Retention
	// DiskWasFull is set if replaced files were deleted at once, to make room.
	DiskWasFull bool
}

// Remove takes runs out of the history, and leaves tombstones so that they are not added again.
func (s *Site) Remove(ctx context.Context, r Removal) (Removed, error) {
	removed, err := s.remove(ctx, r)
	if errors.Is(err, syscall.ENOSPC) && s.Store.Kind() == store.KindFolder {
		return s.removeFromFullDisk(ctx, r)
	}
	return removed, err
}

func (s *Site) remove(ctx context.Context, r Removal) (Removed, error) {
	var last *draft
	var runs []*model.Run
	err := s.change(ctx, func(d *draft) error {
		last = d
		if err := d.needHistory(); err != nil {
			return err
		}
		h, err := d.history(ctx)
		if err != nil {
			return err
		}
		chosen, err := r.Choose(h)
		if err != nil {
			return err
		}
		runs = d.remove(chosen)
		if r.SetPolicy {
			d.manifest.Retention = r.Policy
			d.changed = true
		}
		d.abandoned = r.DryRun
		d.deleteNow = r.Now
		d.tidy = true
		d.summary = "Remove test runs"
		return nil
	})
	if err != nil {
		return Removed{}, err
	}
	return Removed{Runs: runs, Left: last.runs.Len(), Deleted: last.deletedOld, Policy: last.manifest.Retention}, nil
}

// removeFromFullDisk has to write before it can delete. It makes room with files that can be
// made again, writes the history alone, and then publishes in the room that the runs have left.
func (s *Site) removeFromFullDisk(ctx context.Context, r Removal) (Removed, error) {
	if err := s.makeRoom(ctx); err != nil {
		return Removed{}, err
	}
	historyAlone := *s
	historyAlone.Publisher = nil
	r.Now = true
	removed, err := historyAlone.remove(ctx, r)
	removed.DiskWasFull = true
	publishErr := s.change(ctx, func(d *draft) error {
		d.changed = true
		if d.edition != nil {
			d.edition.Rewrite(history.ManifestName + CopySuffix) // and with it every copy that is missing
		}
		return nil
	})
	if publishErr != nil && s.Warn != nil {
		s.Warn(fmt.Errorf("the site's pages are out of date until `testlore prune` has room to write them: %w", publishErr))
	}
	return removed, err
}

// makeRoom deletes the replaced files, and the script copies of the history and the viewer.
func (s *Site) makeRoom(ctx context.Context) (err error) {
	state, err := s.open(ctx, store.ForWriting)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, state.Close()) }()
	manifest, err := s.manifestOf(state)
	if err != nil {
		return err
	}
	d := s.blankDraft(state, manifest)
	names, err := d.unneeded(ctx, manifest.Revision, nil)
	if err != nil {
		return err
	}
	stored, err := StoredNames(ctx, state)
	if err != nil {
		return err
	}
	for _, name := range stored {
		original, isCopy := strings.CutSuffix(name, CopySuffix)
		_, hasOriginal := slices.BinarySearch(stored, original)
		remakable := Owns(name) && !strings.HasPrefix(name, evidenceFolder+"/")
		if isCopy && hasOriginal && remakable {
			names = append(names, name)
		}
	}
	return state.Commit(ctx, store.Change{Delete: names})
}

// Expired chooses the runs that are past either limit; with no limit set, all in the policy's stream and branch.
// Keep counts within each stream and branch, so a busy pull request cannot push the main line out.
func (s *Site) Expired(runs []*model.Run, policy history.Retention) []*model.Run {
	type line struct{ stream, branch string }
	cutoff := s.now().UTC().AddDate(0, 0, -policy.Days).UnixMilli()
	unlimited := policy.Days == 0 && policy.Keep == 0
	seen := map[line]int{}
	var old []*model.Run
	for _, run := range slices.Backward(runs) {
		inStream := policy.Stream == "" || run.Stream == policy.Stream
		onBranch := policy.Branch == "" || run.Branch == policy.Branch
		if !inStream || !onBranch {
			continue
		}
		own := line{run.Stream, run.Branch}
		seen[own]++
		tooOld := policy.Days > 0 && run.StartedAt < cutoff
		tooMany := policy.Keep > 0 && seen[own] > policy.Keep
		expired := tooOld || tooMany || unlimited
		if expired {
			old = append(old, run)
		}
	}
	slices.Reverse(old)
	return old
}

// remove gives those of the runs that the draft had.
func (d *draft) remove(runs []*model.Run) (removed []*model.Run) {
	for _, run := range runs {
		if d.runs.Get(assemble.KeyOf(&run.Label)) != nil {
			d.drop(run)
			d.tombstones = append(d.tombstones, assemble.Tombstones(run)...)
			removed = append(removed, run)
		}
	}
	return removed
}
