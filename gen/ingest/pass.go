package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// pass is one reading of all the inputs.
type pass struct {
	*Import
	yield   func(*model.Record) error
	report  Report
	cleaner *cleaner
	context *runContext
	shards  shardSeries
	batch   batch
	named   map[[2]string]int64 // by stream and key, when the first such run was recorded

	records   int
	titleFrom int64  // the start of the run that gave report.Title
	firstKey  string // of the file being read
	hint      error  // why a file that was passed over might still be wanted
}

func newPass(im *Import, yield func(*model.Record) error) *pass {
	p := &pass{Import: im, yield: yield, context: newRunContext(&im.options), named: map[[2]string]int64{}}
	p.cleaner = newCleaner(&im.options, p.context.workspace)
	return p
}

func (p *pass) run() error {
	defer p.context.close()
	var done, total int64
	unread := p.inputs.sources
	for _, s := range unread {
		total += s.size
	}
	for r := range readAll(unread, p.query) {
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
	if err := p.endBatch(); err != nil {
		return err
	}
	if p.cleaner.sawBadText {
		p.note("some test names are not UTF-8, and lost their accented letters; save results as UTF-8")
	}
	if p.query != "" && p.records > 0 && !slices.Contains(p.report.Formats, archive.SQLiteName) {
		p.note("--query was not used: no input is a SQLite database")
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
	if r.source.batch != p.batch.number {
		if err := p.endBatch(); err != nil {
			return err
		}
		p.batch = batch{number: r.source.batch}
	}
	if r.report != nil {
		return p.receive(r.report)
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
	return fmt.Errorf("found no test results among %d files; the formats read are %s", p.report.PassedOver, strings.Join(archive.FormatNames(), ", "))
}

func (p *pass) note(text string) {
	const most = 20
	switch n := len(p.report.Notes); {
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
	switch isOther := errors.Is(err, archive.ErrNotResults); {
	case isOther && !r.source.named:
		if p.report.PassedOver++; r.format != nil {
			p.hint = err
		}
		return
	case !isOther && (r.format == nil || !r.format.HoldsRuns()):
		p.batch.broken = append(p.batch.broken, model.Input{Name: p.cleaner.name(path.Base(r.source.Name)), Key: inputKey(r.source.Name)})
	}
	p.report.Broken = append(p.report.Broken, err)
}

func inputKey(name string) string { return model.HashID(name) }

func (p *pass) receive(r *archive.Report) error {
	if !slices.Contains(p.report.Formats, r.Format.Name) {
		p.report.Formats = append(p.report.Formats, r.Format.Name)
	}
	if r.Format.Join != nil {
		p.batch.unjoined = append(p.batch.unjoined, r)
		return nil
	}
	if p.options.RunID != "" && p.firstKey != "" && p.firstKey != r.Key {
		return fmt.Errorf("%s holds several runs, and --run-id names one; leave --run-id out", r.Files[0])
	}
	p.firstKey = r.Key
	return p.route(r)
}

// route hands on a report that names its run, and keeps any other for the end of its batch.
func (p *pass) route(r *archive.Report) error {
	for _, note := range r.Notes {
		p.note(r.Files[0] + ": " + p.cleaner.name(note))
	}
	if len(r.Apart) > 0 && p.options.RunID == "" {
		return differentRuns(r.Apart[0], r.Apart[1])
	}
	p.cleaner.clean(r)
	if r.Key == "" {
		p.keepLoose(r)
		return nil
	}
	p.shards.join(r)
	p.separateNamesakes(r)
	if newest := p.batch.newest; len(newest) > 0 && newest[0].Key == r.Key {
		p.batch.newest = append(p.batch.newest, r)
	} else if len(r.Results) > 0 && (len(newest) == 0 || startOf(r) > startOf(newest[0])) {
		p.batch.newest = []*archive.Report{r}
	}
	return p.emit(r, "", r.Series != "" && p.shards.isFirstRecent(r))
}

// separateNamesakes keeps apart runs of different times that have one id, as checkmate's short ones soon do.
func (p *pass) separateNamesakes(r *archive.Report) {
	if !r.Format.HoldsRuns() || r.Series != "" {
		return
	}
	name, recorded := [2]string{r.Stream, r.Key}, cmp.Or(r.Written, r.Part().StartedAt)
	if first, seen := p.named[name]; !seen {
		p.named[name] = recorded
	} else if first != recorded {
		r.Key = model.NamesakeKey(r.Key, recorded)
	}
}

// emit completes a report. derivedKey serves if nothing names its run; mayBeCurrent
// says that it can be the run of the pipeline that is calling.
func (p *pass) emit(r *archive.Report, derivedKey string, mayBeCurrent bool) error {
	record := r.Record
	record.Parts = slices.Clone(r.Parts)
	for _, name := range r.Files {
		record.Inputs = append(record.Inputs, inputKey(name))
	}
	if !r.Exported {
		record.Parts[0].Digest = p.digest(r, r.Sum)
		if r.BareSum != 0 && r.BareSum != r.Sum { // so that a purged folder does not replace the whole run
			record.Parts[0].Absorbed = []string{p.digest(r, r.BareSum)}
		}
		record.Parts[0].StartedAt = startOf(r)
		p.context.complete(&record, r, mayBeCurrent)
	}
	if record.Key == "" {
		record.Key, record.KeySource = derivedKey, model.KeyDerived
	}
	p.options.override(&record, r.Exported)
	links := len(record.Links)
	if p.cleaner.cleanRun(&record); len(record.Links) < links {
		p.note(r.Files[0] + ": left out links that are not http(s) or relative addresses, or that hold credentials")
	}
	p.options.Errors.Apply(&record)
	if started := record.Parts[0].StartedAt; r.Title != "" && started >= p.titleFrom {
		p.report.Title, p.titleFrom = p.cleaner.name(r.Title), started
	}
	p.records++
	return p.yield(&record)
}

// startOf is when a report's tests began or, if it does not say, when its file was written.
func startOf(r *archive.Report) int64 {
	if started := r.Part().StartedAt; started != 0 {
		return started
	}
	return r.Modified.UnixMilli()
}

func endOf(r *archive.Report) int64 {
	if r.Part().StartedAt != 0 {
		return r.End()
	}
	return r.Modified.UnixMilli()
}
