package triage

import (
	"context"
	"maps"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// The rule of Gate.MaxSlowdown.
const (
	usualRuns      = 10 // of the main line, whose median is a test's usual duration
	leastUsualRuns = 3
	leastGrowthMs  = 250
	mostSlowNamed  = 5
)

// checkDurations sets each passing test against its median over the main line's last runs.
func (c *Checked) checkDurations(ctx context.Context, s *query.Selection) error {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return err
	}
	main := MainLineOf(s.History, c.Run.Stream)
	earlier := runsWhere(runsBefore(s.History, c.Run), func(run *model.Run) bool { return main.Holds(run.Branch) })
	earlier = query.Newest(earlier, usualRuns)

	now := map[int32]int32{}
	before := map[int32][]int32{}
	columns := history.WithDurations | history.WithAttempts
	q := history.ResultQuery{Runs: append(slices.Clip(earlier), c.Run), Entries: entries, Columns: columns}
	err = s.History.EachResult(ctx, q, func(result history.Stored) {
		timed := result.Outcome.Passing() && result.DurationMs >= 0 && !result.Cached
		switch {
		case !timed:
		case result.Run != c.Run:
			before[result.Test] = append(before[result.Test], result.DurationMs)
		case c.judged[result.Job]:
			now[result.Test] = max(now[result.Test], result.DurationMs)
		}
	})
	if err != nil {
		return err
	}

	leastSamples := min(leastUsualRuns, max(len(earlier), 1))
	var usualSum, nowSum float64
	slow := 0
	for _, test := range slices.Sorted(maps.Keys(now)) {
		if len(before[test]) < leastSamples {
			continue
		}
		took := float64(now[test])
		usual := float64(model.Percentile(before[test], 0.5))
		usualSum += usual
		nowSum += took
		if !c.gate.tooSlow(took, usual) || now[test] <= slices.Max(before[test]) {
			continue
		}
		slow++
		if slow <= mostSlowNamed {
			name := catalogue.Tests[test].FullName()
			c.fail("%s took %s; it usually takes %s.", name, table.FormatDuration(took), table.FormatDuration(usual))
		}
	}
	if slow > mostSlowNamed {
		c.fail("%s more took over %gx the usual time.", table.Plural(slow-mostSlowNamed, "test"), c.gate.MaxSlowdown)
	}
	if c.gate.tooSlow(nowSum, usualSum) {
		c.fail("The tests took %s in sum; they usually take %s.",
			table.FormatDuration(nowSum), table.FormatDuration(usualSum))
	}
	return nil
}

func (g Gate) tooSlow(tookMs, usualMs float64) bool {
	return tookMs > g.MaxSlowdown*usualMs && tookMs >= usualMs+leastGrowthMs
}
