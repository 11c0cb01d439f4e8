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
	NotCompared  = "not_compared" // absent from a run, but not known to be gone
)

// Differences are in the order of their importance.
var Differences = []string{NewlyFailing, Fixed, StillFailing, Added, Removed, Slower, Faster, Changed, NotCompared}

// rankOf orders a list of differences. What still fails comes last, since it is no news and can fill pages.
func rankOf(difference string) int {
	if difference == StillFailing {
		return len(Differences)
	}
	return slices.Index(Differences, difference)
}

// Comparison is what changed from run A to run B.
type Comparison struct {
	A, B  Summary
	Pairs []Pair // by difference, then by name
	// Identical means the same tests with the same outcomes. Durations, retries and error text do not count.
	Identical bool
	// Comparable is false when a run lacks results that might differ.
	Comparable bool
	// MostSlower is set if most tests slowed at once, which a slower machine would also explain.
	MostSlower bool
}

// Pair is a test's worst result in each run. Either may be nil.
type Pair struct {
	Difference   string
	Entry        *history.Entry
	A, B         *history.Stored
	ErrorChanged bool
}

// Compare sets two runs side by side. Errors are the same if they have the same signature.
// The filter chooses among the differences, which are judged on the whole runs.
func (s *Selection) Compare(ctx context.Context, a, b *model.Run, signature func(string) string) (*Comparison, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	before, err := s.loadSide(ctx, a, catalogue)
	if err != nil {
		return nil, err
	}
	after, err := s.loadSide(ctx, b, catalogue)
	if err != nil {
		return nil, err
	}
	before.findRenamedJobs(after)
	after.findRenamedJobs(before)
	pace := measurePace(before.worst, after.worst)
	c := &Comparison{A: before.summary, B: after.summary, MostSlower: pace.mostSlower()}
	chosen := func(r *history.Stored) bool { return r != nil && entries.Has(r.Entry.Number) }
	for test, entry := range catalogue.Tests {
		pair := Pair{Entry: entry, A: before.worst[test], B: after.worst[test]}
		if !chosen(pair.A) && !chosen(pair.B) {
			continue
		}
		pair.Difference = pair.classify(before, after, pace)
		if pair.Difference == StillFailing {
			pair.ErrorChanged = signature(pair.A.ErrorText()) != signature(pair.B.ErrorText())
		}
		if pair.Difference != "" {
			c.Pairs = append(c.Pairs, pair)
		}
	}
	slices.SortFunc(c.Pairs, func(x, y Pair) int {
		if x.Difference != y.Difference {
			return rankOf(x.Difference) - rankOf(y.Difference)
		}
		return history.CompareEntries(x.Entry, y.Entry)
	})
	differs := c.Count(NewlyFailing)+c.Count(Fixed)+c.Count(Added)+c.Count(Removed)+c.Count(Changed) > 0
	onlyCounts := a.Results == 0 && b.Results == 0
	if onlyCounts && min(a.Total, b.Total) >= 0 {
		differs = a.Counts != b.Counts
	}
	allCompared := a.Whole() && b.Whole() && c.Count(NotCompared) == 0
	c.Comparable = differs || a == b || allCompared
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
		r := &results[i]
		if worst[r.Test] == nil || Severity(r.Outcome) < Severity(worst[r.Test].Outcome) {
			worst[r.Test] = r
		}
	}
	return worst
}

func (p *Pair) classify(a, b *comparedRun, pace pace) string {
	// A load error has no result while its file loads.
	loadError := p.Entry.Title == model.NotLoaded
	switch {
	case p.A == nil && loadError:
		return NewlyFailing
	case p.B == nil && loadError:
		return table.Either(b.ranJobOf(p.A), Fixed, NotCompared)
	case p.A == nil:
		return table.Either(a.wouldHold(p.B), Added, NotCompared)
	case p.B == nil:
		return table.Either(b.wouldHold(p.A), Removed, NotCompared)
	}
	before, after := p.A.Outcome, p.B.Outcome
	switch {
	case after.Failing() && before.Failing():
		return StillFailing
	case after.Failing():
		return NewlyFailing
	case before.Failing() && after.Passing():
		// In a matrix, a pass in one job says nothing of the failure in another.
		leftOut := !b.hasJob(b.nameFor(jobNameOf(p.A))) && a.hasJob(jobNameOf(p.B))
		return table.Either(leftOut && a.holdsIn(p.A.Test, jobNameOf(p.B)), NotCompared, Fixed)
	case (before == model.Skipped) != (after == model.Skipped):
		return Changed
	}
	return pace.judge(p.A, p.B)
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
	words := func(row int) string {
		return table.Either(pairs[row].ErrorChanged, "still failing, new error", table.Words(pairs[row].Difference))
	}
	difference := table.TextColumn("change", "Change", func(row int) string { return pairs[row].Difference }).
		Only(table.OnPage | table.InData).Showing(words).
		SortingBy(func(row int) float64 { return float64(rankOf(pairs[row].Difference)) }).
		Linking(func(row int) string { return CompareResultsRoute(c.A.ID, c.B.ID, pairs[row].Entry.ID) })
	errorChanged := func(row int) float64 {
		if pairs[row].Difference != StillFailing {
			return math.NaN()
		}
		return table.BoolNumber(pairs[row].ErrorChanged)
	}
	columns := slices.Concat(
		[]table.Column{difference},
		TestColumns(func(row int) *history.Entry { return pairs[row].Entry }),
		sideColumns("a", func(row int) *history.Stored { return pairs[row].A }),
		sideColumns("b", func(row int) *history.Stored { return pairs[row].B }),
	)
	columns = append(columns,
		table.NumberColumn("error_changed", "New error", table.KindBool, errorChanged).
			Only(table.InTerminal|table.InData).IfAny(),
		ErrorColumn(func(row int) string { return pairs[row].errorText() }).Search(),
	)
	return &table.Table{
		Noun: "test", Rows: len(pairs), Columns: columns, Statuses: Differences,
		HasStatus: func(row int, status string) bool { return pairs[row].Difference == status },
	}
}

// sideColumns show a result, which may be nil.
func sideColumns(name string, result func(row int) *history.Stored) []table.Column {
	outcome := func(row int) string { return StatusOf(result(row)) }
	route := func(row int) string {
		if result(row) == nil {
			return ""
		}
		return ResultRoute(result(row).Run.ID, result(row).Entry.ID)
	}
	took := func(row int) int32 {
		if result(row) == nil {
			return model.Unknown
		}
		return result(row).DurationMs
	}
	return []table.Column{
		table.TextColumn("status_"+name, "In "+table.Capital(name), outcome).As(table.KindStatus).
			Showing(func(row int) string { return table.Words(outcome(row)) }).Linking(route),
		table.DurationColumn("duration_"+name+"_ms", "Took", took),
	}
}

// errorText is the later run's, if that failed.
func (p *Pair) errorText() string {
	for _, result := range [...]*history.Stored{p.B, p.A} {
		if result != nil && result.Outcome.Failing() {
			return result.ErrorText()
		}
	}
	return ""
}
