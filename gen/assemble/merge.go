package assemble

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// execution is a job with the results that it gave, before any re-run was folded in.
type execution struct {
	model.Job
	results []model.Result
}

// Merge gives a run with more jobs added, and reports whether that differs from the run. It changes neither record.
//
// It takes both apart into their jobs and joins all of them anew, so the order of adding does not matter.
func Merge(run, added *model.Record) (merged *model.Record, changed bool) {
	executions := unfold(run)
	for _, next := range unfold(added) {
		var isNews bool
		executions, isNews = insert(executions, next, added)
		changed = changed || isNews
	}
	if !changed {
		return run, false
	}
	merged = &model.Record{Label: mergeLabels(run, added), KeySource: run.KeySource}
	merged.Jobs, merged.Results = fold(executions)
	return merged, true
}

// mergeLabels lets the record that started first prevail, and the other fill its gaps.
func mergeLabels(run, added *model.Record) model.Label {
	if absorbsRun(run.Jobs, added.Key) {
		return run.Label
	}
	label, other := run.Label, added.Label
	if startOfJobs(added.Jobs) < startOfJobs(run.Jobs) {
		label, other = other, label
	}
	label.Key = run.Key
	label.Stream = run.Stream
	label.Name = cmp.Or(label.Name, other.Name)
	label.Spec = cmp.Or(label.Spec, other.Spec)
	label.Fill(other.Git)
	label.Dirty = max(label.Dirty, other.Dirty)
	return label
}

func absorbsRun(jobs []model.Job, key string) bool {
	return slices.Contains(digestsOf(jobs), KeyDigest(key))
}

// insert adds an execution, unless it is a stored one in another form. It reports whether anything is new.
func insert(executions []*execution, added *execution, from *model.Record) ([]*execution, bool) {
	for _, stored := range executions {
		switch {
		case stored.Holds(KeyDigest(from.Key)):
			return executions, stored.takePages(added)
		case isCopy(&stored.Job, &added.Job, from.KeySource):
			return executions, takeFacts(&stored.Job, &added.Job)
		}
	}
	if added.isCollected(executions) {
		return executions, false
	}
	var kept []*execution
	for _, stored := range executions {
		switch {
		case !stored.SameName(&added.Job) || stored.Attempt != added.Attempt:
			kept = append(kept, stored)
		case repairs(&added.Job, from.Inputs, &stored.Job):
			added.complete(stored, from.Inputs)
		case from.KeySource == model.KeyOwn && added.rewrites(stored):
			added.absorb(stored)
		case added.contains(stored):
			added.absorb(stored)
			takeExitCode(&added.Job, &stored.Job)
		case stored.contains(added) && len(added.Unread) == 0:
			return executions, takeExitCode(&stored.Job, &added.Job)
		default:
			kept = append(kept, stored)
		}
	}
	return append(kept, added), true
}

// rewrites reports whether an archive has written one of its runs again.
func (e *execution) rewrites(stored *execution) bool {
	eitherIsEmpty := len(e.results) == 0 || len(stored.results) == 0
	return e.StartedAt == stored.StartedAt && (eitherIsEmpty || e.sharesTest(stored))
}

// contains reports whether the same folder was added twice, with more files in e.
func (e *execution) contains(other *execution) bool {
	isLarger := len(other.results) > 0 && len(other.results) < len(e.results)
	endsInTime := e.Undated || e.DurationMs == model.Unknown || other.EndedAt() <= e.EndedAt()
	if !isLarger || e.StartedAt > other.StartedAt || !endsInTime {
		return false
	}
	type facts struct {
		id         string
		outcome    model.Outcome
		durationMs int32
	}
	unmatched := make(map[facts]int, len(e.results))
	for _, r := range e.results {
		unmatched[facts{r.Test.ID(), r.Outcome, r.DurationMs}]++
	}
	for _, r := range other.results {
		key := facts{r.Test.ID(), r.Outcome, r.DurationMs}
		if unmatched[key] == 0 {
			return false
		}
		unmatched[key]--
	}
	return true
}

// absorb notes that e stands in for another execution, whose input then counts as known.
func (e *execution) absorb(other *execution) {
	e.Absorbed = slices.Concat(e.Absorbed, other.Absorbed, []string{other.Digest})
	slices.Sort(e.Absorbed)
	e.Absorbed = slices.Compact(e.Absorbed)
}

// takePages gives a suite's results the tables that only its pages' own files have.
func (e *execution) takePages(pages *execution) (changed bool) {
	hasTables := func(r *model.Result) bool { return r.Last().Page != nil && len(r.Last().Page.Tables) > 0 }
	for _, page := range pages.results {
		for i := range e.results {
			own := &e.results[i]
			if hasTables(&page) && !hasTables(own) && own.Test.ID() == page.Test.ID() {
				own.Test = page.Test
				own.SetLast(page.Last())
				changed = true
				break
			}
		}
	}
	return changed
}

func (e *execution) testIDs() map[string]bool {
	ids := make(map[string]bool, len(e.results))
	for i := range e.results {
		ids[e.results[i].Test.ID()] = true
	}
	return ids
}

func (e *execution) sharesTest(other *execution) bool {
	ids := e.testIDs()
	return slices.ContainsFunc(other.results, func(r model.Result) bool { return ids[r.Test.ID()] })
}
