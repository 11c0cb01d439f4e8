package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// Kind is what a cause did to its tests.
type Kind string

// The kinds of cause.
const (
	KindBroken Kind = "broken"
	KindSlower Kind = "slower"
)

// stateNames are those of detect's states, in their order.
var stateNames = []string{"regressed", "seldom_passed", "never_passed", "skipped", "fixed", "removed"}

// Cause is one thing that went wrong: tests that broke at one point with
// one error, or that got slower at one point, in any number of streams.
type Cause struct {
	// ID follows from the finding that was stored first, so it stays as more streams report and tests are fixed.
	ID   string
	Kind Kind
	// State is the most pressing of its tests' states. A slowdown is Regressed or Fixed.
	State detect.State
	// LastGood and FirstBad are the narrowest range that its streams allow. LastGood is nil if no test ever passed.
	LastGood, FirstBad *model.Run
	// Opened is the first run that showed it. Closed is the run that ended the last of it, or nil.
	Opened, Closed *model.Run
	// Signature is that of the error with which its tests began to fail. It is "" if they gave none,
	// for a slowdown, and for tests that never passed, which are grouped by their start alone.
	Signature string
	// Shared says what its tests have in common, where that is telling.
	Shared string
	// Wide is set for a slowdown of most tests, and for a breakage of many that has lasted only one run.
	// Either may lie outside the code.
	Wide bool

	// Tests and Streams are those in its State, or all of them once it is closed.
	Tests   []*history.Entry
	Streams []string

	// One of these holds its findings, in every state.
	Breakages []*Breakage
	Slowdowns []*Slowdown

	// ids are those that its findings would give a cause of their own. Each leads to it.
	ids []string
}

// CauseQuery chooses causes.
type CauseQuery struct {
	Kind Kind // "" for both
	// Closed asks for the closed causes as well as the open ones.
	Closed bool

	// quick leaves breakages that began before the judged runs as if they had never passed.
	quick bool
}

// Causes lists the causes that have findings which the filter chooses, with only those findings.
// Regressions come first and closed causes last, each the newest first.
func (w *Window) Causes(ctx context.Context, q CauseQuery) ([]*Cause, error) {
	chosen, err := w.chosenTests(ctx)
	if err != nil {
		return nil, err
	}
	var members []*member
	if q.Kind != KindBroken { // first, as its timeline also serves the breakages
		slowdowns, err := w.slowdowns(ctx, q.Closed)
		if err != nil {
			return nil, err
		}
		for _, s := range slowdowns {
			members = append(members, memberOfSlowdown(s, chosen(s.Test)))
		}
	}
	if q.Kind != KindSlower {
		broken, err := w.brokenMembers(ctx, q, chosen)
		if err != nil {
			return nil, err
		}
		members = append(members, broken...)
	}
	var causes []*Cause
	for _, g := range w.group(members) {
		cause := g.cause()
		if cause != nil && (q.Closed || cause.State.Open()) {
			causes = append(causes, cause)
		}
	}
	slices.SortFunc(causes, compareCauses)
	return causes, nil
}

func compareCauses(a, b *Cause) int {
	rank := func(c *Cause) detect.State { return min(c.State, detect.Fixed) }
	openKind := func(c *Cause) string { return table.Either(c.Closed == nil, string(c.Kind), "") }
	return cmp.Or(
		cmp.Compare(rank(a), rank(b)),
		strings.Compare(openKind(a), openKind(b)),
		cmp.Compare(cmp.Or(b.Closed, b.Opened).StartedAt, cmp.Or(a.Closed, a.Opened).StartedAt),
		len(b.Tests)-len(a.Tests),
		strings.Compare(a.ID, b.ID),
	)
}

// brokenMembers gives the breakages that the query's causes may hold, traced and with their first errors.
func (w *Window) brokenMembers(ctx context.Context, q CauseQuery, chosen func(int32) bool) ([]*member, error) {
	all, err := w.breakages(ctx)
	if err != nil {
		return nil, err
	}
	isChosen := func(b *Breakage) bool {
		inRange := b.stream.reaches(b.FirstFailing, b.EndedIn)
		return inRange && chosen(b.Test) && w.choosesJob(b.LastFailing, b.Job)
	}
	if !q.quick {
		wanted := slices.DeleteFunc(slices.Clone(all), func(b *Breakage) bool {
			return !isChosen(b) || !q.Closed && !b.State.Open()
		})
		if err := w.trace(ctx, wanted); err != nil {
			return nil, err
		}
	}
	members := make([]*member, len(all))
	for i, b := range all {
		members[i] = memberOfBreakage(b, isChosen(b))
	}
	if !q.Closed {
		members = w.nearOpen(members)
	}

	var places []place
	for _, m := range members {
		m.Entry = m.breakage.stream.analysis.tests.Test(m.Test)
		m.breakage.Entry = m.Entry
		if m.good != nil {
			places = append(places, place{m.bad, m.Test})
		}
	}
	results, err := troubledAt(ctx, w.History.Whole(), places, 0)
	for _, m := range members {
		first := results[place{m.bad, m.Test}]
		if m.good != nil && first != nil {
			m.signature = w.signatures.of(first.ErrorText())
		}
	}
	return members, err
}
