package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// gitRunner runs the user's git.
type gitRunner struct {
	dir     string
	environ environment
	remote  gitRemote
}

// gitError is what a failed git command printed, without credentials.
type gitError struct{ output string }

// gitRefusal matches failures that trying again will not cure.
var gitRefusal = regexp.MustCompile(`(?i)authentication failed|could not read (username|password)|permission.* denied|access denied|` +
	`not found|does not appear to be a git repository|returned error: 40[0-4]|host key verification|declined|refusing to|not allowed`)

func (e *gitError) Error() string {
	if gitRefusal.MatchString(e.output) {
		return e.output + "\nCheck the address, and that git here may fetch and push this branch. In GitHub Actions that takes `permissions: contents: write`."
	}
	return e.output
}

// gitSaid reports whether err is from a git command that printed the text.
func gitSaid(err error, text string) bool {
	failure, ok := errors.AsType[*gitError](err)
	return ok && strings.Contains(failure.output, text)
}

// mayPass marks the failure of a git command that talks to the remote as transient, unless it is a refusal.
func mayPass(err error) error {
	if failure, ok := errors.AsType[*gitError](err); ok && !gitRefusal.MatchString(failure.output) {
		return transientError{err}
	}
	return err
}

func (g gitRunner) run(ctx context.Context, input io.Reader, args ...string) ([]byte, error) {
	var stdout bytes.Buffer
	if err := g.runTo(ctx, input, &stdout, args...); err != nil {
		return nil, err
	}
	return stdout.Bytes(), nil
}

// runTo runs a command whose output may be large.
func (g gitRunner) runTo(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, input, output, &stderr
	cmd.Env = append(slices.Clone(g.environ), "LC_ALL=C") // some messages are matched
	cmd.WaitDelay = time.Second                           // ssh and credential caches may outlive git and hold its pipes
	err := cmd.Run()
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("a site on a branch needs git 2.31 or later on PATH")
	case exited && stderr.Len() > 0:
		return &gitError{output: g.remote.redact(strings.TrimSpace(stderr.String()))}
	}
	return fmt.Errorf("git: %w", err)
}

// text runs a command that prints one value.
func (g gitRunner) text(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, nil, args...)
	return strings.TrimSpace(string(out)), err
}

type gitSetting struct{ key, value string }

// borrowedSettings are those of the working folder's repository that say how to
// reach a remote, and as whom. CI checkouts leave their credentials there.
func (g gitRunner) borrowedSettings(ctx context.Context) []gitSetting {
	const keys = `^(http\.|credential\.|url\.|ssh\.|core\.(sshcommand|askpass)$|user\.(name|email)$)`
	out, err := g.run(ctx, nil, "config", "--local", "--includes", "-z", "--get-regexp", keys)
	if err != nil {
		return nil // no repository, or no such settings
	}
	var settings []gitSetting
	for _, entry := range splitAtNUL(out) {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, gitSetting{key, value})
	}
	return settings
}

// withSettings passes settings to git through the environment, which keeps
// them off the disk. Those that it already passes come later, and so prevail.
func (e environment) withSettings(settings []gitSetting) environment {
	count, _ := strconv.Atoi(e.get("GIT_CONFIG_COUNT"))
	for i := range count {
		settings = append(settings, gitSetting{e.get(fmt.Sprint("GIT_CONFIG_KEY_", i)), e.get(fmt.Sprint("GIT_CONFIG_VALUE_", i))})
	}
	e = append(slices.Clone(e), fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
	for i, setting := range settings {
		e = append(e, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting.value))
	}
	return e
}

// withoutRepository drops the variables that point git at the user's repository, as in a hook.
func (e environment) withoutRepository() environment {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
			"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_PREFIX":
			return true
		}
		return false
	})
}

func splitAtNUL(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}
