package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

func (a *app) repairCommand() *cobra.Command {
	var options repo.RepairOptions
	var from []string
	command := &cobra.Command{
		Use:   "repair",
		Short: "Make a damaged site whole again",
		Long: `Restore each missing or damaged file from its script copy, the git branch's history or another site, and
rebuild a lost manifest. Where there is no copy, keep all that is intact, mark the loss as unknown, and list it.`,
		Example: `  testlore repair --dry-run
  testlore repair --from s3://bucket/backup`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withSite(a.location(), func(s *repo.Site) error { return a.repair(command.Context(), s, options, from) })
		},
	}
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would be restored or lost, and change nothing")
	command.Flags().StringArrayVar(&from, "from", nil, "also look in this other `site`, such as a backup (repeatable)")
	return command
}

func (a *app) repair(ctx context.Context, s *repo.Site, options repo.RepairOptions, from []string) error {
	for _, location := range from {
		other, err := store.New(location, a.Environ, a.Dir)
		if err != nil {
			return err
		}
		defer other.Close()
		source, err := a.sourceSite(other)
		if err != nil {
			return err
		}
		snapshot, err := source.Read(ctx)
		if err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		defer snapshot.Close()
		options.From = append(options.From, snapshot)
	}
	repaired, err := s.Repair(ctx, options)
	if err != nil {
		return err
	}
	a.printRepair(repaired, options.DryRun)
	return nil
}

func (a *app) printRepair(repaired repo.Repaired, dryRun bool) {
	if len(repaired.Mended)+len(repaired.Lost) == 0 {
		fmt.Fprintln(a.Stdout, "Nothing needs repair.")
		return
	}
	for _, line := range repaired.Mended {
		fmt.Fprintln(a.Stdout, table.Either(dryRun, "Would restore ", "Restored ")+oneLine(line))
	}
	for _, line := range repaired.Lost {
		fmt.Fprintln(a.Stdout, table.Either(dryRun, "Would lose ", "Lost ")+oneLine(line))
	}
	switch {
	case dryRun && len(repaired.Lost) > 0:
		a.say("Nothing was changed. If there is a backup, name it with --from.")
	case dryRun:
		a.say("Nothing was changed.")
	case len(repaired.Lost) > 0:
		a.say("The site works again, and shows what was lost as unknown. To bring a run back from its " +
			"result files, use `testlore rm RUN`, then `testlore add --restore PATH`.")
	default:
		a.say("The site is whole again. Nothing was lost.")
	}
}
