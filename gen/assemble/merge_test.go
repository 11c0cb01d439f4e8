package assemble_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
)

type facts = model.Job

func records(list ...*model.Record) []*model.Record { return list }

// attempts are the records of one CI job that ran once for each text, ten minutes apart.
func attempts(texts ...string) (list []*model.Record) {
	for i, text := range texts {
		list = append(list, job(10*i, facts{Name: "unit", Attempt: i + 1}, text))
	}
	return list
}

// inAnyOrder also checks that adding all records again changes nothing.
func inAnyOrder(t *testing.T, list []*model.Record, want string) {
	t.Helper()
	for _, order := range permutations(list) {
		s := siteOf(order...)
		if s.String() != want {
			t.Fatalf("got  %s\nwant %s", s, want)
		}
		if siteOf(slices.Concat(order, order)...).changes != s.changes {
			t.Fatal("adding again changed the history")
		}
	}
}

func TestReruns(t *testing.T) {
	for name, c := range map[string]struct {
		records []*model.Record
		want    string
	}{
		"a pass makes a failure flaky":  {attempts("a=failed b=passed", "a=passed b=passed"), "passed: a=flaky/2 b=passed/2"},
		"a failure after a pass stands": {attempts("a=passed", "a=failed"), "failed: a=failed/2"},
		"three attempts":                {attempts("a=failed", "a=timed_out", "a=passed"), "passed: a=flaky/3"},
		"an interrupt is no flake":      {attempts("a=interrupted", "a=passed"), "passed: a=passed/2"},

		"skips the failure":          {attempts("a=failed b=passed", "a=skipped b=passed"), "failed: a=failed b=passed/2"},
		"skips the only test":        {attempts("a=failed", "a=skipped"), "failed: a=failed"},
		"omits the failure":          {attempts("a=failed b=passed", "b=passed"), "failed: a=failed b=passed/2"},
		"runs only other tests":      {attempts("a=failed", "b=passed"), "failed: a=failed b=passed"},
		"runs nothing":               {attempts("a=failed", ""), "failed: a=failed"},
		"runs only some failures":    {attempts("a=failed b=failed", "a=passed"), "failed: a=flaky/2 b=failed"},
		"skips, and then passes":     {attempts("a=failed", "a=skipped", "a=passed"), "passed: a=flaky/2"},
		"a skip counts once":         {attempts("a=skipped b=failed", "a=skipped b=passed"), "passed: a=skipped b=flaky/2"},
		"repeated names, one re-run": {attempts("a=failed a=passed", "a=passed"), "failed: a=failed a=passed/2"},
		"repeated names, all re-run": {attempts("a=failed a=passed", "a=passed a=passed"), "passed: a=flaky/2 a=passed/2"},

		"a load error is cleared": {attempts("x/!=error", "x/a=passed"), "passed: a=passed"},
		"in the second attempt too": {
			attempts("x/a=failed y/b=passed", "x/!=error y/b=passed", "x/a=passed y/b=passed"), "passed: a=flaky/2 b=passed/3",
		},
		"but not by leaving its file out": {
			attempts("x/!=error y/!=error z/c=passed", "x/a=passed z/c=passed"), "failed: a=passed c=passed/2 y/!=error",
		},
		"by a re-run of that file alone": {attempts("x/!=error y/b=passed", "x/a=passed"), "passed: a=passed b=passed"},
		"a load error hides no failure":  {attempts("x/a=failed", "x/!=error"), "failed: a=failed x/!=error"},
		"one that stays counts once":     {attempts("x/!=error", "x/!=error"), "failed: x/!=error/2"},
		"a failed teardown is cleared":   {attempts("x/a=passed x/!=error", "x/a=passed"), "passed: a=passed/2"},

		"a crash is cleared": {records(
			job(0, facts{Attempt: 1, ExitCode: new(137)}, ""), job(9, facts{Attempt: 2, ExitCode: new(0)}, "a=passed"),
		), "passed: a=passed"},
		"a crash after a pass stands": {records(
			job(0, facts{Attempt: 1}, "a=passed"), job(9, facts{Attempt: 2, ExitCode: new(137)}, ""),
		), "failed: a=passed"},
		"attempts numbered by job id": {records(
			job(0, facts{Attempt: 12_000_000_001}, "a=failed"), job(9, facts{Attempt: 12_000_000_950}, "a=passed"),
			job(20, facts{Attempt: 13_000_000_000}, "a=failed"),
		), "failed: a=failed/3"},
		"only its own job": {records(
			job(0, facts{Name: "linux", Attempt: 1}, "a=failed"), job(0, facts{Name: "mac", Attempt: 1}, "a=failed"),
			job(9, facts{Name: "linux", Attempt: 2}, "a=passed"),
		), "failed: a=failed a=flaky/2"},
		"two commands of one job": {records(
			job(0, facts{Attempt: 1}, "a=passed"), job(1, facts{Attempt: 1}, "b=failed"),
			job(9, facts{Attempt: 2}, "a=passed"), job(10, facts{Attempt: 2}, "b=passed"),
		), "passed: a=passed/2 b=flaky/2"},
		"one job of a matrix that nothing tells apart": {records(
			job(0, facts{Attempt: 1}, "a=failed"), job(1, facts{Attempt: 1}, "a=passed"), job(9, facts{Attempt: 2}, "a=passed"),
		), "failed: a=failed a=passed a=passed"},
		"all jobs of such a matrix": {records(
			job(0, facts{Attempt: 1}, "a=failed"), job(1, facts{Attempt: 1}, "a=passed"),
			job(9, facts{Attempt: 2}, "a=passed"), job(10, facts{Attempt: 2}, "a=passed"),
		), "passed: a=flaky/2 a=passed/2"},
	} {
		t.Run(name, func(t *testing.T) { inAnyOrder(t, c.records, c.want) })
	}
}

func TestRepeatsWithoutAttemptNumbers(t *testing.T) {
	shard := facts{Shard: 1, Shards: 1}
	for name, c := range map[string]struct {
		records []*model.Record
		want    string
	}{
		"a shard that comes again": {records(job(0, shard, "a=failed"), job(5, shard, "a=passed")), "passed: a=flaky/2"},
		"with the same start": {records(
			job(0, facts{Shard: 1, Shards: 1, WrittenAt: 1}, "a=failed"), job(0, facts{Shard: 1, Shards: 1, WrittenAt: 2}, "a=passed"),
		), "passed: a=flaky/2"},
		"and nothing to order them": {records(job(0, shard, "a=failed"), job(0, shard, "a=passed")), "failed: a=failed/2"},
		"a shard's other tests":     {records(job(0, shard, "a=failed"), job(5, shard, "b=passed")), "failed: a=failed b=passed"},
		"a job that the user named": {records(
			job(0, facts{Name: "u", Named: true}, "a=failed"), job(5, facts{Name: "u", Named: true}, "a=passed"),
		), "passed: a=flaky/2"},
		"an unnamed job may be a matrix": {records(job(0, facts{}, "a=failed"), job(5, facts{}, "a=passed")), "failed: a=failed a=passed"},
		"so may a shard from another caller": {records(
			job(0, facts{Shard: 1, Shards: 1, Attempt: 1, Caller: "x"}, "a=failed"),
			job(5, facts{Shard: 1, Shards: 1, Attempt: 1, Caller: "y"}, "a=passed"),
		), "failed: a=failed a=passed"},
		"equal undated bytes from two callers": {records(
			job(0, facts{Undated: true, Caller: "x"}, "a=passed"), job(0, facts{Undated: true, Caller: "y"}, "a=passed"),
		), "passed: a=passed a=passed"},
		"equal undated bytes in a later attempt": {records(
			job(0, facts{Undated: true, Attempt: 1}, "a=failed"), job(5, facts{Undated: true, Attempt: 2}, "a=passed"),
			job(9, facts{Undated: true, Attempt: 3}, "a=failed"),
		), "failed: a=failed/3"},
		"equal undated bytes that a shard wrote again": {records(
			job(0, facts{Shard: 1, Shards: 1, Undated: true, WrittenAt: at(0)}, "a=failed"),
			job(5, facts{Shard: 1, Shards: 1, Undated: true, WrittenAt: at(5)}, "a=passed"),
			job(9, facts{Shard: 1, Shards: 1, Undated: true, WrittenAt: at(9)}, "a=failed"),
		), "failed: a=failed/3"},
		"a folder that grew": {records(job(0, facts{}, "a=passed"), job(0, facts{}, "a=passed b=failed")), "failed: a=passed b=failed"},
		"the exit code of a copy": {records(
			job(0, facts{}, "a=passed"), job(0, facts{ExitCode: new(1)}, "a=passed"), job(0, facts{ExitCode: new(0)}, "a=passed"),
		), "failed: a=passed"},
		"a load error between two passes": {records(
			job(0, shard, "x/a=passed"), job(5, shard, "x/!=error"), job(9, shard, "x/a=passed"),
		), "passed: a=passed/2"},
		"the next command clears no crash": {records(
			job(0, facts{Shard: 1, Shards: 1, ExitCode: new(137), Recipe: model.Recipe{Command: "make e2e"}}, ""),
			job(5, facts{Shard: 1, Shards: 1, Recipe: model.Recipe{Command: "make unit"}}, "a=passed"),
		), "failed: a=passed"},
		"a missing shard": {records(job(0, facts{Shard: 1, Shards: 2}, "a=passed")), "open: a=passed"},
	} {
		t.Run(name, func(t *testing.T) { inAnyOrder(t, c.records, c.want) })
	}
}

// randomPipeline is the jobs of a few names and shards, each of which ran up to three times, and not always whole.
func randomPipeline(dice *rand.Rand) (list []*model.Record) {
	outcomes := []string{"passed", "passed", "passed", "failed", "timed_out", "interrupted", "skipped"}
	for n := range 1 + dice.IntN(3) {
		numbered := dice.IntN(3) > 0
		for attempt := range 1 + dice.IntN(3) {
			var text []string
			for _, file := range []string{"x", "y"} {
				if dice.IntN(6) == 0 {
					text = append(text, file+"/!=error")
					continue
				}
				for _, title := range []string{"a", "b", "c"}[:3-dice.IntN(4)*dice.IntN(2)] {
					text = append(text, file+"/"+title+"="+outcomes[dice.IntN(len(outcomes))])
				}
			}
			own := facts{Name: fmt.Sprint("job", n/2), Shard: 1 + n%2, Shards: 2, ExitCode: new(dice.IntN(2))}
			if numbered {
				own.Attempt = attempt + 1
			}
			record := job(10*attempt+dice.IntN(5), own, strings.Join(text, " "))
			for i, result := range record.Results {
				if dice.IntN(8) == 0 && result.Outcome != model.Skipped && result.Outcome != model.Errored {
					record.Results[i] = model.Retry(results(result.Test.Title + "=failed")[0], result)
				}
			}
			list = append(list, record)
		}
	}
	return list
}

// stored is all that a site keeps of a run, in an order of its own.
func stored(s *site) (model.Run, []model.Result) {
	record := s.records[assemble.RunKey{Stream: "s", Key: "r"}]
	list := slices.Clone(record.Results)
	for i := range list {
		list[i].Attempts = list[i].AllAttempts()
	}
	slices.SortStableFunc(list, func(a, b model.Result) int {
		return strings.Compare(fmt.Sprint(a.Test.ID(), a.Job), fmt.Sprint(b.Test.ID(), b.Job))
	})
	return record.Summary(), list
}

func TestNeitherOrderNorRepeatsChangeTheHistory(t *testing.T) {
	for seed := range uint64(1000) {
		dice := rand.New(rand.NewPCG(seed, 1))
		list := randomPipeline(dice)
		wantRun, wantResults := stored(siteOf(list...))

		for range dice.IntN(4) {
			list = append(list, list[dice.IntN(len(list))])
		}
		dice.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		gotRun, gotResults := stored(siteOf(list...))

		difference := cmp.Diff(wantRun, gotRun) + cmp.Diff(wantResults, gotResults)
		if difference != "" {
			t.Fatalf("seed %d (-in order +shuffled):\n%s", seed, difference)
		}
	}
}

func TestEachTestStandsAsItLastRan(t *testing.T) {
	for seed := range uint64(1000) {
		list := randomPipeline(rand.New(rand.NewPCG(seed, 2)))
		lastOutcomes := map[string]model.Outcome{}
		for _, record := range list {
			for _, r := range record.Results {
				if r.Outcome != model.Skipped && r.Test.Title != model.NotLoaded {
					lastOutcomes[record.Jobs[0].Name+record.Jobs[0].ShardName()+r.Test.ID()] = r.Outcome
				}
			}
		}
		want := 0
		for _, outcome := range lastOutcomes {
			if outcome.Failing() {
				want++
			}
		}
		_, standing := stored(siteOf(list...))
		got := model.CountsOf(slices.DeleteFunc(standing, func(r model.Result) bool { return r.Test.Title == model.NotLoaded }))
		if got.Failing() != want {
			t.Fatalf("seed %d: %d tests failed when they last ran, and the run shows %d", seed, want, got.Failing())
		}
	}
}
