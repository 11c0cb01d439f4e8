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
	"time"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/ingest"
)

// checking is one call of check, or the second half of one of run.
type checking struct {
	*reading
	gate         triage.Gate
	pipeline     bool
	expectedJobs []string
	options      ingest.Options
}

// verdict is all that a check found.
type verdict struct {
	selection *query.Selection
	checks    []*triage.Checked
	// reasons are those that concern no one run.
	reasons []string
	// notices say how the verdict came about, where that is unusual.
	notices []string
}

func (v *verdict) passed() bool {
	failed := slices.ContainsFunc(v.checks, func(c *triage.Checked) bool { return len(c.Reasons) > 0 })
	return !failed && len(v.reasons) == 0
}

func (a *app) checkCommand() *cobra.Command {
	c := &checking{}
	command := &cobra.Command{
		Use:   "check [RUN | PATH...]",
		Short: "Fail a build on new failures; write its summary",
		Long: `Judge results against the history before them, and label each failure new, already broken or known flaky.
Exit with 1 on any failure or an incomplete job, unless flags allow it.

In a CI job that added results it judges that job. In one that added none, or with --pipeline, it
judges the whole pipeline. Elsewhere it judges the latest run. With PATH it judges result files without
writing anything; --stream, --branch, --commit, --project and --job then describe those files.`,
		Example: `  testlore check
  testlore check --allow-broken --allow-flaky
  testlore check --pipeline --expect-job unit --expect-job e2e
  testlore check results/ --site https://example.com/tests --format markdown`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 1 && a.namesFiles(args[0]) {
				return c.checkFiles(command.Context(), args)
			}
			return c.checkStored(command.Context(), args)
		},
	}
	c.gateFlags(command)
	command.Flags().StringVar(&c.options.RunID, "run-id", "", "judge the runs that were added with this --run-id")
	shardFlag(command, &c.options, "with PATH: the files are shard I of N")
	exitCodeFlag(command, &c.options, "with PATH: the exit code of the runner that wrote the files")
	identityFlags(command, &c.options)
	c.reading = a.readingFlags(command)
	return command
}

func (c *checking) gateFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&c.gate.AllowBroken, "allow-broken", false, "tolerate tests that were already failing on the main line")
	flags.BoolVar(&c.gate.AllowFlaky, "allow-flaky", false, "tolerate tests that are known to be flaky")
	parsedFlag(command, &c.gate.MinPassRate, "min-pass-rate", "rate",
		"require this pass rate, such as 95% or 0.95, in place of no failures", parseRate)
	parsedFlag(command, &c.gate.MaxSlowdown, "max-slowdown", "factor",
		"fail if a test, or all together, take over this many times the usual, such as 2x", parseFactor)
	flags.BoolVar(&c.pipeline, "pipeline", false, "judge every job of the pipeline, and require all its shards")
	flags.StringArrayVar(&c.expectedJobs, "expect-job", nil,
		"fail unless the job of this `name` added results; implies --pipeline (repeatable)")
}

func (c *checking) judgesPipeline() bool { return c.pipeline || len(c.expectedJobs) > 0 }

func parseDecimal(text string) (float64, error) {
	return strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
}

func parseRate(text string) (float64, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	rate, err := parseDecimal(digits)
	if percent || rate > 1 {
		rate = math.Round(rate*1e6) / 1e8 // so that 99.9% is 0.999 exactly
	}
	if err != nil || !(rate > 0 && rate <= 1) {
		return 0, errors.New("write it as 95% or 0.95")
	}
	return rate, nil
}

func parseFactor(text string) (float64, error) {
	factor, err := parseDecimal(strings.TrimRight(text, "xX"))
	if err != nil || !(factor > 1) {
		return 0, errors.New("write a factor above 1, such as 2x")
	}
	return factor, nil
}

func (a *app) namesFiles(argument string) bool {
	_, err := os.Stat(a.path(argument))
	isPath := strings.ContainsAny(argument, `*?/\`)
	hasExtension := strings.HasSuffix(argument, ".xml") || strings.HasSuffix(argument, ".json")
	return err == nil || argument == "-" || isPath || hasExtension
}

func (c *checking) checkStored(ctx context.Context, args []string) error {
	if c.options.ExitCode != nil || c.options.Shards > 0 {
		return errors.New("--exit-code and --shard describe result files; name the files, or give these flags to `add`")
	}
	return c.read(ctx, func(s *query.Selection) error {
		// The scopes apply --job: a run that lacks the job is no reason to judge an older one.
		s = s.With(func(f *query.Filter) { f.Job = "" })
		scopes, err := c.storedScopes(s, args)
		if err != nil {
			return err
		}
		v, err := c.judge(ctx, s, scopes)
		if err != nil {
			return err
		}
		return c.conclude(v)
	})
}

func (c *checking) storedScopes(s *query.Selection, args []string) ([]triage.Scope, error) {
	ci, inCI := ingest.DetectCI(c.Environ)
	if len(args) == 1 || !inCI && c.options.RunID == "" {
		run, err := s.FindRun(append(args, "latest")[0])
		if err != nil {
			return nil, err
		}
		return c.namedScopes([]*model.Run{run})
	}
	// There is no falling back on the latest run: in CI that may be another pipeline's.
	runs := c.runsOfPipeline(s.Runs)
	if len(runs) == 0 {
		return nil, fmt.Errorf("the history has no run of this pipeline (%s); add its results first, "+
			"or judge them with `testlore check PATH`", cmp.Or(c.options.RunID, ci.RunKey))
	}
	own := scopesOf(runs, func(job *model.Job) bool { return inCI && job.Caller == ci.Caller }, c.recallErrors())
	if len(own) > 0 && !c.judgesPipeline() && c.filter.Job == "" {
		return own, nil
	}
	return c.namedScopes(runs)
}

// namedScopes gives whole runs, or those of their jobs that --job names.
func (c *checking) namedScopes(runs []*model.Run) (scopes []triage.Scope, err error) {
	name := c.filter.Job
	if name == "" {
		return wholeRuns(runs, c.recallErrors()), nil
	}
	for _, run := range runs {
		isNamed := func(job *model.Job) bool { return query.JobIs(run, job, name) }
		scopes = append(scopes, scopesOf([]*model.Run{run}, isNamed, c.recallErrors())...)
	}
	if len(scopes) == 0 {
		return nil, errors.New(missingJobWords(wholeRuns(runs, triage.JobErrors{}), name))
	}
	return scopes, nil
}

// runsOfPipeline gives the calling pipeline's run in each stream, or those that --run-id names.
func (c *checking) runsOfPipeline(runs []*model.Run) (found []*model.Run) {
	ci, _ := ingest.DetectCI(c.Environ)
	keys := []string{cmp.Or(c.options.RunID, ci.RunKey)}
	if ci.Own != nil && c.options.RunID == "" { // one pipeline's end started this one
		keys = append(keys, ci.Own.RunKey)
	}
	for _, key := range keys {
		withKey := slices.DeleteFunc(slices.Clone(runs), func(run *model.Run) bool { return !run.InPipeline(key) })
		if len(withKey) == 0 {
			continue
		}
		// An id may have been used before, on another commit.
		latest := withKey[len(withKey)-1].Git
		onThisCommit := func(run *model.Run) bool { return model.SameCommit(run.Commit, ci.Git.Commit) }
		if slices.ContainsFunc(withKey, onThisCommit) {
			latest = ci.Git
		}
		for _, run := range withKey {
			isReplaced := slices.ContainsFunc(withKey, func(other *model.Run) bool {
				return other.Stream == run.Stream && !other.OtherCommit(&latest)
			})
			if (!run.OtherCommit(&latest) || !isReplaced) && !slices.Contains(found, run) {
				found = append(found, run)
			}
		}
	}
	return found
}

// scopesOf gives the chosen jobs of each run that has any.
func scopesOf(runs []*model.Run, chooses func(*model.Job) bool, errors triage.JobErrors) (scopes []triage.Scope) {
	for _, run := range runs {
		if slices.ContainsFunc(run.Jobs, func(job model.Job) bool { return chooses(&job) }) {
			scopes = append(scopes, triage.Scope{Run: run, Chooses: chooses, Errors: errors})
		}
	}
	return scopes
}

func wholeRuns(runs []*model.Run, errors triage.JobErrors) (scopes []triage.Scope) {
	for _, run := range runs {
		scopes = append(scopes, triage.Scope{Run: run, Errors: errors})
	}
	return scopes
}

func (c *checking) judge(ctx context.Context, s *query.Selection, scopes []triage.Scope) (*verdict, error) {
	v := &verdict{selection: s}
	for _, scope := range scopes {
		checked, err := triage.Check(ctx, s, scope, c.gate)
		if err != nil {
			return nil, err
		}
		v.checks = append(v.checks, checked)
	}
	for _, name := range c.expectedJobs {
		hasJob := func(scope triage.Scope) bool { return query.HasJob(scope.Run, name) }
		if !slices.ContainsFunc(scopes, hasJob) {
			v.reasons = append(v.reasons, missingJobWords(scopes, name))
		}
	}
	return v, nil
}

func missingJobWords(scopes []triage.Scope, name string) string {
	var present []string
	for _, scope := range scopes {
		for i := range scope.Run.Jobs {
			present = append(present, cmp.Or(query.JobLabel(&scope.Run.Jobs[i]), "one without a name"))
		}
	}
	slices.Sort(present)
	listed := table.FirstLine(strings.Join(slices.Compact(present), ", "))
	return fmt.Sprintf("Job %s added no results. Those that did: %s.", name, listed)
}

func (c *checking) selectAll(h *history.History) *query.Selection {
	return query.Select(h, c.filter, time.Now().UnixMilli())
}

// conclude prints a verdict, and gives the command's error.
func (c *checking) conclude(v *verdict) error {
	if err := c.printVerdict(v); err != nil {
		return err
	}
	if !v.passed() {
		return checkFailed
	}
	return nil
}
