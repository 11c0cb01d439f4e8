package detect

import (
	"math"
	"slices"

	"github.com/testlore/testlore/app/model"
)

const (
	// usualRuns is how many nearby runs set the usual share of failures.
	// Partial trouble that lasts for most of them is a breakage.
	usualRuns = 11

	totalOutageShare   = 0.8
	totalOutageTests   = 5
	partialOutageShare = 0.25
	partialOutageTests = 10

	// sameVictimsShare of a run's failures recurring in the next make a wide breakage.
	sameVictimsShare = 0.9
)

// findOutages works from run counts, since a timeline may hold only a few tests.
func (a *Analysis) findOutages() {
	shares := make([]float64, len(a.runs))
	all := make([]int32, len(a.runs))
	for i, run := range a.timeline.Runs {
		failures, ran := failuresOf(run)
		shares[i], all[i] = failures/max(ran, 1), int32(i)
	}
	everWorked := slices.ContainsFunc(a.timeline.Runs, mostlyPassed)
	for _, runs := range a.byBranch {
		for at, run := range runs {
			failures, ran := failuresOf(a.timeline.Runs[run])
			if failures < totalOutageTests {
				continue
			}
			usual := usualShare(shares, all, int(run))
			if len(runs) >= usualRuns {
				usual = max(usual, usualShare(shares, runs, at))
			}
			excess := failures - usual*ran
			switch {
			case shares[run] >= totalOutageShare && everWorked,
				excess >= max(partialOutageShare*ran, partialOutageTests) && !a.victimsRecur(runs, at):
				a.runs[run].outage = true
			case excess >= totalOutageTests+3*math.Sqrt(usual*ran):
				a.runs[run].surge = excess / ran
			}
		}
	}
}

func failuresOf(run *model.Run) (failures, ran float64) {
	if run.Failed == model.Unknown || run.Passed == model.Unknown {
		return 0, 0
	}
	failures = float64(run.Failed + max(run.TimedOut, 0))
	return failures, failures + float64(run.Passed)
}

func mostlyPassed(run *model.Run) bool {
	failures, ran := failuresOf(run)
	return 2*failures < ran
}

// usualShare is the median share of failures in the runs around runs[at].
func usualShare(shares []float64, runs []int32, at int) float64 {
	from := max(0, min(at-usualRuns/2, len(runs)-usualRuns))
	near := make([]float64, 0, usualRuns)
	for _, run := range runs[from:min(from+usualRuns, len(runs))] {
		near = append(near, shares[run])
	}
	return lowMedian(near)
}

// victimsRecur reports whether the tests that failed in runs[at] are those
// that failed in the run before or after it.
func (a *Analysis) victimsRecur(runs []int32, at int) bool {
	for _, next := range [...]int{at - 1, at + 1} {
		if next < 0 || next == len(runs) {
			continue
		}
		here, _ := failuresOf(a.timeline.Runs[runs[at]])
		there, _ := failuresOf(a.timeline.Runs[runs[next]])
		if min(here, there) < max(here, there)/2 {
			continue
		}
		victims, again := 0.0, 0.0
		for test := range a.timeline.Tests() {
			if a.failedIn(test, runs[at]) {
				victims++
				if a.failedIn(test, runs[next]) {
					again++
				}
			}
		}
		if victims >= partialOutageTests && again >= sameVictimsShare*victims {
			return true
		}
	}
	return false
}

func (a *Analysis) failedIn(test int, run int32) bool {
	from, to := a.rowsIn(test, run)
	return slices.ContainsFunc(a.timeline.Outcome[from:to], failed)
}
