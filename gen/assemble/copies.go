package assemble

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// isCopy reports whether an added job has the input of a stored one. Undated input can come out
// the same from another execution, so the CI and the file's time must also say that it is the same one.
func isCopy(stored, added *model.Job, source model.KeySource) bool {
	if !stored.Holds(added.Digest) || stored.Shard != added.Shard {
		return false
	}
	if source == model.KeyDerived {
		return true // only its content says where it belongs
	}
	sameCaller := stored.Attempt == added.Attempt && stored.Caller == added.Caller
	writtenAgain := min(stored.WrittenAt, added.WrittenAt) > 0 && stored.WrittenAt != added.WrittenAt
	sameExecution := sameCaller && !writtenAgain
	return stored.Name == added.Name && (sameExecution || !added.Undated)
}

// takeFacts gives a stored job what a copy of it adds, and reports whether that is anything.
func takeFacts(stored, copied *model.Job) bool {
	if copied.Attempt < stored.Attempt {
		return false
	}
	if copied.Attempt == stored.Attempt {
		return takeExitCode(stored, copied)
	}
	stored.Attempt = copied.Attempt
	stored.Caller = copied.Caller
	stored.URL = cmp.Or(copied.URL, stored.URL)
	stored.ExitCode = cmp.Or(copied.ExitCode, stored.ExitCode)
	return true
}

// takeExitCode lets a known exit code replace an unknown one, and a failure replace a success.
func takeExitCode(job, other *model.Job) (changed bool) {
	if other.ExitCode == nil || job.ExitCode != nil && (*job.ExitCode != 0 || *other.ExitCode == 0) {
		return false
	}
	job.ExitCode = other.ExitCode
	return true
}

// knowsAll reports whether a run's jobs have all that some added ones say.
func knowsAll(stored, added []model.Job) bool {
	for i := range added {
		knows := func(job model.Job) bool {
			return isCopy(&job, &added[i], model.KeyShared) && !takeFacts(&job, &added[i])
		}
		if !slices.ContainsFunc(stored, knows) {
			return false
		}
	}
	return true
}

// addsFacts reports whether a copy of a stored job says more of it.
func addsFacts(stored, added []model.Job) bool {
	gains := func(job model.Job) bool { return job.Holds(added[0].Digest) && takeExitCode(&job, &added[0]) }
	return slices.ContainsFunc(stored, gains)
}
