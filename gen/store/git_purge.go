package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

var _ Purger = (*branch)(nil)

// Purge replaces the branch's history with one commit of the same files. It is
// the only forced push, and holds a lease, so that a run added meanwhile is kept.
func (b *branch) Purge(ctx context.Context, owns func(name string) bool) error {
	return retry(ctx, func() error {
		state, err := b.open(ctx, ForWriting)
		if err != nil || state.tip == "" {
			return err
		}
		err = state.purge(ctx, owns)
		if errors.Is(err, ErrConflict) {
			return transientError{fmt.Errorf("cannot purge %s: %w; try again when fewer jobs are running", b, err)}
		}
		if err != nil {
			return errors.New(b.explain("purge", err).Error()) // its steps have had their retries
		}
		return nil
	})
}

func (s *branchState) purge(ctx context.Context, owns func(name string) bool) error {
	if tip, err := s.clone.fetchTip(ctx, s.branch.ref(), wholeHistory); err != nil {
		return err
	} else if tip != s.tip {
		return ErrConflict
	}
	everHeld, err := s.clone.run(ctx, nil, "log", "--format=", "--name-only", "-z", "-m", "--root", "--no-renames", "--no-show-signature", s.tip)
	if err != nil {
		return err
	}
	for _, path := range splitAtNUL(everHeld) {
		name, inSite := strings.CutPrefix(path, s.branch.subfolder)
		if path != noJekyllName && path != "CNAME" && (!inSite || !owns(name)) {
			return fmt.Errorf("its history holds %q, which is not part of the site; give the site a branch of its own with `testlore add OLD_SITE --site NEW_SITE`", path)
		}
	}
	// Git sends a commit without parents whole.
	if err := s.clone.fetchBlobs(ctx, s.tip, func(string) bool { return true }); err != nil {
		return err
	}
	tree, err := s.clone.text(ctx, "rev-parse", s.tip+"^{tree}")
	if err != nil {
		return err
	}
	commit, err := s.clone.commit(ctx, "", "Drop the earlier versions of the test history", func(script io.Writer) error {
		_, err := fmt.Fprintf(script, "M 040000 %s \"\"\n", tree)
		return err
	})
	if err != nil {
		return err
	}
	return s.push(ctx, commit, "--force-with-lease="+s.branch.ref()+":"+s.tip)
}
