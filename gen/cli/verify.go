package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/repo"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check the site's hashes, references and totals",
		Long: `Check every file against its hash, and the references and totals between them. It names any damage,
exits with 2 if there is some, and changes nothing.`,
		Example: `  testlore verify`,
		Args:    arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withSite(a.location(), func(s *repo.Site) error { return a.verify(command.Context(), s) })
		},
	}
}

func (a *app) verify(ctx context.Context, s *repo.Site) error {
	found, err := s.Verify(ctx)
	for _, damage := range found.Damage {
		a.say("%s", damage)
	}
	if found.Unconverted > 0 {
		a.say("The site has %s that its key does not protect. `testlore encrypt` deletes them.",
			table.Plural(found.Unconverted, "file"))
	}
	switch {
	case err != nil:
		return err
	case len(found.Damage) > 0:
		return fmt.Errorf("%s has %s; `testlore repair --dry-run` says what can be restored",
			s.Store, table.Plural(len(found.Damage), "fault"))
	}
	fmt.Fprintf(a.Stdout, "The history is whole: %s and %s in %s, %s.\n", table.Plural(found.Runs, "run"),
		table.Plural(found.Results, "result"), table.Plural(found.Files, "file"), table.FormatBytes(found.Bytes))
	return nil
}
