package assemble

import (
	"cmp"
	"maps"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// isCollected reports whether e only adds the files of other jobs again, as a pipeline's last job does with their
// artifacts. A job that gives an exit code ran tests itself, and undated files can come out the same anywhere.
func (e *execution) isCollected(stored []*execution) bool {
	if e.ExitCode != nil || e.Undated || len(e.Unread) > 0 {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(stored), func(other *execution) bool {
		return other.Name == e.Name || e.Shard > 0 && other.Shard != e.Shard
	})
	if slices.ContainsFunc(others, func(other *execution) bool { return other.Holds(e.Digest) }) {
		return true
	}
	// A digest covers all of a job's files and its execution, so from here on the results must tell.
	if !slices.ContainsFunc(e.results, func(r model.Result) bool { return r.DurationMs > 0 }) {
		return false
	}
	sources := e.sourcesAmong(others)
	startedIt := func(other *execution) bool {
		const clockStep = 1000 // ms; many timestamps have no fraction
		return other.StartedAt-clockStep <= e.StartedAt && e.StartedAt <= other.EndedAt()
	}
	hasProblem := func(other *execution) bool { return other.Problem != "" }
	if !slices.ContainsFunc(sources, startedIt) || hasProblem(e) && !slices.ContainsFunc(sources, hasProblem) {
		return false
	}
	// Two jobs of a matrix can time a few quick tests alike. But they give an exit code either both or neither.
	return len(sources) > 1 || sources[0].ExitCode != nil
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
		key := timing{suite: r.Test.Suite, title: r.Test.Title, outcome: r.Outcome, durationMs: r.DurationMs}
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
