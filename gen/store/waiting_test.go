package store_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
	"github.com/testlore/testlore/gen/store"
)

// wantStall expects a change to say what it waits for, and then to give up.
func wantStall(t *testing.T, s store.Store, access store.Access, subject string) {
	t.Helper()
	notices := make(chan string, 16)
	ctx := store.WithNotices(t.Context(), func(notice string) { notices <- notice })
	state, err := s.Open(ctx, access)
	if err == nil {
		defer state.Close()
		err = state.Commit(ctx, revision("stalled"))
	}
	wantError(t, err, "gave up after waiting")
	wantError(t, err, subject)
	notice := <-notices
	if !strings.Contains(notice, subject) || strings.Contains(notice+err.Error(), "s3cret") {
		t.Errorf("the notice is %q and the error %q", notice, err)
	}
}

// stallOn leaves the requests for a path unanswered, until the returned function is called.
func stallOn(path string) (storetest.Interceptor, func()) {
	released := make(chan struct{})
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.HasSuffix(r.URL.Path, path) {
			server.ServeHTTP(w, r)
			return
		}
		<-released
	}, func() { close(released) }
}

func TestAHeldLockTimesOut(t *testing.T) {
	dir := t.TempDir()
	open(t, connect(t, dir, nil), store.ForWriting)
	wantStall(t, connect(t, dir, []string{"TESTLORE_TIMEOUT=0.1"}), store.ForWriting, ".testlore-lock")
}

func TestAStalledGitRemoteTimesOut(t *testing.T) {
	for _, path := range []string{"refs", "git-receive-pack"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			stall, release := stallOn(path)
			defer release()
			address := storetest.NewRepository(t).Serve(t, stall)
			location := "git+" + strings.Replace(address, "//", "//ci:s3cret@", 1) + "#pages"
			s := connect(t, location, append(storetest.Environ(t), "TESTLORE_TIMEOUT=1s"))
			wantStall(t, s, store.ForWriting, "the git remote "+address)
		})
	}
}

func TestAStalledServerTimesOut(t *testing.T) {
	stall, release := stallOn("")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { stall(w, r, nil) }))
	defer server.Close()
	defer release()
	environ := append(dummyBucketAt(server.URL), "TESTLORE_TIMEOUT=200ms")
	wantStall(t, connect(t, server.URL, environ), store.ForReading, server.URL)
	wantStall(t, connect(t, "s3://reports/site", environ), store.ForReading, "s3://reports/site")
}

func dummyBucketAt(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL_S3=" + endpoint, "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=dummy", "AWS_SECRET_ACCESS_KEY=dummy",
	}
}

func TestSitesThatCannotWorkAreRefusedAtOnce(t *testing.T) {
	_, err := store.New("site", []string{"TESTLORE_TIMEOUT=soon"}, "")
	wantError(t, err, "TESTLORE_TIMEOUT is not a length of time")
	_, err = store.New("gs://reports/site", nil, "")
	wantError(t, err, "Google Cloud Storage")
}
