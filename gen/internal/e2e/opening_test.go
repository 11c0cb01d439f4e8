package e2e

import (
	"archive/zip"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/internal/s3test"
)

// zippedAndUnzipped gives the site's page after a trip through a zip to an awkward path.
func (s *site) zippedAndUnzipped() string {
	archive := filepath.Join(s.dir, "artifact.zip")
	file := must(os.Create(archive))
	w := zip.NewWriter(file)
	check(s.t, w.AddFS(os.DirFS(s.path())))
	check(s.t, w.Close())
	check(s.t, file.Close())
	r := must(zip.OpenReader(archive))
	defer r.Close()
	elsewhere := filepath.Join(s.t.TempDir(), "My Downloads #2 é 100%")
	check(s.t, os.CopyFS(elsewhere, r))
	return fileURL(filepath.Join(elsewhere, "index.html"))
}

func TestZenArchiveOpensAnywhere(t *testing.T) {
	s := newSite(t, "add", corpus(t, "archives/zen/runs"))
	s.run("export", "--html", "one.html")
	alone := filepath.Join(t.TempDir(), "one.html")
	check(t, os.Rename(filepath.Join(s.dir, "one.html"), alone))
	for name, base := range map[string]string{"file": s.fileURL(), "sub-path": s.serve(nil), "unzipped": s.zippedAndUnzipped(), "one file": fileURL(alone)} {
		t.Run(name, func(t *testing.T) {
			b := open(t, base, "#/runs")
			rows := b.rows()
			if len(rows) != 5 || rows[0] != "|failed|Unit Tests Run #146|2026-10-13 20:02 UTC|Parallel, 10 workers|31s|45s (2.5x)|"+s.values("files", "runs")[0]+"|70|54|8|2|2|4|77.1%|Zen Reporter" {
				t.Errorf("got %q", rows)
			}
			b.says(".brand", "Zen Reporter")
			equal(t, "time lost", b.texts("td > .warn:not(.pill, .badge)"), []string{"312ms lost (0.2x)"})
			b.goTo("#/tests?size=100")
			equal(t, "tests", b.texts(".list td.c-title"), s.values("title", "tests"))
			b.goTo("#/trends")
			b.says(".inset", "24.2% 94 steps", "4.6% 18 steps", "0% 0 steps", "49.5% 192 steps", "21.6% 84 steps")
			b.says(".list tbody", "41s 36s")
			if charts := len(b.texts(".chart canvas")); charts < 7 {
				t.Errorf("%d charts were drawn", charts)
			}
		})
	}
}

func TestSiteOnS3Opens(t *testing.T) {
	server := s3test.Start(t)
	s := newSite(t)
	s.environ = append([]string{"TESTLORE_SITE=" + server.Location("shop")}, server.Environ...)
	s.addRun("one", "2026-03-01T10:00:00Z", "pays", "ships!")
	b := open(t, server.URL("shop")+"index.html", "#/tests")
	equal(t, "tests", b.texts(".list td.c-title"), []string{"pays", "ships"})
	b.click("a.primary", "ships")
	b.says("main", "ships failed")
}

func TestAnExportHoldsNothingOutsideItsRange(t *testing.T) {
	s := newSite(t)
	s.addRun("early", "2026-03-01T10:00:00Z", "pays", "private!")
	s.addRun("late", "2026-03-05T10:00:00Z", "pays")
	s.run("export", "--html", "one.html", "--from", "2026-03-02")
	b := open(t, fileURL(filepath.Join(s.dir, "one.html")), "#/about")
	b.says("main", "Runs 1 Results 1")
	b.goTo("#/tests/private")
	b.says("main", "Not found")
	if page := string(must(os.ReadFile(filepath.Join(s.dir, "one.html")))); strings.Contains(page, ">private") || strings.Contains(page, "early") {
		t.Error("the page names what is outside the range")
	}
}

func TestOverviewReadsWithoutScripts(t *testing.T) {
	s := demoSite(t)
	jenkins := s.serve(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Content-Security-Policy", "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self'")
		return false
	})
	for _, base := range []string{jenkins, s.fileURL()} {
		b := newTab(t, base, "UTC")
		must(chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: base != jenkins}))
		b.load("")
		b.says("body", "Scripts are not running", "allow JavaScript", "already broken", "known flaky", "Runs by day")
	}
}

func TestAFilteredLinkNeverShowsTheWholeHistory(t *testing.T) {
	s := demoSite(t)
	base, release := s.serveHolding(".wasm.gz")
	b := newTab(t, base, "UTC")
	b.load("")
	b.says("main", "already broken")
	b.load("#/?stream=unit")
	b.waitFor(`document.querySelector("main").hidden`)
	b.do(chromedp.Reload())
	if text := b.text("body"); strings.ContainsAny(text, "0123456789") {
		t.Errorf("before the viewer starts, the page says: %s", text)
	}
	release()
	b.settle()
	b.says("main", "unit #")
	if strings.Contains(b.text("main"), "e2e #") {
		t.Error("the overview shows the other stream")
	}
}

func TestPageAloneSaysToExtractTheZip(t *testing.T) {
	s := demoSite(t)
	alone := filepath.Join(t.TempDir(), "index.html")
	check(t, os.Rename(s.path("index.html"), alone))
	b := newTab(t, fileURL(alone), "UTC")
	b.load("")
	b.waitFor(`document.body.innerText.includes("extract the whole folder")`)
	b.says("main", "already broken")
}

func TestDamageIsNamedAndShowsNoNumbers(t *testing.T) {
	s := newSite(t)
	s.addRun("one", "2026-03-01T10:00:00Z", "pays", "ships!")
	var manifest history.Manifest
	check(t, json.Unmarshal(must(os.ReadFile(s.path("manifest.json"))), &manifest))
	durations := manifest.Segments[0].Slices[0].Durations.Name
	data := must(os.ReadFile(s.path(durations)))
	data[len(data)/2] ^= 1
	check(t, os.WriteFile(s.path(durations), data, 0o600))
	check(t, os.Remove(s.path(durations+".js")))
	for base, want := range map[string]string{s.serve(nil): " is damaged", s.fileURL(): " is missing"} {
		b := open(t, base, "#/tests")
		if b.says("[role=alert]", durations+want); len(b.rows()) > 0 {
			t.Error("it shows rows all the same")
		}
		b.goTo("#/runs")
		b.says(".list", "1 run")
	}
}

func TestAnOpenTabOutlastsChanges(t *testing.T) {
	s := newSite(t)
	s.addRun("one", "2026-03-01T10:00:00Z", "pays")
	for i, base := range []string{s.serve(nil), s.fileURL()} {
		b := open(t, base, "#/runs")
		before := len(b.rows())
		s.addRun("more"+strings.Repeat("x", i), "2026-03-02T10:00:00Z", "pays!")
		eval[bool](b, `document.dispatchEvent(new Event("visibilitychange"))`)
		b.waitFor(`document.querySelector("[data-action=refresh]")`)
		if b.click("button", "Refresh"); len(b.rows()) != before+1 {
			t.Errorf("after the refresh: %q", b.rows())
		}
		// Even with the replaced files gone, it goes on by itself.
		s.addRun("last"+strings.Repeat("x", i), "2026-03-03T10:00:00Z", "pays", "ships"+strings.Repeat("x", i))
		s.run("prune", "--now")
		b.goTo("#/tests")
		equal(t, "tests", b.texts(".list td.c-title"), s.values("title", "tests"))
	}
}

func TestAnOpenTabFollowsALinkToANewerRun(t *testing.T) {
	s := newSite(t)
	s.addRun("one", "2026-03-01T10:00:00Z", "pays")
	b := open(t, s.serve(nil), "#/runs")
	s.addRun("two", "2026-03-02T10:00:00Z", "ships!")
	b.goTo("#/runs/two")
	b.says("main", "ships failed")
	s.addRun("three", "2026-03-03T10:00:00Z", "refunds!")
	b.goTo("#/runs/latest")
	b.says("main", "refunds failed")
	b.goTo("#/runs/four")
	b.says("main", "Not found")
}

func TestAHostWithAStaleCacheKeepsWorking(t *testing.T) {
	s := newSite(t)
	s.addRun("one", "2026-03-01T10:00:00Z", "pays")
	stale := map[string][]byte{"/team/tests/": must(os.ReadFile(s.path("index.html"))), "/team/tests/manifest.json": must(os.ReadFile(s.path("manifest.json")))}
	for i := range 5 {
		s.addRun("r"+strings.Repeat("x", i), time.Date(2026, 3, 2+i, 0, 0, 0, 0, time.UTC).Format(time.RFC3339), "pays!")
	}
	var cached atomic.Pointer[string]
	base := s.serve(func(w http.ResponseWriter, r *http.Request) bool {
		if w.Header().Set("Cache-Control", "no-store"); r.URL.Path == *cached.Load() {
			_, _ = w.Write(stale[r.URL.Path])
		}
		return r.URL.Path == *cached.Load()
	})
	for path, want := range map[string]string{"/team/tests/": "1 of 6 passed", "/team/tests/manifest.json": "1 of 1 passed"} {
		cached.Store(&path)
		open(t, base, "#/tests/pays").says("main", want)
	}
}

func TestOverviewCountsOnlyTheRunsOfItsInsights(t *testing.T) {
	s := demoSite(t)
	b := newTab(t, s.fileURL(), "UTC")
	b.load("#/?from=2020-01-01&project=firefox")
	b.settle()
	b.says("main", "Over "+strconv.Itoa(len(s.values("id", "runs", "--project", "firefox")))+" runs")
}
