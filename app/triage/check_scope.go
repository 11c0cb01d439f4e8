package triage

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Scope is what a gate judges: a whole run, or some of its jobs.
type Scope struct {
	Run *model.Run
	// Chooses picks the jobs, whose earlier attempts come with them. Nil is the whole
	// run, which must also have all its shards.
	Chooses func(*model.Job) bool
	// Errors, if known, are shown in place of the stored ones.
	Errors JobErrors
}

// JobErrors are the errors that a job read from its own files. The site may withhold them.
type JobErrors struct {
	ByTest   map[string]string `json:"tests"`    // by id
	Problems map[string]string `json:"problems"` // by the job's digest
}

// jobs marks the chosen jobs, with all attempts of each.
func (s Scope) jobs() []bool {
	jobs := s.Run.Jobs
	chosen := make([]bool, len(jobs))
	for i := range jobs {
		if s.Chooses != nil && !s.Chooses(&jobs[i]) {
			continue
		}
		chosen[i] = true
		for j := range jobs {
			chosen[j] = chosen[j] || reruns(jobs, &jobs[i], &jobs[j]) || reruns(jobs, &jobs[j], &jobs[i])
		}
	}
	return chosen
}

// reruns reports whether one job of a run is another's re-run, even if it repeated none of its tests.
// Where several share a name, as a matrix or a job's commands can, only a repeated test shows that.
func reruns(jobs []model.Job, later, earlier *model.Job) bool {
	if !later.SameName(earlier) || later == earlier {
		return false
	}
	if earlier.Superseded {
		return later.Attempt > earlier.Attempt || later.Caller == earlier.Caller
	}
	if later.Attempt <= earlier.Attempt {
		return false
	}
	isAlike := func(other model.Job) bool {
		sameCommand := later.Recipe.Command == "" || other.Recipe.Command == later.Recipe.Command
		return other.SameName(later) && other.Attempt == earlier.Attempt && sameCommand
	}
	alike := slices.DeleteFunc(slices.Clone(jobs), func(other model.Job) bool { return !isAlike(other) })
	return isAlike(*earlier) && len(alike) == 1
}

func ranAgain(jobs []model.Job, job *model.Job) bool {
	for i := range jobs {
		if reruns(jobs, &jobs[i], job) {
			return true
		}
	}
	return job.Superseded
}
