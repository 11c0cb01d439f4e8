package archive

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/redact"
)

var zenFormat = Format{
	Name:   "zen",
	keys:   [][]string{{"run_id", "run_name"}, {"run_id", "run_total"}, {"run_id", "started_at", "title"}},
	stream: readZen,
}

// zenRun is the part of a row that every row of its run repeats.
type zenRun struct {
	ID          scalar `json:"run_id"`
	Name        scalar `json:"run_name"`
	ProjectName scalar `json:"project_name"`
	Started     moment `json:"started_at"`
	Ended       moment `json:"ended_at"`
	Duration    number `json:"run_duration_ms"`
	Total       number `json:"run_total"`
	Passed      number `json:"run_passed"`
	Failed      number `json:"run_failed"`
	Skipped     number `json:"run_skipped"`
	TimedOut    number `json:"run_timed_out"`
	Interrupted number `json:"run_interrupted"`
	Flaky       number `json:"run_flaky"`
	Workers     number `json:"run_workers"`
	Assertions  number `json:"step_assertions"`
	Actions     number `json:"step_actions"`
	Network     number `json:"step_network"`
	Hooks       number `json:"step_hooks"`
	Waits       number `json:"step_waits"`
	Others      number `json:"step_others"`
	Branch      scalar `json:"git_branch"`
	Commit      scalar `json:"git_commit"`
	FullCommit  scalar `json:"git_commit_full"`
	Version     scalar `json:"playwright_version"`
}

type zenCase struct {
	File          string     `json:"file"`
	Suite         scalar     `json:"suite"`
	Title         scalar     `json:"title"`
	Project       scalar     `json:"project"`
	Status        string     `json:"status"`
	Duration      number     `json:"duration_ms"`
	Attempts      number     `json:"attempts"`
	PassedOnRetry flag       `json:"passed_on_retry"`
	Message       string     `json:"error_message"`
	Stack         string     `json:"error_stack"`
	ErrorFile     string     `json:"error_file"`
	ErrorLine     number     `json:"error_line"`
	Tags          stringList `json:"tags"`
}

type zenRow struct {
	zenRun
	zenCase
}

type zenFile struct {
	*runRows
	prefix []byte // how the current run's rows start, if they are laid out as Zen writes them
}

func readZen(in *input, emit func(*Report) error) error {
	z := &zenFile{runRows: newRunRows(in, emit)}
	err := eachRecord(in, z.addLine)
	if halts(err) {
		return err
	}
	return cmp.Or(z.finishAll(), err)
}

func (z *zenFile) addLine(line *record) error {
	if z.continuesRun(line) {
		result, ok := z.tests.scan(line.text[len(z.prefix):])
		if ok {
			return z.add(result)
		}
	}
	var row zenRow
	if err := decodeRecord(line, &row); err != nil {
		return err
	}
	z.prefix = z.prefix[:0]
	if err := z.switchTo(&row.zenRun, row.report); err != nil {
		return err
	}
	if line.isWhole() {
		z.learnPrefix(line.text)
	}
	return z.addCase(&row.zenCase)
}

// continuesRun reports whether a line can take the short way, which remembers every test that it meets.
func (z *zenFile) continuesRun(line *record) bool {
	hasPrefix := len(z.prefix) > 0 && bytes.HasPrefix(line.text, z.prefix)
	return hasPrefix && line.isWhole() && !z.in.counting
}

func (z *zenFile) learnPrefix(row []byte) {
	const fileKey = `,"file":`
	at := bytes.Index(row, []byte(fileKey))
	if at > 0 && onlyRunFields(row[:at]) {
		z.prefix = append(z.prefix, row[:at+len(fileKey)]...)
	}
}

// onlyRunFields reports whether the start of a row names its run and nothing of its test.
func onlyRunFields(start []byte) bool {
	has := func(key string) bool { return bytes.Contains(start, []byte(key)) }
	return has(`"run_id"`) && !has(`"title"`) && !has(`"suite"`) && !has(`"project"`)
}

func (run *zenRun) report() *Report {
	r := newReport("playwright")
	r.Key = string(run.ID)
	r.KeySource = model.KeyOwn
	r.Name = string(run.Name)
	r.Title = string(run.ProjectName)
	r.Stream = string(run.ProjectName)
	r.Commit = string(cmp.Or(run.FullCommit, run.Commit))
	r.Branch = string(run.Branch)
	r.setSpan(span{r.at(run.Started), r.at(run.Ended)})
	job := r.Job()
	job.ToolVersion = string(run.Version)
	if run.Duration.known {
		job.DurationMs = runMs(run.Duration.value)
	}
	job.Workers = run.Workers.orZero()
	if run.Assertions.known {
		for _, n := range []number{run.Assertions, run.Actions, run.Network, run.Hooks, run.Waits, run.Others} {
			job.Steps = append(job.Steps, n.orZero())
		}
	}
	takeZenShard(r)
	return r
}

// takeZenShard reads a key of the form START__NAME__shard2of4, in which each shard has its own START.
func takeZenShard(r *Report) {
	at := strings.LastIndex(r.Key, "__shard")
	if at <= 0 {
		return
	}
	run, suffix := r.Key[:at], r.Key[at:]
	var shard, shards int
	_, err := fmt.Sscanf(suffix, "__shard%dof%d", &shard, &shards)
	if err != nil || !r.setShard(shard, shards) {
		return
	}
	_, collision, _ := strings.Cut(suffix, "-")
	_, name, _ := strings.Cut(run, "__")
	r.Key = strings.TrimSuffix(run+"-"+collision, "-")
	r.Series = fmt.Sprintf("%s/%d", name, shards)
}

func (c *zenCase) test() *model.Test {
	test := &model.Test{
		Project: string(c.Project), File: strings.TrimPrefix(slashed(c.File), "/"),
		Suite: string(c.Suite), Title: string(c.Title), Tags: c.Tags,
	}
	isOutsideProject := redact.HomeLength(c.File) > 0 && strings.Count(test.File, "/") > 3
	if isOutsideProject { // then the path is whole
		test.File = c.File
	}
	last := len(test.Tags) - 1
	if last >= 0 && test.Tags[last] == test.Project {
		test.Tags = test.Tags[:last:last]
	}
	// These two stand for "none".
	if namesFile(test.Suite, test.File) {
		test.Suite = ""
	}
	if test.Project == "unknown" {
		test.Project = ""
	}
	return test
}

func (c *zenCase) result(test *model.Test) (model.Result, error) {
	outcome, err := parseOutcome(c.Status)
	result := newResult(test, afterFailures(outcome, c.PassedOnRetry.on), c.Duration.float(), nil)
	if c.Attempts.known {
		result.AttemptCount = model.AttemptCount(c.Attempts.count())
	}
	if c.Message != "" || c.Stack != "" {
		result.SetError(raisedAt(newError(c.Message, c.Stack), c.ErrorFile, c.ErrorLine.orZero()))
	}
	return result, err
}
