// Package ingest turns result files into runs. It finds the files, decides which
// of them form one run, adds what the CI and git know, and redacts the text.
package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"regexp"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// Report is what a pass over the files found.
type Report struct {
	Files      int // that held results
	PassedOver int // that were something else
	Formats    []string
	Notes      []string
	Broken     []error
	Title      string // the newest run's project name

	// Errors are those of the failed tests, by id, and Problems those of the jobs, by digest.
	// They are masked. They are for a job's own summary, where the site withholds them.
	Errors, Problems map[string]string
	// ExecutedDigests are those of the jobs that Options.Execution gave.
	ExecutedDigests []string
}

// Import is a set of input files.
type Import struct {
	options  Options
	query    string
	ownMasks []*regexp.Regexp // the caller's
	inputs   *inputs
	report   Report
	checkout *checkout // once the records have been read

	opened    time.Time
	unwritten []string // the paths at which the runner left nothing
}

// Open finds the files that paths name: files, folders, globs, zips, or "-" for standard input.
func Open(paths []string, o Options) (*Import, error) {
	if err := o.Check(paths); err != nil {
		return nil, err
	}
	im := &Import{options: o, ownMasks: o.Masks, opened: time.Now()}
	if o.Execution != nil {
		im.options.ExitCode = &o.Execution.ExitCode
	}
	im.inputs = newInputs(&im.options)
	if o.Query != "" {
		query, err := archive.ReadText(
			archive.File{Open: func() (io.ReadCloser, error) { return os.Open(im.inputs.absolute(o.Query)) }},
		)
		if err != nil {
			return nil, fmt.Errorf("--query %s: %w", o.Query, withoutPath(err))
		}
		im.query = query
		if query == "" {
			return nil, fmt.Errorf("--query %s: the file is empty", o.Query)
		}
	}
	if err := im.addPaths(paths); err != nil {
		return nil, errors.Join(err, im.Close())
	}
	im.inputs.sources = gatherAllureReports(im.inputs.sources, paths)
	return im, nil
}

// Records reads the files, and may be called again. Each record is one part of
// a run. Damaged files among good ones do not end it: see Report.
func (im *Import) Records() iter.Seq2[*model.Record, error] {
	return func(yield func(*model.Record, error) bool) {
		if err := im.loadMasks(); err != nil {
			yield(nil, err)
			return
		}
		p := newPass(im, func(record *model.Record) error {
			if !yield(record, nil) {
				return errStopped
			}
			return nil
		})
		err := p.run()
		im.report = p.report
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

func (im *Import) loadMasks() (err error) {
	if im.options.SiteMasks != nil {
		im.options.Masks, err = withSiteMasks(im.options.SiteMasks(), im.ownMasks)
	}
	return err
}

var errStopped = errors.New("the consumer stopped")

// Sites are the testlore sites among the inputs. Their files are not read here.
func (im *Import) Sites() []fs.FS { return im.inputs.sites }

// Report describes the latest pass of Records.
func (im *Import) Report() Report { return im.report }

// Close releases open zips and temporary files.
func (im *Import) Close() error {
	errs := []error{im.inputs.attachments.Close()}
	for _, file := range im.inputs.zips {
		errs = append(errs, file.Close())
	}
	for _, path := range im.inputs.spooled {
		errs = append(errs, os.Remove(path))
	}
	im.inputs.zips, im.inputs.spooled = nil, nil
	return errors.Join(errs...)
}
