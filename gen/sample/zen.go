package sample

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/testlore/testlore/app/model"
)

var zenStatuses = [model.OutcomeCount]string{
	"passed", "passed", "failed", "failed", "timedOut", "interrupted", "skipped",
}

// AppendZen appends a sample's run as Zen Reporter's JSONL: a line to a result.
func AppendZen(out []byte, record *model.Record) []byte {
	head := zenRunFields(record)
	for _, result := range record.Results {
		test := result.Test
		last := result.Last()
		project := cmp.Or(test.Project, "unknown")
		failures := len(result.Earlier())
		if result.Outcome.Failing() {
			failures++
		}
		out = append(out, head...)
		out = appendText(out, "file", "/"+test.File)
		out = appendText(out, "suite", test.Suite)
		out = appendText(out, "title", test.Title)
		out = appendText(out, "project", project)
		out = appendText(out, "status", zenStatuses[result.Outcome])
		out = appendNumber(out, "duration_ms", int64(result.DurationMs))
		out = appendNumber(out, "attempts", int64(result.AttemptCount))
		out = appendNumber(out, "failed_attempts", int64(failures))
		out = strconv.AppendBool(appendKey(out, "passed_on_retry"), result.Outcome == model.Flaky)
		if last.Message == "" {
			out = append(out, `,"error_message":null,"error_stack":null,"error_file":null,"error_line":null`...)
		} else {
			out = appendText(out, "error_message", last.Message)
			out = appendText(out, "error_stack", last.Stack)
			out = appendText(out, "error_file", last.File)
			out = appendNumber(out, "error_line", int64(last.Line))
		}
		out = append(out, `,"tags":[`...)
		for _, tag := range test.Tags {
			out = append(appendQuoted(out, tag), ',')
		}
		out = append(appendQuoted(out, project), "]}\n"...)
	}
	return out
}

// zenRunFields is the start of every line of a run.
func zenRunFields(record *model.Record) []byte {
	job, counts := record.Jobs[0], model.CountsOf(record.Results)
	sequentialMs, projects := int64(0), map[string]bool{}
	for _, result := range record.Results {
		sequentialMs += int64(result.DurationMs)
		projects[result.Test.Project] = true
	}
	out := appendQuoted([]byte(`{"run_id":`), record.Key)
	out = appendText(out, "run_name", record.Name)
	out = appendText(out, "project_name", record.Stream)
	out = appendText(out, "started_at", timestamp(job.StartedAt))
	out = appendText(out, "ended_at", timestamp(job.StartedAt+job.DurationMs))
	out = fmt.Appendf(out, `,"run_duration_ms":%d,"run_sequential_duration_ms":%d,"run_total":%d`+
		`,"run_passed":%d,"run_failed":%d`+
		`,"run_skipped":%d,"run_timed_out":%d,"run_interrupted":%d,"run_workers":%d,"run_projects":%d`,
		job.DurationMs, sequentialMs, counts.Total, counts.Passed, counts.Failed,
		counts.Skipped, counts.TimedOut, counts.Interrupted, job.Workers, len(projects))
	for category, n := range job.Steps {
		out = appendNumber(out, "step_"+model.StepNames[category], int64(n))
	}
	out = appendText(out, "git_branch", record.Branch)
	out = appendText(out, "git_commit", record.Commit[:7])
	return appendText(out, "git_commit_full", record.Commit)
}

func timestamp(unixMs int64) string {
	return time.UnixMilli(unixMs).UTC().Format("2006-01-02T15:04:05.000Z")
}

func appendKey(out []byte, key string) []byte {
	return append(append(append(out, `,"`...), key...), `":`...)
}

func appendText(out []byte, key, text string) []byte { return appendQuoted(appendKey(out, key), text) }

func appendNumber(out []byte, key string, n int64) []byte {
	return strconv.AppendInt(appendKey(out, key), n, 10)
}

func appendQuoted(out []byte, text string) []byte {
	for i := range len(text) {
		c := text[i]
		special := c < ' ' || c == '"' || c == '\\'
		if special {
			return appendJSON(out, text)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}
