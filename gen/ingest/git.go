package ingest

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/testlore/testlore/app/model"
)

// checkout is the git work tree around the working directory. Its questions are
// asked in the background while the files are read, and each answer is empty if git fails.
type checkout struct {
	root string // empty outside a work tree

	log, status, remote func() (string, bool)
	close               func()
}

type commit struct {
	model.Git
	committed time.Time
}

func inspectCheckout(dir string, environ []string) *checkout {
	const patience = 20 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	var running sync.WaitGroup
	c := &checkout{root: workTree(dir), close: func() { cancel(); running.Wait() }}
	ask := func(args ...string) func() (string, bool) {
		if c.root == "" {
			return func() (string, bool) { return "", false }
		}
		answer := sync.OnceValues(func() (string, bool) {
			git := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "log.showSignature=false"}, args...)...)
			git.Dir, git.Env, git.WaitDelay = c.root, append([]string{}, environ...), time.Second
			out, err := git.Output()
			return strings.TrimSpace(string(out)), err == nil
		})
		running.Go(func() { answer() })
		return answer
	}
	c.log = ask("log", "-1", "--no-color", "--decorate=short", "--decorate-refs=HEAD", "--decorate-refs=refs/heads/", "--format=%H%n%ct%n%D%n%s")
	// Result files are usually untracked, and do not make a tree dirty.
	c.status = ask("status", "--porcelain", "--untracked-files=no")
	c.remote = ask("config", "--get", "remote.origin.url")
	return c
}

func workTree(dir string) string {
	for filepath.IsAbs(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			break
		}
		dir = parent
	}
	return ""
}

func (c *checkout) head() commit {
	out, ok := c.log()
	fields := append(strings.SplitN(out, "\n", 4), "", "", "")
	seconds, err := strconv.ParseInt(fields[1], 10, 64)
	if !ok || err != nil {
		return commit{}
	}
	head := commit{Git: model.Git{Commit: fields[0], Message: fields[3]}, committed: time.Unix(seconds, 0)}
	if refs, onBranch := strings.CutPrefix(fields[2], "HEAD -> "); onBranch {
		head.Branch, _, _ = strings.Cut(refs, ", ")
	}
	return head
}

func (c *checkout) dirty() model.Dirty {
	switch changes, ok := c.status(); {
	case !ok || c.head().Commit == "":
		return model.DirtyUnknown
	case changes == "":
		return model.DirtyNo
	}
	return model.DirtyYes
}

func (c *checkout) repository() string {
	remote, _ := c.remote()
	return webAddress(remote)
}

// webAddress is a repository's page, without credentials. It is empty for a local remote.
func webAddress(remote string) string {
	if host, path, ok := strings.Cut(remote, ":"); ok && !strings.HasPrefix(path, "//") && strings.Contains(host, ".") {
		remote = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(remote)
	if err != nil || u.Hostname() == "" {
		return ""
	}
	page := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".git")}
	switch u.Scheme {
	case "http", "https":
	case "ssh", "git":
		page.Scheme, page.Host = "https", u.Hostname()
	default:
		return ""
	}
	return page.String()
}
