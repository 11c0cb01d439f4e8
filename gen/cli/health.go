package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
)

func (a *app) ownersCommand() *cobra.Command {
	return a.listCommand(&cobra.Command{
		Use:   "owners",
		Short: "Total broken tests, flaky tests and time by owner",
		Long:  "Total broken tests, flaky tests and time by the owners in the main line's CODEOWNERS." + windowHelp,
		Example: `  testlore owners
  testlore owners --last 30d --format csv`,
	}, func(ctx context.Context, r *reading, s *query.Selection) (*table.Table, error) {
		if len(s.History.Ownerships) == 0 {
			r.note("%s", triage.NoOwnersWords(s.History))
		}
		return triage.Open(s).OwnersTable(ctx)
	})
}

func (a *app) healthCommand() *cobra.Command {
	return a.readCommand(&cobra.Command{
		Use:   "health",
		Short: "Say how often the main line is green, and what failures cost",
		Long: "Say how often the main line was green, how soon it recovered, and what retries and flaky tests cost.\n" +
			"A date range is set against as many days before it.",
		Example: `  testlore health
  testlore health --last 7d --format markdown`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}, func(ctx context.Context, r *reading, s *query.Selection, _ []string) error {
		health, err := triage.HealthOf(ctx, s)
		if err != nil {
			return err
		}
		if r.format == asCSV {
			return r.aside(health.FiguresTable())
		}
		sections, err := health.Sections(ctx)
		switch {
		case err != nil:
			return err
		case r.format == asJSON:
			return r.printJSON(r.healthJSON(health, sections))
		}
		return r.showHealth(health, sections)
	})
}

func (r *reading) healthJSON(health *triage.Health, sections []triage.HealthSection) object {
	var now, before object
	for _, figure := range health.Figures() {
		values := [...]float64{figure.Now, figure.Before}
		column := table.NumberColumn(figure.Key, "", figure.Kind, func(row int) float64 { return values[row] })
		now = now.with(figure.Key, datumOf(&column, 0, r.filter.Zone))
		before = before.with(figure.Key, datumOf(&column, 1, r.filter.Zone))
	}
	previous := textOrNull("")
	if health.Before != nil {
		previous = before
	}
	now = now.with("runs", encode(health.Period.Runs)).with("previous", previous)
	for _, section := range sections {
		now = now.with(section.Key, rowList{table: section.Table, rows: section.Rows(), zone: r.filter.Zone})
	}
	return now
}

func (r *reading) showHealth(health *triage.Health, sections []triage.HealthSection) error {
	r.title("", "Test health: "+health.Words(), "/health")
	if err := r.aside(health.FiguresTable()); err != nil {
		return err
	}
	for _, section := range sections {
		if section.Table.Rows == 0 {
			continue
		}
		r.heading(section.Title)
		head := *r
		head.arrangement = table.Arrangement{}
		head.limit = section.Most
		if err := head.printTable(section.Table); err != nil {
			return err
		}
	}
	return nil
}
