package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// comparedRun is one run of a comparison. It knows what the absence of a test from it means.
type comparedRun struct {
	run     *model.Run
	summary Summary
	results []history.Stored
	worst   []*history.Stored // by test

	// renamed gives this run's name for a job that only the other run has.
	renamed map[string]string
	// unloaded holds the jobs in which some tests could not be loaded, and loaded the files that were.
	unloaded map[string]bool
	loaded   map[string]bool
}

func (s *Selection) loadSide(ctx context.Context, run *model.Run, catalogue *history.Catalogue) (*comparedRun, error) {
	q := history.ResultQuery{Runs: []*model.Run{run}, Columns: history.WithDurations}
	if run.Failing() != 0 {
		q.Columns |= history.WithDetails
	}
	if len(run.Jobs) > 1 {
		q.Columns |= history.WithAttempts
	}
	results, err := s.History.Results(ctx, q)
	if err != nil {
		return nil, err
	}
	side := &comparedRun{
		run: run, results: results, worst: WorstByTest(results, len(catalogue.Tests)),
		renamed: map[string]string{}, unloaded: map[string]bool{}, loaded: map[string]bool{},
	}
	for i := range results {
		if results[i].Entry.Title == model.NotLoaded {
			side.unloaded[jobNameOf(&results[i])] = true
		}
	}
	if len(side.unloaded) > 0 {
		side.findLoadedFiles()
	}
	side.summary, err = s.Of(q.Runs).Summary(ctx)
	return side, err
}

func (side *comparedRun) findLoadedFiles() {
	for i := range side.results {
		entry := side.results[i].Entry
		loaded, seen := side.loaded[placeOf(entry)]
		side.loaded[placeOf(entry)] = (loaded || !seen) && entry.Title != model.NotLoaded
	}
}

func placeOf(test *history.Entry) string {
	return test.Project + "\x00" + cmp.Or(test.File, test.Suite)
}

func jobNameOf(result *history.Stored) string { return result.Run.Jobs[result.Job].Name }

func (side *comparedRun) hasJob(name string) bool {
	return slices.ContainsFunc(side.run.Jobs, func(job model.Job) bool { return job.Name == name })
}

func (side *comparedRun) holdsIn(test int32, job string) bool {
	return slices.ContainsFunc(side.results, func(r history.Stored) bool { return r.Test == test && jobNameOf(&r) == job })
}

// findRenamedJobs pairs jobs that hold the same test, where each run lacks the other's name.
func (side *comparedRun) findRenamedJobs(other *comparedRun) {
	for test, theirs := range other.worst {
		ours := side.worst[test]
		if theirs == nil || ours == nil || jobNameOf(theirs) == jobNameOf(ours) {
			continue
		}
		if !side.hasJob(jobNameOf(theirs)) && !other.hasJob(jobNameOf(ours)) {
			side.renamed[jobNameOf(theirs)] = jobNameOf(ours)
		}
	}
}

// nameFor gives this run's name for a job of the other.
func (side *comparedRun) nameFor(job string) string {
	name, ok := side.renamed[job]
	if !ok {
		return job
	}
	return name
}

// ranJobOf reports whether the job that gave a result of the other run ran whole in this one.
func (side *comparedRun) ranJobOf(result *history.Stored) bool {
	return side.run.RanWhole(side.nameFor(jobNameOf(result)))
}

// wouldHold reports whether this run would have a result of the other run's test, if the test existed.
// A load error may stop a whole job, so beside one only the files that did load are sure.
func (side *comparedRun) wouldHold(result *history.Stored) bool {
	sure := !side.unloaded[side.nameFor(jobNameOf(result))] || side.loaded[placeOf(result.Entry)]
	return sure && side.ranJobOf(result)
}
