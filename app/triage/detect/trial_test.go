package detect_test

import (
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage/detect"
)

// trial is one stream's results in memory, simulated or real.
type trial struct {
	runs     []*model.Run
	rows     [][]row // by test
	failures map[detect.Place]model.Result
}

type row struct {
	run, ms int32
	outcome model.Outcome
}

// add appends a run. Its results come with the index of their test.
func (t *trial) add(run *model.Run, results func(yield func(int, model.Result) bool)) {
	if t.failures == nil {
		t.failures = map[detect.Place]model.Result{}
	}
	var outcomes model.Histogram
	for test, result := range results {
		for test >= len(t.rows) {
			t.rows = append(t.rows, nil)
		}
		t.rows[test] = append(t.rows[test], row{int32(len(t.runs)), result.DurationMs, result.Outcome})
		outcomes[result.Outcome]++
		if result.Outcome != model.Passed && result.Outcome != model.Skipped {
			t.failures[detect.Place{Test: test, Run: len(t.runs)}] = result
		}
	}
	run.Counts = outcomes.Counts()
	run.Jobs = make([]model.Job, 1)
	t.runs = append(t.runs, run)
}

// timeline holds the first runs.
func (t *trial) timeline(runs int) *history.Timeline {
	timeline := &history.Timeline{Runs: t.runs[:runs], Start: []int32{0}}
	for _, rows := range t.rows {
		for _, r := range rows {
			if int(r.run) < runs {
				timeline.Run = append(timeline.Run, r.run)
				timeline.Outcome = append(timeline.Outcome, r.outcome)
				timeline.Duration = append(timeline.Duration, r.ms)
			}
		}
		timeline.Start = append(timeline.Start, int32(len(timeline.Run)))
	}
	return timeline
}

func (t *trial) read(places []detect.Place) (failures []detect.Failure, _ error) {
	for _, place := range places {
		result := t.failures[place]
		failures = append(failures, detect.FailureOf(&result, detect.Signature))
	}
	return failures, nil
}

// labels judges the failures of a run, by test.
func (t *trial) labels(a *detect.Analysis, run int) map[int]detect.Finding {
	var results []detect.Result
	for test := range t.rows {
		result, ok := t.failures[detect.Place{Test: test, Run: run}]
		if ok && result.Outcome.Failing() {
			results = append(results, detect.Result{Test: test, Failure: detect.FailureOf(&result, detect.Signature)})
		}
	}
	findings := map[int]detect.Finding{}
	for i, finding := range must(a.Labels(run, results, t.read)) {
		findings[results[i].Test] = finding
	}
	return findings
}

// after gives a test's results in the runs after one.
func (t *trial) after(test, run int) []row {
	at := slices.IndexFunc(t.rows[test], func(r row) bool { return int(r.run) > run })
	if at < 0 {
		return nil
	}
	return t.rows[test][at:]
}
