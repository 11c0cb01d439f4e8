package assemble

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

func isUnread(job *model.Job, input string) bool {
	return slices.ContainsFunc(job.Unread, func(unread model.Input) bool { return unread.Key == input })
}

// repairs reports whether a job, which read some inputs, has tried again a file that a stored job could not read.
func repairs(added *model.Job, inputs []string, stored *model.Job) bool {
	return slices.ContainsFunc(stored.Unread, func(unread model.Input) bool {
		return slices.Contains(inputs, unread.Key) || isUnread(added, unread.Key)
	})
}

func rereadsGoodFiles(inputs []string, stored *model.Job) bool {
	return slices.ContainsFunc(inputs, func(input string) bool { return !isUnread(stored, input) })
}

// complete makes e the whole of a job that it repairs, whether it read the repaired files alone or with the good ones.
func (e *execution) complete(stored *execution, inputs []string) {
	kept := stored.results
	if rereadsGoodFiles(inputs, &stored.Job) {
		readAgain := e.testIDs()
		kept = slices.DeleteFunc(slices.Clone(kept), func(r model.Result) bool { return readAgain[r.Test.ID()] })
	}
	e.absorb(stored)
	takeExitCode(&e.Job, &stored.Job)
	e.Unread = slices.Clip(e.Unread)
	for _, unread := range stored.Unread {
		if !slices.Contains(inputs, unread.Key) && !isUnread(&e.Job, unread.Key) {
			e.Unread = append(e.Unread, unread)
		}
	}
	if len(kept) == 0 {
		return
	}
	e.results = slices.Concat(e.results, kept)
	e.DurationMs = model.WallTime([]model.Job{stored.Job, e.Job})
	e.StartedAt = min(stored.StartedAt, e.StartedAt)
	e.Steps = e.Steps.Plus(stored.Steps)
	e.Problem = cmp.Or(e.Problem, stored.Problem)
	e.Verdict = worseVerdict(e.Verdict, stored.Verdict)
	e.Counts = nil
}

// worseVerdict joins the verdicts that sources gave for pieces of one job.
// A pass of one piece says nothing of the whole.
func worseVerdict(a, b model.Verdict) model.Verdict {
	for _, verdict := range []model.Verdict{model.VerdictStopped, model.VerdictFailed} {
		if a == verdict || b == verdict {
			return verdict
		}
	}
	return ""
}
