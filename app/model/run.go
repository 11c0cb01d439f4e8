package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Completeness says how much of a run's counts or results is stored.
type Completeness string

// The three states of completeness.
const (
	Complete    Completeness = "complete"
	Partial     Completeness = "partial"
	Unavailable Completeness = "unavailable"
)

// Verdict is how a run ended. It is empty when not known.
type Verdict string

// A failed run can hold only passing tests.
const (
	VerdictPassed  Verdict = "passed"
	VerdictFailed  Verdict = "failed"
	VerdictStopped Verdict = "stopped"
)

// Dirty says whether the work tree had uncommitted changes.
type Dirty int8

// The zero value is "not known".
const (
	DirtyUnknown Dirty = iota
	DirtyNo
	DirtyYes
)

// Git is the code that a run tested. Empty fields are not known.
type Git struct {
	Commit      string
	Branch      string // owner:branch for a fork
	Dirty       Dirty
	Message     string // first line
	PullRequest string // its number
	Repository  string // web address, without credentials
}

// Label is what a source says of a run as a whole.
type Label struct {
	Key    string // the source's id; parts with one Key and Stream are one run
	Stream string
	Name   string
	Spec   string // the one file that a run without results tested
	Git
}

// Run is the stored summary of a run. Everything after Label follows from the
// run's parts and results.
type Run struct {
	Number int32  // rises with each stored run; results refer to it
	ID     string // unique in the site: Key, unless another stream has taken it
	Label
	StartedAt  int64 // Unix ms
	DurationMs int64 // wall time, or Unknown
	Workers    int   // or Unknown
	Verdict    Verdict
	Tally
	CountsState  Completeness
	DetailsState Completeness
	Results      int // stored results
	Steps        Steps

	// Both stay JSON until asked for: most views need neither.
	ProjectsJSON string
	OriginJSON   string
}

// Tally sums the results of a run, or of one project in it.
type Tally struct {
	Counts
	Files      int   `json:"files"`        // or Unknown
	Timed      int   `json:"timed"`        // results, skips aside, that have a duration
	TestTimeMs int64 `json:"test_time_ms"` // their sum, or Unknown
	P95Ms      int64 `json:"p95_ms"`       // their 95th percentile, or Unknown
}

// ProjectTally is one project's share of a run.
type ProjectTally struct {
	Project string `json:"project"`
	Tally
}

// Steps counts a run's steps by category, in the order of StepNames.
// It is nil when the source does not count steps.
type Steps []int

// StepNames are the step categories.
var StepNames = [...]string{"assertions", "actions", "network", "hooks", "waits", "others"}

// Origin is how a run came about.
type Origin struct {
	Tool        string `json:"tool,omitempty"` // the runner in lower case: playwright, jest, vitest, go, pytest, ...
	ToolVersion string `json:"tool_version,omitempty"`
	Recipe      Recipe `json:"recipe,omitzero"`
	Links       []Link `json:"links,omitempty"`
	Parts       []Part `json:"parts"`
}

// Recipe is how a run was requested.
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

// Part is what one job, shard or call of `add` gave to a run.
type Part struct {
	Job      string `json:"job,omitempty"`     // the same for every attempt of a job
	Shard    int    `json:"shard,omitempty"`   // from 1; 0 if not a shard
	Shards   int    `json:"shards,omitempty"`  // how many the run should have
	Attempt  int    `json:"attempt,omitempty"` // of the job; higher is later
	Digest   string `json:"digest"`            // of the input: the same input has the same digest
	Format   string `json:"format,omitempty"`
	URL      string `json:"url,omitempty"`      // the CI job
	Pipeline string `json:"pipeline,omitempty"` // the CI pipeline's id, where it is not the run's key

	StartedAt  int64   `json:"started_at"`  // Unix ms; always set
	DurationMs int64   `json:"duration_ms"` // wall time, or Unknown
	Workers    int     `json:"workers,omitempty"`
	Planned    *int    `json:"planned,omitempty"`
	ExitCode   *int    `json:"exit_code,omitempty"`
	Verdict    Verdict `json:"verdict,omitempty"` // only the source's own
	Problem    string  `json:"problem,omitempty"` // an error outside any test
	Steps      Steps   `json:"steps,omitempty"`

	// Counts are the source's own, for a part that lacks some or all of its
	// results. When nil, the results are counted.
	Counts       *Counts      `json:"counts,omitempty"`
	CountsState  Completeness `json:"counts_state,omitempty"`  // empty is Complete
	DetailsState Completeness `json:"details_state,omitempty"` // empty is Complete

	Broken     []Input  `json:"broken,omitempty"`     // files that could not be read
	Absorbed   []string `json:"absorbed,omitempty"`   // digests of inputs that it replaced or was repaired by
	Superseded bool     `json:"superseded,omitempty"` // by a later attempt

	// JobChosen says that the user named the job, so no other job has its name.
	JobChosen bool `json:"-"`
}

// Input names a file without giving its location away.
type Input struct {
	Name string `json:"name"` // base name
	Key  string `json:"key"`  // hash of its path as given
}

// Record is a whole run, or one part of it, on its way into or out of a site.
type Record struct {
	Label
	Origin
	Results []Result

	// KeySource says how far Key can be trusted to mean "the same run".
	KeySource KeySource
	// Inputs are the keys of the files that were read: one that matches a
	// stored part's Broken input repairs it.
	Inputs []string
}

// KeySource is where a run's key came from.
type KeySource uint8

const (
	// KeyShared is a flag's or a CI pipeline's id: other jobs may add to the run.
	KeyShared KeySource = iota
	// KeyOwn is the archive's own id: other content for the same job and shard replaces the stored part.
	KeyOwn
	// KeyDerived was made from the input's digest, for want of an id.
	KeyDerived
)

// SameCommit allows either hash to be a short form.
func SameCommit(a, b string) bool {
	n := min(len(a), len(b))
	return n > 0 && strings.EqualFold(a[:n], b[:n])
}

// NamesakeKey sets a run apart from an earlier one that has its key, by a time of its own in Unix ms.
func NamesakeKey(key string, at int64) string {
	return key + "-" + HashID(strconv.FormatInt(at, 10))[:6]
}

// ShardName is I/N.
func (p *Part) ShardName() string { return strconv.Itoa(p.Shard) + "/" + strconv.Itoa(p.Shards) }

// MissingShards lists the shards, as I/N, that a run should have and has not.
// Jobs that split their tests differently each need all their own shards.
func MissingShards(parts []Part) []string {
	present := map[[2]int]bool{}
	var sizes []int
	for _, part := range parts {
		if present[[2]int{part.Shard, part.Shards}] = true; part.Shards > 0 && !slices.Contains(sizes, part.Shards) {
			sizes = append(sizes, part.Shards)
		}
	}
	var missing []string
	for _, size := range sizes {
		for shard := 1; shard <= size; shard++ {
			if !present[[2]int{shard, size}] {
				missing = append(missing, (&Part{Shard: shard, Shards: size}).ShardName())
			}
		}
	}
	return missing
}

// CompareRuns orders runs by start, and by the order of adding where that is the same.
func CompareRuns(a, b *Run) int {
	return cmp.Or(cmp.Compare(a.StartedAt, b.StartedAt), cmp.Compare(a.Number, b.Number))
}

// Origin says how the run came about.
func (r *Run) Origin() (origin Origin) {
	parseStored(r.OriginJSON, &origin)
	return origin
}

// Projects splits the run's tally by project.
func (r *Run) Projects() (projects []ProjectTally) {
	parseStored(r.ProjectsJSON, &projects)
	switch {
	case len(projects) == 1: // a lone project's tally is the run's, and is not stored again
		projects[0].Tally = r.Tally
	case len(projects) == 0 && r.Results > 0:
		projects = []ProjectTally{{Tally: r.Tally}}
	}
	return projects
}

// parseStored reads JSON that testlore wrote into a file whose hash has been checked.
func parseStored[V any](text string, into *V) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), into) // the hash vouches for it
	}
}

// Whole reports whether every result of the run is stored.
func (r *Run) Whole() bool { return r.DetailsState == Complete }
