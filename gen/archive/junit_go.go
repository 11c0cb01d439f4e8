package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// This file holds the dialects of gotestsum, go-junit-report and Ginkgo.

// goJUnitOutput is what the body of the latest failure says.
type goJUnitOutput struct {
	paused   bool // it was waiting at t.Parallel when its package ended
	reported bool // it has a report of its own
	crashed  bool
}

func (j *junitFile) readGoProblem(body, test string) *model.Error {
	if test == "TestMain" || strings.HasPrefix(test, "[") { // these stand for the package
		test = ""
	}
	output := parseGoOutput(withoutGoFrames(body, test))
	wasResumed := strings.Contains(body, "=== CONT") || strings.Contains(body, "--- FAIL")
	j.goOutput = goJUnitOutput{
		paused:   strings.Contains(body, "=== PAUSE") && !wasResumed,
		reported: output.hasReport(),
		crashed:  output.crash >= 0,
	}
	return cmp.Or(output.failure(), newError(goUnexplained, ""))
}

// goUnexplained is the message of a failure without output.
const goUnexplained = "Failed"

func (j *junitFile) applyGo(c *junitCase) {
	output := j.goOutput
	j.goOutput = goJUnitOutput{}
	switch {
	case c.Outcome == model.Skipped:
		c.SetError(goSkipReason(withoutGoFrames(c.Last().Message, c.name)))
	case !c.Outcome.Failing():
	case c.name == "[build failed]" || c.name == "[setup failed]":
		c.standFor(c.Test.File, "")
	case output.crashed:
		j.report.stop(goStopped(c.Test.File))
	case output.paused:
		c.Outcome = model.Skipped
		c.SetError(newError(goUnfinished, ""))
	default:
		c.Inherited = !output.reported // until foldGo has looked for a failed subtest
	}
}

// foldGo makes one result of each of a package's tests. The cases are sorted by outcome,
// so only the repeats of a test that never failed tell -count from gotestsum's reruns.
func (j *junitFile) foldGo(results []model.Result) []model.Result {
	parents := map[string]bool{}
	failedTests := map[string]bool{}
	for _, result := range results {
		if failing(result) {
			failedTests[goTopLevel(result.Test.Title)] = true
			for parent := range goParents(result.Test.Title) {
				parents[parent] = true
			}
		}
	}
	for i := range results {
		results[i].Inherited = results[i].Inherited && parents[results[i].Test.Title]
	}
	repeatsAll := slices.ContainsFunc(repeats(results, nil), func(group []int) bool {
		return !failedTests[goTopLevel(results[group[0]].Test.Title)]
	})
	return foldGroups(results, nil, func(attempts []model.Result) (model.Result, bool) {
		return j.report.foldGoRepeats(attempts, !repeatsAll), true
	})
}

// moveGinkgoLabels makes tags of the labels that Ginkgo appends to a spec's name, as "[It] adds [slow, db]".
// Brackets stay where they are all that tells two specs apart.
func moveGinkgoLabels(results []model.Result) {
	titles := map[model.Identity]string{}
	const several = ""
	for _, result := range results {
		bare, _ := withoutGinkgoLabels(*result.Test)
		title, seen := titles[bare.Identity()]
		titles[bare.Identity()] = result.Test.Title
		if seen && title != result.Test.Title {
			titles[bare.Identity()] = several
		}
	}
	for _, result := range results {
		bare, labels := withoutGinkgoLabels(*result.Test)
		if len(labels) > 0 && titles[bare.Identity()] != several {
			keepFormerNames(result.Test)
			result.Test.Title = bare.Title
			result.Test.Tags = append(result.Test.Tags, labels...)
		}
	}
}

func withoutGinkgoLabels(test model.Test) (model.Test, []string) {
	var labels []string
	for strings.HasSuffix(test.Title, "]") {
		at := strings.LastIndex(test.Title, " [")
		if at < 0 {
			break
		}
		labels = append(labels, strings.Split(test.Title[at+len(" ["):len(test.Title)-1], ", ")...)
		test.Title = test.Title[:at]
	}
	return test, labels
}
