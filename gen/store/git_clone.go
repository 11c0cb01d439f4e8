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
	"sync/atomic"
	"time"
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
	path    string
	timeout time.Duration
	mutex   sync.Mutex // git lets one fetch at a time change a shallow repository

	logins []environment // in the order to try them
	login  atomic.Int32  // the first that has not been refused
}

func newGitClone(ctx context.Context, b *branch) (*gitClone, error) {
	user := gitRunner{dir: b.dir, environ: b.environ, remote: b.remote}
	remote, err := resolveRemote(ctx, user)
	if err != nil {
		return nil, err
	}
	path, err := os.MkdirTemp(b.environ.get("TMPDIR"), "testlore-git-")
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	clone := &gitClone{path: path, timeout: b.timeout}
	environ := append(b.environ.withoutRepository(), "GIT_DIR="+path)
	// A later setting prevails.
	settings := slices.Concat(user.borrowedSettings(ctx), cloneSettings(remote, b.timeout), environ.settings())
	for _, login := range logins(settings, remote, environ) {
		clone.logins = append(clone.logins, environ.withSettings(login))
	}
	clone.gitRunner = gitRunner{dir: b.dir, environ: clone.logins[0], remote: remote}
	if _, err := clone.run(ctx, nil, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, errors.Join(err, os.RemoveAll(path))
	}
	return clone, nil
}

func cloneSettings(remote gitRemote, timeout time.Duration) []gitSetting {
	settings := []gitSetting{
		{"remote." + remoteName + ".url", remote.address},
		{"gc.auto", "0"},
		{"maintenance.auto", "false"},
		{"core.fsync", "none"},
		{"core.ignoreCase", "false"},
		// These end git's HTTP helper, which outlives a git that was stopped for stalling.
		{"http.lowSpeedLimit", "1"},
		{"http.lowSpeedTime", strconv.Itoa(int(timeout.Seconds()) + 3)},
	}
	if remote.isPath() || schemeOf(remote.address) == "file" {
		const filtering = "git -c uploadpack.allowFilter=true upload-pack"
		settings = append(settings, gitSetting{"remote." + remoteName + ".uploadpack", filtering})
	}
	return settings
}

// contact runs a command that talks to the remote. It must print its progress, since silence counts as a stall.
func (c *gitClone) contact(ctx context.Context, input string, args ...string) error {
	for {
		login := c.login.Load()
		watched, waiting := waitFor(ctx, "the git remote "+c.remote.shown+" to answer", c.timeout)
		runner := gitRunner{dir: c.dir, environ: c.logins[login], remote: c.remote, progressed: waiting.progressed}
		_, err := runner.run(watched, strings.NewReader(input), args...)
		waiting.end()
		if !isRefusal(err) || int(login) == len(c.logins)-1 {
			return err
		}
		c.login.CompareAndSwap(login, login+1)
	}
}

// resolveRemote turns the name of a remote into its address, and makes a path absolute.
func resolveRemote(ctx context.Context, user gitRunner) (gitRemote, error) {
	remote := user.remote
	if !strings.ContainsAny(remote.address, `/\:`) {
		if address, err := user.text(ctx, "config", "--get", "remote."+remote.address+".url"); err == nil {
			if remote, err = parseGitRemote(address); err != nil {
				return remote, err
			}
			remote.hasLogin = false // git would send the checkout's header to its own remote too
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
		"-c", "remote." + remoteName + ".promisor=true",
		"-c", "remote." + remoteName + ".partialCloneFilter=blob:none",
		"-c", "fetch.negotiationAlgorithm=noop",
		"fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no",
		"--filter=blob:none", "--stdin",
	}, options, []string{remoteName})
	return retry(ctx, func() error {
		err := c.contact(ctx, strings.Join(wanted, "\n")+"\n", args...)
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
func (c *gitClone) fetchBlobs(ctx context.Context, commit string, wanted map[string]bool) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	objects, err := c.text(ctx, "rev-list", "--quiet", "--objects", "--missing=print", commit+"^{tree}")
	if err != nil {
		return err
	}
	var missing []string
	for line := range strings.SplitSeq(objects, "\n") {
		if id, ok := strings.CutPrefix(line, "?"); ok && wanted[id] {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return c.fetch(ctx, missing)
}
