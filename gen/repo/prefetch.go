package repo

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/store"
)

// A prefetch takes the newest segments that cover what triage looks at, as far as they fit.
const (
	prefetchResults   = 1_100_000
	prefetchLeastRuns = 30
	prefetchMostRuns  = 500
	prefetchBytes     = 8 << 20
)

// prefetch asks a remote store, in one round trip, for what an add or a check will read.
// A wrong guess costs only time: Read fetches what is missing.
func (d *draft) prefetch(ctx context.Context, access store.Access) error {
	remote, ok := d.state.Stored().(store.Prefetcher)
	if !ok {
		return nil
	}
	var files []history.File
	for _, list := range d.manifest.Lists() {
		files = append(files, *list...)
	}
	files = append(files, recentFiles(d.manifest.Segments)...)
	var pages, folders []string
	if access == store.ForWriting {
		due := d.dueCheckpoints()
		if due > 0 {
			files = append(files, d.manifest.Checkpoints[due-1].Live)
		}
		if due > 0 || d.state.Manifest() == nil {
			folders = immutableFolders
		}
		if d.site.Publisher != nil {
			pages = d.site.Publisher.Pages()
		}
	}
	names := slices.Concat(pages, d.state.Key().StoredNames(namesOf(files)))
	return remote.Prefetch(ctx, names, folders)
}

// preload gives the work of decoding what the overview's triage will read, to be done while the input is read.
// What it fails to load is met again by whoever needs it.
func (d *draft) preload(ctx context.Context) func() {
	if d.edition == nil {
		return func() {}
	}
	var refs []history.SliceRef
	segments := slices.Clone(recentSegments(d.manifest.Segments))
	for i := range segments {
		refs = append(refs, segments[i].Refs(nil)...)
	}
	return func() { _, _ = d.loader.Blocks(ctx, refs, history.WithDurations) }
}

// recentSegments gives those that cover what triage looks at.
func recentSegments(segments []history.Segment) []history.Segment {
	results, runs := 0, 0
	for i := range slices.Backward(segments) {
		spent := results >= prefetchResults && runs >= prefetchLeastRuns
		if spent || runs >= prefetchMostRuns {
			return segments[i+1:]
		}
		results += segments[i].Results()
		runs += segments[i].Runs
	}
	return segments
}

// recentFiles gives as many of their files as fit, the newest and the numbers first.
func recentFiles(segments []history.Segment) []history.File {
	var numbers, texts []history.File
	for _, segment := range slices.Backward(recentSegments(segments)) {
		for _, slice := range segment.Slices {
			numbers = append(numbers, slice.Outcomes, slice.Durations)
			texts = append(texts, slice.Details)
		}
	}
	var files []history.File
	room := prefetchBytes
	for _, file := range slices.Concat(numbers, texts) {
		room -= file.Bytes
		if file.Name != "" && room >= 0 {
			files = append(files, file)
		}
	}
	return files
}
