package ingest

import (
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// batch holds the reports that wait for the rest of their files.
type batch struct {
	number   int
	unjoined []*archive.Report
	loose    []*archive.Report // without a run id
	newest   []*archive.Report // the parts of the newest run that has one
	sums     map[uint64]string
	broken   []model.Input
}

func (p *pass) keepLoose(r *archive.Report) {
	if original, isCopy := p.batch.sums[r.Sum]; isCopy {
		p.note(fmt.Sprintf("%s is a copy of %s, and counts once", r.Files[0], original))
		return
	}
	if p.batch.sums == nil {
		p.batch.sums = map[uint64]string{}
	}
	p.batch.sums[r.Sum] = r.Files[0]
	p.batch.loose = append(p.batch.loose, r)
}

func (p *pass) endBatch() error {
	for len(p.batch.unjoined) > 0 {
		format := p.batch.unjoined[0].Format
		var reports []*archive.Report
		p.batch.unjoined = slices.DeleteFunc(p.batch.unjoined, func(r *archive.Report) bool {
			if r.Format == format {
				reports = append(reports, r)
			}
			return r.Format == format
		})
		for _, r := range format.Join(reports) {
			if err := p.route(r); err != nil {
				return err
			}
		}
	}
	loose, err := p.dropOtherFormats(p.batch.loose, p.batch.newest)
	if err != nil {
		return err
	}
	runs, err := p.group(loose)
	if err != nil {
		return err
	}
	for _, reports := range runs {
		// Among several runs, those with ids of their own are an archive, and keep them.
		if err := p.emitRun(reports, len(runs) == 1 || !namesItself(reports[0])); err != nil {
			return err
		}
	}
	return nil
}

// emitRun hands on the files of one run. isMain says that it is the run that the batch is about.
func (p *pass) emitRun(reports []*archive.Report, isMain bool) error {
	parts, err := combineRun(reports)
	if err != nil {
		return err
	}
	// A lone report with an id of its own is whole, unless something says that it belongs with others.
	if first := reports[0]; isMain && (len(reports) > 1 || !namesItself(first) || p.options.RunID != "" || p.context.inPipeline(first)) {
		parts[0].Part().Broken = p.batch.broken
	}
	var sum uint64
	for _, part := range parts {
		sum += part.Sum
	}
	for _, part := range parts {
		if err := p.emit(part, p.digest(parts[0], sum)[:derivedKeyLength], isMain && !p.options.Each); err != nil {
			return err
		}
	}
	return nil
}
