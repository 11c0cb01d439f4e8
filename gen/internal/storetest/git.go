package storetest

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Environ is a small environment in which programs see none of the user's settings or credentials.
func Environ(t testing.TB) []string {
	t.Helper()
	home := t.TempDir()
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "TZ=UTC",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "AWS_EC2_METADATA_DISABLED=true",
	}
}

// Git runs git in a folder, and returns its output without the final newline.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	author := []string{"-c", "user.name=test", "-c", "user.email=test@localhost"}
	cmd := exec.Command(Program(t, "git"), append(author, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, Environ(t), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Repository is the path of a bare repository.
type Repository string

// NewRepository makes an empty one.
func NewRepository(t testing.TB) Repository {
	t.Helper()
	path := filepath.Join(t.TempDir(), "repo.git")
	Git(t, "", "init", "--quiet", "--bare", "--initial-branch=main", path)
	Git(t, path, "config", "receive.autogc", "false")
	return Repository(path)
}

// Git runs git in the repository.
func (r Repository) Git(t testing.TB, args ...string) string {
	t.Helper()
	return Git(t, string(r), args...)
}

// Commit adds files to a branch, as a person with a clone would.
func (r Repository) Commit(t testing.TB, branch string, files map[string]string) {
	t.Helper()
	work := t.TempDir()
	Git(t, work, "init", "--quiet")
	if r.Git(t, "branch", "--list", branch) != "" {
		Git(t, work, "pull", "--quiet", string(r), branch)
	}
	WriteFiles(t, work, files)
	Git(t, work, "add", "--all")
	Git(t, work, "commit", "--quiet", "--message=Add files")
	Git(t, work, "push", "--quiet", string(r), "HEAD:refs/heads/"+branch)
}

// WriteFiles writes text files below a folder.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// Serve offers the repository through git's own HTTP backend, behind an interceptor, and returns its URL.
func (r Repository) Serve(t testing.TB, intercept Interceptor) string {
	t.Helper()
	r.Git(t, "config", "http.receivepack", "true")
	r.Git(t, "config", "uploadpack.allowFilter", "true")
	server := httptest.NewServer(GitServer(Program(t, "git"), filepath.Dir(string(r)), Environ(t), intercept))
	t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(string(r))
}

// GitServer serves the repositories in a folder.
func GitServer(git, folder string, environ []string, intercept Interceptor) http.Handler {
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"},
		Env:    append(environ, "GIT_PROJECT_ROOT="+folder, "GIT_HTTP_EXPORT_ALL=1"),
		Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body) // CGI takes no chunked body
		if err != nil {
			HangUp()
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		request.ContentLength = int64(len(body))
		request.TransferEncoding = nil
		intercept(w, request, backend)
	})
}

// RequirePassword is an Interceptor for HTTP basic authentication with any user name.
func RequirePassword(want string) Interceptor {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		_, got, _ := r.BasicAuth()
		if got != want || len(r.Header.Values("Authorization")) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		server.ServeHTTP(w, r)
	}
}
