package ingest

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// combineRun makes one part of a run's reports, or one of each shard where they say which they are.
func combineRun(reports []*archive.Report) ([]*archive.Report, error) {
	shardOf := func(r *archive.Report) int { return r.Part().Shards*(archive.MaxShards+1) + r.Part().Shard }
	slices.SortStableFunc(reports, func(a, b *archive.Report) int { return cmp.Or(shardOf(a)-shardOf(b), byStart(a, b)) })
	var parts []*archive.Report
	var stream, id string
	for len(reports) > 0 {
		n := 1
		for n < len(reports) && shardOf(reports[n]) == shardOf(reports[0]) {
			n++
		}
		part, err := combine(reports[:n])
		if err != nil {
			return nil, err
		}
		parts, reports, stream, id = append(parts, part), reports[n:], cmp.Or(stream, part.Stream), cmp.Or(id, part.ReportID)
	}
	for _, part := range parts {
		if part.Stream = stream; id != "" {
			part.Key, part.KeySource = id, model.KeyOwn
		}
	}
	return parts, nil
}

// combine makes one part of reports, oldest first.
func combine(reports []*archive.Report) (*archive.Report, error) {
	run := *reports[0]
	run.Parts = slices.Clone(run.Parts)
	if len(reports) > 1 {
		run.Results, run.Files, run.Sum = foldReruns(reports), nil, 0
		if len(run.Results) > archive.MaxResults {
			return nil, archive.ErrTooManyResults
		}
		for _, r := range reports {
			absorb(&run, r)
		}
		run.Parts[0] = combineParts(reports, run.Results)
	}
	return &run, nil
}

func absorb(run, r *archive.Report) {
	run.Absorb(r)
	run.ReportID, run.Title = cmp.Or(run.ReportID, r.ReportID), cmp.Or(run.Title, r.Title)
	run.Stream, run.Name, run.Recipe = cmp.Or(run.Stream, r.Stream), cmp.Or(run.Name, r.Name), cmp.Or(run.Recipe, r.Recipe)
	fillGit(&run.Git, r.Git)
	if run.Tool == "" {
		run.Tool, run.ToolVersion = r.Tool, r.ToolVersion
	}
}

func combineParts(reports []*archive.Report, results []model.Result) model.Part {
	first := reports[0].Part()
	whole := model.Part{Format: first.Format, Shard: first.Shard, Shards: first.Shards, DurationMs: model.Unknown}
	var end int64
	timed := true
	for _, r := range reports {
		part := r.Part()
		if part.StartedAt != 0 {
			// Files left over from an earlier build would stretch the run.
			timed = timed && (end == 0 || part.StartedAt-end <= archive.RunGap.Milliseconds())
			whole.StartedAt, end = cmp.Or(whole.StartedAt, part.StartedAt), max(end, r.End())
		}
		timed = timed && part.StartedAt != 0 && part.DurationMs != model.Unknown
		whole.URL, whole.Problem, whole.Workers = cmp.Or(whole.URL, part.URL), cmp.Or(whole.Problem, part.Problem), max(whole.Workers, part.Workers)
		if whole.Verdict != model.VerdictFailed && part.Verdict != model.VerdictPassed {
			whole.Verdict = cmp.Or(part.Verdict, whole.Verdict)
		}
		for i, n := range part.Steps {
			if whole.Steps == nil {
				whole.Steps = make(model.Steps, len(part.Steps))
			}
			whole.Steps[i] += n
		}
		if part.Counts != nil { // it has counts in place of results
			counts := cmp.Or(whole.Counts, new(model.CountsOf(results))).Plus(*part.Counts)
			whole.Counts, whole.DetailsState = &counts, model.Partial
		}
	}
	if timed {
		whole.DurationMs = end - whole.StartedAt
	}
	return whole
}

// foldReruns gathers the results of files, oldest first. A file is a re-run if it began after
// a larger one ended and holds only tests that had failed: a matrix job would run them all.
func foldReruns(reports []*archive.Report) []model.Result {
	type failure struct {
		at   int
		from *archive.Report
	}
	var results []model.Result
	failures := map[archive.Identity][]failure{}
	for _, r := range reports {
		isRerun := r.Part().StartedAt != 0 && len(r.Results) > 0 && !slices.ContainsFunc(r.Results, func(result model.Result) bool {
			failed := failures[archive.IdentityOf(result.Test)]
			if len(failed) != 1 || result.Outcome == model.Skipped {
				return true
			}
			const clockStep = 1000 // ms; many timestamps have no fraction
			from := failed[0].from
			return from.Part().StartedAt == 0 || from.End() > startOf(r)+clockStep || len(from.Results) <= len(r.Results)
		})
		for _, result := range r.Results {
			if !isRerun && !result.Outcome.Failing() {
				results = append(results, result)
				continue
			}
			id := archive.IdentityOf(result.Test)
			if !isRerun || len(failures[id]) == 0 {
				failures[id], results = append(failures[id], failure{len(results), r}), append(results, result)
				continue
			}
			earlier := failures[id][0]
			if results[earlier.at] = archive.Retry(results[earlier.at], result); !result.Outcome.Failing() {
				delete(failures, id)
			}
			if earlier.from.Part().Verdict == model.VerdictFailed && earlier.from.Part().Problem == "" {
				earlier.from.Part().Verdict = "" // the results now say how it ended
			}
		}
	}
	return results
}
