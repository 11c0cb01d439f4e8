package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// fold puts a run's jobs in order, and makes each test's results in a job and its re-runs one result.
func fold(executions []*execution) (jobs []model.Job, results []model.Result) {
	slices.SortFunc(executions, compareExecutions)
	type name struct {
		job   string
		shard int
	}
	var names []name
	byName := map[name][]*execution{}
	for index, e := range executions {
		for i := range e.results {
			e.results[i].Job = uint16(index)
		}
		key := name{e.Name, e.Shard}
		if byName[key] == nil {
			names = append(names, key)
		}
		byName[key] = append(byName[key], e)
	}
	for _, key := range names {
		results = append(results, foldRounds(roundsOf(byName[key]), executions)...)
	}
	for _, e := range executions {
		jobs = append(jobs, e.Job)
	}
	return jobs, results
}

// compareExecutions orders by the recorded facts alone. Where they tie, a failure comes last and so stands.
func compareExecutions(a, b *execution) int {
	order := cmp.Or(
		cmp.Compare(a.StartedAt, b.StartedAt), strings.Compare(a.Name, b.Name), cmp.Compare(a.Shard, b.Shard),
		cmp.Compare(a.Attempt, b.Attempt), cmp.Compare(a.WrittenAt, b.WrittenAt))
	if order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(model.CountsOf(a.results).Failing(), model.CountsOf(b.results).Failing()),
		strings.Compare(a.Digest, b.Digest), strings.Compare(a.Caller, b.Caller))
}

// round is the executions under one job name that do not repeat each other: the
// commands of one CI job, or the jobs of a matrix that nothing tells apart.
type round []*execution

// roundsOf sorts the executions of one job name, given oldest first, into rounds. Each round re-runs the one before.
func roundsOf(executions []*execution) (rounds []round) {
	executions = slices.Clone(executions)
	slices.SortStableFunc(executions, func(a, b *execution) int { return cmp.Compare(a.Attempt, b.Attempt) })
	roundOf := make([]int, len(executions))
	first := 0 // of the rounds with the current attempt number
	for i, e := range executions {
		if i > 0 && e.Attempt != executions[i-1].Attempt {
			first = len(rounds)
		}
		roundOf[i] = first
		for j, earlier := range executions[:i] {
			if roundOf[j] >= roundOf[i] && e.repeats(earlier) {
				roundOf[i] = roundOf[j] + 1
			}
		}
		if roundOf[i] == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[roundOf[i]] = append(rounds[roundOf[i]], e)
	}
	return rounds
}

// repeats reports whether e is a re-run that no attempt number announces. Only a shard number or a chosen
// name vouches that two executions are of one job: the same tests may otherwise be another platform's.
func (e *execution) repeats(earlier *execution) bool {
	vouched := e.Shard > 0 || e.Named
	sameCaller := e.Attempt == 0 || e.Caller == earlier.Caller
	followed := earlier.Undated || e.StartedAt >= earlier.StartedAt+max(earlier.DurationMs, 1)
	rewritten := e.Shard > 0 && e.StartedAt == earlier.StartedAt
	if !vouched || !sameCaller || !followed && !rewritten {
		return false
	}
	return !earlier.ranTests() || e.sharesTest(earlier)
}

// ran is false for a result that says nothing of how its test behaves in this job.
func ran(r model.Result) bool { return r.Outcome != model.Skipped && !r.Cached }

func notLoaded(r model.Result) bool { return r.Test.Title == model.NotLoaded }

func (e *execution) ranTests() bool {
	return slices.ContainsFunc(e.results, func(r model.Result) bool { return ran(r) && !notLoaded(r) })
}

// foldRounds gives the results that stand after all rounds, and marks the superseded among all executions.
func foldRounds(rounds []round, all []*execution) []model.Result {
	var standing []model.Result
	for i, current := range rounds {
		var results []model.Result
		for _, e := range current {
			e.settleLoadErrors(slices.Concat(rounds[i+1:]...))
			results = append(results, e.results...)
			// A job that died before its tests shares none with its re-run, so only numbers can match the two.
			ranAgain := slices.ContainsFunc(rounds[i+1:], func(later round) bool { return len(later) >= len(current) })
			e.Superseded = ranAgain && !e.ranTests()
		}
		standing = supersede(standing, results, func(job uint16) { all[job].Superseded = true })
	}
	return standing
}

// settleLoadErrors drops each failure to load whose tests a re-run has shown. The job keeps its text.
func (e *execution) settleLoadErrors(later []*execution) {
	if len(later) == 0 || !slices.ContainsFunc(e.results, notLoaded) {
		return
	}
	var units []*model.Test
	for _, r := range e.results {
		if notLoaded(r) {
			units = append(units, r.Test)
		}
	}
	had := e.testIDs()
	loaded := map[*model.Test]bool{}
	for _, rerun := range later {
		for _, unit := range rerun.loadedUnits(units, had) {
			loaded[unit] = true
		}
	}
	e.results = slices.DeleteFunc(e.results, func(r model.Result) bool {
		if loaded[r.Test] {
			e.Problem = cmp.Or(e.Problem, r.ErrorText())
		}
		return loaded[r.Test]
	})
}

// loadedUnits finds the files or classes that did not load in a job, which had some tests, and load in its re-run e.
// Runners spell a unit and its tests differently, so a new test that is in no unit counts for any.
func (e *execution) loadedUnits(units []*model.Test, had map[string]bool) (loaded []*model.Test) {
	shown := map[*model.Test]bool{}
	hasOtherNewTest := false
	for _, r := range e.results {
		if notLoaded(r) {
			continue
		}
		i := slices.IndexFunc(units, func(unit *model.Test) bool { return isIn(r.Test, unit) })
		if i >= 0 {
			shown[units[i]] = true
		} else if !had[r.Test.ID()] {
			hasOtherNewTest = true
		}
	}
	failedAgain := e.testIDs()
	for _, unit := range units {
		if (shown[unit] || hasOtherNewTest) && !failedAgain[unit.ID()] {
			loaded = append(loaded, unit)
		}
	}
	return loaded
}

func isIn(test, unit *model.Test) bool {
	if unit.File != "" {
		return test.File == unit.File && test.Project == unit.Project
	}
	return unit.Suite != "" && strings.HasPrefix(test.Suite, unit.Suite)
}
