package detect

import "math"

const (
	// splitScore is the standard score at which a series is cut in two.
	splitScore = 4.2
	// spikeLimit is how many standard deviations a value may stray from its neighbours.
	spikeLimit = 2.5
)

// sums holds a series' running totals, from zero.
type sums []float64

func (s sums) of(values []float32) sums {
	if cap(s) <= len(values) {
		s = make(sums, len(values)+1)
	}
	s = s[:len(values)+1]
	total := 0.0
	for i, value := range values {
		total += float64(value)
		s[i+1] = total
	}
	return s
}

func (s sums) mean(from, to int) float64 { return (s[to] - s[from]) / float64(to-from) }

// weight is the inverse variance of a difference between the means of n and m values.
func weight(n, m int) float64 { return float64(n) * float64(m) / float64(n+m) }

// despike pulls lone outliers towards the median around them, and leaves steps as they are.
func despike(values []float32, noise float64) []float32 {
	limit := float32(spikeLimit * noise)
	calm := make([]float32, len(values))
	var window [5]float32
	for i, value := range values {
		reach := max(1, min(2, i, len(values)-1-i))
		from := max(0, min(i-reach, len(values)-3))
		size := copy(window[:2*reach+1], values[from:])
		around := lowMedian(window[:size])
		calm[i] = max(around-limit, min(value, around+limit))
	}
	return calm
}

// cuts appends the places between from and to where the level changes, in order.
func (s sums) cuts(found []int, from, to int, noise float64) []int {
	best, bestScore := 0, splitScore*splitScore*noise*noise
	for at := from + 2; at <= to-2; at++ {
		step := s.mean(at, to) - s.mean(from, at)
		score := step * step * weight(at-from, to-at)
		if score > bestScore {
			best, bestScore = at, score
		}
	}
	if best == 0 {
		return found
	}
	found = s.cuts(found, from, best, noise)
	return s.cuts(append(found, best), best, to, noise)
}

// mayHaveRisen is a cheap screen: it tries a few cuts near each end, against a lenient bar.
func (s sums) mayHaveRisen(noise float64) bool {
	const leastStep, leastScore = 0.17, 3.3
	n := len(s) - 1
	risen := func(from, at int) bool {
		step := s.mean(at, n) - s.mean(from, at)
		return step > leastStep && step*math.Sqrt(weight(at-from, n-at)) > leastScore*noise
	}
	for k := fewestSlowRuns; k < n; k += (k + 2) / 3 {
		lately := risen(0, n-k) || risen(max(0, n-4*k), n-k)
		if lately || risen(0, k) {
			return true
		}
	}
	return false
}
