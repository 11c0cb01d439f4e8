// Package sample makes seeded test histories with planted faults, for the
// demo, the benchmarks and the measurement of triage.
//
// A Shape gives a Plan: its runs, its tests and what is wrong with each. The
// plan is the ground truth, and any run's results follow from it alone.
package sample

import (
	"iter"
	"time"

	"github.com/testlore/testlore/app/model"
)

// Shape describes a history. Equal shapes give equal histories.
type Shape struct {
	Runs, Tests int
	Seed        uint64
	End         time.Time // the start of the last run; zero is 1 January 2026
	Stream      string    // empty is "tests"
	Mix         *Mix      // nil is Typical(Runs)
}

// Mix says how a project works and what goes wrong in it. Shares are 0 to 1.
type Mix struct {
	Retries             int     // further attempts after a failure
	PullRequests        float64 // share of runs
	FailingPullRequests float64 // share of their branches that break a few tests
	Reruns              float64 // share of runs that test their branch's last commit again
	Churn               float64 // share of tests that arrive late or leave early
	Skipped             float64 // share of tests

	Flaky           float64 // share of tests; each fails 2 to 40% of its attempts
	Breakages       float64 // per test, on the main line
	LongestBreakage int     // in commits
	Unfixed         float64 // share of breakages
	Slowdowns       float64 // share of tests; each by 1.5 to 8 times
	Recent          int     // unfixed breakages and slowdowns begin in this many last commits; 0 for anywhere

	// WideBreakage is the share of tests that break WideBreakageCommits before the last commit, which fixes all but two.
	WideBreakage        float64
	WideBreakageCommits int
	NeverPassing        float64  // share of tests
	Fragile             float64  // share of tests that pull requests often break and then fix
	OwnFlakeErrors      float64  // share of tests that flake with another error than they break with
	Errors              []string // the tests' messages, in turn; nil for stock ones

	Outages        float64 // share of runs from which 90 to 100% of tests fail
	OutageRuns     int     // for how long; 0 is one run
	PartialOutages float64 // share of runs in which 10 to 70% fail
	EndsInOutage   bool

	MedianMs      float64 // of the tests' log-normal durations
	Noise         float64 // standard deviation of the log of a test's duration
	Spikes        float64 // share of results that take 2 to 10 times as long
	SlowRuns      float64 // share of runs in which everything takes 1.5 to 3 times as long
	MachineChange float64 // what all durations are multiplied by in the last third; 0 for none
	// SuiteChange is the share of tests whose durations one commit multiplies by SuiteChangeBy.
	SuiteChange, SuiteChangeBy float64
	// HardwareBound is the share of tests that take 1.5 to 4 times as long on the machines of half the runs.
	HardwareBound float64
}

// Typical is a busy project in which about 1% of results fail.
func Typical(runs int) *Mix {
	return &Mix{
		Retries: 1, PullRequests: 0.3, FailingPullRequests: 0.3, Reruns: 0.05, Churn: 0.1, Skipped: 0.01,
		Flaky: 0.05, Breakages: 0.0005 * float64(runs), LongestBreakage: 25, Unfixed: min(0.1, 8/float64(runs)),
		Slowdowns: 0.01, Recent: 60, Outages: 0.004, MedianMs: 150, Noise: 0.15, SlowRuns: 0.02,
	}
}

// Records gives the history's runs, oldest first.
func (s Shape) Records() iter.Seq[*model.Record] { return s.Plan().Records() }
