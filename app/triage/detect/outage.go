package detect

import (
	"math"
	"slices"

	"github.com/testlore/testlore/app/model"
)

const (
	// usualRuns is how many nearby runs set the usual share of failures.
	usualRuns = 11

	totalOutageShare   = 0.8
	totalOutageTests   = 5
	partialOutageShare = 0.25
	partialOutageTests = 10
)

// Outage reports whether so much failed in a run, and so briefly, that it says nothing of any one test.
func (a *Analysis) Outage(run int) bool { return a.runs[run].outage }

// failureCount is how many of a run's tests failed, of those that passed or failed.
type failureCount struct{ failed, ran float64 }

func failuresOf(run *model.Run) failureCount {
	if run.Failed == model.Unknown || run.Passed == model.Unknown {
		return failureCount{}
	}
	failures := float64(run.Failed + max(run.TimedOut, 0))
	return failureCount{failures, failures + float64(run.Passed)}
}

func (c failureCount) share() float64 { return c.failed / max(c.ran, 1) }

func (c failureCount) total() bool {
	return c.failed >= totalOutageTests && c.share() >= totalOutageShare
}

// findOutages works from the runs' counts alone, so that it does not depend on which tests the timeline holds.
func (a *Analysis) findOutages() {
	counts := make([]failureCount, len(a.runs))
	all := make([]int32, len(a.runs))
	everWorked := false
	for i, run := range a.timeline.Runs {
		counts[i] = failuresOf(run)
		all[i] = int32(i)
		everWorked = everWorked || 2*counts[i].failed < counts[i].ran
	}
	for _, runs := range a.byBranch {
		for at, run := range runs {
			here := counts[run]
			if here.failed < totalOutageTests {
				continue
			}
			usual := usualShare(counts, all, int(run))
			if len(runs) >= usualRuns {
				usual = max(usual, usualShare(counts, runs, at))
			}
			excess := here.failed - usual*here.ran
			if excess >= totalOutageTests+3*math.Sqrt(usual*here.ran) {
				a.runs[run].surge = excess / here.ran
			}
			unusual := everWorked || usual < totalOutageShare && a.runs[run].surge > 0
			switch {
			case a.setAside(counts, runs, at, excess):
			case here.total() && unusual:
				a.runs[run].outage = a.loneTotalFailure(counts, runs, at)
				a.runs[run].surge = here.share()
			case excess >= max(partialOutageShare*here.ran, partialOutageTests):
				a.runs[run].outage = a.passingTrouble(counts, runs, at, (usual+here.share())/2)
			}
		}
	}
}

// usualShare is the median share of failures in the runs around runs[at].
func usualShare(counts []failureCount, runs []int32, at int) float64 {
	from := max(0, min(at-usualRuns/2, len(runs)-usualRuns))
	near := make([]float64, 0, usualRuns)
	for _, run := range runs[from:min(from+usualRuns, len(runs))] {
		near = append(near, counts[run].share())
	}
	return lowMedian(near)
}

// neighbour steps from runs[at] to the nearest run that has all its jobs. It gives a position, or Unknown.
func (a *Analysis) neighbour(runs []int32, at, step int) int {
	jobs := a.runs[runs[at]].jobs
	for next := at + step; next >= 0 && next < len(runs); next += step {
		lacks := func(job int32) bool { return !slices.Contains(a.runs[runs[next]].jobs, job) }
		if !slices.ContainsFunc(jobs, lacks) {
			return next
		}
	}
	return model.Unknown
}

// setAside reports whether the next run holds so many fewer tests that those which
// failed in runs[at] may have been skipped or deleted, and not have recovered.
func (a *Analysis) setAside(counts []failureCount, runs []int32, at int, excess float64) bool {
	after := a.neighbour(runs, at, +1)
	if after == model.Unknown || excess <= 0 {
		return false
	}
	return counts[runs[at]].ran-counts[runs[after]].ran >= excess*3/4
}

// passingTrouble reports whether the runs on both sides of runs[at] stayed under a share of failures.
// Until the next run is in, the trouble may as well be a commit's.
func (a *Analysis) passingTrouble(counts []failureCount, runs []int32, at int, share float64) bool {
	before := a.neighbour(runs, at, -1)
	after := a.neighbour(runs, at, +1)
	if after == model.Unknown || counts[runs[after]].share() >= share {
		return false
	}
	return before == model.Unknown || counts[runs[before]].share() < share
}

// loneTotalFailure judges a run in which nearly everything failed. If that lasts, it is a breakage.
func (a *Analysis) loneTotalFailure(counts []failureCount, runs []int32, at int) bool {
	before := a.neighbour(runs, at, -1)
	if before != model.Unknown && counts[runs[before]].total() {
		return false
	}
	after := a.neighbour(runs, at, +1)
	if after == model.Unknown {
		return at == len(runs)-1 // else its job has not run since, and its tests are all that can say so
	}
	return !counts[runs[after]].total()
}
