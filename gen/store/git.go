package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// branch keeps a site on a git branch. It works in a temporary repository that
// holds the branch's last commit, and only the files that were asked for.
type branch struct {
	remote    gitRemote
	name      string
	subfolder string // empty, or ends in a slash
	environ   environment
	dir       string
	clone     lazy[*gitClone]
}

func newGit(location string, environ environment, dir string) (Store, error) {
	const form = "write git+URL#branch or git+URL#branch:subfolder, such as git+origin#gh-pages"
	hash := strings.LastIndex(location, "#")
	if hash <= 0 {
		return nil, errors.New("a git site needs a repository and a branch: " + form)
	}
	name, subfolder, _ := strings.Cut(location[hash+1:], ":")
	if !isBranchName(name) {
		return nil, errors.New("what follows # is not a usable branch name: " + form)
	}
	if subfolder = strings.Trim(subfolder, "/"); subfolder != "" {
		if checkNames(subfolder) != nil || slices.Contains(strings.Split(strings.ToLower(subfolder), "/"), ".git") {
			return nil, errors.New("what follows the branch is not a usable subfolder: " + form)
		}
		subfolder += "/"
	}
	remote, err := parseGitRemote(location[:hash])
	if err != nil {
		return nil, err
	}
	return &branch{remote: remote, name: name, subfolder: subfolder, environ: environ, dir: dir}, nil
}

// isBranchName follows git check-ref-format. It also refuses @, which marks the rest of a password that held a #.
func isBranchName(name string) bool {
	badPart := func(part string) bool { return strings.HasPrefix(part, ".") || strings.HasSuffix(part, ".lock") }
	return checkNames(name) == nil && !strings.ContainsAny(name, " ~^?*[@") && !strings.Contains(name, "..") &&
		!strings.HasPrefix(name, "-") && !strings.HasSuffix(name, ".") && !slices.ContainsFunc(strings.Split(name, "/"), badPart)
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
	if clone := b.clone.set(nil); clone != nil {
		return os.RemoveAll(clone.path)
	}
	return nil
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
	clone, err := b.clone.get(func() (*gitClone, error) { return newGitClone(ctx, b.remote, b.environ, b.dir) })
	if err != nil {
		return nil, b.explain("open", err)
	}
	state := &branchState{branch: b, clone: clone, guard: commitGuard{access: access}}
	if state.tip, err = clone.fetchTip(ctx, b.ref(), 1); err == nil && state.tip != "" {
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
