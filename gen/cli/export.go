package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/export"
)

type exporting struct {
	*reading
	html, ctrf, parquet, baseline string
	plain                         bool
}

func (a *app) exportCommand() *cobra.Command {
	e := &exporting{reading: &reading{app: a}}
	command := &cobra.Command{
		Use:   "export (--html FILE | --ctrf FILE [RUN] | --parquet DIR)",
		Short: "Write one HTML file, a CTRF report or a flat Parquet table",
		Long: "Write the chosen runs in another form. An export holds nothing from outside the filter. " +
			"FILE may be - for\nstandard output.\n\n" + runHelp,
		Example: `  testlore export --html report.html --last 30d
  testlore export --ctrf report.json latest
  testlore export --parquet results`,
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(command *cobra.Command, args []string) error {
			if e.html+e.ctrf+e.parquet == "" {
				return errors.New("say what to export: --html FILE, --ctrf FILE or --parquet DIR")
			}
			if e.ctrf == "" && (len(args) > 0 || e.baseline != "") {
				return errors.New(
					"RUN and --baseline go with --ctrf; choose the runs of other exports with filters such as --from and --to",
				)
			}
			return e.read(
				command.Context(),
				func(s *query.Selection) error { return e.export(command.Context(), s, append(args, "latest")[0]) },
			)
		},
	}
	flags := command.Flags()
	flags.StringVar(&e.html, "html", "", "write the viewer and the runs into one self-contained `FILE`")
	flags.StringVar(&e.ctrf, "ctrf", "", "write one run (default latest), with its insights and baseline, to `FILE`")
	flags.StringVar(&e.parquet, "parquet", "", "write every result into `DIR`, partitioned by month")
	flags.StringVar(&e.baseline, "baseline", "", "for --ctrf: a `RUN`, or none (default: the previous run)")
	flags.BoolVar(&e.plain, "plain", false, "for --html of an encrypted site: do not encrypt the page")
	filterFlags(command, &e.filter)
	return command
}

func (e *exporting) export(ctx context.Context, s *query.Selection, runName string) error {
	if len(s.Runs) == 0 {
		return errors.New("no run passes the filter, so there is nothing to export; `testlore runs` lists them")
	}
	if e.html != "" {
		if err := e.exportHTML(ctx, s); err != nil {
			return err
		}
	}
	if s.History.Encrypted() && e.ctrf+e.parquet != "" {
		e.say("The site is encrypted, but CTRF and Parquet exports are plain: anyone who gets them can read them.")
	}
	if e.ctrf != "" {
		if err := e.exportCTRF(ctx, s, runName); err != nil {
			return err
		}
	}
	if e.parquet == "" {
		return nil
	}
	results, err := export.Parquet(ctx, s, e.path(e.parquet))
	if err == nil {
		e.say("Wrote %s to %s.", table.Plural(results, "result"), e.parquet)
	}
	return err
}

func (e *exporting) exportHTML(ctx context.Context, s *query.Selection) error {
	assets, err := e.loadViewer(ctx)
	if err != nil {
		return err
	}
	key, err := e.key(keyVariable)
	if err != nil {
		return err
	}
	what := table.Plural(len(s.Runs), "run")
	if key != nil && e.plain {
		key = nil
		what += ", in plain form,"
	} else if key != nil {
		what += ", encrypted with the site's key,"
	}
	return e.write(e.html, what, func(w io.Writer) error { return export.HTML(ctx, w, s, key, assets) })
}

func (e *exporting) exportCTRF(ctx context.Context, s *query.Selection, runName string) error {
	run, err := s.FindRun(runName)
	if err != nil {
		return err
	}
	var baseline *model.Run
	switch e.baseline {
	case query.NoBaseline:
	case "", triage.PreviousRun:
		baseline = triage.Neighbours(s.History, run).Previous
	default:
		if baseline, _, err = triage.FindPair(s, e.baseline, run.ID); err != nil {
			return err
		}
	}
	report, err := export.CTRF(ctx, s, run, baseline)
	if err != nil {
		return err
	}
	return e.write(e.ctrf, "run "+run.ID, func(w io.Writer) error {
		_, err := w.Write(report)
		return err
	})
}

// write leaves an earlier file as it is, unless there is content to put in its place.
func (e *exporting) write(name, what string, content func(io.Writer) error) error {
	if name == "-" {
		return content(e.out)
	}
	file := &lateFile{path: e.path(name)}
	if err := errors.Join(content(file), file.close()); err != nil {
		return err
	}
	e.say("Wrote %s to %s (%s).", what, name, table.FormatBytes(file.size))
	return nil
}

// lateFile is created by the first write.
type lateFile struct {
	path string
	file *os.File
	size int64
}

func (f *lateFile) Write(p []byte) (n int, err error) {
	if f.file == nil {
		if f.file, err = os.Create(f.path); err != nil {
			return 0, err
		}
	}
	n, err = f.file.Write(p)
	f.size += int64(n)
	return n, err
}

func (f *lateFile) close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}
