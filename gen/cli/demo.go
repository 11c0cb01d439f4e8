package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/codeowners"
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/sample"
)

const demoSite = "testlore-demo"

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Write a sample history to look around in",
		Long: "Make up three months of a web shop's test results, up to today, and add them to ./" + demoSite + "\n" +
			"or to --site. It replaces an earlier demo, and refuses a site that holds real runs.",
		Example: `  testlore demo
  testlore broken --site testlore-demo`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			// TESTLORE_SITE is someone's real history.
			return a.withSite(cmp.Or(a.site, demoSite), func(s *repo.Site) error { return a.demo(command.Context(), s) })
		},
	}
}

func (a *app) demo(ctx context.Context, s *repo.Site) error {
	_, err := s.Remove(ctx, repo.Removal{Now: true, Choose: func(h *history.History) ([]*model.Run, error) {
		if slices.ContainsFunc(h.AllRuns, func(r *model.Run) bool { return r.Repository != sample.DemoRepository }) {
			return nil, fmt.Errorf("%s holds real runs; give the demo another folder with --site", s.Store)
		}
		return h.AllRuns, nil
	}})
	if err != nil && !errors.Is(err, repo.ErrNoHistory) {
		return err
	}
	folder, err := os.MkdirTemp("", "testlore-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := sample.WriteDemo(folder, time.Now()); err != nil {
		return err
	}
	// The made-up runs must not take on this machine's CI or git context.
	apart := &app{Env: Env{Stdout: a.Stdout, Stderr: a.Stderr, Dir: folder}}
	add := &adding{app: apart, title: sample.DemoTitle, restore: true}
	closeAll, err := add.open(ctx, s.Store, []string{folder})
	defer closeAll()
	if err != nil {
		return err
	}
	input := add.input()
	input.Records = sample.WithDemoPaths(sample.WithDemoEvidence(input.Records, time.Now()))
	input.Owners = func(*model.Run, []*model.Run, string) ([]codeowners.Rule, bool) {
		return codeowners.Parse(sample.DemoCodeOwners, codeowners.GitHub), true
	}
	added, err := s.Add(ctx, input)
	if err != nil {
		return err
	}
	if err := setDemoRules(ctx, s); err != nil {
		return err
	}
	add.saySummary(add.files.Report(), added)
	a.sayWhere(s.Store, added.History.Manifest)
	a.say("or ask here: testlore broken --site %s", query.ShellQuote(cmp.Or(a.site, demoSite)))
	return nil
}

// setDemoRules leaves a note on the flakiest test, and quarantines the next.
func setDemoRules(ctx context.Context, s *repo.Site) error {
	site, err := s.Read(ctx)
	if err != nil {
		return err
	}
	defer site.Close()
	now := time.Now()
	selection := query.Select(site.History, query.Filter{}, now.UnixMilli())
	flakes, err := triage.Open(selection).Flaky(ctx, false)
	if err != nil || len(flakes) < 2 {
		return err
	}
	since := now.AddDate(0, 0, -9)
	return s.Configure(ctx, func(m *history.Manifest) error {
		m.Quarantines = []history.Quarantine{{
			Test: flakes[1].Entry.ID, Reason: "Fails when the sandbox is slow.", Ticket: sample.DemoRepository + "/issues/412",
			Since: since.UnixMilli(), Until: since.Add(usualQuarantine).UnixMilli(), ChangedAt: since.UnixMilli(),
		}}
		m.Notes = []history.Note{{Subject: flakes[0].Entry.ID, Text: "Seen only on busy runners.", At: since.UnixMilli()}}
		return nil
	})
}
