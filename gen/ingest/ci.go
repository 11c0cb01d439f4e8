package ingest

import (
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
)

// CI is what a continuous integration service says of the running job. Empty fields are not known.
type CI struct {
	Name    string // of the service
	RunKey  string // the same for every job and attempt of a pipeline
	RunName string
	Stream  string // the workflow
	Job     string // the same for every attempt
	Node    string // which of a job's parallel copies this is
	Attempt int    // higher is later
	// Caller is the same for every step of this execution of the job, and differs for every other.
	Caller string
	URL    string

	Private bool // the repository is known not to be public
	// Fork is set if the job runs an outsider's change, and so may lack secrets and the right to write.
	Fork      bool
	Git       model.Git
	Workspace string

	// Own is set when the fields above are those of another pipeline, whose end at
	// Triggered started this one. It describes this one, for tests that it runs itself.
	Own       *CI
	Triggered time.Time
}

type env map[string]string

func environment(environ []string) env {
	e := make(env, len(environ))
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		e[name] = value
	}
	return e
}

func (e env) number(name string) int {
	n, _ := strconv.Atoi(e[name])
	return max(n, 0)
}

// DetectCI recognises GitHub Actions, GitLab, CircleCI, Azure Pipelines, Buildkite and Jenkins.
func DetectCI(environ []string) (CI, bool) {
	e := environment(environ)
	var ci CI
	switch {
	case e["GITHUB_RUN_ID"] != "":
		ci = gitHub(e)
	case e["CI_PIPELINE_ID"] != "":
		ci = gitLab(e)
	case e["CIRCLE_WORKFLOW_ID"] != "":
		ci = circle(e)
	case e["BUILD_BUILDID"] != "":
		ci = azure(e)
	case e["BUILDKITE_BUILD_ID"] != "":
		ci = buildkite(e)
	case isJenkins(e):
		ci = jenkins(e)
	default:
		return CI{}, false
	}
	ci.tidy()
	return ci, true
}

// identify sets Caller. The marks tell this execution from others that have its name and attempt.
func (ci *CI) identify(marks ...string) {
	ci.Caller = model.HashID(append(marks, ci.RunKey, ci.Job, ci.Node, strconv.Itoa(ci.Attempt))...)
}

// setPullRequestHead names the commit that people know, where the one that is checked out is its merge.
func (ci *CI) setPullRequestHead(head string) {
	git := &ci.Git
	if head == "" || model.SameCommit(head, git.Commit) {
		return
	}
	git.Tested = git.Commit
	git.Commit = head
	git.Message = ""
	git.CommittedAt = 0
}

// setFork keeps a fork's main apart from the project's own.
func (ci *CI) setFork(owner string) {
	if owner == "" {
		return
	}
	ci.Fork = true
	branch := branchName(ci.Git.Branch)
	if branch != "" && !strings.HasPrefix(branch, owner+":") {
		ci.Git.Branch = owner + ":" + branch
	}
}

func (ci *CI) tidy() {
	git := &ci.Git
	git.Repository = webAddress(git.Repository)
	git.Message = firstLine(git.Message)
	git.PullRequestTitle = firstLine(git.PullRequestTitle)
	git.Branch = branchName(git.Branch)
	git.DefaultBranch = branchName(git.DefaultBranch)
	if !strings.HasPrefix(ci.URL, "http") {
		ci.URL = ""
	}
}

func branchName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/tags/")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

func numbered(name, number string) string {
	if number == "" {
		return name
	}
	return strings.TrimSpace(name + " #" + number)
}

// unixMs gives 0 for anything but an RFC 3339 time.
func unixMs(text string) int64 {
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0
	}
	return parsed.UnixMilli()
}

// ownerOf is the user or group in a repository's address.
func ownerOf(remote string) string {
	page := webAddress(remote)
	if page == "" {
		return ""
	}
	return path.Base(path.Dir(page))
}
