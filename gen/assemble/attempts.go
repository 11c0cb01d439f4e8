package assemble

import (
	"cmp"
	"slices"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// joinAttempts makes reports of runs from files that each hold one attempt, as Allure's do.
// A folder is one run, unless it was never cleaned and holds several.
func (g *Grouper) joinAttempts(files []*archive.Report) (reports []*archive.Report) {
	slices.SortStableFunc(files, func(a, b *archive.Report) int { return cmp.Compare(startOf(a), startOf(b)) })
	for _, rest := range groupBy(files, folderOf) {
		for later := false; len(rest) > 0; later = true {
			end := len(rest)
			if !g.OneRun {
				end = endOfFirstRun(rest)
			}
			report := foldAttempts(rest[:end])
			report.FollowsRun = later
			reports = append(reports, report)
			rest = rest[end:]
		}
	}
	return reports
}

// attemptsKey is shared by the attempts of a test.
type attemptsKey struct {
	historyID string
	model.Identity
}

func attemptsKeyOf(file *archive.Report) attemptsKey {
	return attemptsKey{file.HistoryID, file.Results[0].Test.Identity()}
}

// follows reports whether a file can be a later attempt. One test on two browsers can overlap itself in time.
func follows(file, earlier *archive.Report) bool { return startOf(file) >= earlier.Job().EndedAt() }

// endOfFirstRun counts the files, oldest first, before another run begins. A retry repeats a failure soon
// after it, so a test that comes again after a pass or a long pause is of the next run, if most such tests do.
func endOfFirstRun(files []*archive.Report) int {
	latest := map[attemptsKey]int{}
	notBefore := 0
	for i, file := range files {
		key := attemptsKeyOf(file)
		previous, seen := latest[key]
		latest[key] = i
		if !seen || i < notBefore || !startsAfresh(file, files[previous]) {
			continue
		}
		cut := afterLongestPause(files, previous, i)
		longPause := pauseBetween(files[cut-1], files[cut]) > RunGap
		if longPause || startsOver(files[:cut], files[cut:]) {
			return cut
		}
		notBefore = i + i/4 // keeps a suite of many repeated tests from taking quadratic time
	}
	return len(files)
}

func startsAfresh(file, earlier *archive.Report) bool {
	dated := startOf(earlier) != 0
	if !dated || file.IsRetry || file.Sum == earlier.Sum || !follows(file, earlier) {
		return false
	}
	return earlier.Results[0].Outcome.Passing() || pauseBetween(earlier, file) > RunGap
}

// afterLongestPause finds the file after from, up to to, before which nothing ran for longest.
func afterLongestPause(files []*archive.Report, from, to int) int {
	cut := to
	var end, longest int64
	for i := from + 1; i <= to; i++ {
		end = max(end, files[i-1].Job().EndedAt())
		pause := startOf(files[i]) - end
		if pause >= longest {
			cut = i
			longest = pause
		}
	}
	return cut
}

// startsOver tells a new run from tests that their runner invokes several times: after a
// pause, much the same tests come again, most of those that had passed among them.
func startsOver(before, after []*archive.Report) bool {
	const processStart = 200 * time.Millisecond // no runner starts again sooner
	if pauseBetween(before[len(before)-1], after[0]) < processStart {
		return false
	}
	again := map[attemptsKey]bool{}
	for _, file := range after {
		if !file.IsRetry {
			again[attemptsKeyOf(file)] = true
		}
	}
	passes, repeatedPasses, repeated := 0, 0, 0
	for _, file := range before {
		passed := file.Results[0].Outcome.Passing()
		if passed {
			passes++
		}
		if again[attemptsKeyOf(file)] {
			repeated++
		}
		if again[attemptsKeyOf(file)] && passed {
			repeatedPasses++
		}
	}
	return 2*repeatedPasses > passes && 2*repeated > len(again)
}

// foldAttempts makes one report of a run's files, oldest first.
func foldAttempts(files []*archive.Report) *archive.Report {
	first := files[0]
	whole := &archive.Report{Format: first.Format}
	whole.Jobs = []model.Job{{Tool: first.Job().Tool, Format: first.Format.Name, DurationMs: model.Unknown}}
	job := whole.Job()
	type progress struct {
		index int
		last  *archive.Report
	}
	tests := make(map[attemptsKey]progress, len(files))
	for _, file := range files {
		key := attemptsKeyOf(file)
		test, seen := tests[key]
		switch {
		case seen && test.last.Sum == file.Sum: // a copy
		case seen && follows(file, test.last):
			whole.Results[test.index] = model.Retry(whole.Results[test.index], file.Results[0])
		default:
			test.index = len(whole.Results)
			whole.Results = append(whole.Results, file.Results[0])
		}
		tests[key] = progress{test.index, file}
		whole.Absorb(file)
		job.Verdict = worseVerdict(job.Verdict, file.Job().Verdict)
		job.Problem = cmp.Or(job.Problem, file.Job().Problem)
		if startOf(file) != 0 {
			job.StartedAt = cmp.Or(job.StartedAt, startOf(file))
			job.DurationMs = max(job.DurationMs, file.Job().EndedAt()-job.StartedAt)
		}
	}
	return whole
}
