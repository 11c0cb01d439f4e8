package detect_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/gen/sample"
)

func TestDemoTellsItsStory(t *testing.T) {
	s := play(sample.Demo(time.Date(2026, time.May, 4, 12, 0, 0, 0, time.UTC))[0])
	a := analyze(s.timeline)
	found := map[string]bool{}
	note := func(what string, test int) { found[what+": "+s.plan.Tests[test].Title] = true }
	for test, finding := range s.trial.labels(a, len(s.timeline.Runs)-1) {
		note(finding.Label.String(), test)
	}
	for _, flake := range must(a.Flaky(s.trial.read)) {
		note("flaky", flake.Test)
	}
	for _, breakage := range must(a.Breakages(sample.MainBranch, s.trial.read)) {
		note(breakage.State.String(), breakage.Test)
	}
	for _, slowdown := range a.Slower(sample.MainBranch) {
		note("slower", slowdown.Test)
	}
	want := []string{
		"already broken: applies a discount code",
		"fixed: corrects a typo",
		"fixed: downloads an invoice",
		"flaky: completes a 3-D Secure challenge",
		"flaky: loads more on scroll",
		"flaky: suggests as you type",
		"flaky: uploads a photo",
		"known flaky: completes a 3-D Secure challenge",
		"new: opens the image gallery",
		"regressed: applies a discount code",
		"regressed: opens the image gallery",
		"slower: exports the order history",
	}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(found))); diff != "" {
		t.Error(diff)
	}
}
