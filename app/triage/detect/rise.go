package detect

import "math"

const (
	leastRatio     = 1.3
	fewestFastRuns = 3
	fewestSlowRuns = 2 // and then only if the duration doubled
	riseScore      = 5 // standard deviations

	// falseAlarms bounds the series that are expected to seem to rise by spikes alone.
	falseAlarms = 0.1
)

// noisiness is how a series moves when nothing has changed.
type noisiness struct {
	deviation float64
	spikes    float64 // share of values
	trials    int     // how many series like it are searched
}

// rise is a lasting step up in a series. Its fields are positions in the series.
type rise struct {
	from             int     // where the values begin that say whether it hops or has spikes
	fastFrom, fastTo int     // the earlier level
	since            int     // the step
	current          int     // where the latest level begins
	before, after    float32 // the medians of the two levels
}

func (r *rise) midway() float32 { return (r.before + r.after) / 2 }

// levels is a series cut where its level changes.
type levels struct {
	values []float32
	totals sums
	cuts   []int // from 0
	noise  noisiness
}

func levelsOf(values []float32, noise noisiness) levels {
	totals := sums{}.of(despike(values, noise.deviation))
	return levels{values, totals, totals.cuts([]int{0}, 0, len(values), noise.deviation), noise}
}

// mean is that of the level that begins at cuts[i].
func (l *levels) mean(i int) float64 {
	if i == len(l.cuts)-1 {
		return l.totals.mean(l.cuts[i], len(l.values))
	}
	return l.totals.mean(l.cuts[i], l.cuts[i+1])
}

// until gives the series as it stood before cuts[i].
func (l *levels) until(i int) levels {
	return levels{l.values[:l.cuts[i]], l.totals, l.cuts[:i], l.noise}
}

// rise finds the latest level that was clearly below the last one.
func (l *levels) rise() (rise, bool) {
	n := len(l.values)
	last := len(l.cuts) - 1
	steepest := last
	for i := last; i > 0; i-- {
		if l.mean(i)-l.mean(i-1) > l.mean(steepest)-l.mean(steepest-1) {
			steepest = i
		}
		r := rise{fastFrom: l.cuts[i-1], fastTo: l.cuts[i], since: l.cuts[steepest], current: l.cuts[last]}
		height := l.mean(last) - l.mean(i-1)
		score := height * math.Sqrt(weight(r.fastTo-r.fastFrom, n-r.fastTo)) / l.noise.deviation
		distinct := height >= math.Log(leastRatio) && score >= riseScore
		if r.fastTo-r.fastFrom < fewestFastRuns || !distinct {
			continue
		}
		r.before = medianOf(l.values[r.fastFrom:r.fastTo])
		r.after = medianOf(l.values[r.current:])
		r.from = l.afterSpeedUp(&r)
		return r, l.lasts(&r) && l.separate(&r) && l.clearsScatter(&r) && !l.hops(&r)
	}
	return rise{}, false
}

// stays is the times that a series was at the slow level for two values or more, before the fast level ended.
type stays struct{ count, longest, lastEnd int }

func (l *levels) staysBefore(r *rise) (found stays) {
	level := max(r.midway(), r.before+float32(2*l.noise.deviation))
	length := 0
	for i := r.from; i < r.fastTo; i++ {
		if l.values[i] >= level {
			length++
			continue
		}
		if length > 1 {
			found = stays{found.count + 1, max(found.longest, length), i}
		}
		length = 0
	}
	return found
}

// afterSpeedUp gives the position at which the series' only stay ended, if that was long, and else 0.
// Such a stay is neither spikes nor a hop: the code was slow, and was made faster.
func (l *levels) afterSpeedUp(r *rise) int {
	const longStay = 10
	earlier := l.staysBefore(r)
	if earlier.count == 1 && earlier.longest >= longStay {
		return earlier.lastEnd
	}
	return 0
}

func countAtLeast(values []float32, level float32) (n int) {
	for _, value := range values {
		n += count(value >= level)
	}
	return n
}

// lasts reports whether the slow values are too many for a row of spikes, and reach up to now.
func (l *levels) lasts(r *rise) bool {
	const (
		mostSpikes   = 0.6
		burstGoesOn  = 0.3
		beyondBursts = 4
	)
	deviation := float32(l.noise.deviation)
	n := len(l.values)
	recovered := l.values[n-1] < min(r.midway(), r.after-4*deviation) && l.values[n-2] < r.midway()
	slow := countAtLeast(l.values[r.since:], r.midway())
	if recovered || slow < fewestSlowRuns {
		return false
	}
	earlier := countAtLeast(l.values[r.from:r.since], max(r.midway(), r.after-deviation))
	spikes := min(max(l.noise.spikes, float64(earlier)/float64(r.since-r.from)), mostSpikes)
	chance := power(spikes, slow)
	// A machine that disturbs tests at all does so for several runs in a row, though seldom by very much.
	if r.after-r.before < float32(math.Log(beyondBursts)) {
		chance = max(chance, l.noise.spikes*power(burstGoesOn, slow-1))
	}
	return chance*float64(l.noise.trials) < falseAlarms
}

// separate reports whether few values on either side of the step belong to the other, beyond the noise.
func (l *levels) separate(r *rise) bool {
	const valuesPerStray = 4
	margin := float32(3 * l.noise.deviation)
	fast := l.values[r.fastFrom:r.fastTo]
	slow := l.values[r.since:]
	slowBefore := countAtLeast(fast, max(r.midway(), r.before+margin))
	fastAfter := len(slow) - countAtLeast(slow, min(r.midway(), r.after-margin))
	return valuesPerStray*slowBefore <= len(fast) && valuesPerStray*fastAfter <= len(slow)
}

// clearsScatter holds a rise against the scatter of its own two levels. The noise of the whole series
// understates that if the test was erratic for a while.
func (l *levels) clearsScatter(r *rise) bool {
	const standardErrors, fewestValues = 3, 4
	varianceOfMean := func(values []float32) float64 {
		deviation := l.noise.deviation
		if len(values) >= fewestValues {
			deviation = max(deviation, noiseOf(values))
		}
		return deviation * deviation / float64(len(values))
	}
	variance := varianceOfMean(l.values[r.fastFrom:r.fastTo]) + varianceOfMean(l.values[r.current:])
	return float64(r.after-r.before) >= standardErrors*math.Sqrt(variance)
}

// hops reports whether the series has stayed at the slow level before, for about as long, and come back.
// A test does so on mixed hardware.
func (l *levels) hops(r *rise) bool {
	const fewestAfterTwoStays = 15
	earlier := l.staysBefore(r)
	if earlier.count < 2 {
		return len(l.values)-r.since <= 2*earlier.longest
	}
	unbroken := 0
	for unbroken < len(l.values) && l.values[len(l.values)-1-unbroken] >= r.midway() {
		unbroken++
	}
	return unbroken < max(3*earlier.longest, fewestAfterTwoStays)
}
