package assemble

import (
	"cmp"
	"maps"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// isCollected reports whether e only adds the files of several other jobs again, as a pipeline's last job does with
// their artifacts. A job that gives an exit code ran tests itself, and undated files can come out the same anywhere.
// A copy of one job is no sign of collecting: two jobs that restore a build cache have the same report.
func (e *execution) isCollected(stored []*execution) bool {
	if e.ExitCode != nil || e.Undated || len(e.Unread) > 0 {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(stored), func(other *execution) bool {
		return other.Name == e.Name || e.Shard > 0 && other.Shard != e.Shard
	})
	sources := e.sourcesAmong(others)
	isAnotherJob := func(other *execution) bool {
		return other.Name != sources[0].Name || other.Shard != sources[0].Shard || other.Caller != sources[0].Caller
	}
	startedIt := func(other *execution) bool {
		const clockStep = 1000 // ms; many timestamps have no fraction
		return other.StartedAt-clockStep <= e.StartedAt && e.StartedAt <= other.EndedAt()
	}
	hasProblem := func(other *execution) bool { return other.Problem != "" }
	keepsProblem := !hasProblem(e) || slices.ContainsFunc(sources, hasProblem)
	return slices.ContainsFunc(sources, isAnotherJob) && slices.ContainsFunc(sources, startedIt) && keepsProblem
}

// sourcesAmong gives jobs whose results, taken together, are exactly e's. It gives none if there are no such jobs.
func (e *execution) sourcesAmong(others []*execution) (sources []*execution) {
	// A job that collects files does not know the projects under which the others added them.
	byProject := slices.ContainsFunc(e.results, func(r model.Result) bool { return r.Test.Project != "" })
	left := e.timings(byProject)
	slices.SortStableFunc(others, func(a, b *execution) int { return cmp.Compare(len(b.results), len(a.results)) })
	for _, other := range others {
		if len(other.results) > 0 && left.remove(other.timings(byProject)) {
			sources = append(sources, other)
		}
	}
	if len(left) > 0 {
		return nil
	}
	return sources
}

// timing is what two copies of a result share, wherever their files lie.
type timing struct {
	project, suite, title string
	outcome               model.Outcome
	durationMs            int32
}

// timings counts results.
type timings map[timing]int

func (e *execution) timings(byProject bool) timings {
	counts := make(timings, len(e.results))
	for _, r := range e.results {
		key := timing{suite: r.Test.Suite, title: r.Test.Title, outcome: r.Outcome}
		key.durationMs = max(r.DurationMs, 0) // zeros are read as unknown where there is nothing else
		if byProject {
			key.project = r.Test.Project
		}
		counts[key]++
	}
	return counts
}

// remove takes a part out, if all of it is there.
func (t timings) remove(part timings) bool {
	for key, count := range part {
		if t[key] < count {
			return false
		}
	}
	for key, count := range part {
		t[key] -= count
	}
	maps.DeleteFunc(t, func(_ timing, count int) bool { return count == 0 })
	return true
}
