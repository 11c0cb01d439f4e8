package archive

import (
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// parseOutcome reads the words that runners use for how a test ended.
// A word that says nothing of the end, such as "unknown", is an error and never a pass or a skip.
func parseOutcome(word string) (model.Outcome, error) {
	switch word {
	case "passed", "pass", "ok", "success", "successful", "succeeded", "expected", "warning", "completed",
		"passedbutrunaborted":
		return model.Passed, nil
	case "flaky":
		return model.Flaky, nil
	case "failed", "fail", "failure", "unexpected", "ambiguous", "undefined":
		return model.Failed, nil
	case "error", "errored", "broken", "notrunnable", "panicked", "crashed", "hookerror", "unknown":
		return model.Errored, nil
	case "timedOut", "timedout", "timeout":
		return model.TimedOut, nil
	case "interrupted", "aborted", "cancelled", "canceled", "stopped", "disconnected", "inprogress":
		return model.Interrupted, nil
	case "skipped", "skip", "pending", "todo", "disabled", "ignored", "notrun", "notexecuted", "inconclusive",
		"focused", "suppressed", "untested", "other":
		return model.Skipped, nil
	}
	plain := strings.Map(func(r rune) rune {
		if r <= ' ' || strings.ContainsRune("_-", r) {
			return -1
		}
		return r
	}, strings.ToLower(word))
	if plain != word {
		if outcome, err := parseOutcome(plain); err == nil {
			return outcome, nil
		}
	}
	const known = "passed, failed, error, timedOut, interrupted or skipped"
	return 0, fmt.Errorf("the status %.40q is not one of %s", word, known)
}

// afterFailures is the outcome of a test that needed more than one attempt, if retried.
func afterFailures(outcome model.Outcome, retried bool) model.Outcome {
	if retried && outcome == model.Passed {
		return model.Flaky
	}
	return outcome
}
