package repo

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// knows reports whether a run's parts already hold an input.
func knows(parts []model.Part, added *model.Part) bool {
	return slices.ContainsFunc(parts, func(p model.Part) bool { return sameJob(&p, added) && hasInput(&p, added) })
}

func hasInput(stored, added *model.Part) bool {
	return stored.Digest == added.Digest || slices.Contains(stored.Absorbed, added.Digest)
}

func knowsAll(parts, added []model.Part) bool {
	return !slices.ContainsFunc(added, func(p model.Part) bool { return !knows(parts, &p) })
}

func sameJob(a, b *model.Part) bool { return a.Job == b.Job && a.Shard == b.Shard }

// mergeRecords adds the parts of one record to the stored form of the same run. It reports whether that changed.
func mergeRecords(run, added *model.Record) (changed bool) {
	for i := range added.Parts {
		if !knows(run.Parts, &added.Parts[i]) {
			changed = mergePart(run, partOf(added, i)) || changed
		}
	}
	if changed {
		fillLabel(run, added)
	}
	return changed
}

// partOf makes a record of one part. Its results are a copy.
func partOf(record *model.Record, part int) *model.Record {
	one := *record
	one.Parts, one.Results = []model.Part{record.Parts[part]}, nil
	for _, result := range record.Results {
		if int(result.Part) == part {
			one.Results = append(one.Results, result)
		}
	}
	return &one
}

func mergePart(run, added *model.Record) bool {
	part := &added.Parts[0]
	if part.JobChosen && part.Attempt == 0 {
		part.Attempt = nextAttempt(run, added)
	}
	for i := range run.Parts {
		stored := &run.Parts[i]
		if !sameJob(stored, part) || stored.Attempt != part.Attempt {
			continue
		}
		old := partOf(run, i).Results
		common, identical := overlap(old, added.Results)
		switch {
		case repairs(added, stored):
			repair(run, i, added)
			return true
		case added.KeySource == model.KeyOwn && stored.StartedAt == part.StartedAt && (common > 0 || min(len(old), len(added.Results)) == 0),
			identical == len(old) && grewInto(stored, part, len(old), len(added.Results)):
			replacePart(run, i, added)
			return true
		case identical == len(added.Results) && len(part.Broken) == 0 && grewInto(part, stored, len(added.Results), len(old)):
			return false
		}
	}
	run.Parts = append(run.Parts, *part)
	appendResults(run, len(run.Parts)-1, added.Results)
	supersede(run, len(run.Parts)-1)
	return true
}

// grewInto reports whether the same folder may have been added twice, with more files the second time.
func grewInto(small, large *model.Part, smallResults, largeResults int) bool {
	return smallResults > 0 && smallResults < largeResults && large.StartedAt <= small.StartedAt
}

// overlap counts the results of a that are of a test in b, and those that b holds just so.
func overlap(a, b []model.Result) (common, identical int) {
	type facts struct {
		id         string
		outcome    model.Outcome
		durationMs int32
	}
	ids, left := testIDs(b), map[facts]int{}
	for _, r := range b {
		left[facts{r.Test.ID(), r.Outcome, r.DurationMs}]++
	}
	for _, r := range a {
		key := facts{r.Test.ID(), r.Outcome, r.DurationMs}
		if ids[key.id] {
			common++
		}
		if left[key] > 0 {
			left[key]--
			identical++
		}
	}
	return common, identical
}

func testIDs(results []model.Result) map[string]bool {
	ids := make(map[string]bool, len(results))
	for _, r := range results {
		ids[r.Test.ID()] = true
	}
	return ids
}

func appendResults(run *model.Record, part int, results []model.Result) {
	for _, r := range results {
		r.Part = uint16(part)
		run.Results = append(run.Results, r)
	}
}

func replacePart(run *model.Record, i int, added *model.Record) {
	absorbed := slices.Concat(run.Parts[i].Absorbed, []string{run.Parts[i].Digest}, added.Parts[0].Absorbed)
	run.Parts[i] = added.Parts[0]
	run.Parts[i].Absorbed = absorbed
	run.Results = slices.DeleteFunc(run.Results, func(r model.Result) bool { return int(r.Part) == i })
	appendResults(run, i, added.Results)
}

func isBroken(part *model.Part, input string) bool {
	return slices.ContainsFunc(part.Broken, func(broken model.Input) bool { return broken.Key == input })
}

// repairs reports whether a record has read again a file that a stored part could not read.
func repairs(added *model.Record, stored *model.Part) bool {
	return slices.ContainsFunc(stored.Broken, func(broken model.Input) bool {
		return slices.Contains(added.Inputs, broken.Key) || isBroken(&added.Parts[0], broken.Key)
	})
}

// repair takes in repaired files, alone or with the good files beside them.
func repair(run *model.Record, i int, added *model.Record) {
	stored, part := run.Parts[i], added.Parts[0]
	old := partOf(run, i).Results
	if slices.ContainsFunc(added.Inputs, func(input string) bool { return !isBroken(&stored, input) }) {
		again := testIDs(added.Results)
		old = slices.DeleteFunc(old, func(r model.Result) bool { return again[r.Test.ID()] })
	}
	replacePart(run, i, added)
	appendResults(run, i, old)
	merged := &run.Parts[i]
	merged.Broken = slices.Clone(part.Broken)
	for _, broken := range stored.Broken {
		if !slices.Contains(added.Inputs, broken.Key) && !isBroken(&part, broken.Key) {
			merged.Broken = append(merged.Broken, broken)
		}
	}
	if len(old) > 0 {
		merged.StartedAt, merged.DurationMs = min(stored.StartedAt, part.StartedAt), wallTime([]model.Part{stored, part})
		merged.Steps, merged.Problem = addSteps(slices.Clone(stored.Steps), part.Steps), cmp.Or(part.Problem, stored.Problem)
		merged.Counts, merged.Verdict = nil, ""
		if stored.Verdict == model.VerdictFailed || part.Verdict == model.VerdictFailed {
			merged.Verdict = model.VerdictFailed
		}
	}
}

// fillLabel takes from a later part what the earlier ones did not say.
func fillLabel(run, added *model.Record) {
	for into, value := range map[*string]string{
		&run.Name: added.Name, &run.Spec: added.Spec, &run.Commit: added.Commit, &run.Branch: added.Branch,
		&run.Message: added.Message, &run.PullRequest: added.PullRequest, &run.Repository: added.Repository,
		&run.Tool: added.Tool, &run.ToolVersion: added.ToolVersion,
	} {
		*into = cmp.Or(*into, value)
	}
	run.Dirty = max(run.Dirty, added.Dirty)
	run.Recipe = cmp.Or(run.Recipe, added.Recipe)
	for _, link := range added.Links {
		if !slices.Contains(run.Links, link) {
			run.Links = append(run.Links, link)
		}
	}
}
