package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	remoteName = "testlore"
	fetchedRef = "refs/testlore/fetched"
	// wholeHistory is the depth that git takes as unlimited.
	wholeHistory = 1<<31 - 1
)

// gitClone is a temporary, shallow and blobless bare repository.
type gitClone struct {
	gitRunner
	path  string
	mutex sync.Mutex // git lets one fetch at a time change a shallow repository
}

func newGitClone(ctx context.Context, remote gitRemote, environ environment, dir string) (*gitClone, error) {
	user := gitRunner{dir: dir, environ: environ, remote: remote}
	remote, err := resolveRemote(ctx, user)
	if err != nil {
		return nil, err
	}
	settings := append(user.borrowedSettings(ctx),
		gitSetting{"remote." + remoteName + ".url", remote.address},
		gitSetting{"gc.auto", "0"},
		gitSetting{"maintenance.auto", "false"},
		gitSetting{"core.fsync", "none"},
		gitSetting{"core.ignoreCase", "false"},
	)
	if remote.isPath() || schemeOf(remote.address) == "file" {
		settings = append(settings, gitSetting{"remote." + remoteName + ".uploadpack", "git -c uploadpack.allowFilter=true upload-pack"})
	}
	path, err := os.MkdirTemp(environ.get("TMPDIR"), "testlore-git-")
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	environ = append(environ.withoutRepository().withSettings(settings), "GIT_DIR="+path)
	clone := &gitClone{gitRunner: gitRunner{dir: dir, environ: environ, remote: remote}, path: path}
	if _, err := clone.run(ctx, nil, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, errors.Join(err, os.RemoveAll(path))
	}
	return clone, nil
}

// resolveRemote turns the name of a remote into its address, and makes a path absolute.
func resolveRemote(ctx context.Context, user gitRunner) (gitRemote, error) {
	remote := user.remote
	if !strings.ContainsAny(remote.address, `/\:`) {
		if address, err := user.text(ctx, "config", "--get", "remote."+remote.address+".url"); err == nil {
			if remote, err = parseGitRemote(address); err != nil {
				return remote, err
			}
		}
	}
	if !remote.isPath() {
		return remote, nil
	}
	var err error
	remote.address, err = filepath.Abs(resolvePath(user.dir, remote.address))
	return remote, err
}

// fetch gets no blobs but those named. Only here is the remote a promisor:
// otherwise git would fetch missing objects by itself, one request each.
func (c *gitClone) fetch(ctx context.Context, wanted []string, options ...string) error {
	args := slices.Concat([]string{
		"-c", "remote." + remoteName + ".promisor=true", "-c", "remote." + remoteName + ".partialCloneFilter=blob:none",
		"-c", "fetch.negotiationAlgorithm=noop",
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin",
	}, options, []string{remoteName})
	return retry(ctx, func() error {
		_, err := c.run(ctx, strings.NewReader(strings.Join(wanted, "\n")+"\n"), args...)
		if gitSaid(err, noSuchRef) {
			return err
		}
		return mayPass(err)
	})
}

const noSuchRef = "couldn't find remote ref"

// fetchTip gets a branch's latest commits, and returns the id of the last, or "" if there is no such branch.
func (c *gitClone) fetchTip(ctx context.Context, ref string, depth int) (string, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	err := c.fetch(ctx, []string{"+" + ref + ":" + fetchedRef}, "--depth="+strconv.Itoa(depth))
	if gitSaid(err, noSuchRef) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return c.text(ctx, "rev-parse", "--verify", fetchedRef)
}

// listTree maps a commit's paths to their object ids.
func (c *gitClone) listTree(ctx context.Context, commit string) (map[string]string, error) {
	out, err := c.run(ctx, nil, "ls-tree", "-r", "-z", "--full-tree", commit)
	tree := map[string]string{}
	for _, entry := range splitAtNUL(out) {
		about, path, _ := strings.Cut(entry, "\t") // mode, type and id
		tree[path] = about[strings.LastIndex(about, " ")+1:]
	}
	return tree, err
}

// fetchBlobs gets, in one request, the blobs of a commit that are wanted and not here yet.
func (c *gitClone) fetchBlobs(ctx context.Context, commit string, wanted func(id string) bool) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	objects, err := c.text(ctx, "rev-list", "--quiet", "--objects", "--missing=print", commit+"^{tree}")
	if err != nil {
		return err
	}
	var missing []string
	for line := range strings.SplitSeq(objects, "\n") {
		if id, ok := strings.CutPrefix(line, "?"); ok && wanted(id) {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return c.fetch(ctx, missing)
}
