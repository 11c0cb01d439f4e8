package store

import (
	"context"
	"io"
	"strings"
)

// Versioned is a State that remembers what files held before they were replaced or deleted.
type Versioned interface {
	// Versions gives a file's last few versions, newest first.
	Versions(ctx context.Context, name string) ([][]byte, error)
}

var _ Versioned = (*branchState)(nil)

func (s *branchState) Versions(ctx context.Context, name string) ([][]byte, error) {
	if err := checkNames(name); err != nil || s.tip == "" {
		return nil, err
	}
	versions, err := s.versions(ctx, s.branch.subfolder+name)
	return versions, s.branch.explain("read the history of", err)
}

func (s *branchState) versions(ctx context.Context, path string) (versions [][]byte, err error) {
	if !s.hasHistory {
		if _, err := s.clone.fetchTip(ctx, s.branch.ref(), wholeHistory); err != nil {
			return nil, err
		}
		s.hasHistory = true
	}
	commits, err := s.clone.text(ctx,
		"--literal-pathspecs", "rev-list", "--max-count=8", "--full-history", s.tip, "--", path)
	if err != nil {
		return nil, err
	}
	keep := func(_ int, blob io.Reader) error {
		data, err := io.ReadAll(blob)
		versions = append(versions, data)
		return err
	}
	for commit := range strings.FieldsSeq(commits) {
		tree, err := s.clone.listTree(ctx, commit)
		if err != nil {
			return nil, err
		}
		if tree[path] == "" {
			continue // this commit deleted it
		}
		if err := s.clone.streamBlobs(ctx, commit, []string{tree[path]}, keep); err != nil {
			return nil, err
		}
	}
	return versions, nil
}
