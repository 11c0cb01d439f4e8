package detect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/triage/detect"
)

// level is a duration that holds for some runs.
func level(ms int32, runs int) []int32 { return slices.Repeat([]int32{ms}, runs) }

// step is some tests that go from one duration to another after eight runs, for six more.
func step(tests int, before, after int32) [][]int32 {
	return slices.Repeat([][]int32{append(level(before, 8), level(after, 6)...)}, tests)
}

func timed(tests [][]int32, branches string) *detect.Analysis {
	rows := slices.Repeat([]string{passes(len(tests[0]))}, len(tests))
	timeline := board{tests: rows, branches: branches}.timeline()
	timeline.Duration = slices.Concat(tests...)
	return analyze(timeline)
}

// spell counts the slowdowns that are alike.
func spell(slowdowns []detect.Slowdown) string {
	var kinds []string
	counts := map[string]int{}
	for _, s := range slowdowns {
		kind := fmt.Sprintf("%d to %d at %d for %d", s.BeforeMs, s.AfterMs, s.Since, s.SlowRuns)
		if s.Shared {
			kind += ", shared"
		}
		if s.EndedIn >= 0 {
			kind += fmt.Sprintf(", until %d", s.EndedIn)
		}
		if counts[kind] == 0 {
			kinds = append(kinds, kind)
		}
		counts[kind]++
	}
	for i, kind := range kinds {
		kinds[i] = fmt.Sprintf("%dx %s", counts[kind], kind)
	}
	return strings.Join(kinds, "; ")
}

func TestSlower(t *testing.T) {
	one := func(levels ...[]int32) [][]int32 { return [][]int32{slices.Concat(levels...)} }
	noisy := one([]int32{100, 104, 97, 100, 101, 300, 310, 295})
	for name, c := range map[string]struct {
		tests              [][]int32
		branches, on, want string
	}{
		"a step": {tests: noisy, want: "1x 100 to 300 at 5 for 3"},
		"two runs of a big one": {
			tests: [][]int32{{100, 100, 100, 100, 500, 500}, level(200, 6), level(200, 6)},
			want:  "1x 100 to 500 at 4 for 2",
		},
		"the latest of two": {tests: one(level(50, 3), level(100, 4), level(200, 3)), want: "1x 100 to 200 at 7 for 3"},
		"the steeper of two small ones": {
			tests: one(level(100, 8), level(112, 8), level(140, 8)), want: "1x 100 to 140 at 16 for 8",
		},
		"on a side branch":  {tests: noisy, branches: "mmmmmxxx", on: "x", want: "1x 100 to 300 at 5 for 3"},
		"not on main":       {tests: noisy, branches: "mmmmmxxx", on: "main"},
		"one spike":         {tests: one([]int32{100, 104, 97, 100, 101, 99, 900})},
		"recovered":         {tests: one([]int32{100, 104, 97, 100, 300, 310, 295, 305, 100, 102})},
		"faster":            {tests: step(1, 300, 100)},
		"rounding":          {tests: one([]int32{1, 1, 1, 0, 1, 2, 2, 2, 2, 2})},
		"unknown durations": {tests: one(level(-1, 4), level(100, 4))},
		"missing durations": {tests: one([]int32{0, 0, 698}, level(930, 12))},
		"two speeds":        {tests: one([]int32{50, 500, 50, 50, 500, 500, 50, 500, 50, 50, 50, 50, 500, 500})},
		"two kinds of machine": {
			tests: one(level(50, 9), level(90, 4), level(50, 7), level(90, 3), level(50, 8), level(90, 6)),
		},
		"a short dip": {tests: one(level(150, 5), level(100, 4), level(150, 20))},
		"it became erratic": {
			tests: one(level(100, 24), []int32{300, 135, 420, 112, 140, 350, 118, 138}),
		},
		"slower again, for long": {
			tests: one(level(50, 9), level(90, 3), level(50, 12), level(90, 9)), want: "1x 50 to 90 at 24 for 9",
		},
		"a speed-up that was undone": {
			tests: one(level(900, 40), level(100, 15), level(900, 4)), want: "1x 100 to 900 at 55 for 4",
		},
		"runs without timing": {
			tests: append(
				slices.Repeat([][]int32{append(level(0, 3), level(600, 9)...)}, 12),
				slices.Concat(level(0, 3), level(900, 9)), slices.Concat(level(1000, 3), level(1900, 9))),
		},
		"the whole machine": {tests: step(4, 100, 300), want: "4x 100 to 300 at 8 for 6, shared"},
		"most of the long tests": {
			tests: slices.Concat(step(300, 3, 3), step(12, 900, 4500), step(4, 500, 500)),
			want:  "12x 900 to 4500 at 8 for 6, shared",
		},
		"most of the long tests got faster": {
			tests: slices.Concat(step(300, 3, 3), step(12, 900, 180), step(4, 500, 500)),
		},
	} {
		got := spell(timed(c.tests, c.branches).Slower(c.on))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEndedSlowdowns(t *testing.T) {
	bump := slices.Concat(level(100, 8), level(300, 6), level(100, 5))
	for tests, want := range map[int]string{
		1: "1x 100 to 300 at 8 for 6, until 14",
		5: "5x 100 to 300 at 8 for 6, shared, until 14",
	} {
		a := timed(slices.Repeat([][]int32{bump}, tests), "")
		got := spell(append(a.EndedSlowdowns(""), a.Slower("")...))
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCachedDurationsDoNotCount(t *testing.T) {
	timeline := board{tests: []string{"CCCCCCPPPP"}}.timeline()
	timeline.Duration = append(level(0, 6), level(100, 4)...)
	got := spell(analyze(timeline).Slower(""))
	if got != "" {
		t.Errorf("got %q", got)
	}
}
