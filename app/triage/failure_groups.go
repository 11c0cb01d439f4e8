package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// FailureGroup is the failures of one run that have one label and one cause.
type FailureGroup struct {
	Label    detect.Label
	Failures []Failure
	// FirstFailing and CauseID are those of its failures.
	FirstFailing *model.Run
	CauseID      string
	// Signature is "" unless all its failures share one.
	Signature string
	// Shared says what its tests have in common, where that is telling.
	Shared string
}

// GroupFailures puts new failures first, and larger groups before smaller. Known flakes are one group.
// A test that failed only through its subtests is in none.
func GroupFailures(failures []Failure) []FailureGroup {
	type key struct {
		label detect.Label
		cause string
	}
	var groups []FailureGroup
	index := map[key]int{}
	joined := newJoinedErrors()
	for i := range failures {
		joined.add(failures[i].Entry, failures[i].Run, failures[i].Signature)
	}
	for _, f := range failures {
		if f.Inherited {
			continue
		}
		k := key{f.Label, f.CauseID}
		if f.Label == detect.LabelNew { // a new test's failure is as much news as any, so its error counts too
			k.cause += joined.signatureFor(f.Run, f.Signature)
		}
		if f.Label == detect.LabelQuarantined {
			k.cause = f.Reason
		}
		at, ok := index[k]
		if !ok {
			at = len(groups)
			index[k] = at
			groups = append(groups, FailureGroup{
				Label: f.Label, FirstFailing: f.FirstFailing, CauseID: f.CauseID, Signature: f.Signature,
			})
		}
		groups[at].Failures = append(groups[at].Failures, f)
	}
	for i := range groups {
		groups[i].describe()
	}
	slices.SortStableFunc(groups, func(a, b FailureGroup) int {
		return cmp.Or(cmp.Compare(a.Label, b.Label), len(b.Failures)-len(a.Failures))
	})
	return groups
}

func (g *FailureGroup) describe() {
	var shared commonGround
	for i := range g.Failures {
		f := &g.Failures[i]
		shared.add(f.Entry, f.Run, jobAmongSeveral(&f.Stored))
		if f.Signature != g.Signature {
			g.Signature = ""
		}
	}
	g.Shared = shared.words()
}

func jobAmongSeveral(result *history.Stored) string {
	if !detect.SeveralJobs(result.Run) {
		return ""
	}
	return result.Run.Jobs[result.Job].Name
}

// Tests lists each test once, though several jobs may have failed it.
func (g *FailureGroup) Tests() (tests []*history.Entry) {
	listed := map[int32]bool{}
	for i := range g.Failures {
		f := &g.Failures[i]
		if !listed[f.Test] {
			listed[f.Test] = true
			tests = append(tests, f.Entry)
		}
	}
	return tests
}

// Headline is `30 tests already broken since 2ba78b2 “Load gallery images lazily”, only on webkit`.
func (g *FailureGroup) Headline() string {
	words := [...]string{"newly failing", "already broken", "known to be flaky", "in quarantine"}[g.Label]
	headline := table.Plural(len(g.Tests()), "test") + " " + words
	if g.FirstFailing != nil {
		headline += " " + sinceWords(g.FirstFailing)
	}
	return strings.TrimSuffix(headline+", "+g.Shared, ", ")
}

// Remarks are those of its failures, if they all have the same.
func (g *FailureGroup) Remarks() string {
	remarks := g.Failures[0].Remarks()
	if slices.ContainsFunc(g.Failures, func(f Failure) bool { return f.Remarks() != remarks }) {
		return ""
	}
	return remarks
}

// Route is the viewer's page for the group's cause, or "".
func (g *FailureGroup) Route() string {
	if g.CauseID == "" {
		return ""
	}
	return CauseRoute(g.CauseID)
}
