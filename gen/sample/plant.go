package sample

import (
	"math/rand/v2"
	"slices"
)

func (p *Plan) plantInRuns(dice *rand.Rand) {
	mix := &p.Mix
	latest := map[string]*Run{}
	outageEnd := 0
	for i := range p.Runs {
		run := &p.Runs[i]
		throw := dice.Float64()
		if throw < mix.Outages && i >= outageEnd {
			outageEnd = i + max(mix.OutageRuns, 1)
		}
		finalOutage := mix.EndsInOutage && i == len(p.Runs)-1
		switch {
		case i < outageEnd || finalOutage:
			run.Outage = 0.9 + 0.1*dice.Float64()
		case throw < mix.Outages+mix.PartialOutages:
			run.Outage = between(dice, 0.1, 0.7)
		}
		if dice.Float64() < mix.SlowRuns {
			run.Pace *= between(dice, 1.5, 3)
		}
		if mix.MachineChange > 0 && 3*i >= 2*len(p.Runs) {
			run.Pace *= mix.MachineChange
		}
		if run.Branch != MainBranch {
			run.Breaks = p.brokenByPullRequest(dice, latest[run.Branch], run)
			latest[run.Branch] = run
		}
	}
}

// brokenByPullRequest keeps a branch's failures until one of its commits fixes them.
func (p *Plan) brokenByPullRequest(dice *rand.Rand, previous, run *Run) []int {
	const fixing = 0.4
	chance := p.Mix.FailingPullRequests
	switch {
	case previous == nil:
	case previous.Commit == run.Commit:
		return previous.Breaks
	case previous.Breaks != nil && dice.Float64() >= fixing:
		return previous.Breaks
	case previous.Breaks != nil:
		return nil
	default:
		chance /= 5
	}
	if dice.Float64() >= chance {
		return nil
	}
	tests := make([]int, 1+dice.IntN(4))
	for i := range tests {
		tests[i] = dice.IntN(len(p.Tests))
	}
	return tests
}

func (p *Plan) plantInTests(dice *rand.Rand) {
	mix := &p.Mix
	commits := p.MainCommits()
	// A lasting fault needs a few commits before it, or there is no change to find.
	const settledCommits = 4
	recent := commits[min(settledCommits, len(commits)-1):]
	if mix.Recent > 0 {
		recent = recent[max(0, len(recent)-mix.Recent):]
	}
	for i := range p.Tests {
		test := &p.Tests[i]
		throw := dice.Float64()
		switch {
		case throw < mix.Churn/2:
			test.Life.From = pick(dice, commits)
		case throw < mix.Churn:
			test.Life.To = pick(dice, commits) + 1
		}
		if dice.Float64() < mix.Flaky {
			test.FlakeRate = between(dice, 0.02, 0.4)
		}
		if dice.Float64() < mix.Slowdowns {
			test.SlowSince = pick(dice, recent)
			test.SlowBy = between(dice, 1.5, 8)
		}
	}
	for range int(mix.Breakages * float64(len(p.Tests))) {
		span := Span{pick(dice, recent), never}
		if dice.Float64() >= mix.Unfixed {
			from := dice.IntN(len(commits))
			span.From = commits[from]
			to := from + int(between(dice, 1, float64(max(mix.LongestBreakage, 1)+1)))
			if to < len(commits) {
				span.To = commits[to]
			}
		}
		test := &p.Tests[dice.IntN(len(p.Tests))]
		touches := func(s Span) bool { return s.From <= span.To && span.From <= s.To }
		if !slices.ContainsFunc(test.Breakages, touches) {
			test.Breakages = append(test.Breakages, span)
		}
	}
}
