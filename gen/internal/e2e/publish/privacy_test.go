package publish

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/s3test"
	"github.com/testlore/testlore/gen/internal/storetest"
)

const password = "made-up-pa55word-0123456789"

func withPassword(address, password string) string {
	return strings.Replace(address, "://", "://ci:"+password+"@", 1)
}

func lacks(t *testing.T, what, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) {
			t.Errorf("%s holds %q", what, secret)
		}
	}
}

// everythingIn is the content of every commit and file that a repository's branches lead to.
func everythingIn(t *testing.T, repo storetest.Repository) string {
	return repo.Git(t, "log", "--all", "--patch", "--text", "--format=fuller")
}

func TestGitCredentialsReachNoLogAndNoSite(t *testing.T) {
	t.Parallel()
	repo := storetest.NewRepository(t)
	address := repo.Serve(t, storetest.RequirePassword(password))
	s := siteAt(t, "git+"+withPassword(address, password)+"#gh-pages", "GIT_TRACE=1", "GIT_CURL_VERBOSE=1")
	// The job's checkout has the same credentials in its remote, as on GitLab.
	storetest.Git(t, s.dir, "init", "--quiet")
	storetest.Git(t, s.dir, "commit", "--quiet", "--allow-empty", "--message=Begin")
	storetest.Git(t, s.dir, "remote", "add", "origin", withPassword(address, password))
	storetest.WriteFiles(t, s.dir, map[string]string{"junit.xml": junit("shop", 0, 3)})

	for _, args := range [][]string{{"add", "junit.xml"}, {"runs", "--format=json"}, {"show", "latest"}, {"verify"}, {"prune", "--purge-branch"}} {
		result := s.run(t, args...)
		lacks(t, "the output of "+args[0], result.stdout+result.stderr, password)
	}
	lacks(t, "the branch", everythingIn(t, repo), password)

	for _, location := range []string{
		"git+" + withPassword(address, password+"-wrong") + "#gh-pages",
		"git+" + strings.Replace(address, "://", "://"+password+"@", 1) + "#gh-pages",
		"git+" + withPassword(address, password) + "-absent#gh-pages",
		"git+" + withPassword(address, password),
		withPassword(address, password),
	} {
		result := execute(s.command("add", "junit.xml", "--site", location))
		equal(t, "exit code for "+location, result.code, 2)
		lacks(t, "the error for "+location, result.stdout+result.stderr, password)
	}
}

func TestAWSCredentialsReachNoLogAndNoSite(t *testing.T) {
	t.Parallel()
	_, s := remoteBucket(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			t.Error(err)
		}
		lacks(t, r.URL.Path, string(body), s3test.AccessKey, s3test.SecretKey)
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.ServeHTTP(w, r)
	})
	added := s.addRuns(t, 0, 0, 3)
	refused := execute(s.with("AWS_SECRET_ACCESS_KEY=" + password).command("runs"))
	equal(t, "exit code with a wrong key", refused.code, 2)
	lacks(t, "the output", added.stdout+added.stderr+refused.stdout+refused.stderr, s3test.SecretKey, password)
}

func TestAWSProfileGivesTheKeyAndTheEndpoint(t *testing.T) {
	t.Parallel()
	direct := newBucket(t)
	s := siteAt(t, direct.location, "AWS_PROFILE=reports", "AWS_CONFIG_FILE=aws-config")
	storetest.WriteFiles(t, s.dir, map[string]string{"aws-config": strings.Join([]string{
		"[profile reports]", "endpoint_url = " + seaweed.Get(t).Endpoint,
		"aws_access_key_id = " + s3test.AccessKey, "aws_secret_access_key = " + s3test.SecretKey,
	}, "\n")})
	// Were the profile's endpoint ignored, the request would go to this proxy, not to AWS.
	trap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request left for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer trap.Close()
	s.with("HTTPS_PROXY="+trap.URL, "HTTP_PROXY="+trap.URL).addRuns(t, 0, 0, 3)
	equal(t, "runs", len(direct.runs(t)), 1)
}

func TestPrivateRepositoryStoresNoErrorTextOnABranch(t *testing.T) {
	t.Parallel()
	events := t.TempDir()
	storetest.WriteFiles(t, events, map[string]string{"private": `{"repository": {"private": true}}`, "public": `{"repository": {"private": false}}`})
	gitHub := func(event string) []string {
		return []string{"GITHUB_ACTIONS=true", "GITHUB_RUN_ID=1", "GITHUB_EVENT_PATH=" + filepath.Join(events, event)}
	}
	for name, c := range map[string]struct {
		environ, args []string
		stored        bool
	}{
		"private on GitHub": {environ: gitHub("private")},
		"private on GitLab": {environ: []string{"GITLAB_CI=true", "CI_PIPELINE_ID=1", "CI_PROJECT_VISIBILITY=private"}},
		"asked for":         {environ: gitHub("private"), args: []string{"--errors=full"}, stored: true},
		"public":            {environ: gitHub("public"), stored: true},
	} {
		t.Run(name, func(t *testing.T) {
			repo := storetest.NewRepository(t)
			s := siteAt(t, "git+"+string(repo)+"#gh-pages")
			added := s.with(c.environ...).run(t, append([]string{"add", resultFile(t, junit("shop", 0, 3))}, c.args...)...)
			equal(t, "the notice is given", strings.Contains(added.stderr, "no error text is stored"), !c.stored)
			equal(t, "the error is stored", strings.Contains(s.run(t, "export", "--ctrf=-").stdout, errorText), c.stored)
			if !c.stored {
				lacks(t, "the branch", everythingIn(t, repo), errorText)
			}
		})
	}
}

func TestPurgeTakesALeakOutOfTheBranch(t *testing.T) {
	t.Parallel()
	repo := storetest.NewRepository(t)
	s := siteAt(t, "git+"+string(repo)+"#gh-pages")
	s.addRuns(t, 0, 0, 3)
	s.run(t, "add", resultFile(t, junit("leaked-name", 1, 3)))
	contains(t, "the branch before", everythingIn(t, repo), "leaked-name")

	s.run(t, "rm", "latest", "--purge-branch")
	lacks(t, "the branch", everythingIn(t, repo), "leaked-name")
	equal(t, "commits", repo.Git(t, "rev-list", "--count", "gh-pages"), "1")
	equal(t, "runs", len(s.runs(t)), 1)
	s.run(t, "verify")
}
