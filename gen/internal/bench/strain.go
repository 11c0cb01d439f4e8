package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/sample"
)

// Histories that strain an add: one whose titles keep changing, and one in which everything fails with a long stack.
var (
	titlesSize = size{name: "1500x2000", runs: 1500, tests: 2000}
	stacksSize = size{name: "32x2000", runs: 32, tests: 2000}
)

// withNewTitles gives three tests in ten a title that no other run has.
func withNewTitles(record *model.Record) *model.Record {
	for i := range record.Results {
		if i%10 < 3 {
			test := *record.Results[i].Test
			test.Title += " for order " + model.HashID(record.Key, test.Title)
			record.Results[i].Test = &test
		}
	}
	return record
}

// withLongStacks fails every test, each with 80 frames of its own.
func withLongStacks(record *model.Record, dice *rand.Rand) *model.Record {
	const frames = 80
	for i := range record.Results {
		result := &record.Results[i]
		message := fmt.Sprintf("java.lang.IllegalStateException: order %d is not ready", dice.IntN(1e6))
		var stack strings.Builder
		stack.WriteString(message)
		for range frames {
			class := dice.IntN(400)
			fmt.Fprintf(&stack, "\n\tat com.example.shop.orders.Handler%d.handle%d(Handler%d.java:%d)",
				class, dice.IntN(20), class, dice.IntN(900))
		}
		*result = model.Result{Test: result.Test, Outcome: model.Failed, DurationMs: result.DurationMs, AttemptCount: 1}
		result.SetError(&model.Error{Message: message, Stack: stack.String()})
	}
	return record
}

// changingTitles sets the adds after a long history against the first ones, and against those with lasting titles.
func (b *bench) changingTitles(size) error {
	s := titlesSize
	plan := s.plan()
	changing := func(run int) *model.Record { return withNewTitles(plan.Record(run)) }
	first, err := b.addsAfter(1, changing)
	if err != nil {
		return err
	}
	lasting, err := b.addsAfter(s.runs, plan.Record)
	if err != nil {
		return err
	}
	late, err := b.addsAfter(s.runs, changing)
	if err != nil {
		return err
	}
	b.print(row{work: "The first adds, CPU time", size: s, value: first.CPUMs, unit: ms})
	b.print(row{work: "A late add with lasting titles, CPU time", size: s, value: lasting.CPUMs, unit: ms})
	b.print(row{work: "A late add with 30% new titles, CPU time", size: s, value: late.CPUMs, unit: ms})
	b.print(row{work: "The same, against the first", size: s, value: late.CPUMs / first.CPUMs, unit: times, atMost: 1.5})
	b.print(row{work: "The same, peak memory", size: s, value: late.PeakMB, unit: megabytes})
	return nil
}

// addsAfter imports some runs into a new site, and times adding those that follow.
func (b *bench) addsAfter(runs int, record func(run int) *model.Record) (usage, error) {
	site := b.scratch("site")
	if err := os.RemoveAll(site); err != nil {
		return usage{}, err
	}
	if err := writeZen(b.scratch("zen"), record, 0, runs); err != nil {
		return usage{}, err
	}
	if _, err := b.testlore(site, "add", "zen"); err != nil {
		return usage{}, err
	}
	next := runs - 1
	return repeat(b.repeats, func() (usage, error) {
		next++
		return b.addJUnit(site, record(next))
	})
}

// longStacks measures the memory that a history's error text costs later commands.
func (b *bench) longStacks(size) error {
	s := stacksSize
	site := b.scratch("site")
	plan := sample.Shape{Runs: s.runs + spareRuns, Tests: s.tests, Seed: 1, Mix: &sample.Mix{MedianMs: 150}}.Plan()
	dice := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // seeded, so that runs compare
	var peaks []float64
	for run := range s.runs {
		used, err := b.addJUnit(site, withLongStacks(plan.Record(run), dice))
		if err != nil {
			return err
		}
		peaks = append(peaks, used.PeakMB)
	}
	errors, err := b.testlore(site, "errors")
	if err != nil {
		return err
	}
	small := plan.Record(s.runs)
	small.Results = small.Results[:1]
	add, err := b.addJUnit(site, small)
	if err != nil {
		return err
	}
	b.print(row{work: "Adding the long stacks, peak memory", size: s, value: slices.Max(peaks), unit: megabytes})
	b.print(row{work: "A one-test add after them", size: s, value: add.Ms, unit: ms})
	b.print(row{work: "The same, peak memory", size: s, value: add.PeakMB, unit: megabytes, atMost: 150})
	b.print(row{work: "`errors` there", size: s, value: errors.Ms, unit: ms})
	b.print(row{work: "The same, peak memory", size: s, value: errors.PeakMB, unit: megabytes, atMost: 300})
	return nil
}
