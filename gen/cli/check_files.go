package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

func (c *checking) checkFiles(ctx context.Context, paths []string) error {
	// These flags choose nothing here. They describe the files.
	for filter, option := range map[*string]*string{
		&c.filter.Stream: &c.options.Stream, &c.filter.Branch: &c.options.Branch, &c.filter.Commit: &c.options.Commit,
		&c.filter.Project: &c.options.Project, &c.filter.Job: &c.options.Job,
	} {
		*option = *filter
		*filter = ""
	}
	if err := c.prepare(); err != nil {
		return err
	}
	ci, _ := ingest.DetectCI(c.Environ)
	return c.withSite(c.location(), func(site *repo.Site) error {
		files, err := c.openInput(paths, c.options, site.Store)
		if err != nil {
			return err
		}
		defer files.Close()
		isClosed := func(err error) bool { return ci.Fork || errors.Is(err, seal.ErrNoKey) }
		err = c.judgeFiles(ctx, site, files, isClosed, c.conclude)
		return cmp.Or(c.out.Flush(), err)
	})
}

// judgeFiles judges every run in some files against a site, and writes nothing to it. If the site
// cannot be read, for a cause that isClosed accepts, they are judged against no history.
func (c *checking) judgeFiles(
	ctx context.Context, site *repo.Site, files *ingest.Import, isClosed func(error) bool, use func(*verdict) error,
) error {
	var notices []string
	snapshot, runs, err := site.Preview(ctx, files.Records())
	if err != nil && isClosed(err) {
		notices = append(notices, "The history could not be read, so every failure counts as new.")
		c.say("testlore: %s", err)
		snapshot, runs, err = (&repo.Site{Store: store.NewMemory()}).Preview(ctx, files.Records())
	}
	if err != nil {
		return err
	}
	defer snapshot.Close()
	report := files.Report()
	c.sayReport(report)
	c.linkTo(site, snapshot.History)
	if len(notices) == 0 {
		c.sayNewStreams(site, snapshot.AllRuns, runs)
	}

	// A shard's job answers for that shard alone. Several shards are a pipeline, which needs them all.
	scopes := wholeRuns(runs, triage.JobErrors{})
	for i := range scopes {
		if isOneShard(scopes[i].Run) && !c.judgesPipeline() {
			scopes[i].Chooses = func(*model.Job) bool { return true }
		}
		c.unpublished = append(c.unpublished, query.RunRoute(scopes[i].Run.ID))
	}
	if c.options.Execution != nil {
		scopes = scopesOf(runs, report.Executed, triage.JobErrors{})
	}
	v, err := c.judge(ctx, c.selectAll(snapshot.History), scopes)
	if err != nil {
		return err
	}
	v.notices = notices
	v.reasons = append(v.reasons, unreadReasons(report, runs)...)
	return use(v)
}

func isOneShard(run *model.Run) bool {
	return !slices.ContainsFunc(run.Jobs, func(job model.Job) bool { return job.Shard != run.Jobs[0].Shard })
}

// unreadReasons name the unreadable files, unless the runs' jobs account for them all.
func unreadReasons(report ingest.Report, runs []*model.Run) (reasons []string) {
	accounted := 0
	for _, run := range runs {
		for i := range run.Jobs {
			accounted += len(run.Jobs[i].Unread)
		}
	}
	if accounted >= len(report.Broken) {
		return nil
	}
	for _, err := range report.Broken {
		reasons = append(reasons, fmt.Sprintf("Could not read %s.", table.FirstLine(err.Error())))
	}
	return reasons
}

func (c *checking) sayNewStreams(site *repo.Site, all, judged []*model.Run) {
	known := map[string]bool{}
	for _, run := range all {
		known[run.Stream] = known[run.Stream] || !slices.Contains(judged, run)
	}
	for _, run := range judged {
		if !known[run.Stream] {
			c.say("%s has no runs of stream %q, so every failure counts as new.", site.Store, run.Stream)
			known[run.Stream] = true
		}
	}
}
