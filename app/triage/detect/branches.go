package detect

import (
	"math"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// explainSideBranches sets aside the streaks on side branches that the code accounts for.
func (a *Analysis) explainSideBranches(h *testHistory) {
	if !slices.ContainsFunc(h.streaks, func(s streak) bool { return s.branch != mainLine }) {
		return
	}
	a.markInherited(h)
	proven := len(h.retries) > 0 || slices.ContainsFunc(h.streaks, func(s streak) bool { return s.proven })
	if !proven && h.mainRuns > 0 {
		a.markPullRequestFaults(h)
	}
}

// markInherited finds the failures on side branches while the main line was broken.
func (a *Analysis) markInherited(h *testHistory) {
	main := testHistory{runs: h.runs, mainRuns: h.mainRuns, passes: h.mainRuns, retries: h.retries}
	for _, s := range h.streaks {
		if s.branch == mainLine {
			main.streaks = append(main.streaks, s)
			main.passes -= len(s.runs)
		}
	}
	if len(main.streaks) == 0 {
		return
	}
	a.judge(&main, &background{})
	for i := range main.streaks {
		breakage := &main.streaks[i]
		if main.isFlake(breakage) {
			continue
		}
		for j := range h.streaks {
			s := &h.streaks[j]
			unexplained := s.branch != mainLine && !s.proven
			if unexplained && s.overlaps(breakage) {
				s.inheritedFrom = breakage.first()
				s.explained = true
			}
		}
	}
}

// staleRuns is how long after a lasting breakage is fixed that new branches may still lack the fix.
const staleRuns = 5

func (s *streak) overlaps(breakage *streak) bool {
	end := breakage.after
	if s.before == model.Unknown && len(breakage.runs) > longestProvenStreak {
		end += staleRuns
	}
	endsLater := breakage.open() || s.first() < end
	return s.last() > breakage.before && endsLater
}

// markPullRequestFaults is for a test that nothing proves flaky. Some tests are just easy to break, so
// that pull requests break and fix them over and over while the main line is spared.
func (a *Analysis) markPullRequestFaults(h *testHistory) {
	const sparedByChance = 0.002
	var reviewed, onLine []*streak
	branches := map[int32]int{} // how many streaks each has
	lineFailures, failures, fixed := 0, 0, 0
	for i := range h.streaks {
		s := &h.streaks[i]
		if s.explained {
			continue
		}
		failures += len(s.runs)
		if s.branch == mainLine || len(a.byBranch[s.branch]) >= longLivedRuns {
			lineFailures += len(s.runs)
			onLine = append(onLine, s)
			continue
		}
		reviewed = append(reviewed, s)
		branches[s.branch]++
		fixed += count(!s.open())
	}
	mainShare := float64(h.mainRuns) / float64(h.runs)
	spared := chanceOfAtMost(lineFailures, failures, mainShare) < sparedByChance
	// Pull requests that are still open may yet be fixed, so most having been fixed is enough.
	brokenThenFixed := len(reviewed) == len(branches) && 4*fixed >= 3*len(reviewed)
	ownFaults := len(branches) == 1 || brokenThenFixed
	if spared || lineFailures == 0 && ownFaults || len(onLine) == 1 && sharesBreakage(reviewed, onLine[0]) {
		for _, s := range reviewed {
			s.explained = true
		}
	}
}

// sharesBreakage reports whether one breakage of the main line accounts for some streaks on pull requests.
// Those that began soon after it may lack its fix. Two failures in all are too few to rule it out for any other.
func sharesBreakage(reviewed []*streak, breakage *streak) bool {
	isUnrelated := func(s *streak) bool {
		return s.before != model.Unknown || s.first() < breakage.before || s.first() >= breakage.after+staleRuns
	}
	onceEach := len(reviewed) == 1 && len(reviewed[0].runs) == 1 && len(breakage.runs) == 1
	return onceEach || !slices.ContainsFunc(reviewed, isUnrelated)
}

// chanceOfAtMost is the binomial probability of no more than some hits.
func chanceOfAtMost(hits, trials int, rate float64) float64 {
	if hits >= trials || float64(hits) >= rate*float64(trials) {
		return 1 // or at least a half, which is as good here
	}
	sum := 0.0
	logTerm := float64(trials) * math.Log(1-rate)
	for k := range hits + 1 {
		sum += math.Exp(logTerm)
		logTerm += math.Log(float64(trials-k) / float64(k+1) * rate / (1 - rate))
	}
	return sum
}
