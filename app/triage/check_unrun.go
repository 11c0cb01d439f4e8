package triage

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// Most result files do not say that the runner stopped at a failure or crashed after it.
// The history does: the job ran tests before that it did not run now.

// mostEarlierRuns bounds the search for the job's last green run.
const mostEarlierRuns = 30

// testSet holds indexes into the catalogue's tests.
type testSet map[int32]bool

func (set testSet) within(other testSet) bool {
	for test := range set {
		if !other[test] {
			return false
		}
	}
	return true
}

func (set testSet) overlaps(other testSet) bool {
	for test := range set {
		if other[test] {
			return true
		}
	}
	return false
}

// jobTests is what a job and its earlier attempts did in one run.
type jobTests struct {
	job         *model.Job
	ran, failed testSet
}

// jobHistory compares the jobs of a run with the same jobs in the runs before it.
type jobHistory struct {
	history *history.History
	run     *model.Run
	loaded  map[*model.Run][]jobTests
}

func newJobHistory(h *history.History, run *model.Run) *jobHistory {
	return &jobHistory{history: h, run: run, loaded: map[*model.Run][]jobTests{}}
}

// unrunTests lists the tests that a job with failures should have run, and did not.
func (h *jobHistory) unrunTests(ctx context.Context, job int) ([]*history.Entry, error) {
	index, err := h.history.TestIndex(ctx)
	if err != nil {
		return nil, err
	}
	jobs, err := h.jobsOf(ctx, h.run)
	if err != nil {
		return nil, err
	}
	now := jobs[job]
	earlier, err := h.sinceLastGreen(ctx, now)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	absent, known := expectedTests(earlier)
	for i, other := range jobs {
		// A test may have moved to another job. A job with the same tests is a neighbour in a matrix.
		if i == job || !now.failed.overlaps(other.ran) {
			maps.DeleteFunc(absent, func(test int32, _ bool) bool { return other.ran[test] })
		}
	}
	return withoutReplaced(index, absent, known, now, earlier[0].job), nil
}

// expectedTests takes a job's earlier executions, newest first. It gives the tests that the job
// still holds, and all that it ran. A test is gone once the job went without it and had no failure
// that might have stopped it: none but those beside which the test had run.
func expectedTests(earlier []jobTests) (expected, known testSet) {
	expected = testSet{}
	known = testSet{}
	for i, execution := range earlier {
		wentWithout := slices.ContainsFunc(earlier[:i], func(later jobTests) bool {
			return later.failed.within(execution.failed)
		})
		for test := range execution.ran {
			if !known[test] && !wentWithout {
				expected[test] = true
			}
			known[test] = true
		}
	}
	return expected, known
}

// withoutReplaced lists the absent tests, less one for each new test in the same file, which
// is taken for a rename. Shards trade whole files, so there any new test stands for an absent one.
func withoutReplaced(index *history.TestIndex, absent, known testSet, now jobTests, last *model.Job) []*history.Entry {
	isShard := now.job.Shards > 0 || last.Shards > 0
	fileOf := func(test int32) string { return cmp.Or(index.Test(test).File, index.Test(test).Suite) }
	placeOf := func(test int32) string { return table.Either(isShard, "", fileOf(test)) }
	arrivals := map[string]int{}
	files := map[string]bool{}
	for test := range now.ran {
		files[fileOf(test)] = true
		if !known[test] {
			arrivals[placeOf(test)]++
		}
	}
	// A job that was asked for other tests than last time is known to have only the files that it ran.
	choseAnew := now.job.Shards != last.Shards || namesOtherFiles(index, now, last)
	var unrun []*history.Entry
	for _, test := range slices.Sorted(maps.Keys(absent)) {
		switch {
		case choseAnew && !files[fileOf(test)]:
		case arrivals[placeOf(test)] > 0:
			arrivals[placeOf(test)]--
		default:
			unrun = append(unrun, index.Test(test))
		}
	}
	return unrun
}

// namesOtherFiles reports whether a job's command names a file or folder of its tests, and did not last time.
func namesOtherFiles(index *history.TestIndex, now jobTests, last *model.Job) bool {
	before := strings.Fields(last.Recipe.Command)
	for word := range strings.FieldsSeq(now.job.Recipe.Command) {
		if len(before) == 0 || slices.Contains(before, word) {
			continue
		}
		named := path.Join(now.job.Folder, word) + "/"
		for test := range now.ran {
			if strings.HasPrefix(cmp.Or(index.Test(test).Path, index.Test(test).File)+"/", named) {
				return true
			}
		}
	}
	return false
}

func unrunWords(unrun []*history.Entry) string {
	if len(unrun) == 0 {
		return ""
	}
	example := table.Either(len(unrun) == 1, ": ", ", such as ") + unrun[0].FullName()
	return "left out " + table.Plural(len(unrun), "test") + " that it ran before" + example
}

// sinceLastGreen gives a job's earlier executions, newest first, up to the last one that passed.
func (h *jobHistory) sinceLastGreen(ctx context.Context, now jobTests) ([]jobTests, error) {
	var earlier []jobTests
	line := ancestors(h.history, h.run)
	for _, run := range slices.Backward(line[max(len(line)-mostEarlierRuns, 0):]) {
		jobs, err := h.jobsOf(ctx, run)
		if err != nil {
			return nil, err
		}
		same, found := sameJobAmong(jobs, now)
		if !found {
			continue
		}
		crashed := len(same.failed) == 0 && same.job.VerdictWith(model.Counts{Total: 1}) != model.VerdictPassed
		if crashed { // its absent tests say nothing
			continue
		}
		earlier = append(earlier, same)
		if len(same.failed) == 0 {
			break
		}
	}
	return earlier, nil
}

// sameJobAmong finds a job in another run by the tests that failed now, as names may be
// missing or have changed. A name decides among several, and serves if no job ran those tests.
func sameJobAmong(jobs []jobTests, now jobTests) (same jobTests, found bool) {
	best := 0
	for _, other := range jobs {
		score := 0
		if now.failed.overlaps(other.ran) {
			score += 2
		}
		if other.job.SameName(now.job) && now.ran.overlaps(other.ran) {
			score++
		}
		if score > best && !other.job.Superseded {
			same = other
			best = score
		}
	}
	return same, best > 0
}

// jobsOf reads a run's tests by job. Those of a superseded job also count for its re-run.
func (h *jobHistory) jobsOf(ctx context.Context, run *model.Run) ([]jobTests, error) {
	if jobs, ok := h.loaded[run]; ok {
		return jobs, nil
	}
	jobs := make([]jobTests, len(run.Jobs))
	for i := range jobs {
		job := &run.Jobs[i]
		jobs[i] = jobTests{job: job, ran: testSet{}, failed: testSet{}}
	}
	for i := range jobs {
		rerun := slices.IndexFunc(run.Jobs, func(job model.Job) bool {
			return !job.Superseded && job.SameName(jobs[i].job)
		})
		if jobs[i].job.Superseded && rerun >= 0 {
			jobs[i].ran = jobs[rerun].ran
		}
	}
	q := history.ResultQuery{Runs: []*model.Run{run}, Columns: history.WithAttempts}
	err := h.history.EachResult(ctx, q, func(result history.Stored) {
		if result.Outcome != model.Skipped {
			jobs[result.Job].ran[result.Test] = true
		}
		if result.Outcome.Failing() {
			jobs[result.Job].failed[result.Test] = true
		}
	})
	h.loaded[run] = jobs
	return jobs, err
}

// runsBefore lists the earlier runs of a run's stream, oldest first, in a slice of its own.
func runsBefore(h *history.History, run *model.Run) []*model.Run {
	return slices.DeleteFunc(slices.Clone(h.AllRuns), func(other *model.Run) bool {
		return other.Stream != run.Stream || model.CompareRuns(other, run) >= 0
	})
}

// ancestors are the earlier runs whose tests a run's code should have: those of its branch, and
// those of the main line until the branch left it. A merge into the main line has all of the latter.
func ancestors(h *history.History, run *model.Run) []*model.Run {
	main := MainLineOf(h, run.Stream)
	runs := slices.DeleteFunc(runsBefore(h, run), func(other *model.Run) bool {
		mergedMore := other.Tested != "" && run.Tested == ""
		return !main.Holds(other.Branch) && (other.Branch != run.Branch || mergedMore)
	})
	if main.Holds(run.Branch) || run.Tested != "" {
		return runs
	}
	first := firstRunOr(run, runs, func(other *model.Run) bool { return other.Branch == run.Branch })
	leftAt := firstRunOr(first, runs, func(other *model.Run) bool { return model.SameCommit(other.Commit, first.Parent) })
	return slices.DeleteFunc(runs, func(other *model.Run) bool {
		return main.Holds(other.Branch) && model.CompareRuns(other, leftAt) > 0
	})
}

func firstRunOr(fallback *model.Run, runs []*model.Run, is func(*model.Run) bool) *model.Run {
	i := slices.IndexFunc(runs, is)
	if i < 0 {
		return fallback
	}
	return runs[i]
}
