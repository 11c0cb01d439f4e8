package triage

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// signOfEarlyEnd says how a job's own facts show that it may have ended before all its
// tests had run. The words follow the job's name. They are empty if there is no such sign.
func signOfEarlyEnd(job *model.Job, counts model.Counts) string {
	programs := programsOf(job)
	option := reachedFailureLimit(job.Recipe.Command, programs, counts.Failing())
	switch {
	case job.Verdict == model.VerdictStopped || counts.Interrupted > 0:
		return "was stopped"
	case job.ExitCode != nil && !meansFailedTests(*job.ExitCode, programs, counts.Failing()):
		return fmt.Sprintf("ended with exit code %d, which failed tests alone do not give", *job.ExitCode)
	case job.Planned != nil && *job.Planned > counts.Total:
		return "ran " + table.OutOf(counts.Total, *job.Planned, "planned tests")
	case option != "":
		return "stopped at a failure, because of " + option
	}
	return ""
}

// failedOutsideTests reports whether a job's files say that more went wrong than its results show.
// The archives of other tools call a run failed for any failure.
func failedOutsideTests(job *model.Job) bool {
	return job.Verdict == model.VerdictFailed && !slices.Contains([]string{"sqlite", "fitnesse"}, job.Format)
}

// programsOf lists the names that may be those of a job's runner, or of what started it.
func programsOf(job *model.Job) []string {
	programs := []string{job.Tool, job.Format}
	for word := range strings.FieldsSeq(job.Recipe.Command) {
		programs = append(programs, path.Base(word))
	}
	return programs
}

func hasAny(programs []string, names ...string) bool {
	return slices.ContainsFunc(programs, func(program string) bool { return slices.Contains(names, program) })
}

// meansFailedTests reports whether an exit code is how a runner says that tests failed, and nothing worse.
func meansFailedTests(code int, programs []string, failures int) bool {
	const highestCode = 255
	if code == min(failures, highestCode) && hasAny(programs, "mocha", "cypress", "nunit") {
		return true
	}
	switch code {
	case 0, 1:
		return true
	case 2:
		return hasAny(programs, "make", "phpunit")
	case 3:
		return hasAny(programs, "bazel", "bazelisk")
	case 8:
		return hasAny(programs, "ctest")
	case 100, 101:
		return hasAny(programs, "cargo", "nextest")
	}
	return false
}

// reachedFailureLimit gives the option of a command that ends it after so many failures, if they happened.
func reachedFailureLimit(command string, programs []string, failures int) string {
	words := strings.Fields(command)
	for i, word := range words {
		option, value, hasValue := strings.Cut(strings.Trim(word, `'"`), "=")
		if !limitsFailures(option, programs) || value == "false" {
			continue
		}
		if !hasValue && i+1 < len(words) {
			value = words[i+1]
		}
		limit, err := strconv.Atoi(value)
		if err != nil || limit > 0 && failures >= limit {
			return option
		}
	}
	return ""
}

func limitsFailures(option string, programs []string) bool {
	switch option {
	case "--bail", "--exitfirst", "--maxfail", "--max-failures", "-failfast", "--failfast", "--fail-fast",
		"--stop-on-failure", "--stop-on-defect":
		return true
	case "-b":
		return hasAny(programs, "jest", "mocha")
	}
	letters, isShort := strings.CutPrefix(option, "-")
	return isShort && strings.Trim(letters, "lqsv") == "x" && hasAny(programs, "pytest", "playwright")
}
