package query

import (
	"context"
	"math"
	"strconv"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// Metric is one of CTRF's insights. A value that is not known is NaN.
type Metric struct {
	Key, Title        string
	Kind              table.Kind
	Current, Baseline float64
	// Basis is the numerator and denominator of Current, in words.
	Basis        string
	HigherIsGood bool
}

// Change is Current less Baseline.
func (m *Metric) Change() float64 { return m.Current - m.Baseline }

// ChangeText gives a rate's change in percentage points.
func (m *Metric) ChangeText() string {
	change := m.Change()
	sign := "+"
	switch {
	case math.IsNaN(change):
		return table.Dash
	case change == 0:
		return "no change"
	case change < 0:
		sign = "–"
	}
	if m.Kind == table.KindRate {
		decimals := 1
		if math.Abs(change) < 0.001 {
			decimals = 2
		}
		return sign + strconv.FormatFloat(math.Abs(change)*100, 'f', decimals, 64) + " pp"
	}
	return sign + table.FormatDuration(math.Abs(change))
}

// Insights are metrics over some runs, beside those of a baseline.
type Insights struct {
	Metrics []Metric
	Runs    int // analysed, or holding the test
	// Baseline is nil if there is none.
	Baseline *Baseline
}

// share pools a rate over the runs for which both its terms are known.
type share struct{ count, whole int }

func (s *share) add(count, whole int) {
	if count >= 0 && whole >= 0 {
		s.count += count
		s.whole += whole
	}
}

func (s share) metric(key, title, what string) Metric {
	return Metric{
		Key: key, Title: title, Kind: table.KindRate,
		Current: table.Ratio(s.count, s.whole), Basis: table.OutOf(s.count, s.whole, what),
	}
}

// pool is what the metrics are worked out from.
type pool struct {
	passed, failed, flaky share
	timed, timeMs         int64
	durations             []int64 // of runs, or of a test's results
	runs                  int
	unfinished            bool // whether any of the failures timed out or was interrupted
}

func (p *pool) addCounts(c model.Counts) {
	p.passed.add(c.Passed, c.Total)
	p.failed.add(c.Failing(), c.Total)
	p.flaky.add(c.Flaky, c.Total)
	p.unfinished = p.unfinished || c.Failing() > c.Failed
}

func (p *pool) rates() []Metric {
	passRate := p.passed.metric("passRate", "Pass rate", "passed")
	passRate.HigherIsGood = true
	failing := table.Either(p.unfinished, "failed or did not finish", "failed")
	return []Metric{
		passRate,
		p.failed.metric("failRate", "Fail rate", failing),
		p.flaky.metric("flakyRate", "Flaky rate", "passed on retry"),
	}
}

func duration(key, title string, ms float64, basis string) Metric {
	return Metric{Key: key, Title: title, Kind: table.KindDuration, Current: ms, Basis: basis}
}

func (p *pool) p95() float64 { return table.Known(model.Percentile(p.durations, 0.95)) }

func (p *pool) average() float64 { return table.Ratio(p.timeMs, p.timed) }

func (p *pool) runMetrics() []Metric {
	var wallMs int64
	for _, ms := range p.durations {
		wallMs += ms
	}
	over := "of " + table.Plural(len(p.durations), "run")
	return append(p.rates(),
		duration("averageRunDuration", "Average run", table.Ratio(wallMs, int64(len(p.durations))), over),
		duration("p95RunDuration", "p95 run", p.p95(), over),
		duration("averageTestDuration", "Average test", p.average(), "of "+table.Plural(p.timed, "result")))
}

const p95TestKey = "p95TestDuration"

func (p *pool) testMetrics() []Metric {
	return append(p.rates(),
		duration("averageTestDuration", "Average attempt", p.average(), "of "+table.Plural(p.timed, "attempt")),
		duration(p95TestKey, "p95 duration", p.p95(), "of "+table.Plural(len(p.durations), "result")))
}

// P95TestDuration is NaN unless the insights are of a test that has durations.
func (in *Insights) P95TestDuration() float64 {
	for _, m := range in.Metrics {
		if m.Key == p95TestKey {
			return m.Current
		}
	}
	return math.NaN()
}

func insightsOf(current, before *pool, metrics func(*pool) []Metric, baseline *Baseline) *Insights {
	insights := &Insights{Metrics: metrics(current), Runs: current.runs}
	for i, m := range metrics(before) {
		insights.Metrics[i].Baseline = m.Current
	}
	if before.runs > 0 {
		insights.Baseline = baseline
	}
	return insights
}

// Insights pools the chosen runs. The baseline may be nil.
func (s *Selection) Insights(ctx context.Context, baseline *Baseline) (*Insights, error) {
	var pools [2]pool
	for i, selection := range s.andBaseline(baseline) {
		summaries, err := selection.Summaries(ctx)
		if err != nil {
			return nil, err
		}
		p := &pools[i]
		p.runs = len(summaries)
		for i := range summaries {
			summary := &summaries[i]
			p.addCounts(summary.Counts)
			p.timed += int64(summary.Timed)
			p.timeMs += max(summary.TestTimeMs, 0)
			if summary.DurationMs != model.Unknown {
				p.durations = append(p.durations, summary.DurationMs)
			}
		}
	}
	return insightsOf(&pools[0], &pools[1], (*pool).runMetrics, baseline), nil
}

func (s *Selection) andBaseline(baseline *Baseline) []*Selection {
	if baseline == nil {
		return []*Selection{s}
	}
	return []*Selection{s, baseline.Selection}
}

// Table lists the metrics.
func (in *Insights) Table() *table.Table {
	metric := func(row int) *Metric { return &in.Metrics[row] }
	value := func(key, title string, number func(*Metric) float64) table.Column {
		return table.NumberColumn(key, title, table.KindNumber, func(row int) float64 { return number(metric(row)) }).
			Showing(func(row int) string { return table.FormatValue(metric(row).Kind, number(metric(row)), table.UTC) })
	}
	return &table.Table{Noun: "metric", Rows: len(in.Metrics), Columns: []table.Column{
		table.TextColumn("metric", "Metric", func(row int) string { return metric(row).Key }).
			Showing(func(row int) string { return metric(row).Title }),
		value("current", "Current", func(m *Metric) float64 { return m.Current }),
		value("baseline", "Baseline", func(m *Metric) float64 { return m.Baseline }).IfAny(),
		value("change", "Change", (*Metric).Change).IfAny().
			Showing(func(row int) string { return metric(row).ChangeText() }),
		table.TextColumn("basis", "Basis", func(row int) string { return metric(row).Basis }),
	}}
}
