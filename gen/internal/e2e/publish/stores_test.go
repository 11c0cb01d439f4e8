package publish

import (
	"crypto/rand"
	"maps"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

func newFolder(t *testing.T) site { return siteAt(t, filepath.Join(t.TempDir(), "report")) }

func newBranch(t *testing.T) site {
	return siteAt(t, "git+"+string(storetest.NewRepository(t))+"#gh-pages")
}

func newBucket(t *testing.T) site {
	server := seaweed.Get(t)
	return siteAt(t, server.Location(rand.Text()), server.Environ...)
}

func onEachStore(t *testing.T, test func(*testing.T, site)) {
	t.Run("folder", func(t *testing.T) { test(t, newFolder(t)) })
	t.Run("branch", func(t *testing.T) { test(t, newBranch(t)) })
	t.Run("bucket", func(t *testing.T) { test(t, newBucket(t)) })
}

// remote makes a new site, and two ways to it: one direct, and one through an interceptor.
type remote func(t *testing.T, intercept storetest.Interceptor) (direct, intercepted site)

func remoteBranch(t *testing.T, intercept storetest.Interceptor) (direct, intercepted site) {
	repo := storetest.NewRepository(t)
	return siteAt(t, "git+"+string(repo)+"#gh-pages"), siteAt(t, "git+"+repo.Serve(t, intercept)+"#gh-pages")
}

func remoteBucket(t *testing.T, intercept storetest.Interceptor) (direct, intercepted site) {
	direct = newBucket(t)
	return direct, direct.with(seaweed.Get(t).Through(t, intercept).Environ...)
}

func onEachRemote(t *testing.T, test func(*testing.T, remote)) {
	t.Run("branch", func(t *testing.T) { test(t, remoteBranch) })
	t.Run("bucket", func(t *testing.T) { test(t, remoteBucket) })
}

// relay passes a request on, and returns the size of the reply. The server finishes its work even if the client is gone.
func relay(w http.ResponseWriter, r *http.Request, server http.Handler) int64 {
	reply := storetest.Deliver(r, server)
	size := reply.Body.Len()
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
	return int64(size)
}
