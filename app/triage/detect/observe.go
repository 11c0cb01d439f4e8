package detect

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// observation is all that one run says of a test.
type observation struct {
	run     int32
	failed  bool
	retried bool // it passed on a retry
	// repeated is set if one job ran it several times, and it both passed and failed.
	repeated bool
	// cached is set if its outcome is not its own, as from a cache. That can start or end
	// a streak, and is evidence of nothing else.
	cached bool
}

// tracer turns results into test histories, reusing its buffers.
type tracer struct {
	seen    []observation
	cursors []cursor // by branch
	streaks []streak
}

// observe folds a test's results in the runs before end, from one job or from anyJob. A pass never
// hides a failure, and only passes count in an outage. The next call reuses the slice.
func (tr *tracer) observe(a *Analysis, test, end int, job int32) []observation {
	t := a.timeline
	from, to := t.Rows(test)
	seen := slices.Grow(tr.seen[:0], to-from+1)
	plain := t.Marks == nil && job == anyJob
	var awaited awaitedJobs
	for row := from; row < to && int(t.Run[row]) < end; {
		run := t.Run[row]
		next := row + 1
		for next < to && t.Run[next] == run {
			next++
		}
		// Nearly all results are lone passes, which need none of the work below.
		lonePass := next == row+1 && t.Outcome[row] == model.Passed
		if lonePass && plain && awaited == nil {
			seen = append(seen, observation{run: run})
			row = next
			continue
		}
		o, ok := a.fold(row, next, job)
		if ok && !awaited.withholds(a, o, row, next) {
			seen = append(seen, o)
		}
		row = next
	}
	if slices.Contains(a.loadErrors, test) && len(seen) > 0 {
		seen = a.withLoads(seen, test, end)
	}
	tr.seen = seen
	return seen
}

// fold turns a test's rows in one run into an observation, if they say anything.
func (a *Analysis) fold(from, to int, job int32) (observation, bool) {
	t := a.timeline
	o := observation{run: t.Run[from], cached: true}
	passed := false
	for row := from; row < to; row++ {
		outcome := t.Outcome[row]
		if marksOf(t, row).Inherited { // its subtest carries the failure, and it has none of its own
			outcome = model.Passed
		}
		telling := outcome.Passing() || failed(outcome)
		otherJob := job != anyJob && a.jobOf(row) != job
		if !telling || otherJob {
			continue
		}
		ran := marksOf(t, row) == model.Marks{}
		o.cached = o.cached && !ran
		passed = passed || outcome.Passing()
		o.retried = o.retried || ran && outcome == model.Flaky
		if failed(outcome) {
			o.failed = true
			o.repeated = o.repeated || a.passedInSameJob(row, from, to)
		}
	}
	if a.runs[o.run].outage {
		return observation{run: o.run, cached: o.cached}, passed && !o.failed
	}
	return o, passed || o.failed
}

// repeatingTools never give two tests one name, so that a name which comes twice is one test run twice.
var repeatingTools = []string{"go", "playwright"}

// passedInSameJob reports whether the job of a result also ran its test and saw it pass.
func (a *Analysis) passedInSameJob(result, from, to int) bool {
	t := a.timeline
	for row := from; row < to; row++ {
		if t.Outcome[row].Passing() && a.jobOf(row) == a.jobOf(result) {
			return slices.Contains(repeatingTools, t.Runs[t.Run[row]].Jobs[a.jobIndex(row)].Tool)
		}
	}
	return false
}

// awaitedJobs holds, by branch, the row of a test's failure in a run in which several jobs held the test.
type awaitedJobs map[int32]int

// withholds reports whether a pass says nothing of the last failure on its branch: it comes from
// jobs that ran beside the failing one, and that one is absent. It is called for each observation in turn.
func (awaited *awaitedJobs) withholds(a *Analysis, o observation, from, to int) bool {
	branch := a.runs[o.run].branch
	failure, waiting := (*awaited)[branch]
	if waiting && !o.failed && a.lacksFailingJob(failure, from, to) {
		return true
	}
	delete(*awaited, branch)
	if o.failed && to-from > 1 {
		if *awaited == nil {
			*awaited = awaitedJobs{}
		}
		(*awaited)[branch] = from + slices.IndexFunc(a.timeline.Outcome[from:to], failed)
	}
	return false
}

func (a *Analysis) lacksFailingJob(failure, from, to int) bool {
	failedIn := a.timeline.Run[failure]
	for row := from; row < to; row++ {
		renamed := !slices.Contains(a.runs[failedIn].jobs, a.jobOf(row))
		if renamed || a.jobOf(row) == a.jobOf(failure) {
			return false
		}
	}
	run := a.timeline.Run[from]
	dropped := a.ranWhole(run, a.jobOf(failure))
	return !dropped && a.elapsedMs(failedIn, run) <= retiredAfterMs
}

// withLoads adds passes to the observations of a load error, which has no result while its file loads.
func (a *Analysis) withLoads(seen []observation, test, end int) []observation {
	_, last := a.timeline.Rows(test)
	job := a.jobOf(last - 1)
	for run := range int32(end) {
		from, to := a.rowsIn(test, run)
		if from == to && a.ranWhole(run, job) {
			seen = append(seen, observation{run: run})
		}
	}
	slices.SortFunc(seen, func(x, y observation) int { return int(x.run - y.run) })
	return seen
}
