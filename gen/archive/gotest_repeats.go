package archive

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// foldGoExecutions makes one result of each test in the executions of one package.
// A later execution is a retry if it ran only tests that had failed, as gotestsum's reruns do.
func (r *Report) foldGoExecutions(executions []*goPackage) []model.Result {
	var results []model.Result
	failed := map[string]bool{}
	areRetries := true
	for i, execution := range executions {
		own := foldGroups(execution.results, nil, func(attempts []model.Result) (model.Result, bool) {
			return r.foldGoRepeats(attempts, false), true
		})
		if len(executions) == 1 {
			return own
		}
		hadPassed := func(result model.Result) bool { return !failed[goTopLevel(result.Test.Title)] }
		if i > 0 && slices.ContainsFunc(own, hadPassed) {
			areRetries = false
		}
		for _, result := range own {
			if everFailed(result) {
				failed[goTopLevel(result.Test.Title)] = true
			}
		}
		results = append(results, own...)
	}
	return foldGroups(results, nil, func(attempts []model.Result) (model.Result, bool) {
		return r.foldGoRepeats(attempts, areRetries), true
	})
}

// foldGoRepeats makes one result of a test's executions. If they are not retries, as with -count,
// a test that both failed and passed is flaky, in whichever order, and its job has still failed.
func (r *Report) foldGoRepeats(attempts []model.Result, areRetries bool) model.Result {
	ran := slices.DeleteFunc(slices.Clone(attempts), func(a model.Result) bool { return a.Outcome == model.Skipped })
	if len(ran) == 0 {
		return attempts[0]
	}
	if !slices.ContainsFunc(ran, everFailed) { // nothing was retried
		return ran[len(ran)-1]
	}
	if !areRetries {
		ran = sortedFirst(ran, failing)
	}
	result := retried(ran)
	result.Marks = model.Marks{Inherited: !slices.ContainsFunc(ran, failedItself)}
	if result.Outcome == model.Flaky && !areRetries {
		r.fail(result.Test.Title + " failed in some of its repetitions, which go test counts as a failure.")
	}
	return result
}

func failedItself(result model.Result) bool { return everFailed(result) && !result.Inherited }
