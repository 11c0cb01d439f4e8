package triage

import (
	"cmp"
	"context"
	"maps"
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
	// RedRuns and LostMs total its losses in the chosen runs. LostMs is Unknown without durations.
	RedRuns int
	LostMs  int64
}

// Flaky ranks the flaky tests that showed in the chosen runs, those that are probably
// fixed last. The time that they cost is known only if timed.
func (w *Window) Flaky(ctx context.Context, timed bool) ([]Flake, error) {
	chosen, err := w.chosenTests(ctx)
	if err != nil {
		return nil, err
	}
	var columns history.Columns
	if timed {
		columns = history.WithDurations
	}
	isChosen := map[*model.Run]bool{}
	for _, run := range w.Runs {
		isChosen[run] = true
	}
	var flakes []Flake
	for _, st := range w.streams {
		a, err := w.analyse(ctx, st, columns)
		if err != nil {
			return nil, err
		}
		found, err := a.Flaky(a.reader(ctx, w.History, w.signatures))
		if err != nil {
			return nil, err
		}
		if timed {
			err = a.timeRetries(ctx, w.History, found, isChosen)
		}
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			showed := slices.ContainsFunc(f.Incidents, func(run int32) bool { return isChosen[a.run(int(run))] })
			if showed && chosen(int32(f.Test)) {
				flakes = append(flakes, a.flake(f, isChosen))
			}
		}
	}
	slices.SortStableFunc(flakes, func(a, b Flake) int {
		return cmp.Or(
			cmp.Compare(table.BoolNumber(a.ProbablyFixed), table.BoolNumber(b.ProbablyFixed)),
			cmp.Compare(b.Score, a.Score),
			history.CompareEntries(a.Entry, b.Entry),
		)
	})
	return flakes, nil
}

// timeRetries charges a pass on retry with its failed attempts, where the source times them.
func (a *analysis) timeRetries(
	ctx context.Context, h *history.History, flakes []detect.Flake, isChosen map[*model.Run]bool,
) error {
	losses := map[place]*detect.Loss{}
	for _, f := range flakes {
		for i, incident := range f.Incidents {
			run := a.run(int(incident))
			if isChosen[run] && !f.Losses[i].Failed {
				losses[place{run, int32(f.Test)}] = &f.Losses[i]
			}
		}
	}
	results, err := troubledAt(ctx, h.Whole(), slices.Collect(maps.Keys(losses)), 0)
	for at, result := range results {
		if result == nil {
			continue
		}
		var failedMs int64
		result.EarlierDurations(func(ms int32) { failedMs += int64(ms) })
		losses[at].Ms = cmp.Or(failedMs, losses[at].Ms)
	}
	return err
}

// flake keeps the evidence of all judged runs, and totals the losses of the chosen ones.
func (a *analysis) flake(found detect.Flake, isChosen map[*model.Run]bool) Flake {
	f := Flake{Subject: a.subject(found.Test), Flake: found, LostMs: model.Unknown}
	for i, loss := range found.Losses {
		f.Last = a.run(int(found.Incidents[i]))
		if !isChosen[f.Last] {
			continue
		}
		if loss.Failed {
			f.RedRuns++
		}
		if loss.Ms != model.Unknown {
			f.LostMs = max(f.LostMs, 0) + loss.Ms
		}
	}
	return f
}

// Evidence is "7 retry passes, 4 flips in 120 runs".
func (f *Flake) Evidence() string {
	var kinds []string
	if f.RetryPasses > 0 {
		kinds = append(kinds, table.Plural(f.RetryPasses, "retry pass"))
	}
	if f.SameCommit > 0 {
		kinds = append(kinds, table.Plural(f.SameCommit, "same-commit conflict"))
	}
	if f.Flips > 0 || len(kinds) == 0 {
		kinds = append(kinds, table.Plural(f.Flips, "flip"))
	}
	return strings.Join(kinds, ", ") + " in " + table.Plural(f.Runs, "run")
}

// TrendWords are "probably fixed", "improving", "steady" or "worsening".
func (f *Flake) TrendWords() string {
	if f.ProbablyFixed {
		return "probably fixed"
	}
	return [...]string{"improving", "steady", "worsening"}[f.Trend+1]
}

// FlakyTable lists flakes.
func (w *Window) FlakyTable(flakes []Flake) *Findings {
	const lostHint = "The attempts that it wasted, or its share of a run that only flaky tests made red"
	count := func(key, title string, n func(*Flake) int) table.Column {
		return table.CountColumn(key, title, func(row int) int { return n(&flakes[row]) }).Only(table.InData)
	}
	lastSeen := query.RunColumns("last_seen", "Last seen", func(row int) *model.Run { return flakes[row].Last })
	lastSeen[0].In = table.InData
	columns := []table.Column{
		table.NumberColumn("score", "Score", table.KindNumber, func(row int) float64 { return flakes[row].Score }).
			Hinting(func(int) string { return "A cautious estimate of the share of runs that it disturbs" }),
		table.TextColumn("evidence", "Evidence", func(row int) string { return flakes[row].Evidence() }),
		table.TextColumn("trend", "Trend", func(row int) string { return flakes[row].TrendWords() }).
			Search().Needed(table.Useful).
			Toning(func(row int) string { return table.Either(flakes[row].ProbablyFixed, "good", "") }).
			Hinting(func(row int) string { return "Clean for " + query.LastRuns(flakes[row].CleanRuns) }),
		count("red_runs", "Runs failed", func(f *Flake) int { return f.RedRuns }).Only(table.Everywhere),
		table.DurationColumn("lost_ms", "Time lost", func(row int) int64 { return flakes[row].LostMs }).
			IfAny().Needed(table.Extra).Hinting(func(int) string { return lostHint }),
		count("runs", "Runs", func(f *Flake) int { return f.Runs }),
		count("retry_passes", "Retry passes", func(f *Flake) int { return f.RetryPasses }),
		count("same_commit", "Same commit", func(f *Flake) int { return f.SameCommit }),
		count("flips", "Flips", func(f *Flake) int { return f.Flips }),
		count("clean_runs", "Clean runs", func(f *Flake) int { return f.CleanRuns }).Trail(),
	}
	subject := func(row int) *Subject { return &flakes[row].Subject }
	return w.findings(len(flakes), subject, append(columns, lastSeen...)...)
}
