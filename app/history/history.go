package history

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"github.com/testlore/testlore/app/model"
)

// History is one revision of a site.
type History struct {
	*Manifest
	*Loader
	// AllRuns are oldest first.
	AllRuns []*model.Run

	view      jobView
	mutex     sync.Mutex
	index     *TestIndex
	catalogue *Catalogue
	evidence  EvidenceIndex
}

// Open loads the runs and their jobs.
func Open(ctx context.Context, loader *Loader, manifest *Manifest) (*History, error) {
	if manifest.Format != FormatVersion {
		return nil, fmt.Errorf("this history has format %d, and must be converted before it is opened", manifest.Format)
	}
	runs, runRequests := wantList(manifest.Runs, runBytes, RunSchema().Decode)
	jobs, jobRequests := wantList(manifest.Jobs, jobBytes, JobSchema().Decode)
	if err := loader.load(ctx, append(runRequests, jobRequests...)); err != nil {
		return nil, err
	}
	h := &History{Manifest: manifest, Loader: loader}
	for _, rows := range runs {
		for i := range rows {
			h.AllRuns = append(h.AllRuns, &rows[i])
		}
	}
	if !loader.attachJobs(h.AllRuns, jobs) {
		return nil, &DamageError{File: ManifestName, Cause: "its runs and its jobs do not match"}
	}
	unaccounted := 0
	for _, run := range h.AllRuns {
		unaccounted += run.Results
	}
	for i := range manifest.Segments {
		unaccounted -= manifest.Segments[i].Results()
	}
	if unaccounted != 0 {
		return nil, &DamageError{File: ManifestName, Cause: "its runs and its results do not add up"}
	}
	slices.SortFunc(h.AllRuns, model.CompareRuns)
	return h, nil
}

// attachJobs gives runs their jobs, and reports whether each has some. Both are in the order of run numbers.
// The jobs of a run number never change, so a run that an earlier revision shared keeps those it has.
func (l *Loader) attachJobs(runs []*model.Run, files [][]JobRow) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var rows []*JobRow
	for _, file := range files {
		for i := range file {
			rows = append(rows, &file[i])
		}
	}
	for _, run := range runs {
		count := 0
		for count < len(rows) && rows[count].Run == run.Number {
			count++
		}
		if count == 0 {
			return false
		}
		if run.Jobs == nil {
			run.Jobs = jobsOf(rows[:count])
		}
		rows = rows[count:]
	}
	return len(rows) == 0
}

// jobsOf does not copy a lone job, which is what most runs have.
func jobsOf(rows []*JobRow) []model.Job {
	if len(rows) == 1 {
		return unsafe.Slice(&rows[0].Job, 1)
	}
	jobs := make([]model.Job, len(rows))
	for i, row := range rows {
		jobs[i] = row.Job
	}
	return jobs
}

// TestIndex loads the tests, without their names.
func (h *History) TestIndex(ctx context.Context) (*TestIndex, error) {
	h = h.Whole()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.index != nil {
		return h.index, nil
	}
	files, entryRequests := wantEntryFiles(h.Tests)
	joins, joinRequests := wantList(h.Joins, joinBytes, JoinSchema().Decode)
	rules, ruleRequests := wantList(h.ownerFiles(), ownerRuleBytes, OwnerRuleSchema().Decode)
	if err := h.load(ctx, slices.Concat(entryRequests, joinRequests, ruleRequests)); err != nil {
		return nil, err
	}
	index := newTestIndex(files, WithJoins(h.Aliases, slices.Concat(joins...)))
	for _, segment := range h.Segments {
		for _, slice := range segment.Slices {
			if int(slice.LastTest) >= len(index.TestOf) {
				cause := slice.Outcomes.Name + " refers to tests that it does not list"
				return nil, &DamageError{File: ManifestName, Cause: cause}
			}
		}
	}
	index.setOwners(h.Ownerships, rules)
	h.index = index
	return index, nil
}

// Catalogue loads the tests with their names.
func (h *History) Catalogue(ctx context.Context) (*Catalogue, error) {
	index, err := h.TestIndex(ctx)
	if err != nil {
		return nil, err
	}
	h = h.Whole()
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.catalogue != nil {
		return h.catalogue, nil
	}
	if _, err := h.EntryRows(ctx, h.Tests); err != nil {
		return nil, err
	}
	h.catalogue = newCatalogue(index)
	return h.catalogue, nil
}

// SliceRef is a slice with its segment.
type SliceRef struct {
	Segment *Segment
	Slice   *Slice
}

// Refs lists the slices that may hold some of the entries.
func (s *Segment) Refs(entries EntrySet) []SliceRef {
	var refs []SliceRef
	for i := range s.Slices {
		slice := &s.Slices[i]
		if entries == nil || slices.Contains(entries[slice.FirstTest:slice.LastTest+1], true) {
			refs = append(refs, SliceRef{s, slice})
		}
	}
	return refs
}

// SegmentOf gives the index of the segment that holds a run's results, or Unknown.
func (m *Manifest) SegmentOf(run *model.Run) int {
	i := sort.Search(len(m.Segments), func(i int) bool { return m.Segments[i].LastRun >= run.Number })
	if run.Results == 0 || i == len(m.Segments) || m.Segments[i].FirstRun > run.Number {
		return model.Unknown
	}
	return i
}
