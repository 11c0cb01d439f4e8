package sample

import (
	"math/rand/v2"
	"slices"
)

// plantWideFaults plants what strikes many tests at once, or sets some tests apart for good.
// It throws dice only for what the mix asks, so other mixes keep their histories.
func (p *Plan) plantWideFaults(dice *rand.Rand) {
	mix := &p.Mix
	commits := p.MainCommits()
	ago := func(n int) int { return commits[max(len(commits)-1-n, 0)] }

	const survivors = 2
	fix := ago(0)
	start := ago(mix.WideBreakageCommits)
	for i, test := range p.someTests(dice, mix.WideBreakage) {
		p.Tests[test].Breakages = []Span{{start, fix}}
		if i < survivors {
			p.Tests[test].Breakages[0].To = never
		}
	}
	for _, test := range p.someTests(dice, mix.NeverPassing) {
		p.Tests[test].Breakages = []Span{{0, never}}
	}
	for _, test := range p.someTests(dice, mix.SuiteChange) {
		p.Tests[test].SlowSince = ago(len(commits) / 5)
		p.Tests[test].SlowBy = mix.SuiteChangeBy
	}
	for _, test := range p.someTests(dice, mix.HardwareBound) {
		p.Tests[test].OtherHardwareBy = between(dice, 1.5, 4)
	}
	for _, test := range p.someTests(dice, mix.OwnFlakeErrors) {
		p.Tests[test].FlakeError = "Error: socket hang up after {n}ms"
	}
	if mix.HardwareBound > 0 {
		p.mixHardware(dice)
	}
	p.breakInPullRequests(dice, p.someTests(dice, mix.Fragile))
}

func (p *Plan) someTests(dice *rand.Rand, share float64) []int {
	if share == 0 {
		return nil
	}
	return dice.Perm(len(p.Tests))[:int(share*float64(len(p.Tests)))]
}

// mixHardware moves between two kinds of machine, staying on each for four runs on average.
func (p *Plan) mixHardware(dice *rand.Rand) {
	other := false
	for i := range p.Runs {
		if dice.IntN(4) == 0 {
			other = !other
		}
		p.Runs[i].OtherHardware = other
	}
}

// breakInPullRequests makes a fifth of the pull requests break each test at first, and fix it with a later commit.
func (p *Plan) breakInPullRequests(dice *rand.Rand, tests []int) {
	var branches [][]*Run
	index := map[string]int{}
	for i := range p.Runs {
		run := &p.Runs[i]
		if run.Branch == MainBranch {
			continue
		}
		if _, ok := index[run.Branch]; !ok {
			index[run.Branch] = len(branches)
			branches = append(branches, nil)
		}
		branches[index[run.Branch]] = append(branches[index[run.Branch]], run)
	}
	for _, test := range tests {
		for _, runs := range branches {
			fix := slices.IndexFunc(runs, func(run *Run) bool { return run.Commit != runs[0].Commit })
			if fix < 0 || dice.IntN(5) > 0 {
				continue
			}
			for _, run := range runs[:fix] {
				run.Breaks = append(slices.Clip(run.Breaks), test)
			}
		}
	}
}
