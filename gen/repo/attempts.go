package repo

import (
	"cmp"
	"math"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// supersede joins a new part with other attempts of its job, whichever came
// first: for each test, the earlier result becomes an attempt of the later one.
//
// Where several parts of one job name hold a test, as in an unlabelled matrix,
// there is no telling which was run again. All stay, so no pass hides a failure.
func supersede(run *model.Record, added int) {
	attempt := run.Parts[added].Attempt
	isRival := func(part int) bool {
		return sameJob(&run.Parts[part], &run.Parts[added]) && run.Parts[part].Attempt != attempt
	}
	var rivals []int
	for part := range run.Parts {
		if isRival(part) {
			rivals = append(rivals, part)
		}
	}
	if len(rivals) == 0 {
		return
	}
	mine, theirs := map[string][]int{}, map[string][]int{}
	for i, r := range run.Results {
		if id := r.Test.ID(); int(r.Part) == added {
			mine[id] = append(mine[id], i)
		} else if isRival(int(r.Part)) {
			theirs[id] = append(theirs[id], i)
		}
	}
	folded := make([]bool, len(run.Results))
	successor := map[int]int{}
	for id, own := range mine {
		other := theirs[id]
		if slices.ContainsFunc(other, func(i int) bool { return run.Results[i].Part != run.Results[other[0]].Part }) {
			continue
		}
		for nth := range min(len(own), len(other)) {
			earlier, later := other[nth], own[nth]
			if run.Parts[run.Results[earlier].Part].Attempt > attempt {
				earlier, later = later, earlier
			}
			part := int(run.Results[earlier].Part)
			if folded[earlier] = fold(&run.Results[later], &run.Results[earlier], run.Parts[part].Attempt); folded[earlier] {
				successor[part] = int(run.Results[later].Part)
			}
		}
	}
	// A job that died before its tests began shares none with its re-run.
	if live := slices.DeleteFunc(rivals, func(part int) bool { return run.Parts[part].Superseded }); len(live) == 1 && len(successor) == 0 {
		earlier, later := live[0], added
		if run.Parts[earlier].Attempt > attempt {
			earlier, later = later, earlier
		}
		if !holds(run, earlier, folded, model.Outcome.Passing) && !sharesTest(mine, theirs) {
			successor[earlier] = later
		}
	}
	for earlier, later := range successor {
		retire(run, earlier, later, folded)
	}
	kept := run.Results[:0]
	for i, r := range run.Results {
		if !folded[i] {
			kept = append(kept, r)
		}
	}
	run.Results = kept
}

// nextAttempt numbers a re-run where no CI does: the same job began the same
// tests again after it had ended. It is 0 for anything else.
func nextAttempt(run, added *model.Record) (attempt int) {
	part := &added.Parts[0]
	for i := range run.Parts {
		stored := &run.Parts[i]
		if sameJob(stored, part) && part.StartedAt >= stored.StartedAt+max(stored.DurationMs, 1) && !repairs(added, stored) {
			if common, _ := overlap(partOf(run, i).Results, added.Results); common > 0 {
				attempt = max(attempt, stored.Attempt+1, 2)
			}
		}
	}
	return attempt
}

func sharesTest(a, b map[string][]int) bool {
	for id := range a {
		if b[id] != nil {
			return true
		}
	}
	return false
}

func holds(run *model.Record, part int, folded []bool, is func(model.Outcome) bool) bool {
	for i, r := range run.Results {
		if int(r.Part) == part && !folded[i] && is(r.Outcome) {
			return true
		}
	}
	return false
}

// retire marks a part superseded. If the whole job ran again, what it did not
// repeat, such as a build failure, goes too. After a re-run of some tests the rest stays.
func retire(run *model.Record, earlier, later int, folded []bool) {
	run.Parts[earlier].Superseded = true
	successor := &run.Parts[later]
	if holds(run, earlier, folded, model.Outcome.Passing) || len(successor.Broken) > 0 || cmp.Or(successor.DetailsState, model.Complete) != model.Complete {
		return
	}
	leftover, repeatedFailures := false, false
	for i, r := range run.Results {
		if int(r.Part) == earlier {
			leftover = leftover || !folded[i]
			repeatedFailures = repeatedFailures || folded[i] && r.Outcome.Failing()
		}
	}
	if leftover && repeatedFailures && !holds(run, later, folded, func(o model.Outcome) bool { return o == model.Passed }) {
		return // only some of the failures ran again
	}
	for i, r := range run.Results {
		if int(r.Part) == earlier && !folded[i] {
			folded[i] = true
			run.Parts[earlier].Problem = cmp.Or(run.Parts[earlier].Problem, r.Detail.ErrorText())
		}
	}
}

// fold makes a result the earlier attempts of a later one. It declines if that
// already has some from the same job attempt, which must be another job's.
func fold(later, earlier *model.Result, jobAttempt int) bool {
	jobAttempt = max(jobAttempt, 1)
	var detail, before model.Detail
	if later.Detail != nil {
		detail = *later.Detail
	}
	if slices.ContainsFunc(detail.Earlier, func(a model.Attempt) bool { return a.JobAttempt == jobAttempt }) {
		return false
	}
	if later.Outcome == model.Skipped && earlier.Outcome.Failing() {
		return false // a skip is no pass
	}
	if earlier.Detail != nil {
		before = *earlier.Detail
	}
	last := model.Attempt{Outcome: earlier.Outcome, DurationMs: earlier.DurationMs, Message: before.Message, Stack: before.Stack}
	if last.Outcome == model.Flaky {
		last.Outcome = model.Passed
	}
	attempts := append(slices.Clone(before.Earlier), last)
	for i := range attempts {
		attempts[i].JobAttempt = cmp.Or(attempts[i].JobAttempt, jobAttempt)
	}
	detail.Earlier = append(attempts, detail.Earlier...)
	slices.SortStableFunc(detail.Earlier, func(a, b model.Attempt) int {
		return cmp.Compare(cmp.Or(a.JobAttempt, math.MaxInt32), cmp.Or(b.JobAttempt, math.MaxInt32))
	})
	later.Detail, later.Attempts = &detail, uint8(min(int(later.Attempts)+int(earlier.Attempts), math.MaxUint8))
	// An interrupted attempt says nothing of the test.
	if failedBefore := earlier.Outcome.Failing() && earlier.Outcome != model.Interrupted; later.Outcome == model.Passed && (failedBefore || earlier.Outcome == model.Flaky) {
		later.Outcome = model.Flaky
	}
	return true
}
