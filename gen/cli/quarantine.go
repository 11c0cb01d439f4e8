package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
)

const usualQuarantine = 30 * 24 * time.Hour

// quarantining is one call of quarantine.
type quarantining struct {
	*reading
	reason, ticket string
	until          query.Date
	undo           bool
}

func (a *app) quarantineCommand() *cobra.Command {
	q := &quarantining{}
	command := &cobra.Command{
		Use:   "quarantine [TEST --reason TEXT | --undo TEST]",
		Short: "Let a test fail without failing check",
		Long: `Quarantine a test, at once and on every branch. It still runs and is shown, and its failures do not fail
check. The quarantine ends after 30 days, unless --until says otherwise. Without a test, list the quarantines
and say which tests are ready to release.

` + testHelp,
		Example: `  testlore quarantine
  testlore quarantine 3f2a9c1e --reason "races with the cache" --ticket https://example.com/issues/7
  testlore quarantine --undo 3f2a9c1e`,
		Args: arguments(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error { return q.run(command.Context(), args) },
	}
	command.Flags().StringVar(&q.reason, "reason", "", "why the test may fail")
	ticketFlag(command, &q.ticket)
	parsedFlag(command, &q.until, "until", "date", "the last day of the quarantine (YYYY-MM-DD)", query.ParseDate)
	command.Flags().BoolVar(&q.undo, "undo", false, "release the test")
	q.reading = a.readingFlags(command)
	return command
}

func (q *quarantining) run(ctx context.Context, args []string) error {
	describes := q.reason != "" || q.ticket != "" || q.until != ""
	switch {
	case len(args) == 0 && (describes || q.undo):
		return errors.New("name the test; `testlore flaky` lists some")
	case len(args) == 0:
		return q.read(ctx, func(s *query.Selection) error {
			list, err := triage.Quarantines(ctx, s)
			return cmp.Or(err, q.printList(triage.QuarantineTable(list, s.Now, s.Filter.Zone)))
		})
	case q.undo && describes:
		return errors.New("--undo goes without --reason, --ticket and --until")
	case !q.undo && strings.TrimSpace(q.reason) == "":
		return errors.New("say why with --reason TEXT, for those who will see the test fail")
	}
	var next history.Quarantine
	var test *history.Entry
	err := q.read(ctx, func(s *query.Selection) (err error) {
		next, test, err = q.plan(ctx, s, args[0])
		return err
	})
	if err != nil {
		return err
	}
	if err := q.editRules(ctx, func(m *history.Manifest) { m.SetQuarantine(next) }); err != nil {
		return err
	}
	if q.undo {
		q.say("Released %s. Its failures fail check again.", test.FullName())
		return nil
	}
	q.say("%s\n%s\nTo release it: testlore quarantine --undo %s",
		test.FullName(), triage.QuarantineWords(&next, q.filter.Zone), test.ID)
	return nil
}

// plan gives the test's quarantine as it is to be. Changing one keeps its age.
func (q *quarantining) plan(
	ctx context.Context, s *query.Selection, name string,
) (history.Quarantine, *history.Entry, error) {
	index, test, err := s.FindTest(ctx, name)
	if err != nil {
		return history.Quarantine{}, nil, err
	}
	catalogue, err := s.History.Catalogue(ctx)
	if err != nil {
		return history.Quarantine{}, nil, err
	}
	stored := s.History.QuarantineOf(catalogue, index, s.Now)
	next := *cmp.Or(stored, &history.Quarantine{Test: test.ID, Since: s.Now})
	next.ChangedAt = max(s.Now, next.ChangedAt+1)
	next.Released = q.undo
	switch {
	case q.undo && stored == nil:
		return next, nil, fmt.Errorf("%s is not quarantined; `testlore quarantine` lists those that are", test.FullName())
	case q.undo:
		return next, test, nil
	case test.Title == model.NotLoaded:
		return next, nil, errors.New("that is a file whose tests did not start, which nothing excuses")
	}
	next.Reason = q.remark(q.reason)
	next.Ticket = cmp.Or(q.ticket, next.Ticket)
	next.Until = s.Now + usualQuarantine.Milliseconds()
	if q.until != "" {
		next.Until = q.until.End(q.filter.Zone)
	}
	if next.Until <= s.Now {
		return next, nil, fmt.Errorf("--until %s has passed; give today or a later day", q.until)
	}
	return next, test, nil
}
