package triage

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// Gate is what a run must meet. The zero Gate allows no incomplete job, and no failure but a quarantined one.
type Gate struct {
	AllowBroken, AllowFlaky bool
	// MinPassRate, if above zero, replaces the rule that no test may fail.
	MinPassRate float64
	// MaxSlowdown, if above zero, is how many times its usual duration a test, or all together, may take.
	MaxSlowdown float64
}

// allows reports whether the gate has an excuse for failures with a label.
func (g Gate) allows(label detect.Label) bool {
	switch {
	case label == detect.LabelQuarantined:
		return true
	case !g.AllowBroken && !g.AllowFlaky:
		return g.MinPassRate > 0
	case label == detect.LabelBroken:
		return g.AllowBroken
	case label == detect.LabelFlaky:
		return g.AllowFlaky
	}
	return false
}

// Checked is the outcome of a gate. Its failures and its summary are those of the judged jobs.
type Checked struct {
	*Judged
	Summary query.Summary
	// Jobs names the judged jobs, if the run has others.
	Jobs []string
	// Excused says of each failure whether the gate lets it pass.
	Excused []bool
	// Reasons are why the check fails. There are none if it passes.
	Reasons []string

	gate   Gate
	errors JobErrors
	judged []bool         // by job
	counts []model.Counts // by job, whatever the filter
	// listedFailures counts Failures, and the parents that failed with them.
	listedFailures int
}

// Check judges a run, or some of its jobs, against the history before it.
func Check(ctx context.Context, s *query.Selection, scope Scope, gate Gate) (*Checked, error) {
	judged, err := Judge(ctx, s, scope.Run)
	if err != nil {
		return nil, err
	}
	c := &Checked{Judged: judged, gate: gate, errors: scope.Errors, judged: scope.jobs()}
	if err := c.narrow(ctx, s); err != nil {
		return nil, err
	}
	if scope.Chooses == nil {
		c.Reasons = query.MissingShardWords(c.Run.Jobs)
	}
	c.checkJobs()
	if err := c.checkFailures(ctx, s.History); err != nil {
		return nil, err
	}
	if gate.MaxSlowdown > 0 {
		err = c.checkDurations(ctx, s)
	}
	return c, err
}

func (c *Checked) fail(format string, arguments ...any) {
	reason := fmt.Sprintf(format, arguments...)
	if !slices.Contains(c.Reasons, reason) {
		c.Reasons = append(c.Reasons, reason)
	}
}

// narrow counts each job's results, and leaves out the jobs that are not judged.
// A job whose tests the filter hides, all of them, is not judged either.
func (c *Checked) narrow(ctx context.Context, s *query.Selection) error {
	run := c.Run
	entries, err := s.Entries(ctx)
	if err != nil {
		return err
	}
	outcomes := make([]model.Histogram, len(run.Jobs))
	shown := make([]bool, len(run.Jobs))
	var tallier model.Tallier
	q := history.ResultQuery{Runs: []*model.Run{run}, Columns: history.WithAttempts | history.WithDurations}
	err = s.History.EachResult(ctx, q, func(result history.Stored) {
		outcomes[result.Job][result.Outcome]++
		if c.judged[result.Job] && entries.Has(result.Entry.Number) {
			shown[result.Job] = true
			if result.Outcome.Failing() {
				c.listedFailures++
			}
			tallier.Add(result.Entry.Project, result.Entry.File, result.Outcome, result.DurationMs)
		}
	})
	if err != nil {
		return err
	}

	tally, _ := tallier.Tally()
	for i := range run.Jobs {
		job := &run.Jobs[i]
		counts := outcomes[i].Counts()
		c.judged[i] = c.judged[i] && (shown[i] || counts.Total == 0)
		if job.Counts != nil && !job.Superseded {
			if c.judged[i] && entries == nil {
				tally.Counts = tally.Plus(unlisted(*job.Counts, counts))
			}
			counts = *job.Counts
		}
		c.counts = append(c.counts, counts)
	}
	c.Failures = slices.DeleteFunc(c.Failures, func(f Failure) bool { return !c.judged[f.Job] || f.Inherited })
	c.summarize(tally, entries == nil)
	return nil
}

// unlisted is what a source counts beyond the results that it lists.
func unlisted(own, listed model.Counts) model.Counts {
	beyond := func(own, listed int) int { return max(own-listed, 0) }
	return model.Counts{
		Total: beyond(own.Total, listed.Total), Passed: beyond(own.Passed, listed.Passed),
		Failed: beyond(own.Failed, listed.Failed), TimedOut: beyond(own.TimedOut, listed.TimedOut),
		Interrupted: beyond(own.Interrupted, listed.Interrupted), Skipped: beyond(own.Skipped, listed.Skipped),
		Flaky: beyond(own.Flaky, listed.Flaky), Errors: beyond(own.Errors, listed.Errors),
	}
}

func (c *Checked) summarize(tally model.Tally, allTests bool) {
	allJobs := !slices.Contains(c.judged, false)
	if allJobs && allTests {
		c.Summary = query.SummaryOf(c.Run)
		return
	}
	c.Summary = query.Summary{Run: c.Run, Tally: tally, Verdict: model.VerdictOf(tally.Counts), Narrowed: true}
	for _, job := range c.liveJobs {
		verdict := job.VerdictWith(tally.Counts)
		if allTests && c.Summary.Verdict != model.VerdictFailed && verdict != model.VerdictPassed {
			c.Summary.Verdict = verdict
		}
		name := query.JobName(c.Run.Jobs, job)
		if !allJobs && name != "" && !slices.Contains(c.Jobs, name) {
			c.Jobs = append(c.Jobs, name)
		}
	}
}

// liveJobs yields the judged jobs that have not run again, with their indexes.
func (c *Checked) liveJobs(yield func(int, *model.Job) bool) {
	for i := range c.Run.Jobs {
		job := &c.Run.Jobs[i]
		if c.judged[i] && !job.Superseded && !yield(i, job) {
			return
		}
	}
}

// subject begins a sentence about a job.
func (c *Checked) subject(job *model.Job) string {
	name := query.JobName(c.Run.Jobs, job)
	switch {
	case len(c.Run.Jobs) == 1:
		return "The run"
	case name == "":
		return "A job"
	}
	return "Job " + name
}

// checkJobs looks for all that can go wrong beside a failed test. Nothing excuses it.
func (c *Checked) checkJobs() {
	exitedWell := true
	jobs := 0
	for i, job := range c.liveJobs {
		jobs++
		exitedWell = exitedWell && job.ExitCode != nil && *job.ExitCode == 0
		c.checkJob(job, c.counts[i])
	}
	switch {
	case len(c.Reasons) > 0:
	case c.Summary.Total == 0 && jobs > 0 && exitedWell: // the runner was content to have nothing to do
	case c.Summary.Total == 0:
		c.fail("The run has no tests.")
	}
}

func (c *Checked) checkJob(job *model.Job, counts model.Counts) {
	subject := c.subject(job)
	shown := *job
	shown.Problem = cmp.Or(c.errors.Problems[job.Digest], job.Problem)
	problems := query.JobProblems(&shown)
	for _, problem := range problems {
		if len(c.Run.Jobs) > 1 {
			problem = subject + ": " + problem
		}
		c.fail("%s", table.FirstLine(problem))
	}
	verdict := job.VerdictWith(counts)
	unexplained := verdict == model.VerdictFailed && counts.Failing() <= 0
	switch {
	case len(problems) > 0:
	case job.Verdict == model.VerdictStopped || counts.Interrupted > 0:
		c.fail("%s was stopped before its end.", subject)
	case job.CountsState == model.Partial || job.DetailsState == model.Partial:
		c.fail("%s is incomplete.", subject)
	case unexplained && job.ExitCode != nil && *job.ExitCode != 0:
		c.fail("%s ended with exit code %d, and no failed test explains it.", subject, *job.ExitCode)
	case unexplained || failedOutsideTests(job):
		c.fail("%s failed outside its tests, its runner says.", subject)
	case verdict == "" && counts.Total != 0:
		c.fail("%s has an unknown outcome.", subject)
	}
}

// checkFailures excuses the failures that the gate allows, and gives a reason for the rest.
func (c *Checked) checkFailures(ctx context.Context, h *history.History) error {
	meetsRate := c.checkPassRate()
	c.Excused = make([]bool, len(c.Failures))
	blocking := map[detect.Label]int{}
	var notLoaded, notRepeated int
	for i := range c.Failures {
		failure := &c.Failures[i]
		switch {
		case !c.gate.allows(failure.Label):
			blocking[failure.Label]++
		case ranAgain(c.Run.Jobs, &c.Run.Jobs[failure.Job]):
			notRepeated++
		case failure.Entry.Title == model.NotLoaded:
			notLoaded++
		default:
			c.Excused[i] = meetsRate && failure.Outcome != model.Interrupted
		}
	}
	c.failForLabels(blocking)
	if notLoaded > 0 {
		c.fail("The tests of %s did not start, which nothing excuses.", table.Plural(notLoaded, "file"))
	}
	if notRepeated > 0 {
		c.fail("The re-run skipped or left out %s that had failed, which nothing excuses.",
			table.Plural(notRepeated, "test"))
	}
	return c.withdrawExcuses(ctx, h)
}

func (c *Checked) checkPassRate() bool {
	rate := query.PassRate(c.Summary.Counts)
	if c.gate.MinPassRate == 0 || rate >= c.gate.MinPassRate { // an unknown rate is NaN, and so fails
		return true
	}
	c.fail("The pass rate is %s, below %s.", table.FormatRate(rate), table.FormatRate(c.gate.MinPassRate))
	return false
}

func (c *Checked) failForLabels(blocking map[detect.Label]int) {
	var kinds []string
	total := 0
	for _, label := range slices.Sorted(maps.Keys(blocking)) {
		kinds = append(kinds, table.FormatCount(blocking[label])+" "+label.String())
		total += blocking[label]
	}
	unnamed := c.Summary.Failing()
	if len(c.Failures) > 0 {
		unnamed -= c.listedFailures
	}
	if unnamed > 0 && !c.gate.allows(detect.LabelNew) {
		kinds = append(kinds, table.FormatCount(unnamed)+" that the source does not name")
		total += unnamed
	}
	if total > 0 {
		c.fail("%s: %s.", table.Plural(total, "failure"), strings.Join(kinds, ", "))
	}
}

// withdrawExcuses takes back the excuses of each job that may not have run all its tests.
func (c *Checked) withdrawExcuses(ctx context.Context, h *history.History) error {
	earlier := newJobHistory(h, c.Run)
	for index, job := range c.liveJobs {
		var excused []int
		for i := range c.Failures {
			if c.Excused[i] && int(c.Failures[i].Job) == index {
				excused = append(excused, i)
			}
		}
		if len(excused) == 0 {
			continue
		}
		sign := signOfEarlyEnd(job, c.counts[index])
		if sign == "" {
			unrun, err := earlier.unrunTests(ctx, index)
			if err != nil {
				return err
			}
			sign = unrunWords(unrun)
		}
		if sign == "" {
			continue
		}
		c.fail("%s %s. No excuse covers tests that did not run.", c.subject(job), sign)
		for _, i := range excused {
			c.Excused[i] = false
		}
	}
	return nil
}
