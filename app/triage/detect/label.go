package detect

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Label says what was known of a failure when it happened.
type Label uint8

// The labels of a failure.
const (
	LabelNew Label = iota
	LabelBroken
	LabelFlaky
	// LabelQuarantined comes from a site's rules, and not from its history.
	LabelQuarantined
)

func (l Label) String() string {
	return [...]string{"new", "already broken", "known flaky", "quarantined"}[l]
}

// Result is a failed result to label.
type Result struct {
	Test int
	Job  int // index into its run's jobs
	Failure
}

// Finding is a label, and what it rests on.
type Finding struct {
	Label Label
	// Doubt is set if the test is flaky and this failure is not put down to that.
	Doubt Doubt
	// Incidents in Runs earlier runs made a flaky test known.
	Incidents, Runs int
	// Breakage is the main line's for LabelBroken, and the branch's own for LabelNew.
	Breakage Breakage
}

// labelling is a finding in the making.
type labelling struct {
	before, now testHistory // without the failure, and with it
	own         *excuse     // that the failure is a flake; nil if its pattern rules that out
	main        *excuse     // that the main line's open streak is a flake, where the run is on another branch
}

// Labels judges a run's failures by the earlier runs of its branch and of the main line. Only the main
// line makes a failure "already broken": otherwise a pull request would get past a gate by failing twice.
func (a *Analysis) Labels(run int, results []Result, read Reader) ([]Finding, error) {
	branch := a.runs[run].branch
	labellings := make([]labelling, len(results))
	var excuses []*excuse
	var scratch tracer
	for i := range results {
		l := &labellings[i]
		a.beginLabel(l, &scratch, int32(run), &results[i])
		excuses = append(excuses, l.own, l.main)
	}
	excuses = slices.DeleteFunc(excuses, func(e *excuse) bool { return e == nil })
	if err := checkExcuses(excuses, read); err != nil {
		return nil, err
	}
	findings := make([]Finding, len(results))
	var starts []uncertainStart
	for i := range labellings {
		l := &labellings[i]
		var s *streak
		findings[i], s = l.finish(branch)
		if s != nil {
			findings[i].Breakage = a.breakage(&l.now, s)
			starts = a.appendIfUncertain(starts, &findings[i].Breakage, s, l.now.flaky)
		}
	}
	err := a.settleStarts(starts, read)
	for i := range findings {
		f := &findings[i]
		if f.Label == LabelBroken && f.Breakage.FirstFailing == run { // the failures before it had another cause
			f.Label = LabelNew
		}
	}
	return findings, err
}

func (a *Analysis) beginLabel(l *labelling, scratch *tracer, run int32, result *Result) {
	branch := a.runs[run].branch
	job := a.jobToFollow(result.Test, run, a.runs[run].jobs[result.Job])
	earlier := slices.DeleteFunc(scratch.observe(a, result.Test, int(run), job), func(o observation) bool {
		return a.runs[o.run].branch != branch && a.runs[o.run].branch != mainLine
	})
	l.before = scratch.trace(a, result.Test, earlier)
	a.judge(&l.before, &background{})
	l.now = scratch.trace(a, result.Test, append(earlier, observation{run: run, failed: true}))
	a.judge(&l.now, &background{})

	current := l.now.lastStreak(branch)
	if l.before.flaky && l.now.isFlake(current) {
		l.own = a.newExcuse(&l.before, current)
	}
	if l.own != nil {
		l.own.failure = &result.Failure
	}
	if branch != mainLine {
		l.main = a.excuseForOpen(&l.before, l.before.lastStreak(mainLine))
	}
}

// jobToFollow gives the job whose results alone speak for a test, or anyJob. Where several jobs
// hold the test side by side, as in a matrix, a failure in one excuses none in another.
func (a *Analysis) jobToFollow(test int, run, job int32) int32 {
	t := a.timeline
	if t.Job == nil {
		return anyJob
	}
	sideBySide, held := false, false
	from, to := t.Rows(test)
	for row := from; row < to && t.Run[row] <= run; row++ {
		sameRun := row > from && t.Run[row] == t.Run[row-1]
		sideBySide = sideBySide || sameRun && a.jobOf(row) != a.jobOf(row-1)
		held = held || t.Run[row] < run && a.jobOf(row) == job
	}
	if sideBySide && held {
		return job
	}
	return anyJob
}

// finish gives the finding and, unless it is a flake, the streak of its breakage.
func (l *labelling) finish(branch int32) (Finding, *streak) {
	finding := Finding{Runs: l.before.runs}
	current := l.now.lastStreak(branch)
	if l.own != nil {
		finding.Doubt = l.own.doubt
		finding.Incidents = len(l.before.incidents(current))
		if l.own.doubt == NoDoubt {
			finding.Label = LabelFlaky
			return finding, nil
		}
	}
	if branch == mainLine {
		if len(current.runs) > 1 {
			finding.Label = LabelBroken
		}
		return finding, current
	}
	inherited := l.breakageOnMain(current)
	if inherited != nil {
		finding.Label = LabelBroken
		return finding, inherited
	}
	current.inheritedFrom = model.Unknown
	return finding, current
}

// breakageOnMain gives the main line's breakage that lasts, or did when a side branch began to fail, or nil.
func (l *labelling) breakageOnMain(side *streak) *streak {
	doubted := l.main != nil && l.main.doubt != NoDoubt
	for i := range slices.Backward(l.before.streaks) {
		s := &l.before.streaks[i]
		if s.branch != mainLine || !l.before.isBreakage(s, doubted && s.open()) {
			continue
		}
		forkedMeanwhile := s.first() < side.first() && side.first() < s.after
		if s.open() || forkedMeanwhile {
			return s
		}
		break
	}
	return nil
}
