package ingest

import (
	"cmp"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
)

func gitLab(e env) CI {
	ci := CI{
		Name: "GitLab", RunKey: e["CI_PIPELINE_ID"], RunName: numbered("Pipeline", cmp.Or(e["CI_PIPELINE_IID"], e["CI_PIPELINE_ID"])), Stream: e["CI_PROJECT_NAME"],
		Job: e["CI_JOB_NAME"], Attempt: e.number("CI_JOB_ID"), URL: cmp.Or(e["CI_JOB_URL"], e["CI_PIPELINE_URL"]), Workspace: e["CI_PROJECT_DIR"],
		Private: e["CI_PROJECT_VISIBILITY"] == "private" || e["CI_PROJECT_VISIBILITY"] == "internal",
		Git: model.Git{
			Commit: e["CI_COMMIT_SHA"], Branch: cmp.Or(e["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"], e["CI_COMMIT_REF_NAME"]),
			Message: cmp.Or(e["CI_COMMIT_TITLE"], e["CI_COMMIT_MESSAGE"]), PullRequest: e["CI_MERGE_REQUEST_IID"], Repository: e["CI_PROJECT_URL"],
		},
	}
	if source := e["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"]; source != "" {
		ci.Git.Tested, ci.Git.Commit, ci.Git.Message = ci.Git.Commit, source, ""
	}
	if source := e["CI_MERGE_REQUEST_SOURCE_PROJECT_PATH"]; source != "" && source != cmp.Or(e["CI_MERGE_REQUEST_PROJECT_PATH"], e["CI_PROJECT_PATH"]) {
		ci.Git.Branch = forkBranch(path.Dir(source), ci.Git.Branch)
	}
	ci.Committed, _ = time.Parse(time.RFC3339, e["CI_COMMIT_TIMESTAMP"])
	return ci
}

func circle(e env) CI {
	ci := CI{
		// "Rerun from failed" starts a new workflow in the same workspace.
		Name: "CircleCI", RunKey: cmp.Or(e["CIRCLE_WORKFLOW_WORKSPACE_ID"], e["CIRCLE_WORKFLOW_ID"]), Stream: e["CIRCLE_PROJECT_REPONAME"],
		Job: e["CIRCLE_JOB"], Attempt: e.number("CIRCLE_BUILD_NUM"), URL: e["CIRCLE_BUILD_URL"],
		Git: model.Git{
			Commit: e["CIRCLE_SHA1"], Branch: forkBranch(e["CIRCLE_PR_USERNAME"], cmp.Or(e["CIRCLE_BRANCH"], e["CIRCLE_TAG"])),
			PullRequest: e["CIRCLE_PR_NUMBER"], Repository: e["CIRCLE_REPOSITORY_URL"],
		},
	}
	if pull := e["CIRCLE_PULL_REQUEST"]; pull != "" {
		ci.Git.PullRequest = cmp.Or(ci.Git.PullRequest, path.Base(pull))
	}
	if e.number("CIRCLE_NODE_TOTAL") > 1 {
		ci.Node = e["CIRCLE_NODE_INDEX"]
	}
	return ci
}

func azure(e env) CI {
	ci := CI{
		Name: "Azure Pipelines", RunKey: e["BUILD_BUILDID"], RunName: numbered(e["BUILD_DEFINITIONNAME"], e["BUILD_BUILDNUMBER"]), Stream: e["BUILD_DEFINITIONNAME"],
		Job: cmp.Or(e["SYSTEM_JOBDISPLAYNAME"], e["SYSTEM_JOBNAME"]), Attempt: e.number("SYSTEM_JOBATTEMPT"), Workspace: e["BUILD_SOURCESDIRECTORY"],
		Git: model.Git{
			Commit: e["BUILD_SOURCEVERSION"], Branch: cmp.Or(e["SYSTEM_PULLREQUEST_SOURCEBRANCH"], e["BUILD_SOURCEBRANCH"]), Message: e["BUILD_SOURCEVERSIONMESSAGE"],
			PullRequest: cmp.Or(e["SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"], e["SYSTEM_PULLREQUEST_PULLREQUESTID"]), Repository: e["BUILD_REPOSITORY_URI"],
		},
	}
	if stage := e["SYSTEM_STAGENAME"]; stage != "" && stage != "__default" {
		ci.Job = stage + " " + ci.Job
	}
	if e.number("SYSTEM_TOTALJOBSINPHASE") > 1 {
		ci.Node = e["SYSTEM_JOBPOSITIONINPHASE"]
	}
	if server := e["SYSTEM_TEAMFOUNDATIONSERVERURI"]; server != "" {
		ci.URL = strings.TrimSuffix(server, "/") + "/" + url.PathEscape(e["SYSTEM_TEAMPROJECTID"]) + "/_build/results?buildId=" + ci.RunKey
	}
	if source := e["SYSTEM_PULLREQUEST_SOURCECOMMITID"]; source != "" {
		ci.Git.Tested, ci.Git.Commit, ci.Git.Message = ci.Git.Commit, source, ""
	}
	if strings.EqualFold(e["SYSTEM_PULLREQUEST_ISFORK"], "true") {
		owner := ownerOf(e["SYSTEM_PULLREQUEST_SOURCEREPOSITORYURI"])
		if owner == "" || owner == ownerOf(ci.Git.Repository) { // for GitHub, Azure gives the target's address here
			owner = "fork"
		}
		ci.Git.Branch = forkBranch(owner, strings.TrimPrefix(ci.Git.Branch, "refs/heads/"))
	}
	return ci
}

func buildkite(e env) CI {
	pipeline := cmp.Or(e["BUILDKITE_PIPELINE_SLUG"], e["BUILDKITE_PIPELINE_NAME"])
	ci := CI{
		Name: "Buildkite", RunKey: e["BUILDKITE_BUILD_ID"], RunName: numbered(pipeline, e["BUILDKITE_BUILD_NUMBER"]), Stream: pipeline,
		Job: cmp.Or(e["BUILDKITE_LABEL"], e["BUILDKITE_STEP_KEY"]), Node: e["BUILDKITE_PARALLEL_JOB"], Attempt: e.number("BUILDKITE_RETRY_COUNT") + 1,
		URL: strings.TrimSuffix(e["BUILDKITE_BUILD_URL"]+"#"+e["BUILDKITE_JOB_ID"], "#"), Workspace: e["BUILDKITE_BUILD_CHECKOUT_PATH"],
		Git: model.Git{Branch: e["BUILDKITE_BRANCH"], Message: e["BUILDKITE_MESSAGE"], Repository: e["BUILDKITE_REPO"]},
	}
	if commit := e["BUILDKITE_COMMIT"]; commit != "HEAD" {
		ci.Git.Commit = commit
	}
	if pull := e["BUILDKITE_PULL_REQUEST"]; pull != "false" {
		ci.Git.PullRequest = pull
	}
	if owner := ownerOf(e["BUILDKITE_PULL_REQUEST_REPO"]); owner != ownerOf(ci.Git.Repository) {
		ci.Git.Branch = forkBranch(owner, ci.Git.Branch)
	}
	return ci
}

func jenkins(e env) CI {
	stream := e["JOB_NAME"]
	if e["BRANCH_NAME"] != "" && strings.Contains(stream, "/") { // a multibranch job is named PROJECT/BRANCH
		stream = path.Dir(stream)
	}
	branch := cmp.Or(e["CHANGE_BRANCH"], e["BRANCH_NAME"], strings.TrimPrefix(strings.TrimPrefix(e["GIT_BRANCH"], "refs/remotes/"), "origin/"))
	owner, _, _ := strings.Cut(e["CHANGE_FORK"], "/")
	return CI{
		Name: "Jenkins", RunKey: e["BUILD_TAG"], RunName: numbered(e["JOB_NAME"], e["BUILD_NUMBER"]), Stream: stream,
		Job: e["STAGE_NAME"], URL: e["BUILD_URL"], Workspace: e["WORKSPACE"],
		Git: model.Git{Commit: e["GIT_COMMIT"], Branch: forkBranch(owner, branch), PullRequest: e["CHANGE_ID"], Repository: e["GIT_URL"]},
	}
}
