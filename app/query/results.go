package query

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// Results is a table of results.
type Results struct {
	*table.Table
	List []history.Stored // by row
}

// Severity orders outcomes from the worst.
func Severity(o model.Outcome) int {
	return [model.OutcomeCount]int{
		model.Failed: 0, model.Errored: 1, model.TimedOut: 2, model.Interrupted: 3,
		model.Flaky: 4, model.Passed: 5, model.Skipped: 6,
	}[o]
}

// RunResults lists a run's results, failed first.
func (s *Selection) RunResults(ctx context.Context, run *model.Run) (*Results, error) {
	list, err := s.Of([]*model.Run{run}).Results(ctx, history.WithAll)
	if err != nil {
		return nil, err
	}
	catalogue, err := s.History.Catalogue(ctx)
	if err != nil {
		return nil, err
	}
	ranks := catalogue.Ranks()
	list = history.Reorder(
		list,
		func(r *history.Stored) int32 { return int32(Severity(r.Outcome)*len(ranks)) + ranks[r.Entry.Number] },
	)
	test := TestColumns(func(row int) *history.Entry { return list[row].Entry })
	job := JobColumn(func(row int) *history.Stored { return &list[row] })
	if len(run.Jobs) == 1 {
		job.In = table.InData
	}
	return resultsTable(list, append(test, job)), nil
}

// TestResults lists results of one test, given oldest first, newest first.
func (s *Selection) TestResults(list []history.Stored) *Results {
	list = slices.Clone(list)
	slices.Reverse(list)
	run := func(row int) *model.Run { return list[row].Run }
	return resultsTable(list, []table.Column{
		table.TextColumn("run", "Run", func(row int) string { return run(row).ID }).
			Search().
			Only(table.InTerminal | table.InData).
			As(table.KindCode),
		table.TextColumn("name", "Run", func(row int) string { return NameOf(run(row)) }).
			InRole(table.RoleName).
			Search().
			Only(table.OnPage | table.InData).
			Linking(func(row int) string { return ResultRoute(run(row).ID, list[row].Entry.ID) }),
		table.NumberColumn("started_at", "Started", table.KindTime,
			func(row int) float64 { return float64(run(row).StartedAt) }),
		commitColumn(run),
		table.TextColumn("branch", "Branch", func(row int) string { return run(row).Branch }).Search().IfAny(),
		StreamColumn(s.History, func(row int) string { return run(row).Stream }),
	})
}

// FailuresTable lists results of any tests and runs, in the order given.
func FailuresTable(list []history.Stored) *Results {
	return resultsTable(list, slices.Concat(
		TestColumns(func(row int) *history.Entry { return list[row].Entry }),
		RunColumns("seen", "Run", func(row int) *model.Run { return list[row].Run })[:2],
		[]table.Column{
			table.NumberColumn(
				"started_at",
				"Started",
				table.KindTime,
				func(row int) float64 { return float64(list[row].Run.StartedAt) },
			),
		},
	))
}

func resultsTable(list []history.Stored, naming []table.Column) *Results {
	status := table.TextColumn("status", "Status", func(row int) string { return list[row].Outcome.String() }).
		As(table.KindStatus).
		Linking(func(row int) string { return ResultRoute(list[row].Run.ID, list[row].Entry.ID) })
	status.Number = func(row int) float64 { return float64(Severity(list[row].Outcome)) }
	detail := func(row int) model.Error { return list[row].Result().Last().Error }
	assertions := func(key, title string, count func(*model.Page) int) table.Column {
		return table.CountColumn(key, title, func(row int) int {
			page := list[row].Page()
			if page != nil {
				return count(page)
			}
			return model.Unknown
		}).IfAny()
	}
	return &Results{List: list, Table: &table.Table{
		Noun: "result", Rows: len(list), Statuses: Statuses, StatusTitles: statusTitles,
		HasStatus: func(row int, status string) bool { return outcomeIs(list[row].Outcome, status) },
		Columns: slices.Concat([]table.Column{status}, naming, []table.Column{
			table.NumberColumn(
				"duration_ms",
				"Duration",
				table.KindDuration,
				func(row int) float64 { return table.Known(list[row].DurationMs) },
			),
			table.CountColumn("attempts", "Attempts", func(row int) int { return int(list[row].AttemptCount) }),
			assertions("right", "Right", func(p *model.Page) int { return p.Right }),
			assertions("wrong", "Wrong", func(p *model.Page) int { return p.Wrong }),
			assertions("ignored", "Ignored", func(p *model.Page) int { return p.Ignored }),
			assertions("exceptions", "Exceptions", func(p *model.Page) int { return p.Exceptions }),
			ErrorColumn(func(row int) string { return list[row].ErrorText() }).
				Finding(func(row int) string { return allErrorsOf(&list[row]) }),
			table.TextColumn("stack", "Stack", func(row int) string { return detail(row).Stack }).Only(table.InData),
			table.TextColumn("location", "Location", func(row int) string { return Location(detail(row)) }).Only(table.InData),
		}),
	}}
}

// allErrorsOf lets a search find the error of any attempt.
func allErrorsOf(result *history.Stored) string {
	if result.AttemptCount < 2 {
		return result.ErrorText()
	}
	var errors strings.Builder
	for _, attempt := range result.Result().AllAttempts() {
		errors.WriteString(cmp.Or(attempt.Message, attempt.Stack) + "\n")
	}
	return errors.String()
}

// Location is where an error was raised, as file:line.
func Location(d model.Error) string {
	if d.File == "" || d.Line == 0 {
		return d.File
	}
	return d.File + ":" + strconv.Itoa(d.Line)
}

// Try is one attempt of a result, ready to show.
type Try struct {
	model.Attempt
	Label, Report, Location string
}

// AttemptsOf lists the attempts of a result of which anything is known, in order.
func AttemptsOf(r *history.Stored) (tries []Try) {
	attempts := r.Result().AllAttempts()
	count := max(int(r.AttemptCount), len(attempts))
	for i, attempt := range attempts {
		label := "Attempt " + strconv.Itoa(i+1)
		switch {
		case count == 1:
			label = "Result"
			attempt.Outcome = r.Outcome
		case i == len(attempts)-1:
			label = "Attempt " + strconv.Itoa(count)
		case attempt.SupersededJob > 0:
			label += ", before the job was re-run"
		}
		tries = append(tries, Try{attempt, label, ErrorReport(attempt.Message, attempt.Stack), Location(attempt.Error)})
	}
	return tries
}
