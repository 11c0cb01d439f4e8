package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// RunGap is the pause after which the same tests are taken to belong to another run.
const RunGap = 90 * time.Minute

// Call is what the caller of `add` or `check` knows beyond the files.
type Call struct {
	// OneRun says that the user has named the run, so nothing is split off.
	OneRun bool
	// Backfill says that no run is the calling pipeline's.
	Backfill bool
	Now      time.Time
	// Zone is this machine's, which wrote the times that have none if the tests ran here.
	Zone *time.Location
	// InPipeline reports whether a report can be of the pipeline that is calling.
	InPipeline func(*archive.Report) bool
	// Predates reports whether a report's tests ended before the checked-out commit was made.
	Predates func(*archive.Report) bool
}

// Piece is the files of one job as one report.
type Piece struct {
	*archive.Report
	// First is the first piece of its run, and RunSum the sum over all. They give a run without a key its own.
	First  *archive.Report
	RunSum uint64
	// Current is set if the run can be the calling pipeline's.
	Current bool
	// OthersFailed is set if this job shows no failure and another of the run does, and so explains an exit code.
	OthersFailed bool
}

// Grouper sorts the reports of one call into jobs and runs. A report that names its
// run is handed on at once, so an archive of any size streams. The others wait for End.
type Grouper struct {
	Call
	// Emit is given each job. Its errors are returned as they are.
	Emit func(Piece) error
	// Note is told what was decided that a user would not assume.
	Note func(string)

	series   shardSeries
	recorded map[RunKey]int64 // when an archive recorded the first run with a key
	batch    batch
}

// batch holds the reports that wait for the rest of their files.
type batch struct {
	spread []*archive.Report // of formats that spread a run over files
	loose  []*archive.Report // without a run's key
	newest []*archive.Report // of the newest run that has a key
	files  map[uint64]string // by sum
	unread []model.Input
}

// Add takes a report whose tests have their final names. It may change it.
func (g *Grouper) Add(r *archive.Report) error {
	if r.Format.Join != nil || r.Format.FilePerAttempt {
		g.batch.spread = append(g.batch.spread, r)
		return nil
	}
	return g.route(r)
}

// Unread notes a file that should have held results, which keeps its run from being complete.
func (g *Grouper) Unread(input model.Input) { g.batch.unread = append(g.batch.unread, input) }

func (g *Grouper) route(r *archive.Report) error {
	if r.Format.HoldsRuns() && r.Series == "" {
		g.makeKeyUnique(r)
	}
	if !r.Exported {
		g.settleTime(r)
	}
	if r.Key == "" {
		g.keepLoose(r)
		return nil
	}
	g.series.join(r)
	newest := g.batch.newest
	switch {
	case len(newest) > 0 && newest[0].Key == r.Key:
		g.batch.newest = append(g.batch.newest, r)
	case len(r.Results) > 0 && (len(newest) == 0 || startOf(r) > startOf(newest[0])):
		g.batch.newest = []*archive.Report{r}
	}
	return g.Emit(Piece{Report: r, Current: g.series.isCurrent(r, g.Now)})
}

// makeKeyUnique keeps apart the runs that an archive lists under one id, even if they are alike in all else.
func (g *Grouper) makeKeyUnique(r *archive.Report) {
	if g.recorded == nil {
		g.recorded = map[RunKey]int64{}
	}
	recorded := cmp.Or(r.Written, startOf(r))
	first, seen := g.recorded[KeyOf(&r.Label)]
	switch {
	case !seen:
		g.recorded[KeyOf(&r.Label)] = recorded
	case first != recorded:
		r.Key = suffixed(r.Key, recorded)
		r.Sum += uint64(r.Written)
	}
}

func (g *Grouper) keepLoose(r *archive.Report) {
	original, isCopy := g.batch.files[r.Sum]
	if isCopy {
		g.Note(fmt.Sprintf("%s is a copy of %s, and counts once", r.Files[0], original))
		return
	}
	if g.batch.files == nil {
		g.batch.files = map[uint64]string{}
	}
	g.batch.files[r.Sum] = r.Files[0]
	g.batch.loose = append(g.batch.loose, r)
}

// End hands on the reports that waited. Later ones are never one run with these, unless a key says so.
func (g *Grouper) End() error {
	defer func() { g.batch = batch{} }()
	for _, r := range g.joinSpread(g.batch.spread) {
		if err := g.route(r); err != nil {
			return err
		}
	}
	loose, err := g.dropOtherFormats(g.batch.loose, g.batch.newest)
	if err != nil {
		return err
	}
	runs := g.group(loose)
	main := g.mainRun(runs)
	for i, reports := range runs {
		if err := g.emitRun(reports, i == main); err != nil {
			return err
		}
	}
	return nil
}

func (g *Grouper) joinSpread(files []*archive.Report) (reports []*archive.Report) {
	for _, ofFormat := range groupBy(files, func(r *archive.Report) *archive.Format { return r.Format }) {
		if ofFormat[0].Format.FilePerAttempt {
			reports = append(reports, g.joinAttempts(ofFormat)...)
		} else {
			reports = append(reports, ofFormat[0].Format.Join(ofFormat)...)
		}
	}
	return reports
}

// mainRun finds the run that the call is about, or gives -1. Among several, those with
// ids of their own are an archive; of the others it is the pipeline's, or else the newest.
func (g *Grouper) mainRun(runs [][]*archive.Report) int {
	if len(runs) == 1 {
		return 0
	}
	main, anonymous := -1, 0
	mainInPipeline := false
	for i, run := range runs {
		if namesItself(run[0]) {
			continue
		}
		anonymous++
		inPipeline := g.InPipeline(run[len(run)-1])
		if inPipeline || !mainInPipeline {
			main = i
			mainInPipeline = inPipeline
		}
	}
	if anonymous > 1 {
		g.Note(fmt.Sprintf("The files hold %d runs, told apart by their commits or by tests that ran again. "+
			"If they are one run, name it with --run-id.", len(runs)))
	}
	return main
}

func (g *Grouper) emitRun(reports []*archive.Report, isMain bool) error {
	jobs, err := g.jobsOf(reports)
	if err != nil {
		return err
	}
	// A lone report with an id of its own is whole, unless something says that it belongs with others.
	standsAlone := len(reports) == 1 && namesItself(reports[0]) && !g.OneRun && !g.InPipeline(reports[0])
	if isMain && !standsAlone {
		jobs[0].Job().Unread = g.batch.unread
	}
	var sum uint64
	for _, job := range jobs {
		sum += job.Sum
	}
	anyFailed := slices.ContainsFunc(jobs, showsFailure)
	for _, job := range jobs {
		piece := Piece{Report: job, First: jobs[0], RunSum: sum, Current: isMain && !g.Backfill}
		piece.OthersFailed = anyFailed && !showsFailure(job)
		if err := g.Emit(piece); err != nil {
			return err
		}
	}
	return nil
}

func showsFailure(r *archive.Report) bool {
	verdict := r.Job().VerdictWith(*cmp.Or(r.Job().Counts, new(model.CountsOf(r.Results))))
	return verdict == model.VerdictFailed || verdict == model.VerdictStopped
}

// groupBy keeps the order of the reports, and of each group's first.
func groupBy[K comparable](reports []*archive.Report, key func(*archive.Report) K) (groups [][]*archive.Report) {
	index := map[K]int{}
	for _, r := range reports {
		i, known := index[key(r)]
		if !known {
			i = len(groups)
			index[key(r)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	return groups
}
