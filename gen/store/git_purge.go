package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
		if transient, ok := errors.AsType[transientError](err); ok {
			err = transient.error // its step has had its retries
		}
		return b.explain("purge", err)
	})
}

// hostFiles configure the host that serves a branch. They may stand at its root or beside the site.
var hostFiles = []string{noJekyllName, "CNAME", "netlify.toml", "_headers", "_redirects"}

func (s *branchState) checkOwnership(ctx context.Context, owns func(name string) bool) error {
	everHeld, err := s.clone.run(ctx, nil,
		"log", "--format=", "--name-only", "-z", "-m", "--root", "--no-renames", "--no-show-signature", s.tip)
	if err != nil {
		return err
	}
	for _, path := range splitAtNUL(everHeld) {
		name, inSite := strings.CutPrefix(path, s.branch.subfolder)
		isOurs := inSite && owns(name) || slices.Contains(hostFiles, name)
		if !isOurs {
			return fmt.Errorf("%w: its history holds %q; give the site a branch of its own with "+
				"`testlore add OLD_SITE --site NEW_SITE`", ErrSharedBranch, path)
		}
	}
	return nil
}

func (s *branchState) purge(ctx context.Context, owns func(name string) bool) error {
	tip, err := s.clone.fetchTip(ctx, s.branch.ref(), wholeHistory)
	if err != nil {
		return err
	}
	if tip != s.tip {
		return ErrConflict
	}
	if err := s.checkOwnership(ctx, owns); err != nil {
		return err
	}
	// Git sends a commit without parents whole, except in a thin push from a shallow repository.
	if err := os.WriteFile(filepath.Join(s.clone.path, "shallow"), []byte(s.tip+"\n"), fileMode); err != nil {
		return err
	}
	tree, err := s.clone.text(ctx, "rev-parse", s.tip+"^{tree}")
	if err != nil {
		return err
	}
	const summary = "Drop the earlier versions of the test history"
	commit, err := s.clone.commit(ctx, "", summary, func(script io.Writer) error {
		_, err := fmt.Fprintf(script, "M 040000 %s \"\"\n", tree)
		return err
	})
	if err != nil {
		return err
	}
	return s.push(ctx, commit, "--thin", "--force-with-lease="+s.branch.ref()+":"+s.tip)
}
