package cli

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

func endingSignals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

// prepareSignals has nothing to pass on: Windows tells every process of the console.
func prepareSignals(*exec.Cmd, bool) func(os.Signal) { return func(os.Signal) {} }

func exitCodeOf(state *os.ProcessState) (code int, killed bool) { return state.ExitCode(), false }

func isClosedPipe(err error) bool {
	const errorNoData = syscall.Errno(232) // the pipe is being closed
	return errors.Is(err, syscall.ERROR_BROKEN_PIPE) || errors.Is(err, errorNoData)
}
