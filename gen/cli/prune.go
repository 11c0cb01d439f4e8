package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/publish"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

// removing is the flags that prune and rm share.
type removing struct {
	*app
	repo.Removal
	purge bool
}

func (a *app) removingFlags(command *cobra.Command) *removing {
	r := &removing{app: a}
	flags := command.Flags()
	flags.BoolVar(&r.DryRun, "dry-run", false, "list the runs and remove nothing")
	flags.BoolVar(&r.Now, "now", false, "delete replaced files at once, as for a leaked secret; open pages may have to reload")
	flags.BoolVar(&r.purge, "purge-branch", false, "also drop the old commits of a git branch that holds only this site (implies --now)")
	return r
}

func (a *app) pruneCommand() *cobra.Command {
	var policy history.Retention
	var all, save, noPolicy bool
	command := &cobra.Command{
		Use:   "prune",
		Short: "Remove old runs, or set a policy that does",
		Long: `Remove the runs that are past either limit. Removed runs do not come back when their files are added
again. Without a limit, apply the stored policy, if any, and delete the files that are due.`,
		Example: `  testlore prune --days 30 --dry-run
  testlore prune --keep 500 --save
  testlore prune --all --branch old-feature`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := command.Flags()
	countFlag(command, &policy.Days, "days", "remove runs older than N days")
	countFlag(command, &policy.Keep, "keep", "keep only the newest N runs of each stream and branch")
	flags.BoolVar(&all, "all", false, "remove all runs")
	flags.StringVar(&policy.Branch, "branch", "", "only on this branch")
	flags.StringVar(&policy.Stream, "stream", "", "only in this stream")
	flags.BoolVar(&save, "save", false, "store the limits in the site, and apply them after each add")
	flags.BoolVar(&noPolicy, "no-policy", false, "clear the stored policy")
	r := a.removingFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		limited := policy.Days+policy.Keep > 0
		switch {
		case all && (limited || save):
			return errors.New("--all goes without --days, --keep and --save")
		case save && (!limited || noPolicy):
			return errors.New("--save needs --days or --keep, and goes without --no-policy")
		case !all && !limited && policy != history.Retention{}:
			return errors.New("say which runs to remove there: --days N, --keep N or --all")
		}
		if r.SetPolicy = save || noPolicy; save {
			r.Policy = &policy
		}
		return a.withSite(a.location(), func(s *repo.Site) error {
			r.Choose = func(h *history.History) ([]*model.Run, error) {
				switch {
				case all || limited:
					return s.Expired(h.AllRuns, policy), nil
				case h.Retention != nil && !noPolicy:
					return s.Expired(h.AllRuns, *h.Retention), nil
				}
				return nil, nil
			}
			return r.remove(command.Context(), s)
		})
	}
	return command
}

func (a *app) rmCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rm RUN...",
		Short: "Remove runs",
		Long:  "Remove runs. They do not come back when their files are added again, unless with `add --restore`.\n\n" + runHelp,
		Example: `  testlore rm latest --dry-run
  testlore rm latest~3 --now`,
		Args: arguments(1, -1), ValidArgsFunction: a.completeRuns,
	}
	r := a.removingFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		r.Choose = func(h *history.History) (runs []*model.Run, err error) {
			all := query.Select(h, query.Filter{}, time.Now().UnixMilli())
			for i, name := range args {
				run, err := all.FindRun(name)
				if err != nil {
					return nil, err
				}
				// If another writer comes first, "latest" must still mean this run.
				args[i], runs = run.ID, append(runs, run)
			}
			return runs, nil
		}
		return a.withSite(a.location(), func(s *repo.Site) error { return r.remove(command.Context(), s) })
	}
	return command
}

func (r *removing) remove(ctx context.Context, s *repo.Site) error {
	purger, canPurge := s.Store.(store.Purger)
	if r.purge && !canPurge {
		return errors.New("--purge-branch is for a site on a git branch; --now is enough here")
	}
	r.Now = r.Now || r.purge
	removed, err := s.Remove(ctx, r.Removal)
	if err != nil {
		return err
	}
	if r.DryRun {
		for _, run := range removed.Runs {
			fmt.Fprintln(r.Stdout, oneLine(run.ID+"  "+table.FormatTime(run.StartedAt, r.localZone())+"  "+run.Stream+"  "+run.Branch))
		}
		r.say("Would remove %s and keep %s.", table.Plural(len(removed.Runs), "run"), table.FormatCount(removed.Left))
		return nil
	}
	r.say("Removed %s and kept %s. Deleted %s.", table.Plural(len(removed.Runs), "run"), table.FormatCount(removed.Left), table.Plural(removed.Deleted, "replaced file"))
	if r.SetPolicy {
		r.say("Policy: %s.", query.PolicyWords(removed.Policy))
	}
	if removed.DiskWasFull {
		r.say("The disk was full, so replaced files were deleted at once. Open pages may have to reload.")
	} else if len(removed.Runs) > 0 && !r.Now {
		r.say("Their files stay for pages that are open, until the first add or prune after %.0f minutes. `testlore prune --now` deletes them at once.", repo.Grace.Minutes())
	}
	switch {
	case r.purge:
		return r.purgeBranch(ctx, purger)
	case canPurge && r.Now:
		r.say("The branch's old commits still hold the files. `testlore prune --purge-branch` drops them.")
	}
	return nil
}

func (a *app) purgeBranch(ctx context.Context, branch store.Purger) error {
	if err := branch.Purge(ctx, publish.Owns); err != nil {
		return err
	}
	a.say("The branch is one commit now. Existing clones and forks, and the host's caches, may still hold the old ones.")
	return nil
}
