package cli

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

// adding is one call of add.
type adding struct {
	*app
	options ingest.Options
	title   string
	restore bool

	files *ingest.Import // nil if only remote sites are named
	sites []*repo.Snapshot
}

func (a *app) addCommand() *cobra.Command {
	add := &adding{app: a}
	command := &cobra.Command{
		Use:   "add PATH...",
		Short: "Add test results to the history, and write the site",
		Long: `Add test results to the history, and write the site. PATH is a file, folder, glob, .zip, .gz, - for
standard input, or another site. The files of one call are one run, unless they name their own runs.
Adding the same input again changes nothing.

Formats, recognised by content: JUnit XML, CTRF, Zen Reporter, Playwright JSON, go test -json, TRX,
NUnit 3, Allure results and history, Jest, Vitest, Cucumber, FitNesse, checkmate and SQLite.`,
		Example: `  testlore add test-results/
  go test -json ./... | testlore add -
  testlore add junit.xml --shard 2/4 --site s3://bucket/tests
  testlore add --each old-builds/*`,
		Args: arguments(1, -1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.withSite(a.location(), func(s *repo.Site) error { return add.run(command.Context(), s, args) })
		},
	}
	a.inputFlags(command, &add.options)
	command.Flags().StringVar(&add.title, "title", "", "the site's title (default: the archive's project name)")
	command.Flags().BoolVar(&add.restore, "restore", false, "let runs that were removed come back")
	return command
}

func (a *adding) run(ctx context.Context, target *repo.Site, paths []string) error {
	if ci, ok := ingest.DetectCI(a.Environ); ok && ci.Private && target.Store.Kind() == store.KindGit && a.options.Errors == "" {
		a.options.Errors = ingest.ErrorsNone
		a.say("The repository is private, but Pages is usually public, so no error text is stored. To store it, give --errors full or --errors message.")
	}
	var stop func()
	a.options.Progress, stop = a.progress()
	defer stop()
	closeAll, err := a.open(ctx, target.Store, paths)
	defer closeAll()
	if err != nil {
		return err
	}
	input := repo.Input{Records: a.records(ctx), Title: a.title, SourceTitle: a.sourceTitle, Restore: a.restore}
	for _, other := range a.sites {
		input.Aliases = append(input.Aliases, other.Aliases...)
		joins, err := repo.Joins(ctx, other.History)
		if err != nil {
			return fmt.Errorf("the site to add: %w", err)
		}
		input.Joins = append(input.Joins, joins...)
	}
	added, err := target.Add(ctx, input)
	if stop(); err != nil {
		return err
	}
	var report ingest.Report
	if a.files != nil {
		report = a.files.Report()
	}
	a.sayReport(report)
	a.saySummary(report, added)
	a.sayWhere(target.Store)
	if len(report.Broken) > 0 {
		return fmt.Errorf("%s could not be read; the rest was added. Add the repaired input to complete the history", table.Plural(len(report.Broken), "file"))
	}
	return nil
}

// open sorts the arguments into files and other sites.
func (a *adding) open(ctx context.Context, target store.Store, paths []string) (closeAll func(), err error) {
	var closers []func() error
	closeAll = func() {
		for _, closer := range slices.Backward(closers) {
			_ = closer() // all were only read
		}
	}
	var stores []store.Store
	var local []string
	for _, path := range paths {
		if !strings.Contains(path, "://") && !strings.HasPrefix(path, "git+") {
			local = append(local, path)
			continue
		}
		remote, err := store.New(path, a.Environ, a.Dir)
		if err != nil {
			return closeAll, err
		}
		stores, closers = append(stores, remote), append(closers, remote.Close)
	}
	if len(local) > 0 {
		if a.files, err = a.openInput(local, a.options, target); err != nil {
			return closeAll, err
		}
		closers = append(closers, a.files.Close)
		for _, folder := range a.files.Sites() {
			stores = append(stores, store.FromFS(folder, "the site in "+strings.Join(local, ", ")))
		}
	}
	for _, s := range stores {
		snapshot, err := (&repo.Site{Store: s}).Read(ctx)
		if err != nil {
			return closeAll, err
		}
		a.sites, closers = append(a.sites, snapshot), append(closers, snapshot.Close)
	}
	return closeAll, nil
}

// records gives other sites' runs first, so that new files can complete them.
func (a *adding) records(ctx context.Context) iter.Seq2[*model.Record, error] {
	return func(yield func(*model.Record, error) bool) {
		for _, other := range a.sites {
			for record, err := range repo.Records(ctx, other.History, other.AllRuns, nil) {
				if err != nil {
					err = fmt.Errorf("the site to add: %w", err)
				} else {
					a.options.Errors.Apply(record)
				}
				if !yield(record, err) {
					return
				}
			}
		}
		if a.files != nil {
			a.files.Records()(yield)
		}
	}
}

func (a *adding) sourceTitle() (title string) {
	for _, other := range a.sites {
		title = cmp.Or(title, other.Title)
	}
	if a.files != nil {
		title = cmp.Or(title, a.files.Report().Title)
	}
	return title
}

func (a *adding) saySummary(report ingest.Report, added repo.Added) {
	if report.Files > 0 {
		passedOver := ""
		if report.PassedOver > 0 {
			passedOver = " and passed over " + table.Plural(report.PassedOver, "other file")
		}
		a.say("Read %s (%s)%s.", table.Plural(report.Files, "file"), strings.Join(report.Formats, ", "), passedOver)
	}
	switch run := added.Last; {
	case run != nil && added.New+added.Updated == 1 && added.Unchanged+added.Blocked == 0:
		a.say("%s run %s: %s.", table.Either(added.New == 1, "Added", "Updated"), run.ID, query.CountWords(run.Counts))
		if missing := model.MissingShards(run.Jobs); len(missing) > 0 {
			a.say("It is partial: it waits for %s.", table.Plural(len(missing), "more shard"))
		}
	case added.Updated > 0:
		a.say("Added %s and updated %s, with %s.", table.Plural(added.New, "run"), table.FormatCount(added.Updated), table.Plural(added.Results, "result"))
	case added.New > 0:
		a.say("Added %s with %s.", table.Plural(added.New, "run"), table.Plural(added.Results, "result"))
	default:
		a.say("Nothing new.")
	}
	if added.Unchanged > 0 {
		a.say("Already in the history: %s.", table.Plural(added.Unchanged, "run"))
	}
	if added.Blocked > 0 {
		a.say("Left out: %s removed earlier; --restore brings removed runs back.", table.Plural(added.Blocked, "run"))
	}
	if added.Pruned > 0 {
		a.say("Removed %s by the site's policy: %s.", table.Plural(added.Pruned, "run"), query.PolicyWords(added.History.Retention))
	}
	a.say("The history has %s in %s.", table.Plural(len(added.History.AllRuns), "run"), table.FormatBytes(added.History.Bytes()))
}

func (a *app) sayWhere(s store.Store) {
	switch published := a.getenv("TESTLORE_REPORT_URL"); {
	case s.Kind() == store.KindFolder:
		page := filepath.ToSlash(filepath.Join(a.path(s.String()), "index.html"))
		a.say("Open %s", &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(page, "/")})
	case query.IsWebAddress(published):
		a.say("Open %s", published)
	default:
		a.say("Published to %s. Open index.html where it is served.", s)
	}
}
