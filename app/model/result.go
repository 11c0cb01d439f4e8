package model

import (
	"cmp"
	"math"
	"slices"
)

// Result is one test's attempts in one run.
type Result struct {
	Test *Test
	// Attempts are oldest first, and end with the last one. They are nil if they would only repeat
	// the fields below, as for most passes. Copies of a result share them: see [Result.AllAttempts].
	Attempts []Attempt
	// DurationMs is that of the last attempt, or Unknown.
	DurationMs int32
	// Job is an index into the run's jobs.
	Job uint16
	// AttemptCount is 0 if the test never started. It exceeds len(Attempts) if the source only counts them.
	AttemptCount uint8
	Outcome      Outcome
	Marks
}

// Marks say that an outcome is no evidence of its own.
type Marks struct {
	// Cached is set if the test did not run, and its runner repeated an earlier outcome.
	Cached bool `json:"cached,omitzero"`
	// Inherited is set if the test failed only because a subtest did, whose result carries the failure.
	Inherited bool `json:"inherited,omitzero"`
}

// Attempt is one execution of a test.
type Attempt struct {
	// Outcome is never Flaky. For a result's last attempt, the result's own outcome and duration prevail.
	Outcome    Outcome `json:"outcome"`
	DurationMs int32   `json:"duration_ms"` // or Unknown
	// SupersededJob is 1 plus the index of the job that made the attempt, or 0 if that is the result's own.
	SupersededJob int `json:"superseded_job,omitzero"`
	Error
	Page *Page `json:"page,omitzero"`
	// Evidence is set on the way into a site. The site stores it apart, and keeps EvidenceID in its place.
	Evidence   *Evidence `json:"-"`
	EvidenceID string    `json:"-"`
}

// Error is why an attempt failed, or why it was skipped.
type Error struct {
	Message string `json:"message,omitzero"`
	Stack   string `json:"stack,omitzero"`
	File    string `json:"file,omitzero"` // where it was raised
	Line    int    `json:"line,omitzero"` // 0 if not known
}

// Page is the outcome of a FitNesse test page: assertion counts and tables as text.
type Page struct {
	Right      int     `json:"right"`
	Wrong      int     `json:"wrong"`
	Ignored    int     `json:"ignored"`
	Exceptions int     `json:"exceptions"`
	Tables     []Table `json:"tables,omitempty"`
}

// Table is rows of cells.
type Table [][]Cell

// Cell is the text of a table cell.
type Cell struct {
	Text   string `json:"text"`
	Status string `json:"status,omitempty"` // pass, fail, error, ignore or empty
	Nested bool   `json:"nested,omitzero"`  // it held a table of its own
}

// Blank reports whether the attempt has nothing but an outcome and a duration.
func (a *Attempt) Blank() bool {
	return *a == Attempt{Outcome: a.Outcome, DurationMs: a.DurationMs}
}

// Last gives the last attempt.
func (r *Result) Last() Attempt {
	var last Attempt
	if len(r.Attempts) > 0 {
		last = r.Attempts[len(r.Attempts)-1]
	}
	last.Outcome = r.Outcome
	last.DurationMs = r.DurationMs
	if last.Outcome == Flaky {
		last.Outcome = Passed
	}
	return last
}

// Earlier gives the attempts before the last, as far as the source lists them.
func (r *Result) Earlier() []Attempt {
	return slices.Clip(r.Attempts[:max(len(r.Attempts)-1, 0)])
}

// AllAttempts gives the earlier attempts and the last, in a slice that the caller may change.
func (r *Result) AllAttempts() []Attempt { return append(r.Earlier(), r.Last()) }

// SetLast replaces what the last attempt carries, and leaves copies of the result as they are.
func (r *Result) SetLast(last Attempt) {
	r.Attempts = append(r.Earlier(), last)
	r.Attempts[len(r.Attempts)-1] = r.Last()
	if len(r.Attempts) == 1 && last.Blank() {
		r.Attempts = nil
	}
}

// SetError gives the last attempt an error. Nil clears it.
func (r *Result) SetError(e *Error) {
	if e == nil && r.Attempts == nil {
		return
	}
	last := r.Last()
	last.Error = *cmp.Or(e, &Error{})
	r.SetLast(last)
}

// ErrorText is the message that best says what went wrong: the last attempt's,
// or that of the latest failed attempt before it.
func (r *Result) ErrorText() string {
	last := r.Last()
	text := cmp.Or(last.Message, last.Stack)
	for _, attempt := range slices.Backward(r.Earlier()) {
		if attempt.Outcome.Failing() {
			text = cmp.Or(text, attempt.Message, attempt.Stack)
		}
	}
	return text
}

// MaxAttempts bounds the attempts that a result lists. The oldest are only counted.
const MaxAttempts = 51

// Retry is the result of a test that ended as earlier, was tried again, and ended as later.
// It is the one rule for retries within a job and for re-runs of a job.
func Retry(earlier, later Result) Result {
	attempts := append(earlier.AllAttempts(), later.AllAttempts()...)
	later.Attempts = attempts[max(len(attempts)-MaxAttempts, 0):]
	later.AttemptCount = AttemptCount(max(int(earlier.AttemptCount), 1) + max(int(later.AttemptCount), 1))
	failedBefore := earlier.Outcome == Flaky || slices.ContainsFunc(earlier.AllAttempts(), blamesTest)
	if failedBefore {
		later.Inherited = earlier.Inherited && (later.Inherited || later.Outcome == Passed)
	}
	if later.Outcome == Passed && failedBefore {
		later.Outcome = Flaky
	}
	return later
}

// blamesTest is false for an interrupted attempt, which says nothing of its test.
func blamesTest(a Attempt) bool { return a.Outcome.Failing() && a.Outcome != Interrupted }

// AttemptCount fits a number of attempts into a result.
func AttemptCount(n int) uint8 { return uint8(min(max(n, 0), math.MaxUint8)) }
