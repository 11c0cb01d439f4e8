package store_test

import (
	"errors"
	"io"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/testlore/testlore/gen/internal/s3test"
	"github.com/testlore/testlore/gen/internal/storetest"
	"github.com/testlore/testlore/gen/store"
)

var seaweed s3test.Shared

func TestMain(m *testing.M) {
	defer seaweed.Stop()
	m.Run()
}

// bucketCase is one prefix of the test server's bucket.
type bucketCase struct {
	server *s3test.Server
	prefix string
	direct store.Store
}

func (c bucketCase) through(t *testing.T, intercept storetest.Interceptor) store.Store {
	return connect(t, c.server.Location(c.prefix), c.server.Through(t, intercept).Environ)
}

// atFirst intercepts only the first request with a method for a name.
func atFirst(method, name string, intercept storetest.Interceptor) storetest.Interceptor {
	var done atomic.Bool
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == method && path.Base(r.URL.Path) == name && !done.Swap(true) {
			intercept(w, r, server)
			return
		}
		server.ServeHTTP(w, r)
	}
}

// meanwhile commits from a request's handler, where a test must not stop.
func meanwhile(t *testing.T, s store.Store, label string) {
	if err := tryCommit(t, s, revision(label)); err != nil {
		t.Error(err)
	}
}

func TestBucket(t *testing.T) {
	server := seaweed.Get(t)
	for prefix, test := range map[string]func(*testing.T, bucketCase){
		"sets-headers":                    bucketSetsHeaders,
		"refuses-ignored-conditions":      bucketRefusesIgnoredConditions,
		"drops-quotes-for-ceph":           bucketDropsQuotesForCeph,
		"refuses-failed-true-conditions":  bucketRefusesFailedTrueConditions,
		"keeps-the-newer-prefetched-page": bucketKeepsNewerPrefetchedPage,
		"loses-a-race-at-the-swap":        bucketLosesRaceAtSwap,
		"takes-409-as-a-conflict":         bucketTakes409AsConflict,
		"recognises-its-lost-reply":       bucketRecognisesLostReply,
		"keeps-the-newer-page":            bucketKeepsNewerPage,
		"reads-again-after-a-cut":         bucketReadsAgainAfterCut,
		"follows-the-region":              bucketFollowsRegion,
		"explains-what-is-wrong-safely":   bucketExplainsFailures,
	} {
		t.Run(prefix, func(t *testing.T) {
			test(t, bucketCase{server, prefix, connect(t, server.Location(prefix), server.Environ)})
		})
	}
}

func bucketSetsHeaders(t *testing.T, c bucketCase) {
	commit(t, c.direct, store.Change{
		Files:    files("data/a.parquet", "a", "viewer/v/app.wasm.gz", "b", "viewer/v/loader.js", "c", "viewer/v/style.css", "d"),
		Manifest: []byte("{}"),
		Pages:    files("index.html", "e", "badge.svg", "f"),
	})
	const forever = "max-age=31536000, immutable"
	for name, want := range map[string][]string{
		"manifest.json":        {"application/json", "no-cache", ""},
		"index.html":           {"text/html; charset=utf-8", "no-cache", ""},
		"badge.svg":            {"image/svg+xml", "no-cache", ""},
		"data/a.parquet":       {"application/vnd.apache.parquet", forever, ""},
		"viewer/v/app.wasm.gz": {"application/gzip", forever, ""},
		"viewer/v/loader.js":   {"text/javascript; charset=utf-8", forever, ""},
		"viewer/v/style.css":   {"text/css; charset=utf-8", forever, ""},
	} {
		reply, err := http.Head(c.server.URL(c.prefix) + name)
		must(t, err)
		must(t, reply.Body.Close())
		equal(t, name, []string{reply.Header.Get("Content-Type"), reply.Header.Get("Cache-Control"), reply.Header.Get("Content-Encoding")}, want)
	}
}

func bucketRefusesIgnoredConditions(t *testing.T, c bucketCase) {
	for _, header := range []string{"If-Match", "If-None-Match"} {
		wantError(t, tryCommit(t, c.through(t, storetest.IgnoreConditions(header)), revision("1")), "does not honour conditional writes")
		wantFiles(t, c.direct, store.ManifestName, missing, "data/1.parquet", missing, ".testlore-probe", missing)
	}
}

// rejectIfMatch fails the writes whose If-Match has a prefix, whether or not it is true.
func rejectIfMatch(prefix string) storetest.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		etag := r.Header.Get("If-Match")
		if etag != "" && strings.HasPrefix(etag, prefix) {
			w.WriteHeader(http.StatusPreconditionFailed)
			return
		}
		server.ServeHTTP(w, r)
	}
}

func bucketDropsQuotesForCeph(t *testing.T, c bucketCase) {
	for _, label := range []string{"1", "2"} {
		commit(t, c.through(t, rejectIfMatch(`"`)), revision(label))
	}
	wantFiles(t, c.direct, store.ManifestName, "2", "index.html", "2")

	// A site that was copied to such a server costs one more try.
	c.prefix += "/copied"
	commit(t, c.through(t, passOn), revision("1"))
	copied := c.through(t, rejectIfMatch(`"`))
	equal(t, "is ErrConflict", errors.Is(tryCommit(t, copied, revision("2")), store.ErrConflict), true)
	commit(t, copied, revision("2"))
	wantFiles(t, copied, store.ManifestName, "2", "index.html", "2")
}

func bucketRefusesFailedTrueConditions(t *testing.T, c bucketCase) {
	const reason = "rejects a write whose condition is true"
	wantError(t, tryCommit(t, c.through(t, rejectIfMatch("")), revision("1")), reason)
	wantFiles(t, c.direct, store.ManifestName, missing, "data/1.parquet", missing)

	commit(t, c.direct, revision("1"))
	wantError(t, tryCommit(t, c.through(t, rejectIfMatch("")), revision("2")), reason)
	for _, header := range []string{"If-Match", "If-None-Match"} {
		wantError(t, tryCommit(t, c.through(t, storetest.IgnoreConditions(header)), revision("2")), "condition is false")
	}
	wantFiles(t, c.direct, store.ManifestName, "1")
}

func bucketKeepsNewerPrefetchedPage(t *testing.T, c bucketCase) {
	commit(t, c.direct, revision("1"))
	overtake := func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		meanwhile(t, c.direct, "newer")
		server.ServeHTTP(w, r)
	}
	state := open(t, c.through(t, atFirst(http.MethodPut, "index.html", overtake)), store.ForWriting)
	must(t, state.(store.Prefetcher).Prefetch(t.Context(), []string{"index.html"}, []string{"data"}))
	must(t, state.Commit(t.Context(), revision("slow")))
	wantFiles(t, c.direct, store.ManifestName, "newer", "index.html", "newer")
}

func bucketLosesRaceAtSwap(t *testing.T, c bucketCase) {
	for _, winner := range []string{"first", "second"} {
		slow := c.through(t, atFirst(http.MethodPut, store.ManifestName, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			meanwhile(t, c.direct, winner)
			server.ServeHTTP(w, r)
		}))
		if err := tryCommit(t, slow, revision("slow")); !errors.Is(err, store.ErrConflict) {
			t.Errorf("got %v, want ErrConflict", err)
		}
		wantFiles(t, c.direct, store.ManifestName, winner, "index.html", winner)
	}
}

func bucketTakes409AsConflict(t *testing.T, c bucketCase) {
	s := c.through(t, atFirst(http.MethodPut, store.ManifestName, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusConflict)
		_, _ = io.WriteString(w, "<Error><Code>ConditionalRequestConflict</Code></Error>")
	}))
	if err := tryCommit(t, s, revision("1")); !errors.Is(err, store.ErrConflict) {
		t.Errorf("got %v, want ErrConflict", err)
	}
	commit(t, s, revision("1"))
}

func bucketRecognisesLostReply(t *testing.T, c bucketCase) {
	losing := func(after func()) store.Store {
		return c.through(t, atFirst(http.MethodPut, store.ManifestName, func(_ http.ResponseWriter, r *http.Request, server http.Handler) {
			storetest.Deliver(r, server)
			after()
			storetest.HangUp()
		}))
	}
	commit(t, losing(func() {}), revision("1"))
	wantFiles(t, c.direct, store.ManifestName, "1", "index.html", "1")

	commit(t, losing(func() { meanwhile(t, c.direct, "3") }), revision("2"))
	wantFiles(t, c.direct, store.ManifestName, "3", "index.html", "3", "data/2.parquet", "2")
}

func bucketKeepsNewerPage(t *testing.T, c bucketCase) {
	for i, method := range []string{http.MethodPut, http.MethodPut, http.MethodHead} {
		newer := "newer" + strings.Repeat("!", i)
		commit(t, c.through(t, atFirst(method, "index.html", func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			meanwhile(t, c.direct, newer)
			server.ServeHTTP(w, r)
		})), revision("slow"))
		wantFiles(t, c.direct, store.ManifestName, newer, "index.html", newer)
	}
}

func bucketReadsAgainAfterCut(t *testing.T, c bucketCase) {
	commit(t, c.direct, revision("whole"))
	wantFiles(t, c.through(t, atFirst(http.MethodGet, "whole.parquet", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Length", "5")
		_, _ = io.WriteString(w, "wh")
	})), "data/whole.parquet", "whole")
}

func bucketFollowsRegion(t *testing.T, c bucketCase) {
	commit(t, c.through(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
			return
		}
		server.ServeHTTP(w, r)
	}), revision("1"))
	wantFiles(t, c.direct, store.ManifestName, "1")
}

func bucketExplainsFailures(t *testing.T, c bucketCase) {
	wantError(t, tryCommit(t, connect(t, "s3://absent/site", c.server.Environ), revision("1")), "create the bucket")

	err := tryCommit(t, connect(t, c.server.Location(c.prefix), append(c.server.Environ, "AWS_SECRET_ACCESS_KEY=s3cret")), revision("1"))
	wantError(t, err, "check the AWS credentials")
	if strings.Contains(err.Error(), "s3cret") {
		t.Errorf("the error shows the key: %v", err)
	}
}
