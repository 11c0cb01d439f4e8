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
	URL     string
	// Caller tells this execution of the job from all others of the pipeline.
	Caller  string
	Private bool // the repository is known not to be public
	Git     model.Git

	Committed time.Time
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
	case e["BUILD_TAG"] != "" && (e["JENKINS_URL"] != "" || e["JENKINS_HOME"] != "" || strings.HasPrefix(e["BUILD_TAG"], "jenkins-")):
		ci = jenkins(e)
	default:
		return CI{}, false
	}
	ci.Git.Repository, ci.Git.Message = webAddress(ci.Git.Repository), firstLine(ci.Git.Message)
	ci.Git.Branch = strings.TrimPrefix(strings.TrimPrefix(ci.Git.Branch, "refs/heads/"), "refs/tags/")
	if !strings.HasPrefix(ci.URL, "http") {
		ci.URL = ""
	}
	return ci, true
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

// forkBranch keeps a fork's main apart from the project's own.
func forkBranch(owner, branch string) string {
	if owner == "" || branch == "" || strings.HasPrefix(branch, owner+":") {
		return branch
	}
	return owner + ":" + branch
}

// ownerOf is the user or group in a repository's address.
func ownerOf(remote string) string {
	if page := webAddress(remote); page != "" {
		return path.Base(path.Dir(page))
	}
	return ""
}
