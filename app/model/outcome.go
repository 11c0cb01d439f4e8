package model

import (
	"errors"
	"slices"
)

// Outcome is how a test ended in one run.
type Outcome uint8

// Flaky counts as passed and Errored as failed.
const (
	Passed Outcome = iota
	Flaky          // passed after a failed attempt
	Failed
	Errored // failed by an exception, where the source tells the two apart
	TimedOut
	Interrupted
	Skipped
	OutcomeCount = iota
)

// OutcomeNames are the stored spellings, by Outcome.
var OutcomeNames = [OutcomeCount]string{"passed", "flaky", "failed", "error", "timed_out", "interrupted", "skipped"}

func (o Outcome) String() string { return OutcomeNames[o] }

// MarshalText spells the outcome out.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (o *Outcome) UnmarshalText(text []byte) error {
	i := slices.Index(OutcomeNames[:], string(text))
	if i < 0 {
		return errors.New("unknown outcome " + string(text))
	}
	*o = Outcome(i)
	return nil
}

// Passing reports whether the test passed in the end.
func (o Outcome) Passing() bool { return o <= Flaky }

// Failing reports whether the test ran and did not pass.
func (o Outcome) Failing() bool { return o >= Failed && o <= Interrupted }

// Counts are results by outcome. Flaky is part of Passed and Errors of Failed.
// A run stored without results may have Unknown fields.
type Counts struct {
	Total       int `json:"total"`
	Passed      int `json:"passed"`
	Failed      int `json:"failed"`
	TimedOut    int `json:"timed_out"`
	Interrupted int `json:"interrupted"`
	Skipped     int `json:"skipped"`
	Flaky       int `json:"flaky"`
	Errors      int `json:"errors"`
}

// UnknownCounts are the counts of a run whose source gave none.
func UnknownCounts() Counts {
	return Counts{Unknown, Unknown, Unknown, Unknown, Unknown, Unknown, Unknown, Unknown}
}

// Histogram counts results by Outcome, with no result counted twice.
type Histogram [OutcomeCount]int32

// Counts folds flaky into passed and errors into failed.
func (h *Histogram) Counts() Counts {
	c := Counts{
		Passed: int(h[Passed] + h[Flaky]), Failed: int(h[Failed] + h[Errored]),
		TimedOut: int(h[TimedOut]), Interrupted: int(h[Interrupted]), Skipped: int(h[Skipped]),
		Flaky: int(h[Flaky]), Errors: int(h[Errored]),
	}
	c.Total = c.Passed + c.Failed + c.TimedOut + c.Interrupted + c.Skipped
	return c
}

// CountsOf counts results by their outcome.
func CountsOf(results []Result) Counts {
	var outcomes Histogram
	for i := range results {
		outcomes[results[i].Outcome]++
	}
	return outcomes.Counts()
}

// Plus adds counts. A sum with an unknown term is unknown.
func (c Counts) Plus(o Counts) Counts {
	return Counts{
		Sum(c.Total, o.Total), Sum(c.Passed, o.Passed), Sum(c.Failed, o.Failed), Sum(c.TimedOut, o.TimedOut),
		Sum(c.Interrupted, o.Interrupted), Sum(c.Skipped, o.Skipped), Sum(c.Flaky, o.Flaky), Sum(c.Errors, o.Errors),
	}
}

// Minus takes away counts that are part of c. What is unknown stays so.
func (c Counts) Minus(o Counts) Counts {
	less := func(a, b int) int {
		if a == Unknown {
			return Unknown
		}
		return max(a-b, 0)
	}
	return Counts{
		less(c.Total, o.Total), less(c.Passed, o.Passed), less(c.Failed, o.Failed), less(c.TimedOut, o.TimedOut),
		less(c.Interrupted, o.Interrupted), less(c.Skipped, o.Skipped), less(c.Flaky, o.Flaky), less(c.Errors, o.Errors),
	}
}

// Failing is the number of results known to have failed, timed out or been interrupted.
func (c Counts) Failing() int {
	if c.Failed == Unknown {
		return Unknown
	}
	return c.Failed + max(c.TimedOut, 0) + max(c.Interrupted, 0)
}

// Sum adds two quantities, either of which may be Unknown.
func Sum[N int | int32 | int64](a, b N) N {
	if a == Unknown || b == Unknown {
		return Unknown
	}
	return a + b
}
