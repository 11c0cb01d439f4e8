package assemble

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// supersede makes earlier results the attempts of a re-run's. A test that the re-run skipped or
// did not reach keeps its result. It calls repeated with each job that had a test run again.
func supersede(earlier, later []model.Result, repeated func(job uint16)) []model.Result {
	if len(earlier) == 0 {
		return later
	}
	type sides struct{ earlier, later []model.Result }
	var tests []*sides
	byID := make(map[string]*sides, len(earlier))
	sidesOf := func(test *model.Test) *sides {
		id := test.ID()
		if byID[id] == nil {
			byID[id] = &sides{}
			tests = append(tests, byID[id])
		}
		return byID[id]
	}
	for _, r := range earlier {
		test := sidesOf(r.Test)
		test.earlier = append(test.earlier, r)
	}
	for _, r := range later {
		test := sidesOf(r.Test)
		test.later = append(test.later, r)
	}
	results := make([]model.Result, 0, len(tests))
	for _, test := range tests {
		results = append(results, supersedeTest(test.earlier, test.later, repeated)...)
	}
	return results
}

// supersedeTest joins the results of one test. Several come from repeated names, or from a matrix.
func supersedeTest(earlier, later []model.Result, repeated func(job uint16)) []model.Result {
	earlierRan, earlierIdle := partition(earlier, ran)
	laterRan, laterIdle := partition(later, ran)
	results := slices.Concat(earlierRan, laterRan)
	// If only some jobs of a matrix ran again, there is no telling which. All results stay.
	if countJobs(earlierRan) <= countJobs(laterRan) {
		results = pair(earlierRan, laterRan, repeated)
	}
	idle := slices.Concat(laterIdle, earlierIdle)
	lacking := max(len(earlier), len(later)) - len(results)
	return append(results, idle[:max(lacking, 0)]...)
}

// pair joins like outcomes first, so that a pass is not taken for the retry of another test's failure.
func pair(earlier, later []model.Result, repeated func(job uint16)) []model.Result {
	paired := make([]bool, len(later))
	for _, likeOnly := range []bool{true, false} {
		for i := range later {
			fits := func(r model.Result) bool { return !likeOnly || r.Outcome.Failing() == later[i].Outcome.Failing() }
			match := slices.IndexFunc(earlier, fits)
			if paired[i] || match < 0 {
				continue
			}
			repeated(earlier[match].Job)
			later[i] = model.Retry(markedWithJob(earlier[match]), later[i])
			paired[i] = true
			earlier = slices.Delete(earlier, match, match+1)
		}
	}
	return append(earlier, later...)
}

// markedWithJob notes in a result's attempts which job made them, so that unfold can give them back.
func markedWithJob(result model.Result) model.Result {
	result.Attempts = result.AllAttempts()
	for i := range result.Attempts {
		if result.Attempts[i].SupersededJob == 0 {
			result.Attempts[i].SupersededJob = int(result.Job) + 1
		}
	}
	return result
}

func partition(results []model.Result, is func(model.Result) bool) (yes, no []model.Result) {
	for _, r := range results {
		if is(r) {
			yes = append(yes, r)
		} else {
			no = append(no, r)
		}
	}
	return yes, no
}

func countJobs(results []model.Result) int {
	var jobs []uint16
	for i := range results {
		if !slices.Contains(jobs, results[i].Job) {
			jobs = append(jobs, results[i].Job)
		}
	}
	return len(jobs)
}
