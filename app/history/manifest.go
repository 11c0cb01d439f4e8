package history

import (
	"encoding/json"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// FormatVersion is the storage format that this program writes, and the newest that it reads.
const FormatVersion = 2

// ManifestName is the file that lists a site's live files.
const ManifestName = "manifest.json"

// Manifest is the one mutable part of a history.
type Manifest struct {
	Format      int    `json:"testlore_format"`
	Revision    int    `json:"revision"`
	UpdatedAt   int64  `json:"updated_at"` // Unix ms
	Title       string `json:"title"`
	TitleChosen bool   `json:"title_chosen,omitempty"` // by the user, so archives no longer set it
	NextRun     int32  `json:"next_run"`

	// KeyID names the key that the site is encrypted with, and is empty for a plain site.
	KeyID string `json:"key_id,omitempty"`

	// A program must know each of ReaderFeatures to read the site, and each of WriterFeatures to change it.
	ReaderFeatures []Feature `json:"reader_features,omitempty"`
	WriterFeatures []Feature `json:"writer_features,omitempty"`

	Runs     []File    `json:"runs"`
	Jobs     []File    `json:"jobs"`
	Tests    []File    `json:"tests"`
	Joins    []File    `json:"joins,omitempty"`
	Segments []Segment `json:"segments"`
	Removed  []File    `json:"removed,omitempty"`

	Evidence EvidenceSummary `json:"evidence,omitzero"`

	Settings  Settings   `json:"settings,omitzero"`
	Aliases   []Alias    `json:"aliases,omitempty"`
	Retention *Retention `json:"retention,omitempty"`

	Quarantines []Quarantine `json:"quarantines,omitempty"`
	Notes       []Note       `json:"notes,omitempty"`
	Channels    []Channel    `json:"channels,omitempty"`
	Ownerships  []Ownership  `json:"owners,omitempty"`

	// Projects and Tags are the filter bar's choices, so that it needs no catalogue.
	Projects []string `json:"projects,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	// Overview is the unfiltered triage digest, so that the first page needs no results.
	Overview json.RawMessage `json:"overview,omitempty"`

	Viewer      *Viewer      `json:"viewer,omitempty"`
	Checkpoints []Checkpoint `json:"checkpoints,omitempty"`

	// Spare is a copy of this manifest, from which it can be rebuilt.
	Spare File `json:"spare,omitzero"`

	// unknown holds the keys of a later program, which are written back as they were.
	unknown map[string]json.RawMessage
}

// NewManifest is that of a site without a history.
func NewManifest() *Manifest {
	return &Manifest{Format: FormatVersion, Runs: []File{}, Jobs: []File{}, Tests: []File{}, Segments: []Segment{}}
}

// File is an immutable file. Its name ends in the hash of its content.
type File struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
	Rows  int    `json:"rows"`
}

// Segment holds the results of the runs numbered FirstRun to LastRun.
type Segment struct {
	FirstRun int32    `json:"first_run"`
	LastRun  int32    `json:"last_run"`
	Runs     int      `json:"runs"` // that have results here
	Totals   []Totals `json:"totals,omitempty"`
	Slices   []Slice  `json:"slices"`
}

// Totals sums each entry over one class of a segment's runs: those of a branch,
// the others of a stream, or all the others. The classes cover the segment.
type Totals struct {
	Class
	Runs int `json:"runs"`
	File
}

// Class is a stream and a branch. Either may be left open, the branch first.
type Class struct {
	Stream   string `json:"stream,omitempty"`
	Branch   string `json:"branch,omitempty"`
	OfBranch bool   `json:"of_branch,omitempty"` // the branch counts, also if it is ""
}

// ClassesOf lists the classes that a run may be in, the narrowest first.
func ClassesOf(run *model.Run) [3]Class {
	return [...]Class{{run.Stream, run.Branch, true}, {Stream: run.Stream}, {}}
}

// TotalsOf gives the index of the totals that count a run, or Unknown.
func (s *Segment) TotalsOf(run *model.Run) int {
	for _, class := range ClassesOf(run) {
		i := slices.IndexFunc(s.Totals, func(t Totals) bool { return t.Class == class })
		if i >= 0 {
			return i
		}
	}
	return model.Unknown
}

// MaxSegmentSpan is how many run numbers a segment can cover.
const MaxSegmentSpan = 1 << 16

// Slice holds a segment's results for the catalogue entries FirstTest to LastTest.
type Slice struct {
	FirstTest int32 `json:"first_test"`
	LastTest  int32 `json:"last_test"`
	Outcomes  File  `json:"outcomes"`
	Durations File  `json:"durations"`
	Details   File  `json:"details,omitzero"`
}

// Alias joins the history of a renamed test to its new name.
type Alias struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Retention says which runs to keep. A zero limit does not apply.
type Retention struct {
	Days   int    `json:"days,omitempty"`
	Keep   int    `json:"keep,omitempty"`
	Stream string `json:"stream,omitempty"`
	Branch string `json:"branch,omitempty"`
}

// Viewer says which build of the viewer the site carries, and where.
type Viewer struct {
	Version string `json:"version"`
	Folder  string `json:"folder"`
}

// Checkpoint lists the files that were live at one revision. Once it is older
// than the grace period, earlier files that it does not list can be deleted.
type Checkpoint struct {
	At       int64 `json:"at"` // Unix ms
	Revision int   `json:"revision"`
	Live     File  `json:"live"`
}

// Results is the number of results in the segment.
func (s *Segment) Results() int {
	n := 0
	for i := range s.Slices {
		n += s.Slices[i].Outcomes.Rows
	}
	return n
}

// Files lists the segment's files.
func (s *Segment) Files() []File {
	var files []File
	for _, slice := range s.Slices {
		files = appendStored(files, slice.Outcomes, slice.Durations, slice.Details)
	}
	for _, totals := range s.Totals {
		files = append(files, totals.File)
	}
	return files
}

func appendStored(files []File, more ...File) []File {
	for _, file := range more {
		if file.Name != "" {
			files = append(files, file)
		}
	}
	return files
}

// Lists gives the lists of files that belong to no segment.
func (m *Manifest) Lists() []*[]File {
	return []*[]File{&m.Runs, &m.Jobs, &m.Tests, &m.Joins, &m.Removed, &m.Evidence.Index}
}

// Files lists the live Parquet files.
func (m *Manifest) Files() []File {
	files := m.ownerFiles()
	for _, list := range m.Lists() {
		files = append(files, *list...)
	}
	for i := range m.Segments {
		files = append(files, m.Segments[i].Files()...)
	}
	return files
}

// Bytes is the size of the live Parquet files.
func (m *Manifest) Bytes() int64 {
	var n int64
	for _, file := range m.Files() {
		n += int64(file.Bytes)
	}
	return n
}
