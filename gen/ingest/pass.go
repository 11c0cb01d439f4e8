package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/assemble"
)

// pass is one reading of all the inputs.
type pass struct {
	*Import
	yield      func(*model.Record) error
	report     Report
	cleaner    *cleaner
	attacher   *attacher
	context    *runContext
	repository *repository
	grouper    *assemble.Grouper

	batch     int // of the source being read
	records   int
	titleFrom int64  // the start of the run that gave report.Title
	firstKey  string // of the file being read
	hint      error  // why a file that was passed over might still be wanted
}

func newPass(im *Import, yield func(*model.Record) error) *pass {
	p := &pass{Import: im, yield: yield, context: newRunContext(&im.options)}
	im.checkout = p.context.checkout
	p.report = Report{Errors: map[string]string{}, Problems: map[string]string{}}
	p.cleaner = newCleaner(&im.options, p.context.workspace)
	p.attacher = newAttacher(im.inputs, p.cleaner)
	p.repository = newRepository(p.context)
	p.grouper = &assemble.Grouper{Emit: p.emit, Note: p.note, Call: assemble.Call{
		OneRun:   im.options.RunID != "" || im.options.Execution != nil,
		Backfill: im.options.Each, Now: time.Now(), Zone: im.options.Zone,
		InPipeline: p.context.inPipeline, Predates: p.context.predates,
	}}
	return p
}

func (p *pass) run() error {
	defer p.context.close()
	var done, total int64
	unread := p.inputs.sources
	for _, s := range unread {
		total += s.size
	}
	for r := range readAll(unread, p.query, p.attacher.spool()) {
		if err := p.take(r); err != nil {
			return err
		}
		var partly int64
		if r.source != nil && r.report == nil {
			done, unread = done+r.source.size, unread[1:]
		} else if len(unread) > 0 {
			partly = min(unread[0].read.Load(), unread[0].size)
		}
		if p.options.Progress != nil {
			p.options.Progress(done+partly, total)
		}
	}
	if err := p.grouper.End(); err != nil {
		return err
	}
	if p.cleaner.sawBadText {
		p.note(`some test names are not UTF-8, and show bytes such as \xE4; save results as UTF-8`)
	}
	if p.query != "" && p.records > 0 && !slices.Contains(p.report.Formats, archive.SQLiteName) {
		p.note("--query was not used: no input is a SQLite database")
	}
	if p.lacksOwnJob() {
		return p.emitEmptyJob()
	}
	if p.records == 0 && len(p.inputs.sites) == 0 {
		return p.nothingRead()
	}
	return nil
}

func (p *pass) take(r reading) error {
	if r.source == nil {
		return nil
	}
	if r.source.batch != p.batch {
		if err := p.grouper.End(); err != nil {
			return err
		}
		p.batch = r.source.batch
	}
	if r.report != nil {
		return p.receive(r.report, r.source.File)
	}
	p.endFile(r)
	return nil
}

func (p *pass) nothingRead() error {
	switch {
	case len(p.report.Broken) > 0:
		broken := p.report.Broken
		p.report.Broken = nil
		return errors.Join(broken...)
	case p.hint != nil:
		return p.hint
	case p.report.Files > 0:
		return errors.New("the input holds no runs")
	}
	return fmt.Errorf(
		"found no test results among %d files; the formats read are %s",
		p.report.PassedOver,
		strings.Join(archive.FormatNames(), ", "),
	)
}

func (p *pass) note(text string) {
	const most = 20
	n := len(p.report.Notes)
	switch {
	case n < most && !slices.Contains(p.report.Notes, text):
		p.report.Notes = append(p.report.Notes, text)
	case n == most:
		p.report.Notes = append(p.report.Notes, "further notes are left out")
	}
}

func (p *pass) endFile(r reading) {
	p.firstKey = ""
	if r.err == nil {
		p.report.Files++
		return
	}
	err := fmt.Errorf("%s: %w", r.source.Name, withoutPath(r.err))
	isOther := errors.Is(err, archive.ErrNotResults)
	switch {
	case isOther && !r.source.named:
		p.report.PassedOver++
		if errors.Is(err, archive.ErrUnreadFormat) {
			p.note(err.Error())
		}
		if r.format != nil || errors.Is(err, errUnnumberedReport) {
			p.hint = err
		}
		return
	case !isOther && (r.format == nil || !r.format.HoldsRuns()):
		p.grouper.Unread(model.Input{Name: path.Base(r.source.Name), Key: inputKey(r.source.Name)})
	}
	p.report.Broken = append(p.report.Broken, err)
}

func inputKey(name string) string { return model.HashID(name) }

func (p *pass) receive(r *archive.Report, file archive.File) error {
	if !slices.Contains(p.report.Formats, r.Format.Name) {
		p.report.Formats = append(p.report.Formats, r.Format.Name)
	}
	if r.Format.HoldsRuns() && p.options.RunID != "" && cmp.Or(p.firstKey, r.Key) != r.Key {
		return fmt.Errorf("%s holds several runs, and --run-id names one; leave --run-id out", r.Files[0])
	}
	p.firstKey = r.Key
	for _, note := range r.Notes {
		p.note(r.Files[0] + ": " + p.cleaner.name(note))
	}
	if p.options.ExitCode != nil && *p.options.ExitCode == 0 {
		r.FoldRepeats()
	}
	paths := p.repository.findPaths(r, file)
	r.Job().Folder = cmp.Or(r.Job().Folder, p.repository.runnerFolder(r, file, p.options.Dir, paths))
	p.attacher.attach(r, inputFile{path: file.Path, batch: p.batch})
	p.cleaner.clean(r)
	p.repository.setPaths(r.Results, paths, p.cleaner.level)
	return p.grouper.Add(r)
}
