package query

import (
	"context"
	"math"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// The ways in which a test can differ between two runs.
const (
	NewlyFailing = "newly_failing"
	Fixed        = "fixed"
	StillFailing = "still_failing"
	Added        = "added"
	Removed      = "removed"
	Slower       = "slower"
	Faster       = "faster"
	Changed      = "changed"      // skipped in only one of the runs
	NotCompared  = "not_compared" // missing from a run that is partial
)

// Differences are in the order of their importance.
var Differences = []string{NewlyFailing, Fixed, StillFailing, Added, Removed, Slower, Faster, Changed, NotCompared}

// Comparison is what changed from run A to run B.
type Comparison struct {
	A, B  Summary
	Pairs []Pair // by difference, then by name
	// Identical means the same tests with the same outcomes. Durations, retries and error text do not count.
	Identical bool
	// Comparable is false when a run lacks results that might differ.
	Comparable bool
}

// Pair is a test's worst result in each run. Either may be nil.
type Pair struct {
	Difference   string
	Entry        *history.Entry
	A, B         *history.Stored
	ErrorChanged bool
}

// Compare sets two runs side by side. Errors are the same if they have the same signature.
func (s *Selection) Compare(ctx context.Context, a, b *model.Run, signature func(string) string) (*Comparison, error) {
	catalogue, _, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	c := &Comparison{}
	var worst [2][]*history.Stored
	for side, run := range [...]*model.Run{a, b} {
		one := s.Of([]*model.Run{run})
		columns := history.WithDurations
		if run.Failing() != 0 {
			columns |= history.WithDetails
		}
		results, err := one.Results(ctx, columns)
		if err != nil {
			return nil, err
		}
		worst[side] = WorstByTest(results, len(catalogue.Tests))
		if *[...]*Summary{&c.A, &c.B}[side], err = one.Summary(ctx); err != nil {
			return nil, err
		}
	}
	pace := measurePace(worst[0], worst[1])
	for test, entry := range catalogue.Tests {
		pair := Pair{Entry: entry, A: worst[0][test], B: worst[1][test]}
		if pair.Difference = pair.classify(a, b, pace); pair.Difference == StillFailing {
			pair.ErrorChanged = signature(pair.A.ErrorText()) != signature(pair.B.ErrorText())
		}
		if pair.Difference != "" {
			c.Pairs = append(c.Pairs, pair)
		}
	}
	slices.SortFunc(c.Pairs, func(x, y Pair) int {
		if x.Difference != y.Difference {
			return slices.Index(Differences, x.Difference) - slices.Index(Differences, y.Difference)
		}
		return history.CompareEntries(x.Entry, y.Entry)
	})
	differs := c.Count(NewlyFailing)+c.Count(Fixed)+c.Count(Added)+c.Count(Removed)+c.Count(Changed) > 0
	if a.Results == 0 && b.Results == 0 && min(a.Total, b.Total) >= 0 {
		differs = a.Counts != b.Counts
	}
	c.Comparable = differs || a == b || a.Whole() && b.Whole()
	c.Identical = c.Comparable && !differs
	return c, nil
}

// Summary is that of a selection of one run, also if it holds none of the chosen tests.
func (s *Selection) Summary(ctx context.Context) (Summary, error) {
	summaries, err := s.Summaries(ctx)
	if len(summaries) == 0 {
		none, _ := new(model.Tallier).Tally()
		return narrowed(s.Runs[0], none, nil), err
	}
	return summaries[0], err
}

// WorstByTest picks one result for each test, so that a pass never hides a failure.
func WorstByTest(results []history.Stored, tests int) []*history.Stored {
	worst := make([]*history.Stored, tests)
	for i := range results {
		if r := &results[i]; worst[r.Test] == nil || Severity(r.Outcome) < Severity(worst[r.Test].Outcome) {
			worst[r.Test] = r
		}
	}
	return worst
}

func (p *Pair) classify(a, b *model.Run, pace pace) string {
	switch {
	case p.A == nil && p.B == nil:
		return ""
	case p.A == nil && a.Whole():
		return Added
	case p.B == nil && b.Whole():
		return Removed
	case p.A == nil || p.B == nil:
		return NotCompared
	}
	switch before, after := p.A.Outcome, p.B.Outcome; {
	case after.Failing() && before.Failing():
		return StillFailing
	case after.Failing():
		return NewlyFailing
	case before.Failing() && after.Passing():
		return Fixed
	case (before == model.Skipped) != (after == model.Skipped):
		return Changed
	}
	return pace.judge(p.A, p.B)
}

// pace is how durations moved between two runs, as the log of their ratio.
type pace struct{ shift, noise float64 }

const (
	leastChangeMs    = 100
	leastChangeRatio = 1.5
)

func logRatio(a, b *history.Stored) (float64, bool) {
	if a == nil || b == nil || !a.Outcome.Passing() || !b.Outcome.Passing() || a.DurationMs < 0 || b.DurationMs < 0 {
		return 0, false
	}
	return math.Log(float64(b.DurationMs+1) / float64(a.DurationMs+1)), true
}

// measurePace takes the noise from the runs themselves: most tests did not change.
func measurePace(a, b []*history.Stored) pace {
	const enoughTests, measurableMs, sigmas, madToSigma = 12, 20, 4.2, 1.4826
	var ratios []float64
	for test := range a {
		if ratio, ok := logRatio(a[test], b[test]); ok && max(a[test].DurationMs, b[test].DurationMs) >= measurableMs {
			ratios = append(ratios, ratio)
		}
	}
	if len(ratios) < enoughTests {
		return pace{noise: math.Log(1.9)}
	}
	shift := model.Percentile(ratios, 0.5)
	for i, ratio := range ratios {
		ratios[i] = math.Abs(ratio - shift)
	}
	return pace{shift, max(math.Log(leastChangeRatio), sigmas*madToSigma*model.Percentile(ratios, 0.5))}
}

func (p pace) judge(a, b *history.Stored) string {
	ratio, ok := logRatio(a, b)
	switch {
	case !ok:
	case b.DurationMs-a.DurationMs >= leastChangeMs && ratio >= math.Log(leastChangeRatio) && ratio-p.shift >= p.noise:
		return Slower
	case a.DurationMs-b.DurationMs >= leastChangeMs && -ratio >= math.Log(leastChangeRatio) && p.shift-ratio >= p.noise:
		return Faster
	}
	return ""
}

// Of lists the pairs with one difference.
func (c *Comparison) Of(difference string) []Pair {
	from := slices.IndexFunc(c.Pairs, func(p Pair) bool { return p.Difference == difference })
	to := max(from, 0)
	for to < len(c.Pairs) && c.Pairs[to].Difference == difference {
		to++
	}
	return c.Pairs[max(from, 0):to]
}

// Count is the number of pairs with one difference.
func (c *Comparison) Count(difference string) int { return len(c.Of(difference)) }

// Verdict is the identical or different indicator.
func (c *Comparison) Verdict() string {
	switch {
	case !c.Comparable:
		return "Unknown: a run lacks some of its results"
	case c.Identical:
		return "Identical outcomes"
	}
	return "Different"
}

// Table lists some of the comparison's pairs.
func (c *Comparison) Table(pairs []Pair) *table.Table {
	side := func(name string, run *model.Run, result func(int) *history.Stored) []table.Column {
		outcome := func(row int) string { return StatusOf(result(row)) }
		return []table.Column{
			table.TextColumn("status_"+name, "In "+table.Capital(name), outcome).As(table.KindStatus).
				Showing(func(row int) string { return table.Words(outcome(row)) }).
				Linking(func(row int) string { return ResultRoute(run.ID, pairs[row].Entry.ID) }),
			table.NumberColumn("duration_"+name+"_ms", "Took", table.KindDuration, func(row int) float64 {
				if result(row) == nil {
					return math.NaN()
				}
				return table.Known(result(row).DurationMs)
			}),
		}
	}
	errorText := func(row int) string {
		for _, result := range [...]*history.Stored{pairs[row].B, pairs[row].A} {
			if result != nil && result.Outcome.Failing() {
				return result.ErrorText()
			}
		}
		return ""
	}
	difference := table.TextColumn("change", "Change", func(row int) string { return pairs[row].Difference }).Only(table.OnPage | table.InData).
		Showing(func(row int) string {
			if pairs[row].ErrorChanged {
				return "still failing, new error"
			}
			return table.Words(pairs[row].Difference)
		}).
		Linking(func(row int) string { return CompareResultsRoute(c.A.ID, c.B.ID, pairs[row].Entry.ID) })
	difference.Number = func(row int) float64 { return float64(slices.Index(Differences, pairs[row].Difference)) }
	return &table.Table{
		Noun: "test", Rows: len(pairs), Statuses: Differences,
		HasStatus: func(row int, status string) bool { return pairs[row].Difference == status },
		Columns: slices.Concat([]table.Column{difference},
			TestColumns(func(row int) *history.Entry { return pairs[row].Entry }),
			side("a", c.A.Run, func(row int) *history.Stored { return pairs[row].A }),
			side("b", c.B.Run, func(row int) *history.Stored { return pairs[row].B }),
			[]table.Column{
				table.NumberColumn("error_changed", "New error", table.KindBool, func(row int) float64 {
					if pairs[row].Difference != StillFailing {
						return math.NaN()
					}
					return table.BoolNumber(pairs[row].ErrorChanged)
				}).Only(table.InTerminal | table.InData).IfAny(),
				ErrorColumn(errorText).Search(),
			}),
	}
}
