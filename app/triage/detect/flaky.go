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
	Incidents   []int32 // oldest first
	Losses      []Loss  // one for each incident
	CleanRuns   int     // its passes since the last incident
	// ProbablyFixed is set if it has stayed clean for longer than chance explains.
	ProbablyFixed bool
	Trend         int // -1 improving, 0 steady or too few to tell, +1 worsening
}

// Loss is what one incident cost.
type Loss struct {
	Failed bool  // not just retried
	Ms     int64 // one attempt, or its share of a run that only flakes made red; Unknown without durations
}

// Flaky lists the flaky tests that the main line has not deleted, highest score first.
func (a *Analysis) Flaky(read Reader) ([]Flake, error) {
	doubted, err := a.doubtedFlakes(mainLine, read)
	if err != nil {
		return nil, err
	}
	var flakes []Flake
	flakeFailures := make([]int, len(a.runs)) // by run
	for i := range a.troubled {
		h := &a.troubled[i]
		if !h.flaky {
			continue
		}
		flake := a.flake(h, doubted[h.test])
		for _, run := range flake.Incidents {
			flakeFailures[run] += a.failuresIn(h.test, run)
		}
		if !a.deleted(h.test) {
			flakes = append(flakes, flake)
		}
	}
	for i := range flakes {
		f := &flakes[i]
		for _, run := range f.Incidents {
			f.Losses = append(f.Losses, a.loss(f.Test, run, flakeFailures[run]))
		}
	}
	slices.SortFunc(flakes, func(x, y Flake) int {
		return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.Test, y.Test))
	})
	return flakes, nil
}

// flake leaves out one streak, which may be nil.
func (a *Analysis) flake(h *testHistory, doubted *streak) Flake {
	f := Flake{Test: h.test, Runs: h.runs, RetryPasses: len(h.retries), Incidents: h.incidents(doubted)}
	for i := range h.streaks {
		s := &h.streaks[i]
		if h.isFlake(s) && s != doubted {
			f.SameCommit += count(s.sameCommit)
			f.Flips += count(s.before != model.Unknown) + count(!s.open())
		}
	}
	f.Score = h.suspicion * cautiousRate(len(f.Incidents), f.Runs)
	f.Trend = a.trend(h.test, f.Incidents)
	quiet := a.quietSince(h.test, f.Incidents, int32(len(a.runs)))
	f.CleanRuns = quiet.clean
	f.ProbablyFixed = quiet.probablyFixed()
	return f
}

// incidents gives the runs in which a flaky test showed, oldest first, but for those of one streak.
func (h *testHistory) incidents(except *streak) []int32 {
	incidents := slices.Clone(h.retries)
	for i := range h.streaks {
		s := &h.streaks[i]
		excepted := except != nil && s.first() == except.first()
		if h.isFlake(s) && !excepted {
			incidents = append(incidents, s.runs...)
		}
	}
	slices.Sort(incidents)
	return incidents
}

// quiet sets the time for which a flaky test has been clean against its incidents.
type quiet struct {
	incidents int
	span      int // runs from the first incident to the last
	clean     int // passes after the last
}

// quietSince looks at the runs before end. There must be an incident.
func (a *Analysis) quietSince(test int, incidents []int32, end int32) quiet {
	t := a.timeline
	q := quiet{incidents: len(incidents)}
	first, _ := a.rowsIn(test, incidents[0])
	last := incidents[len(incidents)-1]
	_, to := t.Rows(test)
	for row := first; row < to && t.Run[row] < end; row++ {
		cached := marksOf(t, row).Cached
		sameRun := row > first && t.Run[row] == t.Run[row-1]
		switch {
		case cached || sameRun:
		case t.Run[row] <= last:
			q.span++
		case t.Outcome[row].Passing():
			q.clean++
		}
	}
	return q
}

// probablyFixed asks how likely it is that the incidents after the first would all come so early.
func (q quiet) probablyFixed() bool {
	const byChance, fewestClean, cleanAfterOne = 0.02, 10, 100
	if q.incidents == 1 {
		return q.clean >= cleanAfterOne
	}
	early := float64(q.span) / float64(q.span+q.clean)
	return q.clean >= fewestClean && power(early, q.incidents-1) < byChance
}

// cautiousRate is the lower end of Wilson's 80% interval, so small samples rank lower.
func cautiousRate(hits, trials int) float64 {
	const z = 1.2816
	k, n := float64(hits), float64(trials)
	return (k + z*z/2 - z*math.Sqrt(k*(n-k)/n+z*z/4)) / (n + z*z)
}

func (a *Analysis) failuresIn(test int, run int32) (failures int) {
	from, to := a.rowsIn(test, run)
	for _, outcome := range a.timeline.Outcome[from:to] {
		failures += count(failed(outcome))
	}
	return failures
}

// loss charges a whole run only if flakes alone made it red, and then shares it among them.
func (a *Analysis) loss(test int, run int32, flakeFailures int) Loss {
	t := a.timeline
	own := a.failuresIn(test, run)
	loss := Loss{Failed: own > 0, Ms: model.Unknown}
	if t.Duration == nil {
		return loss
	}
	from, to := a.rowsIn(test, run)
	loss.Ms = int64(slices.Max(t.Duration[from:to]))
	onlyFlakes := loss.Failed && flakeFailures >= t.Runs[run].Failing()
	if onlyFlakes && t.Runs[run].DurationMs != model.Unknown {
		loss.Ms = max(loss.Ms, t.Runs[run].DurationMs*int64(own)/int64(flakeFailures))
	}
	return loss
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
