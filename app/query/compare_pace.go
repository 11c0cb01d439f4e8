package query

import (
	"math"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// pace is how durations moved between two runs, as the log of their ratio.
type pace struct{ shift, noise float64 }

const (
	leastChangeMs    = 100
	leastChangeRatio = 1.5
)

// measured reports whether a result is a pass that ran and has a duration.
func measured(r *history.Stored) bool {
	if r == nil || r.Cached {
		return false
	}
	return r.Outcome.Passing() && r.DurationMs >= 0
}

func logRatio(a, b *history.Stored) float64 {
	return math.Log((float64(b.DurationMs) + 1) / (float64(a.DurationMs) + 1))
}

// measurePace takes the noise from the runs themselves: most tests changed alike.
func measurePace(a, b []*history.Stored) pace {
	const enoughTests, measurableMs, sigmas, madToSigma = 12, 20, 4.2, 1.4826
	var ratios []float64
	for test := range a {
		both := measured(a[test]) && measured(b[test])
		if both && max(a[test].DurationMs, b[test].DurationMs) >= measurableMs {
			ratios = append(ratios, logRatio(a[test], b[test]))
		}
	}
	if len(ratios) < enoughTests {
		return pace{noise: math.Log(1.9)}
	}
	shift := model.Percentile(ratios, 0.5)
	for i, ratio := range ratios {
		ratios[i] = math.Abs(ratio - shift)
	}
	return pace{shift, max(math.Log(leastChangeRatio), sigmas*madToSigma*model.Percentile(ratios, 0.5))}
}

func (p pace) mostSlower() bool { return p.shift >= math.Log(leastChangeRatio) }

// judge gives Slower, Faster or "".
func (p pace) judge(a, b *history.Stored) string {
	switch {
	case !measured(a) || !measured(b):
		return ""
	case p.slowed(a, b):
		return Slower
	case pace{-p.shift, p.noise}.slowed(b, a):
		return Faster
	}
	return ""
}

// slowed needs a marked rise, which stands out from the other tests' or is shared by most of them.
func (p pace) slowed(a, b *history.Stored) bool {
	ratio := logRatio(a, b)
	marked := b.DurationMs-a.DurationMs >= leastChangeMs && ratio >= math.Log(leastChangeRatio)
	return marked && (ratio-p.shift >= p.noise || p.mostSlower())
}
