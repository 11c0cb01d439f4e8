package publish

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/testlore/testlore/gen/internal/storetest"
)

func TestAddOutlastsOccasionalFailures(t *testing.T) {
	t.Parallel()
	onEachRemote(t, func(t *testing.T, newRemote remote) {
		var requests, failures atomic.Int32
		direct, flaky := newRemote(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if requests.Add(1)%7 != 0 {
				server.ServeHTTP(w, r)
				return
			}
			switch failures.Add(1) % 3 {
			case 0:
				w.WriteHeader(http.StatusServiceUnavailable)
			case 1:
				storetest.HangUp()
			case 2:
				storetest.Deliver(r, server)
				storetest.HangUp()
			}
		})
		reference := newFolder(t)
		for number := range 6 {
			flaky.addRuns(t, number, number, 10)
			reference.addRuns(t, number, number, 10)
		}
		equal(t, "the history", direct.totals(t), reference.totals(t))
		if failures.Load() < 3 {
			t.Errorf("only %d requests failed", failures.Load())
		}
	})
}

// The server refuses everything from the first request on, then from the second, and so on.
func TestOutageAtAnyRequestLeavesTheOldHistoryOrTheNew(t *testing.T) {
	t.Parallel()
	onEachRemote(t, func(t *testing.T, newRemote remote) {
		var allowed atomic.Int32
		direct, failing := newRemote(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if allowed.Add(-1) < 0 {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			server.ServeHTTP(w, r)
		})
		direct.addRuns(t, 0, 0, 10)
		for requests := 0; ; requests++ {
			before, report := requests+1, resultFile(t, junit("shop", requests+1, 10))
			allowed.Store(int32(requests))
			result := execute(failing.command("add", report))
			direct.run(t, "verify")
			runs := len(direct.runs(t))
			if result.code == 0 {
				equal(t, "runs after a success", runs, before+1)
				t.Logf("an add takes %d requests", requests)
				return
			}
			if result.code != 2 || (runs != before && runs != before+1) || requests > 100 {
				t.Fatalf("outage after %d requests: exit %d, and %d runs became %d\n%s", requests, result.code, before, runs, result.stderr)
			}
			direct.run(t, "add", report)
			equal(t, "runs after a rerun", len(direct.runs(t)), before+1)
		}
	})
}

func TestServerThatIgnoresConditionsIsRefused(t *testing.T) {
	t.Parallel()
	direct, careless := remoteBucket(t, storetest.IgnoreConditions("If-Match", "If-None-Match"))
	direct.addRuns(t, 0, 0, 10)
	result := execute(careless.command("add", resultFile(t, junit("shop", 1, 10))))
	equal(t, "exit code", result.code, 2)
	contains(t, "the message", result.stderr, "does not honour conditional writes")
	equal(t, "runs, which can still be read", len(careless.runs(t)), 1)
}

// An add reads the recent runs, which the overview's triage looks at, and no older results.
func TestAddMovesOnlyWhatItNeeds(t *testing.T) {
	t.Parallel()
	const oldRuns, runs, tests = 1500, 2020, 400
	old, recent := newFolder(t), newFolder(t)
	old.addRuns(t, 1-runs, oldRuns-runs, tests)
	recent.addRuns(t, oldRuns-runs+1, 0, tests)
	var stored int64
	for _, s := range []site{old, recent} {
		for name, content := range filesBelow(t, s.location) {
			if strings.HasSuffix(name, ".parquet") {
				stored += int64(len(content))
			}
		}
	}
	onEachRemote(t, func(t *testing.T, newRemote remote) {
		var mutex sync.Mutex
		var up, down, requests int64
		direct, metered := newRemote(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			size := relay(w, r, server)
			mutex.Lock()
			defer mutex.Unlock()
			up, down, requests = up+r.ContentLength, down+size, requests+1
			if strings.Contains(r.URL.Path, "/viewer/") {
				t.Errorf("add moved the viewer again: %s %s", r.Method, r.URL.Path)
			}
		})
		direct.run(t, "add", old.location)
		direct.run(t, "add", recent.location)
		metered.addRuns(t, 1, 1, tests)
		mutex.Lock()
		defer mutex.Unlock()
		t.Logf("%d requests sent %d bytes and received %d; the history has %d", requests, up, down, stored)
		if up > stored/10 || down > stored/2 {
			t.Error("adding one run moved too much of the history")
		}
		equal(t, "runs", len(direct.runs(t)), runs+1)
	})
}
