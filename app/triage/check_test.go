package triage_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

// gateJob is a job and its tests, written as words: "a" passed, "!a" failed, "-a" was skipped,
// "^a" was interrupted, and "?a" is a file that did not load. "x/a" is test a of file x.
type gateJob struct {
	model.Job
	tests string
}

func unit(tests string) gateJob { return named("unit", tests) }

func named(name, tests string) gateJob { return gateJob{model.Job{Name: name, Caller: name}, tests} }

func (j gateJob) with(change func(*model.Job)) gateJob {
	change(&j.Job)
	return j
}

func (j gateJob) exiting(code int) gateJob {
	return j.with(func(job *model.Job) { job.ExitCode = &code })
}

func (j gateJob) running(command string) gateJob {
	return j.with(func(job *model.Job) { job.Recipe.Command = command })
}

func (j gateJob) calledBy(caller string, attempt int) gateJob {
	j.Caller = caller
	j.Attempt = attempt
	return j
}

func (j gateJob) shardOfTwo(shard int) gateJob {
	j.Shard = shard
	j.Shards = 2
	j.Caller = j.ShardName()
	return j
}

func resultOf(word string) model.Result {
	outcomes := map[byte]model.Outcome{'!': model.Failed, '-': model.Skipped, '^': model.Interrupted, '?': model.Errored}
	file, title, inFile := strings.Cut(strings.TrimLeft(word, "!-^?"), "/")
	test := &model.Test{File: file, Title: title}
	switch {
	case word[0] == '?':
		test.Title = model.NotLoaded
	case !inFile:
		test = &model.Test{File: "shop", Title: file}
	}
	result := model.Result{Test: test, Outcome: outcomes[word[0]], AttemptCount: 1, DurationMs: 10}
	if result.Outcome.Failing() {
		result.SetError(&model.Error{Message: "wrong total"})
	}
	return result
}

type gateRun struct {
	model.Git
	jobs []gateJob
}

func onMain(jobs ...gateJob) gateRun { return gateRun{model.Git{Branch: "main"}, jobs} }

func onBranch(parent string, jobs ...gateJob) gateRun {
	return gateRun{model.Git{Branch: "fix", Parent: parent}, jobs}
}

// checkLast stores runs, of commits c0, c1 and so on, and judges the last: whole, or as one caller's.
func checkLast(t *testing.T, runs []gateRun, caller string, gate triage.Gate) *triage.Checked {
	t.Helper()
	start := time.Now().Add(-48 * time.Hour)
	records := func(yield func(*model.Record, error) bool) {
		for i, run := range runs {
			for j, job := range run.jobs {
				record := &model.Record{Label: model.Label{Key: fmt.Sprint("run", i), Stream: "CI", Git: run.Git}}
				record.Commit = fmt.Sprint("c", i)
				job.StartedAt = start.Add(time.Duration(i)*time.Hour + time.Duration(j)*time.Minute).UnixMilli()
				job.Digest = fmt.Sprint(i, "-", j)
				record.Jobs = []model.Job{job.Job}
				for word := range strings.FieldsSeq(job.tests) {
					record.Results = append(record.Results, resultOf(word))
				}
				if !yield(record, nil) {
					return
				}
			}
		}
	}
	added, err := (&repo.Site{Store: store.NewMemory()}).Add(t.Context(), repo.Input{Records: records})
	if err != nil {
		t.Fatal(err)
	}
	scope := triage.Scope{Run: added.Last}
	if caller != "" {
		scope.Chooses = func(job *model.Job) bool { return job.Caller == caller }
	}
	selection := query.Select(added.History, query.Filter{}, time.Now().UnixMilli())
	checked, err := triage.Check(t.Context(), selection, scope, gate)
	if err != nil {
		t.Fatal(err)
	}
	return checked
}

type gateCase struct {
	name   string
	before []gateRun // by default, b has been broken for two runs
	now    gateRun
	caller string
	reason string // a piece of one; empty if the check passes
}

func (c gateCase) run(t *testing.T, gate triage.Gate) {
	t.Run(c.name, func(t *testing.T) {
		before := c.before
		if before == nil {
			before = []gateRun{onMain(unit("a b c")), onMain(unit("a !b c")), onMain(unit("a !b c"))}
		}
		checked := checkLast(t, append(slices.Clip(before), c.now), c.caller, gate)
		reasons := strings.Join(checked.Reasons, "\n")
		if (reasons == "") != (c.reason == "") || !strings.Contains(reasons, c.reason) {
			t.Errorf("the reasons are %q, want %s", reasons, cmp.Or(c.reason, "none"))
		}
		if c.reason == "" && slices.Contains(checked.Excused, false) {
			t.Errorf("the check passes with failures that are not excused: %v", checked.Excused)
		}
	})
}

func TestGateIsNeverGreenerThanTheRunner(t *testing.T) {
	broken := unit("a !b c")
	for _, c := range []gateCase{
		{name: "green", now: onMain(unit("a b c").exiting(0))},
		{name: "excused", now: onMain(broken.exiting(1))},
		{name: "new failure", now: onMain(unit("!a !b c")), reason: "1 failure: 1 new"},
		{name: "exit code alone", now: onMain(unit("a b c").exiting(1)), reason: "exit code 1, and no failed test"},
		{name: "no tests", now: onMain(unit("")), reason: "no tests"},
		{name: "no tests, as the runner wanted", now: onMain(unit("").exiting(0))},
		{name: "killed", now: onMain(broken.exiting(137)), reason: "exit code 137"},
		{name: "pytest interrupted", now: onMain(broken.running("pytest").exiting(2)), reason: "exit code 2"},
		{name: "make's code for a failure", now: onMain(broken.running("make test").exiting(2))},
		{name: "interrupted test", now: onMain(unit("a ^b c")), reason: "stopped"},
		{
			name: "stopped", reason: "stopped",
			now: onMain(broken.with(func(job *model.Job) { job.Verdict = model.VerdictStopped })),
		},
		{
			name: "failed beyond its results", reason: "outside its tests",
			now: onMain(broken.with(func(job *model.Job) { job.Verdict = model.VerdictFailed })),
		},
		{
			name: "error outside the tests", reason: "teardown failed",
			now: onMain(broken.with(func(job *model.Job) { job.Problem = "teardown failed" })),
		},
		{
			name: "unreadable file", reason: "Could not read b.xml",
			now: onMain(broken.with(func(job *model.Job) { job.Unread = []model.Input{{Name: "b.xml"}} })),
		},
		{
			name: "fewer than planned", reason: "planned",
			now: onMain(broken.with(func(job *model.Job) { job.Planned = new(9) })),
		},
		{
			name:   "a file that has long failed to load",
			before: []gateRun{onMain(unit("a x/b")), onMain(unit("a ?x")), onMain(unit("a ?x"))},
			now:    onMain(unit("a ?x")), reason: "did not start",
		},
	} {
		c.run(t, triage.Gate{AllowBroken: true})
	}
}

func TestNoExcuseCoversTestsThatDidNotRun(t *testing.T) {
	const leftOut = "that it ran before"
	broken := unit("a !b c")
	green := onMain(unit("a b c"))
	for _, c := range []gateCase{
		{name: "pytest -x", now: onMain(broken.running("pytest -xq")), reason: "because of -xq"},
		{name: "limit reached", now: onMain(broken.running("pytest --maxfail 1")), reason: "--maxfail"},
		{name: "limit not reached", now: onMain(broken.running("pytest --maxfail=5"))},
		{name: "another program's -x", now: onMain(broken.running("gradle test -x lint"))},
		{name: "absent", now: onMain(unit("a !b")), reason: leftOut},
		{name: "skipped", now: onMain(unit("a !b -c")), reason: leftOut},
		{name: "renamed", now: onMain(unit("a !b d"))},
		{name: "a new test elsewhere is no rename", now: onMain(unit("x/d a !b")), reason: leftOut},
		{name: "moved to another job", now: onMain(unit("a !b"), named("slow", "c")), caller: "unit"},
		{name: "run by a neighbour in a matrix", now: onMain(unit("a !b"), named("mac", "a b c")), reason: leftOut},
		{name: "the job has a new name", now: onMain(named("tests", "a !b")), reason: leftOut},
		{
			name:   "stopping there ever since it broke",
			before: []gateRun{green, onMain(unit("a !b")), onMain(unit("a !b"))},
			now:    onMain(unit("a !b")), reason: leftOut,
		},
		{
			name:   "removed while it was broken",
			before: []gateRun{green, onMain(broken), onMain(unit("a !b"))},
			now:    onMain(unit("a !b")),
		},
		{
			name:   "asked for fewer files",
			before: slices.Repeat([]gateRun{onMain(unit("x/a !x/b y/c").running("pytest"))}, 3),
			now:    onMain(unit("x/a !x/b").running("pytest x")),
		},
		{
			name:   "asked for the same files in other words",
			before: slices.Repeat([]gateRun{onMain(unit("x/a !x/b y/c").running("pytest"))}, 3),
			now:    onMain(unit("x/a !x/b").running("pytest -c quick.ini")), reason: leftOut,
		},
		{
			name:   "always skipped",
			before: []gateRun{onMain(unit("a b -c")), onMain(unit("a !b -c")), onMain(unit("a !b -c"))},
			now:    onMain(unit("a !b -c")),
		},
		{
			name:   "added to main after the branch left it",
			before: []gateRun{green, onMain(broken), onMain(broken), onMain(unit("a !b c d"))},
			now:    onBranch("c2", broken),
		},
		{
			name: "shards traded a file",
			before: slices.Repeat([]gateRun{
				onMain(unit("x/a !x/b y/c").shardOfTwo(1), unit("z/d z/e").shardOfTwo(2)),
			}, 3),
			now: onMain(unit("x/a !x/b z/d").shardOfTwo(1)), caller: "1/2",
		},
	} {
		c.run(t, triage.Gate{AllowBroken: true})
		c.name += " with a pass rate"
		c.run(t, triage.Gate{MinPassRate: 0.1})
	}
}

func TestNoExcuseCoversWhatAReRunLeftOut(t *testing.T) {
	const leftOut = "The re-run skipped or left out 1 test"
	first := unit("a !b c").calledBy("first", 1)
	again := func(tests string) gateJob { return unit(tests).calledBy("second", 2) }
	for _, c := range []gateCase{
		{name: "passed", now: onMain(first, again("a b c"))},
		{name: "only the failure ran again", now: onMain(first, again("b"))},
		{name: "failed again", now: onMain(first, again("!b"))},
		{name: "skipped", now: onMain(first, again("a -b c")), reason: leftOut},
		{name: "omitted", now: onMain(first, again("a c")), reason: leftOut},
		{name: "skipped everything", now: onMain(first, again("-b")), reason: leftOut},
		{
			name: "another command of the job is still to run again",
			now:  onMain(first, unit("!x/d").calledBy("first", 1), again("a b c")),
		},
		{name: "after a crash", now: onMain(unit("").exiting(137).calledBy("first", 1), again("a b c"))},
	} {
		c.caller = "second"
		c.run(t, triage.Gate{AllowBroken: true})
	}
}

func TestGateIsNeverRedForANeighbour(t *testing.T) {
	green := unit("a b c").exiting(0)
	crashed := named("e2e", "").exiting(137).with(func(job *model.Job) { job.Problem = "out of memory" })
	sameName := unit("!a b c").calledBy("other", 0)
	for _, c := range []gateCase{
		{name: "its failure", now: onMain(named("e2e", "!x"), green), caller: "unit"},
		{name: "its crash", now: onMain(crashed, green), caller: "unit"},
		{name: "the same name and tests", now: onMain(sameName, green), caller: "unit"},
		{name: "its missing shard", now: onMain(green.shardOfTwo(1)), caller: "1/2"},
		{
			name: "its earlier attempt", caller: "again",
			now: onMain(sameName.calledBy("other", 1), green.calledBy("first", 1), green.calledBy("again", 2)),
		},
		{name: "the pipeline has the failure", now: onMain(named("e2e", "!x"), green), reason: "1 new"},
		{name: "the pipeline has the crash", now: onMain(crashed, green), reason: "Job e2e: out of memory"},
		{name: "the pipeline lacks the shard", now: onMain(green.shardOfTwo(1)), reason: "Missing 1 shard: 2/2"},
		{name: "a job has its own failure", now: onMain(sameName, green), caller: "other", reason: "1 new"},
	} {
		c.run(t, triage.Gate{})
	}
}

func TestCheckCountsOnlyTheJudgedJobs(t *testing.T) {
	checked := checkLast(t, []gateRun{onMain(named("e2e", "!x !y"), unit("a !b -c"))}, "unit", triage.Gate{})
	got := fmt.Sprint(query.CountWords(checked.Summary.Counts), len(checked.Failures), checked.Jobs)
	if want := "1 passed, 1 failed, 1 skipped1 [unit]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
