package ingest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
)

func TestDetectCI(t *testing.T) {
	for environ, want := range map[string]ingest.CI{
		`CI_PIPELINE_ID=8 CI_PIPELINE_IID=3 CI_JOB_ID=41 CI_JOB_NAME=unit CI_PROJECT_NAME=shop CI_COMMIT_SHA=merge
		CI_COMMIT_REF_NAME=fix CI_MERGE_REQUEST_IID=2 CI_MERGE_REQUEST_SOURCE_PROJECT_PATH=guest/shop CI_PROJECT_ID=7
		CI_PROJECT_PATH=team/shop CI_JOB_URL=https://ci.example/41 CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=c
		CI_COMMIT_TITLE=Merge CI_MERGE_REQUEST_TITLE=Round CI_DEFAULT_BRANCH=trunk`: {
			Name: "GitLab", RunKey: "8", RunName: "Pipeline #3", Stream: "shop", Job: "unit", Attempt: 41, Fork: true,
			URL: "https://ci.example/41",
			Git: model.Git{
				Commit: "c", Tested: "merge", Branch: "guest:fix", PullRequest: "2", PullRequestTitle: "Round",
				RepositoryID: "7", DefaultBranch: "trunk",
			},
		},
		`BUILD_TAG=jenkins-shop-PR-2-7 JOB_NAME=shop/PR-2 BUILD_NUMBER=7 BRANCH_NAME=PR-2 CHANGE_ID=2 CHANGE_BRANCH=fix
		CHANGE_TITLE=Round GIT_COMMIT=c GIT_URL=git@git.example:team/shop.git`: {
			Name: "Jenkins", RunKey: "jenkins-shop-PR-2-7", RunName: "shop/PR-2 #7", Stream: "shop",
			Git: model.Git{
				Commit: "c", Branch: "fix", PullRequest: "2", PullRequestTitle: "Round",
				Repository: "https://git.example/team/shop",
			},
		},
		`CIRCLE_WORKFLOW_ID=w CIRCLE_JOB=unit CIRCLE_BUILD_NUM=9 CIRCLE_NODE_TOTAL=2 CIRCLE_NODE_INDEX=1 CIRCLE_SHA1=c
		CIRCLE_BRANCH=fix CIRCLE_PULL_REQUEST=https://git.example/pull/2`: {
			Name: "CircleCI", RunKey: "w", Job: "unit", Node: "1", Attempt: 9,
			Git: model.Git{Commit: "c", Branch: "fix", PullRequest: "2"},
		},
		`BUILD_BUILDID=6 BUILD_DEFINITIONNAME=shop SYSTEM_JOBNAME=unit SYSTEM_JOBATTEMPT=2 BUILD_SOURCEVERSION=c
		BUILD_SOURCEBRANCH=refs/heads/a/b SYSTEM_TEAMFOUNDATIONSERVERURI=https://ci.example/team/ SYSTEM_TEAMPROJECTID=p`: {
			Name: "Azure Pipelines", RunKey: "6", RunName: "shop", Stream: "shop", Job: "unit", Attempt: 2,
			URL: "https://ci.example/team/p/_build/results?buildId=6", Git: model.Git{Commit: "c", Branch: "a/b"},
		},
		`BUILDKITE_BUILD_ID=b BUILDKITE_PIPELINE_SLUG=shop BUILDKITE_RETRY_COUNT=1 BUILDKITE_COMMIT=HEAD
		BUILDKITE_BRANCH=main BUILDKITE_PULL_REQUEST=false BUILDKITE_BUILD_URL=https://ci.example/4 BUILDKITE_JOB_ID=j`: {
			Name: "Buildkite", RunKey: "b", RunName: "shop", Stream: "shop", Attempt: 2, URL: "https://ci.example/4#j",
			Git: model.Git{Branch: "main"},
		},
		"CI=true": {},
	} {
		got, found := ingest.DetectCI(strings.Fields(environ))
		equal(t, found, want.Name != "")
		equal(t, got.Caller != "", found)
		got.Caller = ""
		equal(t, got, want)
	}
}

// gitHubJob is the environment of a job that an event started.
func gitHubJob(t *testing.T, event string, more ...string) []string {
	dir := files{"event.json": event}.write(t)
	return slices.Concat(onGitHub, []string{"GITHUB_EVENT_PATH=" + filepath.Join(dir, "event.json")}, more)
}

func detect(environ []string) ingest.CI {
	ci, _ := ingest.DetectCI(environ)
	return ci
}

const pullRequest = `{"repository": {"id": 12, "full_name": "team/shop", "default_branch": "trunk"}, "pull_request":
	{"number": 5, "title": "Round totals", "head": {"sha": "HEAD", "ref": "fix", "repo": {"full_name": "team/shop"}}}}`

func TestGitHubPullRequest(t *testing.T) {
	equal(t, detect(gitHubJob(t, pullRequest, "GITHUB_SHA=merge")).Git, model.Git{
		Commit: "HEAD", Tested: "merge", Branch: "fix", PullRequest: "5", PullRequestTitle: "Round totals",
		Repository: "https://github.com/team/shop", RepositoryID: "12", DefaultBranch: "trunk",
	})
}

func TestGitHubMergeQueue(t *testing.T) {
	const event = `{"merge_group": {"head_commit": {"message": "Round (#5)\n\nWhy", "timestamp": "1970-01-01T00:00:09Z"}}}`
	ci := detect(gitHubJob(t, event, "GITHUB_SHA=c", "GITHUB_REF=refs/heads/gh-readonly-queue/release/2/pr-5-0a1b2c"))
	equal(t, ci.Git, model.Git{
		Commit: "c", CommittedAt: 9000, Message: "Round (#5)", Branch: "gh-readonly-queue/release/2/pr-5",
		PullRequest: "5", Repository: "https://github.com/team/shop",
	})
}

func TestGitHubForks(t *testing.T) {
	fromFork := strings.Replace(pullRequest, `{"full_name": "team/shop"}`, `{"full_name": "guest/shop"}`, 1)
	equal(t, detect(gitHubJob(t, pullRequest)).Fork, false)
	equal(t, detect(gitHubJob(t, fromFork)).Fork, true)
	equal(t, detect(gitHubJob(t, fromFork, "GITHUB_EVENT_NAME=pull_request_target")).Fork, false)
	equal(t, detect(gitHubJob(t, pullRequest, "GITHUB_ACTOR=dependabot[bot]")).Fork, true)
}

func TestGitHubMatrixNames(t *testing.T) {
	for matrix, want := range map[string]string{
		"":     "test Linux",
		"null": "test Linux",
		`{"python": "3.12", "db": {"name": "pg", "tls": true, "ports": [5432]}, "extra": ""}`: "test (3.12, pg, true, 5432) Linux",
	} {
		equal(t, detect(gitHubJob(t, "{}", "TESTLORE_MATRIX="+matrix)).Job, want)
	}
	long := func(end string) string {
		return detect(gitHubJob(t, "{}", `TESTLORE_MATRIX={"a": "`+strings.Repeat("x", 500)+end+`"}`)).Job
	}
	if long("1") == long("2") || len(long("1")) > 100 {
		t.Errorf("long matrices are named %q and %q", long("1"), long("2"))
	}
}

func TestCallerTellsJobsApartAndStepsNot(t *testing.T) {
	caller := func(more ...string) string { return detect(gitHubJob(t, "{}", more...)).Caller }
	equal(t, caller("GITHUB_ACTION=first"), caller("GITHUB_ACTION=second"))
	for _, other := range []string{
		"GITHUB_JOB=lint", "GITHUB_RUN_ID=901", "GITHUB_RUN_ATTEMPT=3", "RUNNER_NAME=second", "RUNNER_TRACKING_ID=next",
		`TESTLORE_MATRIX={"node": 24}`,
	} {
		if caller(other) == caller() {
			t.Errorf("%s is taken for the same job", other)
		}
	}
}

func runGit(t *testing.T, dir string, args ...string) string {
	t.Helper()
	git := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=t@example.com"}, args...)...)
	git.Dir = dir
	git.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_COMMITTER_DATE=" + morning.Format(time.RFC3339)}
	out, err := git.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestShallowCloneKnowsItsParent(t *testing.T) {
	origin, first := checkout(t, files{})
	runGit(t, origin, "commit", "--allow-empty", "-m", "Round\n\nparent of all evil")
	clone := t.TempDir()
	runGit(t, clone, "clone", "--depth=1", "file://"+origin, ".")
	files{"a.xml": junit(time.Now(), "a")}.writeTo(t, clone)
	equal(t, importOne(t, ingest.Options{Dir: clone}, "a.xml").Git, model.Git{
		Commit: runGit(t, clone, "rev-parse", "HEAD"), Parent: first, CommittedAt: morning.UnixMilli(),
		Message: "Round", Branch: "work", DefaultBranch: "work", Dirty: model.DirtyNo,
	})
}

func TestTestedCommitIsTheOneCheckedOut(t *testing.T) {
	dir, base := checkout(t, files{"a.xml": junit(time.Now(), "a")})
	tested := func(head, sha string) string {
		environ := gitHubJob(t, strings.Replace(pullRequest, "HEAD", head, 1), "GITHUB_SHA="+sha)
		return importOne(t, ingest.Options{Dir: dir, Environ: environ}, "a.xml").TestedCommit()
	}
	equal(t, tested("fffffff", base), base)
	equal(t, tested(base, "eeeeeee"), base) // the job checked out the pull request's head

	runGit(t, dir, "commit", "--allow-empty", "-m", "Merge")
	equal(t, tested("fffffff", base), runGit(t, dir, "rev-parse", "HEAD")) // pull_request_target names the base
}
