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
	"strings"
	"time"
)

// gitRunner runs the user's git.
type gitRunner struct {
	dir     string
	environ environment
	remote  gitRemote
	// progressed, if set, is called whenever git prints a message.
	progressed func()
}

// gitError is what a failed git command printed, without credentials.
type gitError struct{ output string }

// gitRefusal matches failures that trying again will not cure.
var gitRefusal = regexp.MustCompile(`(?i)authentication failed|could not read (username|password)|` +
	`permission.* denied|access denied|not found|does not appear to be a git repository|returned error: 40[0-4]|` +
	`host key verification|declined|refusing to|not allowed`)

// gitProgress matches the lines of git's output that only say how far it has got.
var gitProgress = regexp.MustCompile(`(?m)^(.*\r|.*, done\. *\n|(remote: )?Total \d.*\n|Delta compression .*\n)`)

func (e *gitError) Error() string {
	if !gitRefusal.MatchString(e.output) {
		return e.output
	}
	return e.output + "\nCheck the address, and that git here may fetch and push this branch. " +
		"In GitHub Actions that takes `permissions: contents: write`."
}

func isRefusal(err error) bool {
	failure, ok := errors.AsType[*gitError](err)
	return ok && gitRefusal.MatchString(failure.output)
}

// gitSaid reports whether err is from a git command that printed the text.
func gitSaid(err error, text string) bool {
	failure, ok := errors.AsType[*gitError](err)
	return ok && strings.Contains(failure.output, text)
}

// mayPass marks the failure of a git command that talks to the remote as transient, unless it is a refusal.
func mayPass(err error) error {
	if _, ok := errors.AsType[*gitError](err); ok && !isRefusal(err) {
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
	stderr := gitMessages{progressed: g.progressed}
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = g.dir
	cmd.Stdin = input
	cmd.Stdout = output
	cmd.Stderr = &stderr
	cmd.Env = append(slices.Clone(g.environ), "LC_ALL=C") // some messages are matched
	// ssh and credential caches may outlive git and hold its pipes.
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("a site on a branch needs git 2.31 or later on PATH")
	case exited && len(stderr.text) > 0:
		return &gitError{output: g.remote.redact(stderr.withoutProgress())}
	}
	return fmt.Errorf("git: %w", err)
}

// gitMessages collects what git prints on its standard error.
type gitMessages struct {
	text       []byte
	progressed func()
}

func (m *gitMessages) Write(p []byte) (int, error) {
	if m.progressed != nil {
		m.progressed()
	}
	m.text = append(m.text, p...)
	return len(p), nil
}

func (m *gitMessages) withoutProgress() string {
	text := strings.ReplaceAll(string(m.text), "\r\n", "\n") // as ssh ends its lines
	// A counter's last state follows its earlier ones on the same line.
	text = gitProgress.ReplaceAllString(gitProgress.ReplaceAllString(text, ""), "")
	return strings.TrimSpace(text)
}

// text runs a command that prints one value.
func (g gitRunner) text(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, nil, args...)
	return strings.TrimSpace(string(out)), err
}

// withoutRepository drops the variables that point git at the user's repository, as in a hook.
func (e environment) withoutRepository() environment {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		switch name {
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
