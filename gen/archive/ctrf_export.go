package archive

import (
	"errors"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// ctrfOwnRun and ctrfOwnResult are what `testlore export --ctrf` adds under
// extra.testlore, so that its file comes back as the same run.
type ctrfOwnRun struct {
	Label  model.Label  `json:"label"`
	Origin model.Origin `json:"origin"`
}

type ctrfOwnResult struct {
	Part            uint16        `json:"part"`
	Attempts        uint8         `json:"attempts"`
	DurationUnknown bool          `json:"duration_unknown"`
	Detail          *model.Detail `json:"detail"`
}

func (own *ctrfOwnRun) restore(r *Report, tests []ctrfTest) error {
	if own.Label.Key == "" || len(own.Origin.Parts) == 0 {
		return errors.New("extra.testlore lacks the run's key or parts; export the run again")
	}
	r.Label, r.Origin, r.KeySource = own.Label, own.Origin, model.KeyOwn
	r.Title = ""
	for i := range r.Parts {
		if !validPart(&r.Parts[i]) {
			return fmt.Errorf("part %d in extra.testlore is not valid; export the run again", i+1)
		}
	}
	for i := range tests {
		result, extra := &r.Results[i], tests[i].Extra.value.Testlore
		if outcome, err := parseOutcome(string(tests[i].RawStatus)); err == nil && outcome.Failing() == result.Outcome.Failing() {
			result.Outcome = outcome
		}
		if extra == nil {
			continue
		}
		if int(extra.Part) >= len(r.Parts) {
			return fmt.Errorf("test %d belongs to a part that the run does not have; export the run again", i+1)
		}
		result.Part, result.Attempts, result.Detail = extra.Part, extra.Attempts, extra.Detail
		if extra.DurationUnknown {
			result.DurationMs = model.Unknown
		}
	}
	return nil
}

func validPart(p *model.Part) bool {
	states := []model.Completeness{"", model.Complete, model.Partial, model.Unavailable}
	verdicts := []model.Verdict{"", model.VerdictPassed, model.VerdictFailed, model.VerdictStopped}
	if c := p.Counts; c != nil && min(c.Total, c.Passed, c.Failed, c.TimedOut, c.Interrupted, c.Skipped, c.Flaky, c.Errors) < model.Unknown {
		return false
	}
	return PlausibleTime(p.StartedAt) && p.DurationMs >= model.Unknown && p.DurationMs < latestMs &&
		min(p.Shard, p.Shards, p.Attempt) >= 0 && p.Shards <= MaxShards &&
		(len(p.Steps) == 0 || len(p.Steps) == len(model.StepNames)) &&
		slices.Contains(states, p.CountsState) && slices.Contains(states, p.DetailsState) && slices.Contains(verdicts, p.Verdict)
}
