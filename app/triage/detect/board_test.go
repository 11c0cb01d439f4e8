package detect_test

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage/detect"
)

// board draws a history: a letter to a run, a row to a test. Empty rows of run facts mean the plainest.
type board struct {
	// P passed, R passed on retry, F failed, T timed out, I interrupted, S skipped, B both
	// passed and failed, C passed from a cache, U failed through a subtest, a space absent.
	tests    []string
	branches string // m is main; empty for no branches
	commits  string // empty for a new commit in each run
	merges   string // what a pull request's run tested in place of its commit
	dirty    string // * where dirty
	partial  string // * where results are missing
	errors   string // each run's error
	attempts string // how many attempts a failure in each run took
	tool     string
}

var drawnOutcomes = map[byte][]model.Outcome{
	'P': {model.Passed}, 'R': {model.Flaky}, 'F': {model.Failed}, 'T': {model.TimedOut}, 'I': {model.Interrupted},
	'S': {model.Skipped}, 'B': {model.Failed, model.Passed}, 'C': {model.Passed}, 'U': {model.Failed},
}

const drawnTestMs, drawnRunMs = 100, 60000

// letter gives a run's place in a row of the board, or "".
func letter(row string, run int) string {
	if run >= len(row) {
		return ""
	}
	return strings.TrimSpace(row[run : run+1])
}

func (b board) timeline() *history.Timeline {
	t := &history.Timeline{Start: []int32{0}}
	outcomes := make([]model.Histogram, len(b.tests[0]))
	for _, test := range b.tests {
		for run := range len(test) {
			for _, outcome := range drawnOutcomes[test[run]] {
				t.Run = append(t.Run, int32(run))
				t.Outcome = append(t.Outcome, outcome)
				t.Duration = append(t.Duration, drawnTestMs)
				t.Marks = append(t.Marks, model.Marks{Cached: test[run] == 'C', Inherited: test[run] == 'U'})
				outcomes[run][outcome]++
			}
		}
		t.Start = append(t.Start, int32(len(t.Run)))
	}
	for i := range outcomes {
		t.Runs = append(t.Runs, b.run(i, outcomes[i].Counts()))
	}
	return t
}

func (b board) run(i int, counts model.Counts) *model.Run {
	run := &model.Run{DurationMs: drawnRunMs, Jobs: []model.Job{{Tool: b.tool}}}
	run.Counts = counts
	run.Commit = fmt.Sprintf("%03d", i)
	if b.commits != "" {
		run.Commit = letter(b.commits, i)
	}
	run.Tested = letter(b.merges, i)
	run.Branch = strings.Replace(letter(b.branches, i), "m", "main", 1)
	if letter(b.dirty, i) != "" {
		run.Dirty = model.DirtyYes
	}
	if letter(b.partial, i) != "" {
		run.Jobs[0].DetailsState = model.Partial
	}
	return run
}

func (b board) failure(run int) detect.Failure {
	attempts := cmp.Or(letter(b.attempts, run), "1")
	return detect.Failure{Signatures: []string{letter(b.errors, run)}, Attempts: int(attempts[0] - '0')}
}

func (b board) read(places []detect.Place) (failures []detect.Failure, _ error) {
	for _, place := range places {
		failures = append(failures, b.failure(place.Run))
	}
	return failures, nil
}

func analyze(t *history.Timeline) *detect.Analysis {
	return detect.Analyze(t, detect.FindMainLine(t.Runs, ""), nil)
}

// beside gives a test's row and the rows of some tests that always pass.
func beside(row string, passing int) []string {
	rows := []string{row}
	for range passing {
		rows = append(rows, strings.Repeat("P", len(row)))
	}
	return rows
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}
