package history

import (
	"context"
	"fmt"
	"github.com/testlore/testlore/app/model"
	"slices"
	"sort"
	"sync"
)

// History is one revision of a site.
type History struct {
	*Manifest
	*Loader
	// AllRuns are oldest first.
	AllRuns []*model.Run

	mutex     sync.Mutex
	catalogue *Catalogue
}

// Open loads the run summaries.
func Open(ctx context.Context, loader *Loader, manifest *Manifest) (*History, error) {
	files, err := loader.RunRows(ctx, manifest.Runs)
	if err != nil {
		return nil, err
	}
	h := &History{Manifest: manifest, Loader: loader}
	stored := 0
	for _, runs := range files {
		for i := range runs {
			h.AllRuns = append(h.AllRuns, &runs[i])
			stored += runs[i].Results
		}
	}
	for i := range manifest.Segments {
		stored -= manifest.Segments[i].Results()
	}
	if stored != 0 {
		return nil, &DamageError{File: ManifestName, Cause: "its runs and its results do not add up"}
	}
	slices.SortFunc(h.AllRuns, model.CompareRuns)
	return h, nil
}

// Catalogue loads the tests.
func (h *History) Catalogue(ctx context.Context) (*Catalogue, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.catalogue != nil {
		return h.catalogue, nil
	}
	files, err := h.EntryRows(ctx, h.Tests)
	if err != nil {
		return nil, err
	}
	catalogue := NewCatalogue(files, h.Aliases)
	for _, segment := range h.Segments {
		for _, slice := range segment.Slices {
			if int(slice.LastTest) >= len(catalogue.Entries) {
				return nil, &DamageError{File: ManifestName, Cause: fmt.Sprintf("%s refers to tests that it does not list", slice.Outcomes.Name)}
			}
		}
	}
	h.catalogue = catalogue
	return catalogue, nil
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
