package ingest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
)

// checkout makes a repository with one commit, made in the morning.
func checkout(t testing.TB, f files) (dir, commit string) {
	t.Helper()
	dir = f.write(t)
	files{"code.txt": "1"}.writeTo(t, dir)
	for _, args := range []string{"init -b work", "add code.txt", "commit -m Begin", "remote add origin https://me:hunter22@git.example/team/shop.git", "rev-parse HEAD"} {
		git := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, strings.Fields(args)...)...)
		git.Dir, git.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_COMMITTER_DATE=" + morning.Format(time.RFC3339)}
		out, err := git.CombinedOutput()
		if err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
		commit = strings.TrimSpace(string(out))
	}
	return dir, commit
}

var onGitHub = []string{
	"GITHUB_RUN_ID=900", "GITHUB_RUN_ATTEMPT=2", "GITHUB_RUN_NUMBER=12", "GITHUB_WORKFLOW=CI", "GITHUB_JOB=test", "RUNNER_OS=Linux",
	"GITHUB_REPOSITORY=team/shop", "GITHUB_REF=refs/heads/main",
}

func TestGitContext(t *testing.T) {
	dir, commit := checkout(t, files{
		"new.xml": junit(morning.Add(time.Hour), "a"), "old.xml": junit(morning.Add(-time.Hour), "a"),
		"west.xml": strings.Replace(junit(morning.Add(-5*time.Hour), "a"), `Z"`, `"`, 1),
	})
	want := model.Git{Commit: commit, Branch: "work", Dirty: model.DirtyNo, Message: "Begin", Repository: "https://git.example/team/shop"}
	want.CommittedAt = morning.UnixMilli()
	equal(t, importOne(t, ingest.Options{Dir: dir}, "new.xml").Git, want)
	equal(t, importOne(t, ingest.Options{Dir: dir}, "west.xml").Git, want)
	equal(t, importOne(t, ingest.Options{Dir: dir, Commit: "fffffff"}, "new.xml").Git, model.Git{Commit: "fffffff", Repository: want.Repository})

	old := importOne(t, ingest.Options{Dir: dir, Environ: onGitHub}, "old.xml")
	equal(t, old.Label, model.Label{Key: old.Jobs[0].Digest[:12], Stream: "default"})

	files{"code.txt": "22"}.writeTo(t, dir)
	equal(t, importOne(t, ingest.Options{Dir: dir}, "new.xml").Dirty, model.DirtyYes)
}

func TestPipelineNamesTheRun(t *testing.T) {
	dir, commit := checkout(t, files{"a.xml": junit(time.Now(), "a"), "b.xml": junit(time.Now(), "b"), "zen.jsonl": input(t, "playwright/zen.jsonl")})
	o := ingest.Options{Dir: dir, Environ: append(onGitHub[:len(onGitHub):len(onGitHub)], "GITHUB_SHA="+commit)}
	record := importOne(t, o, "a.xml")
	equal(t, record.Label, model.Label{Key: "900", Stream: "CI", Name: "CI #12", Git: model.Git{
		Commit: commit, Branch: "main", Dirty: model.DirtyNo, Message: "Begin", Repository: "https://github.com/team/shop",
		CommittedAt: morning.UnixMilli(),
	}})
	job := record.Jobs[0]
	equal(t, []string{job.Name, job.URL}, []string{"test Linux", "https://github.com/team/shop/actions/runs/900"})
	equal(t, job.Attempt, 2)

	own := importOne(t, o, "zen.jsonl")
	equal(t, []string{own.Key, own.Stream, own.Jobs[0].Name}, []string{"2024-03-01T10-00-00-000Z__nightly", "Shop", ""})

	o.Each = true
	if runs := importAll(t, o, "a.xml", "b.xml"); runs[0].Key == runs[1].Key {
		t.Error("--each gave two files the pipeline's id")
	}

	o = ingest.Options{Dir: files{"a.xml": junit(morning, "a")}.write(t), Environ: onGitHub}
	equal(t, importOne(t, o, "a.xml").KeySource, model.KeyDerived)
}

func TestPullRequestFromAFork(t *testing.T) {
	dir, merge := checkout(t, files{
		"a.xml":      junit(time.Now(), "a"),
		"event.json": `{"repository":{"full_name":"team/shop","private":true},"pull_request":{"number":5,"head":{"sha":"abc123","ref":"main","repo":{"full_name":"guest/shop"}}}}`,
	})
	environ := append([]string{"GITHUB_SHA=" + merge, "GITHUB_EVENT_PATH=" + filepath.Join(dir, "event.json")}, onGitHub...)
	equal(t, importOne(t, ingest.Options{Dir: dir, Environ: environ}, "a.xml").Git,
		model.Git{Commit: "abc123", Tested: merge, Branch: "guest:main", PullRequest: "5", Dirty: model.DirtyNo, Repository: "https://github.com/team/shop"})
	ci, _ := ingest.DetectCI(environ)
	equal(t, ci.Private, true)
}

func TestWorkflowStartedByAnother(t *testing.T) {
	ended := time.Now().Add(-10 * time.Minute)
	dir := files{
		"theirs.xml": junit(ended.Add(-time.Minute), "a"), "ours.xml": junit(time.Now(), "a"),
		"event.json": `{"workflow_run":{"id":800,"name":"Tests","head_sha":"abc123","head_branch":"fix","updated_at":"` + ended.Format(time.RFC3339) + `"}}`,
	}.write(t)
	o := ingest.Options{Dir: dir, Environ: append([]string{"GITHUB_EVENT_PATH=" + filepath.Join(dir, "event.json")}, onGitHub...)}
	theirs, ours := importOne(t, o, "theirs.xml"), importOne(t, o, "ours.xml")
	equal(t, []string{theirs.Key, theirs.Stream, theirs.Commit}, []string{"800", "Tests", "abc123"})
	equal(t, []string{ours.Key, ours.Stream, ours.Commit}, []string{"900", "CI", "abc123"})
}

func TestCommitDatedInTheFuture(t *testing.T) {
	committed := time.Now().Add(time.Hour).Format(time.RFC3339)
	dir := files{
		"a.xml":      junit(time.Now(), "a"),
		"event.json": `{"head_commit":{"id":"abc123","timestamp":"` + committed + `"}}`,
	}.write(t)
	environ := append([]string{"GITHUB_SHA=abc123", "GITHUB_EVENT_PATH=" + filepath.Join(dir, "event.json")}, onGitHub...)
	ci, _ := ingest.DetectCI(environ)
	equal(t, ci.Git.CommittedAt > time.Now().UnixMilli(), true)

	record := importOne(t, ingest.Options{Dir: dir, Environ: environ}, "a.xml")
	equal(t, []string{record.Key, record.Stream, record.Commit, record.Branch}, []string{"900", "CI", "abc123", "main"})
	equal(t, record.CommittedAt, 0)
}
