package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/post"
)

func (a *app) commentCommand() *cobra.Command {
	c := &checking{reading: &reading{app: a, format: asMarkdown}}
	command := &cobra.Command{
		Use:   "comment",
		Short: "Keep one comment on the GitHub pull request",
		Long: `Write what failed in the pull request's newest commit, by cause, into one comment. Every job may call it:
each updates the comment with all the results so far. It needs $GITHUB_TOKEN, with the right to write to pull
requests. Outside a pull request it does nothing.`,
		Example: `  testlore comment`,
		Args:    arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error { return c.comment(command.Context()) },
	}
	command.Flags().StringVar(&c.reportURL, "report-url", "", "where the report is published, for links")
	return command
}

func (c *checking) comment(ctx context.Context) error {
	ci, _ := ingest.DetectCI(c.Environ)
	pull := &post.PullRequest{
		API:        cmp.Or(c.getenv("GITHUB_API_URL"), "https://api.github.com"),
		Token:      cmp.Or(c.getenv("GITHUB_TOKEN"), c.getenv("GH_TOKEN")),
		Repository: c.getenv("GITHUB_REPOSITORY"), Number: ci.Git.PullRequest,
	}
	switch {
	case pull.Repository == "" || pull.Number == "":
		c.say("This is no GitHub pull request's job, so there is nothing to comment on.")
		return nil
	case pull.Token == "":
		return errors.New("set GITHUB_TOKEN, as in `env: {GITHUB_TOKEN: ${{ github.token }}}`")
	}
	err := c.read(ctx, func(s *query.Selection) error {
		runs := runsOfPullRequest(s.Runs, &ci.Git)
		if len(runs) == 0 {
			return errors.New("the history has no run of this pull request; add its results first")
		}
		// Errors that the site withholds are for a private repository's readers only.
		var jobErrors triage.JobErrors
		if ci.Private {
			jobErrors = c.recallErrors()
		}
		v, err := c.judge(ctx, s, wholeRuns(runs, jobErrors))
		if err != nil {
			return err
		}
		countsOnly := s.History.Encrypted() && !ci.Private
		return pull.KeepComment(ctx, c.commentText(v.checks, countsOnly), s.History.UpdatedAt)
	})
	switch {
	case err != nil && ci.Fork:
		c.say("No comment was made, as is usual for a fork: %s.", err)
		return nil
	case err == nil:
		c.say("The comment on pull request %s is up to date.", pull.Number)
	}
	return err
}

// runsOfPullRequest gives each stream's last run of the newest commit, which may be later than the caller's.
func runsOfPullRequest(all []*model.Run, pull *model.Git) (runs []*model.Run) {
	all = slices.DeleteFunc(slices.Clone(all), func(run *model.Run) bool {
		return run.PullRequest != pull.PullRequest || run.Repository != pull.Repository
	})
	var head *model.Run
	for i, run := range all {
		isRerun := slices.ContainsFunc(all[:i], func(earlier *model.Run) bool { return !earlier.OtherCommit(&run.Git) })
		if !isRerun {
			head = run
		}
	}
	for _, stream := range query.Streams(all) {
		stream = slices.DeleteFunc(stream, func(run *model.Run) bool { return run.OtherCommit(&head.Git) })
		runs = append(runs, query.Newest(stream, 1)...)
	}
	return runs
}
