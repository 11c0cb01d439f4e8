package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

const (
	pytestNotCollected = "collection failure"
	pytestTeardown     = "failed on teardown with "
)

func isPytestError(c *junitCase) bool {
	if c.Outcome != model.Errored {
		return false
	}
	message := c.Last().Message
	inFixture := strings.HasPrefix(message, "failed on setup with ") || strings.HasPrefix(message, pytestTeardown)
	return inFixture || message == pytestNotCollected
}

// applyPytest reads the cases that stand for a crash, or for a module or class that could not be collected.
func (j *junitFile) applyPytest(c *junitCase) bool {
	if c.Outcome != model.Errored {
		return true
	}
	problem := c.Last().Error
	switch {
	case c.class == "pytest" && c.name == "internal":
		j.report.stop("pytest crashed: " + WithoutFrames(problem.Stack))
		return false
	case problem.Message == pytestNotCollected:
		c.standFor(c.Test.File, joinSuite(c.suite.path, strings.TrimPrefix(c.class+"."+c.name, ".")))
		c.SetError(cmp.Or(newError("", problem.Stack), &problem))
	}
	return true
}

// checkPytestCollection finds a run that ended at an error in collection, as it does by default.
func (j *junitFile) checkPytestCollection() {
	results := j.report.Results
	unloaded := countFunc(results, func(r model.Result) bool { return r.Test.Title == model.NotLoaded })
	skipped := countFunc(results, func(r model.Result) bool { return r.Outcome == model.Skipped })
	if unloaded > 0 && unloaded+skipped == len(results) {
		j.report.stop("pytest ran no tests, because a file did not load.")
	}
}

// foldPytest makes one result of each test, since pytest's names are unique. It writes a second case for
// an error in the teardown of a failed test, and an empty one for each attempt that a plugin ran again.
func foldPytest(results []model.Result, suite *junitSuite) []model.Result {
	// Attempts are missing from the totals. Repeats that are counted ran on purpose, as with --dist=each.
	mayBeAttempts := suite.totals.tests != suite.cases
	results = joinPytestTeardowns(results)
	if !mayBeAttempts {
		return results
	}
	return foldGroups(results, nil, func(attempts []model.Result) (model.Result, bool) {
		earlier := attempts[:len(attempts)-1]
		endsInSkip := attempts[len(earlier)].Outcome == model.Skipped
		if endsInSkip && slices.ContainsFunc(earlier, failing) {
			return model.Result{}, false
		}
		for i := range earlier {
			if earlier[i].Outcome.Passing() {
				earlier[i].Outcome = model.Failed
			}
		}
		return retried(attempts), true
	})
}

func joinPytestTeardowns(results []model.Result) []model.Result {
	kept := results[:0]
	failedAt := map[model.Identity]int{}
	for _, result := range results {
		if !failing(result) {
			kept = append(kept, result)
			continue
		}
		test := result.Test.Identity()
		at, hasFailed := failedAt[test]
		if hasFailed && strings.HasPrefix(result.Last().Message, pytestTeardown) {
			kept[at].SetError(joinProblems(errorOf(&kept[at]), errorOf(&result)))
			delete(failedAt, test)
			continue
		}
		if result.Outcome == model.Failed {
			failedAt[test] = len(kept)
		}
		kept = append(kept, result)
	}
	return kept
}
