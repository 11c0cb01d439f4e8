package detect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/triage/detect"
)

// verdict spells out which lists hold the first test, with the last pass and first failure of its latest breakage.
func verdict(b board, branch string) string {
	t := b.timeline()
	a := analyze(t)
	if branch == "" {
		branch = detect.FindMainLine(t.Runs, "").Name
	}
	var words []string
	for _, flake := range must(a.Flaky(b.read)) {
		if flake.Test == 0 {
			words = append(words, map[bool]string{false: "flaky", true: "probably fixed"}[flake.ProbablyFixed])
		}
	}
	latest := ""
	for _, found := range must(a.Breakages(branch, b.read)) {
		switch {
		case found.Test != 0:
		case found.State.Open():
			latest = fmt.Sprintf("%s %d..%d", found.State, found.LastPassing, found.FirstFailing)
		default:
			latest = fmt.Sprintf("%s %d", found.State, found.EndedIn)
		}
	}
	if latest != "" {
		words = append(words, latest)
	}
	return strings.Join(words, ", ")
}

func flakesOf(t *history.Timeline) []detect.Flake { return must(analyze(t).Flaky(board{}.read)) }

func passes(n int) string { return strings.Repeat("P", n) }

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		row, want, on string
		board
	}{
		{row: "PPPPP"},
		{row: "PPPFF", want: "regressed 2..3"},
		{row: "PPPPF", want: "regressed 3..4"},
		{row: "FFFFF", want: "never_passed -1..0"},
		{row: "PPTFT", want: "regressed 1..2"},
		{row: "PPBBB", want: "regressed 1..2"},
		{row: "PPSFIF", want: "regressed 1..3"},
		{row: "PPIPIPI"},
		{row: "PPFPP", want: "fixed 3"},
		{row: "PPFFFPP", want: "fixed 5"},
		{row: "PPFFFPPFFF", want: "regressed 6..7"},
		{row: "PPFFFPPPFFFFPPP", want: "fixed 12"},
		{row: "PFPFP", want: "flaky"},
		{row: "PFPFPF", want: "flaky"},
		{row: "FPFPFPFPFF", want: "flaky"},
		{row: "PFPFPFPFPFFP", want: "flaky"},
		{row: "PPFPPPFPPFPP", want: "flaky"},
		{row: "PPRPP", want: "flaky"},
		{row: "PRPRRPRF", want: "flaky"},
		{row: "PPRPPPPFFF", want: "flaky, regressed 6..7"},
		{row: "PFPPFPPFPPFFFFFFFFFF", want: "flaky, regressed 9..10"},
		{row: "PPFF  ", want: "removed 4"},
		{row: "PPFFSS", want: "skipped 1..2"},
		{row: "PPFFFPPFFFP", want: "fixed 10"},
		{row: "PPFFPPFFP", want: "fixed 8"},
		{row: "PRPRPRP   "},
		{row: "PRPRPRPRP" + passes(8), want: "flaky"},
		{row: "PRPRPRPRP" + passes(40), want: "probably fixed"},
		{row: "PR" + passes(149) + "F", want: "probably fixed, regressed 150..151"},
		{row: "PRPRRPRF", want: "flaky, regressed 6..7", board: board{errors: " a aa ab"}},
		{row: "RPRPFFFFFFFF", want: "flaky, regressed 3..5", board: board{errors: "a a abbbbbbb"}},
		{row: "PPBPP", want: "flaky", board: board{tool: "go"}},
		{row: "PPPPB", want: "flaky", board: board{tool: "go"}},
		{row: "PPBPP", want: "fixed 3"},
		{row: "PPUUU"},
		{row: "PCCFC", want: "fixed 4", board: board{commits: "abcdd"}},
		{row: "PCCFF", want: "regressed 2..3"},
		{row: "PRPRPRPRP" + strings.Repeat("C", 40), want: "flaky"},
		// A branch's own run passes, and its merge fails on what broke the main line.
		{row: "PPFPFFPF", want: "regressed 1..2", board: board{
			branches: "mmmxxmyy", commits: "abcddeff", merges: "    g  h",
		}},
		{row: "PPFFFF", want: "regressed 1..2", on: "x", board: board{branches: "mmmmxx"}},
		{row: "PFPPFPPFPP", board: board{branches: "maambbmccm"}},
		{row: "P" + strings.Repeat("FPP", 12), board: board{branches: "maambbmccmddmeemffmggmhhmiimjjmkkmllm"}},
		{row: "PPFF  ", want: "regressed 1..2", board: board{partial: "    **"}},
		{row: "P F F F ", want: "regressed 0..2"},
		{row: "PPFPP", want: "flaky", board: board{commits: "abccd"}},
		{row: "PPFPP", want: "fixed 3", board: board{commits: "abccd", dirty: "  *  "}},
		{row: "PPFPP", want: "fixed 3", board: board{commits: "     "}},
		{row: "PPPFF", want: "regressed 2..3", board: board{commits: "aaaaa"}},
		{row: "RPRPFFFFFFFF", want: "flaky, regressed 3..5", board: board{commits: "abcddefghijk"}},
		{row: "PFPFPFP", board: board{branches: "mxmxmxm"}},
		{row: "PFPFPFP", board: board{branches: "mxxxxxm"}},
		{row: "PFPPFPPFPPFPPFPPFPPFP", board: board{branches: "mammbmmcmmdmmemmfmmgm"}},
		{row: "PPPFPF", want: "regressed 2..3", on: "x", board: board{branches: "mmmxmx"}},
		{row: "PPFFFFFPPP", want: "fixed 7", board: board{branches: "mmmxmyzmxm"}},
		// Pull requests that began from the broken commit, and ran after its fix, and the one that brought it.
		{row: "PPFPFP", want: "fixed 3", board: board{branches: "mmmmxm"}},
		{row: "PPFPFFP", want: "fixed 3", board: board{branches: "mmmmxym"}},
		{row: "PFPPPPPPPF", want: "fixed 2", board: board{branches: "mmmmmmmmmx"}},
		{row: "PFPFPP", want: "fixed 4", board: board{branches: "mxmmmm"}},
		{row: "PFPFPFP", want: "flaky", board: board{branches: "mmmxmmm"}},
		{row: "PFFPFP", want: "regressed 0..1", board: board{branches: "mmmxmx"}},
	} {
		for _, passing := range []int{2, 200} {
			c.tests = beside(c.row, passing)
			got := verdict(c.board, c.on)
			if got != c.want {
				t.Errorf("%q beside %d tests, branches %q: got %q, want %q", c.row, passing, c.branches, got, c.want)
			}
		}
	}
}

func TestFlakeEvidence(t *testing.T) {
	timeline := board{tests: []string{"PPPRPPPPPP", "PFPRPFPSFP"}, commits: "abbcdefghi"}.timeline()
	flakes := flakesOf(timeline)
	if len(flakes) != 2 {
		t.Fatalf("got %+v", flakes)
	}
	low := 0 < flakes[1].Score && flakes[1].Score <= 0.05
	if !low || flakes[0].Score <= flakes[1].Score {
		t.Fatalf("want the frequent flake first and the single retry with a low score, got %+v", flakes)
	}
	red := detect.Loss{Failed: true, Ms: drawnRunMs}
	retried := detect.Loss{Ms: drawnTestMs}
	want := detect.Flake{
		Test: 1, Score: flakes[0].Score, Runs: 9, RetryPasses: 1, SameCommit: 1, Flips: 6,
		Incidents: []int32{1, 3, 5, 8}, CleanRuns: 1,
		Losses: []detect.Loss{red, retried, red, red},
	}
	if diff := cmp.Diff(want, flakes[0]); diff != "" {
		t.Error(diff)
	}
	timeline.Duration = nil
	lost := flakesOf(timeline)[0].Losses[0].Ms
	if lost != model.Unknown {
		t.Errorf("without durations it lost %d ms", lost)
	}
}

func TestSmallSamplesRankLower(t *testing.T) {
	b := board{tests: []string{"                RPPP", strings.Repeat("RPPP", 5)}}
	flakes := flakesOf(b.timeline())
	if len(flakes) != 2 || flakes[0].Test != 1 {
		t.Errorf("got %+v", flakes)
	}
}

func TestTrend(t *testing.T) {
	for row, want := range map[string]int{"PPPPPPPPRPRRPRPR": 1, "RRPRRPRPPPPPPPPP": -1, "PRPPRPPPPRPPRPRP": 0} {
		got := flakesOf(board{tests: []string{row}}.timeline())[0].Trend
		if got != want {
			t.Errorf("%s: trend %d, want %d", row, got, want)
		}
	}
}

func TestTimeLostCountsOnlyRunsThatFlakesMadeRed(t *testing.T) {
	const flaky = "PFPFPPFP"
	for name, c := range map[string]struct {
		other string
		want  int64
	}{
		"alone":                {"PPPPPPPP", 3 * drawnRunMs},
		"beside a broken test": {"FFFFFFFF", 3 * drawnTestMs},
		"beside another flake": {flaky, 3 * drawnRunMs / 2},
	} {
		var got int64
		for _, loss := range flakesOf(board{tests: []string{flaky, c.other}}.timeline())[0].Losses {
			got += loss.Ms
		}
		if got != c.want {
			t.Errorf("%s: lost %d ms, want %d", name, got, c.want)
		}
	}
}

func TestOutages(t *testing.T) {
	for _, c := range []struct {
		row              string
		victims, passing int
		outages, want    string
	}{
		{"PPPPF", 2, 1, ".....", "regressed 3..4"},
		{"PPPPF", 6, 0, "....*", ""},
		{"PPPPF", 40, 60, ".....", "regressed 3..4"},
		{"PFPPFPPFP", 19, 1, ".*..*..*.", ""},
		{"PFPPFPPFP", 40, 60, ".*..*..*.", ""},
		{"PFPPPFPPPFPP", 10, 90, "............", ""},
		{"PPPPPPFF", 40, 60, "........", "regressed 5..6"},
		{"PPPPPFFFFFFF", 20, 20, "............", "regressed 4..5"},
		{"PPPPPFFFFFFF", 20, 0, "............", "regressed 4..5"},
		{"PPPFFFFFF", 5, 1, ".........", "regressed 2..3"},
		{"PPPFFFFFFP", 5, 1, "..........", "fixed 9"},
		{"PPFFFFFFFFPP", 20, 0, "............", "fixed 10"},
		{"PPPPFSS", 40, 60, ".......", "skipped 3..4"},
		{"FFFFF", 20, 2, ".....", "never_passed -1..0"},
	} {
		b := board{tests: append(slices.Repeat([]string{c.row}, c.victims-1), beside(c.row, c.passing)...)}
		a := analyze(b.timeline())
		outages := []byte(strings.Repeat(".", len(c.row)))
		for run := range len(c.row) {
			if a.Outage(run) {
				outages[run] = '*'
			}
		}
		got := verdict(b, "")
		if string(outages) != c.outages || got != c.want {
			t.Errorf("%+v: outages %s, verdict %q", c, outages, got)
		}
	}
}

// keepFirstTest empties a timeline of all other tests, as a page about one test loads it.
func keepFirstTest(t *history.Timeline) *history.Timeline {
	for test := 1; test < len(t.Start); test++ {
		t.Start[test] = t.Start[1]
	}
	return t
}

func TestOutagesOfATimelineWithFewTests(t *testing.T) {
	b := board{tests: append([]string{"PPFFFF"}, slices.Repeat([]string{"PPFPPP"}, 30)...)}
	broken := must(analyze(keepFirstTest(b.timeline())).Breakages("", b.read))
	want := []detect.Breakage{{LastPassing: 1, FirstFailing: 3, LastFailing: 5, EndedIn: model.Unknown, FailingRuns: 3}}
	if diff := cmp.Diff(want, broken); diff != "" {
		t.Error(diff)
	}
}

func TestEmptyTimeline(t *testing.T) {
	a := analyze(&history.Timeline{Start: []int32{0, 0}, Duration: []int32{}})
	found := len(must(a.Flaky(nil))) + len(must(a.Breakages("main", nil))) + len(a.Slower("main"))
	if found != 0 {
		t.Errorf("found %d faults", found)
	}
}

func TestAFlakyTestThatOnlyABranchHadLeavesWithIt(t *testing.T) {
	const dayMs = 24 * 60 * 60 * 1000
	cases := []struct {
		name, row, branches string
		daysApart           int64
		listed              bool
	}{
		{"still on its branch", " RP  ", "mbbmm", 1, true},
		{"deleted there", " R   ", "mbbmm", 1, false},
		{"its branch abandoned", " RP  ", "mbbmm", 20, false},
		{"merged", " RPPP", "mbbmm", 20, true},
	}
	for _, c := range cases {
		timeline := board{tests: beside(c.row, 5), branches: c.branches}.timeline()
		for i, run := range timeline.Runs {
			run.StartedAt = int64(i) * c.daysApart * dayMs
		}
		flakes := must(analyze(timeline).Flaky(board{}.read))
		if listed := len(flakes) > 0; listed != c.listed {
			t.Errorf("%s: listed is %t", c.name, listed)
		}
	}
}
