package repo_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

// describe gives each run as "verdict details: title=outcome/attempts ...".
func describe(t *testing.T, s *repo.Site) string {
	t.Helper()
	h := read(t, s)
	var runs []string
	for _, run := range h.AllRuns {
		var results []string
		for _, r := range must(repo.RecordOf(t.Context(), h, run)).Results {
			text := r.Test.Title + "=" + r.Outcome.String()
			if r.AttemptCount > 1 {
				text += fmt.Sprintf("/%d(%s)", r.AttemptCount, r.ErrorText())
			}
			results = append(results, text)
		}
		slices.Sort(results)
		runs = append(runs, strings.TrimSpace(fmt.Sprintf("%s %s: %s", run.Verdict, run.DetailsState, strings.Join(results, " "))))
	}
	return strings.Join(runs, " | ")
}

func permutations(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, rest := range permutations(n - 1) {
		for i := range n {
			all = append(all, slices.Insert(slices.Clone(rest), i, n-1))
		}
	}
	return all
}

func TestPartsOfOneRun(t *testing.T) {
	type p = model.Job
	later := func(minutes int) int64 { return epoch.Add(time.Duration(minutes) * time.Minute).UnixMilli() }
	with := func(r *model.Record, source model.KeySource, inputs ...string) *model.Record {
		r.KeySource, r.Inputs = source, inputs
		return r
	}
	broken := []model.Input{{Name: "c.xml", Key: "c"}}
	for _, c := range []struct {
		name     string
		anyOrder bool
		records  []*model.Record
		want     string
	}{
		{"shards join", true, []*model.Record{
			record("r", p{Shard: 1, Shards: 3}, "a=passed"), record("r", p{Shard: 2, Shards: 3}, "b=passed"), record("r", p{Shard: 3, Shards: 3}, ""),
		}, "passed complete: a=passed b=passed"},
		{"a missing shard is no pass", true, []*model.Record{
			record("r", p{Shard: 1, Shards: 3}, "a=passed"), record("r", p{Shard: 3, Shards: 3}, "b=passed"),
		}, "partial: a=passed b=passed"},
		{"a re-run supersedes only its own job", true, []*model.Record{
			record("r", p{Name: "linux", Attempt: 1}, "a=failed b=passed"), record("r", p{Name: "mac", Attempt: 1}, "a=failed"),
			record("r", p{Name: "linux", Attempt: 2, StartedAt: later(90)}, "a=passed b=passed"),
		}, "failed complete: a=failed a=flaky/2(a broke) b=passed/2()"},
		{"three attempts", true, []*model.Record{
			record("r", p{Attempt: 1}, "a=failed"), record("r", p{Attempt: 2, StartedAt: later(5)}, "a=timed_out"), record("r", p{Attempt: 3, StartedAt: later(9)}, "a=passed"),
		}, "passed complete: a=flaky/3(a broke)"},
		{"a re-run of the failed tests keeps the rest", true, []*model.Record{
			record("r", p{Attempt: 1}, "a=failed b=passed c=failed"), record("r", p{Attempt: 2, StartedAt: later(5)}, "a=passed"),
		}, "failed complete: a=flaky/2(a broke) b=passed c=failed"},
		{"a re-run replaces a job that did not build", true, []*model.Record{
			record("r", p{Attempt: 1}, "unloaded=error"), record("r", p{Attempt: 2, StartedAt: later(5)}, "a=passed"),
		}, "passed complete: a=passed"},
		{"a matrix keeps every result", true, []*model.Record{
			record("r", p{Attempt: 1}, "a=failed"), record("r", p{Attempt: 1, StartedAt: later(1)}, "a=passed"),
		}, "failed complete: a=failed a=passed"},
		{"a re-run in an unlabelled matrix hides nothing", false, []*model.Record{
			record("r", p{Attempt: 1}, "a=failed"), record("r", p{Attempt: 1, StartedAt: later(1)}, "a=failed"), record("r", p{Attempt: 2, StartedAt: later(5)}, "a=passed"),
		}, "failed complete: a=failed a=failed a=passed"},
		{"a folder that grew counts once", true, []*model.Record{
			record("r", p{}, "a=passed"), record("r", p{}, "a=passed b=failed"),
		}, "failed complete: a=passed b=failed"},
		{"an archive's own run is replaced", false, []*model.Record{
			with(record("r", p{}, "a=failed b=passed"), model.KeyOwn), with(record("r", p{}, "a=passed b=passed"), model.KeyOwn),
		}, "passed complete: a=passed b=passed"},
		{"the repaired file completes the run", false, []*model.Record{
			with(record("x", p{Unread: broken}, "a=passed"), model.KeyDerived, "a"), with(record("y", p{StartedAt: later(1)}, "c=passed"), model.KeyDerived, "c"),
		}, "passed complete: a=passed c=passed"},
		{"so does the repaired folder", false, []*model.Record{
			with(record("x", p{Unread: broken}, "a=passed"), model.KeyDerived, "a"), with(record("y", p{}, "a=passed c=failed"), model.KeyDerived, "a", "c"),
		}, "failed complete: a=passed c=failed"},
		{"the next run at the same paths repairs nothing", false, []*model.Record{
			with(record("x", p{Unread: broken}, "a=passed"), model.KeyDerived, "a"), with(record("y", p{StartedAt: later(9)}, "a=failed c=passed"), model.KeyDerived, "a", "c"),
		}, "partial: a=passed | failed complete: a=failed c=passed"},
		{"shards without an id find each other", false, []*model.Record{
			with(record("w", p{Shard: 1, Shards: 2}, "a=passed"), model.KeyDerived), with(record("x", p{Shard: 1, Shards: 2, StartedAt: later(5)}, "a=failed"), model.KeyDerived),
			with(record("y", p{Shard: 2, Shards: 2, StartedAt: later(6)}, "b=passed"), model.KeyDerived), with(record("z", p{Shard: 2, Shards: 2, StartedAt: later(200)}, "b=passed"), model.KeyDerived),
		}, "partial: a=passed | failed complete: a=failed b=passed | partial: b=passed"},
		{"an archive that uses an id twice has two runs", true, []*model.Record{
			with(record("r", p{}, "a=failed"), model.KeyOwn), with(record("r", p{StartedAt: later(60)}, "a=passed"), model.KeyOwn),
		}, "failed complete: a=failed | passed complete: a=passed"},
		{"shards that each name themselves join", true, []*model.Record{
			with(record("x", p{Shard: 1, Shards: 2}, "a=failed"), model.KeyOwn), with(record("y", p{Shard: 2, Shards: 2, StartedAt: later(1)}, "b=passed"), model.KeyOwn),
		}, "failed complete: a=failed b=passed"},
		{"the source's verdict stands", false, []*model.Record{record("r", p{Verdict: model.VerdictFailed}, "a=passed")}, "failed complete: a=passed"},
	} {
		orders := permutations(len(c.records))
		if !c.anyOrder {
			orders = slices.DeleteFunc(orders, func(order []int) bool { return !slices.IsSorted(order) })
		}
		for _, order := range orders {
			t.Run(fmt.Sprint(c.name, order), func(t *testing.T) {
				apart, together := &repo.Site{Store: store.NewMemory()}, &repo.Site{Store: store.NewMemory()}
				var records []*model.Record
				for _, i := range order {
					add(t, apart, c.records[i])
					records = append(records, c.records[i])
				}
				add(t, together, records...)
				for _, s := range []*repo.Site{apart, together} {
					if got := describe(t, s); got != c.want {
						t.Errorf("got  %s\nwant %s", got, c.want)
					}
					revision := read(t, s).Revision
					if added := add(t, s, records...); added.New+added.Updated != 0 || read(t, s).Revision != revision {
						t.Errorf("adding again changed the history: %+v", added)
					}
					verify(t, s)
					must(s.Remove(t.Context(), repo.Removal{Choose: func(h *history.History) ([]*model.Run, error) { return h.AllRuns, nil }}))
					if add(t, s, records...); describe(t, s) != "" {
						t.Errorf("after its removal, the run came back as %s", describe(t, s))
					}
				}
			})
		}
	}
}

func TestTheWaitForARerunIsNotWallTime(t *testing.T) {
	s := &repo.Site{Store: store.NewMemory()}
	shard := func(n, attempt int, after time.Duration) *model.Record {
		return record("r", model.Job{Shard: n, Shards: 2, Attempt: attempt, StartedAt: epoch.Add(after).UnixMilli()}, fmt.Sprintf("t%d=failed", n))
	}
	run := add(t, s, shard(1, 1, 0), shard(2, 1, 0), shard(2, 2, 3*time.Hour)).Last
	if run.DurationMs != 2000 || run.StartedAt != epoch.UnixMilli() {
		t.Errorf("the run took %d ms from %d", run.DurationMs, run.StartedAt)
	}
}

func TestOneKeyInTwoStreamsIsTwoRuns(t *testing.T) {
	s := &repo.Site{Store: store.NewMemory()}
	other := record("42", model.Job{}, "b=passed")
	other.Stream = "e2e"
	add(t, s, record("42", model.Job{}, "a=passed"), other)
	if runs := read(t, s).AllRuns; len(runs) != 2 || runs[0].ID != "42" || runs[1].ID != "42.e2e" {
		t.Errorf("got %+v", runs)
	}
}

func TestUnknownCountsAreNotZero(t *testing.T) {
	unknown := model.UnknownCounts()
	r := record("r", model.Job{Counts: &unknown, CountsState: model.Unavailable, DetailsState: model.Unavailable}, "")
	s := &repo.Site{Store: store.NewMemory()}
	add(t, s, r)
	if run := read(t, s).AllRuns[0]; run.Counts != unknown || run.Verdict != "" || run.Files != model.Unknown || run.TestTimeMs != model.Unknown {
		t.Errorf("got %+v", run)
	}
}
