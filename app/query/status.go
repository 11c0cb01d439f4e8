package query

import "github.com/testlore/testlore/app/model"

// The statuses that are not the name of an outcome.
const (
	// AnyFailure chooses what failed, timed out or was interrupted.
	AnyFailure = "failed"
	// OnlyFailed chooses what a Failed column counts.
	OnlyFailed = "only_failed"
)

// Statuses are the values of a status filter on results. Passed includes flaky, and OnlyFailed includes error.
var Statuses = []string{AnyFailure, OnlyFailed, "error", "timed_out", "interrupted", "flaky", "passed", "skipped"}

// statusTitles keep "Failed" for the count that has that name on every page.
var statusTitles = map[string]string{AnyFailure: "Any failure", OnlyFailed: "Failed"}

// CountOf is how many results have one of Statuses.
func CountOf(c *model.Counts, status string) int {
	switch status {
	case AnyFailure:
		return c.Failing()
	case OnlyFailed:
		return c.Failed
	case "error":
		return c.Errors
	case "timed_out":
		return c.TimedOut
	case "interrupted":
		return c.Interrupted
	case "flaky":
		return c.Flaky
	case "passed":
		return c.Passed
	case "skipped":
		return c.Skipped
	}
	return c.Total
}

// outcomeIs goes by the counts, so that a count and the list behind it cannot disagree.
func outcomeIs(outcome model.Outcome, status string) bool {
	var one model.Histogram
	one[outcome] = 1
	counts := one.Counts()
	return CountOf(&counts, status) > 0
}

// Mark is the shape that goes with a status, so that colour is never the only sign.
func Mark(status string) string {
	switch status {
	case "passed", "fixed", "faster":
		return "✓"
	case "failed", "new", "broken", "seldom_passed", "never_passed":
		return "✗"
	case "error":
		return "!"
	case "flaky", "known_flaky":
		return "≈"
	case "timed_out", "slower":
		return "◷"
	case "interrupted", "stopped":
		return "■"
	case "already_broken":
		return "↻"
	case "skipped", "empty", "removed", "quarantined":
		return "○"
	case "incomplete":
		return "◐"
	}
	return "?"
}

// Tone is the colour of a status: good, bad, warn or quiet.
func Tone(status string) string {
	switch status {
	case "passed", "fixed", "faster":
		return "good"
	case "failed", "new", "broken", "error", "already_broken":
		return "bad"
	case "flaky", "known_flaky", "timed_out", "slower", "interrupted", "stopped", "incomplete":
		return "warn"
	}
	return "quiet"
}

// RateTone grades a pass rate.
func RateTone(rate float64) string {
	switch {
	case rate >= 0.9:
		return "good"
	case rate >= 0.6:
		return "warn"
	case rate >= 0:
		return "bad"
	}
	return "quiet"
}
