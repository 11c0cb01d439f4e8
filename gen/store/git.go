package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// branch keeps a site on a git branch. It works in a temporary repository that
// holds the branch's last commit, and only the files that were asked for.
type branch struct {
	remote    gitRemote
	name      string
	subfolder string // empty, or ends in a slash
	environ   environment
	dir       string
	timeout   time.Duration // for a remote that stays silent
	clone     lazy[*gitClone]
}

func newGit(location string, environ environment, dir string, timeout time.Duration) (Store, error) {
	const form = "write git+URL#branch or git+URL#branch:subfolder, such as git+origin#gh-pages"
	hash := strings.LastIndex(location, "#")
	if hash <= 0 {
		return nil, errors.New("a git site needs a repository and a branch: " + form)
	}
	name, subfolder, _ := strings.Cut(location[hash+1:], ":")
	if !isBranchName(name) {
		return nil, errors.New("what follows # is not a usable branch name: " + form)
	}
	subfolder = strings.Trim(subfolder, "/")
	if subfolder != "" {
		inGitFolder := slices.Contains(strings.Split(strings.ToLower(subfolder), "/"), ".git")
		if checkNames(subfolder) != nil || inGitFolder {
			return nil, errors.New("what follows the branch is not a usable subfolder: " + form)
		}
		subfolder += "/"
	}
	remote, err := parseGitRemote(location[:hash])
	if err != nil {
		return nil, err
	}
	return &branch{remote: remote, name: name, subfolder: subfolder, environ: environ, dir: dir, timeout: timeout}, nil
}

// isBranchName follows git check-ref-format. It also refuses @, which marks the rest of a password that held a #.
func isBranchName(name string) bool {
	isBadLevel := func(level string) bool { return strings.HasPrefix(level, ".") || strings.HasSuffix(level, ".lock") }
	hasBadLevel := slices.ContainsFunc(strings.Split(name, "/"), isBadLevel)
	hasBadSign := strings.ContainsAny(name, " ~^?*[@") || strings.Contains(name, "..")
	hasBadEnd := strings.HasPrefix(name, "-") || strings.HasSuffix(name, ".")
	return checkNames(name) == nil && !hasBadLevel && !hasBadSign && !hasBadEnd
}

func (b *branch) Kind() Kind { return KindGit }

func (b *branch) String() string {
	if b.subfolder == "" {
		return fmt.Sprintf("git+%s#%s", b.remote.shown, b.name)
	}
	return fmt.Sprintf("git+%s#%s:%s", b.remote.shown, b.name, strings.TrimSuffix(b.subfolder, "/"))
}

func (b *branch) ref() string { return "refs/heads/" + b.name }

func (b *branch) Close() error {
	clone := b.clone.set(nil)
	if clone == nil {
		return nil
	}
	return os.RemoveAll(clone.path)
}

func (b *branch) Open(ctx context.Context, access Access) (State, error) {
	state, err := b.open(ctx, access)
	if err != nil {
		return nil, err
	}
	contents, err := state.Read(ctx, []string{ManifestName})
	if err != nil {
		return nil, err
	}
	state.manifest = contents[0]
	return state, nil
}

func (b *branch) open(ctx context.Context, access Access) (*branchState, error) {
	clone, err := b.clone.get(func() (*gitClone, error) { return newGitClone(ctx, b) })
	if err != nil {
		return nil, b.explain("open", err)
	}
	state := &branchState{branch: b, clone: clone, guard: commitGuard{access: access}}
	state.tip, err = clone.fetchTip(ctx, b.ref(), 1)
	if err == nil && state.tip != "" {
		state.tree, err = clone.listTree(ctx, state.tip)
	}
	if err != nil {
		return nil, b.explain("fetch", err)
	}
	return state, nil
}

func (b *branch) explain(verb string, err error) error {
	if err == nil || errors.Is(err, ErrConflict) {
		return err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, b, err)
}

type branchState struct {
	branch   *branch
	clone    *gitClone
	tip      string            // empty if the branch does not exist
	tree     map[string]string // object ids by path, of the whole branch
	manifest []byte
	guard    commitGuard
	// hasHistory is set once the commits before the tip are fetched.
	hasHistory bool
}

func (s *branchState) Manifest() []byte { return s.manifest }
func (s *branchState) Close() error     { return nil }

func (s *branchState) List(_ context.Context, folder string) ([]string, error) {
	names := namesBelow(slices.Sorted(maps.Keys(s.tree)), s.branch.subfolder+folder)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, s.branch.subfolder)
	}
	return names, checkNames(folder)
}

var _ Prefetcher = (*branchState)(nil)

// Prefetch ignores the folders, which the tree lists already.
func (s *branchState) Prefetch(ctx context.Context, names, _ []string) error {
	wanted := map[string]bool{}
	for _, name := range names {
		if id, ok := s.tree[s.branch.subfolder+name]; ok {
			wanted[id] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return s.branch.explain("read", s.clone.fetchBlobs(ctx, s.tip, wanted))
}
