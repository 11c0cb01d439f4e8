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

// repeats reports whether e re-runs the tests that it shares with another, though no attempt number says so. Only a
// shard number or a chosen name vouches that both are of one job: the same tests may otherwise be another platform's.
func (e *execution) repeats(earlier *execution) bool {
	vouched := e.Shard > 0 || e.Named
	sameCaller := e.Attempt == 0 || e.Caller == earlier.Caller
	followed := earlier.Undated || e.StartedAt >= earlier.StartedAt+max(earlier.DurationMs, 1)
	rewritten := e.Shard > 0 && e.StartedAt == earlier.StartedAt
	return vouched && sameCaller && (followed || rewritten)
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
			reruns := e.rerunsIn(rounds[i+1:], len(current))
			e.clearLoadErrors(reruns)
			e.Superseded = len(reruns) > 0 && (!e.ranTests() || e.Cleared != "")
			results = append(results, e.results...)
		}
		standing = supersede(standing, results, func(job uint16) { all[job].Superseded = true })
	}
	return standing
}

// rerunsIn gives the executions that can have done e's work again. It goes by runner, command and the
// size of e's round, since a job that died before its tests shares none with its re-run.
func (e *execution) rerunsIn(later []round, size int) (reruns []*execution) {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	for _, candidates := range later {
		for _, other := range candidates {
			nextCommand := other.Attempt == e.Attempt && differ(other.Recipe.Command, e.Recipe.Command)
			if len(candidates) >= size && !nextCommand && !differ(other.Tool, e.Tool) {
				reruns = append(reruns, other)
			}
		}
	}
	return reruns
}
