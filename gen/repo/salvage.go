package repo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// recoveredStream holds the runs whose own row was lost.
const recoveredStream = "recovered"

// salvage makes a history consistent without some files that are lost for good.
type salvage struct {
	*draft
	lost []history.File
	// touched has the kinds of file that each segment lost, by the segment's first run.
	touched map[int32][]string
	// gaps has, by run number, the kinds of file whose loss took something from the run.
	gaps     map[int32][]string
	replaced map[string]int // how many runs each other site gave back

	runRows map[int32]*model.Run
	found   map[int32]*foundResults
}

// foundResults is what is left of one run's results.
type foundResults struct {
	count, jobs int
}

func newSalvage(d *draft) *salvage {
	return &salvage{
		draft: d, touched: map[int32][]string{}, gaps: map[int32][]string{}, replaced: map[string]int{},
		runRows: map[int32]*model.Run{}, found: map[int32]*foundResults{},
	}
}

func (s *salvage) hasLost(kind string) bool {
	return slices.ContainsFunc(s.lost, func(file history.File) bool { return kindOf(file) == kind })
}

func (s *salvage) noteGap(run int32, kind string) {
	if !slices.Contains(s.gaps[run], kind) {
		s.gaps[run] = append(s.gaps[run], kind)
	}
}

// unlist takes the lost files out of the manifest. It reads nothing, and so suits every format.
func (s *salvage) unlist(lost []history.File) error {
	s.lost = lost
	isLost := func(file history.File) bool { return slices.Contains(lost, file) }
	for _, list := range s.manifest.Lists() {
		*list = slices.DeleteFunc(*list, isLost)
	}
	hasLostRules := func(o history.Ownership) bool { return isLost(o.Rules) } // the next main-line run brings them back
	s.manifest.Ownerships = slices.DeleteFunc(s.manifest.Ownerships, hasLostRules)
	for i := range s.manifest.Segments {
		segment := &s.manifest.Segments[i]
		for _, file := range segment.Files() {
			if isLost(file) {
				s.touched[segment.FirstRun] = append(s.touched[segment.FirstRun], kindOf(file))
			}
		}
		segment.Slices = slices.DeleteFunc(segment.Slices, func(slice history.Slice) bool { return isLost(slice.Outcomes) })
		for j := range segment.Slices {
			slice := &segment.Slices[j]
			if isLost(slice.Details) {
				slice.Details = history.File{}
			}
			if isLost(slice.Durations) {
				data, err := unknownDurations(slice.Outcomes.Rows)
				if err != nil {
					return err
				}
				slice.Durations = s.write("durations", slice.Outcomes.Rows, data)
			}
		}
	}
	return nil
}

func unknownDurations(rows int) ([]byte, error) {
	block := history.Block{Start: []int32{0, int32(rows)}, Duration: slices.Repeat([]int32{model.Unknown}, rows)}
	return block.EncodeDurations(0, 1)
}

// reconcile makes the runs, jobs, tests and results that are left agree with each other.
func (s *salvage) reconcile(ctx context.Context) error {
	if err := s.loadRuns(ctx); err != nil {
		return err
	}
	if err := s.surveyResults(ctx); err != nil {
		return err
	}
	numbers := slices.Sorted(maps.Keys(s.runRows))
	runs := make([]model.Run, len(numbers))
	for i, number := range numbers {
		if err := s.mendRun(ctx, s.runRows[number]); err != nil {
			return err
		}
		runs[i] = *s.runRows[number]
	}
	m := s.manifest
	var err error
	if m.Runs, err = runList(s.draft).update(ctx, nil, runs, nil); err != nil {
		return err
	}
	if m.Jobs, err = jobList(s.draft).update(ctx, nil, history.JobRowsOf(runs), nil); err != nil {
		return err
	}
	if err := s.listRuns(ctx); err != nil {
		return err
	}
	return s.rewriteSegments(ctx)
}

// loadRuns gives a run whose row is lost a blank one.
func (s *salvage) loadRuns(ctx context.Context) error {
	runs, err := s.loader.RunRows(ctx, s.manifest.Runs)
	if err != nil {
		return err
	}
	for _, run := range slices.Concat(runs...) {
		run.Jobs = nil
		s.runRows[run.Number] = &run
	}
	jobs, err := s.loader.JobRows(ctx, s.manifest.Jobs)
	for _, job := range slices.Concat(jobs...) {
		run := s.runRow(job.Run)
		run.Jobs = append(run.Jobs, job.Job)
	}
	return err
}

func (s *salvage) runRow(number int32) *model.Run {
	if s.runRows[number] == nil {
		s.runRows[number] = &model.Run{Number: number, StartedAt: 1, DurationMs: model.Unknown}
		s.noteGap(number, "runs")
	}
	return s.runRows[number]
}

// surveyResults counts what each run has left, and gives the tests whose rows are lost new ones.
func (s *salvage) surveyResults(ctx context.Context) error {
	files, err := s.loader.EntryRows(ctx, s.manifest.Tests)
	if err != nil {
		return err
	}
	entries := map[int32]history.Entry{}
	for _, entry := range slices.Concat(files...) {
		entries[entry.Number] = entry
	}
	unnamed := map[int32]bool{}
	for i := range s.manifest.Segments {
		segment := &s.manifest.Segments[i]
		blocks, err := s.loader.Blocks(ctx, segment.Refs(nil), history.WithAll)
		if err != nil {
			return err
		}
		for j, block := range blocks {
			for _, number := range block.Tests {
				if _, ok := entries[number]; !ok {
					entries[number] = unnamedEntry(number, s.manifest.Revision)
					unnamed[number] = true
				}
			}
			s.surveyBlock(block, &segment.Slices[j], unnamed)
		}
		s.loader.Forget(segment.Files())
	}
	if !s.hasLost("tests") {
		return nil
	}
	byNumber := func(a, b history.Entry) int { return cmp.Compare(a.Number, b.Number) }
	s.manifest.Tests, err = entryList(s.draft).update(ctx, nil, slices.SortedFunc(maps.Values(entries), byNumber), nil)
	return err
}

func unnamedEntry(number int32, revision int) history.Entry {
	title := fmt.Sprintf("Unknown test %d", number)
	return history.Entry{Number: number, ID: model.HashID(title, fmt.Sprint(revision)), Title: title}
}

func (s *salvage) surveyBlock(b *history.Block, slice *history.Slice, unnamed map[int32]bool) {
	lostKinds := s.touched[b.FirstRun]
	lostDetails := slices.Contains(lostKinds, "details") && slice.Details.Name == ""
	lostDurations := slices.Contains(lostKinds, "durations") && s.written.files[slice.Durations.Name] != nil
	for i, entry := range b.Tests {
		for row := b.Start[i]; row < b.Start[i+1]; row++ {
			number := b.FirstRun + int32(b.Run[row])
			found := s.foundOf(number)
			found.count++
			found.jobs = max(found.jobs, int(b.Job[row])+1)
			troubled := b.Outcome[row] != model.Passed && b.Outcome[row] != model.Skipped
			if lostDetails && troubled {
				s.noteGap(number, "details")
			}
			if lostDurations {
				s.noteGap(number, "durations")
			}
			if unnamed[entry] {
				s.noteGap(number, "tests")
			}
		}
	}
	for _, detail := range b.Details {
		found := s.foundOf(detail.Run)
		found.jobs = max(found.jobs, detail.SupersededJob+1)
	}
}

func (s *salvage) foundOf(number int32) *foundResults {
	if s.found[number] == nil {
		s.found[number] = &foundResults{}
		s.runRow(number)
	}
	return s.found[number]
}

// mendRun makes a run's row and jobs say what is left of it.
func (s *salvage) mendRun(ctx context.Context, run *model.Run) error {
	found := s.foundOf(run.Number)
	lostRow := run.ID == ""
	if len(run.Jobs) == 0 {
		run.Jobs = unknownJobs(run, max(found.jobs, 1))
		s.noteGap(run.Number, "jobs")
	}
	// Without its row, nothing says whether a run had results in a lost file.
	if found.count < run.Results || lostRow && s.hasLost("outcomes") {
		markIncomplete(run, found.count)
		s.noteGap(run.Number, "outcomes")
	}
	run.Results = found.count
	if slices.Contains(s.gaps[run.Number], "details") {
		for i := range run.Jobs {
			run.Jobs[i].Omitted = max(run.Jobs[i].Omitted, model.OmittedLost)
		}
	}
	if !lostRow {
		return nil
	}
	run.Key = fmt.Sprintf("%s-%d", recoveredStream, run.Number)
	run.Stream = recoveredStream
	manifest := *s.manifest
	record, err := RecordOf(ctx, &history.History{Manifest: &manifest, Loader: s.loader}, run)
	if err != nil {
		return err
	}
	number := run.Number
	*run = record.Summary()
	run.Number = number
	run.ID = run.Key
	return nil
}

// unknownJobs keep what the run's row says of them, so that working the run out again gives the same.
func unknownJobs(run *model.Run, count int) []model.Job {
	jobs := make([]model.Job, count)
	for i := range jobs {
		jobs[i] = model.Job{
			StartedAt: run.StartedAt, DurationMs: run.DurationMs,
			CountsState: run.CountsState, DetailsState: run.DetailsState,
			Digest: model.HashID("lost", run.Stream, run.Key, fmt.Sprint(run.Number, i)),
		}
	}
	jobs[0].Verdict = run.Verdict
	if count == 1 && run.Total != run.Results {
		jobs[0].Counts = new(run.Counts)
	}
	return jobs
}

// markIncomplete keeps the run's counts and verdict, which are still true, and says that results are missing.
func markIncomplete(run *model.Run, left int) {
	run.DetailsState = model.Partial
	if left == 0 {
		run.DetailsState = model.Unavailable
	}
	for i := range run.Jobs {
		job := &run.Jobs[i]
		job.DetailsState = run.DetailsState
		job.Omitted = max(job.Omitted, model.OmittedLost)
		if job.Counts == nil && len(run.Jobs) == 1 && run.ID != "" {
			job.Counts = new(run.Counts)
		} else if job.Counts == nil {
			job.CountsState = model.Partial
		}
	}
	// It is not known which job failed, and the run must not turn green when it is worked out again.
	last := &run.Jobs[len(run.Jobs)-1]
	if run.Verdict == model.VerdictFailed || run.Verdict == model.VerdictStopped {
		last.Verdict = run.Verdict
	}
}

// rewriteSegments gives the segments that changed their extent and totals again.
func (s *salvage) rewriteSegments(ctx context.Context) error {
	regrouped := s.hasLost("runs") || s.hasLost("tests")
	segments := []history.Segment{}
	for _, segment := range s.manifest.Segments {
		stale := s.touched[segment.FirstRun] != nil || regrouped && segment.Totals != nil
		if stale && len(segment.Slices) > 0 {
			var err error
			if segment, err = s.merge(ctx, []piece{{stored: &segment}}, nil); err != nil {
				return err
			}
		}
		if len(segment.Slices) > 0 {
			segments = append(segments, segment)
		}
	}
	s.manifest.Segments = segments
	return nil
}
