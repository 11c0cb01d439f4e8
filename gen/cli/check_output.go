package cli

import (
	"slices"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
)

func (r *reading) printVerdict(v *verdict) error {
	if !r.isProse() {
		for _, notice := range v.notices {
			r.note("%s", notice)
		}
	}
	switch r.format {
	case asCSV:
		return r.printTable(triage.FailuresTable(v.checks...))
	case asJSON:
		return r.printVerdictJSON(v)
	}
	if len(v.checks) != 1 {
		r.title(statusOf(v.passed()), "Check "+statusOf(v.passed())+": "+table.Plural(len(v.checks), "run"), "")
		r.bullets(slices.Concat(v.reasons, v.notices))
		v = &verdict{checks: v.checks}
	}
	for _, checked := range v.checks {
		if err := r.printChecked(checked, v); err != nil {
			return err
		}
	}
	return nil
}

func statusOf(passed bool) string { return table.Either(passed, "passed", "failed") }

func (r *reading) printVerdictJSON(v *verdict) error {
	reasons := append([]string{}, v.reasons...)
	var summaries []query.Summary
	for _, checked := range v.checks {
		reasons = append(reasons, checked.Reasons...)
		summaries = append(summaries, checked.Summary)
	}
	failures, err := r.jsonList(triage.FailuresTable(v.checks...))
	if err != nil {
		return err
	}
	return r.printJSON(object(nil).
		with("passed", encode(v.passed())).
		with("reasons", encode(reasons)).
		with("runs", r.jsonAll(v.selection.TableOfRuns(summaries))).
		with("failures", failures))
}

// printChecked prints one run's check, with the reasons and notices that the verdict adds.
func (r *reading) printChecked(checked *triage.Checked, v *verdict) error {
	reasons := slices.Concat(v.reasons, checked.Reasons)
	status := statusOf(len(reasons) == 0)
	r.title(status, "Check "+status+": "+scopeWords(checked), query.RunRoute(checked.Run.ID))
	counts := table.Capital(query.CountWords(checked.Summary.Counts)) + "."
	if len(reasons) == 0 && len(checked.Failures) > 0 {
		counts += " Every failure is excused."
	}
	r.paragraph(counts)
	r.bullets(reasons)
	for _, notice := range v.notices {
		r.paragraph(notice)
	}
	if len(checked.Failures) == 0 {
		return nil
	}
	if checked.Outage {
		r.paragraph(triage.OutageWords)
	}
	groups := triage.GroupFailures(checked.Failures)
	if len(checked.Jobs) > 0 { // "only in this job" cannot be said without the others' failures
		for i := range groups {
			groups[i].Shared = ""
		}
	}
	r.printFailureGroups(groups)
	r.heading("Failures")
	if err := r.printTable(triage.FailuresTable(checked)); err != nil {
		return err
	}
	commands := checked.RepeatCommands()
	if len(commands) > 0 {
		r.heading("Run the failures again")
		r.code(query.Script(commands))
	}
	return nil
}

// printFailureGroups gives a line to each cause.
func (r *reading) printFailureGroups(groups []triage.FailureGroup) {
	const most = 10
	var lines []string
	for _, group := range groups[:min(len(groups), most)] {
		line := strings.TrimSuffix(group.Headline()+": "+table.Gist(group.Signature), ": ")
		remarks := group.Remarks()
		if remarks != "" {
			line += " (" + remarks + ")"
		}
		lines = append(lines, line)
	}
	if len(groups) > most {
		lines = append(lines, "and "+table.Plural(len(groups)-most, "more cause"))
	}
	r.heading("Causes")
	r.bullets(lines)
}

// scopeWords name a run and, if only some were judged, its jobs.
func scopeWords(checked *triage.Checked) string {
	name := query.NameOf(checked.Run)
	if len(checked.Jobs) == 0 {
		return name
	}
	noun := table.Either(len(checked.Jobs) == 1, ", job ", ", jobs ")
	return name + noun + table.FirstLine(strings.Join(checked.Jobs, ", "))
}
