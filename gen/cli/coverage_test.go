package cli

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/gen/internal/storetest"
)

// The lines are those of pytest-cov, coverage.py, Jest 30, Vitest 5, c8, nyc and Node.js 24, and one of Jest 29.
func TestMissedThresholdsAreSeen(t *testing.T) {
	for line, want := range map[string]bool{
		"\x1b[31m\x1b[1mFAIL Required test coverage of 99% not reached. Total coverage: 10.23%":           true,
		"Coverage failure: total of 14 is less than fail-under=99":                                        true,
		`Jest: Coverage for lines (66.66%) does not meet "global" threshold (99%)`:                        true,
		`Jest: "global" coverage threshold for lines (99%) not met: 66.66%`:                               true,
		"Jest: Uncovered count for statements (1) exceeds global threshold (0.5)":                         true,
		"Jest: Coverage data for ./src/ was not found.":                                                   true,
		"ERROR: Uncovered statements (1) exceed global threshold (0.5)":                                   true,
		"web:test: ERROR: Coverage for lines (75%) does not meet threshold (99%) for lib.js":              true,
		"ℹ Error: 80.00% line coverage does not meet threshold of 99%.":                                   true,
		strings.Repeat(".", 5000) + "ERROR: Coverage for lines (8%) does not meet global threshold (99%)": true,

		"Required test coverage of 9% reached. Total coverage: 10.23%":   false,
		"FAILED test_alerts.py::test_coverage_threshold - assert 1 == 2": false,
	} {
		var watch coverageWatch
		var passed bytes.Buffer
		r, err := newRelay(&passed, watch.note)
		if err != nil {
			t.Fatal(err)
		}
		for _, half := range []string{line[:20], line[20:]} {
			_, _ = r.input.WriteString(half)
		}
		r.finish()
		if watch.missed != want || passed.String() != line {
			t.Errorf("%q: missed is %t, and %q was passed on", line, watch.missed, &passed)
		}
	}
}

func TestAThresholdThatVitestDidNotCheck(t *testing.T) {
	const unchecked = `coverage: { thresholds: { lines: 90 } }`
	for _, c := range []struct {
		command, config string
		doubted         bool
	}{
		{"vitest run --coverage", unchecked, true},
		{"vitest run --coverage", `coverage: { reportOnFailure: false, thresholds: {} }`, true},
		{"vitest run --coverage --coverage.thresholds.lines=90", "", true},
		{"vitest run --coverage", `coverage: { reportOnFailure: true, thresholds: {} }`, false},
		{"vitest run --coverage.reportOnFailure --coverage", unchecked, false},
		{"vitest run --coverage --coverage.reportOnFailure", unchecked, false},
		{"vitest run --coverage", "", false},
		{"vitest run", unchecked, false},
	} {
		a := &app{Env: Env{Dir: t.TempDir()}}
		storetest.WriteFiles(t, a.Dir, map[string]string{"vitest.config.ts": c.config})
		if doubt := a.coverageDoubt(c.command, &coverageWatch{}); (doubt != "") != c.doubted {
			t.Errorf("%s with %q: %q", c.command, c.config, doubt)
		}
	}
}

// slowLog takes each write only after a command's output has ceased to be waited for.
type slowLog struct {
	bytes.Buffer
	began chan struct{}
}

func (l *slowLog) Write(p []byte) (int, error) {
	l.began <- struct{}{}
	time.Sleep(2 * lingering)
	return l.Buffer.Write(p)
}

func TestASlowLogLosesNoOutput(t *testing.T) {
	log := &slowLog{began: make(chan struct{}, 2)}
	r, err := newRelay(log, func([]byte) {})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = r.input.WriteString("first ")
	<-log.began
	_, _ = r.input.WriteString("last")
	r.finish()
	if log.String() != "first last" {
		t.Errorf("the log has %q", log)
	}
}
