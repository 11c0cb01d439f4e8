package detect_test

import (
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/gen/sample"
)

// simulation is a planned history, the timeline that it gave, and what of the plan showed in it.
type simulation struct {
	plan     *sample.Plan
	trial    *trial
	timeline *history.Timeline
}

func simulate(shape sample.Shape) simulation { return play(shape.Plan()) }

func play(plan *sample.Plan) simulation {
	t := &trial{rows: make([][]row, len(plan.Tests))}
	for i := range plan.Runs {
		run := &model.Run{StartedAt: plan.Runs[i].StartedAt.UnixMilli(), DurationMs: drawnRunMs}
		run.Git = plan.Runs[i].Git
		t.add(run, plan.Results(i))
	}
	return simulation{plan, t, t.timeline(len(t.runs))}
}

// truth is whether a test belongs on a list.
type truth int

const (
	innocent truth = iota
	faint          // it has the fault, which barely showed: fair to list or not
	evident
)

const evidentShowings = 3

func byShowings(n int) truth {
	if n >= evidentShowings {
		return evident
	}
	return faint
}

// showings gives the runs, outages aside, in which a test's result meets a condition.
func (s simulation) showings(test int, holds func(*sample.Run, model.Outcome) bool) []int {
	var runs []int
	for row, to := s.timeline.Rows(test); row < to; row++ {
		run := &s.plan.Runs[s.timeline.Run[row]]
		if run.Outage == 0 && holds(run, s.timeline.Outcome[row]) {
			runs = append(runs, int(s.timeline.Run[row]))
		}
	}
	return runs
}

func (s simulation) flaky(test int) truth {
	planned := &s.plan.Tests[test]
	if planned.FlakeRate == 0 {
		return innocent
	}
	if !planned.Life.Holds(&s.plan.Runs[len(s.plan.Runs)-1]) {
		return faint // deleted, which an outage may hide
	}
	return byShowings(len(s.showings(test, func(run *sample.Run, o model.Outcome) bool {
		return o == model.Flaky || o.Failing() && !s.plan.Broken(test, run)
	})))
}

// broken also gives the runs that count as its start: the first of the
// breaking commit and, if outages hid that, those up to the first that showed it.
func (s simulation) broken(test int) (fact truth, from, to int) {
	planned := &s.plan.Tests[test]
	last := &s.plan.Runs[len(s.plan.Runs)-1]
	at := slices.IndexFunc(planned.Breakages, func(span sample.Span) bool { return span.Holds(last) })
	if at < 0 || planned.Skipped || !planned.Life.Holds(last) {
		if last.Outage > 0 && (len(planned.Breakages) > 0 || s.outageLasts()) {
			return faint, 0, 0 // the outage may hide its fix, or has itself become a breakage
		}
		return innocent, 0, 0
	}
	failures := s.showings(test, func(run *sample.Run, _ model.Outcome) bool {
		return run.Branch == sample.MainBranch && planned.Breakages[at].Holds(run)
	})
	if len(failures) == 0 {
		return faint, 0, 0
	}
	return evident, planned.Breakages[at].From, failures[0]
}

// outageLasts reports whether the main line's last two runs were outages.
func (s simulation) outageLasts() bool {
	outages := 0
	for _, run := range slices.Backward(s.plan.Runs) {
		if run.Branch != sample.MainBranch {
			continue
		}
		if run.Outage == 0 {
			break
		}
		outages++
	}
	return outages >= 2
}

// label gives what a failure in the last run, which is on the main line, must be called. Any will do for a flake.
func (s simulation) label(test int) (label detect.Label, decided bool) {
	last := len(s.plan.Runs) - 1
	fact, _, first := s.broken(test)
	if fact != evident || s.plan.Runs[last].Outage > 0 {
		return 0, false
	}
	if first < last {
		return detect.LabelBroken, true
	}
	return detect.LabelNew, true
}

func (s simulation) slower(test int) truth {
	planned := &s.plan.Tests[test]
	if planned.SlowBy <= 1 && s.plan.Mix.MachineChange > 1 {
		return faint // it did get slower, and is listed with all the others as one cause
	}
	if planned.SlowBy <= 1 || !planned.Life.Holds(&s.plan.Runs[len(s.plan.Runs)-1]) {
		return innocent
	}
	passes := s.showings(test, func(run *sample.Run, o model.Outcome) bool {
		return run.Branch == sample.MainBranch && o.Passing()
	})
	fast, _ := slices.BinarySearch(passes, planned.SlowSince)
	const leastRiseMs = 5
	if planned.MedianMs*(planned.SlowBy-1) < leastRiseMs {
		return faint
	}
	return byShowings(min(fast, len(passes)-fast))
}

// lists are the answers of one method.
type lists struct {
	flaky, slower map[int]bool
	broken        map[int]int // the first failing run
	// sudden are the broken tests that are marked as perhaps an outage's.
	sudden map[int]bool
	labels map[int]detect.Label // of the last run's failures
}

func newLists() lists {
	return lists{map[int]bool{}, map[int]bool{}, map[int]int{}, map[int]bool{}, map[int]detect.Label{}}
}

func (s simulation) detected() lists {
	found := newLists()
	analysis := analyze(s.timeline)
	for _, flake := range must(analysis.Flaky(s.trial.read)) {
		found.flaky[flake.Test] = true
	}
	for _, breakage := range must(analysis.Breakages(sample.MainBranch, s.trial.read)) {
		if breakage.State.Open() {
			found.broken[breakage.Test] = breakage.FirstFailing
			found.sudden[breakage.Test] = breakage.Sudden
		}
	}
	for _, slowdown := range analysis.Slower(sample.MainBranch) {
		found.slower[slowdown.Test] = true
	}
	for test, finding := range s.trial.labels(analysis, len(s.plan.Runs)-1) {
		found.labels[test] = finding.Label
	}
	return found
}

// naive is the baseline. Flaky: it both passed and failed an attempt. Broken:
// its last result on main is a failure. Slower: its last 5 passes on main
// average 1.3 times the earlier ones.
func (s simulation) naive() lists {
	found := newLists()
	t := s.timeline
	for test := range t.Tests() {
		passed, failed := false, false
		since := model.Unknown
		var durations []int32
		for row, to := t.Rows(test); row < to; row++ {
			outcome := t.Outcome[row]
			passed = passed || outcome.Passing()
			failed = failed || outcome.Failing() || outcome == model.Flaky
			switch {
			case t.Runs[t.Run[row]].Branch != sample.MainBranch:
			case outcome.Passing():
				since = model.Unknown
				durations = append(durations, t.Duration[row])
			case outcome.Failing() && since == model.Unknown:
				since = int(t.Run[row])
			}
		}
		found.flaky[test] = passed && failed
		if since != model.Unknown {
			found.broken[test] = since
		}
		if since != model.Unknown && since < len(t.Runs)-1 {
			found.labels[test] = detect.LabelBroken
		}
		recent := len(durations) - 5
		found.slower[test] = recent > 0 && mean(durations[recent:]) >= 1.3*mean(durations[:recent])
	}
	return found
}

func mean(values []int32) float64 {
	sum := 0.0
	for _, value := range values {
		sum += float64(value)
	}
	return sum / float64(len(values))
}
