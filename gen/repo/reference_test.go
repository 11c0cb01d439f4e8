package repo_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	diff "github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

// reference is a history as a plain list, with every query written the obvious way.
type reference struct {
	dice    *rand.Rand
	runs    map[string]*model.Record
	aliases map[string]string
	tests   []*model.Test
	made    int
}

func newReference(seed uint64) *reference {
	ref := &reference{dice: rand.New(rand.NewPCG(seed, 7)), runs: map[string]*model.Record{}, aliases: map[string]string{}}
	for i := range 14 {
		test := model.Test{Project: []string{"p", "q"}[i%2], File: fmt.Sprintf("f%d.ts", i%3), Suite: "s", Title: fmt.Sprint("t", i)}
		tagged := test
		tagged.Tags = []string{"smoke"}
		ref.tests = append(ref.tests, &test, &tagged)
	}
	return ref
}

func pick[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

// newJob is a new run, or one more job of a stored run.
func (ref *reference) newJob() *model.Record {
	dice := ref.dice
	ref.made++
	job := model.Job{Name: fmt.Sprint(ref.made), Digest: fmt.Sprint(ref.made), DurationMs: 5, StartedAt: epoch.UnixMilli() + dice.Int64N(20*86400)*1000 + int64(ref.made)}
	r := &model.Record{Label: model.Label{Key: fmt.Sprint("r", ref.made), Stream: pick(dice, "unit", "e2e"), Git: model.Git{Branch: pick(dice, "main", "main", "pr")}}}
	if keys := slices.Sorted(maps.Keys(ref.runs)); len(keys) > 0 && dice.IntN(5) == 0 {
		stored := ref.runs[pick(dice, keys...)]
		r.Label, job.StartedAt = stored.Label, stored.Jobs[0].StartedAt
	}
	r.Jobs = []model.Job{job}
	for range dice.IntN(24) {
		result := model.Result{Test: pick(dice, ref.tests...), Outcome: model.Outcome(dice.IntN(model.OutcomeCount) * dice.IntN(2)), DurationMs: dice.Int32N(40) - 1, AttemptCount: uint8(dice.IntN(3))}
		if result.Outcome.Failing() && dice.IntN(4) > 0 {
			result.SetError(&model.Error{Message: fmt.Sprint("error ", dice.IntN(1000))})
		}
		r.Results = append(r.Results, result)
	}
	if ref.runs[r.Key] == nil {
		ref.runs[r.Key] = &model.Record{Label: r.Label, Jobs: r.Jobs}
	}
	ref.runs[r.Key].Results = append(ref.runs[r.Key].Results, r.Results...)
	return r
}

func (ref *reference) change(t *testing.T, s *repo.Site) {
	switch dice := ref.dice; dice.IntN(10) {
	case 0:
		must(s.Remove(t.Context(), repo.Removal{Now: true, Choose: func(h *history.History) (runs []*model.Run, _ error) {
			for _, run := range h.AllRuns {
				if dice.IntN(6) == 0 {
					runs = append(runs, run)
					delete(ref.runs, run.Key)
				}
			}
			return runs, nil
		}}))
	case 1:
		alias := history.Alias{Old: pick(dice, ref.tests...).ID(), New: pick(dice, ref.tests...).ID()}
		if len(ref.aliases) < 3 && s.Alias(t.Context(), alias) == nil {
			ref.aliases[alias.Old] = alias.New
		}
	default:
		var records []*model.Record
		for range 1 + dice.IntN(pick(dice, 1, 1, 12)) {
			records = append(records, ref.newJob())
		}
		add(t, s, records...)
	}
}

func (ref *reference) newFilter() query.Filter {
	dice := ref.dice
	sometimes := func(value string) string { return pick(dice, "", "", "", value) }
	day := func() query.Date {
		return query.Date(sometimes(epoch.AddDate(0, 0, dice.IntN(20)).Format(time.DateOnly)))
	}
	return query.Filter{
		From: day(), To: day(), Zone: table.GoZone{Location: must(time.LoadLocation(pick(dice, "UTC", "Europe/Berlin", "Pacific/Auckland")))},
		Stream: sometimes("unit"), Branch: sometimes("main"), Project: sometimes("p"), Tag: sometimes("smoke"), Spec: sometimes("f1"),
	}
}

func (ref *reference) nameOf(id string) string {
	for ref.aliases[id] != "" {
		id = ref.aliases[id]
	}
	return id
}

// answers are a row of numbers for each run, file and test, every result, and each test's latest runs.
type answers struct {
	Runs, Files, Tests map[string]string
	Results            []string
	Strips             map[string][]string
}

type naiveSum struct {
	outcomes    model.Histogram
	runs        map[string]bool
	timed, time int
}

func (sum *naiveSum) counts() string {
	c := sum.outcomes.Counts()
	return fmt.Sprint(c.Total, c.Passed, c.Failed, c.TimedOut, c.Interrupted, c.Skipped, c.Flaky, c.Errors) + " " + map[bool]string{true: fmt.Sprint(sum.time)}[sum.timed > 0]
}

func (ref *reference) answer(f query.Filter) answers {
	a := answers{map[string]string{}, map[string]string{}, map[string]string{}, nil, map[string][]string{}}
	byRun, byFile, byTest := map[string]*naiveSum{}, map[string]*naiveSum{}, map[string]*naiveSum{}
	runs := slices.SortedFunc(maps.Values(ref.runs), func(a, b *model.Record) int { return cmp.Compare(a.Jobs[0].StartedAt, b.Jobs[0].StartedAt) })
	for _, run := range runs {
		zone, _ := f.Zone.(table.GoZone)
		day := query.Date(time.UnixMilli(run.Jobs[0].StartedAt).In(zone.Location).Format(time.DateOnly))
		if day < f.From || f.To != "" && day > f.To || f.Stream != "" && run.Stream != f.Stream || f.Branch != "" && run.Branch != f.Branch {
			continue
		}
		if !f.ChoosesTests() {
			byRun[run.Key] = &naiveSum{runs: map[string]bool{}}
		}
		for _, r := range run.Results {
			if f.Project != "" && r.Test.Project != f.Project || f.Tag != "" && !slices.Contains(r.Test.Tags, f.Tag) || !strings.Contains(r.Test.File, f.Spec) {
				continue
			}
			id := ref.nameOf(r.Test.ID())
			a.Results = append(a.Results, fmt.Sprint(run.Key, id, r.Outcome, r.DurationMs, r.AttemptCount, r.ErrorText()))
			a.Strips[id] = query.Newest(append(a.Strips[id], run.Key), query.StripLength)
			for key, sums := range map[string]map[string]*naiveSum{run.Key: byRun, r.Test.File: byFile, id: byTest} {
				if sums[key] == nil {
					sums[key] = &naiveSum{runs: map[string]bool{}}
				}
				sum := sums[key]
				sum.outcomes[r.Outcome]++
				if sum.runs[run.Key] = true; r.Outcome != model.Skipped && r.DurationMs >= 0 {
					sum.timed, sum.time = sum.timed+1, sum.time+int(r.DurationMs)
				}
			}
		}
	}
	for key, sum := range byRun {
		a.Runs[key] = sum.counts()
	}
	for key, sum := range byFile {
		a.Files[key] = fmt.Sprint(sum.counts(), " ", len(sum.runs))
	}
	for key, sum := range byTest {
		a.Tests[key] = fmt.Sprint(sum.counts(), " ", len(sum.runs))
	}
	slices.Sort(a.Results)
	return a
}

func rowsByKey(listed *table.Table, key func(string) string, keys ...string) map[string]string {
	rows := map[string]string{}
	for row := range listed.Rows {
		var values []string
		for _, name := range slices.Concat(strings.Fields("total passed failed timed_out interrupted skipped flaky errors"), keys[1:]) {
			value, _ := listed.Column(name).Datum(row, table.UTC)
			values = append(values, value)
		}
		rows[key(listed.Column(keys[0]).Text(row))] = strings.Join(values, " ")
	}
	return rows
}

func (ref *reference) ask(t *testing.T, s *query.Selection) answers {
	ctx, same := t.Context(), func(key string) string { return key }
	tests, catalogue := must(s.TestsTable(ctx)), must(s.History.Catalogue(ctx))
	a := answers{
		Runs: rowsByKey(must(s.RunsTable(ctx)), same, "id", "test_time_ms"), Files: rowsByKey(must(s.FilesTable(ctx)), same, "file", "total_duration_ms", "runs"),
		Tests: rowsByKey(tests.Table, ref.nameOf, "id", "total_duration_ms", "runs"), Strips: map[string][]string{},
	}
	for _, r := range must(s.Results(ctx, history.WithAll)) {
		a.Results = append(a.Results, fmt.Sprint(r.Run.ID, ref.nameOf(r.Entry.ID), r.Outcome, r.DurationMs, r.AttemptCount, r.ErrorText()))
	}
	slices.Sort(a.Results)
	all := make([]int32, tests.Rows)
	for row := range all {
		all[row], _ = tests.Test(row)
	}
	insights := must(s.TestInsights(ctx, nil, all...))
	for row, strip := range must(s.Strips(ctx, all, func(row int) int { _, results := tests.Test(row); return results })) {
		id := ref.nameOf(catalogue.Tests[all[row]].ID)
		for _, cell := range strip {
			a.Strips[id] = append(a.Strips[id], cell.Run.ID)
		}
		if got := insights[all[row]]; float64(got.Runs) != tests.Column("runs").Number(row) || got.Metrics[0].Current != tests.Column("pass_rate").Number(row) {
			t.Errorf("the insights of %s, %+v, disagree with its row", id, got)
		}
	}
	return a
}

func TestQueriesMatchANaiveReference(t *testing.T) {
	for seed := range uint64(20) {
		ref := newReference(seed)
		s := &repo.Site{Store: store.NewMemory(), Limits: repo.Limits{SegmentRows: 60 << (seed % 4), SliceRows: 45, ListRows: 9, TotalsRuns: 2}}
		add(t, s, ref.newJob())
		for step := range 30 {
			ref.change(t, s)
			verify(t, s)
			h := read(t, s)
			for _, filter := range []query.Filter{{Zone: table.UTC}, ref.newFilter(), ref.newFilter()} {
				if difference := diff.Diff(ref.answer(filter), ref.ask(t, query.Select(h, filter, 0))); difference != "" {
					t.Fatalf("seed %d, step %d, filter %+v (-want +got):\n%s", seed, step, filter, difference)
				}
			}
		}
		copied := &repo.Site{Store: store.NewMemory()}
		h := read(t, s)
		must(copied.Add(t.Context(), repo.Input{Records: repo.Records(t.Context(), h, h.AllRuns, nil), Aliases: h.Aliases}))
		all := query.Filter{Zone: table.UTC}
		if difference := diff.Diff(ref.answer(all), ref.ask(t, query.Select(read(t, copied), all, 0))); difference != "" {
			t.Fatalf("seed %d, the copy (-want +got):\n%s", seed, difference)
		}
	}
}
