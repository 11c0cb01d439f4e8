package detect_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/testlore/testlore/gen/sample"
)

var (
	firstSeed = flag.Uint64("seed", 1, "first seed of the simulations")
	effort    = flag.Int("effort", 1, "multiplies the number of simulated histories")
)

// scenario is a way to vary the standard simulation.
type scenario struct {
	name        string
	runs, tests int
	vary        func(*sample.Mix)
}

func standardMix() *sample.Mix {
	return &sample.Mix{
		PullRequests: 0.3, FailingPullRequests: 0.3, Reruns: 0.1,
		Flaky: 0.05, Breakages: 0.08, LongestBreakage: 30, Unfixed: 0.4, Slowdowns: 0.03,
		Outages: 0.02, MedianMs: 150, Noise: 0.15, SlowRuns: 0.04,
	}
}

var scenarios = []scenario{
	{"standard", 200, 500, func(*sample.Mix) {}},
	{"with retries", 200, 500, func(m *sample.Mix) { m.Retries = 2 }},
	{"30 runs", 30, 200, func(*sample.Mix) {}},
	{"2,000 runs", 2000, 200, func(*sample.Mix) {}},
	{"50 tests", 100, 50, func(*sample.Mix) {}},
	{"5,000 tests", 200, 5000, func(*sample.Mix) {}},
	{"main only, no reruns", 100, 500, func(m *sample.Mix) { m.PullRequests, m.Reruns = 0, 0 }},
	{"70% pull requests", 200, 500, func(m *sample.Mix) { m.PullRequests = 0.7 }},
	{"commits tested 3 times", 200, 500, func(m *sample.Mix) { m.Reruns = 0.67 }},
	{"breakages of 1 or 2 commits", 200, 500, func(m *sample.Mix) {
		m.LongestBreakage = 2
		m.Breakages = 0.2
		m.Unfixed = 0.15
	}},
	{"one breakage per test", 200, 500, func(m *sample.Mix) { m.Breakages, m.Unfixed = 1, 0.03 }},
	{"faults in the last 5 commits", 200, 500, func(m *sample.Mix) { m.Recent = 5 }},
	{"30% flaky tests", 200, 500, func(m *sample.Mix) { m.Flaky = 0.3 }},
	{"30% flaky tests, with errors of their own", 200, 500, func(m *sample.Mix) { m.Flaky, m.OwnFlakeErrors = 0.3, 1 }},
	{"ends in an outage", 200, 500, func(m *sample.Mix) { m.EndsInOutage = true }},
	{"outages of 8 runs", 200, 500, func(m *sample.Mix) { m.Outages, m.OutageRuns = 0.01, 8 }},
	{"50 tests, every pull request fails", 200, 50, func(m *sample.Mix) {
		m.PullRequests = 0.6
		m.FailingPullRequests = 1
	}},
	{"30 runs, 70% pull requests", 30, 200, func(m *sample.Mix) { m.PullRequests = 0.7 }},
	{"partial outages", 200, 500, func(m *sample.Mix) { m.PartialOutages = 0.03 }},
	{"30% break, and a fix leaves two", 60, 100, func(m *sample.Mix) { m.WideBreakage, m.WideBreakageCommits = 0.3, 3 }},
	{"85% break, and a fix leaves two", 60, 20, func(m *sample.Mix) { m.WideBreakage, m.WideBreakageCommits = 0.85, 6 }},
	{"pull requests often break 10% of tests", 200, 500, func(m *sample.Mix) { m.Fragile = 0.1 }},
	{"30% never pass", 100, 500, func(m *sample.Mix) { m.NeverPassing = 0.3 }},
	{"machine twice as slow, tests come and go", 200, 500, func(m *sample.Mix) { m.MachineChange, m.Churn = 2, 0.4 }},
	{"75% get 5 times slower", 100, 200, func(m *sample.Mix) { m.SuiteChange, m.SuiteChangeBy = 0.75, 5 }},
	{"75% get 5 times faster", 100, 200, func(m *sample.Mix) { m.SuiteChange, m.SuiteChangeBy = 0.75, 0.2 }},
	{"10% are slower on half the machines", 200, 500, func(m *sample.Mix) { m.HardwareBound = 0.1 }},
	{"median test of 3 ms", 200, 500, func(m *sample.Mix) { m.MedianMs = 3 }},
	{"3% duration spikes", 200, 500, func(m *sample.Mix) { m.Spikes = 0.03 }},
	{"30% noise", 200, 500, func(m *sample.Mix) { m.Noise = 0.3 }},
}

// lowerFloors are for the figures that the evidence cannot bring up to target. docs/triage.md says why.
var lowerFloors = map[string]float64{
	"30% flaky tests: first commit":                      0.95,
	"30 runs: flaky recall":                              0.94,
	"30 runs, 70% pull requests: flaky recall":           0.87,
	"30 runs, 70% pull requests: slower recall":          0.90,
	"85% break, and a fix leaves two: flaky recall":      0.92,
	"10% are slower on half the machines: slower recall": 0.92,
}

func floorOf(scenario, figure string) float64 {
	lower, ok := lowerFloors[scenario+": "+figure]
	switch {
	case ok:
		return lower
	case figure == "first commit":
		return 0.98 // the target is 99%, which a few hundred breakages measure only to a point
	}
	return 0.95
}

// figures are shares by name.
type figures map[string]*share

type share struct{ hits, of int }

var figureNames = []string{
	"flaky precision", "flaky recall", "broken precision", "broken recall", "first commit", "label",
	"slower precision", "slower recall",
}

func (f figures) add(name string, hit bool) {
	if f[name] == nil {
		f[name] = &share{}
	}
	f[name].of++
	if hit {
		f[name].hits++
	}
}

func (f figures) addVerdict(list string, listed bool, fact truth) {
	if listed {
		f.add(list+" precision", fact != innocent)
	}
	if fact == evident {
		f.add(list+" recall", listed)
	}
}

func (f figures) score(s simulation, found lists) {
	for test := range s.plan.Tests {
		f.addVerdict("flaky", found.flaky[test], s.flaky(test))
		f.addVerdict("slower", found.slower[test], s.slower(test))
		fact, from, to := s.broken(test)
		since, listed := found.broken[test]
		if fact != innocent || !found.sudden[test] {
			f.addVerdict("broken", listed, fact)
		}
		label, decided := s.label(test)
		if decided {
			f.add("label", found.labels[test] == label)
		}
		if listed && fact == evident {
			f.add("first commit", from <= since && s.plan.Runs[since].Base <= to)
		}
	}
}

func (s *share) rate() float64 { return float64(s.hits) / float64(s.of) }

func (f figures) row(name string) string {
	row := fmt.Appendf(nil, "| %s |", name)
	for _, figure := range figureNames {
		if f[figure] == nil {
			row = append(row, " |"...)
			continue
		}
		row = fmt.Appendf(row, " %.1f |", 100*f[figure].rate())
	}
	return string(row)
}

// TestQuality logs the rows of the table in docs/triage.md.
func TestQuality(t *testing.T) {
	const resultsPerScenario = 1_500_000
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			mix := standardMix()
			s.vary(mix)
			ours, naive := figures{}, figures{}
			for seed := range uint64(*effort * resultsPerScenario / (max(s.runs, 100) * s.tests)) {
				simulated := simulate(sample.Shape{Runs: s.runs, Tests: s.tests, Seed: *firstSeed + seed, Mix: mix})
				ours.score(simulated, simulated.detected())
				naive.score(simulated, simulated.naive())
			}
			t.Log(ours.row(s.name))
			t.Log(naive.row(s.name + ", naive rules"))
			for _, name := range figureNames {
				floor := floorOf(s.name, name)
				got := ours[name]
				if got != nil && got.rate() < floor {
					t.Errorf("%s is %d of %d, below %.0f%%", name, got.hits, got.of, 100*floor)
				}
			}
		})
	}
}
