package archive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// A reader sets a job's verdict only for what its results do not show. A job that is
// failed by its results alone keeps an empty verdict, so that they can be excused.

// fail records an error outside any test. The job's first problem is kept.
func (r *Report) fail(problem string) {
	job := r.Job()
	job.Verdict = cmp.Or(job.Verdict, model.VerdictFailed)
	job.Problem = cmp.Or(job.Problem, strings.TrimSpace(bounded(problem)))
}

// stop records that the runner ended before all its tests had run.
func (r *Report) stop(problem string) {
	r.fail(problem)
	r.Job().Verdict = model.VerdictStopped
}

// checkFailures fails the job if its source counts failures and no result shows one.
func (r *Report) checkFailures(declared int) {
	if declared > 0 && !slices.ContainsFunc(r.Results, everFailed) {
		r.fail(unlistedFailures(declared))
	}
}

// checkFailed fails the job, which its source calls failed, unless a result shows why.
func (r *Report) checkFailed() {
	if !slices.ContainsFunc(r.Results, failing) {
		r.fail("The report says that the run failed, and shows no test that did.")
	}
}

func unlistedFailures(count int) string {
	if count == 1 {
		return "The report counts 1 failure that none of its tests shows."
	}
	return fmt.Sprintf("The report counts %d failures that none of its tests shows.", count)
}

const (
	stoppedAtFailure = "The runner stopped after a failure, before all its tests had run."
	stoppedEarly     = "The runner stopped before all its tests had run."
)

func failing(result model.Result) bool { return result.Outcome.Failing() }

// everFailed is true of a flaky pass too, since some totals count attempts.
func everFailed(result model.Result) bool {
	return result.Outcome.Failing() || result.Outcome == model.Flaky
}

func countFunc(results []model.Result, counts func(model.Result) bool) int {
	n := 0
	for _, result := range results {
		if counts(result) {
			n++
		}
	}
	return n
}

// notLoaded is the result that stands for a file or class whose tests could not start.
func notLoaded(file, suite string, problem *model.Error) model.Result {
	test := &model.Test{File: file, Suite: suite, Title: model.NotLoaded}
	return newResult(test, model.Errored, model.Unknown, problem)
}

// keepFormerNames is called before a rule that release 1 did not have changes a test's names.
func keepFormerNames(test *model.Test) {
	if test.Former == nil {
		test.Former = &model.Test{Project: test.Project, File: test.File, Suite: test.Suite, Title: test.Title}
	}
}
