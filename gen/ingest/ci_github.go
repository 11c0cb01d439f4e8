package ingest

import (
	"cmp"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/testlore/testlore/app/model"
)

// gitHubEvent is what started a workflow run.
type gitHubEvent struct {
	Repository  gitHubRepository   `json:"repository"`
	HeadCommit  gitHubCommit       `json:"head_commit"`
	PullRequest *gitHubPullRequest `json:"pull_request"`
	MergeGroup  struct {
		HeadCommit gitHubCommit `json:"head_commit"`
	} `json:"merge_group"`
	// WorkflowRun is the run that triggered this one, and whose results it publishes.
	WorkflowRun *gitHubRun `json:"workflow_run"`
}

type gitHubRepository struct {
	ID            int64  `json:"id"`
	FullName      string `json:"full_name"`
	Private       bool   `json:"private"`
	DefaultBranch string `json:"default_branch"`
}

type gitHubCommit struct {
	Message   string `json:"message"`
	Timestamp string `json:"timestamp"`
}

type gitHubPullRequest struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Head   struct {
		SHA        string           `json:"sha"`
		Ref        string           `json:"ref"`
		Repository gitHubRepository `json:"repo"`
	} `json:"head"`
}

type gitHubRun struct {
	ID           int64               `json:"id"`
	Name         string              `json:"name"`
	Event        string              `json:"event"`
	Number       int                 `json:"run_number"`
	Attempt      int                 `json:"run_attempt"`
	URL          string              `json:"html_url"`
	Ended        string              `json:"updated_at"`
	SHA          string              `json:"head_sha"`
	Branch       string              `json:"head_branch"`
	Repository   gitHubRepository    `json:"head_repository"`
	HeadCommit   gitHubCommit        `json:"head_commit"`
	PullRequests []gitHubPullRequest `json:"pull_requests"`
}

func gitHub(e env) CI {
	event := readGitHubEvent(e["GITHUB_EVENT_PATH"])
	ci := CI{
		Name:      "GitHub Actions",
		RunKey:    e["GITHUB_RUN_ID"],
		RunName:   numbered(e["GITHUB_WORKFLOW"], e["GITHUB_RUN_NUMBER"]),
		Stream:    e["GITHUB_WORKFLOW"],
		Job:       gitHubJobName(e),
		Attempt:   e.number("GITHUB_RUN_ATTEMPT"),
		Workspace: e["GITHUB_WORKSPACE"],
		Private:   event.Repository.Private,
		Git: model.Git{
			Commit:        e["GITHUB_SHA"],
			Branch:        cmp.Or(e["GITHUB_HEAD_REF"], e["GITHUB_REF"], e["GITHUB_REF_NAME"]),
			RepositoryID:  e["GITHUB_REPOSITORY_ID"],
			DefaultBranch: event.Repository.DefaultBranch,
		},
	}
	// A runner does one job at a time, and gives each a new tracking id. GitHub's imitations may set neither.
	ci.identify(cmp.Or(e["RUNNER_NAME"]+e["RUNNER_TRACKING_ID"], e["GITHUB_WORKSPACE"]))
	if event.Repository.ID != 0 {
		ci.Git.RepositoryID = cmp.Or(ci.Git.RepositoryID, strconv.FormatInt(event.Repository.ID, 10))
	}
	if e["GITHUB_REPOSITORY"] != "" {
		ci.Git.Repository = cmp.Or(e["GITHUB_SERVER_URL"], "https://github.com") + "/" + e["GITHUB_REPOSITORY"]
		ci.URL = ci.Git.Repository + "/actions/runs/" + ci.RunKey
	}
	if ci.URL != "" && e["TESTLORE_CHECK_RUN_ID"] != "" {
		ci.URL += "/job/" + e["TESTLORE_CHECK_RUN_ID"]
	}
	if pull, ok := strings.CutPrefix(e["GITHUB_REF"], "refs/pull/"); ok {
		ci.Git.PullRequest, _, _ = strings.Cut(pull, "/")
	}
	ci.setGitHubCommit(cmp.Or(event.HeadCommit, event.MergeGroup.HeadCommit))

	var source gitHubRepository
	switch {
	case event.PullRequest != nil:
		ci.setGitHubPullRequest(event.PullRequest)
		source = event.PullRequest.Head.Repository
	case event.WorkflowRun != nil:
		ci.setTriggeringRun(event.WorkflowRun)
		source = event.WorkflowRun.Repository
	}
	repository := cmp.Or(e["GITHUB_REPOSITORY"], event.Repository.FullName)
	if source.FullName != "" && !strings.EqualFold(source.FullName, repository) {
		ci.setFork(path.Dir(source.FullName))
	}
	ci.readMergeQueue()
	hasOwnRights := event.WorkflowRun != nil || e["GITHUB_EVENT_NAME"] == "pull_request_target"
	isDependabot := e["GITHUB_ACTOR"] == "dependabot[bot]" // GitHub gives its jobs the rights of a fork's
	ci.Fork = ci.Fork && !hasOwnRights || isDependabot
	return ci
}

// readGitHubEvent gives an empty event if there is none to read, as in a container that lacks the file.
func readGitHubEvent(file string) gitHubEvent {
	var event gitHubEvent
	data, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(data, &event) != nil {
		return gitHubEvent{}
	}
	return event
}

func (ci *CI) setGitHubCommit(commit gitHubCommit) {
	ci.Git.Message = commit.Message
	ci.Git.CommittedAt = unixMs(commit.Timestamp)
}

func (ci *CI) setGitHubPullRequest(pull *gitHubPullRequest) {
	ci.Git.PullRequest = strconv.Itoa(pull.Number)
	ci.Git.PullRequestTitle = pull.Title
	ci.Git.Branch = cmp.Or(pull.Head.Ref, ci.Git.Branch)
	ci.setPullRequestHead(pull.Head.SHA)
}

func (ci *CI) setTriggeringRun(run *gitHubRun) {
	ci.Own = new(*ci)
	ci.Triggered, _ = time.Parse(time.RFC3339, run.Ended)
	ci.RunKey = strconv.FormatInt(run.ID, 10)
	ci.RunName = numbered(run.Name, strconv.Itoa(run.Number))
	ci.Stream = run.Name
	ci.Attempt = run.Attempt
	ci.URL = run.URL
	ci.Git.Commit = run.SHA
	ci.Git.Branch = run.Branch
	ci.setGitHubCommit(run.HeadCommit)
	if run.Event == "pull_request" && len(run.PullRequests) == 1 {
		ci.Git.PullRequest = strconv.Itoa(run.PullRequests[0].Number)
	}
}

// readMergeQueue takes the pull request from a branch named gh-readonly-queue/BASE/pr-NUMBER-COMMIT.
// It drops the commit, so that a pull request's turns in the queue are one branch.
func (ci *CI) readMergeQueue() {
	queue, entry := path.Split(branchName(ci.Git.Branch))
	entry, isPull := strings.CutPrefix(entry, "pr-")
	if isPull && strings.HasPrefix(queue, "gh-readonly-queue/") {
		ci.Git.PullRequest, _, _ = strings.Cut(entry, "-")
		ci.Git.Branch = queue + "pr-" + ci.Git.PullRequest
	}
}

// gitHubJobName is "test (3.12, postgres) Linux". The jobs of a matrix share GITHUB_JOB,
// and GitHub has no variable for their values: the action passes them as TESTLORE_MATRIX.
func gitHubJobName(e env) string {
	name := e["GITHUB_JOB"]
	values := matrixValues(e["TESTLORE_MATRIX"])
	if values != "" {
		name += " (" + values + ")"
	}
	return strings.TrimSpace(name + " " + e["RUNNER_OS"])
}

// matrixValues lists the values in a matrix job's JSON, in order. A hash stands for the end of a long list.
func matrixValues(matrix string) string {
	const longest, hashDigits = 60, 8
	var values []string
	decoder := jsontext.NewDecoder(strings.NewReader(matrix))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		container, length := decoder.StackIndex(decoder.StackDepth())
		isName := container == '{' && length%2 == 1
		isScalar := strings.ContainsRune(`"0tf`, rune(token.Kind()))
		if isScalar && !isName && token.String() != "" {
			values = append(values, token.String())
		}
	}
	list := []rune(strings.Join(values, ", "))
	if len(list) <= longest {
		return string(list)
	}
	return string(list[:longest]) + "… " + model.HashID(values...)[:hashDigits]
}
