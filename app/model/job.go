package model

import (
	"cmp"
	"slices"
	"strconv"
)

// Job is what one CI job, shard or command contributed to a run. Empty fields are not known.
type Job struct {
	// Name is the same for every attempt of a job.
	Name string `json:"name,omitzero"`
	// Named is set if the user chose the name, and so vouches that no other job has it.
	Named  bool `json:"named,omitzero"`
	Shard  int  `json:"shard,omitzero"`  // from 1; 0 if not a shard
	Shards int  `json:"shards,omitzero"` // how many the run should have
	// Attempt is the CI's number for this execution. Higher is later, but it need not count from 1.
	Attempt int `json:"attempt,omitzero"`
	// Superseded is set if the job ran again. Results that the re-run did not repeat still count.
	Superseded bool `json:"superseded,omitzero"`

	// Pipeline is the id of the pipeline that added the job, if the run's key does not say.
	Pipeline string `json:"pipeline,omitzero"`
	// Caller is a hash that tells the CI job that added it from all others of the pipeline.
	Caller string `json:"caller,omitzero"`
	URL    string `json:"url,omitzero"` // of the CI job
	Links  []Link `json:"links,omitempty"`

	Tool        string `json:"tool,omitzero"` // the runner in lower case: playwright, jest, go, pytest, ...
	ToolVersion string `json:"tool_version,omitzero"`
	Recipe      Recipe `json:"recipe,omitzero"`
	Folder      string `json:"folder,omitzero"` // where the runner was started, from the repository's root

	StartedAt  int64 `json:"started_at"`  // Unix ms; always set, and never later than the import
	DurationMs int64 `json:"duration_ms"` // wall time, or Unknown
	// WrittenAt is when the newest input file was written, in Unix ms. It orders the
	// re-runs of a shard or a named job that give the same start, and is stored only for those.
	WrittenAt int64 `json:"written_at,omitzero"`
	// Undated is set if the input gives no time, so that another execution can write the same bytes.
	Undated bool `json:"undated,omitzero"`

	Workers  int     `json:"workers,omitzero"`
	Planned  *int    `json:"planned,omitzero"`
	ExitCode *int    `json:"exit_code,omitzero"`
	Verdict  Verdict `json:"verdict,omitzero"` // only the source's own: see [Job.VerdictWith]
	Problem  string  `json:"problem,omitzero"` // an error outside any test
	Steps    Steps   `json:"steps,omitempty"`

	// Cleared is the error of a file that did not load here and did in a re-run. It is no longer a result.
	Cleared string `json:"cleared,omitzero"`

	// Counts are the source's own, for a job that lacks some or all of its
	// results. When nil, the results are counted.
	Counts       *Counts      `json:"counts,omitzero"`
	CountsState  Completeness `json:"counts_state,omitzero"`  // empty is Complete
	DetailsState Completeness `json:"details_state,omitzero"` // empty is Complete

	// Omitted says why the job lacks error text that its input had.
	Omitted Omission `json:"omitted,omitzero"`

	Format string `json:"format,omitzero"`
	Digest string `json:"digest"`
	// Absorbed are the digests of other inputs whose results the job holds.
	Absorbed []string `json:"absorbed,omitempty"`
	// Unread are the files that could not be read.
	Unread []Input `json:"unread,omitempty"`
}

// Omission is a reason for error text not to be stored.
type Omission uint8

// Where two reasons apply, the higher one is kept.
const (
	OmittedNothing Omission = iota
	OmittedStacks           // all but the messages, by the user's choice
	OmittedLost             // some was in a file that could not be repaired
	OmittedErrors           // all of it, by the user's choice
	OmittedPrivate          // all of it: the repository is private, and the site may not be
)

// OmissionNames are the stored forms.
var OmissionNames = [...]string{"", "stacks", "lost", "errors", "private"}

// Recipe is how a job was requested.
type Recipe struct {
	Command string `json:"command,omitempty"` // a whole command line, if the source has one
	Script  string `json:"script,omitempty"`
	Mode    string `json:"mode,omitempty"`
	Options string `json:"options,omitempty"`
}

// Link leads to a report or artifact. Its URL is http(s) or relative.
type Link struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// Input names a file without giving its location away.
type Input struct {
	Name string `json:"name"` // base name
	Key  string `json:"key"`  // hash of its path as given
}

// Steps counts steps by category, in the order of StepNames. It is nil when the source does not count steps.
type Steps []int

// StepNames are the step categories.
var StepNames = [...]string{"assertions", "actions", "network", "hooks", "waits", "others"}

// Plus gives the sum as a new slice.
func (s Steps) Plus(other Steps) Steps {
	if s == nil && other == nil {
		return nil
	}
	sum := make(Steps, len(StepNames))
	copy(sum, s)
	for i := range min(len(sum), len(other)) {
		sum[i] += max(other[i], 0)
	}
	return sum
}

// EndedAt is when the job ended as far as is known, in Unix ms.
func (j *Job) EndedAt() int64 { return j.StartedAt + max(j.DurationMs, 0) }

// ShardName is I/N.
func (j *Job) ShardName() string { return strconv.Itoa(j.Shard) + "/" + strconv.Itoa(j.Shards) }

// SameName reports whether two jobs have one name and shard, as the attempts of a job do.
func (j *Job) SameName(other *Job) bool { return j.Name == other.Name && j.Shard == other.Shard }

// Holds reports whether the job has the results of an input.
func (j *Job) Holds(digest string) bool {
	return j.Digest == digest || slices.Contains(j.Absorbed, digest)
}

// VerdictWith is how the job ended, given the counts of its results. It is never
// better than the results, the source's own verdict or the exit code.
func (j *Job) VerdictWith(counts Counts) Verdict {
	fromCounts := VerdictOf(counts)
	switch {
	case fromCounts == VerdictFailed || j.Verdict == VerdictFailed:
		return VerdictFailed
	case j.Verdict == VerdictStopped:
		return VerdictStopped
	case j.Problem != "":
		return VerdictFailed
	case fromCounts == VerdictStopped:
		return VerdictStopped
	case j.ExitCode != nil && *j.ExitCode != 0:
		return VerdictFailed
	}
	return cmp.Or(j.Verdict, fromCounts)
}

// MissingShards lists the shards, as I/N, that a run should have and has not.
// Jobs that split their tests differently each need all their own shards.
func MissingShards(jobs []Job) []string {
	present := map[string]bool{}
	var sizes []int
	for i := range jobs {
		job := &jobs[i]
		if job.Shards == 0 {
			continue
		}
		present[job.ShardName()] = true
		if !slices.Contains(sizes, job.Shards) {
			sizes = append(sizes, job.Shards)
		}
	}
	var missing []string
	for _, size := range sizes {
		for shard := range size {
			wanted := Job{Shard: shard + 1, Shards: size}
			if !present[wanted.ShardName()] {
				missing = append(missing, wanted.ShardName())
			}
		}
	}
	return missing
}
