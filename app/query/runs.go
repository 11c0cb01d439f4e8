package query

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// RunsTable lists the runs, newest first.
func (s *Selection) RunsTable(ctx context.Context) (*table.Table, error) {
	summaries, err := s.Summaries(ctx)
	return s.TableOfRuns(summaries), err
}

// summaryOf gives the run of a table's row.
type summaryOf func(row int) *Summary

// newestFirst takes summaries that are oldest first.
func newestFirst(summaries []Summary) summaryOf {
	return func(row int) *Summary { return &summaries[len(summaries)-1-row] }
}

// TableOfRuns lists summaries, given oldest first, newest first.
func (s *Selection) TableOfRuns(summaries []Summary) *table.Table {
	at := newestFirst(summaries)
	counts := countsOf(func(row int) *model.Counts { return &at(row).Counts })
	tally := slices.Concat([]table.Column{counts.total("Tests")}, counts.outcomes(), []table.Column{counts.passRate()})
	for i := range tally {
		tally[i].In &^= table.InTerminal
	}
	return &table.Table{
		Noun:      "run",
		Rows:      len(summaries),
		Columns:   slices.Concat(at.naming(), at.timing(), tally, at.context(s.History), at.steps()),
		Statuses:  []string{"failed", "passed", "stopped", "incomplete"},
		HasStatus: func(row int, status string) bool { return at(row).Status() == status },
	}
}

func (at summaryOf) run(row int) *model.Run { return at(row).Run }

func (at summaryOf) naming() []table.Column {
	route := func(row int) string { return RunRoute(at(row).ID) }
	status := table.TextColumn("status", "Status", func(row int) string { return at(row).Status() }).
		As(table.KindStatus)
	status.MarkOnly = true
	started := startedColumn(at.run)
	started.Zoned = true
	return []table.Column{
		status,
		table.TextColumn("id", "Run", func(row int) string { return at(row).ID }).
			As(table.KindCode).InRole(table.RoleName).Only(table.InTerminal | table.InData).Search().Linking(route),
		table.TextColumn("name", "Run", func(row int) string { return at(row).Name }).
			InRole(table.RoleName).Only(table.OnPage | table.InData).Search().Linking(route).
			Showing(func(row int) string { return NameOf(at(row).Run) }).
			Hinting(func(row int) string { return SubjectOf(at(row).Run) }),
		started,
		table.TextColumn("result", "Passed", func(row int) string { return at(row).PassedOfTotal() }).
			Only(table.InTerminal),
	}
}

func (at summaryOf) timing() []table.Column {
	const notInTerminal = table.OnPage | table.InData
	saved := func(row int) float64 {
		ms, _ := at(row).TimeSaved()
		return ms
	}
	speedup := func(row int) float64 {
		_, factor := at(row).TimeSaved()
		return factor
	}
	testTime := table.DurationColumn("test_time_ms", "Test time", func(row int) int64 { return at(row).TestTimeMs })
	return []table.Column{
		table.TextColumn("mode", "Mode", func(row int) string { return at(row).Mode() }).Only(notInTerminal).IfAny(),
		table.CountColumn("workers", "Workers", func(row int) int { return at(row).Workers }).Only(table.InData),
		table.DurationColumn("duration_ms", "Duration", func(row int) int64 { return at(row).DurationMs }).
			Needed(table.Useful),
		table.NumberColumn("time_saved_ms", "Time saved", table.KindDuration, saved).Only(notInTerminal).IfAny().
			Showing(func(row int) string { return at(row).TimeSavedText() }).
			Toning(func(row int) string { return table.Either(saved(row) < 0, "warn", "") }).
			Hinting(func(row int) string { return "The tests took " + testTime.Display(row, nil) + " in sum" }),
		table.NumberColumn("speedup", "Speed-up", table.KindNumber, speedup).Only(table.InData),
		testTime.Only(table.InData),
		table.NumberColumn("p95_test_ms", "p95 test", table.KindDuration, func(row int) float64 {
			return table.Known(at(row).P95Ms)
		}).Only(table.InData),
		table.CountColumn("files", "Files", func(row int) int { return at(row).Files }).Only(notInTerminal).IfAny(),
	}
}

func (at summaryOf) context(h *history.History) []table.Column {
	extra := func(key, title string, text func(int) string) table.Column {
		return table.TextColumn(key, title, text).
			Only(table.InTerminal | table.InData).Needed(table.Extra).Search().IfAny()
	}
	datum := func(key string, text func(int) string) table.Column {
		return table.TextColumn(key, "", text).Only(table.InData)
	}
	dirty := func(row int) float64 { return table.Known(int(at(row).Dirty) - 1) }
	return []table.Column{
		commitColumn(at.run),
		table.NumberColumn("dirty", "Dirty", table.KindBool, dirty).Only(table.InData),
		branchColumn(at.run),
		StreamColumn(h, func(row int) string { return at(row).Stream }),
		extra("message", "Message", func(row int) string { return at(row).Message }).
			Showing(func(row int) string { return SubjectOf(at(row).Run) }).
			Finding(func(row int) string { return at(row).Message + " " + at(row).PullRequestTitle }),
		extra("spec", "Spec", func(row int) string { return at(row).Spec }),
		datum("pull_request", func(row int) string { return at(row).PullRequest }),
		datum("pull_request_title", func(row int) string { return at(row).PullRequestTitle }).Trail(),
		datum("tested_commit", func(row int) string { return at(row).TestedCommit() }).Trail(),
		datum("verdict", func(row int) string { return string(at(row).Verdict) }),
		datum("counts_completeness", func(row int) string { return string(at(row).CountsState) }),
		datum("details_completeness", func(row int) string { return string(at(row).DetailsState) }),
	}
}

func (at summaryOf) steps() []table.Column {
	columns := make([]table.Column, len(model.StepNames))
	for category, name := range model.StepNames {
		columns[category] = table.CountColumn("step_"+name, StepTitles[category], func(row int) int {
			steps := at(row).KnownSteps()
			if steps == nil {
				return model.Unknown
			}
			return steps[category]
		}).Only(table.InData)
	}
	return columns
}
