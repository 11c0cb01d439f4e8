package triage_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/sample"
)

func TestCauses(t *testing.T) {
	one := func(tests ...string) []drawn { return []drawn{{tests: append(tests, "steady PPPPPP")}} }
	for name, c := range map[string]struct {
		streams []drawn
		want    string
	}{
		"by start and error": {
			one("a PPFFFF", "b PPFFFG", "c PPGGGG", "d PPPPFF"),
			"broken 1x1 d..e F; broken 2x1 b..c F; broken 1x1 b..c G",
		},
		"regressions first": {
			one("a FFFFFF", "b GGGGGG", "c PFFFSS", "d PPFFFF"),
			"broken 1x1 b..c F; never_passed 2x1 ..a; skipped 1x1 a..b F",
		},
		"one project": {
			one("webkit/a PPPFFF", "webkit/b PPPFFF", "chromium/a PPPPPP"), "broken 2x1 c..d F only on webkit",
		},
		"one job": {
			[]drawn{{tests: []string{"linux:a PPPPPP", "windows:a PPPFFF"}}}, "broken 1x1 c..d F only in job windows",
		},
		"the narrowest of several streams' ranges": {[]drawn{
			{name: "nightly", commits: "a    f", tests: []string{"a P----F"}},
			{name: "odd", commits: "a c e ", tests: []string{"a P-P-F-"}},
			{name: "even", commits: "ab d f", tests: []string{"b PP-F-F"}},
		}, "broken 2x3 c..d F"},
		"streams that share no commit": {[]drawn{
			{name: "shop", commits: "abc", tests: []string{"a PFF"}},
			{name: "blog", commits: "xyz", tests: []string{"a PFF", "b PFF"}},
		}, "broken 2x1 x..y F; broken 1x1 a..b F"},
		"slower across streams": {[]drawn{
			{name: "x", tests: []string{"a PPPPPPPP", "b PPPPPPPP"}, slowFrom: map[string]int{"a": 4}},
			{name: "y", tests: []string{"a PPPPPPPP", "b PPPPPPPP"}, slowFrom: map[string]int{"a": 4, "b": 4}},
		}, "slower 2x2 d..e"},
		"one stream dates a slowdown a run early": {[]drawn{
			{name: "x", tests: []string{"a PPPPPPPP"}, slowFrom: map[string]int{"a": 3}},
			{name: "y", tests: []string{"a PPPPPPPP"}, slowFrom: map[string]int{"a": 4}},
			{name: "z", tests: []string{"a PPPPPPPP"}, slowFrom: map[string]int{"a": 4}},
		}, "slower 1x3 d..e"},
		"two streams date it a run apart": {[]drawn{
			{name: "x", tests: []string{"a PPPPPPPP"}, slowFrom: map[string]int{"a": 3}},
			{name: "y", tests: []string{"a PPPPPPPP"}, slowFrom: map[string]int{"a": 4}},
		}, "slower 1x2 c..d"},
		"slower, and now skipped": {
			[]drawn{{tests: []string{"a PPPPPPPPS", "b PPPPPPPPP"}, slowFrom: map[string]int{"a": 4}}}, "",
		},
		"slower, and run now and then": {
			[]drawn{{tests: []string{"a PSPSPSPSPSPS", "b PPPPPPPPPPPP"}, slowFrom: map[string]int{"a": 6}}},
			"slower 1x1 e..g",
		},
		"another test slowed a run earlier": {[]drawn{
			{name: "x", tests: []string{"b PPPPPPPP"}, slowFrom: map[string]int{"b": 3}},
			{name: "y", tests: []string{"a PPPPPPPP"}, slowFrom: map[string]int{"a": 4}},
			{name: "z", tests: []string{"a PPPPPPPP"}, slowFrom: map[string]int{"a": 4}},
		}, "slower 1x2 d..e; slower 1x1 c..d"},
		"it seldom passes": {
			[]drawn{{tests: []string{"a FFFFFPFFFFFFFPFFFFFFF"}}},
			"seldom_passed 1x1 n..o F mostly failed before too, so perhaps not this commit",
		},
		"it passed once": {
			[]drawn{{tests: []string{"a FFFFFFFFPFFF"}}},
			"seldom_passed 1x1 i..j F mostly failed before too, so perhaps not this commit",
		},
		"it was fixed at last, and broke": {[]drawn{{tests: []string{"a FFFFFFFFFFFFPPPFF"}}}, "broken 1x1 o..p F"},
		"a fix was undone":                {[]drawn{{tests: []string{"a PPPFFFFFFFPFFFFFFF"}}}, "broken 1x1 k..l F"},
		"deleted":                         {one("a PPFF--"), ""},
		"its job did not run":             {[]drawn{{tests: []string{"A:a PFF---", "B:b PPPPPP"}}}, "broken 1x1 a..b F only in job A"},
		"its job ran without it":          {[]drawn{{tests: []string{"A:a PFF---", "A:c PPP-PP", "B:b PPPPPP"}}}, ""},
		"only another job passed it": {
			[]drawn{{tests: []string{"linux:a PPPPPP", "windows:a PFF---"}}}, "broken 1x1 a..b F only in job windows",
		},
		"its job was renamed":   {[]drawn{{tests: []string{"old:a PFF---", "new:a ---PPP"}}}, ""},
		"its file did not load": {one("a PFFF--", "unloaded ----GG"), "broken 1x1 d..e G; broken 1x1 a..b F"},
		"its file loads again":  {one("a PP--PP", "unloaded --GG--"), ""},
		"an old commit ran again": {
			[]drawn{{commits: "abcdae", tests: []string{"a PPFFPF", "b PFPPPP"}}}, "broken 1x1 b..c F",
		},
		"an old broken commit ran again": {[]drawn{{commits: "abcdb", tests: []string{"a PFPPF"}}}, ""},
		"master became main":             {[]drawn{{branches: "MMMmmm", tests: []string{"a PFFFFF"}}}, "broken 1x1 a..b F"},
	} {
		got := spell(causesOf(t, historyOf(t, c.streams...), query.Filter{}, false))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACauseKeepsItsIDFromOpeningToClosing(t *testing.T) {
	nightly := func(outcomes string) drawn {
		return drawn{name: "nightly", commits: "a  def", tests: []string{"a " + outcomes}}
	}
	each := func(outcomes string) drawn { return drawn{name: "each", tests: []string{"b " + outcomes}} }
	opened := causesOf(t, historyOf(t, nightly("P--F")), query.Filter{}, false)[0]
	for _, c := range []struct {
		streams []drawn
		want    string
	}{
		{[]drawn{nightly("P--F"), each("PPFF")}, "broken 2x2 b..c F"},
		{[]drawn{nightly("P--FP"), each("PPFFG")}, "broken 1x1 b..c F"},
		{[]drawn{nightly("P--FPP"), each("PPFFGP")}, "fixed 2x2 b..c F"},
	} {
		h := historyOf(t, c.streams...)
		_, cause, err := triage.FindCause(t.Context(), selection(h, query.Filter{}), opened.ID)
		if err != nil {
			t.Fatal(err)
		}
		got := spell([]*triage.Cause{cause})
		if cause.ID != opened.ID || got != c.want {
			t.Errorf("got %s as %q, want %s as %q", cause.ID, got, opened.ID, c.want)
		}
		closedAt := cmp.Or(cause.Closed, &model.Run{}).Commit
		if cause.Opened.Commit != "c" || closedAt != table.Either(cause.State.Open(), "", "f") {
			t.Errorf("%s: opened at %q and closed at %q", c.want, cause.Opened.Commit, closedAt)
		}
	}
}

func TestAFailureLeadsToItsCause(t *testing.T) {
	h := historyOf(t, drawn{branches: "mmmmxx", tests: []string{"a PFFFFG", "b PPPPGG", "c RPRPPF", "d RPRPPG"}})
	all := selection(h, query.Filter{})
	var got []string
	for _, f := range must(triage.Judge(t.Context(), all, h.AllRuns[5])).Failures {
		line := f.Entry.Title + " " + f.Label.String()
		if f.CauseID != "" {
			_, cause, err := triage.FindCause(t.Context(), all, f.CauseID)
			if err != nil {
				t.Fatal(err)
			}
			line += " since " + f.FirstFailing.Commit + ", in " + cause.FirstBad.Commit
		}
		got = append(got, strings.TrimSpace(line+" "+f.Reason))
	}
	want := []string{
		"b new since e, in e",
		"d new since f, in f It flaked in 2 of 5 earlier runs, but not with this error.",
		"a already broken since b, in b",
		"c known flaky It flaked in 2 of 5 earlier runs.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCasesOfOneTestShareACauseIfTheirErrorsAreAlike(t *testing.T) {
	for _, c := range []struct {
		other, first, second string
		causes               int
	}{
		{"test_total[USD]", "KeyError: 'EUR'", "KeyError: 'USD'", 1},
		{"test_total[USD]", "AssertionError: assert 'a b' == 'c'\n- c\n+ a b", "assert None == 'd'", 1},
		{"test_total[USD]", "ValueError: unknown currency EUR", "ValueError: unknown currency USD", 1},
		{"test_total[USD]", "KeyError: 'EUR'", "TimeoutError: 'EUR'", 2},
		{"test_total[USD]", "OSError: disk full", "OSError: bad file descriptor", 2},
		{"test_tax[USD]", "KeyError: 'EUR'", "KeyError: 'USD'", 2},
	} {
		records := drawn{tests: []string{"test_total[EUR] PPF", c.other + " PPF"}}.records()
		records[2].Results[0].SetError(&model.Error{Message: c.first})
		records[2].Results[1].SetError(&model.Error{Message: c.second})
		h := stored(t, slices.Values(records))
		all := selection(h, query.Filter{})
		causes := causesOf(t, h, query.Filter{}, false)
		groups := triage.GroupFailures(must(triage.Judge(t.Context(), all, h.AllRuns[2])).Failures)
		if len(causes) != c.causes || len(groups) != c.causes {
			t.Errorf("%q and %q are %d causes and %d groups", c.first, c.second, len(causes), len(groups))
		}
		if _, _, err := triage.FindCause(t.Context(), all, groups[0].CauseID); err != nil {
			t.Error(err)
		}
	}
}

func TestAMatrixJobIsExcusedOnlyByItself(t *testing.T) {
	h := historyOf(t, drawn{branches: "mmmx", tests: []string{"linux:a PPPF", "windows:a PFFF"}})
	got := map[string]string{}
	for _, f := range must(triage.Judge(t.Context(), selection(h, query.Filter{}), h.AllRuns[3])).Failures {
		got[f.Run.Jobs[f.Job].Name] = f.Label.String()
	}
	if got["linux"] != "new" || got["windows"] != "already broken" {
		t.Errorf("got %v", got)
	}
}

func TestSimulatedErrorsKeepTheirCausesApart(t *testing.T) {
	const traceback = "Traceback (most recent call last):\n  File \"/app/{thing}.py\", line {n}, in run\n    go()\n"
	mix := &sample.Mix{MedianMs: 20, WideBreakage: 0.2, WideBreakageCommits: 3, Errors: []string{
		traceback + "KeyError: {n}", traceback + "OSError: disk full",
		"request {id} failed with status 401", "request {id} failed with status 500",
	}}
	h := stored(t, sample.Shape{Runs: 20, Tests: 200, Seed: 1, Mix: mix}.Records())
	var got []string
	for _, cause := range causesOf(t, h, query.Filter{}, true) {
		got = append(got, cause.Signature)
	}
	slices.Sort(got)
	want := []string{
		"KeyError: <n>", "OSError: disk full", "request <id> failed with status 401", "request <id> failed with status 500",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSimulatedFlakesCostNoRunThatWasRedAnyway(t *testing.T) {
	mix := &sample.Mix{MedianMs: 20, Flaky: 0.1, NeverPassing: 0.3}
	plan := sample.Shape{Runs: 60, Tests: 200, Seed: 1, Mix: mix}.Plan()
	h := stored(t, plan.Records())
	flakes := must(triage.Open(selection(h, query.Filter{})).Flaky(t.Context(), true))
	if len(flakes) == 0 {
		t.Fatal("no test is flaky")
	}
	for _, flake := range flakes {
		if flake.LostMs >= int64(flake.RedRuns)*h.AllRuns[0].DurationMs/4 {
			t.Errorf("%s lost %d ms in %d runs", flake.Entry.Title, flake.LostMs, flake.RedRuns)
		}
	}
}
