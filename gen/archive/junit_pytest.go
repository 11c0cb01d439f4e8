package archive

import (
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

// namePytestCase reads a module or class that could not be collected, whose name is that of the case.
func namePytestCase(c *junitCase) {
	problem := errorOf(&c.Result)
	if c.Outcome != model.Errored || problem == nil {
		return
	}
	if problem.Message == pytestNotCollected {
		c.standFor(c.Test.File, joinSuite(c.suite.path, strings.TrimPrefix(c.class+"."+c.name, ".")))
		if problem.Stack != "" {
			c.SetError(newError("", problem.Stack))
		}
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
