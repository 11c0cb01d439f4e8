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

// checkout is the git work tree around the working directory. Git is asked in the
// background while the files are read. What it fails to answer is not known.
type checkout struct {
	root string // empty outside a work tree

	log, status, remote, remoteHead gitAnswer
	close                           func()
}

// gitAnswer waits for a git command's output.
type gitAnswer func() (output string, ok bool)

func inspectCheckout(dir string, environ []string) *checkout {
	const patience = 20 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	var running sync.WaitGroup
	c := &checkout{root: workTree(dir)}
	c.close = func() {
		cancel()
		running.Wait()
	}
	ask := func(args ...string) gitAnswer {
		if c.root == "" {
			return func() (string, bool) { return "", false }
		}
		answer := sync.OnceValues(func() (string, bool) {
			git := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
			git.Dir = c.root
			git.Env = append([]string{}, environ...) // nil would mean this process's
			git.WaitDelay = time.Second
			out, err := git.Output()
			return strings.TrimSpace(string(out)), err == nil
		})
		running.Go(func() { answer() })
		return answer
	}
	// Only the raw format has the parents that a shallow clone lacks.
	c.log = ask("log", "-1", "--format=raw", "--no-color", "--no-notes", "--no-show-signature", "--no-abbrev-commit",
		"--decorate=short", "--decorate-refs=HEAD", "--decorate-refs=refs/heads/")
	// Result files are usually untracked, and do not make a tree dirty.
	c.status = ask("status", "--porcelain", "--untracked-files=no")
	c.remote = ask("config", "--get", "remote.origin.url")
	c.remoteHead = ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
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

// head describes the checked-out commit.
func (c *checkout) head() model.Git {
	raw, ok := c.log()
	if !ok {
		return model.Git{}
	}
	head := parseRawCommit(raw)
	remoteHead, _ := c.remoteHead()
	head.DefaultBranch = strings.TrimPrefix(remoteHead, "refs/remotes/origin/")
	return head
}

// parseRawCommit reads the output of git log --format=raw.
func parseRawCommit(raw string) model.Git {
	header, message, _ := strings.Cut(raw, "\n\n")
	git := model.Git{Message: firstLine(message)}
	for line := range strings.SplitSeq(header, "\n") {
		field, value, _ := strings.Cut(line, " ")
		switch {
		case field == "commit": // HASH (HEAD -> BRANCH, OTHER)
			git.Commit, _, _ = strings.Cut(value, " ")
			_, branches, _ := strings.Cut(strings.TrimSuffix(value, ")"), "HEAD -> ")
			git.Branch, _, _ = strings.Cut(branches, ", ")
		case field == "parent" && git.Parent == "":
			git.Parent = value
		case field == "committer": // NAME <ADDRESS> SECONDS ZONE
			_, date, _ := strings.Cut(value, "> ")
			digits, _, _ := strings.Cut(date, " ")
			seconds, _ := strconv.ParseInt(digits, 10, 64)
			git.CommittedAt = seconds * time.Second.Milliseconds()
		}
	}
	return git
}

func (c *checkout) dirty() model.Dirty {
	changes, ok := c.status()
	switch {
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
	host, path, hasColon := strings.Cut(remote, ":")
	isShortSSH := hasColon && !strings.HasPrefix(path, "//") && strings.Contains(host, ".")
	if isShortSSH {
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
		page.Scheme = "https"
		page.Host = u.Hostname()
	default:
		return ""
	}
	return page.String()
}
