package detect

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Place is a test's results in one run.
type Place struct{ Test, Run int }

// Failure is what a timeline does not say of a test that failed an attempt.
type Failure struct {
	// Signatures are those of the failed attempts' errors, the latest last. There is at least one.
	Signatures []string
	Attempts   int // how many failed
}

// FailureOf reads a result with its attempts. An error that is not stored has the signature of "".
func FailureOf(result *model.Result, signature func(string) string) Failure {
	f := Failure{Attempts: max(int(result.AttemptCount)-count(result.Outcome.Passing()), 1)}
	for _, attempt := range result.Earlier() {
		text := cmp.Or(attempt.Message, attempt.Stack)
		if failed(attempt.Outcome) && text != "" {
			f.Signatures = append(f.Signatures, signature(text))
		}
	}
	f.Signatures = append(f.Signatures, signature(result.ErrorText()))
	return f
}

// Signature is that of the last failed attempt.
func (f Failure) Signature() string { return f.Signatures[len(f.Signatures)-1] }

// Reader loads one Failure for each place. It is asked for many at once, since it may have to fetch files.
type Reader func([]Place) ([]Failure, error)

// Doubt is why a flaky test's failure is not put down to its flakiness.
type Doubt uint8

// The doubts.
const (
	NoDoubt         Doubt = iota
	DoubtStale            // it has not flaked lately
	DoubtOtherError       // it has not flaked with this error
	DoubtAttempts         // it seldom fails so many attempts in a row
)

const (
	// An incident is recent for recentRuns clean runs, or for recentGaps times the test's usual gap.
	recentRuns = 30
	recentGaps = 4
	recentMs   = 60 * dayMs

	// leastRetryChance is how likely a flake's failed retries must have been.
	leastRetryChance = 0.01
	// mostCompared bounds the incidents whose errors are read.
	mostCompared = 20
)

// excuse is the claim that a failure is one more flake. The pattern of passes and
// failures allows it, and checkExcuses sets it against the earlier incidents.
type excuse struct {
	test int
	run  int32
	// failure is read from the run, unless the caller has it.
	failure   *Failure
	incidents []int32 // those to compare it with, oldest first
	rate      float64 // share of runs with an incident
	doubt     Doubt
}

// newExcuse gives nil if the test never showed before the streak.
func (a *Analysis) newExcuse(h *testHistory, s *streak) *excuse {
	late := func(run int32) bool { return run >= s.last() }
	incidents := slices.DeleteFunc(h.incidents(s), late)
	if len(incidents) == 0 {
		return nil
	}
	e := &excuse{test: h.test, run: s.last(), incidents: incidents, doubt: DoubtOtherError}
	e.rate = float64(len(incidents)) / float64(h.runs)
	q := a.quietSince(h.test, incidents, s.last())
	usualGap := q.span / max(q.incidents-1, 1)
	stale := q.clean > max(recentRuns, recentGaps*usualGap) || q.probablyFixed()
	if stale || a.elapsedMs(incidents[len(incidents)-1], s.last()) > recentMs {
		e.doubt = DoubtStale
	}
	// A run that failed all its retries may have been a short breakage, so its error vouches for nothing.
	retried := slices.DeleteFunc(slices.Clone(h.retries), late)
	if 2*len(retried) > len(incidents) {
		e.incidents = retried
	}
	e.incidents = e.incidents[max(len(e.incidents)-mostCompared, 0):]
	return e
}

// checkExcuses settles each excuse's doubt. The latest incident mostly decides, so the others are read only if not.
func checkExcuses(excuses []*excuse, read Reader) error {
	for _, most := range [...]int{1, mostCompared} {
		var pending []*excuse
		var places []Place
		for _, e := range excuses {
			if e.doubt == NoDoubt || e.doubt == DoubtStale {
				continue
			}
			pending = append(pending, e)
			places = append(places, Place{e.test, int(e.run)})
			for _, run := range e.latestIncidents(most) {
				places = append(places, Place{e.test, int(run)})
			}
		}
		if len(pending) == 0 {
			return nil
		}
		failures, err := read(places)
		if err != nil {
			return err
		}
		for _, e := range pending {
			if e.failure == nil {
				e.failure = &failures[0]
			}
			end := 1 + len(e.latestIncidents(most))
			e.compare(failures[1:end])
			failures = failures[end:]
		}
	}
	return nil
}

func (e *excuse) latestIncidents(most int) []int32 {
	return e.incidents[max(len(e.incidents)-most, 0):]
}

func (e *excuse) compare(earlier []Failure) {
	likely := power(e.rate, e.failure.Attempts-1) >= leastRetryChance
	for _, incident := range earlier {
		if !slices.Contains(incident.Signatures, e.failure.Signature()) {
			continue
		}
		if likely || incident.Attempts >= e.failure.Attempts {
			e.doubt = NoDoubt
			return
		}
		e.doubt = DoubtAttempts
	}
}
