package query

import (
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

const seeTheLog = "The CI job's log and summary have it."

var omissionWords = map[model.Omission]string{
	model.OmittedPrivate: "Error text was not stored, because the repository is private and this site may be public. " +
		seeTheLog + " To store it for later runs, encrypt the site with `testlore encrypt`, " +
		"or publish it with `testlore config errors full`.",
	model.OmittedErrors: "Error text was not stored, because the `errors` setting was `none`. " + seeTheLog +
		" To store it for later runs, use `testlore config errors full` and give no `--errors`.",
	model.OmittedStacks: "Stack traces were not stored, because the `errors` setting was `message`. " +
		"To store all for later runs, use `testlore config errors full` and give no `--errors`.",
	model.OmittedLost: "Some errors or results are unknown: their file was damaged, " +
		"and `testlore repair` found no copy. The CI job's log may have them.",
}

// RunOmissionWords say why some runs lack error text and how to get it, with commands
// in backquotes. They are empty if no run had errors that are missing.
func RunOmissionWords(runs ...*model.Run) string {
	omission := model.OmittedNothing
	for _, run := range runs {
		if run.Verdict == model.VerdictPassed && run.Flaky <= 0 && run.Whole() {
			continue
		}
		for i := range run.Jobs {
			omission = max(omission, run.Jobs[i].Omitted)
		}
	}
	return omissionWords[omission]
}

// ResultOmissionWords is RunOmissionWords for one result.
func ResultOmissionWords(result *history.Stored) string {
	if result.Outcome == model.Passed || result.Outcome == model.Skipped {
		return ""
	}
	return omissionWords[result.Run.Jobs[result.Job].Omitted]
}
