package detect

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// State is where a breakage stands. The states before Fixed are open.
type State uint8

// The states, the most pressing first.
const (
	Regressed    State = iota // it passed, and now fails
	SeldomPassed              // it mostly failed before as well, so its last pass may have been chance
	NeverPassed               // as far as the timeline shows
	Skipped                   // it failed, and is now skipped
	Fixed
	Removed
)

// Open reports whether the test still exists and has not passed since.
func (s State) Open() bool { return s < Fixed }

func (s State) String() string {
	return [...]string{"regressed", "seldom_passed", "never_passed", "skipped", "fixed", "removed"}[s]
}

// Breakage is a streak of failures that flakiness does not explain.
type Breakage struct {
	Test  int
	State State
	// LastPassing is Unknown if the timeline holds no earlier pass. It and FirstFailing are
	// runs of the main line if a side branch only shares the main line's breakage.
	LastPassing  int
	FirstFailing int
	LastFailing  int
	EndedIn      int // the run that fixed or removed it; Unknown while it is open
	FailingRuns  int // on the branch, outages aside
	// Sudden is set if it failed in one run only, along with many others, so that it may yet prove an outage.
	Sudden bool
	// Job is the only job in which it last failed, if that run has several.
	Job string
}

// suddenShare is the share of a run's tests that must begin to fail for Breakage.Sudden.
const suddenShare = 0.05

// Breakages lists all the breakages of a branch, by test and then oldest first.
func (a *Analysis) Breakages(branch string, read Reader) ([]Breakage, error) {
	line, ok := a.branches[branch]
	if !ok {
		return nil, nil
	}
	doubted, err := a.doubtedFlakes(line, read)
	if err != nil {
		return nil, err
	}
	var found []Breakage
	var streaks []*streak
	var flaky []bool
	for i := range a.troubled {
		h := &a.troubled[i]
		for j := range h.streaks {
			s := &h.streaks[j]
			if s.branch == line && h.isBreakage(s, doubted[h.test] == s) {
				found = append(found, a.breakage(h, s))
				streaks = append(streaks, s)
				flaky = append(flaky, h.flaky)
			}
		}
	}
	var starts []uncertainStart
	for i := range found {
		starts = a.appendIfUncertain(starts, &found[i], streaks[i], flaky[i])
	}
	return found, a.settleStarts(starts, read)
}

// doubtedFlakes gives, by test, the open streaks of a branch that look like flakes and are unlike the earlier ones.
func (a *Analysis) doubtedFlakes(branch int32, read Reader) (map[int]*streak, error) {
	doubted := map[int]*streak{}
	var excuses []*excuse
	for i := range a.troubled {
		h := &a.troubled[i]
		s := h.lastStreak(branch)
		e := a.excuseForOpen(h, s)
		if e != nil {
			doubted[h.test] = s
			excuses = append(excuses, e)
		}
	}
	err := checkExcuses(excuses, read)
	for _, e := range excuses {
		if e.doubt == NoDoubt {
			delete(doubted, e.test)
		}
	}
	return doubted, err
}

// excuseForOpen gives nil unless a streak goes on, looks like a flake and is not proven to be one.
func (a *Analysis) excuseForOpen(h *testHistory, s *streak) *excuse {
	if s == nil || !s.open() {
		return nil
	}
	if s.proven || !h.isFlake(s) {
		return nil
	}
	return a.newExcuse(h, s)
}

func (h *testHistory) isBreakage(s *streak, doubted bool) bool {
	if h.isFlake(s) {
		return doubted
	}
	passingTrouble := s.surge > 0 && len(s.runs) == 1
	return s.open() || !passingTrouble
}

func (a *Analysis) breakage(h *testHistory, s *streak) Breakage {
	b := Breakage{
		Test: h.test, LastPassing: int(s.before), FirstFailing: int(s.first()), LastFailing: int(s.last()),
		EndedIn: int(s.after), FailingRuns: len(s.runs), Job: a.onlyJob(h.test, s.last(), failed),
		Sudden: s.open() && len(s.runs) == 1 && a.newSurge(s) >= suddenShare,
	}
	switch {
	case s.inheritedFrom != model.Unknown && s.inheritedFrom < s.first():
		b.LastPassing = int(h.streakFrom(s.inheritedFrom).before)
		b.FirstFailing = int(s.inheritedFrom)
	case s.before == model.Unknown && s.branch != mainLine:
		b.LastPassing = a.lastPassOnMain(h.test, s.first())
	}
	if !s.open() {
		b.State = Fixed
		return b
	}
	b.EndedIn = int(a.removedIn(h.test, s.branch))
	switch {
	case b.EndedIn != model.Unknown:
		b.State = Removed
	case a.nowSkipped(h.test, s):
		b.State = Skipped
	case b.LastPassing == model.Unknown:
		b.State = NeverPassed
	case a.chronicBefore(h, s):
		b.State = SeldomPassed
	}
	return b
}

// chronicBefore reports whether a branch's results before a streak are mostly failures, with no stretch of passes
// at their end that would show a fix.
func (a *Analysis) chronicBefore(h *testHistory, s *streak) bool {
	const failuresPerPass, failuresPerLastPass, mostLastPasses = 2, 4, 2
	failures := 0
	for i := range h.streaks {
		earlier := &h.streaks[i]
		if earlier.branch == s.branch && earlier.first() < s.first() {
			failures += len(earlier.runs)
		}
	}
	if failures < failuresPerLastPass {
		return false
	}
	passes, lastPasses := 0, 0
	var scratch tracer
	for _, o := range scratch.observe(a, h.test, int(s.first()), anyJob) {
		switch {
		case a.runs[o.run].branch != s.branch:
		case o.failed:
			lastPasses = 0
		default:
			passes++
			lastPasses++
		}
	}
	mostlyFailed := failures >= failuresPerPass*passes && failures >= failuresPerLastPass*lastPasses
	return mostlyFailed && lastPasses <= mostLastPasses
}

func (a *Analysis) lastPassOnMain(test int, before int32) int {
	var scratch tracer
	for _, o := range slices.Backward(scratch.observe(a, test, int(before), anyJob)) {
		if !o.failed && a.runs[o.run].branch == mainLine {
			return int(o.run)
		}
	}
	return model.Unknown
}

func (a *Analysis) nowSkipped(test int, s *streak) bool {
	rows := a.latestRows(test, s.branch, 1)
	if len(rows) == 0 {
		return false
	}
	return a.timeline.Run[rows[0]] > s.last() && a.timeline.Outcome[rows[0]] == model.Skipped
}
