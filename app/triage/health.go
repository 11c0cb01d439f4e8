package triage

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// Period is how healthy the runs of a selection were. Its figures are NaN where they are unknown.
type Period struct {
	// Runs are those on the main line that have a verdict, and GreenRuns those of them that passed.
	Runs, GreenRuns int
	GreenRunRate    float64
	// TimeToGreenMs is the median, over the Recoveries, from the first red run's start to the next green one's.
	Recoveries    int
	TimeToGreenMs float64
	// RetryTimeMs is that of all attempts but each result's last, on any branch.
	RetryTimeMs                float64
	CausesOpened, CausesClosed float64
}

// Health is a period and, if that is a date range, as many days before it.
type Health struct {
	*Window
	Period
	Before      *Period
	BeforeLabel string
}

// HealthOf measures the selection's runs.
func HealthOf(ctx context.Context, s *query.Selection) (*Health, error) {
	h := &Health{Window: Open(s)}
	var err error
	if h.Period, err = h.period(ctx); err != nil || !s.Filter.Dated() {
		return h, err
	}
	_, baseline, err := s.FindBaseline(query.PreviousPeriod)
	if err != nil || baseline == nil {
		return h, err
	}
	before, err := Open(baseline.Selection).period(ctx)
	h.Before = &before
	h.BeforeLabel = baseline.Label
	return h, err
}

func (w *Window) period(ctx context.Context) (Period, error) {
	unknown := math.NaN()
	p := Period{
		GreenRunRate: unknown, TimeToGreenMs: unknown, RetryTimeMs: unknown, CausesOpened: unknown, CausesClosed: unknown,
	}
	if len(w.Runs) == 0 {
		return p, nil
	}
	inPeriod := map[*model.Run]bool{}
	for _, run := range w.Runs {
		inPeriod[run] = true
	}
	if err := w.measureGreen(ctx, &p, inPeriod); err != nil {
		return p, err
	}
	if err := w.measureRetries(ctx, &p); err != nil {
		return p, err
	}
	causes, err := w.Causes(ctx, CauseQuery{Closed: true})
	p.CausesOpened, p.CausesClosed = 0, 0
	for _, cause := range causes {
		if cause.LastGood != nil { // tests that never passed are no event
			p.CausesOpened += table.BoolNumber(inPeriod[cause.Opened])
			p.CausesClosed += table.BoolNumber(inPeriod[cause.Closed])
		}
	}
	return p, err
}

// measureGreen also looks at the runs before the period, in which a red stretch may have begun.
func (w *Window) measureGreen(ctx context.Context, p *Period, inPeriod map[*model.Run]bool) error {
	var recoveries []float64
	for _, st := range w.streams {
		line := runsWhere(st.all, func(run *model.Run) bool {
			return st.onBranch(run) && (inPeriod[run] || model.CompareRuns(run, st.chosen[0]) < 0)
		})
		first := slices.IndexFunc(line, func(run *model.Run) bool { return inPeriod[run] })
		if first < 0 {
			continue
		}
		for first > 0 && line[first-1].Verdict != model.VerdictPassed {
			first--
		}
		summaries, err := w.Of(line[first:]).Summaries(ctx)
		if err != nil {
			return err
		}
		var redSince *model.Run
		for _, summary := range summaries {
			counts := inPeriod[summary.Run] && summary.Verdict != ""
			if counts {
				p.Runs++
			}
			switch summary.Verdict {
			case model.VerdictFailed:
				redSince = cmp.Or(redSince, summary.Run)
			case model.VerdictPassed:
				if counts {
					p.GreenRuns++
				}
				if counts && redSince != nil {
					recoveries = append(recoveries, float64(summary.StartedAt-redSince.StartedAt))
				}
				redSince = nil
			}
		}
	}
	p.GreenRunRate = table.Ratio(p.GreenRuns, p.Runs)
	p.Recoveries = len(recoveries)
	if len(recoveries) > 0 {
		p.TimeToGreenMs = model.Percentile(recoveries, 0.5)
	}
	return nil
}

// measureRetries leaves the time unknown if there were retries and no source gives their durations.
func (w *Window) measureRetries(ctx context.Context, p *Period) error {
	entries, err := w.Entries(ctx)
	if err != nil {
		return err
	}
	var totalMs int64
	retried, timed := false, false
	for _, withRerun := range []bool{false, true} {
		runs := runsWhere(w.Runs, func(run *model.Run) bool {
			return withRerun == slices.ContainsFunc(run.Jobs, func(job model.Job) bool { return job.Superseded })
		})
		// Only the re-run of a job repeats tests that passed.
		q := history.ResultQuery{
			Runs: runs, Entries: entries, Columns: history.WithMessages | history.WithAttempts, Troubled: !withRerun,
		}
		err := w.History.EachResult(ctx, q, func(result history.Stored) {
			if result.Inherited { // its subtests have the same time
				return
			}
			retried = retried || result.AttemptCount > 1
			result.EarlierDurations(func(ms int32) {
				timed = true
				totalMs += int64(ms)
			})
		})
		if err != nil {
			return err
		}
	}
	if timed || !retried {
		p.RetryTimeMs = float64(totalMs)
	}
	return nil
}

// Figure is one of a period's numbers, beside the one before.
type Figure struct {
	Key, Title, Hint string
	Kind             table.Kind
	Now, Before      float64
}

// Figures are in the order in which they are shown.
func (h *Health) Figures() []Figure {
	figure := func(key, title, hint string, kind table.Kind, of func(*Period) float64) Figure {
		f := Figure{Key: key, Title: title, Hint: hint, Kind: kind, Now: of(&h.Period), Before: math.NaN()}
		if h.Before != nil {
			f.Before = of(h.Before)
		}
		return f
	}
	recoveries := "No red period ended"
	if h.Recoveries > 0 {
		recoveries = "The median of " + table.Plural(h.Recoveries, "red period") + " that ended"
	}
	return []Figure{
		figure("green_run_rate", "Green runs", table.OutOf(h.GreenRuns, h.Runs, "runs on the main line"),
			table.KindRate, func(p *Period) float64 { return p.GreenRunRate }),
		figure("time_to_green_ms", "Red to green", recoveries,
			table.KindDuration, func(p *Period) float64 { return p.TimeToGreenMs }),
		figure("retry_time_ms", "Retries and re-runs", "The time of attempts that were repeated, on any branch",
			table.KindDuration, func(p *Period) float64 { return p.RetryTimeMs }),
		figure("causes_opened", "Causes opened", "Breakages and slowdowns that began",
			table.KindCount, func(p *Period) float64 { return p.CausesOpened }),
		figure("causes_closed", "Causes closed", "Breakages and slowdowns that ended",
			table.KindCount, func(p *Period) float64 { return p.CausesClosed }),
	}
}

// Format spells one of the figure's values.
func (f *Figure) Format(value float64) string {
	column := table.NumberColumn(f.Key, f.Title, f.Kind, func(int) float64 { return value })
	return column.Display(0, table.UTC)
}

// FiguresTable has a row for each figure.
func (h *Health) FiguresTable() *table.Table {
	figures := h.Figures()
	value := func(key, title string, of func(*Figure) float64) table.Column {
		return table.NumberColumn(key, title, table.KindNumber, func(row int) float64 { return of(&figures[row]) }).
			Showing(func(row int) string { return figures[row].Format(of(&figures[row])) })
	}
	return &table.Table{Noun: "figure", Rows: len(figures), Columns: []table.Column{
		table.TextColumn("key", "Key", func(row int) string { return figures[row].Key }).Only(table.InData),
		table.TextColumn("title", "Figure", func(row int) string { return figures[row].Title }).InRole(table.RoleName),
		value("current", "Now", func(f *Figure) float64 { return f.Now }),
		value("previous", "Before", func(f *Figure) float64 { return f.Before }).IfAny(),
		table.TextColumn("basis", "Basis", func(row int) string { return figures[row].Hint }).Needed(table.Minor),
	}}
}

// Words say which runs were measured, and against which.
func (h *Health) Words() string {
	if h.Before == nil {
		return h.Label()
	}
	return h.Label() + ", against " + h.BeforeLabel
}

// HealthSection is the head of a list that says where time goes.
type HealthSection struct {
	Key, Title, Route string
	Table             *table.Table
	Most              int // rows to show
}

// Rows are those to show.
func (s *HealthSection) Rows() []int32 { return s.Table.Arrange(table.Arrangement{})[:s.Most] }

// Sections give the tests that cost most and, if the site knows any, the owners.
func (h *Health) Sections(ctx context.Context) ([]HealthSection, error) {
	const most = 5
	flakes, err := h.Flaky(ctx, true)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(flakes, func(a, b Flake) int { return cmp.Compare(b.LostMs, a.LostMs) })
	flakes = flakes[:min(len(flakes), most)]
	slowest, err := h.CostTable(ctx, false)
	if err != nil {
		return nil, err
	}
	owners := &table.Table{}
	if len(h.History.Ownerships) > 0 {
		owners, err = h.OwnersTable(ctx)
	}
	return []HealthSection{
		{"flaky", "The flaky tests that cost most", "/flaky?sort=-lost_ms", h.FlakyTable(flakes).Table, len(flakes)},
		{"slowest", "The tests that take most time", "/tests?sort=-total_duration_ms", slowest, min(slowest.Rows, most)},
		{"owners", "By owner", "/owners", owners, owners.Rows},
	}, err
}
