package archive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/format1"
)

// CTRFRun is extra.testlore of a report that testlore exports. With a CTRFResult
// in each test, it lets the file come back as the same run.
type CTRFRun struct {
	Run  *model.Label `json:"run,omitzero"`
	Jobs []model.Job  `json:"jobs,omitzero"`

	// An export of format 1 has these instead.
	FormerLabel  *format1.Label  `json:"label,omitzero"`
	FormerOrigin *format1.Origin `json:"origin,omitzero"`
}

// CTRFResult is extra.testlore of an exported test.
type CTRFResult struct {
	ID              string          `json:"id,omitzero"` // if the test's names do not give it
	Path            string          `json:"path,omitzero"`
	Job             uint16          `json:"part,omitzero"`
	AttemptCount    uint8           `json:"attempts"`
	Attempts        []model.Attempt `json:"attempt_list,omitzero"`
	DurationUnknown bool            `json:"duration_unknown,omitzero"`
	model.Marks

	// An export of format 1 has this in place of Attempts.
	FormerDetail *format1.Detail `json:"detail,omitzero"`
}

// CTRFResultOf gives what CTRF has no field for.
func CTRFResultOf(r *model.Result) CTRFResult {
	own := CTRFResult{
		Path: r.Test.Path, Job: r.Job, AttemptCount: r.AttemptCount, Attempts: r.Attempts,
		DurationUnknown: r.DurationMs == model.Unknown, Marks: r.Marks,
	}
	byNames := *r.Test
	byNames.FixedID = ""
	if byNames.ID() != r.Test.ID() {
		own.ID = r.Test.ID()
	}
	return own
}

func (own *CTRFRun) restore(r *Report, tests []ctrfRest) error {
	if own.FormerLabel != nil && own.FormerOrigin != nil {
		own.Run = new(own.FormerLabel.Current())
		own.Jobs = own.FormerOrigin.Jobs()
	}
	if own.Run == nil || own.Run.Key == "" || len(own.Jobs) == 0 {
		return errors.New("extra.testlore lacks the run's key or jobs; export the run again")
	}
	r.Label = *own.Run
	r.Jobs = own.Jobs
	r.KeySource = model.KeyOwn
	r.Title = ""
	r.Exported = true
	for i := range r.Jobs {
		if !validJob(&r.Jobs[i]) {
			return fmt.Errorf("job %d in extra.testlore is not valid; export the run again", i+1)
		}
	}
	for i := range tests {
		result := &r.Results[i]
		result.Test.Suite = strings.Join(tests[i].suite, model.SuiteSeparator)
		outcome, err := parseOutcome(string(tests[i].rawStatus))
		if err == nil && outcome.Failing() == result.Outcome.Failing() {
			result.Outcome = outcome
		}
		extra := tests[i].own
		if extra != nil && !extra.restore(result, r.Jobs) {
			return fmt.Errorf("test %d has an id or a job that the run cannot have; export the run again", i+1)
		}
	}
	return nil
}

// restore reports whether the extension fits a run with these jobs.
func (own *CTRFResult) restore(result *model.Result, jobs []model.Job) bool {
	if int(own.Job) >= len(jobs) || own.ID != "" && !isHash(own.ID) {
		return false
	}
	if own.FormerDetail != nil {
		own.Attempts = own.FormerDetail.Attempts(jobs, int(own.Job))
	}
	result.Test.FixedID = own.ID
	result.Test.Path = own.Path
	result.Job = own.Job
	result.AttemptCount = own.AttemptCount
	result.Attempts = own.Attempts
	result.Marks = own.Marks
	if own.DurationUnknown {
		result.DurationMs = model.Unknown
	}
	return !slices.ContainsFunc(own.Attempts, func(a model.Attempt) bool {
		return a.SupersededJob < 0 || a.SupersededJob > len(jobs)
	})
}

func isHash(text string) bool { return len(text) == 16 && strings.Trim(text, "0123456789abcdef") == "" }

func validJob(job *model.Job) bool {
	states := []model.Completeness{"", model.Complete, model.Partial, model.Unavailable}
	verdicts := []model.Verdict{"", model.VerdictPassed, model.VerdictFailed, model.VerdictStopped}
	c := cmp.Or(job.Counts, &model.Counts{})
	least := min(c.Total, c.Passed, c.Failed, c.TimedOut, c.Interrupted, c.Skipped, c.Flaky, c.Errors)
	validCounts := least >= model.Unknown
	validTimes := PlausibleTime(job.StartedAt) && job.DurationMs >= model.Unknown && job.DurationMs < latestMs
	validNumbers := min(job.Shard, job.Shards, job.Attempt) >= 0 && job.Shards <= MaxShards
	validSteps := len(job.Steps) == 0 || len(job.Steps) == len(model.StepNames)
	validStates := slices.Contains(states, job.CountsState) && slices.Contains(states, job.DetailsState)
	return validCounts && validTimes && validNumbers && validSteps && validStates && slices.Contains(verdicts, job.Verdict)
}
