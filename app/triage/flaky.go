package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// Flake is a flaky test.
type Flake struct {
	Subject
	detect.Flake
	Last *model.Run // in which it showed
}

// Flaky ranks the flaky tests. The time that they cost is known only if timed.
func (w *Window) Flaky(ctx context.Context, timed bool) ([]Flake, error) {
	flakes, err := collect(ctx, w, analysisKey{timed: timed}, func(_ *stream, a *analysis, subject func(int) Subject) (flakes []Flake) {
		for _, f := range a.Flaky() {
			flake := Flake{Subject: subject(f.Test), Flake: f}
			if n := len(f.Incidents); n > 0 {
				flake.Last = a.run(int(f.Incidents[n-1]))
			}
			flakes = append(flakes, flake)
		}
		return flakes
	})
	slices.SortStableFunc(flakes, func(a, b Flake) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return history.CompareEntries(a.Entry, b.Entry)
	})
	return flakes, err
}

// Evidence is "7 retry passes, 4 flips in 120 runs".
func (f *Flake) Evidence() string {
	var parts []string
	if f.RetryPasses > 0 {
		parts = append(parts, table.Plural(f.RetryPasses, "retry pass"))
	}
	if f.SameCommit > 0 {
		parts = append(parts, table.Plural(f.SameCommit, "same-commit conflict"))
	}
	if f.Flips > 0 || len(parts) == 0 {
		parts = append(parts, table.Plural(f.Flips, "flip"))
	}
	return strings.Join(parts, ", ") + " in " + table.Plural(f.Runs, "run")
}

// FlakyTable lists flakes.
func (w *Window) FlakyTable(flakes []Flake) *Findings {
	count := func(key, title string, n func(*Flake) int) table.Column {
		return table.CountColumn(key, title, func(row int) int { return n(&flakes[row]) })
	}
	lastSeen := query.RunColumns("last_seen", "Last seen", func(row int) *model.Run { return flakes[row].Last })
	lastSeen[0].In = table.InData
	return w.findings(len(flakes), func(row int) *Subject { return &flakes[row].Subject }, []table.Column{
		table.NumberColumn("score", "Score", table.KindNumber, func(row int) float64 { return flakes[row].Score }).
			Hinting(func(int) string { return "A cautious estimate of the share of runs that it disturbs" }),
		table.TextColumn("evidence", "Evidence", func(row int) string { return flakes[row].Evidence() }),
		table.TextColumn("trend", "Trend", func(row int) string { return [...]string{"improving", "steady", "worsening"}[flakes[row].Trend+1] }).Needed(table.Extra),
		count("red_runs", "Runs failed", func(f *Flake) int { return f.RedRuns }),
		table.NumberColumn("lost_ms", "Time lost", table.KindDuration, func(row int) float64 { return table.Known(flakes[row].LostMs) }).IfAny().Needed(table.Extra).
			Hinting(func(int) string {
				return "One attempt for each retry pass, and a whole run for each run that it failed"
			}),
		count("runs", "Runs", func(f *Flake) int { return f.Runs }).Only(table.InData),
		count("retry_passes", "Retry passes", func(f *Flake) int { return f.RetryPasses }).Only(table.InData),
		count("same_commit", "Same commit", func(f *Flake) int { return f.SameCommit }).Only(table.InData),
		count("flips", "Flips", func(f *Flake) int { return f.Flips }).Only(table.InData),
	}, lastSeen)
}
