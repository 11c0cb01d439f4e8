package ingest

import (
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
)

// emit makes a record of a job, with what the flags, the CI and git add to its files.
func (p *pass) emit(piece assemble.Piece) error {
	executed := p.recordExecution(&piece)
	r := piece.Report
	record := r.Record
	record.Jobs = slices.Clone(r.Jobs)
	for _, name := range r.Files {
		record.Inputs = append(record.Inputs, inputKey(name))
	}
	if !r.Exported {
		p.setDigests(&record.Jobs[0], r)
		p.context.complete(&record, r, piece.Current)
	}
	p.options.override(&record, piece)
	if record.Key == "" {
		record.Key = p.derivedKey(piece, record.Commit)
		record.KeySource = model.KeyDerived
	}
	for i := range record.Jobs { // a run in the future would hide every later one
		record.Jobs[i].StartedAt = min(record.Jobs[i].StartedAt, p.grouper.Now.UnixMilli())
	}
	if record.CommittedAt > p.grouper.Now.UnixMilli() { // and so would its commit
		record.CommittedAt = 0
	}
	links := countLinks(&record)
	p.cleaner.cleanRun(&record)
	if countLinks(&record) < links {
		p.note(r.Files[0] + ": left out links that are not http(s) or relative addresses, or that hold credentials")
	}
	if r.Title != "" && record.Jobs[0].StartedAt >= p.titleFrom {
		p.report.Title = p.cleaner.name(r.Title)
		p.titleFrom = record.Jobs[0].StartedAt
	}
	if executed {
		p.report.ExecutedDigests = append(p.report.ExecutedDigests, record.Jobs[0].Digest)
	}
	if !r.Exported && !p.options.Each {
		p.noteErrors(&record)
	}
	p.records++
	return p.yield(&record)
}

func countLinks(record *model.Record) (n int) {
	for i := range record.Jobs {
		n += len(record.Jobs[i].Links)
	}
	return n
}
