package query

import (
	"cmp"
	"context"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// testPool is a pool of one test's results.
type testPool struct {
	pool
	outcomes model.Histogram
	lastRun  *model.Run
	// seen is needed only for a test with several entries, whose results do not come run by run.
	seen map[*model.Run]bool
}

func (p *testPool) add(r *history.Stored) {
	if p.lastRun != r.Run && !p.seen[r.Run] {
		p.runs++
	}
	p.lastRun = r.Run
	if p.seen != nil {
		p.seen[r.Run] = true
	}
	p.outcomes[r.Outcome]++
	r.EarlierDurations(p.addAttempt)
	if r.Outcome != model.Skipped && r.DurationMs >= 0 {
		p.addAttempt(r.DurationMs)
		p.durations = append(p.durations, int64(r.DurationMs))
	}
}

func (p *testPool) addAttempt(ms int32) {
	p.timed++
	p.timeMs += int64(ms)
}

// TestInsights pools the results of each of some tests. The baseline may be nil.
func (s *Selection) TestInsights(ctx context.Context, baseline *Baseline, tests ...int32) (map[int32]*Insights, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	entries = catalogue.EntriesOf(entries, tests...)
	pools := make([]*[2]testPool, len(catalogue.Tests)) // by test; the current pool, then the baseline's
	for number, chosen := range entries {
		test := catalogue.TestOf[number]
		switch {
		case !chosen:
		case pools[test] == nil:
			pools[test] = new([2]testPool)
		default:
			pools[test] = &[2]testPool{{seen: map[*model.Run]bool{}}, {seen: map[*model.Run]bool{}}}
		}
	}
	q := history.ResultQuery{Entries: entries, Columns: history.WithDurations | history.WithDetails}
	for side, selection := range s.andBaseline(baseline) {
		q.Runs = selection.Runs
		if err := s.History.EachResult(ctx, q, func(r history.Stored) { pools[r.Test][side].add(&r) }); err != nil {
			return nil, err
		}
	}
	insights := make(map[int32]*Insights, len(tests))
	for _, test := range tests {
		pair := *cmp.Or(pools[test], new([2]testPool))
		for side := range pair {
			pair[side].addCounts(pair[side].outcomes.Counts())
		}
		insights[test] = insightsOf(&pair[0].pool, &pair[1].pool, (*pool).testMetrics, baseline)
	}
	return insights, nil
}
