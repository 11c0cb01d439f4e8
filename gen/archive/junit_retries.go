package archive

import (
	"strings"

	"github.com/testlore/testlore/app/model"
)

// freelyNamed are the runners whose tests may share a name, and which write no retry as a case of its own.
var freelyNamed = []string{"jest", "vitest", "mocha", "node", "bun", "rspec", "playwright"}

// foldRetries gives the suite's results, with the repeats that are known to be attempts made one.
// A failure and then a pass of one name is no proof: they may be two tests, and the failure would be hidden.
func (j *junitFile) foldRetries(suite *junitSuite) []model.Result {
	results := j.results(suite)
	if len(results) < 2 {
		return results
	}
	switch j.tool() {
	case "pytest":
		return foldPytest(results, suite)
	case "go":
		return j.foldGo(results)
	case "testng", "maven": // Surefire marks the retries that it makes itself
		return j.foldSkippedAttempts(results)
	case "":
		return foldFailedRepeats(j.foldSkippedAttempts(results), namesOneMethod)
	}
	return results
}

// FoldRepeats takes the repeats of a failed test for retries. Call it if the runner
// exited with 0, which it would not have done had they been different tests.
func (r *Report) FoldRepeats() {
	if !r.mayHoldRetries || r.Job().Counts != nil {
		return
	}
	r.Results = foldFailedRepeats(r.Results, func(attempts []model.Result) bool {
		return attempts[len(attempts)-1].Outcome.Passing()
	})
}

// namesOneMethod reports whether the name of a failed JVM test is one that no other test of its class can have.
// Gradle writes each retry as a case. It names a JUnit method as it is declared, and the rows of one otherwise.
func namesOneMethod(attempts []model.Result) bool {
	test := attempts[0].Test
	method, isJupiter := strings.CutSuffix(test.Title, "()")
	if !isIdentifier(method) || !isJVMClass(test.Suite) {
		return false
	}
	if isJupiter {
		return true
	}
	stack := attempts[0].Last().Stack
	isJUnit4 := strings.Contains(stack, "org.junit.runners.") && !strings.Contains(stack, "org.testng.")
	return isJUnit4 && strings.Contains(stack, test.Suite+"."+method+"(")
}

// foldSkippedAttempts reads TestNG's retries, which are skips before the attempt that counts.
func (j *junitFile) foldSkippedAttempts(results []model.Result) []model.Result {
	isSkipped := func(result model.Result) bool { return result.Outcome == model.Skipped }
	return foldGroups(results, isSkipped, func(attempts []model.Result) (model.Result, bool) {
		if j.tool() == "testng" { // its own reporters keep no order
			attempts = sortedFirst(attempts, isSkipped)
		}
		earlier := attempts[:len(attempts)-1]
		last := attempts[len(attempts)-1]
		isRetry := countFunc(earlier, isSkipped) == len(earlier) && !isSkipped(last)
		if !isRetry || !isJVMTest(last.Test) {
			return last, false
		}
		for i := range earlier {
			earlier[i].Outcome = model.Failed
		}
		return retried(attempts), true
	})
}
