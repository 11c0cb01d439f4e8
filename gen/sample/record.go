package sample

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

const (
	workers   = 4
	timeoutMs = 30000
)

// Records gives the runs, oldest first.
func (p *Plan) Records() iter.Seq[*model.Record] {
	return func(yield func(*model.Record) bool) {
		for i := range p.Runs {
			if !yield(p.Record(i)) {
				return
			}
		}
	}
}

// Record gives one run.
func (p *Plan) Record(index int) *model.Record {
	run := &p.Runs[index]
	record := &model.Record{KeySource: model.KeyOwn, Results: make([]model.Result, 0, len(p.Tests))}
	record.Label = model.Label{
		Key: fmt.Sprintf("%s-%d", p.Stream, index+1), Stream: p.Stream,
		Name: fmt.Sprintf("%s #%d", p.Stream, index+1), Git: run.Git,
	}
	busyMs := int64(0)
	for _, result := range p.Results(index) {
		record.Results = append(record.Results, result)
		busyMs += int64(result.DurationMs) * int64(result.AttemptCount)
	}
	job := model.Job{
		Tool: "vitest", Digest: model.HashID(record.Key, run.Commit, fmt.Sprint(p.Seed, len(p.Tests), p.Mix)),
		StartedAt: run.StartedAt.UnixMilli(), DurationMs: 1500 + busyMs*11/10/workers, Workers: workers,
	}
	if p.Browser {
		job.Tool = "playwright"
		job.Steps = steps(record.Results)
	}
	record.Jobs = []model.Job{job}
	return record
}

// Results gives a run's results, each with the index of its test.
func (p *Plan) Results(index int) iter.Seq2[int, model.Result] {
	return func(yield func(int, model.Result) bool) {
		run := &p.Runs[index]
		dice := rand.New(rand.NewPCG(p.Seed, uint64(index)+1))
		for i := range p.Tests {
			if p.Tests[i].Life.Holds(run) && !yield(i, p.result(dice, run, i)) {
				return
			}
		}
	}
}

// Broken reports whether the code that a run tests makes a test fail.
func (p *Plan) Broken(test int, run *Run) bool {
	return slices.Contains(run.Breaks, test) ||
		slices.ContainsFunc(p.Tests[test].Breakages, func(s Span) bool { return s.Holds(run) })
}

func (p *Plan) result(dice *rand.Rand, run *Run, index int) model.Result {
	test := &p.Tests[index]
	if test.Skipped {
		return model.Result{Test: &test.Test, Outcome: model.Skipped}
	}
	allowed := p.Mix.Retries + 1
	down := run.Outage > 0 && dice.Float64() < run.Outage
	failures, fixed := run.Flakes[index]
	broken := p.Broken(index, run)
	if down || broken {
		failures = allowed
	}
	leftToChance := !fixed && test.FlakeRate > 0
	for leftToChance && failures < allowed && dice.Float64() < test.FlakeRate {
		failures++
	}
	result := model.Result{Test: &test.Test, DurationMs: p.duration(dice, run, test)}
	result.AttemptCount = uint8(min(failures+1, allowed))
	if failures == 0 {
		return result
	}

	last := model.Attempt{Outcome: model.Failed, DurationMs: result.DurationMs}
	last.Message = fillIn(dice, p.errorOf(index, down, broken), index)
	if strings.HasPrefix(last.Message, timeoutMessage) {
		last.Outcome = model.TimedOut
		last.DurationMs = timeoutMs
	}
	line := 12 + index*17%140
	last.Stack = fmt.Sprintf("%s\n    at %s:%d:%d", last.Message, test.File, line, 5+index%30)
	result.Outcome = model.Flaky
	result.Attempts = slices.Repeat([]model.Attempt{last}, int(result.AttemptCount))
	final := &result.Attempts[len(result.Attempts)-1]
	if failures < allowed {
		*final = model.Attempt{DurationMs: result.DurationMs}
		return result
	}
	result.Outcome = last.Outcome
	result.DurationMs = last.DurationMs
	final.File = test.File
	final.Line = line
	return result
}

func (p *Plan) duration(dice *rand.Rand, run *Run, test *Test) int32 {
	ms := test.MedianMs * run.Pace * math.Exp(p.Mix.Noise*dice.NormFloat64())
	if test.SlowBy > 0 && run.Base >= test.SlowSince {
		ms *= test.SlowBy
	}
	if test.OtherHardwareBy > 0 && run.OtherHardware {
		ms *= test.OtherHardwareBy
	}
	if p.Mix.Spikes > 0 && dice.Float64() < p.Mix.Spikes {
		ms *= between(dice, 2, 10)
	}
	return int32(ms + 0.5)
}

// steps gives each test a few steps of each category, and a failed one half of them.
func steps(results []model.Result) model.Steps {
	most := [len(model.StepNames)]int{6, 9, 3, 5, 2, 2}
	counts := make(model.Steps, len(most))
	for _, result := range results {
		for category, limit := range most {
			n := (len(result.Test.Title) + category) % (limit + 1)
			if result.Outcome.Failing() {
				n /= 2
			}
			if result.Outcome != model.Skipped {
				counts[category] += n
			}
		}
	}
	return counts
}
