package assemble_test

import (
	"slices"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
)

func keyed(source model.KeySource, key, commit string, record *model.Record, inputs ...string) *model.Record {
	record.KeySource = source
	record.Key = key
	record.Commit = commit
	record.Inputs = inputs
	return record
}

func TestWhichRunARecordJoins(t *testing.T) {
	const shared, own, derived = model.KeyShared, model.KeyOwn, model.KeyDerived
	const months = 100 * 24 * 60
	unread := facts{Unread: []model.Input{{Name: "c.xml", Key: "c"}}}
	undated := facts{Undated: true}
	for name, c := range map[string]struct {
		anyOrder bool
		records  []*model.Record
		want     string
	}{
		"an id that is used again on another commit": {true, records(
			keyed(shared, "7", "aaa", job(0, facts{}, "a=failed")),
			keyed(shared, "7", "bbb", job(months, facts{}, "a=passed")),
			keyed(shared, "7", "bbb", job(months+1, facts{}, "b=passed")),
		), "failed: a=failed | passed: a=passed b=passed"},
		"a job that does not know the commit": {true, records(
			keyed(shared, "7", "aaa", job(0, facts{}, "a=failed")), keyed(shared, "7", "", job(1, facts{}, "b=passed")),
		), "failed: a=failed b=passed"},
		"undated bytes at a new commit": {true, records(
			keyed(derived, "x", "aaa", job(0, undated, "a=passed")), keyed(derived, "y", "bbb", job(5, undated, "a=passed")),
		), "passed: a=passed | passed: a=passed"},
		"dated bytes at a new commit": {true, records(
			keyed(derived, "x", "aaa", job(0, facts{}, "a=passed")), keyed(derived, "x", "bbb", job(0, facts{}, "a=passed")),
		), "passed: a=passed"},
		"a file that a pipeline has added": {false, records(
			keyed(shared, "7", "", job(0, facts{Name: "unit"}, "a=passed")), keyed(derived, "x", "", job(0, facts{}, "a=passed")),
		), "passed: a=passed"},
		"an archive that uses an id twice": {true, records(
			keyed(own, "7", "", job(0, facts{}, "a=failed")), keyed(own, "7", "", job(60, facts{}, "a=passed")),
		), "failed: a=failed | passed: a=passed"},
		"an archive that rewrites a run": {false, records(
			keyed(own, "7", "", job(0, facts{}, "a=failed")), keyed(own, "7", "", job(0, facts{}, "a=passed")),
		), "passed: a=passed"},
		"shards without an id, by commit": {true, records(
			keyed(derived, "w", "aaa", job(0, facts{Shard: 1, Shards: 2}, "a=passed")),
			keyed(derived, "x", "bbb", job(1, facts{Shard: 1, Shards: 2}, "a=failed")),
			keyed(derived, "y", "aaa", job(2, facts{Shard: 2, Shards: 2}, "b=passed")),
			keyed(derived, "z", "bbb", job(200, facts{Shard: 2, Shards: 2}, "b=passed")),
		), "passed: a=passed b=passed | failed: a=failed | open: b=passed"},
		"pages and their suite": {true, records(
			keyed(own, "p", "", job(1, facts{}, "p=passed")), keyed(own, "q", "", job(2, facts{}, "q=failed")),
			keyed(own, "suite", "", job(0, facts{Absorbed: []string{assemble.KeyDigest("p"), assemble.KeyDigest("q")}},
				"p=passed q=failed")),
		), "failed: p=passed q=failed"},
		"a repaired file": {false, records(
			keyed(derived, "x", "", job(0, unread, "a=passed"), "a"), keyed(derived, "y", "", job(1, facts{}, "c=passed"), "c"),
		), "passed: a=passed c=passed"},
		"a repaired folder": {false, records(
			keyed(derived, "x", "", job(0, unread, "a=passed"), "a"),
			keyed(derived, "y", "", job(0, facts{}, "a=passed c=failed"), "a", "c"),
		), "failed: a=passed c=failed"},
		"the next run at the same paths": {false, records(
			keyed(derived, "x", "", job(0, unread, "a=passed"), "a"),
			keyed(derived, "y", "", job(9, facts{}, "a=passed c=passed"), "a", "c"),
		), "open: a=passed | passed: a=passed c=passed"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.anyOrder {
				inAnyOrder(t, c.records, c.want)
			}
			s := siteOf(slices.Concat(c.records, c.records)...)
			if s.String() != c.want {
				t.Errorf("got  %s\nwant %s", s, c.want)
			}
		})
	}
}

func TestRepositoriesWithOneWorkflowName(t *testing.T) {
	s := siteOf()
	for i, c := range []struct{ repository, id, want string }{
		{"https://git.example/team/shop", "1", "CI"},
		{"https://git.example/team/blog", "2", "CI (team/blog)"},
		{"https://git.example/team/shop", "1", "CI"},
		{"https://git.example/team/blog", "2", "CI (team/blog)"},
		{"https://git.example/team/renamed-shop", "1", "CI"},
		{"", "", "CI"},
	} {
		record := job(i, facts{}, "a=passed")
		record.Label = model.Label{Key: string(rune('a' + i)), Stream: "CI"}
		record.Git = model.Git{Repository: c.repository, RepositoryID: c.id}
		record.StreamFromCI = true
		s.add(*record)
		got := s.index.All()[i].Stream
		if got != c.want {
			t.Errorf("%s went to stream %q, want %q", c.repository, got, c.want)
		}
	}
}

func TestTombstonesSpareNewRuns(t *testing.T) {
	for name, c := range map[string]struct {
		removed, added *model.Record
		want           bool
	}{
		"the same run":             {keyed(0, "7", "aaa", job(0, facts{}, "a=passed")), keyed(0, "7", "aaa", job(1, facts{}, "b=passed")), true},
		"without its commit":       {keyed(0, "7", "aaa", job(0, facts{}, "a=passed")), keyed(0, "7", "", job(0, facts{}, "a=passed")), true},
		"its id on another commit": {keyed(0, "7", "aaa", job(0, facts{}, "a=passed")), keyed(0, "7", "bbb", job(9, facts{}, "a=passed")), false},
		"its file under another key": {
			keyed(0, "7", "aaa", job(0, facts{}, "a=passed")), keyed(model.KeyDerived, "x", "bbb", job(0, facts{}, "a=passed")), true,
		},
		"undated bytes at another commit": {
			keyed(model.KeyDerived, "x", "aaa", job(0, facts{Undated: true}, "a=passed")),
			keyed(model.KeyDerived, "y", "bbb", job(9, facts{Undated: true}, "a=passed")), false,
		},
	} {
		tombstones := map[string]bool{}
		for _, hash := range assemble.Tombstones(new(c.removed.Summary())) {
			tombstones[hash] = true
		}
		if assemble.WasRemoved(c.added, tombstones) != c.want {
			t.Errorf("%s: kept out is %t", name, !c.want)
		}
	}
}
