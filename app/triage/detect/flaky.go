package detect

import (
	"cmp"
	"math"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Flake is a flaky test and the evidence against it.
type Flake struct {
	Test        int
	Score       float64 // 0 to 1: a cautious estimate of the share of runs it disturbs
	Runs        int     // in which it passed or failed, outage failures aside
	RetryPasses int
	SameCommit  int     // times that it passed and failed on one commit
	Flips       int     // between pass and fail on a branch, breakages aside
	Incidents   []int32 // the runs where it showed, oldest first
	RedRuns     int     // the incidents in which it failed
	LostMs      int64   // an attempt per retry pass and a run per red run; Unknown without durations
	Trend       int     // -1 improving, 0 steady or too few to tell, +1 worsening
}

// Flaky lists the flaky tests, highest score first.
func (a *Analysis) Flaky() []Flake {
	var flakes []Flake
	for i := range a.cases {
		if d := &a.cases[i]; d.flaky {
			flakes = append(flakes, a.flake(d))
		}
	}
	slices.SortFunc(flakes, func(x, y Flake) int {
		return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.Test, y.Test))
	})
	return flakes
}

func (a *Analysis) flake(d *dossier) Flake {
	f := Flake{Test: d.test, Runs: d.runs, RetryPasses: len(d.retries), Incidents: slices.Clone(d.retries)}
	for i := range d.streaks {
		s := &d.streaks[i]
		if !d.unlucky(s) {
			continue
		}
		f.Incidents = append(f.Incidents, s.runs...)
		f.RedRuns += len(s.runs)
		f.SameCommit += count(s.sameCommit)
		f.Flips += count(s.before != model.Unknown) + count(!s.open())
	}
	slices.Sort(f.Incidents)
	f.Score = d.suspicion * cautiousRate(len(f.Incidents), f.Runs)
	f.LostMs = a.lostMs(d.test, f.Incidents)
	f.Trend = a.trend(d.test, f.Incidents)
	return f
}

// cautiousRate is the lower end of Wilson's 80% interval, so small samples rank lower.
func cautiousRate(hits, trials int) float64 {
	const z = 1.2816
	k, n := float64(hits), float64(trials)
	return (k + z*z/2 - z*math.Sqrt(k*(n-k)/n+z*z/4)) / (n + z*z)
}

func (a *Analysis) lostMs(test int, incidents []int32) int64 {
	t := a.timeline
	lost := int64(model.Unknown)
	if t.Duration == nil {
		return lost
	}
	for _, run := range incidents {
		from, to := a.rowsIn(test, run)
		cost := int64(slices.Max(t.Duration[from:to]))
		if a.failedIn(test, run) {
			cost = max(cost, t.Runs[run].DurationMs)
		}
		if cost != model.Unknown {
			lost = max(lost, 0) + cost
		}
	}
	return lost
}

// trend compares the incidents in the two halves of a test's results.
func (a *Analysis) trend(test int, incidents []int32) int {
	from, to := a.timeline.Rows(test)
	early, _ := slices.BinarySearch(incidents, a.timeline.Run[(from+to)/2])
	rise := len(incidents) - 2*early
	if rise*rise < 4*len(incidents) { // within two standard deviations
		return 0
	}
	return cmp.Compare(rise, 0)
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
