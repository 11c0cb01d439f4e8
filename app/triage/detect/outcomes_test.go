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

// verdict spells out which lists hold the first test, with its last pass and first failure.
func verdict(b board, branch string) string {
	t := b.timeline()
	a := detect.Analyze(t)
	if branch == "" {
		branch = detect.MainBranch(t.Runs)
	}
	var words []string
	if slices.ContainsFunc(a.Flaky(), func(f detect.Flake) bool { return f.Test == 0 }) {
		words = append(words, "flaky")
	}
	broken, fixed := a.Broken(branch)
	for _, b := range broken {
		if b.Test == 0 {
			words = append(words, fmt.Sprintf("broken %d..%d", b.LastPassing, b.FirstFailing))
		}
	}
	for _, b := range fixed {
		if b.Test == 0 {
			words = append(words, fmt.Sprintf("fixed %d", b.FixedIn))
		}
	}
	return strings.Join(words, ", ")
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		row, want, on string
		board
	}{
		{row: "PPPPP"},
		{row: "PPPFF", want: "broken 2..3"},
		{row: "PPPPF", want: "broken 3..4"},
		{row: "FFFFF", want: "broken -1..0"},
		{row: "PPTFT", want: "broken 1..2"},
		{row: "PPBBB", want: "broken 1..2"},
		{row: "PPSFIF", want: "broken 1..3"},
		{row: "PPIPIPI"},
		{row: "PPFPP", want: "fixed 3"},
		{row: "PPFFFPP", want: "fixed 5"},
		{row: "PPFFFPPFFF", want: "broken 6..7"},
		{row: "PPFFFPPPFFFFPPP", want: "fixed 12"},
		{row: "PFPFP", want: "flaky"},
		{row: "PFPFPF", want: "flaky"},
		{row: "FPFPFPFPFF", want: "flaky"},
		{row: "PFPFPFPFPFFP", want: "flaky"},
		{row: "PPFPPPFPPFPP", want: "flaky"},
		{row: "PPRPP", want: "flaky"},
		{row: "PRPRRPRF", want: "flaky"},
		{row: "PPRPPPPFFF", want: "flaky, broken 6..7"},
		{row: "PFPPFPPFPPFFFFFFFFFF", want: "flaky, broken 9..10"},
		{row: "PPFF  "},
		{row: "PPFF  ", want: "broken 1..2", board: board{partial: "    **"}},
		{row: "P F F F ", want: "broken 0..2"},
		{row: "PPFPP", want: "flaky", board: board{commits: "abccd"}},
		{row: "PPFPP", want: "fixed 3", board: board{commits: "abccd", dirty: "  *  "}},
		{row: "PPFPP", want: "fixed 3", board: board{commits: "     "}},
		{row: "PPPFF", want: "broken 2..3", board: board{commits: "aaaaa"}},
		{row: "RPRPFFFFFFFF", want: "flaky, broken 3..5", board: board{commits: "abcddefghijk"}},
		{row: "PFPFPFP", board: board{branches: "mxmxmxm"}},
		{row: "PFPFPFP", board: board{branches: "mxxxxxm"}},
		{row: "PFPPFPPFPPFPPFPPFPPFP", board: board{branches: "mammbmmcmmdmmemmfmmgm"}},
		{row: "PPPFPF", want: "broken 2..3", on: "x", board: board{branches: "mmmxmx"}},
		{row: "PPFFFFFPPP", want: "fixed 7", board: board{branches: "mmmxmyzmxm"}},
		{row: "PFFPFP", want: "broken 0..1", board: board{branches: "mmmxmx"}},
	} {
		for _, passing := range []int{2, 200} {
			c.tests = beside(c.row, passing)
			if got := verdict(c.board, c.on); got != c.want {
				t.Errorf("%q beside %d tests, branches %q, commits %q: got %q, want %q", c.row, passing, c.branches, c.commits, got, c.want)
			}
		}
	}
}

func TestFlakeEvidence(t *testing.T) {
	timeline := board{tests: []string{"PPPRPPPPPP", "PFPRPFPSFP"}, commits: "abbcdefghi"}.timeline()
	flakes := detect.Analyze(timeline).Flaky()
	if len(flakes) != 2 || flakes[0].Score <= flakes[1].Score || flakes[1].Score <= 0 || flakes[1].Score > 0.05 {
		t.Fatalf("want the frequent flake first and the single retry with a low score, got %+v", flakes)
	}
	want := detect.Flake{
		Test: 1, Score: flakes[0].Score, Runs: 9, RetryPasses: 1, SameCommit: 1, Flips: 6,
		Incidents: []int32{1, 3, 5, 8}, RedRuns: 3, LostMs: drawnTestMs + 3*drawnRunMs,
	}
	if diff := cmp.Diff(want, flakes[0]); diff != "" {
		t.Error(diff)
	}
	timeline.Duration = nil
	if lost := detect.Analyze(timeline).Flaky()[0].LostMs; lost != model.Unknown {
		t.Errorf("without durations LostMs = %d", lost)
	}
}

func TestSmallSamplesRankLower(t *testing.T) {
	flakes := detect.Analyze(board{tests: []string{"                RPPP", strings.Repeat("RPPP", 5)}}.timeline()).Flaky()
	if len(flakes) != 2 || flakes[0].Test != 1 {
		t.Errorf("got %+v", flakes)
	}
}

func TestTrend(t *testing.T) {
	for row, want := range map[string]int{"PPPPPPPPRPRRPRPR": 1, "RRPRRPRPPPPPPPPP": -1, "PRPPRPPPPRPPRPRP": 0} {
		if got := detect.Analyze(board{tests: []string{row}}.timeline()).Flaky()[0].Trend; got != want {
			t.Errorf("%s: trend %d, want %d", row, got, want)
		}
	}
}

func TestOutages(t *testing.T) {
	for _, c := range []struct {
		row              string
		victims, passing int
		outages, want    string
	}{
		{"PPPPF", 2, 1, ".....", "broken 3..4"},
		{"PPPPF", 6, 0, "....*", ""},
		{"PFPPFPPFP", 19, 1, ".*..*..*.", ""},
		{"PFPPFPPFP", 40, 60, ".*..*..*.", ""},
		{"PFPPPFPPPFPP", 10, 90, "............", ""},
		{"PPPPPPFF", 40, 60, "........", "broken 5..6"},
		{"PPPPPFFFFFFF", 20, 20, "............", "broken 4..5"},
		{"PPPPPFFFFFFF", 20, 0, ".....*******", ""},
		{"PPFFFFFFFFPP", 20, 0, "..********..", ""},
		{"FFFFF", 20, 2, ".....", "broken -1..0"},
	} {
		b := board{tests: append(slices.Repeat([]string{c.row}, c.victims-1), beside(c.row, c.passing)...)}
		a, outages := detect.Analyze(b.timeline()), ""
		for run := range len(c.row) {
			outages += map[bool]string{true: "*", false: "."}[a.Outage(run)]
		}
		if got := verdict(b, ""); outages != c.outages || got != c.want {
			t.Errorf("%+v: outages %s, verdict %q", c, outages, got)
		}
	}
}

func TestOutagesOfATimelineWithFewTests(t *testing.T) {
	timeline := board{tests: append([]string{"PPFFFF"}, slices.Repeat([]string{"PPFPPP"}, 30)...)}.timeline()
	for test := 1; test < len(timeline.Start); test++ {
		timeline.Start[test] = timeline.Start[1]
	}
	broken, _ := detect.Analyze(timeline).Broken("")
	want := []detect.Breakage{{LastPassing: 1, FirstFailing: 3, LastFailing: 5, FixedIn: model.Unknown, FailingRuns: 3}}
	if diff := cmp.Diff(want, broken); diff != "" {
		t.Error(diff)
	}
}

// The failure judged is the one under the caret, or the last.
func TestLabels(t *testing.T) {
	for _, c := range []struct{ row, branches, caret, want string }{
		{row: "F", want: "new"},
		{row: "PPPPF", want: "new"},
		{row: "PPPFF", want: "already broken"},
		{row: "PPFFPPF", want: "new"},
		{row: "PPFPPPF", want: "new"},
		{row: "PFPFPF", want: "known flaky"},
		{row: "PFPFPFPFF", want: "known flaky"},
		{row: "PPRPF", want: "known flaky"},
		{row: "PFPPFPPFPPFFFFFFFFFF", want: "already broken"},
		{row: "PRPPPRPPPPFFFF", want: "already broken"},
		{row: "PPFRPRFPF", caret: "  ^", want: "new"},
		{row: "PPFFF", branches: "mmmmx", want: "already broken"},
		{row: "PFFFPF", branches: "mmmxmx", want: "already broken"},
		{row: "PFFPF", branches: "mmmmx", want: "new"},
		{row: "PPPFF", branches: "mmmxx", want: "new"},
		{row: "PPPFF", branches: "mmmxm", want: "new"},
		{row: "PRRRF", branches: "myyyx", want: "new"},
		{row: "PRPRF", branches: "mmmmx", want: "known flaky"},
	} {
		run := len(c.row) - 1
		if c.caret != "" {
			run = len(c.caret) - 1
		}
		a := detect.Analyze(board{tests: beside(c.row, 3), branches: c.branches}.timeline())
		if got := a.Label(0, run).String(); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestMainBranch(t *testing.T) {
	for branches, want := range map[string]string{"x,x,master": "master", "develop,main": "main", "x,y,y": "y", ",": ""} {
		var runs []*model.Run
		for branch := range strings.SplitSeq(branches, ",") {
			runs = append(runs, &model.Run{Label: model.Label{Git: model.Git{Branch: branch}}})
		}
		if got := detect.MainBranch(runs); got != want {
			t.Errorf("%s: got %q, want %q", branches, got, want)
		}
	}
}

func TestEmptyTimeline(t *testing.T) {
	a := detect.Analyze(&history.Timeline{Start: []int32{0, 0}, Duration: []int32{}})
	broken, fixed := a.Broken("")
	if found := len(a.Flaky()) + len(broken) + len(fixed) + len(a.Slower("")); found != 0 {
		t.Errorf("found %d faults", found)
	}
}
