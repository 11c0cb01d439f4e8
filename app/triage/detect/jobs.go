package detect

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// anyJob stands where one job could be chosen, and none is.
const anyJob = model.Unknown

const (
	dayMs = 24 * 60 * 60 * 1000
	// retiredAfterMs is how long a branch must run without a job for that job to count as deleted.
	retiredAfterMs = 30 * dayMs
)

// NeedsJobs reports whether a timeline of some runs must say which job gave each result.
func NeedsJobs(runs []*model.Run) bool { return slices.ContainsFunc(runs, SeveralJobs) }

// SeveralJobs reports whether a run has jobs of different names. Shards and re-runs share theirs.
func SeveralJobs(run *model.Run) bool {
	for i := 1; i < len(run.Jobs); i++ {
		if run.Jobs[i].Name != run.Jobs[0].Name {
			return true
		}
	}
	return false
}

func (a *Analysis) indexJobs() {
	numbers := map[string]int32{}
	for i, run := range a.timeline.Runs {
		jobs := make([]int32, len(run.Jobs))
		for j := range jobs {
			jobs[j] = intern(numbers, run.Jobs[j].Name)
		}
		a.runs[i].jobs = jobs
	}
	a.jobNames = make([]string, len(numbers))
	for name, number := range numbers {
		a.jobNames[number] = name
	}
	for _, test := range a.loadErrors {
		from, to := a.timeline.Rows(test)
		for row := from; row < to; row++ {
			facts := &a.runs[a.timeline.Run[row]]
			facts.unloaded = append(facts.unloaded, a.jobOf(row))
		}
	}
}

// jobIndex gives the place, among its run's jobs, of the job that gave a result.
func (a *Analysis) jobIndex(row int) int {
	if a.timeline.Job == nil {
		return 0
	}
	return int(a.timeline.Job[row])
}

func (a *Analysis) jobOf(row int) int32 {
	return a.runs[a.timeline.Run[row]].jobs[a.jobIndex(row)]
}

// onlyJob names the one job, of several, that gave a test's chosen results in a run. It is otherwise "".
func (a *Analysis) onlyJob(test int, run int32, chosen func(model.Outcome) bool) string {
	if !SeveralJobs(a.timeline.Runs[run]) {
		return ""
	}
	job := int32(anyJob)
	from, to := a.rowsIn(test, run)
	for row := from; row < to; row++ {
		if !chosen(a.timeline.Outcome[row]) {
			continue
		}
		if job != anyJob && job != a.jobOf(row) {
			return ""
		}
		job = a.jobOf(row)
	}
	if job == anyJob {
		return ""
	}
	return a.jobNames[job]
}

func (a *Analysis) ranWhole(run, job int32) bool {
	return a.timeline.Runs[run].RanWhole(a.jobNames[job])
}

func (a *Analysis) elapsedMs(from, to int32) int64 {
	return a.timeline.Runs[to].StartedAt - a.timeline.Runs[from].StartedAt
}

// latestRows gives a row for each of a test's last few runs on a branch, newest first.
func (a *Analysis) latestRows(test int, branch int32, most int) []int {
	var rows []int
	previous := int32(model.Unknown)
	from, to := a.timeline.Rows(test)
	for row := to - 1; row >= from && len(rows) < most; row-- {
		run := a.timeline.Run[row]
		if run != previous && a.runs[run].branch == branch {
			rows = append(rows, row)
		}
		previous = run
	}
	return rows
}

// Removed reports whether a test that a branch held is gone from it, and not merely absent.
func (a *Analysis) Removed(test int, branch string) bool {
	line, ok := a.branches[branch]
	return ok && a.removedIn(test, line) != model.Unknown
}

// deleted reports whether a test is gone from the main line or, if that never held it, from the branch that last
// ran it. A branch that has long had no run holds no tests.
func (a *Analysis) deleted(test int) bool {
	if len(a.latestRows(test, mainLine, 1)) > 0 {
		return a.removedIn(test, mainLine) != model.Unknown
	}
	_, end := a.timeline.Rows(test)
	branch := a.runs[a.timeline.Run[end-1]].branch
	runs := a.byBranch[branch]
	isAbandoned := a.elapsedMs(runs[len(runs)-1], int32(len(a.runs)-1)) > retiredAfterMs
	return isAbandoned || a.removedIn(test, branch) != model.Unknown
}

// removedIn gives the run from which a test is gone from a branch, or Unknown. It is gone once its job
// has run whole without it more often than lately: some suites run a test only now and then.
func (a *Analysis) removedIn(test int, branch int32) int32 {
	const recentResults = 5
	rows := a.latestRows(test, branch, recentResults)
	if len(rows) == 0 {
		return model.Unknown
	}
	runs := a.byBranch[branch]
	position := func(row int) int {
		at, _ := slices.BinarySearch(runs, a.timeline.Run[row])
		return at
	}
	later := runs[position(rows[0])+1:]
	if len(later) == 0 {
		return model.Unknown
	}
	missed := a.wouldHold(later, rows[0])
	if len(missed) == 0 {
		return a.retiredIn(later, rows[0])
	}
	for i := 1; i < len(rows); i++ {
		gap := runs[position(rows[i])+1 : position(rows[i-1])]
		if len(missed) <= len(a.wouldHold(gap, rows[0])) {
			return model.Unknown
		}
	}
	return missed[0]
}

// wouldHold gives the runs in which the job of a result ran whole, and was not lately cut to under half its size.
func (a *Analysis) wouldHold(runs []int32, row int) []int32 {
	job := a.jobOf(row)
	holder := a.timeline.Run[row]
	var whole []int32
	for _, run := range runs {
		facts := &a.runs[run]
		troubled := facts.outage || slices.Contains(facts.unloaded, job)
		sameJobs := len(facts.jobs) == len(a.runs[holder].jobs)
		shrunk := sameJobs && 2*a.timeline.Runs[run].Total < a.timeline.Runs[holder].Total
		selective := shrunk && a.elapsedMs(holder, run) <= retiredAfterMs
		if troubled || selective {
			continue
		}
		if a.ranWhole(run, job) {
			whole = append(whole, run)
		}
	}
	return whole
}

// retiredIn gives the first of the later runs by which the job of a result counts as deleted, or Unknown.
func (a *Analysis) retiredIn(later []int32, row int) int32 {
	lastRan := a.timeline.Run[row]
	for _, run := range later {
		switch {
		case slices.Contains(a.runs[run].jobs, a.jobOf(row)):
			lastRan = run
		case a.elapsedMs(lastRan, run) > retiredAfterMs:
			return run
		}
	}
	return model.Unknown
}
