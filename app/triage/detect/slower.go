package detect

import (
	"cmp"
	"math"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Slowdown is a lasting rise in a test's duration.
type Slowdown struct {
	Test   int
	Before int // the last fast run
	Since  int // the first slow run
	// EndedIn is the run from which it was fast again, or Unknown.
	EndedIn int
	// BeforeMs and AfterMs are medians, and so durations that the test had.
	BeforeMs, AfterMs int64
	SlowRuns          int
	// Shared is set if most tests slowed with it, which a slower machine would also explain.
	Shared bool
	// Job is the only job that ran it, if its runs have several.
	Job string
}

const leastRiseMs = 5

// Slower lists the tests that became slower on a branch and still are, most added time first.
// A side branch continues the main line from its first run.
func (a *Analysis) Slower(branch string) []Slowdown {
	search := a.newSlowdownSearch(branch)
	if search == nil {
		return nil
	}
	sharedRise, shared := search.paceLevels.rise()
	var slowdowns []Slowdown
	var totals sums
	search.eachSeries(func(test int, s *series) {
		var found Slowdown
		ok := false
		totals = totals.of(s.values)
		if totals.mayHaveRisen(min(search.noise, 0.2)) {
			own := search.testLevels(s)
			found, ok = search.ownSlowdown(test, s, &own)
		}
		if !ok && shared {
			found, ok = search.sharedSlowdown(test, s.runs, search.paceSeries.runs[sharedRise.since])
		}
		if ok && search.current(test, s) {
			slowdowns = append(slowdowns, found)
		}
	})
	slices.SortStableFunc(slowdowns, func(x, y Slowdown) int {
		return cmp.Compare(y.AfterMs-y.BeforeMs, x.AfterMs-x.BeforeMs)
	})
	return slowdowns
}

// EndedSlowdowns lists the slowdowns that Slower would have given, of tests that are fast again.
func (a *Analysis) EndedSlowdowns(branch string) []Slowdown {
	search := a.newSlowdownSearch(branch)
	if search == nil {
		return nil
	}
	sharedEnds := search.paceLevels.endedRises()
	var slowdowns []Slowdown
	search.eachSeries(func(test int, s *series) {
		note := func(found Slowdown, ok bool, end int32) {
			if ok {
				found.EndedIn = int(end)
				slowdowns = append(slowdowns, found)
			}
		}
		own := search.testLevels(s)
		for _, ended := range own.endedRises() {
			found, ok := search.measure(test, s.runs[:ended.end], &ended.rise)
			note(found, ok, s.runs[ended.end])
		}
		for _, ended := range sharedEnds {
			end := search.paceSeries.runs[ended.end]
			held, _ := slices.BinarySearch(s.runs, end)
			found, ok := search.sharedSlowdown(test, s.runs[:held], search.paceSeries.runs[ended.since])
			note(found, ok, end)
		}
	})
	return slowdowns
}

type endedRise struct {
	rise
	end int // the position from which the series was low again
}

func (l *levels) endedRises() (ended []endedRise) {
	for i := 2; i < len(l.cuts); i++ {
		earlier := l.until(i)
		r, ok := earlier.rise()
		if ok && l.mean(i) < float64(r.midway()) {
			ended = append(ended, endedRise{r, l.cuts[i]})
		}
	}
	return ended
}

// slowdownSearch looks at the durations of one branch.
type slowdownSearch struct {
	*Analysis
	*paces
	line       int32
	paceSeries series
	paceLevels levels
	// paceSteps holds, by run, the level of the pace. It is nil unless that level changed markedly.
	paceSteps []float32
}

// newSlowdownSearch gives nil if the branch has no durations.
func (a *Analysis) newSlowdownSearch(branch string) *slowdownSearch {
	line, ok := a.branches[branch]
	if !ok || len(a.byBranch[line]) == 0 {
		return nil
	}
	if a.timeline.Duration == nil {
		return nil
	}
	counted := make([]bool, len(a.runs))
	for i, run := range a.runs {
		beforeFork := run.branch == mainLine && int32(i) < a.byBranch[line][0]
		counted[i] = !run.outage && (run.branch == line || beforeFork)
	}
	p := newPaces(a.timeline, counted)
	search := &slowdownSearch{Analysis: a, paces: p, line: line, paceSeries: p.series()}
	search.findPaceLevels()
	return search
}

// eachSeries visits the tests that have enough passes to show a rise. It reuses the series.
func (search *slowdownSearch) eachSeries(visit func(test int, s *series)) {
	var s series
	for test := range search.paces.timeline.Tests() {
		search.read(test, &s)
		if len(s.runs) >= fewestFastRuns+fewestSlowRuns {
			search.keepOwnLevel(&s)
			visit(test, &s)
		}
	}
}

func (search *slowdownSearch) testLevels(s *series) levels {
	return levelsOf(s.values, noisiness{search.noiseFor(s.values), search.spikes, search.present})
}

// findPaceLevels is strict, since a rise in the pace accuses every test.
func (search *slowdownSearch) findPaceLevels() {
	const leastNoise, leastSpikes, trials, lastingRuns = 0.04, 0.05, 200, 5
	values := search.paceSeries.values
	if len(values) < fewestFastRuns+fewestSlowRuns {
		return
	}
	spikes := max(leastSpikes, float64(spikesIn(values, 0))/float64(len(values)))
	l := levelsOf(values, noisiness{max(leastNoise, noiseOf(values)), spikes, trials})
	search.paceLevels = l
	steps := make([]float32, len(search.runs))
	marked := false
	for i, cut := range l.cuts {
		end := len(values)
		if i+1 < len(l.cuts) {
			end = l.cuts[i+1]
		}
		if i > 0 && end-cut < lastingRuns { // a few slow runs in a row are no new level
			continue
		}
		level := float32(l.mean(i))
		step := math.Abs(float64(level - steps[search.paceSeries.runs[cut]]))
		marked = marked || i > 0 && step >= math.Log(leastRatio)
		for _, run := range search.paceSeries.runs[cut:] {
			steps[run] = level
		}
	}
	if marked {
		search.paceSteps = steps
	}
}

// keepOwnLevel undoes the correction for lasting changes of pace, in a test that did not follow them.
// Otherwise it would seem to get slower when most other tests get faster.
func (search *slowdownSearch) keepOwnLevel(s *series) {
	if search.paceSteps == nil {
		return
	}
	var sumSteps, sumValues, squares, products float64
	for i, run := range s.runs {
		step := float64(search.paceSteps[run])
		sumSteps += step
		sumValues += float64(s.values[i])
		squares += step * step
		products += step * float64(s.values[i])
	}
	// The slope of the corrected durations against the steps is 0 if it followed them, and -1 if not.
	n := float64(len(s.runs))
	covariance := products - sumSteps*sumValues/n
	variance := squares - sumSteps*sumSteps/n
	if covariance > -variance/2 {
		return
	}
	for i, run := range s.runs {
		s.values[i] += search.paceSteps[run]
	}
}

// current reports whether a test still runs on the branch.
func (search *slowdownSearch) current(test int, s *series) bool {
	last := s.runs[len(s.runs)-1]
	if search.runs[last].branch != search.line || search.removedIn(test, search.line) != model.Unknown {
		return false
	}
	return !search.isSwitchedOff(test, s.runs)
}

// isSwitchedOff reports whether a test has been skipped since the last of its passes, and for longer than between
// any two of them: some suites run a test only now and then.
func (search *slowdownSearch) isSwitchedOff(test int, passes []int32) bool {
	t := search.paces.timeline
	skips := make([]int, len(passes)+1) // by the pass that they come before
	from, to := t.Rows(test)
	for row := from; row < to; row++ {
		next, passedToo := slices.BinarySearch(passes, t.Run[row])
		skips[next] += count(t.Outcome[row] == model.Skipped && search.counted[t.Run[row]] && !passedToo)
	}
	return skips[len(passes)] > slices.Max(skips[1:len(passes)])
}

func (search *slowdownSearch) ownSlowdown(test int, s *series, own *levels) (Slowdown, bool) {
	r, ok := own.rise()
	if !ok {
		return Slowdown{}, false
	}
	return search.measure(test, s.runs, &r)
}

// sharedSlowdown measures a test across the run at which most tests slowed.
func (search *slowdownSearch) sharedSlowdown(test int, runs []int32, since int32) (Slowdown, bool) {
	const samples = 10
	at, _ := slices.BinarySearch(runs, since)
	if at < fewestFastRuns || len(runs)-at < fewestSlowRuns {
		return Slowdown{}, false
	}
	r := rise{fastFrom: max(at-samples, 0), fastTo: at, since: at, current: max(at, len(runs)-samples)}
	found, ok := search.measure(test, runs, &r)
	found.Shared = true
	return found, ok
}

// measure gives a rise in the durations that the test really had, and reports whether it matters in those.
func (search *slowdownSearch) measure(test int, runs []int32, r *rise) (Slowdown, bool) {
	const lowShare, leastLowRatio, lateRuns = 1.0 / 3, 1.1, 10
	after := search.durations(test, runs[r.current:])
	found := Slowdown{
		Test: test, Before: int(runs[r.since-1]), Since: int(runs[r.since]), EndedIn: model.Unknown,
		BeforeMs: model.Percentile(search.durations(test, runs[r.fastFrom:r.fastTo]), 0.5),
		AfterMs:  model.Percentile(after, 0.5),
		SlowRuns: len(runs) - r.since, Job: search.onlyJob(test, runs[len(runs)-1], model.Outcome.Passing),
	}
	ratio := leastRatio
	if found.SlowRuns == fewestSlowRuns {
		ratio = 2
	}
	before := float64(found.BeforeMs)
	grew := found.AfterMs-found.BeforeMs >= leastRiseMs && float64(found.AfterMs) >= ratio*before
	// A test that only became erratic is still often as fast as it was.
	throughout := float64(model.Percentile(after, lowShare)) >= leastLowRatio*before
	// A few fast runs are no level if the test was often as slow just before them.
	lately := search.durations(test, runs[max(r.fastTo-lateRuns, 0):r.fastTo])
	unusual := float64(found.AfterMs) >= leastRatio*float64(model.Percentile(lately, 0.5))
	return found, grew && throughout && unusual
}

// durations gives a test's slowest pass in each of some runs.
func (search *slowdownSearch) durations(test int, runs []int32) []int64 {
	t := search.paces.timeline
	durations := make([]int64, len(runs))
	row, _ := search.rowsIn(test, runs[0])
	_, end := t.Rows(test)
	for i, run := range runs {
		for ; row < end && t.Run[row] <= run; row++ {
			if t.Run[row] == run && search.timed(row) {
				durations[i] = max(durations[i], int64(t.Duration[row]))
			}
		}
	}
	return durations
}
