package detect

import (
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// mainLine is the number of the main branch in runFacts.
const mainLine = 0

// Analysis is the work that the lists share. It does not change once made.
type Analysis struct {
	timeline *history.Timeline
	runs     []runFacts
	branches map[string]int32
	byBranch [][]int32 // each branch's runs, oldest first
	present  int       // tests that have results
	cases    []dossier // of the tests that ever failed an attempt
}

type runFacts struct {
	branch int32
	commit int32 // Unknown unless the run tested exactly a commit
	outage bool
	surge  float64 // share of the tests that failed beyond the usual, if that stands out
}

// MainBranch names the main line: a branch with a customary name, else the
// busiest. It is "" for runs without branches.
func MainBranch(runs []*model.Run) string {
	counts := map[string]int{}
	busiest := ""
	for _, run := range runs {
		counts[run.Branch]++
		if counts[run.Branch] > counts[busiest] {
			busiest = run.Branch
		}
	}
	for _, name := range [...]string{"main", "master", "trunk", "develop"} {
		if counts[name] > 0 {
			return name
		}
	}
	return busiest
}

// Analyze finds the outages of a timeline and judges every streak of failures.
func Analyze(t *history.Timeline) *Analysis {
	a := &Analysis{timeline: t}
	a.indexRuns()
	a.findOutages()

	var scratch tracer
	for test := range t.Tests() {
		from, to := t.Rows(test)
		if from < to {
			a.present++
		}
		if slices.ContainsFunc(t.Outcome[from:to], failedAnAttempt) {
			a.cases = append(a.cases, scratch.trace(a, test, scratch.observe(a, test, len(t.Runs))))
		}
	}
	a.judgeAll()
	return a
}

// Outage reports whether so much failed in a run that it says nothing of any one test.
func (a *Analysis) Outage(run int) bool { return a.runs[run].outage }

func (a *Analysis) indexRuns() {
	runs := a.timeline.Runs
	a.runs = make([]runFacts, len(runs))
	a.branches = map[string]int32{MainBranch(runs): mainLine}
	a.byBranch = make([][]int32, 1)
	commits := map[string]int32{}
	for i, run := range runs {
		facts := runFacts{branch: intern(a.branches, run.Branch), commit: model.Unknown}
		if run.Commit != "" && run.Dirty != model.DirtyYes {
			facts.commit = intern(commits, run.Commit)
		}
		if int(facts.branch) == len(a.byBranch) {
			a.byBranch = append(a.byBranch, nil)
		}
		a.byBranch[facts.branch] = append(a.byBranch[facts.branch], int32(i))
		a.runs[i] = facts
	}
}

func (a *Analysis) sameCommit(x, y int32) bool {
	return x != model.Unknown && y != model.Unknown &&
		a.runs[x].commit != model.Unknown && a.runs[x].commit == a.runs[y].commit
}

// rowsIn gives the range of a test's results in one run.
func (a *Analysis) rowsIn(test int, run int32) (from, to int) {
	from, end := a.timeline.Rows(test)
	skipped, _ := slices.BinarySearch(a.timeline.Run[from:end], run)
	from += skipped
	for to = from; to < end && a.timeline.Run[to] == run; {
		to++
	}
	return from, to
}

func intern(numbers map[string]int32, name string) int32 {
	number, ok := numbers[name]
	if !ok {
		number = int32(len(numbers))
		numbers[name] = number
	}
	return number
}

func failedAnAttempt(o model.Outcome) bool { return o >= model.Flaky && o <= model.TimedOut }

// failed leaves out interrupted results, which say nothing of the test.
func failed(o model.Outcome) bool { return o.Failing() && o != model.Interrupted }
