package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/assemble"
)

// Options say what the files do not, and override what they do.
type Options struct {
	// Each makes every path a run of its own.
	Each                                         bool
	RunID, Name, Stream, Project, Commit, Branch string
	// Job overrides the CI's job label.
	Job           string
	Shard, Shards int
	Started       time.Time
	// ExitCode is the runner's, if known.
	ExitCode *int
	// Execution is set if testlore ran the tests itself. It has the exit code.
	Execution *Execution
	Links     []model.Link
	// Query is the path of the SQL file that reads a SQLite database.
	Query string
	// Evidence, if set, says whether to read evidence. Like SiteMasks, it is asked once the site is open.
	Evidence func() bool
	// Masks match the volatile parts of titles.
	Masks []*regexp.Regexp
	// SiteMasks, if set, is asked before each pass for the masks that the site keeps. They apply first.
	SiteMasks func() []string

	Stdin   io.Reader
	Environ []string
	Dir     string
	// Zone is this machine's. Nil is UTC.
	Zone *time.Location
	// Exclude is a folder that is never searched for input: the site being written.
	Exclude string
	// Progress may be nil.
	Progress func(doneBytes, totalBytes int64)
}

// Check finds the mistakes that show before any file is read.
func (o *Options) Check(paths []string) error {
	switch {
	case len(paths) == 0:
		return errors.New("name at least one file or folder of test results")
	case o.Each && o.RunID != "" && len(paths) > 1:
		return errors.New("--each makes several runs and --run-id names one; use one of them")
	case o.Each && o.ExitCode != nil && len(paths) > 1:
		return errors.New("--each makes several runs and --exit-code is that of one; add them one at a time")
	case o.Shard < 0 || o.Shard > o.Shards || o.Shards > 0 && o.Shard == 0 || o.Shards > archive.MaxShards:
		return fmt.Errorf("--shard must be I/N with I from 1 to N, and N at most %d", archive.MaxShards)
	case !o.Started.IsZero() && !archive.PlausibleTime(o.Started.UnixMilli()):
		return fmt.Errorf("--started %s is not a time at which tests can have run", o.Started.Format(time.RFC3339))
	}
	for _, link := range o.Links {
		if err := CheckLink(link.URL); err != nil { // not in the flag, whose error would repeat any password
			return fmt.Errorf("--link %s: %w", link.Name, err)
		}
	}
	return nil
}

// override applies the flags, which outrank every other source.
func (o *Options) override(record *model.Record, piece assemble.Piece) {
	if o.RunID != "" {
		record.Key = o.RunID
		record.KeySource = model.KeyShared
	}
	record.Name = cmp.Or(o.Name, record.Name)
	record.Stream = cmp.Or(o.Stream, record.Stream, DefaultStream)
	record.StreamFromCI = record.StreamFromCI && o.Stream == ""
	record.Commit = cmp.Or(o.Commit, record.Commit)
	record.Branch = cmp.Or(o.Branch, record.Branch)
	job := &record.Jobs[0]
	job.Links = slices.Concat(job.Links, o.Links)
	if piece.Exported {
		return
	}
	job.Named = o.Job != ""
	// The jobs of a matrix can share a name, and then only their project tells them apart.
	job.Name = cmp.Or(o.Job, strings.TrimSpace(job.Name+" "+o.Project))
	if o.Shards > 0 {
		job.Shard = o.Shard
		job.Shards = o.Shards
	}
	if job.Shards == 0 && !job.Named {
		job.WrittenAt = 0
	}
	if !o.Started.IsZero() {
		job.StartedAt = o.Started.UnixMilli()
		job.Undated = false
	}
	if o.ExitCode != nil && !piece.OthersFailed {
		job.ExitCode = o.ExitCode
	}
}

// withSiteMasks gives the site's masks, then those of the caller that the site lacks.
func withSiteMasks(patterns []string, own []*regexp.Regexp) (masks []*regexp.Regexp, err error) {
	for _, pattern := range patterns {
		mask, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("the site's mask: %w; set it again with `testlore config mask`", err)
		}
		masks = append(masks, mask)
	}
	for _, mask := range own {
		if !slices.Contains(patterns, mask.String()) {
			masks = append(masks, mask)
		}
	}
	return masks, nil
}
