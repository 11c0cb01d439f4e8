package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/repo"
)

// The output formats.
const (
	asTable    = "table"
	asJSON     = "json"
	asCSV      = "csv"
	asMarkdown = "markdown"
)

// reading is the flags and the output of a command that reads the history.
type reading struct {
	*app
	filter      query.Filter
	arrangement table.Arrangement
	format      string
	limit       int
	reportURL   string
	unpublished []string // the routes of runs that the report lacks
	out         *bufio.Writer
}

// answer prints what a command has to say of the filtered history.
type answer = func(ctx context.Context, r *reading, s *query.Selection, args []string) error

// tableOf makes the one table of a command that lists.
type tableOf = func(context.Context, *reading, *query.Selection) (*table.Table, error)

// readCommand gives a command the filter and output flags, and runs it on the filtered history.
func (a *app) readCommand(command *cobra.Command, run answer) *cobra.Command {
	r := a.readingFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		return r.read(command.Context(), func(s *query.Selection) error { return run(command.Context(), r, s, args) })
	}
	return command
}

// listCommand is a readCommand that prints one table.
func (a *app) listCommand(command *cobra.Command, build tableOf) *cobra.Command {
	command.Args = arguments(0, 0)
	command.ValidArgsFunction = cobra.NoFileCompletions
	return a.readCommand(command, func(ctx context.Context, r *reading, s *query.Selection, _ []string) error {
		t, err := build(ctx, r, s)
		if err != nil {
			return err
		}
		return r.printList(t)
	})
}

func (a *app) readingFlags(command *cobra.Command) *reading {
	r := &reading{app: a, format: asTable}
	filterFlags(command, &r.filter)
	flags := command.Flags()
	flags.StringVar(&r.arrangement.Search, "search", "", "only rows that have all these words")
	flags.StringVar(&r.arrangement.Status, "status", "", "only rows with this status, such as failed")
	flags.StringVar(&r.arrangement.Sort, "sort", "", "order by this `key` of the JSON; -key puts the largest first")
	r.outputFlags(command)
	return r
}

func (r *reading) outputFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.IntVarP(&r.limit, "limit", "n", -1,
		"at most this many rows; 0 for all (default: all, but a screenful in a terminal)")
	flags.Lookup("limit").DefValue = "0"
	choiceFlag(command, &r.format, "format", "the output", asTable, asJSON, asCSV, asMarkdown)
	flags.StringVar(&r.reportURL, "report-url", "",
		"where the report is published, for links in Markdown (default $TESTLORE_REPORT_URL)")
}

func (r *reading) prepare() error {
	r.filter.Zone = cmp.Or(r.filter.Zone, r.localZone())
	r.arrangement.Zone = r.filter.Zone
	r.reportURL = cmp.Or(r.reportURL, r.getenv("TESTLORE_REPORT_URL"))
	if r.reportURL != "" && !query.IsWebAddress(r.reportURL) {
		return errors.New("--report-url must begin with https:// or http://")
	}
	if r.limit < -1 {
		return errors.New("-n takes a number of rows, or 0 for all")
	}
	r.out = bufio.NewWriterSize(r.Stdout, 64<<10)
	return checkFilter(r.filter)
}

func (r *reading) read(ctx context.Context, use func(*query.Selection) error) error {
	if err := r.prepare(); err != nil {
		return err
	}
	return r.withSite(r.location(), func(s *repo.Site) error {
		snapshot, err := s.Read(ctx)
		if err != nil {
			return err
		}
		defer snapshot.Close()
		r.linkTo(s, snapshot.History)
		r.warnOfUnknownValues(snapshot.History)
		err = use(query.Select(snapshot.History, r.filter, time.Now().UnixMilli()))
		var damage *history.DamageError
		if errors.As(err, &damage) {
			return fmt.Errorf("%s: %w", s.Store, err)
		}
		return cmp.Or(r.out.Flush(), err)
	})
}

// linkTo lets links lead to where a site says that it is published, unless the caller named a place.
func (r *reading) linkTo(site *repo.Site, h *history.History) {
	r.reportURL = cmp.Or(r.reportURL, h.Settings.ReportURL)
	if r.reportURL == "" && query.IsWebAddress(site.Store.String()) {
		r.reportURL = site.Store.String()
	}
}

// warnOfUnknownValues lists the valid values when a filter names one that the history lacks.
func (r *reading) warnOfUnknownValues(h *history.History) {
	for _, attribute := range query.Attributes {
		wanted := *attribute.Field(&r.filter)
		if wanted == "" || attribute.Choices == nil {
			continue
		}
		known := attribute.Choices(h)
		found := slices.ContainsFunc(known, func(choice string) bool { return attribute.Matches(choice, wanted) })
		if !found && !attribute.MayLack(known) {
			known = slices.DeleteFunc(slices.Clone(known), func(s string) bool { return s == "" })
			listed := cmp.Or(table.FirstLine(strings.Join(known, ", ")), "none")
			r.say("There is no %s %q. The history has: %s.", attribute.Name, wanted, listed)
		}
	}
}

// note is a remark on the output. It is part of a Markdown document, and otherwise not data.
func (r *reading) note(format string, arguments ...any) {
	if r.format == asMarkdown {
		r.paragraph(fmt.Sprintf(format, arguments...))
		return
	}
	_ = r.out.Flush() // an error stays for the last flush
	r.say(format, arguments...)
}

// completeRuns offers run ids to the shell.
func (a *app) completeRuns(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	ids := []string{"latest"}
	_ = a.withSite(a.location(), func(s *repo.Site) error { // no site, no offers
		snapshot, err := s.Read(command.Context())
		if err != nil {
			return err
		}
		for _, run := range slices.Backward(snapshot.AllRuns) {
			if strings.HasPrefix(run.ID, prefix) && len(ids) <= 50 {
				ids = append(ids, oneLine(run.ID))
			}
		}
		return snapshot.Close()
	})
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
