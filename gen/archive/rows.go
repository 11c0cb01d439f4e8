package archive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// runRows gathers flat rows, from Zen's files or a query, into runs. The rows of runs may be interleaved.
type runRows struct {
	in      *input
	emit    func(*Report) error
	tests   *zenTests
	open    []*openRun
	byID    map[scalar]*openRun
	current *openRun
}

type openRun struct {
	run    zenRun
	report *Report
	rows   int
}

func (o *openRun) hasAllRows() bool { return o.run.Total.known && o.rows == o.run.Total.count() }

func newRunRows(in *input, emit func(*Report) error) *runRows {
	return &runRows{in: in, emit: emit, tests: &in.reader.zenTests, byID: map[scalar]*openRun{}}
}

// switchTo makes run the current one, and hands on the one before if it has all its rows.
func (g *runRows) switchTo(run *zenRun, newReport func() *Report) error {
	if run.ID == "" {
		return errors.New("the row has no run_id")
	}
	last := g.current
	leavesRun := last != nil && last.run.ID != run.ID
	if leavesRun && last.hasAllRows() {
		delete(g.byID, last.run.ID)
		g.open = slices.DeleteFunc(g.open, func(other *openRun) bool { return other == last })
		if err := g.finish(last); err != nil {
			return err
		}
	}
	g.current = g.byID[run.ID]
	if g.current != nil {
		return nil
	}
	g.current = &openRun{run: *run, report: newReport()}
	if len(g.open) == 0 {
		g.tests.forgetPast(run.Total.orZero())
		const mostReserved = 1 << 18
		g.current.report.Results = make([]model.Result, 0, min(run.Total.orZero(), mostReserved))
	}
	g.open = append(g.open, g.current)
	g.byID[run.ID] = g.current
	return nil
}

func (g *runRows) addCase(c *zenCase) error {
	if c.Status == "" && c.Title == "" { // the one row of a run without tests
		return nil
	}
	if g.in.counting {
		return g.add(model.Result{})
	}
	result, err := c.result(g.tests.intern(c))
	if err != nil {
		return err
	}
	return g.add(result)
}

func (g *runRows) add(result model.Result) error {
	run := g.current
	run.rows++
	keep, err := g.in.admit(run.rows)
	if keep {
		run.report.Results = append(run.report.Results, result)
	}
	return err
}

func (g *runRows) finishAll() error {
	for _, run := range g.open {
		if err := g.finish(run); err != nil {
			return err
		}
	}
	return nil
}

func (g *runRows) finish(o *openRun) error {
	o.run.checkRows(o.report)
	return g.emit(o.report)
}

// checkRows falls back on the run's own counts if some of its rows are missing.
func (run *zenRun) checkRows(r *Report) {
	job := r.Job()
	stated := job.DetailsState
	rows := len(r.Results)
	total := run.Total.count()
	switch {
	case !run.Total.known && rows == 0:
		r.setCounts(model.UnknownCounts())
	case !run.Total.known && stated == model.Partial:
		job.CountsState = cmp.Or(job.CountsState, model.Partial)
	case run.Total.known && total < rows:
		const mismatch = "run %s says that it has %d tests, but has %d rows; the rows were counted"
		r.note(fmt.Sprintf(mismatch, r.Key, total, rows))
	case total > rows:
		r.setCounts(run.counts())
		if rows > 0 && stated == "" {
			r.KeySource = model.KeyShared // a cut copy must not replace the whole run
			r.note(fmt.Sprintf("run %s has rows for only %d of its %d tests", r.Key, rows, total))
		}
	}
	job.DetailsState = cmp.Or(stated, job.DetailsState)
}

// counts takes a missing count for 0 if the others make up the total.
func (run *zenRun) counts() model.Counts {
	sum := 0
	for _, n := range []number{run.Passed, run.Failed, run.Skipped, run.TimedOut, run.Interrupted} {
		sum += n.orZero()
	}
	rest := number.count
	if sum == run.Total.count() {
		rest = number.orZero
	}
	return model.Counts{
		Total: run.Total.count(), Passed: run.Passed.count(), Failed: run.Failed.count(), TimedOut: rest(run.TimedOut),
		Interrupted: rest(run.Interrupted), Skipped: rest(run.Skipped), Flaky: run.Flaky.count(),
	}
}
