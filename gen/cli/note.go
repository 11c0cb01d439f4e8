package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/redact"
	"github.com/testlore/testlore/gen/repo"
)

func (a *app) noteCommand() *cobra.Command {
	r := &reading{app: a, format: asTable}
	var note history.Note
	var undo bool
	command := &cobra.Command{
		Use:   "note TEST TEXT",
		Short: "Tie a remark or a ticket to a test or an error",
		Long: "Tie a remark to a test, or to an error by its id in `testlore errors`. Pages and summaries show it\n" +
			"beside each failure.\n\n" + testHelp,
		Example: `  testlore note 3f2a9c1e "the sandbox is down until Monday" --ticket https://example.com/issues/7
  testlore note --undo 3f2a9c1e`,
		Args: arguments(1, 2), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			note.Text = a.remark(strings.Join(args[1:], ""))
			if undo != (note.Text == "") {
				return errors.New("give a test and a text, or --undo and a test")
			}
			return r.storeNote(command.Context(), args[0], note)
		},
	}
	ticketFlag(command, &note.Ticket)
	command.Flags().BoolVar(&undo, "undo", false, "take back the notes on the test or error")
	command.Flags().StringVar(&r.filter.Project, "project", "", "look for the name among the tests of this project")
	return command
}

func (r *reading) storeNote(ctx context.Context, name string, note history.Note) error {
	var subject string
	err := r.read(ctx, func(s *query.Selection) (err error) {
		note.At = s.Now
		note.Subject, subject, err = findSubject(ctx, s, name)
		return err
	})
	if err != nil {
		return err
	}
	if err := r.editRules(ctx, func(m *history.Manifest) { m.AddNote(note) }); err != nil {
		return err
	}
	r.say("%s %s.", table.Either(note.Text == "", "Took back the notes on", "Noted on"), subject)
	return nil
}

// findSubject gives the id and the name of a test, or else of an error.
func findSubject(ctx context.Context, s *query.Selection, name string) (id, subject string, err error) {
	_, test, notFound := s.FindTest(ctx, name)
	if notFound == nil {
		return test.ID, test.FullName(), nil
	}
	group, _, err := triage.ErrorResults(ctx, triage.Open(s).Selection, name)
	if err != nil || group == nil {
		return "", "", cmp.Or(err, notFound)
	}
	return group.ID(), "the error " + table.Gist(group.Signature), nil
}

func ticketFlag(command *cobra.Command, into *string) {
	parsedFlag(command, into, "ticket", "URL", "the address of a ticket", func(address string) (string, error) {
		if !query.IsWebAddress(address) {
			return "", errors.New("give an address that begins with https:// or http://")
		}
		return address, ingest.CheckLink(address)
	})
}

// remark makes a user's text fit to store: one short line, with secrets masked.
func (a *app) remark(text string) string {
	const mostBytes = 1 << 10
	line := strings.Join(strings.Fields(redact.Plain(text)), " ")
	return redact.Cut(redact.NewSecrets(a.Environ).Mask(line), mostBytes)
}

// editRules changes the rules of a site that exists.
func (a *app) editRules(ctx context.Context, edit func(*history.Manifest)) error {
	return a.withSite(a.location(), func(s *repo.Site) error {
		return s.Configure(ctx, func(m *history.Manifest) error {
			edit(m)
			return nil
		})
	})
}
