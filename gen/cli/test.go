package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/export"
)

const testHelp = "TEST is an id, a unique prefix of one, a title, or words that only one test's full name has."

func baselineFlag(command *cobra.Command, into *string) *cobra.Command {
	command.Flags().
		StringVar(into, "baseline", "", "a `RUN`, previous for as many days before the date range (the default), or none")
	return command
}

func (a *app) testCommand() *cobra.Command {
	var baseline string
	return baselineFlag(a.readCommand(&cobra.Command{
		Use:   "test TEST",
		Short: "Show one test's results, errors and insights",
		Long:  "Show one test's results, errors and insights.\n\n" + testHelp,
		Example: `  testlore test "applies a discount code" --project chromium
  testlore test "applies discount chromium" --last 30d --format json`,
		Args: arguments(1, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}, func(ctx context.Context, r *reading, s *query.Selection, args []string) error {
		report, err := triage.ReportOn(ctx, s, args[0], baseline)
		if err != nil {
			return err
		}
		results := report.TestResults(report.Results).Table
		switch r.format {
		case asJSON:
			return r.testJSON(ctx, report, results)
		case asCSV:
			return r.printTable(results)
		}
		return r.showTest(ctx, report, results)
	}), &baseline)
}

func (r *reading) showTest(ctx context.Context, report *triage.TestReport, results *table.Table) error {
	entry := report.Entry
	r.title("", entry.FullName(), query.TestRoute(entry.ID))
	facts := []query.Fact{{Label: "ID", Text: entry.ID}, {Label: "Runs", Text: table.FormatCount(report.Insights.Runs)}}
	tags := entry.Tags()
	if tags != nil {
		facts = append(facts, query.Fact{Label: "Tags", Text: strings.Join(tags, ", ")})
	}
	for _, old := range report.Formerly {
		facts = append(facts, query.Fact{Label: "Formerly", Text: old.FullName()})
	}
	found, err := report.Diagnose(ctx)
	if err != nil {
		return err
	}
	for _, d := range found {
		fact := query.Fact{Label: table.Capital(d.Status), Text: d.Text}
		if d.Since != nil {
			fact.Text = d.Text + ", since " + query.PointOf(d.Since)
			fact.URL = query.RangeURL(d.Before, d.Since)
		}
		facts = append(facts, fact)
	}
	r.facts(facts)
	r.heading("Insights" + against(report.Insights))
	if err := r.aside(report.Insights.Table()); err != nil {
		return err
	}
	if len(report.Errors) > 0 {
		r.heading("Errors")
		if err := r.aside(triage.ErrorsTable(report.Errors)); err != nil {
			return err
		}
	}
	r.heading("Results")
	return r.printTable(results)
}

func against(insights *query.Insights) string {
	if insights.Baseline == nil {
		return ""
	}
	return " against " + insights.Baseline.Label
}

func (r *reading) testJSON(ctx context.Context, report *triage.TestReport, results *table.Table) error {
	totals, err := report.TestsTable(ctx)
	if err != nil {
		return err
	}
	list, err := r.jsonList(results)
	if err != nil {
		return err
	}
	test := totals.Table
	if test.Rows == 0 {
		test = &table.Table{Rows: 1, Columns: query.TestColumns(func(int) *history.Entry { return report.Entry })}
	}
	errors := triage.ErrorsTable(report.Errors)
	return r.printJSON(r.jsonRow(test).
		with("insights", encode(export.InsightsJSON(report.Insights, "executedInRuns", true))).
		with("error_groups", r.jsonAll(errors)).with("results", list))
}

func (a *app) insightsCommand() *cobra.Command {
	var baseline string
	return baselineFlag(a.readCommand(&cobra.Command{
		Use:   "insights [TEST]",
		Short: "Show CTRF's metrics beside a baseline",
		Long:  "Show CTRF's metrics over the chosen runs, or for one test, beside those of a baseline.\n\n" + testHelp,
		Example: `  testlore insights --last 30d
  testlore insights --baseline latest~10 --format json`,
		Args: arguments(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}, func(ctx context.Context, r *reading, s *query.Selection, args []string) error {
		insights, runsKey, err := insightsOf(ctx, s, args, baseline)
		switch {
		case err != nil:
			return err
		case r.format == asJSON:
			return r.printJSON(encode(export.InsightsJSON(insights, runsKey, true)))
		case r.isProse():
			r.title("", table.Plural(insights.Runs, "run")+against(insights), "/trends")
		}
		return r.printTable(insights.Table())
	}), &baseline)
}

func insightsOf(
	ctx context.Context, s *query.Selection, args []string, baselineName string,
) (*query.Insights, string, error) {
	if len(args) == 1 {
		report, err := triage.ReportOn(ctx, s, args[0], baselineName)
		if err != nil {
			return nil, "", err
		}
		return report.Insights, "executedInRuns", nil
	}
	current, baseline, err := s.FindBaseline(baselineName)
	if err != nil {
		return nil, "", err
	}
	insights, err := current.Insights(ctx, baseline)
	return insights, "runsAnalyzed", err
}
