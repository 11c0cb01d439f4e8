package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
)

const windowHelp = "\n\nIt looks at each stream's latest runs, or at all the runs in a date range."

// window opens the runs to triage, and tells a reader which they are.
func (r *reading) window(s *query.Selection, byBranch bool) *triage.Window {
	w := triage.Open(s)
	label := w.Scope(byBranch)
	if w.Bounded {
		label += "; a date range looks further back"
	}
	if r.isProse() || w.Bounded {
		r.note("Looking at %s.", label)
	}
	return w
}

func (a *app) flakyCommand() *cobra.Command {
	return a.listCommand(&cobra.Command{
		Use:   "flaky",
		Short: "Rank the flaky tests, with the evidence",
		Long: "Rank the flaky tests by passes on retry, pass and fail on one commit, and flips across runs." +
			windowHelp,
		Example: `  testlore flaky -n 10
  testlore flaky --last 30d --format csv`,
	}, func(ctx context.Context, r *reading, s *query.Selection) (*table.Table, error) {
		w := r.window(s, false)
		flakes, err := w.Flaky(ctx, true)
		return w.FlakyTable(flakes).Table, err
	})
}

func (a *app) causesCommand() *cobra.Command {
	var closed bool
	command := a.readCommand(&cobra.Command{
		Use:   "causes [ID]",
		Short: "List what broke or slowed tests, one row a cause",
		Long: "Group the broken tests by where they began and their error, and the slower ones by where they began,\n" +
			"across streams. With the ID of a cause, list its tests." + windowHelp,
		Example: `  testlore causes
  testlore causes --status slower --format json
  testlore causes --closed --last 30d`,
		Args: arguments(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}, func(ctx context.Context, r *reading, s *query.Selection, args []string) error {
		if len(args) == 1 {
			return r.showCause(ctx, s, args[0])
		}
		w := r.window(s, true)
		causes, err := w.Causes(ctx, triage.CauseQuery{Closed: closed})
		if err != nil {
			return err
		}
		if err := r.noteOutages(ctx, w); err != nil {
			return err
		}
		return r.printList(w.CausesTable(causes))
	})
	command.Flags().BoolVar(&closed, "closed", false, "also list the causes that are over")
	return command
}

func (r *reading) showCause(ctx context.Context, s *query.Selection, id string) error {
	w, cause, err := triage.FindCause(ctx, s, id)
	if err != nil {
		return err
	}
	tests, err := w.CauseTests(ctx, cause)
	if err != nil {
		return err
	}
	if r.isProse() {
		r.title(cause.Status(), cause.Headline(query.SeveralStreams(s.History)), triage.CauseRoute(cause.ID))
		r.facts(cause.Facts(r.filter.Zone))
		if cause.Signature != "" {
			r.heading("Error")
			r.code(cause.Signature)
		}
		r.heading("Tests")
	}
	return r.printList(tests.Table)
}

func (r *reading) noteOutages(ctx context.Context, w *triage.Window) error {
	outages, err := w.Outages(ctx)
	for _, outage := range outages {
		r.note("%s", outage)
	}
	return err
}

// printFindings leads with the causes for people, and gives programs a row for each test.
func (r *reading) printFindings(w *triage.Window, causes []*triage.Cause, tests *triage.Findings) error {
	const mostCauses = 10
	narrowed := r.arrangement.Search != "" || r.arrangement.Status != ""
	if !r.isProse() || narrowed || len(causes) == 0 {
		return r.printList(tests.Table)
	}
	r.heading("Causes")
	if err := r.aside(w.CausesTable(causes[:min(len(causes), mostCauses)])); err != nil {
		return err
	}
	if len(causes) > mostCauses {
		r.paragraph("… and " + table.Plural(len(causes)-mostCauses, "more cause") + ", which testlore causes lists.")
	}
	r.heading("Tests")
	return r.printList(tests.Table)
}

func (a *app) brokenCommand() *cobra.Command {
	var fixed bool
	command := a.readCommand(&cobra.Command{
		Use:   "broken",
		Short: "List what is failing now, and since which commit",
		Long: "List the tests that are failing now on the main line, or on --branch, with the last passing and\n" +
			"first failing commit. Regressions come first, then tests that never passed or are now skipped." + windowHelp,
		Example: `  testlore broken
  testlore broken --status regressed
  testlore broken --fixed --last 30d`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}, func(ctx context.Context, r *reading, s *query.Selection, _ []string) error {
		w := r.window(s, true)
		causes, err := w.Causes(ctx, triage.CauseQuery{Kind: triage.KindBroken, Closed: fixed})
		if err != nil {
			return err
		}
		list := triage.BreakagesOf(causes, triage.OpenStates...)
		if fixed {
			list = triage.RecentlyFixed(causes)
		}
		tests, err := w.BrokenTable(ctx, list, fixed)
		if err != nil {
			return err
		}
		if err := r.noteOutages(ctx, w); err != nil {
			return err
		}
		return r.printFindings(w, triage.CausesOf(list), tests)
	})
	command.Flags().BoolVar(&fixed, "fixed", false, "list the recently fixed tests")
	return command
}

func (a *app) slowerCommand() *cobra.Command {
	var cost string
	command := a.readCommand(&cobra.Command{
		Use:   "slower",
		Short: "List the tests that got slower, and since which commit",
		Long:  "List the tests whose duration rose and stayed up, on the main line or on --branch." + windowHelp,
		Example: `  testlore slower
  testlore slower --cost files -n 10`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}, func(ctx context.Context, r *reading, s *query.Selection, _ []string) error {
		w := r.window(s, cost == "")
		if cost != "" {
			t, err := w.CostTable(ctx, cost == "files")
			if err != nil {
				return err
			}
			return r.printList(t)
		}
		causes, err := w.Causes(ctx, triage.CauseQuery{Kind: triage.KindSlower})
		if err != nil {
			return err
		}
		return r.printFindings(w, causes, w.SlowerTable(triage.SlowdownsOf(causes)))
	})
	choiceFlag(command, &cost, "cost", "list what takes the most time in all", "tests", "files")
	return command
}

func (a *app) errorsCommand() *cobra.Command {
	return a.readCommand(&cobra.Command{
		Use:   "errors [ID]",
		Short: "Group the failures by their error",
		Long: "Group the failures by their error, with numbers, ids, ports and paths masked. With the ID of a\n" +
			"group, list its failures." + windowHelp,
		Example: `  testlore errors --last 7d
  testlore errors --search timeout --format json`,
		Args: arguments(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
	}, func(ctx context.Context, r *reading, s *query.Selection, args []string) error {
		w := r.window(s, false)
		if len(args) == 0 {
			groups, err := triage.Errors(ctx, w.Selection, false)
			if err != nil {
				return err
			}
			return r.printList(triage.ErrorsTable(groups))
		}
		group, results, err := triage.ErrorResults(ctx, w.Selection, args[0])
		if err != nil {
			return err
		}
		if group == nil {
			return fmt.Errorf("no error in these runs has the id %q; `testlore errors` lists them", args[0])
		}
		return r.printList(query.FailuresTable(results).Table)
	})
}

func (a *app) gridCommand() *cobra.Command {
	width := 30
	var offset int
	var green bool
	command := a.listCommand(&cobra.Command{
		Use:   "grid",
		Short: "Show tests by runs, newest run first",
		Long:  "Show tests by runs, newest run first, for the stream with the latest run or for --stream.",
		Example: `  testlore grid --branch main
  testlore grid --runs 100 --all --format csv`,
	}, func(ctx context.Context, _ *reading, s *query.Selection) (*table.Table, error) {
		grid, err := triage.NewGrid(ctx, s, offset, width, green)
		if err != nil {
			return nil, err
		}
		return grid.Table, nil
	})
	countFlag(command, &width, "runs", "how many runs to show (default 30)")
	countFlag(command, &offset, "skip", "leave out this many of the newest runs")
	command.Flags().BoolVar(&green, "all", false, "also show the tests that never failed")
	return command
}

func (a *app) renamesCommand() *cobra.Command {
	return a.listCommand(&cobra.Command{
		Use:   "renames",
		Short: "Suggest tests that were probably renamed",
		Long: "Suggest pairs of a removed and an added test that are probably one test.\n" +
			"Only `testlore alias` joins them." + windowHelp,
		Example: `  testlore renames`,
	}, func(ctx context.Context, r *reading, s *query.Selection) (*table.Table, error) {
		renames, err := r.window(s, true).Renames(ctx)
		return triage.RenamesTable(renames), err
	})
}
