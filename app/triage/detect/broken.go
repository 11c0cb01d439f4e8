package detect

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Breakage is a streak of failures that flakiness does not explain.
type Breakage struct {
	Test         int
	LastPassing  int // Unknown if the timeline holds no earlier pass
	FirstFailing int
	LastFailing  int
	FixedIn      int // Unknown while it is broken
	FailingRuns  int // outages aside
}

// Broken lists the tests that are broken on a branch, newest breakage first,
// and the others' latest breakages, newest fix first.
func (a *Analysis) Broken(branch string) (broken, fixed []Breakage) {
	line, ok := a.branches[branch]
	if !ok {
		return nil, nil
	}
	for i := range a.cases {
		d := &a.cases[i]
		switch s := d.lastBreakage(line); {
		case s == nil:
		case !s.open():
			fixed = append(fixed, a.breakage(d, s))
		case !a.removed(d.test, line):
			broken = append(broken, a.breakage(d, s))
		}
	}
	slices.SortStableFunc(broken, func(x, y Breakage) int { return cmp.Compare(y.FirstFailing, x.FirstFailing) })
	slices.SortStableFunc(fixed, func(x, y Breakage) int { return cmp.Compare(y.FixedIn, x.FixedIn) })
	return broken, fixed
}

func (d *dossier) lastBreakage(branch int32) *streak {
	for i := range slices.Backward(d.streaks) {
		s := &d.streaks[i]
		hiccup := s.surge > 0 && len(s.runs) == 1 && !s.open()
		if s.branch == branch && !d.unlucky(s) && !hiccup {
			return s
		}
	}
	return nil
}

func (a *Analysis) breakage(d *dossier, s *streak) Breakage {
	runs := s.runs
	if d.flaky && !a.sameCommit(s.before, s.last()) {
		// A commit that also passed did not break the test: those failures were flakes.
		for a.sameCommit(s.before, runs[0]) {
			runs = runs[1:]
		}
	}
	b := Breakage{
		Test: d.test, LastPassing: int(s.before), FirstFailing: int(runs[0]), LastFailing: int(s.last()),
		FixedIn: int(s.after), FailingRuns: len(runs),
	}
	if b.LastPassing == model.Unknown && s.branch != mainLine {
		var scratch tracer
		for _, o := range scratch.observe(a, d.test, b.FirstFailing) {
			if !o.failed && a.runs[o.run].branch == mainLine {
				b.LastPassing = int(o.run)
			}
		}
	}
	return b
}

// removed reports whether a test has been missing from the branch's full runs
// for longer than it lately was: some suites run a test only now and then.
func (a *Analysis) removed(test int, branch int32) bool {
	const recentResults = 5
	runs := a.byBranch[branch]
	var present []int // positions in runs, newest first
	for at := len(runs) - 1; at >= 0 && len(present) < recentResults; at-- {
		if from, to := a.rowsIn(test, runs[at]); from < to {
			present = append(present, at)
		}
	}
	size := a.timeline.Runs[runs[present[0]]].Total
	missing := a.fullRuns(runs[present[0]+1:], size)
	for i := 1; i < len(present); i++ {
		if missing <= a.fullRuns(runs[present[i]+1:present[i-1]], size) {
			return false
		}
	}
	return missing > 0
}

// fullRuns counts the runs that would have held any test of a suite of that size.
func (a *Analysis) fullRuns(runs []int32, size int) int {
	full := 0
	for _, i := range runs {
		run := a.timeline.Runs[i]
		cutShort := run.DetailsState == model.Partial || run.DetailsState == model.Unavailable ||
			run.Verdict == model.VerdictStopped
		full += count(!cutShort && !a.runs[i].outage && 2*run.Total >= size)
	}
	return full
}
