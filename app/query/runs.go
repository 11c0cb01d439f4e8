package query

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// RunsTable lists the runs, newest first.
func (s *Selection) RunsTable(ctx context.Context) (*table.Table, error) {
	summaries, err := s.Summaries(ctx)
	return s.TableOfRuns(summaries), err
}

// TableOfRuns lists summaries, given oldest first, newest first.
func (s *Selection) TableOfRuns(summaries []Summary) *table.Table {
	at := func(row int) *Summary { return &summaries[len(summaries)-1-row] }
	route := func(row int) string { return RunRoute(at(row).ID) }
	counts := countColumns("Tests", func(row int) *model.Counts { return &at(row).Counts })
	for i := range counts {
		counts[i].In &^= table.InTerminal
	}
	columns := slices.Concat([]table.Column{
		table.TextColumn("status", "Status", func(row int) string { return at(row).Status() }).As(table.KindStatus).Only(table.OnPage | table.InData),
		table.TextColumn("mark", "", func(row int) string { return at(row).Status() }).As(table.KindStatus).Only(table.InTerminal).
			Showing(func(row int) string { return Mark(at(row).Status()) }),
		table.TextColumn("id", "Run", func(row int) string { return at(row).ID }).As(table.KindCode).Only(table.InTerminal | table.InData).Search().Linking(route),
		table.TextColumn("name", "Run", func(row int) string { return at(row).Name }).Only(table.OnPage | table.InData).Search().Linking(route).
			Showing(func(row int) string { return NameOf(at(row).Run) }).Hinting(func(row int) string { return at(row).Message }),
		table.NumberColumn("started_at", "Started", table.KindTime, func(row int) float64 { return float64(at(row).StartedAt) }),
		table.TextColumn("result", "Passed", func(row int) string { return at(row).PassedOfTotal() }).Only(table.InTerminal),
		table.TextColumn("mode", "Mode", func(row int) string { return at(row).Mode() }).Only(table.OnPage | table.InData).IfAny(),
		table.CountColumn("workers", "Workers", func(row int) int { return at(row).Workers }).Only(table.InData),
		table.NumberColumn("duration_ms", "Duration", table.KindDuration, func(row int) float64 { return table.Known(at(row).DurationMs) }),
		table.NumberColumn("time_saved_ms", "Time saved", table.KindDuration, func(row int) float64 { saved, _ := at(row).TimeSaved(); return saved }).
			Only(table.OnPage | table.InData).IfAny().Showing(func(row int) string { return at(row).TimeSavedText() }).
			Hinting(func(row int) string {
				return "The tests took " + table.FormatDuration(table.Known(at(row).TestTimeMs)) + " in sum"
			}),
		table.NumberColumn("speedup", "Speed-up", table.KindNumber, func(row int) float64 { _, speedup := at(row).TimeSaved(); return speedup }).Only(table.InData),
		table.NumberColumn("test_time_ms", "Test time", table.KindDuration, func(row int) float64 { return table.Known(at(row).TestTimeMs) }).Only(table.InData),
		table.NumberColumn("p95_test_ms", "p95 test", table.KindDuration, func(row int) float64 { return table.Known(at(row).P95Ms) }).Only(table.InData),
		table.CountColumn("files", "Files", func(row int) int { return at(row).Files }).Only(table.OnPage | table.InData).IfAny(),
	}, counts, []table.Column{
		commitColumn(func(row int) *model.Run { return at(row).Run }),
		table.NumberColumn("dirty", "Dirty", table.KindBool, func(row int) float64 { return table.Known(int(at(row).Dirty) - 1) }).Only(table.InData),
		table.TextColumn("branch", "Branch", func(row int) string { return at(row).Branch }).Search().IfAny(),
		StreamColumn(s.History, func(row int) string { return at(row).Stream }),
		table.TextColumn("message", "Message", func(row int) string { return at(row).Message }).Only(table.InTerminal | table.InData).Search().IfAny(),
		table.TextColumn("spec", "Spec", func(row int) string { return at(row).Spec }).Only(table.InTerminal | table.InData).Search().IfAny(),
		table.TextColumn("pull_request", "Pull request", func(row int) string { return at(row).PullRequest }).Only(table.InData),
		table.TextColumn("verdict", "Verdict", func(row int) string { return string(at(row).Verdict) }).Only(table.InData),
		table.TextColumn("counts_completeness", "Counts", func(row int) string { return string(at(row).CountsState) }).Only(table.InData),
		table.TextColumn("details_completeness", "Details", func(row int) string { return string(at(row).DetailsState) }).Only(table.InData),
	})
	for step, name := range model.StepNames {
		columns = append(columns, table.CountColumn("step_"+name, name, func(row int) int {
			if steps := at(row).KnownSteps(); steps != nil {
				return steps[step]
			}
			return model.Unknown
		}).Only(table.InData))
	}
	return &table.Table{
		Noun: "run", Rows: len(summaries), Columns: columns, Statuses: []string{"failed", "passed", "stopped", "incomplete"},
		HasStatus: func(row int, status string) bool { return at(row).Status() == status },
	}
}

// Status is the verdict, or why there is none. It is "" if nothing is known.
func (s *Summary) Status() string {
	switch {
	case s.Verdict != "":
		return string(s.Verdict)
	case s.CountsState == model.Partial || s.DetailsState == model.Partial:
		return "incomplete"
	case s.Total == 0:
		return "empty"
	}
	return ""
}

// Mark is the shape that goes with a status, so that colour is never the only sign.
func Mark(status string) string {
	switch status {
	case "passed", "fixed", "faster":
		return "✓"
	case "failed", "new", "broken":
		return "✗"
	case "error":
		return "!"
	case "flaky", "known_flaky":
		return "≈"
	case "timed_out", "slower":
		return "◷"
	case "interrupted", "stopped":
		return "■"
	case "already_broken":
		return "↻"
	case "skipped", "empty":
		return "○"
	case "incomplete":
		return "◐"
	}
	return "?"
}

// Tone is the colour of a status: good, bad, warn or quiet.
func Tone(status string) string {
	switch status {
	case "passed", "fixed", "faster":
		return "good"
	case "failed", "new", "broken", "error", "already_broken":
		return "bad"
	case "flaky", "known_flaky", "timed_out", "slower", "interrupted", "stopped", "incomplete":
		return "warn"
	}
	return "quiet"
}

// RateTone grades a pass rate.
func RateTone(rate float64) string {
	switch {
	case rate >= 0.9:
		return "good"
	case rate >= 0.6:
		return "warn"
	case rate >= 0:
		return "bad"
	}
	return "quiet"
}

// PassedOfTotal is "54/70", or "" if the counts are unknown.
func (s *Summary) PassedOfTotal() string {
	if s.Passed < 0 || s.Total < 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Passed, s.Total)
}

// Mode says how many workers the run had.
func (s *Summary) Mode() string {
	switch s.Workers {
	case model.Unknown:
		return ""
	case 1:
		return "Serial"
	}
	return fmt.Sprintf("Parallel, %d workers", s.Workers)
}

// TimeSaved is test time less wall time, and their ratio. Both are NaN if unknown.
func (s *Summary) TimeSaved() (ms, speedup float64) {
	switch {
	case s.Narrowed || s.Workers == model.Unknown || s.DurationMs == model.Unknown || s.TestTimeMs == model.Unknown:
		return math.NaN(), math.NaN()
	case s.Workers == 1:
		return 0, 1
	}
	return float64(s.TestTimeMs - s.DurationMs), float64(s.TestTimeMs) / float64(max(s.DurationMs, 1))
}

// TimeSavedText is "45s (2.5x)", or "+3s (0.4x)" for time lost.
func (s *Summary) TimeSavedText() string {
	switch saved, speedup := s.TimeSaved(); {
	case saved > 0:
		return fmt.Sprintf("%s (%.1fx)", table.FormatDuration(saved), speedup)
	case saved < 0:
		return fmt.Sprintf("+%s (%.1fx)", table.FormatDuration(-saved), speedup)
	case saved == 0:
		return "0s"
	}
	return ""
}

// KnownSteps is nil for a part of a run, since steps are counted for whole runs only.
func (s *Summary) KnownSteps() model.Steps {
	if s.Narrowed {
		return nil
	}
	return s.Steps
}
