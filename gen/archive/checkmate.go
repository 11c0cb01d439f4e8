package archive

import (
	"errors"

	"github.com/testlore/testlore/app/model"
)

var checkmateFormat = Format{
	Name:   "checkmate",
	keys:   [][]string{{"id", "timestamp", "summary.total", "summary.passed"}},
	stream: readCheckmate,
}

type checkmateRun struct {
	ID        scalar `json:"id"`
	Timestamp moment `json:"timestamp"`
	Git       struct {
		Commit  scalar `json:"commit"`
		Branch  scalar `json:"branch"`
		Dirty   flag   `json:"dirty"`
		Message scalar `json:"message"`
	} `json:"git"`
	Summary struct {
		Total    number `json:"total"`
		Passed   number `json:"passed"`
		Failed   number `json:"failed"`
		Errors   number `json:"errors"`
		Duration number `json:"duration_ms"`
	} `json:"summary"`
	Spec string `json:"spec_file"`
}

func readCheckmate(in *input, emit func(*Report) error) error {
	return eachRecord(in, func(rec *record) error {
		var run checkmateRun
		if err := decodeRecord(rec, &run); err != nil {
			return err
		}
		counts, err := run.counts()
		if err != nil {
			return err
		}
		r := newReport("checkmate")
		r.Key = string(run.ID)
		r.KeySource = model.KeyOwn
		r.Spec = run.Spec
		r.Git = model.Git{
			Commit: string(run.Git.Commit), Branch: string(run.Git.Branch),
			Dirty: run.Git.Dirty.dirty(), Message: string(run.Git.Message),
		}
		r.Job().StartedAt = r.at(run.Timestamp)
		r.Job().DurationMs = runMs(run.Summary.Duration.float())
		r.setCounts(counts)
		return emit(r)
	})
}

func (run *checkmateRun) counts() (model.Counts, error) {
	s := run.Summary
	c := model.Counts{
		Total: s.Total.count(), Passed: s.Passed.count(), Failed: s.Failed.orZero(), Errors: s.Errors.orZero(),
		Flaky: model.Unknown,
	}
	if run.ID == "" || min(c.Total, c.Passed) < 0 {
		return c, errors.New("the run lacks its id, summary.total or summary.passed")
	}
	// The format does not say whether errors are among the failures, but the total does.
	if c.Passed+c.Failed+c.Errors <= c.Total || c.Errors > c.Failed {
		c.Failed += c.Errors
	}
	c.Skipped = c.Total - c.Passed - c.Failed
	if c.Skipped < 0 {
		return c, errors.New("the summary counts more passes and failures than its total")
	}
	return c, nil
}
