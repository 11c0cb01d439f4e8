package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/gen/ingest"
)

// ownSecrets are the variables that open the site. The tests do not get them.
var ownSecrets = []string{"TESTLORE_KEY", "TESTLORE_OLD_KEY", "TESTLORE_GIT_TOKEN", "TESTLORE_WEBHOOK"}

// notStarted is the exit code that a shell gives a command which it cannot find.
const notStarted = 127

// execute runs a command to its end, and passes signals on to it.
func (a *app) execute(words []string, stdout io.Writer) ingest.Execution {
	command := exec.Command(words[0], words[1:]...)
	command.Dir = a.Dir
	command.Env = slices.DeleteFunc(append([]string{}, a.Environ...), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(ownSecrets, name)
	})
	command.Stdin = a.Stdin
	command.Stdout = stdout
	command.Stderr = a.Stderr
	command.WaitDelay = time.Second // a server that the tests left behind may keep their output open
	pass := prepareSignals(command, isTerminal(a.Stdin))

	signals := make(chan os.Signal, 8)
	signal.Notify(signals, endingSignals()...)
	defer signal.Stop(signals)

	execution := ingest.Execution{Command: commandLine(words), Started: time.Now()}
	if err := command.Start(); err != nil {
		execution.ExitCode = notStarted
		execution.Problem = "The command did not start: " + words[0] + ": " + cmp.Or(errors.Unwrap(err), err).Error() + "."
		return execution
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = command.Wait() // the process's state says all that matters
	}()
	for {
		select {
		case received := <-signals:
			execution.Stopped = true
			pass(received)
		case <-ended:
			code, killed := exitCodeOf(command.ProcessState)
			execution.ExitCode = code
			execution.Stopped = execution.Stopped || killed || len(signals) > 0
			execution.Duration = time.Since(execution.Started)
			return execution
		}
	}
}

func isTerminal(input io.Reader) bool {
	file, ok := input.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// commandLine is a command as one would type it. Of `sh -c SCRIPT`, that is the script.
func commandLine(words []string) string {
	isShell := slices.Contains([]string{"sh", "bash"}, filepath.Base(words[0]))
	if isShell && len(words) > 2 && words[len(words)-2] == "-c" {
		return strings.TrimSpace(words[len(words)-1])
	}
	return query.ShellLine(words...)
}

// surviveClosedPipes makes a write to a closed standard stream an error, and not the end of this process.
// Unlike an ignored signal, a caught one is not inherited by the command.
func surviveClosedPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// closableOutput drops what is written once its reader has gone, as under `| head`.
type closableOutput struct{ io.Writer }

func (o closableOutput) Write(p []byte) (int, error) {
	n, err := o.Writer.Write(p)
	if isClosedPipe(err) {
		return len(p), nil
	}
	return n, err
}
