package repo

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/history/column"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/format1"
	"github.com/testlore/testlore/gen/testname"
)

// migrate converts a history of format 1. The new files stay in memory, so that a reader changes
// nothing and a writer stores them in its one commit. Most files already read as format 2.
func (d *draft) migrate(ctx context.Context) error {
	m := d.manifest
	var runs []model.Run
	err := d.eachFile(ctx, m.Runs, func(_ int, data []byte) error {
		converted, err := runsOfFormat1(data, m.UpdatedAt)
		runs = append(runs, converted...)
		return err
	})
	if err != nil {
		return err
	}
	m.Format = history.FormatVersion
	if m.Runs, err = runList(d).update(ctx, nil, runs, nil); err != nil {
		return err
	}
	if m.Jobs, err = jobList(d).update(ctx, nil, history.JobRowsOf(runs), nil); err != nil {
		return err
	}
	m.Overview = nil // it was worked out by other rules
	entries, err := d.loader.EntryRows(ctx, m.Tests)
	if err != nil {
		return err
	}
	if err := d.markLoadErrors(entries); err != nil {
		return err
	}
	if err := d.joinStableNames(ctx, entries); err != nil {
		return err
	}
	return d.migrateDetails(ctx, runs)
}

// markLoadErrors writes again the tests files that need the column not_loaded.
func (d *draft) markLoadErrors(files [][]history.Entry) error {
	for i, entries := range files {
		if !slices.ContainsFunc(entries, func(e history.Entry) bool { return e.Title == model.NotLoaded }) {
			continue
		}
		data, err := history.EntrySchema().Encode(entries)
		if err != nil {
			return err
		}
		d.manifest.Tests[i] = d.write("tests", len(entries), data)
	}
	return nil
}

// joinStableNames joins the tests whose names had parts that change by themselves to the names that they get now.
func (d *draft) joinStableNames(ctx context.Context, files [][]history.Entry) (err error) {
	var joins []history.Alias
	joined := map[string]bool{}
	for _, entry := range slices.Concat(files...) {
		test := model.Test{Project: entry.Project, File: entry.File, Suite: entry.Suite, Title: entry.Title}
		stable := testname.Stable(test)
		if stable.Identity() != test.Identity() && !joined[entry.ID] {
			joined[entry.ID] = true
			joins = append(joins, history.Alias{Old: entry.ID, New: stable.ID()})
		}
	}
	d.manifest.Joins, err = joinList(d).update(ctx, nil, joins, nil)
	return err
}

// eachFile fetches and checks files. An error from visit is damage in that file.
func (d *draft) eachFile(ctx context.Context, files []history.File, visit func(i int, data []byte) error) error {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	contents, err := d.written.Read(ctx, names)
	if err != nil {
		return err
	}
	for i, file := range files {
		if err := file.Check(contents[i]); err != nil {
			return err
		}
		if err := visit(i, contents[i]); err != nil {
			return &history.DamageError{File: file.Name, Cause: err.Error()}
		}
	}
	return nil
}

// runsOfFormat1 also brings back runs that were dated after the site's last change, which would hide all later ones.
func runsOfFormat1(data []byte, updatedAt int64) ([]model.Run, error) {
	var originErr error
	setJobs := func(run *model.Run, text string) {
		var origin format1.Origin
		originErr = errors.Join(originErr, json.Unmarshal([]byte(text), &origin))
		run.Jobs = origin.Jobs()
	}
	runs, err := append(history.RunSchema(), column.ComputedText("origin", nil, setJobs)).Decode(data)
	for i := range runs {
		ahead := max(runs[i].StartedAt-updatedAt, 0)
		runs[i].StartedAt -= ahead
		for j := range runs[i].Jobs {
			runs[i].Jobs[j].StartedAt -= ahead
		}
	}
	return runs, errors.Join(err, originErr)
}

// migrateDetails rewrites the details of the segments that have FitNesse pages or attempts of superseded jobs.
func (d *draft) migrateDetails(ctx context.Context, runs []model.Run) error {
	m := d.manifest
	jobsOf := map[int32][]model.Job{}
	affected := make([]bool, len(m.Segments))
	differs := func(job model.Job) bool { return job.Superseded || job.Format == "fitnesse" }
	for i := range runs {
		segment := m.SegmentOf(&runs[i])
		if segment != model.Unknown && slices.ContainsFunc(runs[i].Jobs, differs) {
			affected[segment] = true
			jobsOf[runs[i].Number] = runs[i].Jobs
		}
	}
	var refs []history.SliceRef
	var files []history.File
	for i := range m.Segments {
		for _, ref := range m.Segments[i].Refs(nil) {
			if affected[i] && ref.Slice.Details.Name != "" {
				refs = append(refs, ref)
				files = append(files, ref.Slice.Details)
			}
		}
	}
	blocks, err := d.loader.Blocks(ctx, refs, history.WithAttempts)
	if err != nil {
		return err
	}
	return d.eachFile(ctx, files, func(i int, data []byte) error {
		rows, err := detailsOfFormat1(data, blocks[i], jobsOf)
		if err != nil {
			return err
		}
		data, err = history.DetailSchema().Encode(rows)
		refs[i].Slice.Details = d.write("details", len(rows), data)
		return err
	})
}

func detailsOfFormat1(data []byte, block *history.Block, jobsOf map[int32][]model.Job) ([]history.DetailRow, error) {
	var pageErr error
	setPage := func(row *history.DetailRow, text string) {
		var page model.Page
		pageErr = errors.Join(pageErr, json.Unmarshal([]byte(text), &page))
		row.SetPage(&page)
	}
	setJob := func(row *history.DetailRow, attempt int64) {
		if attempt != column.Null {
			row.SupersededJob = format1.JobOfAttempt(jobsOf[row.Run], jobOfRow(block, row), int(attempt))
		}
	}
	schema := append(history.DetailSchema(),
		column.ComputedText("page", nil, setPage), column.ComputedField("job_attempt", nil, setJob))
	rows, err := schema.Decode(data)
	return rows, errors.Join(err, pageErr)
}

// jobOfRow gives the index of the job whose result a details row belongs to.
func jobOfRow(block *history.Block, row *history.DetailRow) int {
	test, _ := slices.BinarySearch(block.Tests, row.Test)
	run := uint16(row.Run - block.FirstRun)
	first, _ := block.Rows(test, run, run)
	return int(block.Job[first+int(row.Nth)])
}
