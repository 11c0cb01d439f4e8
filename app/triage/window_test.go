package triage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/sample"
)

func TestAFilterChoosesRowsAndChangesNothing(t *testing.T) {
	browsers := drawn{tests: slices.Concat(
		many(30, "webkit/t", "PPPPPFFF"), []string{"chromium/t0 PPPPPFFF"}, many(29, "chromium/u", "PPPPPPPP"))}
	flaky := drawn{tests: []string{"a PRPRPRPPPPPPF", "b PPPPPPPPPPPPP"}}
	docs := drawn{branches: "mmmmxx", tests: []string{"a PPFFFF"}}
	wide := drawn{branches: "mmmmmmmmx", tests: slices.Concat(many(20, "t", "PPPPPPFFF"), many(20, "u", "PPPPPPPPP"))}
	past := drawn{tests: []string{"fixed PPFFFPPP", "lasting PFFFFFFF", "later PPPPPPGG"}}
	for name, c := range map[string]struct {
		stream drawn
		filter query.Filter
		closed bool
		want   string
	}{
		"one project of a wide breakage": {browsers, query.Filter{Project: "chromium"}, false, "broken 1x1 e..f F"},
		"a flake, in its last week":      {flaky, query.Filter{From: day(6)}, false, ""},
		"a branch of a broken main line": {docs, query.Filter{Branch: "x"}, false, "broken 1x1 b..c F"},
		"a branch of a wide breakage":    {wide, query.Filter{Branch: "x"}, false, "broken 20x1 f..g F"},
		"a past range":                   {past, query.Filter{From: day(3), To: day(4)}, false, "broken 1x1 a..b F"},
		"a past range, with what closed": {
			past, query.Filter{From: day(3), To: day(4)}, true, "broken 1x1 a..b F; fixed 1x1 b..c F",
		},
	} {
		h := historyOf(t, c.stream)
		got := spell(causesOf(t, h, c.filter, c.closed))
		outages := must(triage.Open(selection(h, c.filter)).Outages(t.Context()))
		if got != c.want || outages != nil {
			t.Errorf("%s: got %q and outages %q, want %q", name, got, outages, c.want)
		}
	}
}

func TestAStreamKeepsTheCausesThatItShares(t *testing.T) {
	h := historyOf(t,
		drawn{name: "each", tests: []string{"a PPFFFF", "b PPPPFF", "c PGGGGG"}},
		drawn{name: "nightly", commits: "a    f", tests: []string{"a P----F", "b P----F"}})
	all := causesOf(t, h, query.Filter{}, false)
	nightly := causesOf(t, h, query.Filter{Stream: "nightly"}, false)
	got := spell(nightly)
	if got != "broken 1x1 d..e F; broken 1x1 b..c F" {
		t.Fatalf("got %q", got)
	}
	for i, cause := range nightly {
		if cause.ID != all[i].ID {
			t.Errorf("the filter changed the id %s to %s", all[i].ID, cause.ID)
		}
	}
}

// findingsOf spells out every broken, slower and flaky test that a filter lists, by a key that the filter cannot change.
func findingsOf(t *testing.T, h *history.History, filter query.Filter) map[string]bool {
	t.Helper()
	found := map[string]bool{}
	w := triage.Open(selection(h, filter))
	causes := must(w.Causes(t.Context(), triage.CauseQuery{}))
	for _, b := range triage.BreakagesOf(causes, triage.OpenStates...) {
		found[fmt.Sprint(b.Entry.ID, b.State, b.FirstFailing.ID, b.FailingRuns, b.Cause.ID)] = true
	}
	for _, s := range triage.SlowdownsOf(causes) {
		found[fmt.Sprint(s.Entry.ID, s.Since.ID, s.BeforeMs, s.AfterMs, s.Cause.ID)] = true
	}
	for _, f := range must(w.Flaky(t.Context(), false)) {
		found[fmt.Sprint(f.Entry.ID, f.Evidence(), f.Score)] = true
	}
	return found
}

func TestFiltersListOnlyWhatTheWholeStreamDoes(t *testing.T) {
	for seed := range uint64(4) {
		mix := sample.Typical(80)
		mix.Unfixed, mix.Slowdowns = 0.5, 0.05
		mix.WideBreakage, mix.WideBreakageCommits = 0.3, 3
		h := stored(t, sample.Shape{Runs: 80, Tests: 120, Seed: seed, Mix: mix}.Records())
		whole := findingsOf(t, h, query.Filter{})
		date := func(run int) query.Date { return query.DateOf(h.AllRuns[run].StartedAt, table.UTC) }
		for _, filter := range []query.Filter{
			{Spec: "cart"}, {From: date(70)}, {From: date(40), To: date(60)}, {Branch: "main"},
			{Commit: h.AllRuns[79].Commit},
		} {
			chosen := findingsOf(t, h, filter)
			if len(chosen) == 0 {
				t.Errorf("seed %d, %+v: nothing is listed", seed, filter)
			}
			for finding := range chosen {
				if !whole[finding] {
					t.Errorf("seed %d, %+v: only the filter lists %s", seed, filter, finding)
				}
			}
		}
	}
}

func TestBreakagesAreTracedBeyondTheWindow(t *testing.T) {
	const runs = 1400
	records := drawn{commits: strings.Repeat("c", runs), tests: []string{
		"old " + strings.Repeat("P", 20) + strings.Repeat("F", runs-20),
		"fixed " + strings.Repeat("P", 20) + strings.Repeat("G", 1000) + strings.Repeat("P", runs-1020),
	}}.records()
	for i, record := range records {
		record.Commit = fmt.Sprint("c", i)
		record.Jobs[0].StartedAt = firstDay.AddDate(-5, 0, i).UnixMilli()
	}
	h := stored(t, slices.Values(records))
	early := query.DateOf(h.AllRuns[30].StartedAt, table.UTC)
	for _, filter := range []query.Filter{{}, {From: early, To: early}} {
		got := spell(causesOf(t, h, filter, false))
		if got != "broken 1x1 c19..c20 F" {
			t.Errorf("%+v: got %q", filter, got)
		}
	}
	w := triage.Open(selection(h, query.Filter{}))
	if !w.Bounded || len(w.Runs) != 500 {
		t.Errorf("the window has %d runs", len(w.Runs))
	}
}

func TestTheConfiguredMainLineIsJudged(t *testing.T) {
	h := historyOf(t, drawn{branches: "mxmxmx", tests: []string{"a PPPFPF"}})
	before := spell(causesOf(t, h, query.Filter{}, false))
	h.Settings.MainBranch = "x"
	after := spell(causesOf(t, h, query.Filter{}, false))
	if before != "" || after != "broken 1x1 b..d F" {
		t.Errorf("got %q, and then %q", before, after)
	}
}

func TestTheDigestKnowsBrokenTestsThatDidNotRun(t *testing.T) {
	for outcomes, want := range map[string]int{"PFF-": 1, "PFFF": 0, "PFP-": 0} {
		got := triage.NotRun(historyOf(t, drawn{tests: []string{"A:a " + outcomes, "B:b PPPP"}}))
		if got != want {
			t.Errorf("%s: got %d, want %d", outcomes, got, want)
		}
	}
}

func TestAnErrorsRowAndPageAgree(t *testing.T) {
	s := selection(historyOf(t, drawn{tests: []string{"a RPPP", "b PPPF"}}), query.Filter{})
	row := must(triage.Errors(t.Context(), s, false))[0]
	page, results, err := triage.ErrorResults(t.Context(), s, row.ID())
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range []*triage.ErrorGroup{row, page} {
		if group.Tests != len(results) || group.First.Commit != "a" {
			t.Errorf("%d tests, first seen at %s", group.Tests, group.First.Commit)
		}
	}
}

// BenchmarkStoredDigest is triage's share of an add to 200 runs of 5,000 tests, with nothing decoded yet.
func BenchmarkStoredDigest(b *testing.B) {
	h := stored(b, sample.Shape{Runs: 200, Tests: 5000, Seed: 1}.Records())
	for b.Loop() {
		fresh := must(history.Open(b.Context(), &history.Loader{Source: h.Source}, h.Manifest))
		fresh.Overview = nil
		must(triage.StoredDigest(b.Context(), fresh))
	}
}
