package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/repo"
)

type checking struct {
	*reading
	gate    triage.Gate
	options ingest.Options
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [RUN | PATH...]",
		Short: "Fail a build on new failures; write its summary",
		Long: `Judge a run against the history before it, and label each failure new, already broken or known flaky.
Exit with 1 on any failure or an incomplete run, unless flags allow it.

In CI it judges this pipeline's own runs, and elsewhere the latest run. With PATH it judges result
files without writing anything; --stream, --branch, --commit and --project then describe those files.`,
		Example: `  testlore check
  testlore check --allow-broken --allow-flaky
  testlore check results/ --site https://example.com/tests --format markdown`,
	}
	c := &checking{}
	flags := command.Flags()
	flags.BoolVar(&c.gate.AllowBroken, "allow-broken", false, "tolerate tests that were already failing on the main line")
	flags.BoolVar(&c.gate.AllowFlaky, "allow-flaky", false, "tolerate tests that are known to be flaky")
	parsedFlag(command, &c.gate.MinPassRate, "min-pass-rate", "rate", "require this pass rate, such as 95% or 0.95, in place of no failures", parseRate)
	parsedFlag(command, &c.gate.MaxSlowdown, "max-slowdown", "factor", "fail if a test, or all together, take over this many times the usual, such as 2x", parseFactor)
	flags.StringVar(&c.options.RunID, "run-id", "", "judge the runs that were added with this --run-id")
	identityFlags(command, &c.options)
	c.reading = a.readingFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		if len(args) > 1 || len(args) == 1 && a.namesFiles(args[0]) {
			return c.checkFiles(ctx, args)
		}
		return c.read(ctx, func(s *query.Selection) error {
			runs, err := c.ownRuns(s, args)
			if err != nil {
				return err
			}
			return c.judge(ctx, s, runs)
		})
	}
	return command
}

func parseRate(text string) (float64, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	rate, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	if percent || rate > 1 {
		rate = math.Round(rate*1e6) / 1e8
	}
	if err == nil && rate > 0 && rate <= 1 {
		return rate, nil
	}
	return 0, errors.New("write it as 95% or 0.95")
}

func parseFactor(text string) (float64, error) {
	if factor, err := strconv.ParseFloat(strings.Replace(strings.TrimRight(text, "xX"), ",", ".", 1), 64); err == nil && factor > 1 {
		return factor, nil
	}
	return 0, errors.New("write a factor above 1, such as 2x")
}

func (a *app) namesFiles(argument string) bool {
	_, err := os.Stat(a.path(argument))
	return err == nil || argument == "-" || strings.ContainsAny(argument, `*?/\`) || strings.HasSuffix(argument, ".xml") || strings.HasSuffix(argument, ".json")
}

// ownRuns never falls back on the latest run in CI: that may be a neighbour's.
func (c *checking) ownRuns(s *query.Selection, args []string) ([]*model.Run, error) {
	ci, inCI := ingest.DetectCI(c.Environ)
	key := cmp.Or(c.options.RunID, ci.RunKey)
	if len(args) == 1 || !inCI && key == "" {
		run, err := s.FindRun(append(args, "latest")[0])
		return []*model.Run{run}, err
	}
	runs := runsOfPipeline(s.Runs, key)
	if ci.Own != nil && c.options.RunID == "" { // one pipeline's end started this one
		runs = append(runs, runsOfPipeline(s.Runs, ci.Own.RunKey)...)
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("the history has no run of this pipeline (%s); add its results first, or judge them with `testlore check PATH`", key)
	}
	return runs, nil
}

func runsOfPipeline(runs []*model.Run, key string) []*model.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run *model.Run) bool { return !run.InPipeline(key) })
}

func (c *checking) checkFiles(ctx context.Context, paths []string) error {
	f := &c.filter
	c.options.Stream, c.options.Branch, c.options.Commit, c.options.Project = f.Stream, f.Branch, f.Commit, f.Project
	f.Stream, f.Branch, f.Commit, f.Project = "", "", "", ""
	var run *model.Run
	return c.readWith(func(s *repo.Site) (snapshot *repo.Snapshot, err error) {
		files, err := c.openInput(paths, c.options, s.Store)
		if err != nil {
			return nil, err
		}
		defer files.Close()
		snapshot, runs, err := s.Preview(ctx, files.Records())
		if err != nil {
			return nil, err
		}
		run = runs[len(runs)-1]
		c.sayReport(files.Report())
		if !slices.ContainsFunc(snapshot.AllRuns, func(r *model.Run) bool { return r != run && r.Stream == run.Stream }) {
			c.say("%s has no runs of stream %q, so every failure counts as new.", s.Store, run.Stream)
		}
		// The run is not in the published report, and one shard's job answers for that shard alone.
		c.unpublished, c.gate.OneShard = query.RunRoute(run.ID), len(run.Jobs) == 1
		return snapshot, nil
	}, func(s *query.Selection) error { return c.judge(ctx, s, []*model.Run{run}) })
}

func (c *checking) judge(ctx context.Context, s *query.Selection, runs []*model.Run) error {
	var checks []*triage.Checked
	passed := true
	for _, run := range runs {
		checked, err := triage.Check(ctx, s, run, c.gate)
		if err != nil {
			return err
		}
		checks, passed = append(checks, checked), passed && len(checked.Reasons) == 0
	}
	err := c.print(s, checks, passed)
	if err == nil && !passed {
		return checkFailed
	}
	return err
}

func (c *checking) print(s *query.Selection, checks []*triage.Checked, passed bool) error {
	all := &triage.Judged{}
	reasons := []string{}
	var summaries []query.Summary
	for _, checked := range checks {
		all.Failures, reasons, summaries = append(all.Failures, checked.Failures...), append(reasons, checked.Reasons...), append(summaries, checked.Summary)
	}
	switch c.format {
	case asCSV:
		return c.printTable(all.Table())
	case asJSON:
		failures, err := c.jsonList(all.Table())
		runs := s.TableOfRuns(summaries)
		return errors.Join(err, c.printJSON(object(nil).with("passed", encode(passed)).with("reasons", encode(reasons)).
			with("runs", c.jsonAll(runs)).with("failures", failures)))
	}
	for _, checked := range checks {
		status := table.Either(len(checked.Reasons) == 0, "passed", "failed")
		c.title(status, "Check "+status+": "+query.NameOf(checked.Run), query.RunRoute(checked.Run.ID))
		c.paragraph(table.Capital(query.CountWords(checked.Summary.Counts)) + ".")
		if c.bullets(checked.Reasons); checked.Outage {
			c.paragraph(triage.OutageWords)
		}
		if len(checked.Failures) > 0 {
			c.heading("Failures")
			if err := c.printTable(checked.Table()); err != nil {
				return err
			}
		}
	}
	return nil
}
