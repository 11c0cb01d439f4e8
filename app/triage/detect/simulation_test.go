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
	timeline *history.Timeline
}

func simulate(shape sample.Shape) simulation { return play(shape.Plan()) }

func play(plan *sample.Plan) simulation {
	type row struct {
		run, ms int32
		outcome model.Outcome
	}
	t := &history.Timeline{Start: []int32{0}}
	rows := make([][]row, len(plan.Tests))
	for i := range plan.Runs {
		var outcomes model.Histogram
		for test, result := range plan.Results(i) {
			rows[test] = append(rows[test], row{int32(i), result.DurationMs, result.Outcome})
			outcomes[result.Outcome]++
		}
		run := &model.Run{}
		run.Git, run.Counts = plan.Runs[i].Git, outcomes.Counts()
		t.Runs = append(t.Runs, run)
	}
	for _, test := range rows {
		for _, r := range test {
			t.Run, t.Outcome, t.Duration = append(t.Run, r.run), append(t.Outcome, r.outcome), append(t.Duration, r.ms)
		}
		t.Start = append(t.Start, int32(len(t.Run)))
	}
	return simulation{plan, t}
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
		if run := &s.plan.Runs[s.timeline.Run[row]]; run.Outage == 0 && holds(run, s.timeline.Outcome[row]) {
			runs = append(runs, int(s.timeline.Run[row]))
		}
	}
	return runs
}

func (s simulation) flaky(test int) truth {
	if s.plan.Tests[test].FlakeRate == 0 {
		return innocent
	}
	return byShowings(len(s.showings(test, func(run *sample.Run, o model.Outcome) bool {
		return o == model.Flaky || o.Failing() && !s.plan.Broken(test, run)
	})))
}

// broken also gives the runs that count as its start: the first of the
// breaking commit and, if outages hid that, those up to the first that showed it.
func (s simulation) broken(test int) (fact truth, from, to int) {
	planned, last := &s.plan.Tests[test], &s.plan.Runs[len(s.plan.Runs)-1]
	at := slices.IndexFunc(planned.Breakages, func(span sample.Span) bool { return span.Holds(last) })
	if at < 0 || planned.Skipped || !planned.Life.Holds(last) {
		if last.Outage > 0 && len(planned.Breakages) > 0 {
			return faint, 0, 0 // the outage may hide its fix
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

func (s simulation) slower(test int) truth {
	planned := &s.plan.Tests[test]
	if planned.SlowBy == 0 || !planned.Life.Holds(&s.plan.Runs[len(s.plan.Runs)-1]) {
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
}

func newLists() lists { return lists{map[int]bool{}, map[int]bool{}, map[int]int{}} }

func (s simulation) detected() lists {
	found, analysis := newLists(), detect.Analyze(s.timeline)
	for _, flake := range analysis.Flaky() {
		found.flaky[flake.Test] = true
	}
	broken, _ := analysis.Broken(sample.MainBranch)
	for _, breakage := range broken {
		found.broken[breakage.Test] = breakage.FirstFailing
	}
	for _, slowdown := range analysis.Slower(sample.MainBranch) {
		found.slower[slowdown.Test] = true
	}
	return found
}

// naive is the baseline. Flaky: it both passed and failed an attempt. Broken:
// its last result on main is a failure. Slower: its last 5 passes on main
// average 1.3 times the earlier ones.
func (s simulation) naive() lists {
	found, t := newLists(), s.timeline
	for test := range t.Tests() {
		passed, failed, since := false, false, model.Unknown
		var durations []int32
		for row, to := t.Rows(test); row < to; row++ {
			outcome := t.Outcome[row]
			passed, failed = passed || outcome.Passing(), failed || outcome.Failing() || outcome == model.Flaky
			switch {
			case t.Runs[t.Run[row]].Branch != sample.MainBranch:
			case outcome.Passing():
				since, durations = model.Unknown, append(durations, t.Duration[row])
			case outcome.Failing() && since == model.Unknown:
				since = int(t.Run[row])
			}
		}
		found.flaky[test] = passed && failed
		if since != model.Unknown {
			found.broken[test] = since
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
