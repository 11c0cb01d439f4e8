package triage_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/publish"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

// firstDay is that of every drawn stream's first run. Each later run is a day later.
var firstDay = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

// drawn is a stream: a letter to a run.
type drawn struct {
	name     string
	branches string // m is main and M master; empty for main throughout
	commits  string // a space for no run; empty for a, b, c, ...
	// tests are "[job:][project/]title outcomes". P passed, R passed on retry, S skipped and - absent.
	// F failed with the error "F", and likewise G and H. A title "unloaded" is model.NotLoaded.
	tests []string
	// slowFrom gives, by title, the run from which a test takes 900 ms in place of 100.
	slowFrom map[string]int
}

// many gives some tests that differ only by a number.
func many(n int, title, outcomes string) (tests []string) {
	for i := range n {
		tests = append(tests, fmt.Sprintf("%s%d %s", title, i, outcomes))
	}
	return tests
}

func (d drawn) records() (records []*model.Record) {
	_, outcomes, _ := strings.Cut(d.tests[0], " ")
	for i := range len(outcomes) {
		commit := cmp.Or(d.commits, "abcdefghijklmnopqrstuvwxyz")[i : i+1]
		if commit == " " {
			continue
		}
		record := &model.Record{KeySource: model.KeyOwn}
		record.Stream = cmp.Or(d.name, "s")
		record.Key = fmt.Sprint(record.Stream, i)
		record.Commit = commit
		record.Branch = "main"
		if d.branches != "" {
			record.Branch = strings.NewReplacer("m", "main", "M", "master").Replace(d.branches[i : i+1])
		}
		for _, test := range d.tests {
			d.addResult(record, test, i)
		}
		records = append(records, record)
	}
	return records
}

func (d drawn) addResult(record *model.Record, test string, run int) {
	name, outcomes, _ := strings.Cut(test, " ")
	if outcomes[run] == '-' {
		return
	}
	jobName := ""
	if before, after, ok := strings.Cut(name, ":"); ok {
		jobName, name = before, after
	}
	job := slices.IndexFunc(record.Jobs, func(job model.Job) bool { return job.Name == jobName })
	if job < 0 {
		job = len(record.Jobs)
		record.Jobs = append(record.Jobs, model.Job{
			Name: jobName, Digest: model.HashID(record.Key, jobName),
			StartedAt: firstDay.AddDate(0, 0, run).UnixMilli(), DurationMs: 60_000,
		})
	}
	result := model.Result{Test: &model.Test{Title: name}, Job: uint16(job), AttemptCount: 1, DurationMs: 100}
	if project, title, ok := strings.Cut(name, "/"); ok {
		result.Test = &model.Test{Project: project, Title: title}
	}
	if name == "unloaded" {
		result.Test.Title = model.NotLoaded
	}
	slowFrom, slows := d.slowFrom[name]
	if slows && run >= slowFrom {
		result.DurationMs = 900
	}
	failure := result
	failure.Outcome = model.Failed
	failure.SetError(&model.Error{Message: strings.Replace(outcomes[run:run+1], "R", "F", 1)})
	switch outcomes[run] {
	case 'P':
	case 'S':
		result.Outcome = model.Skipped
	case 'R':
		result = model.Retry(failure, result)
	default:
		result = failure
	}
	record.Results = append(record.Results, result)
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// historyOf stores the streams, one after the other.
func historyOf(t testing.TB, streams ...drawn) *history.History {
	t.Helper()
	var records []*model.Record
	for _, stream := range streams {
		records = append(records, stream.records()...)
	}
	return stored(t, slices.Values(records))
}

func stored(t testing.TB, records func(yield func(*model.Record) bool)) *history.History {
	t.Helper()
	memory := store.NewMemory()
	site := &repo.Site{Store: memory, Publisher: publish.For(memory, nil)}
	must(site.Add(t.Context(), repo.Input{Records: func(yield func(*model.Record, error) bool) {
		for record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}}))
	snapshot := must(site.Read(t.Context()))
	t.Cleanup(func() { _ = snapshot.Close() })
	return snapshot.History
}

func day(run int) query.Date { return query.DateOf(firstDay.AddDate(0, 0, run).UnixMilli(), table.UTC) }

func selection(h *history.History, filter query.Filter) *query.Selection {
	return query.Select(h, filter, h.UpdatedAt)
}

func causesOf(t *testing.T, h *history.History, filter query.Filter, closed bool) []*triage.Cause {
	t.Helper()
	return must(triage.Open(selection(h, filter)).Causes(t.Context(), triage.CauseQuery{Closed: closed}))
}

// spell gives a line for each cause: its status, tests, streams, range, error and remark.
func spell(causes []*triage.Cause) string {
	var lines []string
	for _, c := range causes {
		good := cmp.Or(c.LastGood, &model.Run{}).Commit
		line := fmt.Sprintf("%s %dx%d %s..%s %s %s",
			c.Status(), len(c.Tests), len(c.Streams), good, c.FirstBad.Commit, c.Signature, c.Remark())
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return strings.Join(lines, "; ")
}
