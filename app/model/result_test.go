package model_test

import (
	"testing"

	"github.com/testlore/testlore/app/model"
)

func TestRetry(t *testing.T) {
	for _, c := range []struct {
		attempts []model.Outcome
		want     model.Outcome
	}{
		{[]model.Outcome{model.Failed, model.Passed}, model.Flaky},
		{[]model.Outcome{model.TimedOut, model.Errored, model.Passed}, model.Flaky},
		{[]model.Outcome{model.Interrupted, model.Passed}, model.Passed},
		{[]model.Outcome{model.Failed, model.Interrupted, model.Passed}, model.Flaky},
		{[]model.Outcome{model.Flaky, model.Passed}, model.Flaky},
		{[]model.Outcome{model.Passed, model.Passed}, model.Passed},
		{[]model.Outcome{model.Passed, model.Failed}, model.Failed},
		{[]model.Outcome{model.Failed, model.TimedOut}, model.TimedOut},
	} {
		result := model.Result{Outcome: c.attempts[0], AttemptCount: 1}
		for _, outcome := range c.attempts[1:] {
			result = model.Retry(result, model.Result{Outcome: outcome, AttemptCount: 1})
		}
		if result.Outcome != c.want || len(result.Attempts) != len(c.attempts) || int(result.AttemptCount) != len(c.attempts) {
			t.Errorf("%v gives %+v, want %v with every attempt", c.attempts, result, c.want)
		}
	}
}

func TestRetryKeepsTheEarlierError(t *testing.T) {
	failed := model.Result{Outcome: model.Failed, DurationMs: 7}
	failed.SetError(&model.Error{Message: "refused", File: "cart.py", Line: 3})

	result := model.Retry(failed, model.Result{Outcome: model.Passed, DurationMs: 5})

	if result.ErrorText() != "refused" || result.Earlier()[0] != failed.Last() || result.Last().DurationMs != 5 {
		t.Errorf("got %+v", result)
	}
}

func TestAJobIsNeverGreenerThanItsRunner(t *testing.T) {
	green, red := model.Counts{Total: 2, Passed: 2}, model.Counts{Total: 2, Passed: 1, Failed: 1}
	for name, c := range map[string]struct {
		job    model.Job
		counts model.Counts
		want   model.Verdict
	}{
		"passes":                       {model.Job{ExitCode: new(0)}, green, model.VerdictPassed},
		"exit code without a failure":  {model.Job{ExitCode: new(3)}, green, model.VerdictFailed},
		"exit code over a verdict":     {model.Job{ExitCode: new(1), Verdict: model.VerdictPassed}, green, model.VerdictFailed},
		"failure despite exit code 0":  {model.Job{ExitCode: new(0)}, red, model.VerdictFailed},
		"error outside the tests":      {model.Job{Problem: "teardown"}, green, model.VerdictFailed},
		"interrupted":                  {model.Job{ExitCode: new(2), Verdict: model.VerdictStopped}, green, model.VerdictStopped},
		"stopped at the first failure": {model.Job{Verdict: model.VerdictStopped}, red, model.VerdictFailed},
		"no tests":                     {model.Job{}, model.Counts{}, ""},
	} {
		if got := c.job.VerdictWith(c.counts); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
