package ingest

import (
	"cmp"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/testlore/testlore/app/model"
)

type gitHubRepository struct {
	FullName string `json:"full_name"`
	Private  bool   `json:"private"`
}

type gitHubCommit struct {
	Message   string `json:"message"`
	Timestamp string `json:"timestamp"`
}

type gitHubEvent struct {
	Repository  gitHubRepository `json:"repository"`
	HeadCommit  gitHubCommit     `json:"head_commit"`
	PullRequest *struct {
		Number int `json:"number"`
		Head   struct {
			SHA  string           `json:"sha"`
			Ref  string           `json:"ref"`
			Repo gitHubRepository `json:"repo"`
		} `json:"head"`
	} `json:"pull_request"`
	// WorkflowRun is the run that triggered this one, and whose results it publishes.
	WorkflowRun *struct {
		ID         int64            `json:"id"`
		Name       string           `json:"name"`
		Number     int              `json:"run_number"`
		Attempt    int              `json:"run_attempt"`
		URL        string           `json:"html_url"`
		Ended      string           `json:"updated_at"`
		SHA        string           `json:"head_sha"`
		Branch     string           `json:"head_branch"`
		Repo       gitHubRepository `json:"head_repository"`
		HeadCommit gitHubCommit     `json:"head_commit"`
	} `json:"workflow_run"`
}

func gitHub(e env) CI {
	ci := CI{
		Name: "GitHub Actions", RunKey: e["GITHUB_RUN_ID"], RunName: numbered(e["GITHUB_WORKFLOW"], e["GITHUB_RUN_NUMBER"]), Stream: e["GITHUB_WORKFLOW"],
		// The jobs of a matrix share GITHUB_JOB; their system is all that the environment tells apart.
		Job: strings.TrimSpace(e["GITHUB_JOB"] + " " + e["RUNNER_OS"]), Attempt: e.number("GITHUB_RUN_ATTEMPT"), Workspace: e["GITHUB_WORKSPACE"],
		Git: model.Git{Commit: e["GITHUB_SHA"], Branch: cmp.Or(e["GITHUB_HEAD_REF"], e["GITHUB_REF"], e["GITHUB_REF_NAME"])},
	}
	repository := e["GITHUB_REPOSITORY"]
	if repository != "" {
		ci.Git.Repository = cmp.Or(e["GITHUB_SERVER_URL"], "https://github.com") + "/" + repository
		ci.URL = ci.Git.Repository + "/actions/runs/" + ci.RunKey
	}
	if pull, ok := strings.CutPrefix(e["GITHUB_REF"], "refs/pull/"); ok {
		ci.Git.PullRequest, _, _ = strings.Cut(pull, "/")
	}
	var event gitHubEvent
	if data, err := os.ReadFile(e["GITHUB_EVENT_PATH"]); err != nil || json.Unmarshal(data, &event) != nil {
		return ci
	}
	head, from := event.HeadCommit, gitHubRepository{}
	if pull := event.PullRequest; pull != nil {
		ci.Git.PullRequest, from = strconv.Itoa(pull.Number), pull.Head.Repo
		ci.Git.Tested, ci.Git.Commit, ci.Git.Branch = ci.Git.Commit, cmp.Or(pull.Head.SHA, ci.Git.Commit), cmp.Or(pull.Head.Ref, ci.Git.Branch)
	} else if run := event.WorkflowRun; run != nil {
		ci.Own = new(ci)
		ci.Triggered, _ = time.Parse(time.RFC3339, run.Ended)
		ci.RunKey, ci.RunName, ci.Stream = strconv.FormatInt(run.ID, 10), numbered(run.Name, strconv.Itoa(run.Number)), run.Name
		ci.Attempt, ci.URL, ci.Git.Commit, ci.Git.Branch, head, from = run.Attempt, run.URL, run.SHA, run.Branch, run.HeadCommit, run.Repo
	}
	if from.FullName != "" && !strings.EqualFold(from.FullName, cmp.Or(repository, event.Repository.FullName)) {
		ci.Git.Branch = forkBranch(path.Dir(from.FullName), ci.Git.Branch)
	}
	ci.Private, ci.Git.Message = event.Repository.Private, head.Message
	ci.Committed, _ = time.Parse(time.RFC3339, head.Timestamp)
	return ci
}
