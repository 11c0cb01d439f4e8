package model

// RanWhole reports whether a job ran to its end in a run, with all its shards, and all its results
// are stored. Only then does a test's absence say anything, and not if a result is titled NotLoaded.
func (r *Run) RanWhole(jobName string) bool {
	shards, planned := 0, 0
	for i := range r.Jobs {
		job := &r.Jobs[i]
		if job.Name != jobName || job.Superseded {
			continue
		}
		if !job.whole() {
			return false
		}
		shards++
		planned = max(planned, job.Shards)
	}
	// A run does not count its results by job, so a sign of a crash or an interrupt counts against every job.
	crashed := r.Verdict == VerdictFailed && r.Failing() <= 0
	cutShort := crashed || r.Interrupted > 0
	return shards >= max(planned, 1) && !cutShort
}

func (j *Job) whole() bool {
	stored := (j.DetailsState == "" || j.DetailsState == Complete) && len(j.Unread) == 0
	return stored && j.Verdict != VerdictStopped && j.Problem == ""
}
