package model

import (
	"cmp"
	"encoding/json"
	"slices"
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

// Verdict is how a run or a job ended. It is empty when not known.
type Verdict string

// A failed run can hold only passing tests.
const (
	VerdictPassed  Verdict = "passed"
	VerdictFailed  Verdict = "failed"
	VerdictStopped Verdict = "stopped" // before all its tests had run
)

// VerdictOf is the verdict that counts imply. It is empty if they say nothing.
func VerdictOf(c Counts) Verdict {
	switch {
	case c.Failed > 0 || c.TimedOut > 0:
		return VerdictFailed
	case c.Interrupted > 0:
		return VerdictStopped
	case c.Total > 0 && c.Failed == 0:
		return VerdictPassed
	}
	return ""
}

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
	Commit string `json:"commit,omitzero"`
	// Tested is set if another commit was checked out, such as Commit merged into its base.
	Tested      string `json:"tested,omitzero"`
	Parent      string `json:"parent,omitzero"`       // Commit's first
	CommittedAt int64  `json:"committed_at,omitzero"` // Commit's committer time, in Unix ms
	Message     string `json:"message,omitzero"`      // its first line
	Branch      string `json:"branch,omitzero"`       // owner:branch for a fork
	Dirty       Dirty  `json:"dirty,omitzero"`

	PullRequest      string `json:"pull_request,omitzero"` // its number
	PullRequestTitle string `json:"pull_request_title,omitzero"`

	Repository    string `json:"repository,omitzero"`    // web address, without credentials
	RepositoryID  string `json:"repository_id,omitzero"` // the host's, which outlasts a rename
	DefaultBranch string `json:"default_branch,omitzero"`
}

// TestedCommit is the commit whose code ran.
func (g *Git) TestedCommit() string { return cmp.Or(g.Tested, g.Commit) }

// OtherCommit reports whether both name a commit, and neither names the other's.
func (g *Git) OtherCommit(other *Git) bool {
	if g.Commit == "" || other.Commit == "" {
		return false
	}
	related := SameCommit(g.Commit, other.Commit) || SameCommit(g.Commit, other.Tested) ||
		SameCommit(g.Tested, other.Commit)
	return !related
}

// Fill completes g from a lesser source. Of one that describes another commit, it takes only the repository.
func (g *Git) Fill(from Git) {
	g.Repository = cmp.Or(g.Repository, from.Repository)
	g.RepositoryID = cmp.Or(g.RepositoryID, from.RepositoryID)
	g.DefaultBranch = cmp.Or(g.DefaultBranch, from.DefaultBranch)
	if g.OtherCommit(&from) {
		return
	}
	if SameCommit(g.Commit, from.Tested) { // g names the merge, and from knows what was merged
		g.Commit, g.Parent, g.CommittedAt, g.Message = "", "", 0, ""
	}
	if SameCommit(g.Tested, from.Commit) { // from describes the merge
		from.Parent, from.CommittedAt, from.Message = "", 0, ""
	}
	if strings.HasSuffix(from.Branch, ":"+g.Branch) { // only the CI knows that it is a fork's
		g.Branch = from.Branch
	}
	g.Commit = cmp.Or(g.Commit, from.Commit)
	g.Tested = cmp.Or(g.Tested, from.Tested)
	g.Parent = cmp.Or(g.Parent, from.Parent)
	g.CommittedAt = cmp.Or(g.CommittedAt, from.CommittedAt)
	g.Message = cmp.Or(g.Message, from.Message)
	g.Branch = cmp.Or(g.Branch, from.Branch)
	g.Dirty = cmp.Or(g.Dirty, from.Dirty)
	g.PullRequest = cmp.Or(g.PullRequest, from.PullRequest)
	g.PullRequestTitle = cmp.Or(g.PullRequestTitle, from.PullRequestTitle)
}

// SameCommit allows either hash to be a short form. It is false if one is empty.
func SameCommit(a, b string) bool {
	n := min(len(a), len(b))
	return n > 0 && strings.EqualFold(a[:n], b[:n])
}

// Label is what a source says of a run as a whole.
type Label struct {
	Key    string `json:"key"` // unique in the stream
	Stream string `json:"stream"`
	Name   string `json:"name,omitzero"`
	Spec   string `json:"spec,omitzero"` // the one file that a run without results tested
	Git
}

// Run is the stored summary of a run. Everything after Jobs follows from the jobs and the results.
type Run struct {
	Number int32  // rises with each stored run; results refer to it
	ID     string // unique in the site: Key, unless another stream has taken it
	Label
	// Jobs has at least one. They are shared, and must not be changed.
	Jobs []Job

	StartedAt  int64 // Unix ms
	DurationMs int64 // wall time, or Unknown
	Workers    int   // or Unknown
	Verdict    Verdict
	Tally
	CountsState  Completeness
	DetailsState Completeness
	Results      int // stored results
	Steps        Steps

	// ProjectsJSON is parsed by Projects, which most views do not need.
	ProjectsJSON string
}

// CompareRuns orders runs by start, and by the order of adding where that is the same.
func CompareRuns(a, b *Run) int {
	return cmp.Or(cmp.Compare(a.StartedAt, b.StartedAt), cmp.Compare(a.Number, b.Number))
}

// Whole reports whether every result of the run is stored.
func (r *Run) Whole() bool { return r.DetailsState == Complete }

// InPipeline reports whether the pipeline with an id, which may come from --run-id, added to the run.
func (r *Run) InPipeline(id string) bool {
	added := slices.ContainsFunc(r.Jobs, func(job Job) bool { return job.Pipeline == id })
	return id != "" && (r.Key == id || added)
}

// Projects splits the run's tally by project.
func (r *Run) Projects() (projects []ProjectTally) {
	if r.ProjectsJSON != "" {
		_ = json.Unmarshal([]byte(r.ProjectsJSON), &projects) // setProjects wrote it, and a hash vouches for the file
	}
	switch {
	case len(projects) == 1: // a lone project's tally is the run's, and is not stored again
		projects[0].Tally = r.Tally
	case len(projects) == 0 && r.Results > 0:
		projects = []ProjectTally{{Tally: r.Tally}}
	}
	return projects
}

func (r *Run) setProjects(projects []ProjectTally) {
	var text []byte // plain data cannot fail to marshal
	switch {
	case len(projects) > 1:
		text, _ = json.Marshal(projects)
	case len(projects) == 1 && projects[0].Project != "":
		text, _ = json.Marshal([]map[string]string{{"project": projects[0].Project}})
	}
	r.ProjectsJSON = string(text)
}
