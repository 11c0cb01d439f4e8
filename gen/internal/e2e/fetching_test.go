package e2e

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestARunsResultsComeWithoutTheViewerAskingForThem(t *testing.T) {
	s := demoSite(t)
	dataFiles := func(b *tab) []string {
		const names = `performance.getEntriesByType("resource").flatMap(e => e.name.split("/data/").slice(1))`
		return eval[[]string](b, names)
	}
	needed := dataFiles(open(t, s.serve(nil), "#/runs/latest"))
	if len(needed) < 6 {
		t.Fatalf("a run's page fetched only %q", needed)
	}
	withoutViewer := newTab(t, s.serve(func(w http.ResponseWriter, r *http.Request) bool {
		replaced := strings.HasSuffix(r.URL.Path, ".wasm.gz")
		if replaced {
			_, _ = w.Write([]byte("no program"))
		}
		return replaced
	}), "UTC")
	withoutViewer.load("#/runs/latest")
	withoutViewer.waitFor(`document.body.innerText.includes("could not start")`)
	for _, name := range needed {
		withoutViewer.waitFor(`performance.getEntriesByType("resource").some(e => e.name.endsWith(%s))`, name)
	}
}

func TestASecondVisitAsksOnlyForWhatCanChange(t *testing.T) {
	var mutex sync.Mutex
	var asked []string
	base := demoSite(t).serve(func(w http.ResponseWriter, r *http.Request) bool {
		mutex.Lock()
		defer mutex.Unlock()
		w.Header().Set("Cache-Control", "no-cache")
		asked = append(asked, path.Base(r.URL.Path))
		return false
	})
	visit := func() []string {
		open(t, base, "#/flaky").says(".list", "Time lost")
		mutex.Lock()
		defer mutex.Unlock()
		isFetched := func(name string) bool { return slices.Contains([]string{".json", ".gz", ".parquet"}, path.Ext(name)) }
		fetched := slices.DeleteFunc(asked, func(name string) bool { return !isFetched(name) })
		asked = nil
		return fetched
	}
	first := visit()
	if len(first) < 6 {
		t.Fatalf("the first visit fetched only %q", first)
	}
	equal(t, "the second visit", visit(), []string{"manifest.json"})
}

func TestABadCopyInTheBrowsersCacheIsReplaced(t *testing.T) {
	s := newSite(t)
	s.addRun("one", "2026-03-01T10:00:00Z", "pays")
	for word, status := range map[string]int{".wasm.gz": 200, "/outcomes-": 200, "/durations-": 404} {
		var broken atomic.Bool
		broken.Store(true)
		base := s.serve(func(w http.ResponseWriter, r *http.Request) bool {
			spoiled := broken.Load() && strings.Contains(r.URL.Path, word)
			if spoiled {
				w.Header().Set("Cache-Control", "max-age=600")
				http.Error(w, "down for repairs", status)
			}
			return spoiled
		})
		b := newTab(t, base, "UTC")
		b.load("#/tests")
		b.waitFor(`/could not start|Cannot show/.test(document.body.innerText)`)
		broken.Store(false)
		open(t, base, "#/tests").says(".list", "pays")
	}
}

func TestFlakyShowsBeforeItsDurations(t *testing.T) {
	s := demoSite(t)
	base, release := s.serveHolding("/durations-")
	b := newTab(t, base, "UTC")
	b.load("#/flaky")
	b.waitFor(`document.querySelector("main[aria-busy=true] td.c-lost_ms")?.textContent == "…"`)
	equal(t, "the tests", b.texts(".list a.primary"), s.values("title", "flaky"))
	release()
	b.settle()
	equal(t, "the whole rows", b.rows(), open(t, s.fileURL(), "#/flaky").rows())
}
