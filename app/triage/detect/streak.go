package detect

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// observation is all that one run says of a test.
type observation struct {
	run     int32
	failed  bool
	retried bool // passed on a retry
}

// streak is a test's consecutive failures on one branch.
type streak struct {
	runs          []int32
	branch        int32
	before, after int32   // the passes around it on that branch, or Unknown
	surge         float64 // the chance that it only shares the fate of many tests
	sameCommit    bool    // a commit in it also passed
	proven        bool    // short, and so plainly not caused by the code
	inherited     bool    // from a breakage of the main line
	luck          float64 // the probability that it is flakiness
}

func (s *streak) first() int32 { return s.runs[0] }
func (s *streak) last() int32  { return s.runs[len(s.runs)-1] }
func (s *streak) open() bool   { return s.after == model.Unknown }

// dossier is the evidence on one test, and the judgement of it.
type dossier struct {
	test      int
	runs      int // that gave a verdict on it
	mainRuns  int
	passes    int
	retries   []int32  // the runs that it passed on a retry
	streaks   []streak // by first run
	suspicion float64  // the probability that it is flaky
	flaky     bool
}

// unlucky reports whether a streak is put down to flakiness.
func (d *dossier) unlucky(s *streak) bool { return d.flaky && s.luck >= 0.5 }

// lastStreak is the latest streak on a branch, or nil.
func (d *dossier) lastStreak(branch int32) *streak {
	for i := range slices.Backward(d.streaks) {
		if d.streaks[i].branch == branch {
			return &d.streaks[i]
		}
	}
	return nil
}

// tracer turns results into dossiers, reusing its buffers.
type tracer struct {
	seen    []observation
	cursors []cursor // by branch
	streaks []streak
}

type cursor struct{ lastPass, streak int32 }

// observe folds a test's results in the runs before end. A pass never hides a
// failure, and only passes count in an outage. The next call reuses the slice.
func (tr *tracer) observe(a *Analysis, test, end int) []observation {
	from, to := a.timeline.Rows(test)
	runs, outcomes := a.timeline.Run[from:to], a.timeline.Outcome[from:to]
	seen := slices.Grow(tr.seen[:0], len(runs)+1)
	for i := 0; i < len(runs) && int(runs[i]) < end; {
		o, passed := observation{run: runs[i]}, false
		for ; i < len(runs) && runs[i] == o.run; i++ {
			passed = passed || outcomes[i].Passing()
			o.failed = o.failed || failed(outcomes[i])
			o.retried = o.retried || outcomes[i] == model.Flaky
		}
		if o.failed || o.retried {
			if !a.runs[o.run].outage {
				seen = append(seen, o)
			} else if !o.failed {
				seen = append(seen, observation{run: o.run})
			}
		} else if passed {
			seen = append(seen, o)
		}
	}
	tr.seen = seen
	return seen
}

// trace cuts observations into streaks.
func (tr *tracer) trace(a *Analysis, test int, seen []observation) dossier {
	tr.cursors = slices.Grow(tr.cursors[:0], len(a.byBranch))[:len(a.byBranch)]
	for i := range tr.cursors {
		tr.cursors[i] = cursor{model.Unknown, model.Unknown}
	}
	d := dossier{test: test, runs: len(seen)}
	streaks := tr.streaks[:0]
	for _, o := range seen {
		branch := a.runs[o.run].branch
		at := &tr.cursors[branch]
		if branch == mainLine {
			d.mainRuns++
		}
		if o.failed {
			if at.streak == model.Unknown {
				at.streak = int32(len(streaks))
				streaks = append(streaks, streak{branch: branch, before: at.lastPass, after: model.Unknown})
			}
			streaks[at.streak].runs = append(streaks[at.streak].runs, o.run)
			continue
		}
		d.passes++
		if o.retried {
			d.retries = append(d.retries, o.run)
		}
		if at.streak != model.Unknown {
			streaks[at.streak].after = o.run
		}
		*at = cursor{o.run, model.Unknown}
	}
	tr.streaks, d.streaks = streaks, slices.Clone(streaks)
	for i := range d.streaks {
		a.describe(&d.streaks[i])
	}
	a.markInherited(&d)
	return d
}

// longestProvenStreak bounds the failures that a pass on the same commit
// excuses: a longer streak means that something outside the code broke.
const longestProvenStreak = 3

func (a *Analysis) describe(s *streak) {
	s.sameCommit = a.sameCommit(s.before, s.first()) || a.sameCommit(s.last(), s.after)
	s.surge = 1
	excused := true
	for _, run := range s.runs {
		s.surge = min(s.surge, a.runs[run].surge)
		excused = excused && (a.sameCommit(s.before, run) || a.sameCommit(run, s.after))
	}
	short := len(s.runs) == 1 || !s.open() && len(s.runs) <= longestProvenStreak
	s.proven = excused && short && s.surge == 0
}

// staleRuns is how long after a lasting breakage is fixed that new branches may still lack the fix.
const staleRuns = 5

// markInherited sets aside failures on side branches while the main line was broken.
func (a *Analysis) markInherited(d *dossier) {
	if !slices.ContainsFunc(d.streaks, func(s streak) bool { return s.branch != mainLine }) {
		return
	}
	main := dossier{runs: d.runs, mainRuns: d.mainRuns, passes: d.mainRuns, retries: d.retries}
	for _, s := range d.streaks {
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
		if main.unlucky(breakage) {
			continue
		}
		for j := range d.streaks {
			if s := &d.streaks[j]; s.branch != mainLine && !s.proven && s.overlaps(breakage) {
				s.inherited = true
			}
		}
	}
}

func (s *streak) overlaps(breakage *streak) bool {
	end := breakage.after
	if s.before == model.Unknown && len(breakage.runs) > longestProvenStreak {
		end += staleRuns
	}
	return s.last() > breakage.before && (breakage.open() || s.first() < end)
}
