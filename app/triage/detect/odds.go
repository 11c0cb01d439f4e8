package detect

import "math"

// hypothesis is one rate at which a flaky test might fail runs.
type hypothesis struct{ rate, weight float64 }

// flakeRates is what is believed of a flaky test before its results are seen.
var flakeRates = [...]hypothesis{
	{0.003, 0.08}, {0.01, 0.12}, {0.025, 0.17}, {0.06, 0.18}, {0.12, 0.17},
	{0.22, 0.14}, {0.35, 0.09}, {0.5, 0.05},
}

// mostHypotheses leaves room for the two rates that retries suggest.
const mostHypotheses = len(flakeRates) + 2

const (
	flakyShare = 0.05 // of tests, before any is seen

	// Flips alone list a test when it is flaky with at least this probability.
	// Two failures need more where a long history gives time for two breakages.
	certaintyForMore      = 0.5
	certaintyForTwo       = 0.85
	certaintyForTwoOfMany = 0.97
	manyRuns              = 50

	// longestFlake bounds a streak that is put down to chance. A test that mostly fails is broken.
	longestFlake = 5
)

// judge weighs two accounts of a test's streaks: breakages alone, or breakages
// and failures that strike each run at some rate.
func (a *Analysis) judge(h *testHistory, known *background) {
	h.suspicion = 0
	h.flaky = false
	proven := len(h.retries) > 0
	for i := range h.streaks {
		h.streaks[i].flakeChance = 0
		proven = proven || h.streaks[i].proven
	}
	if !proven && !h.flickers() {
		return
	}

	var buffer [mostHypotheses]hypothesis
	rates := append(buffer[:0], flakeRates[:]...)
	if len(h.retries) > 0 {
		// With retries, a run fails only when two or three attempts do.
		attempt := float64(len(h.retries)) / float64(h.runs+1)
		rates = append(rates, hypothesis{attempt * attempt, 2}, hypothesis{attempt * attempt * attempt, 2})
	}
	logOdds := a.weigh(h, known, rates) + math.Log(flakyShare/(1-flakyShare))
	failures := a.apportion(h, known, rates)
	if proven {
		h.suspicion = 1
		h.flaky = true
		return
	}
	h.suspicion = 1 / (1 + math.Exp(-logOdds))
	h.flaky = failures >= 2 && h.suspicion >= certaintyFor(failures, h.runs)
}

func certaintyFor(failures, runs int) float64 {
	switch {
	case failures > 2:
		return certaintyForMore
	case runs < manyRuns:
		return certaintyForTwo
	}
	return certaintyForTwoOfMany
}

// flickers reports whether a test has two streaks or more, and some outcomes that lasted a single run.
// Chance gives those at any rate of failure, while code that is broken and fixed twice need not.
func (h *testHistory) flickers() bool {
	streaks, loneFailures, lonePasses := 0, 0, 0
	for i := range h.streaks {
		s := &h.streaks[i]
		if s.explained {
			continue
		}
		streaks++
		loneFailures += count(len(s.runs) == 1)
		lonePasses += count(i > 0 && h.streaks[i-1].after == s.before)
	}
	return streaks >= 2 && (loneFailures > 0 || lonePasses > 1)
}

// weigh updates the weights of rates by the evidence, to sum to one, and gives
// the log of how much likelier flakiness makes that evidence.
func (a *Analysis) weigh(h *testHistory, known *background, rates []hypothesis) float64 {
	const nearOverflow = 1e200
	var logs, products [mostHypotheses]float64
	for i, r := range rates {
		logs[i] = float64(h.passes) * math.Log(1-r.rate)
		products[i] = r.weight
	}
	for j := range h.streaks {
		s := &h.streaks[j]
		if s.explained {
			continue
		}
		breakage := a.breakageChance(s, known) + s.surge
		for i, r := range rates {
			products[i] *= 1 + power(r.rate, len(s.runs))/breakage
			if products[i] > nearOverflow {
				logs[i] += math.Log(products[i])
				products[i] = 1
			}
		}
	}
	best := math.Inf(-1)
	for i := range rates {
		logs[i] += math.Log(products[i])
		best = max(best, logs[i])
	}
	sum := 0.0
	for i := range rates {
		rates[i].weight = math.Exp(logs[i] - best)
		sum += rates[i].weight
	}
	for i := range rates {
		rates[i].weight /= sum
	}
	return best + math.Log(sum)
}

// apportion sets each streak's flakeChance, and counts the failures that are put down to chance.
func (a *Analysis) apportion(h *testHistory, known *background, rates []hypothesis) (failures int) {
	for j := range h.streaks {
		s := &h.streaks[j]
		if s.explained || len(s.runs) > longestFlake {
			continue
		}
		breakage := a.breakageChance(s, known) + a.newSurge(s)
		for _, r := range rates {
			chance := power(r.rate, len(s.runs))
			s.flakeChance += r.weight * chance / (chance + breakage)
		}
		outOfRetries := len(s.runs) == 1 && len(h.retries) > 0
		if s.proven || outOfRetries {
			s.flakeChance = 1
		}
		if s.flakeChance >= 0.5 {
			failures += len(s.runs)
		}
	}
	return failures
}

func (a *Analysis) breakageChance(s *streak, known *background) float64 {
	const withoutNewCode = 0.01
	if s.proven {
		return known.chance(a, s) * withoutNewCode
	}
	return known.chance(a, s)
}

// power is math.Pow for small whole exponents, at a fraction of the cost.
func power(base float64, exponent int) float64 {
	result := 1.0
	for ; exponent > 0 && result > 1e-100; exponent-- {
		result *= base
	}
	return result
}
