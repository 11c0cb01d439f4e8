package detect_test

import (
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// board draws a history: a letter to a run, a row to a test.
type board struct {
	// P passed, R passed on retry, F failed, T timed out, I interrupted,
	// S skipped, B both passed and failed, a space absent.
	tests    []string
	branches string // m is main; empty for no branches
	commits  string // empty for a new commit in each run
	dirty    string // * where dirty
	partial  string // * where results are missing
}

var drawnOutcomes = map[byte][]model.Outcome{
	'P': {model.Passed}, 'R': {model.Flaky}, 'F': {model.Failed}, 'T': {model.TimedOut},
	'I': {model.Interrupted}, 'S': {model.Skipped}, 'B': {model.Failed, model.Passed},
}

const drawnTestMs, drawnRunMs = 100, 60000

func (b board) timeline() *history.Timeline {
	t := &history.Timeline{Start: []int32{0}}
	outcomes := make([]model.Histogram, len(b.tests[0]))
	for _, test := range b.tests {
		for run := range len(test) {
			for _, outcome := range drawnOutcomes[test[run]] {
				t.Run, t.Outcome, t.Duration = append(t.Run, int32(run)), append(t.Outcome, outcome), append(t.Duration, drawnTestMs)
				outcomes[run][outcome]++
			}
		}
		t.Start = append(t.Start, int32(len(t.Run)))
	}
	for i := range outcomes {
		run := &model.Run{DurationMs: drawnRunMs}
		run.Counts, run.Commit = outcomes[i].Counts(), fmt.Sprint(i)
		if b.commits != "" {
			run.Commit = strings.TrimSpace(b.commits[i : i+1])
		}
		if b.branches != "" {
			run.Branch = strings.Replace(b.branches[i:i+1], "m", "main", 1)
		}
		if b.dirty != "" && b.dirty[i] == '*' {
			run.Dirty = model.DirtyYes
		}
		if b.partial != "" && b.partial[i] == '*' {
			run.DetailsState = model.Partial
		}
		t.Runs = append(t.Runs, run)
	}
	return t
}

// beside gives a test's row and the rows of some tests that always pass.
func beside(row string, passing int) []string {
	rows := []string{row}
	for range passing {
		rows = append(rows, strings.Repeat("P", len(row)))
	}
	return rows
}
