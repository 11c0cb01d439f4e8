package query

import (
	"context"
	"math"
	"strconv"

	"github.com/testlore/testlore/app/history"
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

// PreviousPeriod names the baseline of as many days before a date range.
const PreviousPeriod = "previous"

// NoBaseline turns the default baseline off.
const NoBaseline = "none"

// Baseline is the chosen run or period alone.
type Baseline struct {
	*Selection
	Run   *model.Run // nil for a period
	Label string
}

// FindBaseline takes a run, PreviousPeriod or NoBaseline; "" is the previous period.
// It also gives the runs to set against it, which for a run are those of its stream.
func (s *Selection) FindBaseline(name string) (*Selection, *Baseline, error) {
	f := s.Filter
	switch {
	case name == NoBaseline || (name == "" || name == PreviousPeriod) && f.From == "":
		return s, nil, nil
	case name == "" || name == PreviousPeriod:
		to := f.To
		if to == "" {
			to = max(DateOf(s.Now, f.Zone), f.From)
		}
		from := f.From.AddDays(-f.From.DaysUntil(to) - 1)
		if first, last := f.From.Month(); first == f.From && last == to {
			from, _ = first.AddDays(-1).Month()
		}
		before := s.With(func(p *Filter) { p.From, p.To = from, f.From.AddDays(-1) })
		return s, &Baseline{Selection: s.Of(before.Runs), Label: string(from) + " to " + string(before.Filter.To)}, nil
	}
	finder := s
	if len(s.Runs) > 0 {
		finder = s.With(func(p *Filter) { p.Stream = s.Runs[len(s.Runs)-1].Stream })
	}
	run, err := finder.FindRun(name)
	if err != nil {
		return nil, nil, err
	}
	var sameStream []*model.Run
	for _, other := range s.Runs {
		if other.Stream == run.Stream {
			sameStream = append(sameStream, other)
		}
	}
	return s.Of(sameStream), s.BaselineOf(run), nil
}

// BaselineOf is one run as a baseline.
func (s *Selection) BaselineOf(run *model.Run) *Baseline {
	return &Baseline{Selection: s.Of([]*model.Run{run}), Run: run, Label: NameOf(run)}
}

// share pools a rate over the runs for which both its terms are known.
type share struct{ part, whole int }

func (s *share) add(part, whole int) {
	if part >= 0 && whole >= 0 {
		s.part, s.whole = s.part+part, s.whole+whole
	}
}

// pool is what the metrics are worked out from.
type pool struct {
	passed, failed, flaky share
	timed, timeMs         int64
	durations             []int64 // of runs, or of a test's results
	runs                  int
}

func (p *pool) addCounts(c model.Counts) {
	p.passed.add(c.Passed, c.Total)
	p.failed.add(c.Failing(), c.Total)
	p.flaky.add(c.Flaky, c.Total)
}

func (p *pool) rates() []Metric {
	rate := func(key, title, what string, s share) Metric {
		return Metric{Key: key, Title: title, Kind: table.KindRate, Current: table.Ratio(s.part, s.whole), Basis: table.OutOf(s.part, s.whole, what), HigherIsGood: key == "passRate"}
	}
	return []Metric{
		rate("passRate", "Pass rate", "passed", p.passed),
		rate("failRate", "Fail rate", "failed", p.failed),
		rate("flakyRate", "Flaky rate", "passed on retry", p.flaky),
	}
}

func duration(key, title string, ms float64, basis string) Metric {
	return Metric{Key: key, Title: title, Kind: table.KindDuration, Current: ms, Basis: basis}
}

func (p *pool) runMetrics() []Metric {
	var wallMs int64
	for _, ms := range p.durations {
		wallMs += ms
	}
	over := "of " + table.Plural(len(p.durations), "run")
	return append(p.rates(),
		duration("averageRunDuration", "Average run", table.Ratio(wallMs, int64(len(p.durations))), over),
		duration("p95RunDuration", "p95 run", table.Known(model.Percentile(p.durations, 0.95)), over),
		duration("averageTestDuration", "Average test", table.Ratio(p.timeMs, p.timed), "of "+table.Plural(p.timed, "result")))
}

func (p *pool) testMetrics() []Metric {
	return append(p.rates(),
		duration("averageTestDuration", "Average attempt", table.Ratio(p.timeMs, p.timed), "of "+table.Plural(p.timed, "attempt")),
		duration("p95TestDuration", "p95 duration", table.Known(model.Percentile(p.durations, 0.95)), "of "+table.Plural(len(p.durations), "result")))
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
			p.timed, p.timeMs = p.timed+int64(summary.Timed), p.timeMs+max(summary.TestTimeMs, 0)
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

// TestInsights pools the results of each of some tests. The baseline may be nil.
func (s *Selection) TestInsights(ctx context.Context, baseline *Baseline, tests ...int32) (map[int32]*Insights, error) {
	type testPool struct {
		pool
		outcomes model.Histogram
		seen     map[*model.Run]bool // only for a test with several entries
		last     *model.Run
	}
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	entries = catalogue.EntriesOf(entries, tests...)
	pools := make([]*[2]testPool, len(catalogue.Tests))
	for number, chosen := range entries {
		if test := catalogue.TestOf[number]; chosen && pools[test] == nil {
			pools[test] = new([2]testPool)
		} else if chosen {
			pools[test][0].seen, pools[test][1].seen = map[*model.Run]bool{}, map[*model.Run]bool{}
		}
	}
	for side, selection := range s.andBaseline(baseline) {
		q := history.ResultQuery{Runs: selection.Runs, Entries: entries, Columns: history.WithDurations | history.WithDetails}
		err := s.History.EachResult(ctx, q, func(r history.Stored) {
			p := &pools[r.Test][side]
			if p.last != r.Run && !p.seen[r.Run] {
				p.runs++
			}
			if p.last = r.Run; p.seen != nil {
				p.seen[r.Run] = true
			}
			p.outcomes[r.Outcome]++
			attempt := func(ms int32) { p.timed, p.timeMs = p.timed+1, p.timeMs+int64(ms) }
			if r.EarlierDurations(attempt); r.Outcome != model.Skipped && r.DurationMs >= 0 {
				attempt(r.DurationMs)
				p.durations = append(p.durations, int64(r.DurationMs))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	insights := make(map[int32]*Insights, len(tests))
	for _, test := range tests {
		var pair [2]testPool
		if pools[test] != nil {
			pair = *pools[test]
		}
		for side := range pair {
			pair[side].addCounts(pair[side].outcomes.Counts())
		}
		insights[test] = insightsOf(&pair[0].pool, &pair[1].pool, (*pool).testMetrics, baseline)
	}
	return insights, nil
}

// Table lists the metrics.
func (in *Insights) Table() *table.Table {
	metric := func(row int) *Metric { return &in.Metrics[row] }
	value := func(key, title string, number func(*Metric) float64) table.Column {
		return table.NumberColumn(key, title, table.KindNumber, func(row int) float64 { return number(metric(row)) }).
			Showing(func(row int) string { return table.FormatValue(metric(row).Kind, number(metric(row)), table.UTC) })
	}
	return &table.Table{Noun: "metric", Rows: len(in.Metrics), Columns: []table.Column{
		table.TextColumn("metric", "Metric", func(row int) string { return metric(row).Key }).Showing(func(row int) string { return metric(row).Title }),
		value("current", "Current", func(m *Metric) float64 { return m.Current }),
		value("baseline", "Baseline", func(m *Metric) float64 { return m.Baseline }).IfAny(),
		value("change", "Change", (*Metric).Change).IfAny().Showing(func(row int) string { return metric(row).ChangeText() }),
		table.TextColumn("basis", "Basis", func(row int) string { return metric(row).Basis }),
	}}
}
