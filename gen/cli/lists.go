package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

func (a *app) runsCommand() *cobra.Command {
	return a.listCommand(&cobra.Command{
		Use:   "runs",
		Short: "List the runs, newest first",
		Long:  "List the runs, newest first. A * after the commit means that the work tree had uncommitted changes.",
		Example: `  testlore runs -n 10
  testlore runs --branch main --last 7d
  testlore runs --status failed --format json`,
	}, func(ctx context.Context, _ *reading, s *query.Selection) (*table.Table, error) {
		return s.RunsTable(ctx)
	})
}

func (a *app) filesCommand() *cobra.Command {
	return a.listCommand(&cobra.Command{
		Use:   "files",
		Short: "List the test files with their totals",
		Example: `  testlore files --last 30d
  testlore files --sort pass_rate -n 10`,
	}, func(ctx context.Context, _ *reading, s *query.Selection) (*table.Table, error) {
		return s.FilesTable(ctx)
	})
}

func (a *app) testsCommand() *cobra.Command {
	return a.listCommand(&cobra.Command{
		Use:   "tests",
		Short: "List the tests with their totals",
		Long:  "List the tests with their totals. --search looks at title, suite, file and project.",
		Example: `  testlore tests --search checkout
  testlore tests --sort -avg_duration_ms -n 10
  testlore tests --last 30d --format csv`,
	}, func(ctx context.Context, _ *reading, s *query.Selection) (*table.Table, error) {
		tests, err := s.TestsTable(ctx)
		if err != nil {
			return nil, err
		}
		return tests.Table, nil
	})
}
