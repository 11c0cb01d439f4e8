package repo

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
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
}

// Remove takes runs out of the history, and leaves tombstones so that they are not added again.
func (s *Site) Remove(ctx context.Context, r Removal) (Removed, error) {
	var removed Removed
	var last *draft
	err := s.change(ctx, func(d *draft) error {
		if err := d.needHistory(); err != nil {
			return err
		}
		h, err := d.history(ctx)
		if err != nil {
			return err
		}
		runs, err := r.Choose(h)
		if err != nil {
			return err
		}
		if r.SetPolicy {
			d.manifest.Retention, d.changed = r.Policy, true
		}
		removed.Runs = d.remove(runs)
		removed.Left, removed.Policy, last = d.runs.Len(), d.manifest.Retention, d
		d.abandoned, d.deleteNow, d.tidy, d.summary = r.DryRun, r.Now, true, "Remove test runs"
		return nil
	})
	if err == nil {
		removed.Deleted = last.deletedOld
	}
	return removed, err
}

// Expired chooses the runs that are past either limit; with no limit set, all in the policy's stream and branch.
// Keep counts within each stream and branch, so a busy pull request cannot push the main line out.
func (s *Site) Expired(runs []*model.Run, policy history.Retention) []*model.Run {
	cutoff := s.now().UTC().AddDate(0, 0, -policy.Days).UnixMilli()
	newer := map[[2]string]int{}
	var old []*model.Run
	for _, run := range slices.Backward(runs) {
		if policy.Stream != "" && run.Stream != policy.Stream || policy.Branch != "" && run.Branch != policy.Branch {
			continue
		}
		line := [2]string{run.Stream, run.Branch}
		newer[line]++
		if policy.Days > 0 && run.StartedAt < cutoff || policy.Keep > 0 && newer[line] > policy.Keep || policy.Days+policy.Keep == 0 {
			old = append(old, run)
		}
	}
	slices.Reverse(old)
	return old
}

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
