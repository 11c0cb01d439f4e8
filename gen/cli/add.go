package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/codeowners"
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

// adding is one call of add.
type adding struct {
	*app
	options  ingest.Options
	errors   history.ErrorPolicy
	title    string
	restore  bool
	evidence *bool // nil leaves it to the site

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

Formats, recognised by content: JUnit XML, CTRF, Playwright JSON and blob reports, Jest, Vitest, Mocha,
mochawesome, go test -json, TRX, NUnit 2 and 3, xUnit.net, TestNG, RSpec, Robot Framework, Dart and
Flutter, TAP, Cucumber, Allure results, histories and published Allure 2 sites, Zen Reporter, FitNesse,
checkmate and SQLite.`,
		Example: `  testlore add test-results/
  go test -json ./... | testlore add -
  testlore add junit.xml --shard 2/4 --site s3://bucket/tests
  testlore add --each old-builds/*`,
		Args: arguments(1, -1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.withSite(a.location(), func(s *repo.Site) error { return add.run(command.Context(), s, args) })
		},
	}
	add.flags(command)
	a.backfillFlags(command, &add.options)
	exitCodeFlag(command, &add.options, "the runner's exit code; if it failed and wrote nothing, that is stored too")
	command.Flags().BoolVar(&add.restore, "restore", false,
		"let removed runs come back, and take no removals from another site")
	return command
}

// flags are those that add and run share.
func (a *adding) flags(command *cobra.Command) {
	inputFlags(command, &a.options)
	a.evidenceFlag(command)
	choiceFlag(command, &a.errors, "errors", "how much error text to store (default: the site's setting, or full)",
		string(history.ErrorsFull), string(history.ErrorsMessage), string(history.ErrorsNone))
	command.Flags().StringVar(&a.title, "title", "", "the site's title (default: the archive's project name)")
}

func (a *adding) run(ctx context.Context, target *repo.Site, paths []string) error {
	_, report, err := a.store(ctx, target, paths)
	if err == nil && len(report.Broken) > 0 {
		return fmt.Errorf("%s could not be read; the rest was added. Add the repaired input to complete the history",
			table.Plural(len(report.Broken), "file"))
	}
	return err
}

// store adds what paths name, and says what it did.
func (a *adding) store(ctx context.Context, target *repo.Site, paths []string) (repo.Added, ingest.Report, error) {
	var report ingest.Report
	var stop func()
	a.options.Progress, stop = a.progress()
	defer stop()
	closeAll, err := a.open(ctx, target.Store, paths)
	defer closeAll()
	if err != nil {
		return repo.Added{}, report, err
	}
	added, err := target.Add(ctx, a.input())
	stop()
	if err != nil {
		return added, report, err
	}
	if a.files != nil {
		report = a.files.Report()
	}
	if a.errors != "" || added.History.ErrorPolicy() != history.ErrorsFull {
		a.keepErrors(report)
	}
	a.sayReport(report)
	a.saySummary(report, added)
	a.suggestMask(ctx, added)
	a.sayWhere(target.Store, added.History.Manifest)
	return added, report, nil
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
		stores = append(stores, remote)
		closers = append(closers, remote.Close)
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
		source, err := a.sourceSite(s)
		if err != nil {
			return closeAll, err
		}
		snapshot, err := source.Read(ctx)
		if err != nil {
			return closeAll, err
		}
		a.sites = append(a.sites, snapshot)
		closers = append(closers, snapshot.Close)
	}
	return closeAll, nil
}

// input is what the open files and sites add.
func (a *adding) input() repo.Input {
	ci, _ := ingest.DetectCI(a.Environ)
	input := repo.Input{Title: a.title, Restore: a.restore, Errors: a.errors, Private: ci.Private, Evidence: a.evidence}
	for _, other := range a.sites {
		input.Sources = append(input.Sources, other.History)
	}
	if a.files != nil {
		input.Records = a.files.Records()
		input.Owners = a.ownerRules
		input.SourceTitle = func() string { return a.files.Report().Title }
	}
	return input
}

// ownerRules takes none from a pull request, which could give its tests to anyone.
func (a *adding) ownerRules(run *model.Run, stream []*model.Run, mainBranch string) ([]codeowners.Rule, bool) {
	if run.PullRequest != "" || !detect.FindMainLine(stream, mainBranch).Holds(run.Branch) {
		return nil, false
	}
	return a.files.OwnerRules(&run.Git)
}

func (a *adding) saySummary(report ingest.Report, added repo.Added) {
	if report.Files > 0 {
		passedOver := ""
		if report.PassedOver > 0 {
			passedOver = " and passed over " + table.Plural(report.PassedOver, "other file")
		}
		a.say("Read %s (%s)%s.", table.Plural(report.Files, "file"), strings.Join(report.Formats, ", "), passedOver)
	}
	run := added.Last
	switch {
	case run != nil && added.New+added.Updated == 1 && added.Unchanged+added.Blocked == 0:
		a.say("%s run %s: %s.", table.Either(added.New == 1, "Added", "Updated"), run.ID, query.CountWords(run.Counts))
		missing := model.MissingShards(run.Jobs)
		if len(missing) > 0 {
			a.say("It is partial: it waits for %s.", table.Plural(len(missing), "more shard"))
		}
	case added.Updated > 0:
		a.say(
			"Added %s and updated %s, with %s.",
			table.Plural(added.New, "run"),
			table.FormatCount(added.Updated),
			table.Plural(added.Results, "result"),
		)
	case added.New > 0:
		a.say("Added %s with %s.", table.Plural(added.New, "run"), table.Plural(added.Results, "result"))
	case added.Evidence.Bytes == 0:
		a.say("Nothing new.")
	}
	if added.Unchanged > 0 {
		a.say("Already in the history: %s.", table.Plural(added.Unchanged, "run"))
	}
	if added.Blocked > 0 {
		a.say("Left out: %s removed earlier; --restore brings removed runs back.", table.Plural(added.Blocked, "run"))
	}
	if added.RemovedElsewhere > 0 {
		a.say("Removed %s that the other site had removed.", table.Plural(added.RemovedElsewhere, "run"))
	}
	a.sayErrorPolicy(added.History.Manifest)
	a.sayEvidence(added)
	if added.Pruned > 0 {
		policy := query.PolicyWords(added.History.Retention)
		a.say("Removed %s by the site's policy: %s.", table.Plural(added.Pruned, "run"), policy)
	}
	size := table.FormatBytes(added.History.Bytes())
	a.say("The history has %s in %s.", table.Plural(len(added.History.AllRuns), "run"), size)
}

func (a *app) sayWhere(s store.Store, m *history.Manifest) {
	published := cmp.Or(a.getenv("TESTLORE_REPORT_URL"), m.Settings.ReportURL)
	switch {
	case s.Kind() == store.KindFolder:
		page := filepath.ToSlash(filepath.Join(a.path(s.String()), "index.html"))
		a.say("Open %s", &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(page, "/")})
	case query.IsWebAddress(published):
		a.say("Open %s", published)
	default:
		a.say("Published to %s. Open index.html where it is served.", s)
	}
}

// sayErrorPolicy is for a policy that the caller did not ask for, and may not know of.
func (a *adding) sayErrorPolicy(m *history.Manifest) {
	switch {
	case a.errors != "":
	case m.WithholdsForPrivacy():
		a.say("The repository is private, but Pages is usually public, so no error text is stored. " +
			"To store it, encrypt the site (`testlore encrypt`), or run `testlore config errors full`.")
	case m.ErrorPolicy() != history.ErrorsFull:
		a.say("The site's errors setting is %s, so some error text is not stored.", m.ErrorPolicy())
	}
}
