package ingest

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/testlore/testlore/app/model"
)

func gitLab(e env) CI {
	ci := CI{
		Name:      "GitLab",
		RunKey:    e["CI_PIPELINE_ID"],
		RunName:   numbered("Pipeline", cmp.Or(e["CI_PIPELINE_IID"], e["CI_PIPELINE_ID"])),
		Stream:    e["CI_PROJECT_NAME"],
		Job:       e["CI_JOB_NAME"],
		Attempt:   e.number("CI_JOB_ID"),
		URL:       cmp.Or(e["CI_JOB_URL"], e["CI_PIPELINE_URL"]),
		Workspace: e["CI_PROJECT_DIR"],
		Private:   e["CI_PROJECT_VISIBILITY"] == "private" || e["CI_PROJECT_VISIBILITY"] == "internal",
		Git: model.Git{
			Commit:           e["CI_COMMIT_SHA"],
			CommittedAt:      unixMs(e["CI_COMMIT_TIMESTAMP"]),
			Branch:           cmp.Or(e["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"], e["CI_COMMIT_REF_NAME"]),
			Message:          cmp.Or(e["CI_COMMIT_TITLE"], e["CI_COMMIT_MESSAGE"]),
			PullRequest:      e["CI_MERGE_REQUEST_IID"],
			PullRequestTitle: e["CI_MERGE_REQUEST_TITLE"],
			// A fork's pipeline runs in the fork's project, and is judged with the one that it merges into.
			Repository:    cmp.Or(e["CI_MERGE_REQUEST_PROJECT_URL"], e["CI_PROJECT_URL"]),
			RepositoryID:  cmp.Or(e["CI_MERGE_REQUEST_PROJECT_ID"], e["CI_PROJECT_ID"]),
			DefaultBranch: e["CI_DEFAULT_BRANCH"],
		},
	}
	ci.identify()
	ci.setPullRequestHead(e["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"]) // set for merged results and merge trains
	source := e["CI_MERGE_REQUEST_SOURCE_PROJECT_PATH"]
	if source != "" && source != cmp.Or(e["CI_MERGE_REQUEST_PROJECT_PATH"], e["CI_PROJECT_PATH"]) {
		ci.setFork(path.Dir(source))
	}
	return ci
}

func circle(e env) CI {
	ci := CI{
		Name: "CircleCI",
		// "Rerun from failed" starts a new workflow in the same workspace.
		RunKey:  cmp.Or(e["CIRCLE_WORKFLOW_WORKSPACE_ID"], e["CIRCLE_WORKFLOW_ID"]),
		Stream:  e["CIRCLE_PROJECT_REPONAME"],
		Job:     e["CIRCLE_JOB"],
		Attempt: e.number("CIRCLE_BUILD_NUM"),
		URL:     e["CIRCLE_BUILD_URL"],
		Git: model.Git{
			Commit:      e["CIRCLE_SHA1"],
			Branch:      cmp.Or(e["CIRCLE_BRANCH"], e["CIRCLE_TAG"]),
			PullRequest: e["CIRCLE_PR_NUMBER"],
			Repository:  e["CIRCLE_REPOSITORY_URL"],
		},
	}
	if e["CIRCLE_PULL_REQUEST"] != "" {
		ci.Git.PullRequest = cmp.Or(ci.Git.PullRequest, path.Base(e["CIRCLE_PULL_REQUEST"]))
	}
	if e.number("CIRCLE_NODE_TOTAL") > 1 {
		ci.Node = e["CIRCLE_NODE_INDEX"]
	}
	ci.identify()
	ci.setFork(e["CIRCLE_PR_USERNAME"])
	return ci
}

func azure(e env) CI {
	ci := CI{
		Name:      "Azure Pipelines",
		RunKey:    e["BUILD_BUILDID"],
		RunName:   numbered(e["BUILD_DEFINITIONNAME"], e["BUILD_BUILDNUMBER"]),
		Stream:    e["BUILD_DEFINITIONNAME"],
		Job:       cmp.Or(e["SYSTEM_JOBDISPLAYNAME"], e["SYSTEM_JOBNAME"]),
		Attempt:   e.number("SYSTEM_JOBATTEMPT"),
		Workspace: e["BUILD_SOURCESDIRECTORY"],
		Git: model.Git{
			Commit:       e["BUILD_SOURCEVERSION"],
			Branch:       cmp.Or(e["SYSTEM_PULLREQUEST_SOURCEBRANCH"], e["BUILD_SOURCEBRANCH"]),
			Message:      e["BUILD_SOURCEVERSIONMESSAGE"],
			PullRequest:  cmp.Or(e["SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"], e["SYSTEM_PULLREQUEST_PULLREQUESTID"]),
			Repository:   e["BUILD_REPOSITORY_URI"],
			RepositoryID: e["BUILD_REPOSITORY_ID"],
		},
	}
	stage := e["SYSTEM_STAGENAME"]
	if stage != "" && stage != "__default" {
		ci.Job = stage + " " + ci.Job
	}
	if e.number("SYSTEM_TOTALJOBSINPHASE") > 1 {
		ci.Node = e["SYSTEM_JOBPOSITIONINPHASE"]
	}
	ci.identify(e["SYSTEM_JOBID"])
	server := strings.TrimSuffix(e["SYSTEM_TEAMFOUNDATIONSERVERURI"], "/")
	if server != "" {
		ci.URL = server + "/" + url.PathEscape(e["SYSTEM_TEAMPROJECTID"]) + "/_build/results?buildId=" + ci.RunKey
	}
	ci.setPullRequestHead(e["SYSTEM_PULLREQUEST_SOURCECOMMITID"])
	if strings.EqualFold(e["SYSTEM_PULLREQUEST_ISFORK"], "true") {
		owner := ownerOf(e["SYSTEM_PULLREQUEST_SOURCEREPOSITORYURI"])
		if owner == "" || owner == ownerOf(ci.Git.Repository) { // for GitHub, Azure gives the target's address here
			owner = "fork"
		}
		ci.setFork(owner)
	}
	return ci
}

func buildkite(e env) CI {
	pipeline := cmp.Or(e["BUILDKITE_PIPELINE_SLUG"], e["BUILDKITE_PIPELINE_NAME"])
	ci := CI{
		Name:      "Buildkite",
		RunKey:    e["BUILDKITE_BUILD_ID"],
		RunName:   numbered(pipeline, e["BUILDKITE_BUILD_NUMBER"]),
		Stream:    pipeline,
		Job:       cmp.Or(e["BUILDKITE_LABEL"], e["BUILDKITE_STEP_KEY"]),
		Node:      e["BUILDKITE_PARALLEL_JOB"],
		Attempt:   e.number("BUILDKITE_RETRY_COUNT") + 1,
		URL:       strings.TrimSuffix(e["BUILDKITE_BUILD_URL"]+"#"+e["BUILDKITE_JOB_ID"], "#"),
		Workspace: e["BUILDKITE_BUILD_CHECKOUT_PATH"],
		Git: model.Git{
			Branch:        e["BUILDKITE_BRANCH"],
			Message:       e["BUILDKITE_MESSAGE"],
			Repository:    e["BUILDKITE_REPO"],
			DefaultBranch: e["BUILDKITE_PIPELINE_DEFAULT_BRANCH"],
		},
	}
	ci.identify(e["BUILDKITE_JOB_ID"])
	if e["BUILDKITE_COMMIT"] != "HEAD" {
		ci.Git.Commit = e["BUILDKITE_COMMIT"]
	}
	if e["BUILDKITE_PULL_REQUEST"] != "false" {
		ci.Git.PullRequest = e["BUILDKITE_PULL_REQUEST"]
	}
	owner := ownerOf(e["BUILDKITE_PULL_REQUEST_REPO"])
	if owner != ownerOf(ci.Git.Repository) {
		ci.setFork(owner)
	}
	return ci
}

func isJenkins(e env) bool {
	hasServer := e["JENKINS_URL"] != "" || e["JENKINS_HOME"] != ""
	return e["BUILD_TAG"] != "" && hasServer || strings.HasPrefix(e["BUILD_TAG"], "jenkins-")
}

func jenkins(e env) CI {
	gitBranch := strings.TrimPrefix(strings.TrimPrefix(e["GIT_BRANCH"], "refs/remotes/"), "origin/")
	ci := CI{
		Name:      "Jenkins",
		RunKey:    e["BUILD_TAG"],
		RunName:   numbered(e["JOB_NAME"], e["BUILD_NUMBER"]),
		Stream:    e["JOB_NAME"],
		Job:       e["STAGE_NAME"],
		URL:       e["BUILD_URL"],
		Workspace: e["WORKSPACE"],
		Git: model.Git{
			Commit:           e["GIT_COMMIT"],
			Branch:           cmp.Or(e["CHANGE_BRANCH"], e["BRANCH_NAME"], gitBranch),
			PullRequest:      e["CHANGE_ID"],
			PullRequestTitle: e["CHANGE_TITLE"],
			Repository:       e["GIT_URL"],
		},
	}
	if e["BRANCH_NAME"] != "" && strings.Contains(ci.Stream, "/") { // a multibranch job is named PROJECT/BRANCH
		ci.Stream = path.Dir(ci.Stream)
	}
	if e["BRANCH_IS_PRIMARY"] == "true" {
		ci.Git.DefaultBranch = e["BRANCH_NAME"]
	}
	// Jenkins has no id for a stage's execution. Those that run side by side differ in node or workspace.
	ci.identify(e["NODE_NAME"], e["WORKSPACE"])
	owner, _, _ := strings.Cut(e["CHANGE_FORK"], "/")
	ci.setFork(owner)
	return ci
}
