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
	flags.BoolVar(&r.Now, "now", false,
		"delete replaced files at once, as for a leaked secret; open pages may have to reload")
	flags.BoolVar(&r.purge, "purge-branch", false,
		"also drop the old commits of a git branch that holds only this site (implies --now)")
	return r
}

// pruning is one call of prune.
type pruning struct {
	*removing
	policy              history.Retention
	all, save, noPolicy bool
}

func (a *app) pruneCommand() *cobra.Command {
	p := &pruning{}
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
	countFlag(command, &p.policy.Days, "days", "remove runs older than N days")
	countFlag(command, &p.policy.Keep, "keep", "keep only the newest N runs of each stream and branch")
	flags.BoolVar(&p.all, "all", false, "remove all runs")
	flags.StringVar(&p.policy.Branch, "branch", "", "only on this branch")
	flags.StringVar(&p.policy.Stream, "stream", "", "only in this stream")
	flags.BoolVar(&p.save, "save", false, "store the limits in the site, and apply them after each add")
	flags.BoolVar(&p.noPolicy, "no-policy", false, "clear the stored policy")
	p.removing = a.removingFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := p.checkFlags(); err != nil {
			return err
		}
		return a.withSite(a.location(), func(s *repo.Site) error { return p.prune(command.Context(), s) })
	}
	return command
}

func (p *pruning) hasLimit() bool { return p.policy.Days > 0 || p.policy.Keep > 0 }

func (p *pruning) checkFlags() error {
	choosesRuns := p.all || p.hasLimit()
	hasScope := p.policy.Stream != "" || p.policy.Branch != ""
	switch {
	case p.all && p.hasLimit(), p.all && p.save:
		return errors.New("--all goes without --days, --keep and --save")
	case p.save && !p.hasLimit(), p.save && p.noPolicy:
		return errors.New("--save needs --days or --keep, and goes without --no-policy")
	case hasScope && !choosesRuns:
		return errors.New("say which runs to remove there: --days N, --keep N or --all")
	}
	return nil
}

func (p *pruning) prune(ctx context.Context, s *repo.Site) error {
	p.SetPolicy = p.save || p.noPolicy
	if p.save {
		p.Policy = &p.policy
	}
	p.Choose = func(h *history.History) ([]*model.Run, error) {
		switch {
		case p.all || p.hasLimit():
			return s.Expired(h.AllRuns, p.policy), nil
		case h.Retention != nil && !p.noPolicy:
			return s.Expired(h.AllRuns, *h.Retention), nil
		}
		return nil, nil
	}
	return p.remove(ctx, s)
}

func (a *app) rmCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rm RUN...",
		Short: "Remove runs",
		Long: "Remove runs. They do not come back when their files are added again, unless with `add --restore`." +
			"\n\n" + runHelp,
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
				args[i] = run.ID
				runs = append(runs, run)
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
		r.list(removed)
		return nil
	}
	r.sayRemoved(removed)
	switch {
	case r.purge:
		return r.purgeBranch(ctx, purger)
	case canPurge && r.Now:
		r.say("The branch's old commits still hold the files. `testlore prune --purge-branch` drops them.")
	}
	return nil
}

func (r *removing) list(removed repo.Removed) {
	for _, run := range removed.Runs {
		started := table.FormatTime(run.StartedAt, r.localZone())
		fmt.Fprintln(r.Stdout, oneLine(run.ID+"  "+started+"  "+run.Stream+"  "+run.Branch))
	}
	r.say("Would remove %s and keep %s.", table.Plural(len(removed.Runs), "run"), table.FormatCount(removed.Left))
}

func (r *removing) sayRemoved(removed repo.Removed) {
	r.say("Removed %s and kept %s. Deleted %s.", table.Plural(len(removed.Runs), "run"),
		table.FormatCount(removed.Left), table.Plural(removed.Deleted, "replaced file"))
	if r.SetPolicy {
		r.say("Policy: %s.", query.PolicyWords(removed.Policy))
	}
	switch {
	case removed.DiskWasFull:
		r.say("The disk was full, so replaced files were deleted at once. Open pages may have to reload.")
	case len(removed.Runs) > 0 && !r.Now:
		r.say("Their files stay for pages that are open, until the first add or prune after %.0f minutes. "+
			"`testlore prune --now` deletes them at once.", repo.Grace.Minutes())
	}
}

func (a *app) purgeBranch(ctx context.Context, branch store.Purger) error {
	if err := branch.Purge(ctx, publish.Owns); err != nil {
		return err
	}
	a.say("The branch is one commit now. Clones, forks and the host's caches may still hold the old ones.")
	return nil
}
