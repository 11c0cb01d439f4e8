package detect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/triage/detect"
)

// labelOf spells out the first test's label in a run, with the run at which its breakage began and any doubt.
func labelOf(b board, run int) string {
	a := analyze(keepFirstTest(b.timeline()))
	finding := must(a.Labels(run, []detect.Result{{Failure: b.failure(run)}}, b.read))[0]
	if finding.Label == detect.LabelFlaky {
		return finding.Label.String()
	}
	doubt := [...]string{"", ", stale", ", other error", ", attempts"}[finding.Doubt]
	return fmt.Sprintf("%s %d%s", finding.Label, finding.Breakage.FirstFailing, doubt)
}

// The failure judged is the one under the caret, or the last.
func TestLabels(t *testing.T) {
	for _, c := range []struct {
		row, caret, want string
		board
	}{
		{row: "F", want: "new 0"},
		{row: "PPPPF", want: "new 4"},
		{row: "PPPFF", want: "already broken 3"},
		{row: "PPFFPPF", want: "new 6"},
		{row: "PPFPPPF", want: "new 6"},
		{row: "PFPFPF", want: "known flaky"},
		{row: "PFPFPFPFF", want: "known flaky"},
		{row: "PPRPF", want: "known flaky"},
		{row: "PFPPFPPFPPFFFFFFFFFF", want: "already broken 10"},
		{row: "PRPPPRPPPPFFFF", want: "already broken 10"},
		{row: "PPFRPRFPF", caret: "  ^", want: "new 2"},
		{row: "PPFFF", want: "already broken 2", board: board{branches: "mmmmx"}},
		{row: "PFFFPF", want: "already broken 1", board: board{branches: "mmmxmx"}},
		{row: "PFFPF", want: "new 4", board: board{branches: "mmmmx"}},
		{row: "PPPFF", want: "new 3", board: board{branches: "mmmxx"}},
		{row: "PPPFF", want: "new 4", board: board{branches: "mmmxm"}},
		{row: "PRRRF", want: "new 4", board: board{branches: "myyyx"}},
		{row: "PRPRF", want: "known flaky", board: board{branches: "mmmmx"}},
		{row: "PPPPB", want: "new 4", board: board{tool: "go"}},
		{row: "PPBPF", want: "known flaky", board: board{tool: "go"}},

		{row: "PR" + passes(149) + "F", want: "new 151, stale"},
		{row: "PR" + passes(40) + "F", want: "new 42, stale"},
		{row: "PR" + strings.Repeat("C", 40) + "F", want: "known flaky"},
		{row: strings.Repeat("R"+passes(49), 4) + "F", want: "known flaky"},
		{row: "PRPRF", want: "new 4, other error", board: board{errors: " a ab"}},
		{row: "PRPRF", want: "known flaky", board: board{errors: " b ab"}},
		{row: "PRPRF", want: "known flaky", board: board{attempts: "    3"}},
		{row: passes(20) + "RPPF", want: "known flaky", board: board{attempts: strings.Repeat(" ", 23) + "2"}},
		{row: passes(20) + "RPPF", want: "new 23, attempts", board: board{attempts: strings.Repeat(" ", 23) + "3"}},
		// A new error in a flaky test breaks the main line, and a pull request then inherits it.
		{row: "PRPRFF", want: "already broken 4, other error", board: board{branches: "mmmmmx", errors: " a abb"}},
	} {
		run := len(c.row) - 1
		if c.caret != "" {
			run = len(c.caret) - 1
		}
		c.tests = beside(c.row, 3)
		got := labelOf(c.board, run)
		if got != c.want {
			t.Errorf("%q, branches %q, errors %q: got %q, want %q", c.row, c.branches, c.errors, got, c.want)
		}
	}
}

func TestAFailureAfterALongOutageIsNew(t *testing.T) {
	tests := append([]string{"PPPPFFFF"}, slices.Repeat([]string{"PPPPFFFP"}, 20)...)
	got := labelOf(board{tests: tests, errors: "    aaab"}, 7)
	if got != "new 7" {
		t.Errorf("got %q", got)
	}
}

func TestAFlakeIsKnownWhileOtherTestsAreBroken(t *testing.T) {
	tests := slices.Concat(beside("PFPPFPPFPFPPFPPPPPPF", 19), slices.Repeat([]string{passes(17) + "FFF"}, 20))
	for _, branches := range []string{"", strings.Repeat("m", 19) + "x"} {
		got := labelOf(board{tests: tests, branches: branches}, 19)
		if got != "known flaky" {
			t.Errorf("branches %q: got %q", branches, got)
		}
	}
}

func TestWideBreakagesAreAlreadyBroken(t *testing.T) {
	rows := func(row string, n int) []string { return slices.Repeat([]string{row}, n) }
	for name, tests := range map[string][]string{
		"a fix leaves 2 of 30": slices.Concat(rows("PPPPFFFF", 2), rows("PPPPFFFP", 28), rows("PPPPPPPP", 70)),
		"5 of 6 fail":          slices.Concat(rows("PPPPFFFFFF", 5), rows("PPPPPPPPPP", 1)),
		"a fix leaves 1 of 5":  slices.Concat(rows("PPPPFFFF", 1), rows("PPPPFFFP", 4), rows("PPPPPPPP", 1)),
		"all fail":             rows("PPPPFFF", 20),
	} {
		got := labelOf(board{tests: tests}, len(tests[0])-1)
		if got != "already broken 4" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
