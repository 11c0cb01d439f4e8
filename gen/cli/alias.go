package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/gen/repo"
)

func (a *app) aliasCommand() *cobra.Command {
	var undo bool
	var filter query.Filter
	command := &cobra.Command{
		Use:   "alias [OLD NEW]",
		Short: "Join the history of a renamed test",
		Long: "Join the history of a renamed test to its new name, past runs and old links included. Without\n" +
			"arguments, list the aliases. `testlore renames` suggests pairs.\n\nEach " + testHelp,
		Example: `  testlore alias
  testlore alias 3f2a9c1e 8b07d5a4
  testlore alias --undo 3f2a9c1e`,
		Args: arguments(0, 2), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			if undo && len(args) == 0 || !undo && len(args) == 1 {
				return errors.New("give the old and the new test, or --undo and the old test")
			}
			return a.withSite(a.location(), func(s *repo.Site) error {
				return a.alias(command.Context(), s, filter, args, undo)
			})
		},
	}
	command.Flags().BoolVar(&undo, "undo", false, "part OLD from the test that it was joined to")
	command.Flags().StringVar(&filter.Project, "project", "", "look for the names among the tests of this project")
	return command
}

func (a *app) alias(ctx context.Context, s *repo.Site, filter query.Filter, names []string, undo bool) error {
	snapshot, err := s.Read(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	// Without its aliases, the history has every test under its own name.
	manifest := *snapshot.Manifest
	manifest.Aliases = nil
	apart := query.Select(&history.History{Manifest: &manifest, Loader: snapshot.Loader}, filter, 0)
	var entries []*history.Entry
	for _, name := range names {
		entry, err := apart.FindEntry(ctx, name)
		if err != nil && undo && len(name) == 16 {
			entry = &history.Entry{ID: name, Title: name} // its runs may all have been pruned
		} else if err != nil {
			return err
		}
		entries = append(entries, entry)
	}
	switch {
	case undo:
		if err = s.Unalias(ctx, entries[0].ID); err == nil {
			a.say("%s has its own history again.", entries[0].FullName())
		}
	case len(entries) == 2:
		if err = s.Alias(ctx, history.Alias{Old: entries[0].ID, New: entries[1].ID}); err == nil {
			a.say(
				"Joined %s\n    to %s\nTo undo it: testlore alias --undo %s",
				entries[0].FullName(),
				entries[1].FullName(),
				entries[0].ID,
			)
		}
	default:
		a.listAliases(ctx, apart, snapshot.Aliases)
	}
	return err
}

func (a *app) listAliases(ctx context.Context, apart *query.Selection, aliases []history.Alias) {
	nameOf := func(id string) string {
		if entry, err := apart.FindEntry(ctx, id); err == nil {
			return id + "  " + oneLine(entry.FullName())
		}
		return id + "  (no runs left)"
	}
	for _, alias := range aliases {
		fmt.Fprintf(a.Stdout, "%s\n  → %s\n", nameOf(alias.Old), nameOf(alias.New))
	}
	if len(aliases) == 0 {
		a.say("No aliases. `testlore renames` suggests some.")
	}
}
