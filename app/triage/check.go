package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// Gate is what a run must meet. The zero Gate allows no failure and no incomplete run.
type Gate struct {
	AllowBroken, AllowFlaky bool
	// MinPassRate, if above zero, replaces the rule that no test may fail.
	MinPassRate float64
	// MaxSlowdown, if above zero, is how many times its usual duration a test, or all together, may take.
	MaxSlowdown float64
	// OneShard judges a shard on its own, without waiting for the others.
	OneShard bool
}

// Checked is the outcome of a gate.
type Checked struct {
	*Judged
	Summary query.Summary
	// Reasons are why the run does not pass. There are none if it does.
	Reasons []string
}

// Check judges a run against the history before it.
func Check(ctx context.Context, s *query.Selection, run *model.Run, gate Gate) (*Checked, error) {
	judged, err := Judge(ctx, s, run)
	if err != nil {
		return nil, err
	}
	c := &Checked{Judged: judged}
	if c.Summary, err = s.Of([]*model.Run{run}).Summary(ctx); err != nil {
		return nil, err
	}
	c.checkWhole(gate)
	c.checkFailures(gate)
	if gate.MaxSlowdown > 0 {
		err = c.checkDurations(ctx, s, gate.MaxSlowdown)
	}
	return c, err
}

func (c *Checked) fail(format string, arguments ...any) {
	c.Reasons = append(c.Reasons, fmt.Sprintf(format, arguments...))
}

func (c *Checked) checkWhole(gate Gate) {
	run := c.Run
	jobs := slices.Clone(run.Jobs)
	if part := &jobs[0]; gate.OneShard && part.Shards > 0 && len(part.Unread) == 0 {
		shard := *run
		shard.CountsState, shard.DetailsState = part.CountsState, part.DetailsState
		shard.Verdict = cmp.Or(part.Verdict, model.VerdictOf(run.Counts))
		run, part.Shards = &shard, 0
	}
	for _, problem := range query.Problems(jobs) {
		c.fail("%s", table.FirstLine(problem))
	}
	switch {
	case len(c.Reasons) > 0:
	case run.CountsState == model.Partial || run.DetailsState == model.Partial:
		c.fail("The run is incomplete.")
	case run.Verdict == model.VerdictStopped:
		c.fail("The run was stopped before its end.")
	case run.Verdict == model.VerdictFailed && run.Failing() <= 0:
		c.fail("The runner reports a failure outside the tests.")
	case c.Summary.Total == 0:
		c.fail("The run has no tests.")
	case run.Verdict == "":
		c.fail("The run's outcome is unknown.")
	}
}

func (c *Checked) checkFailures(gate Gate) {
	counts := c.Summary.Counts
	allowed := map[detect.Label]bool{detect.LabelBroken: gate.AllowBroken, detect.LabelFlaky: gate.AllowFlaky}
	if gate.MinPassRate > 0 {
		if rate := query.PassRate(counts); !(rate >= gate.MinPassRate) { // an unknown rate is NaN, and must fail
			c.fail("The pass rate is %s, below %s.", table.FormatRate(rate), table.FormatRate(gate.MinPassRate))
		}
		if !gate.AllowBroken && !gate.AllowFlaky {
			return
		}
	}
	var kinds []string
	blocking := 0
	for _, label := range []detect.Label{detect.LabelNew, detect.LabelBroken, detect.LabelFlaky} {
		if n := c.Count(label); n > 0 && !allowed[label] {
			kinds, blocking = append(kinds, table.FormatCount(n)+" "+label.String()), blocking+n
		}
	}
	if unnamed := counts.Failing() - len(c.Failures); unnamed > 0 {
		kinds, blocking = append(kinds, table.FormatCount(unnamed)+" that the source does not name"), blocking+unnamed
	}
	if blocking > 0 {
		c.fail("%s: %s.", table.Plural(blocking, "failure"), strings.Join(kinds, ", "))
	}
}

// checkDurations sets each passing test against its median over the main line's last runs.
func (c *Checked) checkDurations(ctx context.Context, s *query.Selection, ceiling float64) error {
	const samples, leastSamples, leastGrowthMs, mostNamed = 10, 3, 250, 5
	main := MainBranch(s.History, c.Run.Stream)
	runs := query.Newest(runsWhere(leadUp(s.History, c.Run), func(r *model.Run) bool { return r.Branch == main || r == c.Run }), samples+1)
	catalogue, _, err := s.Tests(ctx)
	if err != nil {
		return err
	}
	t, err := s.Of(runs).Timeline(ctx, history.WithDurations)
	if err != nil {
		return err
	}
	var usualSum, nowSum float64
	slow := 0
	for test := range t.Tests() {
		var before []int32
		now := int32(model.Unknown)
		for row, to := t.Rows(test); row < to; row++ {
			if !t.Outcome[row].Passing() || t.Duration[row] < 0 {
				continue
			}
			if runs[t.Run[row]] == c.Run {
				now = max(now, t.Duration[row])
			} else {
				before = append(before, t.Duration[row])
			}
		}
		if now < 0 || len(before) < min(leastSamples, max(len(runs)-1, 1)) {
			continue
		}
		usual := float64(model.Percentile(before, 0.5))
		usualSum, nowSum = usualSum+usual, nowSum+float64(now)
		if float64(now) > ceiling*usual && float64(now) >= usual+leastGrowthMs && now > slices.Max(before) {
			if slow++; slow <= mostNamed {
				c.fail("%s took %s; it usually takes %s.", catalogue.Tests[test].FullName(), table.FormatDuration(float64(now)), table.FormatDuration(usual))
			}
		}
	}
	if slow > mostNamed {
		c.fail("%s more took over %gx the usual time.", table.Plural(slow-mostNamed, "test"), ceiling)
	}
	if nowSum > ceiling*usualSum && nowSum >= usualSum+leastGrowthMs {
		c.fail("The tests took %s in sum; they usually take %s.", table.FormatDuration(nowSum), table.FormatDuration(usualSum))
	}
	return nil
}
