package sample

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/testlore/testlore/app/model"
)

// MainBranch is the main line of every sample.
const MainBranch = "main"

const never = math.MaxInt

// Plan is a history before its dice are thrown.
type Plan struct {
	Seed    uint64
	Stream  string
	Mix     Mix
	Runs    []Run
	Tests   []Test
	Browser bool // the tests drive a browser, so runs count steps
}

// Run is a planned run.
type Run struct {
	model.Git
	StartedAt time.Time
	// Base places its code on the main line: it is the first run of the main
	// commit that it tests or branches from. Spans are in these terms.
	Base   int
	Breaks []int       // tests that its pull request breaks
	Outage float64     // share of tests that fail for no fault of theirs
	Pace   float64     // what every duration is multiplied by
	Flakes map[int]int // by test: the attempts that it fails, where that is not left to chance

	OtherHardware bool
}

// Span is the code from one Base up to another.
type Span struct{ From, To int }

// Holds reports whether a run tests that code.
func (s Span) Holds(run *Run) bool { return s.From <= run.Base && run.Base < s.To }

// Test is a planned test.
type Test struct {
	model.Test
	Life      Span
	Skipped   bool
	MedianMs  float64
	FlakeRate float64 // share of attempts
	Breakages []Span
	SlowSince int
	SlowBy    float64 // 0 if it never gets slower
	Error     string  // why it fails; empty for a stock message

	FlakeError      string  // why it flakes, if that differs
	OtherHardwareBy float64 // what its duration is multiplied by on other hardware; 0 for no change
}

// Plan lays out the history.
func (s Shape) Plan() *Plan {
	p := &Plan{Seed: s.Seed, Stream: cmp.Or(s.Stream, "tests"), Mix: *cmp.Or(s.Mix, Typical(s.Runs))}
	end := s.End
	if end.IsZero() {
		end = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	dice := rand.New(rand.NewPCG(s.Seed, 0))
	const longestHistory = 2 * 365 * 24 * time.Hour
	p.planRuns(dice, s.Runs, end, min(4*time.Hour, longestHistory/time.Duration(max(s.Runs, 1))))
	p.planTests(dice, catalogue(s.Tests))
	if s.Runs > 0 && s.Tests > 0 {
		p.plantInRuns(dice)
		p.plantInTests(dice)
		p.plantWideFaults(dice)
	}
	return p
}

// planRuns interleaves the main line with a few open pull requests. The first run and the last are on main.
func (p *Plan) planRuns(dice *rand.Rand, runs int, end time.Time, gap time.Duration) {
	const mostOpen = 3
	var main Run
	var open []Run // the latest run of each pull request
	for i := range runs {
		head := &main
		fresh := i == 0 || dice.Float64() >= p.Mix.Reruns
		inner := 0 < i && i < runs-1
		onPullRequest := inner && dice.Float64() < p.Mix.PullRequests
		switch {
		case onPullRequest && (len(open) == 0 || dice.IntN(5) < 2):
			open = append(open[max(0, len(open)-mostOpen+1):], newPullRequest(dice, 400+i, main.Base))
			head = &open[len(open)-1]
			fresh = true
		case onPullRequest:
			head = &open[dice.IntN(len(open))]
		case fresh:
			main.Branch = MainBranch
			main.Base = i
		}
		if fresh {
			head.Commit = fmt.Sprintf("%016x%016x%08x", dice.Uint64(), dice.Uint64(), dice.Uint32())
			head.Message = fmt.Sprintf(pick(dice, commitMessages), pick(dice, areas).name)
		}
		head.Repository = DemoRepository
		head.Dirty = model.DirtyNo
		head.Pace = math.Exp(0.03 * dice.NormFloat64())
		ago := gap * time.Duration(runs-1-i)
		if ago > 0 {
			ago += time.Duration(dice.Int64N(int64(gap) * 3 / 4))
		}
		head.StartedAt = end.Add(-ago).Truncate(time.Millisecond)
		p.Runs = append(p.Runs, *head)
	}
}

func newPullRequest(dice *rand.Rand, number, base int) Run {
	run := Run{Base: base}
	run.Branch = fmt.Sprintf("%s-%s-%d", pick(dice, areas).name, pick(dice, topics), number)
	run.PullRequest = fmt.Sprint(number)
	return run
}

func (p *Plan) planTests(dice *rand.Rand, tests []model.Test) {
	p.Tests = make([]Test, len(tests))
	for i, test := range tests {
		p.Tests[i] = Test{
			Test: test, Life: Span{0, never}, Skipped: dice.Float64() < p.Mix.Skipped,
			MedianMs: p.Mix.MedianMs * math.Exp(dice.NormFloat64()),
		}
	}
}

// MainCommits gives the first run of each commit on the main line.
func (p *Plan) MainCommits() []int {
	var commits []int
	for i := range p.Runs {
		if p.Runs[i].Base == i {
			commits = append(commits, i)
		}
	}
	return commits
}

func pick[T any](dice *rand.Rand, choices []T) T { return choices[dice.IntN(len(choices))] }

// between draws a value whose log is uniform, so that mild faults are as common as gross ones.
func between(dice *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, dice.Float64())
}
