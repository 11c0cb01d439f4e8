package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// clearLoadErrors drops each failure to load whose tests a re-run has shown. The job keeps the text of one.
func (e *execution) clearLoadErrors(reruns []*execution) {
	if len(reruns) == 0 || !slices.ContainsFunc(e.results, notLoaded) {
		return
	}
	had := map[string]bool{}
	for _, r := range e.results {
		had[r.Test.ID()] = r.Outcome != model.Skipped
	}
	e.results = slices.DeleteFunc(e.results, func(r model.Result) bool {
		loadsIt := func(rerun *execution) bool { return rerun.loads(r.Test, had) }
		if !notLoaded(r) || !slices.ContainsFunc(reruns, loadsIt) {
			return false
		}
		text := cmp.Or(r.ErrorText(), model.NotLoaded)
		e.Cleared = min(cmp.Or(e.Cleared, text), text)
		return true
	})
}

// loads reports whether a re-run has the tests of a file or class that did not load in a job, which had some others.
func (e *execution) loads(unit *model.Test, had map[string]bool) bool {
	failsAgain := func(r model.Result) bool { return notLoaded(r) && r.Test.ID() == unit.ID() }
	if slices.ContainsFunc(e.results, failsAgain) {
		return false
	}
	return slices.ContainsFunc(e.results, func(r model.Result) bool {
		test := r.Test
		switch {
		case notLoaded(r) || r.Outcome == model.Skipped:
			return false
		case unit.File != "" && test.File != "":
			return test.File == unit.File && (unit.Project == "" || test.Project == unit.Project)
		case unit.Suite != "" && test.Suite != "":
			return strings.HasPrefix(test.Suite, unit.Suite)
		default: // the runner names the two in different ways, so only a new test can tell
			return !had[test.ID()]
		}
	})
}
