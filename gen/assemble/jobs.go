package assemble

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// jobsOf makes one report of each shard and runner among the reports of a run.
func (g *Grouper) jobsOf(reports []*archive.Report) (jobs []*archive.Report, err error) {
	slices.SortStableFunc(reports, func(a, b *archive.Report) int {
		return cmp.Or(cmp.Compare(a.Job().Shards, b.Job().Shards), cmp.Compare(a.Job().Shard, b.Job().Shard), byStart(a, b))
	})
	var label model.Label
	var id string
	toolOf := map[*archive.Format]string{} // not every file of a runner gives it away
	for _, r := range reports {
		label.Stream = cmp.Or(label.Stream, r.Stream)
		label.Fill(r.Git)
		id = cmp.Or(id, r.ReportID)
		toolOf[r.Format] = cmp.Or(toolOf[r.Format], r.Job().Tool)
	}
	type jobKey struct {
		shard, shards int
		tool          string
	}
	keyOf := func(r *archive.Report) jobKey {
		return jobKey{r.Job().Shard, r.Job().Shards, cmp.Or(r.Job().Tool, toolOf[r.Format])}
	}
	results := 0
	for _, files := range groupBy(reports, keyOf) {
		job := combine(files, g.countCached(files))
		results += len(job.Results)
		job.Stream = label.Stream
		job.Fill(label.Git)
		if id != "" {
			job.Key = id
			job.KeySource = model.KeyOwn
		}
		jobs = append(jobs, job)
	}
	if results > archive.MaxResults {
		return nil, archive.ErrTooManyResults
	}
	return jobs, nil
}

// countCached counts the leading reports of one runner that an earlier build left, or a cache restored:
// those from before the commit, or before a long pause. The newest report is never one.
func (g *Grouper) countCached(reports []*archive.Report) int {
	if len(reports) == 1 || reports[0].Job().Undated {
		return 0
	}
	stretches := splitAtPauses(reports, RunGap)
	cached := len(reports) - len(stretches[len(stretches)-1])
	if g.Predates(reports[len(reports)-1]) {
		return cached
	}
	for cached < len(reports)-1 && g.Predates(reports[cached]) {
		cached++
	}
	return cached
}

// combine makes one report of a job's, given oldest first. The first few are cached, and do not date the job.
func combine(reports []*archive.Report, cached int) *archive.Report {
	if len(reports) == 1 {
		return reports[0]
	}
	for _, r := range reports[:cached] {
		markCached(r.Results)
	}
	whole := *reports[cached]
	whole.Results = foldReruns(reports)
	whole.Files = nil
	whole.Sum = 0
	for _, r := range reports {
		whole.Absorb(r)
		whole.ReportID = cmp.Or(whole.ReportID, r.ReportID)
		whole.Title = cmp.Or(whole.Title, r.Title)
		whole.Name = cmp.Or(whole.Name, r.Name)
		whole.Fill(r.Git)
	}
	job := combineJobs(reports, whole.Results)
	setTimes(&job, reports[cached:])
	whole.Jobs = []model.Job{job}
	return &whole
}

// markCached leaves failures alone: a build tool caches no failure, so its job is one that ran long before the others.
func markCached(results []model.Result) {
	for i := range results {
		if !results[i].Outcome.Failing() {
			results[i].Cached = true
			results[i].DurationMs = model.Unknown
		}
	}
}

func combineJobs(reports []*archive.Report, results []model.Result) model.Job {
	first := reports[0].Job()
	whole := model.Job{Format: first.Format, Shard: first.Shard, Shards: first.Shards}
	for _, r := range reports {
		job := r.Job()
		whole.Tool = cmp.Or(whole.Tool, job.Tool)
		whole.ToolVersion = cmp.Or(whole.ToolVersion, job.ToolVersion)
		whole.Recipe = cmp.Or(whole.Recipe, job.Recipe)
		whole.Folder = cmp.Or(whole.Folder, job.Folder)
		whole.URL = cmp.Or(whole.URL, job.URL)
		whole.Problem = cmp.Or(whole.Problem, job.Problem)
		whole.Workers = max(whole.Workers, job.Workers)
		whole.Verdict = worseVerdict(whole.Verdict, job.Verdict)
		whole.Steps = whole.Steps.Plus(job.Steps)
		takeExitCode(&whole, job)
		for _, link := range job.Links {
			if !slices.Contains(whole.Links, link) {
				whole.Links = append(whole.Links, link)
			}
		}
		if job.Counts != nil { // it has counts in place of some results
			others := cmp.Or(whole.Counts, new(model.CountsOf(results))).Minus(model.CountsOf(r.Results))
			whole.Counts = new(others.Plus(*job.Counts))
			whole.DetailsState = model.Partial
		}
	}
	return whole
}

// setTimes spans the reports, given oldest first. It prefers the times that they give to those of their files.
func setTimes(job *model.Job, reports []*archive.Report) {
	dated := slices.DeleteFunc(slices.Clone(reports), func(r *archive.Report) bool { return r.Job().Undated })
	job.Undated = len(dated) == 0
	job.DurationMs = model.Unknown
	for _, r := range reports {
		job.WrittenAt = max(job.WrittenAt, r.Job().WrittenAt)
	}
	if job.Undated {
		stretches := splitAtPauses(reports, RunGap)
		job.StartedAt = startOf(stretches[len(stretches)-1][0])
		return
	}
	job.StartedAt = startOf(dated[0])
	untimed := slices.ContainsFunc(dated, func(r *archive.Report) bool { return r.Job().DurationMs == model.Unknown })
	if untimed || len(dated) < len(reports) {
		return
	}
	for _, r := range dated {
		job.DurationMs = max(job.DurationMs, EndOf(r)-job.StartedAt)
	}
}

// failure is where a failed result lies among those gathered, and which report gave it.
type failure struct {
	index int
	from  *archive.Report
}

// foldReruns gathers the results of reports, oldest first, and folds in those of a report that re-runs failures.
func foldReruns(reports []*archive.Report) (results []model.Result) {
	failures := map[model.Identity][]failure{}
	for _, r := range reports {
		rerun := isRerun(r, failures)
		for _, result := range r.Results {
			if !rerun && !result.Outcome.Failing() {
				results = append(results, result)
				continue
			}
			test := result.Test.Identity()
			if !rerun || len(failures[test]) == 0 {
				failures[test] = append(failures[test], failure{len(results), r})
				results = append(results, result)
				continue
			}
			earlier := failures[test][0]
			results[earlier.index] = model.Retry(results[earlier.index], result)
			if !result.Outcome.Failing() {
				delete(failures, test)
			}
			job := earlier.from.Job()
			if job.Verdict == model.VerdictFailed && job.Problem == "" {
				job.Verdict = "" // the results now say how it ended
			}
		}
	}
	return results
}

// isRerun reports whether a report began after a larger one ended, and holds only
// tests that had failed there. Another job of a matrix would run them all.
func isRerun(r *archive.Report, failures map[model.Identity][]failure) bool {
	const clockStep = 1000 // ms; many timestamps have no fraction
	for i := range r.Results {
		failed := failures[r.Results[i].Test.Identity()]
		if len(failed) != 1 || r.Results[i].Outcome == model.Skipped {
			return false
		}
		from := failed[0].from
		endedBefore := !from.Job().Undated && EndOf(from) <= startOf(r)+clockStep
		if !endedBefore || len(from.Results) <= len(r.Results) {
			return false
		}
	}
	return !r.Job().Undated && len(r.Results) > 0
}
