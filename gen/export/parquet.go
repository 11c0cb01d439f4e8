package export

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
)

// flatResult is a row of the export. A zero value in an optional column is written as null.
type flatResult struct {
	RunID      string `parquet:"run_id,dict"`
	Stream     string `parquet:"stream,dict"`
	StartedAt  int64  `parquet:"started_at,timestamp(millisecond),dict"`
	Commit     string `parquet:"commit,optional,dict"`
	Branch     string `parquet:"branch,optional,dict"`
	TestID     string `parquet:"test_id,dict"`
	Project    string `parquet:"project,optional,dict"`
	File       string `parquet:"file,optional,dict"`
	Suite      string `parquet:"suite,optional,dict"`
	Title      string `parquet:"title,dict"`
	Tags       string `parquet:"tags,optional,dict"`
	Status     string `parquet:"status,dict"`
	Flaky      bool   `parquet:"flaky"`
	Exception  bool   `parquet:"exception"`
	Attempts   int32  `parquet:"attempts,dict"`
	DurationMs *int32 `parquet:"duration_ms,optional"`
	Error      string `parquet:"error,optional,dict"`
}

const exportFile = "testlore-results.parquet"

// Parquet writes the selection's results as one flat table, in a folder for each UTC month.
// It replaces an earlier export, and touches no other file.
func Parquet(ctx context.Context, s *query.Selection, folder string) (results int, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return 0, err
	}
	stale, err := os.ReadDir(folder)
	if err != nil {
		return 0, err
	}
	monthOf := func(run *model.Run) string { return time.UnixMilli(run.StartedAt).UTC().Format("month=2006-01") }
	written := map[string]bool{}
	runs := slices.DeleteFunc(slices.Clone(s.Runs), func(r *model.Run) bool { return r.Results == 0 })
	for len(runs) > 0 {
		month, n := monthOf(runs[0]), 1
		for n < len(runs) && monthOf(runs[n]) == month {
			n++
		}
		count, err := exportMonth(ctx, s.Of(runs[:n]), filepath.Join(folder, month))
		if err != nil {
			return 0, err
		}
		results, written[month], runs = results+count, true, runs[n:]
	}
	for _, entry := range stale {
		if strings.HasPrefix(entry.Name(), "month=") && !written[entry.Name()] &&
			os.Remove(filepath.Join(folder, entry.Name(), exportFile)) == nil {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // stays if it holds anything else
		}
	}
	return results, nil
}

func exportMonth(ctx context.Context, s *query.Selection, folder string) (results int, err error) {
	catalogue, entries, err := s.Tests(ctx)
	if err = errors.Join(err, os.MkdirAll(folder, 0o777)); err != nil {
		return 0, err
	}
	file, err := os.Create(filepath.Join(folder, exportFile))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	w := parquet.NewGenericWriter[flatResult](file, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(1<<19))
	const batch = 4096
	rows := make([]flatResult, 0, batch)
	durations := make([]int32, batch)
	var writeErr error
	flush := func() {
		if writeErr == nil {
			_, writeErr = w.Write(rows)
		}
		results, rows = results+len(rows), rows[:0]
	}
	err = s.History.EachResult(
		ctx,
		history.ResultQuery{Runs: s.Runs, Entries: entries, Columns: history.WithAll},
		func(r history.Stored) {
			row := flatten(&r, catalogue.Tests[r.Test])
			durations[len(rows)] = r.DurationMs
			if r.DurationMs != model.Unknown {
				row.DurationMs = &durations[len(rows)]
			}
			rows = append(rows, row)
			if len(rows) == batch {
				flush()
			}
		},
	)
	flush()
	if err := errors.Join(err, writeErr, w.Close()); err != nil {
		return 0, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return results, nil
}

func flatten(r *history.Stored, test *history.Entry) flatResult {
	status := r.Outcome
	switch status {
	case model.Flaky:
		status = model.Passed
	case model.Errored:
		status = model.Failed
	}
	return flatResult{
		RunID: r.Run.ID, Stream: r.Run.Stream, StartedAt: r.Run.StartedAt, Commit: r.Run.Commit, Branch: r.Run.Branch,
		TestID: test.ID, Project: test.Project, File: test.File, Suite: test.Suite, Title: test.Title, Tags: r.Entry.TagLines,
		Status: status.String(), Flaky: r.Outcome == model.Flaky, Exception: r.Outcome == model.Errored,
		Attempts: int32(r.AttemptCount), Error: r.ErrorText(),
	}
}
