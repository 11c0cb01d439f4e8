package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
)

const runHelp = "RUN is an id, a unique prefix of one, latest, or latest~N for the Nth before it in `testlore runs`."

func (a *app) showCommand() *cobra.Command {
	return a.readCommand(&cobra.Command{
		Use:   "show [RUN] [TEST]",
		Short: "Show one run with its results, failed first",
		Long: "Show one run with its results, failed first. " +
			"With TEST, show that test's attempts, errors and evidence in the run.\n\n" + runHelp,
		Example: `  testlore show latest
  testlore show latest~1 --status failed --format json`,
		Args:              arguments(0, 2),
		ValidArgsFunction: a.completeRuns,
	}, func(ctx context.Context, r *reading, s *query.Selection, args []string) error {
		run, err := s.FindRun(append(args, "latest")[0])
		if err != nil {
			return err
		}
		if len(args) == 2 {
			test, _, err := s.FindTest(ctx, args[1])
			if err != nil {
				return err
			}
			if s, err = s.OfTests(ctx, test); err != nil {
				return err
			}
		}
		results, _, err := triage.RunResults(ctx, s, run)
		if err != nil {
			return err
		}
		var attempts [][]shownAttempt // only of one test, as evidence takes a request for each attempt
		if len(args) == 2 {
			if attempts, err = loadAttempts(ctx, s.History, results.List); err != nil {
				return err
			}
		}
		summary, err := s.Of([]*model.Run{run}).Summary(ctx)
		switch {
		case err != nil:
			return err
		case r.format == asJSON:
			return r.showJSON(s, &summary, results, attempts)
		case r.format == asCSV:
			return r.printTable(results.Table)
		case len(args) == 2:
			r.showAttempts(s.History, results.List, attempts)
			return nil
		}
		return r.showRun(&summary, results)
	})
}

func (r *reading) showRun(summary *query.Summary, results *query.Results) error {
	r.title(
		summary.Status(),
		query.NameOf(summary.Run)+": "+cmp.Or(summary.Status(), "outcome unknown"),
		query.RunRoute(summary.ID),
	)
	r.facts(append([]query.Fact{
		{Label: "Run", Text: summary.ID},
		{Label: "Results", Text: query.CountWords(summary.Counts)},
		{
			Label: "Pass rate",
			Text:  table.FormatRate(query.PassRate(summary.Counts)) + " " + parenthesis(summary.PassedOfTotal()),
		},
	}, summary.Facts(r.filter.Zone)...))
	problems := query.Problems(summary.Jobs)
	if len(problems) > 0 {
		r.heading("Problems")
		r.bullets(problems)
	}
	omission := query.RunOmissionWords(summary.Run)
	if omission != "" {
		r.paragraph(omission)
	}
	if len(summary.Jobs) > 1 {
		r.heading("Jobs")
		if err := r.aside(query.JobsTable(summary.Jobs)); err != nil {
			return err
		}
	}
	for _, command := range query.RepeatCommands(summary.Run, results.List) {
		r.heading("Repeat: " + command.Label)
		r.code(command.Line)
	}
	if summary.DetailsState == model.Unavailable {
		return nil
	}
	r.heading("Results")
	return r.printTable(results.Table)
}

func parenthesis(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

func (r *reading) showJSON(
	s *query.Selection, summary *query.Summary, results *query.Results, attempts [][]shownAttempt,
) error {
	list, err := r.jsonList(results.Table)
	if err != nil {
		return err
	}
	list.more = func(row int) object {
		if attempts == nil {
			return attemptsJSON(s.History, &results.List[row], nil)
		}
		return attemptsJSON(s.History, &results.List[row], attempts[row])
	}
	repeat := map[string]string{}
	for _, command := range query.RepeatCommands(summary.Run, results.List) {
		key := table.Either(command.FailuresOnly, "failures", "all")
		repeat[key] = strings.TrimPrefix(repeat[key]+"\n"+command.Line, "\n")
	}
	shared := query.SharedByJobs(summary.Jobs)
	jobs := r.jsonAll(query.JobsTable(summary.Jobs))
	jobs.more = func(row int) object {
		return object(nil).
			with("recipe", encode(summary.Jobs[row].Recipe)).
			with("links", encode(query.LinksOf(summary.Jobs[row:row+1])))
	}
	neighbours := triage.Neighbours(s.History, summary.Run)
	return r.printJSON(r.jsonRun(s, summary).
		with("exit_code", encode(query.ExitCodeOf(summary.Jobs))).
		with("planned", numberOrNull(query.PlannedOf(summary.Jobs))).
		with("tool", textOrNull(shared.Tool)).with("tool_version", textOrNull(shared.ToolVersion)).
		with("commit_url", textOrNull(query.CommitURL(summary.Run))).
		with("pull_request_url", textOrNull(query.PullRequestURL(summary.Run))).
		with("recipe", encode(shared.Recipe)).with("repeat", encode(repeat)).
		with("links", encode(query.LinksOf(summary.Jobs))).
		with("problems", encode(append([]string{}, query.Problems(summary.Jobs)...))).with("parts", jobs).
		with("previous", idOrNull(neighbours.Previous)).with("next", idOrNull(neighbours.Next)).with("results", list))
}

func (r *reading) jsonRun(s *query.Selection, summary *query.Summary) object {
	return r.jsonRow(s.TableOfRuns([]query.Summary{*summary}))
}

func numberOrNull(n int) jsonValue {
	if n == model.Unknown {
		return textOrNull("")
	}
	return encode(n)
}

func idOrNull(run *model.Run) jsonValue {
	if run == nil {
		return textOrNull("")
	}
	return textOrNull(run.ID)
}
