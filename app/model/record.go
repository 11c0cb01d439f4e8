package model

import (
	"cmp"
	"slices"
)

// Record is a run, or some of its jobs, with their results.
type Record struct {
	Label
	Jobs    []Job
	Results []Result

	// KeySource says how far Key can be trusted to mean "the same run".
	KeySource KeySource
	// StreamFromCI is set if the stream is only a workflow's name, which another repository may use too.
	StreamFromCI bool
	// Inputs are the keys of the files that were read. One that a stored job could not read repairs that job.
	Inputs []string
}

// KeySource is where a run's key came from.
type KeySource uint8

const (
	// KeyShared is a flag's or a CI pipeline's id: other jobs may add to the run.
	KeyShared KeySource = iota
	// KeyOwn is the archive's own id: other content for the same job and shard replaces the stored job.
	KeyOwn
	// KeyDerived was made from the input's digest, for want of an id.
	KeyDerived
)

// Summary works out all of a run but its number and id.
func (r *Record) Summary() Run {
	run := Run{Label: r.Label, Jobs: r.Jobs, Results: len(r.Results)}
	byJob := make([]Histogram, len(r.Jobs))
	var tallier Tallier
	for i := range r.Results {
		result := &r.Results[i]
		byJob[result.Job][result.Outcome]++
		tallier.Add(result.Test.Project, result.Test.File, result.Outcome, result.DurationMs)
	}
	tally, projects := tallier.Tally()
	run.Tally = tally
	run.setProjects(projects)
	run.sumJobs(byJob)
	switch {
	case len(r.Results) == 0 && r.Spec != "":
		run.Files = 1
	case run.Files == 0 && !run.Whole():
		run.Files = Unknown
	}
	return run
}

// sumJobs sets what follows from the jobs, given the outcomes of each one's results.
func (r *Run) sumJobs(byJob []Histogram) {
	r.Counts = Counts{}
	r.StartedAt = r.Jobs[0].StartedAt
	var timed []Job
	var verdicts []Verdict
	var countStates, detailStates []Completeness
	unfinished := len(MissingShards(r.Jobs)) > 0
	for i, job := range r.Jobs {
		r.StartedAt = min(r.StartedAt, job.StartedAt)
		counts := byJob[i].Counts()
		if job.Superseded { // all that is left of it is what did not run again
			if counts.Total > 0 {
				r.Counts = r.Plus(counts)
				timed = append(timed, job)
				verdicts = append(verdicts, VerdictOf(counts))
			}
			continue
		}
		if job.Counts != nil {
			counts = *job.Counts
		}
		countsState := cmp.Or(job.CountsState, Complete)
		if counts.Total == Unknown {
			countsState = Unavailable
		}
		if countsState != Unavailable {
			r.Counts = r.Plus(counts)
		}
		timed = append(timed, job)
		verdicts = append(verdicts, job.VerdictWith(counts))
		countStates = append(countStates, countsState)
		detailStates = append(detailStates, cmp.Or(job.DetailsState, Complete))
		unfinished = unfinished || len(job.Unread) > 0
		r.Steps = r.Steps.Plus(job.Steps)
	}
	r.CountsState = joinStates(countStates, unfinished)
	r.DetailsState = joinStates(detailStates, unfinished)
	if r.CountsState == Unavailable {
		r.Counts = UnknownCounts()
	}
	r.DurationMs = WallTime(timed)
	r.Workers = workersOf(r.Jobs)
	r.Verdict = worstOf(verdicts, unfinished)
}

func joinStates(states []Completeness, unfinished bool) Completeness {
	states = slices.Compact(states)
	if len(states) == 1 && (!unfinished || states[0] == Unavailable) {
		return states[0]
	}
	return Partial
}

func worstOf(verdicts []Verdict, unfinished bool) Verdict {
	switch {
	case slices.Contains(verdicts, VerdictFailed):
		return VerdictFailed
	case slices.Contains(verdicts, VerdictStopped):
		return VerdictStopped
	case slices.Contains(verdicts, VerdictPassed) && !unfinished:
		return VerdictPassed
	}
	return ""
}

// workersOf adds up those of shards, which run side by side.
func workersOf(jobs []Job) int {
	var ofShards, ofOthers int
	for i := range jobs {
		job := &jobs[i]
		switch {
		case job.Superseded:
		case job.Shards > 0:
			ofShards += job.Workers
		default:
			ofOthers = max(ofOthers, job.Workers)
		}
	}
	return cmp.Or(max(ofShards, ofOthers), Unknown)
}

// WallTime is how long at least one of the jobs was running, so the wait for a re-run does not count. It sorts them.
func WallTime(jobs []Job) int64 {
	slices.SortFunc(jobs, func(a, b Job) int { return cmp.Compare(a.StartedAt, b.StartedAt) })
	var total, reached int64
	for i := range jobs {
		job := &jobs[i]
		if job.DurationMs < 0 {
			return Unknown
		}
		total += max(job.EndedAt()-max(job.StartedAt, reached), 0)
		reached = max(reached, job.EndedAt())
	}
	return total
}
