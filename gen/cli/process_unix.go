//go:build unix

package cli

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
)

// endingSignals ask a process to end. Those that are ignored, as under nohup, stay so.
func endingSignals() []os.Signal {
	signals := []os.Signal{syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT}
	return append(slices.DeleteFunc(signals, signal.Ignored), syscall.SIGTERM)
}

// prepareSignals gives the function that passes a signal on, so that the command gets it exactly once.
//
// In a terminal the command stays in this process group, which the keyboard signals as a whole.
// Elsewhere it leads a group of its own, so that a signal also reaches the programs that it starts.
func prepareSignals(command *exec.Cmd, inTerminal bool) func(os.Signal) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: !inTerminal}
	return func(received os.Signal) {
		// An error means that the command has just ended.
		number, _ := received.(syscall.Signal)
		switch {
		case !inTerminal:
			_ = syscall.Kill(-command.Process.Pid, number)
		case number != syscall.SIGINT && number != syscall.SIGQUIT:
			_ = command.Process.Signal(number)
		}
	}
}

// exitCodeOf gives a process that a signal killed the code that a shell would.
func exitCodeOf(state *os.ProcessState) (code int, killed bool) {
	const firstSignalCode = 128
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return firstSignalCode + int(status.Signal()), true
	}
	return state.ExitCode(), false
}

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
