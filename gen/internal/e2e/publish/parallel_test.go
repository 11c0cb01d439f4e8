package publish

import (
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"testing"
)

const writers = 16

func succeedTogether(t *testing.T, commands []*exec.Cmd) []outcome {
	t.Helper()
	results := make([]outcome, len(commands))
	var group sync.WaitGroup
	for i, cmd := range commands {
		group.Go(func() { results[i] = execute(cmd) })
	}
	group.Wait()
	for i, result := range results {
		if result.code != 0 {
			t.Errorf("%s: exit %d\n%s", commands[i], result.code, result.stderr)
		}
	}
	return results
}

func TestParallelJobsKeepEveryRun(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, s site) {
		var commands []*exec.Cmd
		var want []int
		for i := range writers {
			commands, want = append(commands, s.command("add", resultFile(t, junit("shop", i, 10+i)))), append(want, 10+i)
		}
		succeedTogether(t, commands)
		var sizes []int
		for _, run := range slices.Backward(s.runs(t)) {
			sizes = append(sizes, run.Total)
		}
		equal(t, "tests in each run", sizes, want)
		s.run(t, "verify")
	})
}

func TestParallelShardsMakeOneRun(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, s site) {
		var commands []*exec.Cmd
		for shard := 1; shard <= writers; shard++ {
			report := resultFile(t, junit(fmt.Sprint("part", shard), 0, 10))
			commands = append(commands, s.command("add", report, "--run-id=build-7", fmt.Sprintf("--shard=%d/%d", shard, writers)))
		}
		succeedTogether(t, commands)
		equal(t, "runs", s.runs(t), []runRow{{ID: "build-7", Total: 10 * writers, Failed: writers}})
		s.run(t, "verify")
		s.run(t, "check", "--min-pass-rate=90%") // fails on a run that lacks a shard
	})
}

func TestCleanUpTakesNothingFromWritersInProgress(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, s site) {
		s.addRuns(t, 0, 0, 10)
		var commands []*exec.Cmd
		for i := 1; i <= 4; i++ {
			commands = append(commands, s.command("add", resultFile(t, junit("shop", i, 10))), s.command("prune", "--now"))
		}
		succeedTogether(t, commands)
		equal(t, "runs", len(s.runs(t)), 5)
		s.run(t, "verify")
	})
}
