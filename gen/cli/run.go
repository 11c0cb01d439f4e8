package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
)

// running is one call of run: a test command, then add, then check.
type running struct {
	*checking
	add     *adding
	results []string
	// output holds the command's standard output, if that is its results.
	output *os.File
	// mayMissThreshold is set if low coverage may be a second cause of the command's exit code.
	mayMissThreshold bool
}

func (a *app) runCommand() *cobra.Command {
	r := &running{checking: &checking{}, add: &adding{app: a}}
	command := &cobra.Command{
		Use:   "run --results PATH [flags] -- COMMAND...",
		Short: "Run the tests, add their results and gate on them",
		Long: `Run a test command, add the results that it writes, and judge them as check does. The command keeps its
input, output and signals. Its exit code and times are recorded. Files that it did not write are left out,
and a command that writes none is a failed job.

The exit code is 0 if the check passes, 1 if it fails, and 2 if the results could not be stored. A fork
that may not write gets its verdict with a notice. On GitHub, the verdict is also the job's summary.`,
		Example: `  testlore run --results junit.xml -- pytest --junitxml=junit.xml
  testlore run --results - -- go test -json ./...
  testlore run --results test-results --site git+origin#gh-pages --allow-flaky -- npm test`,
		DisableFlagsInUseLine: true,
		Args:                  arguments(1, -1),
		RunE:                  func(command *cobra.Command, words []string) error { return r.run(command.Context(), words) },
	}
	flags := command.Flags()
	flags.SetInterspersed(false) // what follows the command's name is the command's
	flags.StringArrayVar(&r.results, "results", nil,
		"the file, folder or glob that the command writes, or - for its output (`PATH`; repeatable)")
	r.gateFlags(command)
	r.add.flags(command)
	r.reading = &reading{app: new(app), format: asTable} // a copy of a, once the flags are read
	r.outputFlags(command)
	return command
}

func (r *running) run(ctx context.Context, words []string) error {
	if len(r.results) == 0 {
		return errors.New("say where the command writes its results, as in " +
			"`testlore run --results junit.xml -- pytest --junitxml=junit.xml`")
	}
	// The standard output is the command's, unless --format asks for the verdict as data.
	a := r.add.app
	commandOutput := a.Stdout
	*r.app = *a
	if r.format == asTable {
		r.Stdout = a.Stderr
	} else {
		commandOutput = a.Stderr
	}
	if err := cmp.Or(r.prepare(), r.add.options.Check(r.results)); err != nil {
		return err
	}
	surviveClosedPipes()
	r.out.Reset(closableOutput{r.Stdout})
	if slices.Contains(r.results, "-") {
		output, err := os.CreateTemp("", "testlore-output-")
		if err != nil {
			return err
		}
		defer os.Remove(output.Name())
		defer output.Close()
		r.output = output
		commandOutput = io.MultiWriter(output, closableOutput{commandOutput})
	}
	return a.withSite(a.location(), func(site *repo.Site) error {
		before := ingest.StampFiles(r.results, a.Dir)
		execution := a.execute(words, commandOutput)
		r.mayMissThreshold = execution.ExitCode != 0 && a.appliesThreshold(execution.Command)
		execution.Before = before
		r.add.options.Execution = &execution
		if ctx.Err() != nil { // that signal was the command's; the next one ends this process
			ctx = context.WithoutCancel(ctx)
		}
		return r.addAndJudge(ctx, site)
	})
}

// rewindOutput makes the command's output this process's input.
func (r *running) rewindOutput() {
	if r.output != nil {
		r.add.Stdin = io.NewSectionReader(r.output, 0, math.MaxInt64)
	}
}

func (r *running) addAndJudge(ctx context.Context, site *repo.Site) error {
	r.rewindOutput()
	added, report, err := r.add.store(ctx, site, r.results)
	r.options = r.add.options
	r.options.Progress = nil
	if err != nil {
		return r.judgeUnstored(ctx, site, err)
	}
	r.linkTo(site, added.History)
	scopes := scopesOf(added.Runs, report.Executed, errorsOf(report))
	if len(scopes) == 0 {
		return r.judgeUnstored(ctx, site, errors.New("the site does not keep this run"))
	}
	if r.judgesPipeline() {
		runs := r.runsOfPipeline(added.History.AllRuns)
		for _, scope := range scopes {
			if !slices.Contains(runs, scope.Run) {
				runs = append(runs, scope.Run)
			}
		}
		scopes = wholeRuns(runs, errorsOf(report))
	}
	v, err := r.judge(ctx, r.selectAll(added.History), scopes)
	if err != nil {
		return err
	}
	v.reasons = append(v.reasons, unreadReasons(report, added.Runs)...)
	return r.publish(v)
}

// judgeUnstored gives the verdict on results that could not be added. That is an error
// of its own, unless this job was never meant to write.
func (r *running) judgeUnstored(ctx context.Context, site *repo.Site, cause error) error {
	r.say("testlore: %s", cause)
	ci, _ := ingest.DetectCI(r.Environ)
	mayOnlyRead := ci.Fork || errors.Is(cause, store.ErrReadOnly)
	notice := "These results were not added to the history. The log says why."
	if mayOnlyRead {
		notice = "These results were not added to the history, which this job may not write to. The verdict stands."
	}

	r.rewindOutput()
	files, err := r.add.openInput(r.results, r.options, site.Store)
	if err != nil {
		return err
	}
	defer files.Close()
	anyCause := func(error) bool { return true }
	err = r.judgeFiles(ctx, site, files, anyCause, func(v *verdict) error {
		v.notices = append(v.notices, notice)
		return r.publish(v)
	})
	if err == nil && !mayOnlyRead {
		return faulty
	}
	return err
}

// publish prints the verdict, and on GitHub makes it the job's summary too.
func (r *running) publish(v *verdict) error {
	if r.mayMissThreshold && v.passed() {
		v.reasons = append(v.reasons, thresholdDoubt)
	}
	summary := r.getenv("GITHUB_STEP_SUMMARY")
	if summary != "" && r.format != asMarkdown { // who asks for Markdown sends it there themselves
		if err := r.appendSummary(summary, v); err != nil {
			r.say("testlore: the job's summary could not be written: %s", err)
		}
	}
	err := r.conclude(v)
	return cmp.Or(r.out.Flush(), err)
}

func (r *running) appendSummary(path string, v *verdict) error {
	const mostBytes = 1_000_000 // GitHub drops a summary above 1 MiB
	var text bytes.Buffer
	markdown := *r.reading
	markdown.format = asMarkdown
	markdown.out = bufio.NewWriter(&text)
	if err := cmp.Or(markdown.printVerdict(v), markdown.out.Flush()); err != nil {
		return err
	}
	if text.Len() > mostBytes {
		text.Truncate(mostBytes)
		fmt.Fprint(&text, "\n\nThe rest does not fit a job summary.\n")
	}
	file, err := os.OpenFile(r.path(path), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = text.WriteTo(file)
	return errors.Join(err, file.Close())
}
