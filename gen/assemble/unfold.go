package assemble

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// unfold undoes fold: it gives each job of a record the results that it had by itself.
func unfold(record *model.Record) []*execution {
	executions := make([]*execution, len(record.Jobs))
	for i, job := range record.Jobs {
		job.Superseded = false
		executions[i] = &execution{Job: job}
	}
	for _, result := range record.Results {
		for _, piece := range splitByJob(result) {
			owner := executions[piece.Job]
			owner.results = append(owner.results, piece)
		}
	}
	return executions
}

// splitByJob makes a result of each job's attempts. What the attempts do not show stays with the last job.
func splitByJob(whole model.Result) (pieces []model.Result) {
	if !slices.ContainsFunc(whole.Attempts, func(a model.Attempt) bool { return a.SupersededJob > 0 }) {
		return []model.Result{whole}
	}
	var shown model.Result // what the listed attempts alone come to
	for i, attempt := range whole.AllAttempts() {
		piece := model.Result{Test: whole.Test, Job: whole.Job, AttemptCount: 1}
		piece.Inherited = whole.Inherited && attempt.Outcome.Failing()
		piece.Outcome = attempt.Outcome
		piece.DurationMs = attempt.DurationMs
		if attempt.SupersededJob > 0 {
			piece.Job = uint16(attempt.SupersededJob - 1)
		}
		attempt.SupersededJob = 0
		piece.SetLast(attempt)

		if i == 0 {
			shown = piece
		} else {
			shown = model.Retry(shown, piece)
		}
		last := len(pieces) - 1
		if last >= 0 && pieces[last].Job == piece.Job {
			pieces[last] = model.Retry(pieces[last], piece)
		} else {
			pieces = append(pieces, piece)
		}
	}
	last := &pieces[len(pieces)-1]
	unlisted := max(int(whole.AttemptCount)-len(whole.Attempts), 0)
	last.AttemptCount = model.AttemptCount(int(last.AttemptCount) + unlisted)
	if whole.Outcome != shown.Outcome {
		last.Outcome = whole.Outcome
	}
	return pieces
}
