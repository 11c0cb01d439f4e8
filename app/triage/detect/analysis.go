package detect

import (
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// mainLine is the number of the main line among the branches.
const mainLine = 0

// Analysis is the work that the lists share. It does not change once made.
type Analysis struct {
	timeline *history.Timeline
	runs     []runFacts
	branches map[string]int32
	byBranch [][]int32 // each branch's runs, oldest first
	jobNames []string
	// loadErrors are the tests that stand for a file that could not be loaded.
	loadErrors []int
	present    int           // tests that have results
	troubled   []testHistory // of the tests that ever failed an attempt
}

type runFacts struct {
	branch int32
	commit int32 // Unknown unless the run tested exactly a commit
	// jobs numbers the run's jobs by their names.
	jobs []int32
	// unloaded are the jobs in which some tests could not be loaded.
	unloaded []int32
	outage   bool
	surge    float64 // share of the tests that failed beyond the usual, if that stands out
}

// Analyze finds the outages of a timeline and judges every streak of failures. The timeline's runs are
// in commit order. It needs the jobs of its results if NeedsJobs says so, and the results of loadErrors,
// which are the tests titled model.NotLoaded.
func Analyze(t *history.Timeline, main MainLine, loadErrors []int) *Analysis {
	a := Survey(t, main, loadErrors)
	var scratch tracer
	for test := range t.Tests() {
		from, to := t.Rows(test)
		a.present += count(from < to)
		if a.failedOutsideOutages(from, to) {
			seen := scratch.observe(a, test, len(t.Runs), anyJob)
			a.troubled = append(a.troubled, scratch.trace(a, test, seen))
		}
	}
	a.judgeAll()
	return a
}

// Survey is the part of Analyze that Labels and Outage need. Its lists are empty.
func Survey(t *history.Timeline, main MainLine, loadErrors []int) *Analysis {
	a := &Analysis{timeline: t, loadErrors: loadErrors}
	a.indexRuns(main)
	a.indexJobs()
	a.findOutages()
	return a
}

func (a *Analysis) failedOutsideOutages(from, to int) bool {
	runs := a.timeline.Run[from:to]
	for i, outcome := range a.timeline.Outcome[from:to] {
		if failedAnAttempt(outcome) && !a.runs[runs[i]].outage {
			return true
		}
	}
	return false
}

func (a *Analysis) indexRuns(main MainLine) {
	// A pull request's run that does not say what it tested may have tested a merge.
	type code struct {
		commit   string
		mayMerge bool
	}
	a.runs = make([]runFacts, len(a.timeline.Runs))
	a.branches = map[string]int32{main.Name: mainLine}
	for _, name := range main.Former {
		a.branches[name] = mainLine
	}
	a.byBranch = make([][]int32, 1)
	commits := map[code]int32{}
	for i, run := range a.timeline.Runs {
		branch, ok := a.branches[run.Branch]
		if !ok {
			branch = int32(len(a.byBranch))
			a.branches[run.Branch] = branch
			a.byBranch = append(a.byBranch, nil)
		}
		a.byBranch[branch] = append(a.byBranch[branch], int32(i))
		a.runs[i] = runFacts{branch: branch, commit: model.Unknown}
		if run.TestedCommit() != "" && run.Dirty != model.DirtyYes {
			mayMerge := run.PullRequest != "" && run.Tested == ""
			a.runs[i].commit = intern(commits, code{run.TestedCommit(), mayMerge})
		}
	}
}

func (a *Analysis) sameCommit(x, y int32) bool {
	if x == model.Unknown || y == model.Unknown {
		return false
	}
	return a.runs[x].commit != model.Unknown && a.runs[x].commit == a.runs[y].commit
}

// rowsIn gives the range of a test's results in one run.
func (a *Analysis) rowsIn(test int, run int32) (from, to int) {
	from, end := a.timeline.Rows(test)
	skipped, _ := slices.BinarySearch(a.timeline.Run[from:end], run)
	from += skipped
	to = from
	for to < end && a.timeline.Run[to] == run {
		to++
	}
	return from, to
}

func marksOf(t *history.Timeline, row int) model.Marks {
	if t.Marks == nil {
		return model.Marks{}
	}
	return t.Marks[row]
}

func intern[K comparable](numbers map[K]int32, key K) int32 {
	number, ok := numbers[key]
	if !ok {
		number = int32(len(numbers))
		numbers[key] = number
	}
	return number
}

func failedAnAttempt(o model.Outcome) bool { return o >= model.Flaky && o <= model.TimedOut }

// failed leaves out interrupted results, which say nothing of the test.
func failed(o model.Outcome) bool { return o.Failing() && o != model.Interrupted }

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
