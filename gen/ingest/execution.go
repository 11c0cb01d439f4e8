package ingest

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/assemble"
)

// Execution is a test command that testlore itself ran. What it saw outranks what the files say.
type Execution struct {
	Command  string
	Started  time.Time
	Duration time.Duration
	ExitCode int
	// Stopped is set if a signal ended the command, or asked it to end.
	Stopped bool
	// Problem says why the command did not start.
	Problem string
	// Before are the files that lay there already. Those that did not change are not read.
	Before Stamps
}

// Stamps are the states of some files at one time.
type Stamps map[stamp]bool

// stamp changes when its file is written.
type stamp struct {
	name           string
	modified, size int64
}

func stampOf(s *source) stamp { return stamp{s.Name, s.Modified.UnixNano(), s.size} }

// StampFiles notes the files that paths name. It has none for a path that cannot be read.
func StampFiles(paths []string, dir string) Stamps {
	stamps := Stamps{}
	for _, path := range paths {
		im := &Import{inputs: newInputs(&Options{Dir: dir})}
		if info, err := os.Stat(im.inputs.absolute(path)); err == nil && isPipe(info) {
			continue
		}
		_ = im.inputs.addArgument(path)
		for i := range im.inputs.sources {
			stamps[stampOf(&im.inputs.sources[i])] = true
		}
		_ = im.Close() // they were only read
	}
	return stamps
}

// addPaths finds the files to read. Of an execution, those are the ones that it wrote.
func (im *Import) addPaths(paths []string) error {
	var before Stamps
	if im.options.Execution != nil {
		before = im.options.Execution.Before
	}
	for _, path := range paths {
		if im.options.mayLackResults() && path != "-" && !hasNewFile(path, im.options.Dir, before) {
			im.unwritten = append(im.unwritten, path)
			continue
		}
		if err := im.inputs.addArgument(path); err != nil {
			return err
		}
	}
	if im.options.Execution != nil {
		im.inputs.sources = slices.DeleteFunc(im.inputs.sources, func(s source) bool { return before[stampOf(&s)] })
		im.inputs.sites = nil
	}
	return nil
}

func hasNewFile(path, dir string, before Stamps) bool {
	if info, err := os.Stat(newInputs(&Options{Dir: dir}).absolute(path)); err == nil && isPipe(info) {
		return true // and it can be read only once
	}
	for found := range StampFiles([]string{path}, dir) {
		if !before[found] {
			return true
		}
	}
	return false
}

func isPipe(info fs.FileInfo) bool { return !info.IsDir() && !info.Mode().IsRegular() }

// executionProblem says what kept the runner from delivering its results, if anything.
func (im *Import) executionProblem() string {
	e := im.options.Execution
	switch {
	case e != nil && e.Problem != "":
		return e.Problem
	case len(im.unwritten) > 0:
		return fmt.Sprintf("The command ended with exit code %d and wrote no results to %s.",
			*im.options.ExitCode, strings.Join(im.unwritten, " or "))
	}
	return ""
}

// wrote reports whether a report is of the execution, and not an earlier run in an archive that it extended.
func (e *Execution) wrote(r *archive.Report) bool {
	isEarlier := r.Format != nil && r.Format.HoldsRuns() && r.Job().StartedAt < e.Started.Add(-time.Second).UnixMilli()
	return !r.Exported && !isEarlier
}

// recordExecution gives a job what was seen of its command, and reports whether it is that command's.
func (p *pass) recordExecution(piece *assemble.Piece) (executed bool) {
	e := p.options.Execution
	if e != nil && !e.wrote(piece.Report) {
		piece.OthersFailed = true // the exit code is not its own
		return false
	}
	job := piece.Job()
	job.Problem = cmp.Or(job.Problem, p.executionProblem())
	if e == nil {
		return false
	}
	job.Recipe.Command = e.Command
	job.Folder = p.repository.workingFolder(p.options.Dir)
	job.StartedAt = e.Started.UnixMilli()
	job.DurationMs = e.Duration.Milliseconds()
	job.Undated = false
	if e.Stopped {
		job.Verdict = model.VerdictStopped
	}
	piece.Zoneless = false
	// Two executions can write the same bytes.
	piece.Sum += uint64(e.Started.UnixNano())
	piece.RunSum += uint64(e.Started.UnixNano())
	return true
}

// mayLackResults reports whether the lack of results is a fact to store, and no mistake in the call.
func (o *Options) mayLackResults() bool {
	return o.Execution != nil || o.ExitCode != nil && *o.ExitCode != 0
}

// emitEmptyJob stands for a runner that left nothing to read.
func (p *pass) emitEmptyJob() error {
	problem := p.executionProblem()
	if problem == "" {
		problem = fmt.Sprintf("The command ended with exit code %d and left no results: %s.",
			*p.options.ExitCode, firstLine(p.nothingRead().Error()))
	}
	r := &archive.Report{Format: &archive.Format{}, Files: []string{"the command"}, Modified: p.opened}
	r.Sum = uint64(p.opened.UnixNano())
	r.Jobs = []model.Job{{Problem: problem, StartedAt: p.opened.UnixMilli(), DurationMs: model.Unknown}}
	if p.options.Execution == nil { // else the verdict says it
		p.note(problem)
	}
	p.cleaner.clean(r)
	return p.emit(assemble.Piece{Report: r, First: r, RunSum: r.Sum, Current: true})
}

// mostErrors bounds Report.Errors.
const mostErrors = 2000

// noteErrors keeps a job's errors in the report, before any policy withholds them.
func (p *pass) noteErrors(record *model.Record) {
	job := &record.Jobs[0]
	if job.Problem != "" {
		p.report.Problems[job.Digest] = job.Problem
	}
	for i := range record.Results {
		result := &record.Results[i]
		if result.Outcome.Failing() && len(p.report.Errors) < mostErrors {
			p.report.Errors[result.Test.ID()] = result.ErrorText()
		}
	}
}

// lacksOwnJob reports whether the runner has no job yet, although it should have one whatever it wrote.
func (p *pass) lacksOwnJob() bool {
	if p.options.Execution != nil {
		return len(p.report.ExecutedDigests) == 0
	}
	return p.records == 0 && p.options.mayLackResults()
}

// Executed reports whether a stored job is one of those that Options.Execution gave.
func (r Report) Executed(job *model.Job) bool {
	return slices.ContainsFunc(r.ExecutedDigests, job.Holds)
}
