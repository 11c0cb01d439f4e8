package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"
)

const (
	noJekyllName = ".nojekyll"
	builtRef     = "refs/testlore/built"
	// lostReplyDepth is how far back to look for a push whose reply was lost.
	lostReplyDepth = 64
)

func (s *branchState) Commit(ctx context.Context, change Change) error {
	if err := s.guard.admit(change); err != nil {
		return err
	}
	if len(change.writes()) == 0 && len(change.Delete) == 0 {
		return nil
	}
	edits, err := s.edits(change)
	if err != nil {
		return s.branch.explain("change", err)
	}
	commit, err := s.clone.commit(ctx, s.tip, cmp.Or(change.Summary, "Update the test history"), edits)
	if err != nil {
		return s.branch.explain("commit to", err)
	}
	return s.branch.explain("push to", s.push(ctx, commit))
}

// edits puts a change into the language of git fast-import. The files are read as the script is written.
func (s *branchState) edits(change Change) (importScript, error) {
	const advice = "choose another branch or subfolder"
	var written []File
	folders := s.folders()
	for _, file := range change.writes() {
		name := s.branch.subfolder + file.Name
		// Git would silently replace whatever is in the way.
		if folders[name] {
			return nil, fmt.Errorf("the branch has a folder %s where the site needs a file; %s", name, advice)
		}
		for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
			if s.tree[parent] != "" {
				return nil, fmt.Errorf("the branch has a file %s where the site needs a folder; %s", parent, advice)
			}
		}
		file.Name = name
		written = append(written, file)
	}
	if s.tree[noJekyllName] == "" && !s.reliesOnJekyll() {
		written = append(written, File{Name: noJekyllName})
	}
	var deletions strings.Builder
	for _, name := range change.Delete {
		name = s.branch.subfolder + name
		if !folders[name] {
			fmt.Fprintf(&deletions, "D %s\n", quotePath(name))
		}
	}
	return func(script io.Writer) error {
		for _, file := range written {
			fmt.Fprintf(script, "M 100644 inline %s\ndata %d\n", quotePath(file.Name), file.Len())
			if err := file.copyTo(script); err != nil {
				return err
			}
			fmt.Fprintln(script)
		}
		_, err := io.WriteString(script, deletions.String())
		return err
	}, nil
}

// importScript writes commands for git fast-import.
type importScript func(io.Writer) error

func (s *branchState) folders() map[string]bool {
	folders := map[string]bool{}
	for name := range s.tree {
		for parent := path.Dir(name); parent != "." && !folders[parent]; parent = path.Dir(parent) {
			folders[parent] = true
		}
	}
	return folders
}

// reliesOnJekyll reports whether the branch has pages that .nojekyll would stop GitHub from rendering.
func (s *branchState) reliesOnJekyll() bool {
	for name := range s.tree {
		hiddenByOurIndex := name == "README.md" && s.branch.subfolder == ""
		if path.Base(name) == "_config.yml" || (path.Ext(name) == ".md" && !hiddenByOurIndex) {
			return true
		}
	}
	return false
}

// quotePath is for names that passed checkNames, which leaves only the quote to escape.
func quotePath(path string) string { return `"` + strings.ReplaceAll(path, `"`, `\"`) + `"` }

// commit makes a commit and returns its id. It needs none of the parent's blobs.
func (c *gitClone) commit(ctx context.Context, parent, message string, edits importScript) (string, error) {
	committer, err := c.text(ctx, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
	if err != nil {
		committer = fmt.Sprintf("testlore <testlore@localhost> %d +0000", time.Now().Unix())
	}
	input, script := io.Pipe()
	written := make(chan error, 1)
	go func() {
		defer script.Close()
		fmt.Fprintf(script, "reset %s\ncommit %[1]s\nmark :1\ncommitter %s\n", builtRef, committer)
		fmt.Fprintf(script, "data %d\n%s\n\n", len(message)+1, message)
		if parent != "" {
			fmt.Fprintf(script, "from %s\n", parent)
		}
		err := edits(script)
		if err == nil { // without "done", git keeps nothing
			fmt.Fprint(script, "\nget-mark :1\ndone\n")
		}
		written <- err
	}()
	out, err := c.run(ctx, input, "fast-import", "--quiet", "--force", "--done")
	err = errors.Join(err, input.Close())
	if err := <-written; err != nil && !errors.Is(err, io.ErrClosedPipe) {
		return "", err
	}
	return strings.TrimSpace(string(out)), err
}

// push moves the branch from the state's tip to commit, or returns ErrConflict.
func (s *branchState) push(ctx context.Context, commit string, options ...string) error {
	// A thin pack would need the old content of each changed file.
	args := []string{"push", "--progress", "--no-thin", "--no-follow-tags", "--recurse-submodules=no"}
	args = append(args, options...)
	args = append(args, remoteName, commit+":"+s.branch.ref())
	firstTry := true
	return retry(ctx, func() error {
		err := s.clone.contact(ctx, "", args...)
		_, stalled := errors.AsType[*stallError](err)
		if err == nil || stalled {
			return err
		}
		if firstTry && gitSaid(err, "[rejected]") {
			return ErrConflict
		}
		firstTry = false
		// Servers word a lost race in many ways, and a lost reply hides a success. The branch tells.
		tip, fetchErr := s.clone.fetchTip(ctx, s.branch.ref(), lostReplyDepth)
		switch {
		case fetchErr != nil:
			return err
		case tip == s.tip:
			return mayPass(err)
		case s.clone.isAncestor(ctx, commit, tip):
			return nil
		}
		return ErrConflict
	})
}

func (c *gitClone) isAncestor(ctx context.Context, commit, tip string) bool {
	_, err := c.run(ctx, nil, "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}
