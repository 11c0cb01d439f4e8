package detect

import "slices"

// uncertainStart is a breakage whose first failures may have had another cause: they may be flakes of
// a flaky test, or part of some wide trouble that has passed. Their errors tell.
type uncertainStart struct {
	breakage *Breakage
	streak   *streak
	// compared are positions in the streak. The last is taken to belong to the breakage.
	compared []int
}

func (a *Analysis) appendIfUncertain(starts []uncertainStart, b *Breakage, s *streak, flaky bool) []uncertainStart {
	if len(s.runs) == 1 || b.FirstFailing != int(s.first()) {
		return starts
	}
	lasting := a.calmAfterSurge(s)
	if lasting == 0 && flaky {
		lasting = min(len(s.runs)-1, longestProvenStreak)
	}
	if lasting == 0 {
		return starts
	}
	var compared []int
	for position := range min(lasting, longestProvenStreak) {
		compared = append(compared, position)
	}
	return append(starts, uncertainStart{b, s, append(compared, lasting)})
}

// calmAfterSurge gives the position in a streak from which the surge that began it had passed, or 0.
func (a *Analysis) calmAfterSurge(s *streak) int {
	surge := a.runs[s.first()].surge
	if surge < suddenShare {
		return 0
	}
	shareOf := func(run int32) float64 { return failuresOf(a.timeline.Runs[run]).share() }
	calm := shareOf(s.first()) - surge*3/4
	return max(slices.IndexFunc(s.runs, func(run int32) bool { return shareOf(run) < calm }), 0)
}

// settleStarts moves the start of breakages past the failures with another
// error than what followed, and past those on a commit that also passed.
func (a *Analysis) settleStarts(starts []uncertainStart, read Reader) error {
	var places []Place
	for _, start := range starts {
		for _, position := range start.compared {
			places = append(places, Place{start.breakage.Test, int(start.streak.runs[position])})
		}
	}
	if len(places) == 0 {
		return nil
	}
	failures, err := read(places)
	if err != nil {
		return err
	}
	for _, start := range starts {
		s := start.streak
		own := failures[:len(start.compared)]
		failures = failures[len(own):]
		lasting := own[len(own)-1].Signature()
		alike := slices.IndexFunc(own, func(f Failure) bool { return f.Signature() == lasting })
		skipped := start.compared[alike]
		if !a.sameCommit(s.before, s.last()) {
			for a.sameCommit(s.before, s.runs[skipped]) {
				skipped++
			}
		}
		start.breakage.FirstFailing = int(s.runs[skipped])
		start.breakage.FailingRuns -= skipped
	}
	return nil
}
