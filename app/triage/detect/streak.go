package detect

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// streak is a test's consecutive failures on one branch.
type streak struct {
	runs          []int32
	branch        int32
	before, after int32   // the passes around it on that branch, or Unknown
	surge         float64 // the chance that it only fails along with many other tests
	repeats       int     // the runs in which it also passed
	cachedEdge    bool    // a pass beside it did not run
	sameCommit    bool    // a commit in it also passed
	proven        bool    // short, and so plainly not caused by the code
	// inheritedFrom is the first run of the main line's breakage that it shares, or Unknown.
	inheritedFrom int32
	// explained is set if the main line or its pull request accounts for it, so that it is no flake.
	explained bool
	// flakeChance is the probability that it is a flake, given that its test is flaky.
	flakeChance float64
}

func (s *streak) first() int32 { return s.runs[0] }
func (s *streak) last() int32  { return s.runs[len(s.runs)-1] }
func (s *streak) open() bool   { return s.after == model.Unknown }

// testHistory is what a timeline says of one test, and the judgement of it.
type testHistory struct {
	test      int
	runs      int // in which it passed or failed
	mainRuns  int
	passes    int
	retries   []int32  // the runs that it passed on a retry
	streaks   []streak // by first run
	suspicion float64  // the probability that it is flaky
	flaky     bool
}

// isFlake reports whether a streak is put down to chance.
func (h *testHistory) isFlake(s *streak) bool { return h.flaky && s.flakeChance >= 0.5 }

// lastStreak is the latest streak on a branch, or nil.
func (h *testHistory) lastStreak(branch int32) *streak {
	for i := range slices.Backward(h.streaks) {
		if h.streaks[i].branch == branch {
			return &h.streaks[i]
		}
	}
	return nil
}

// streakFrom is the streak that begins in a run, or nil.
func (h *testHistory) streakFrom(run int32) *streak {
	for i := range h.streaks {
		if h.streaks[i].first() == run {
			return &h.streaks[i]
		}
	}
	return nil
}

// cursor is where a branch stands while its observations are read.
type cursor struct {
	lastPass, streak int32 // or Unknown
	cachedPass       bool
}

// trace cuts observations into streaks.
func (tr *tracer) trace(a *Analysis, test int, seen []observation) testHistory {
	tr.cursors = slices.Grow(tr.cursors[:0], len(a.byBranch))[:len(a.byBranch)]
	for i := range tr.cursors {
		tr.cursors[i] = cursor{lastPass: model.Unknown, streak: model.Unknown}
	}
	tr.streaks = tr.streaks[:0]
	h := testHistory{test: test}
	for _, o := range seen {
		branch := a.runs[o.run].branch
		at := &tr.cursors[branch]
		failing := at.streak != model.Unknown
		if o.cached && o.failed == failing {
			if !failing { // the test's code has not changed, so a later breakage began after this run
				at.lastPass = o.run
				at.cachedPass = true
			}
			continue
		}
		h.runs++
		h.mainRuns += count(branch == mainLine)
		if o.failed {
			tr.extendStreak(at, branch, o)
			continue
		}
		h.passes++
		if o.retried {
			h.retries = append(h.retries, o.run)
		}
		if failing {
			ended := &tr.streaks[at.streak]
			ended.after = o.run
			ended.cachedEdge = ended.cachedEdge || o.cached
		}
		*at = cursor{lastPass: o.run, streak: model.Unknown, cachedPass: o.cached}
	}
	h.streaks = slices.Clone(tr.streaks)
	for i := range h.streaks {
		a.describe(&h.streaks[i])
	}
	a.explainSideBranches(&h)
	return h
}

func (tr *tracer) extendStreak(at *cursor, branch int32, o observation) {
	if at.streak == model.Unknown {
		at.streak = int32(len(tr.streaks))
		tr.streaks = append(tr.streaks, streak{
			branch: branch, before: at.lastPass, after: model.Unknown,
			cachedEdge: at.cachedPass, inheritedFrom: model.Unknown,
		})
	}
	s := &tr.streaks[at.streak]
	s.runs = append(s.runs, o.run)
	s.repeats += count(o.repeated)
}

// longestProvenStreak bounds the failures that a pass on the same commit
// excuses: a longer streak means that something outside the code broke.
const longestProvenStreak = 3

func (a *Analysis) describe(s *streak) {
	s.surge = 1
	alsoPassed := 0
	for _, run := range s.runs {
		s.surge = min(s.surge, a.runs[run].surge)
		alsoPassed += count(a.sameCommit(s.before, run) || a.sameCommit(run, s.after))
	}
	if s.cachedEdge {
		alsoPassed = 0
	}
	alsoPassed = max(alsoPassed, s.repeats)
	s.sameCommit = alsoPassed > 0
	longest := longestProvenStreak
	if s.open() && s.repeats == 0 {
		longest = 1
	}
	short := len(s.runs) <= longest && s.surge == 0
	s.proven = short && alsoPassed == len(s.runs)
}

// newSurge is a streak's surge, or 0 if the streak is open and as many tests were failing before it began.
// Such trouble has spared its test so far, and is more likely a breakage of other tests than an outage.
func (a *Analysis) newSurge(s *streak) float64 {
	if s.surge == 0 || !s.open() {
		return s.surge
	}
	before := a.runBefore(s)
	if before == model.Unknown || a.runs[before].outage {
		return s.surge
	}
	failures := failuresOf(a.timeline.Runs[s.first()])
	added := (s.surge - a.runs[before].surge) * failures.ran
	// Where nearly everything fails, too few tests are left for an outage to add many.
	if added < totalOutageTests && !failures.total() {
		return 0
	}
	return s.surge
}

// runBefore is the pass before a streak or, if it opens a side branch, the main line's last run. It may be Unknown.
func (a *Analysis) runBefore(s *streak) int32 {
	if s.before != model.Unknown || s.branch == mainLine {
		return s.before
	}
	earlier, _ := slices.BinarySearch(a.byBranch[mainLine], s.first())
	if earlier == 0 {
		return model.Unknown
	}
	return a.byBranch[mainLine][earlier-1]
}
