// Package cli is testlore's commands: flags in, the tables of app/query and app/triage out.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/publish"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// Env is the process that a command runs in.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Environ        []string
	Dir            string
}

// Version is set by the linker in a release.
var Version string

const defaultSite = "testlore-report"

// exitCode ends a command that has said all there is to say.
type exitCode int //nolint:errname // a signal, not a fault

func (exitCode) Error() string { return "" }

const (
	checkFailed exitCode = 1 //nolint:errname // as above
	faulty      exitCode = 2
)

// app is what all commands share.
type app struct {
	Env
	site string // the flag
	// opened is the manifest that the change or preview under way started from.
	opened *history.Manifest
}

// Main runs a command line and gives its exit code.
func Main(ctx context.Context, args []string, env Env) int {
	a := &app{Env: env}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetIn(env.Stdin)
	root.SetOut(env.Stdout)
	root.SetErr(env.Stderr)
	err := root.ExecuteContext(store.WithNotices(ctx, func(notice string) { a.say("testlore: %s", notice) }))
	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	a.say("testlore: %s", err)
	return int(faulty)
}

func (a *app) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "testlore",
		Short: "Test history with no server",
		Long: `testlore keeps test results as Parquet files beside a viewer. The folder is the
database, the report and the backup: open its index.html, or put it on any static host.

Exit codes: 0 fine, 1 check failed, 2 error.`,
		Example: `  testlore demo
  testlore add test-results/
  testlore broken
  testlore tests --last 30d --format csv`,
		Version: version(), SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().StringVar(&a.site, "site", "",
		"the `site`: a folder, s3://bucket/prefix, git+URL#branch or, to read, https://… "+
			"(default $TESTLORE_SITE or ./"+defaultSite+")")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee `%s --help`.", err, command.CommandPath()) //nolint:staticcheck // a whole message
	})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Record", []*cobra.Command{a.runCommand(), a.addCommand(), a.demoCommand(), a.serveCommand()}},
		{"Read", []*cobra.Command{
			a.runsCommand(), a.filesCommand(), a.testsCommand(), a.showCommand(), a.testCommand(),
			a.compareCommand(), a.insightsCommand(),
		}},
		{"Triage", []*cobra.Command{
			a.checkCommand(), a.brokenCommand(), a.causesCommand(), a.flakyCommand(), a.slowerCommand(),
			a.errorsCommand(), a.gridCommand(), a.renamesCommand(),
		}},
		{"Act", []*cobra.Command{
			a.quarantineCommand(), a.noteCommand(), a.ownersCommand(), a.commentCommand(), a.notifyCommand(),
			a.healthCommand(), a.splitCommand(),
		}},
		{"Maintain", []*cobra.Command{
			a.exportCommand(), a.pruneCommand(), a.rmCommand(), a.aliasCommand(), a.verifyCommand(),
			a.repairCommand(), a.configCommand(), a.keyCommand(), a.encryptCommand(), a.decryptCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range group.commands {
			command.GroupID, command.Flags().SortFlags = group.title, false
			root.AddCommand(command)
		}
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && Version == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return Version
}

// arguments checks their number, and shows the command's form if it is wrong. A negative most is no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		problem := "an argument is missing"
		switch {
		case most >= 0 && len(args) > most:
			problem = fmt.Sprintf("unexpected argument %q", args[most])
		case len(args) >= least:
			return nil
		}
		return fmt.Errorf("%s\nUsage: %s\n\nExamples:\n%s", problem, command.UseLine(), command.Example)
	}
}

// say writes a message, which may hold users' text, to standard error.
func (a *app) say(format string, arguments ...any) {
	fmt.Fprintln(a.Stderr, printable(fmt.Sprintf(format, arguments...)))
}

func (a *app) getenv(name string) string {
	for _, variable := range slices.Backward(a.Environ) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

func (a *app) path(name string) string { return pathIn(a.Dir, name) }

func pathIn(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

func (a *app) location() string { return cmp.Or(a.site, a.getenv("TESTLORE_SITE"), defaultSite) }

// withSite opens the store at a location for the length of a command.
func (a *app) withSite(location string, use func(*repo.Site) error) error {
	key, err := a.key(keyVariable)
	if err != nil {
		return err
	}
	s, err := store.New(location, a.Environ, a.Dir)
	if err != nil {
		return err
	}
	err = use(&repo.Site{
		Store: s, Key: key, Publisher: publish.For(s, a.loadViewer),
		MustEncrypt: a.keyIsMissing(),
		Warn:        func(err error) { a.say("testlore: %s", err) },
		Opened:      func(manifest *history.Manifest) { a.opened = manifest },
	})
	if closeErr := s.Close(); err == nil {
		err = closeErr
	}
	return err
}

func (a *app) loadViewer(ctx context.Context) (viewer.Assets, error) {
	return viewer.Load(ctx, a.Stderr)
}
