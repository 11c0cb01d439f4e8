package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

const (
	attachedPage  = `<html><script>alert("ran")</script><img src="https://example.com/x.png"></html>`
	attachedTrace = "PK\x03\x04 a trace"
)

// failedReport is a Playwright report of one failed test. %s stands for the time.
const failedReport = `{"config":{"rootDir":"/ci/shop"},"stats":{"startTime":%q,"duration":900},"suites":[{"file":"cart.spec.ts","specs":[
{"title":"pays","tests":[{"status":"unexpected","results":[{"status":"failed","duration":900,
"error":{"message":"Error: wrong total\n\nExpected: \"45 EUR\"\nReceived: \"49 EUR\"","stack":"Error: wrong total\n    at /ci/shop/cart.spec.ts:7:3"},
"stdout":[{"text":"opened the cart\nRate <b>0.01</b>\nclosed the cart\n"}],
"steps":[{"title":"Sign in","steps":[{"title":"Type the name"}]},{"title":"Pay","error":{},"steps":[{"title":"Check the total","error":{}}]}],
"attachments":[{"name":"screenshot","path":"/ci/shop/results/1.png"},{"name":"page","contentType":"text/html","path":"/ci/shop/results/page.html"},
{"name":"home-expected.png","path":"/ci/shop/results/2.png"},{"name":"home-actual.png","path":"/ci/shop/results/3.png"},
{"name":"trace","path":"/ci/shop/results/trace.zip"},{"name":"video","path":"/ci/shop/results/gone.webm"}]}]}]}]}]}`

// addFailure gives each picture the width of its number, so that a test can tell which one is shown.
func (s *site) addFailure(id string, age time.Duration, flags ...string) (hash string) {
	s.t.Helper()
	files := map[string][]byte{
		"report.json": fmt.Appendf(nil, failedReport, time.Now().Add(-age).Format(time.RFC3339)),
		"page.html":   []byte(attachedPage), "trace.zip": []byte(attachedTrace),
	}
	for width := 1; width <= 3; width++ {
		var picture bytes.Buffer
		check(s.t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, width, 1))))
		files[fmt.Sprint(width, ".png")] = picture.Bytes()
	}
	check(s.t, os.MkdirAll(filepath.Join(s.dir, "results"), 0o755))
	for name, content := range files {
		check(s.t, os.WriteFile(filepath.Join(s.dir, "results", name), content, 0o600))
	}
	s.run(append([]string{"add", "results", "--run-id", id}, flags...)...)
	return "#/runs/" + id + "/tests/" + s.values("id", "tests")[0]
}

func (b *tab) showsPictures(selector, widths string) {
	b.t.Helper()
	eval[bool](b, `(document.querySelector(%s).scrollIntoView(), true)`, selector)
	b.waitFor(`[...document.querySelectorAll(%s)].map(e => e.naturalWidth).join() == %s`, selector, widths)
}

func (b *tab) downloads(link, name, content string) {
	b.t.Helper()
	folder := b.t.TempDir()
	must(chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder,
	}))
	b.do(chromedp.Click(chromedp.CSS(link)))
	for start := time.Now(); time.Since(start) < patience/2; time.Sleep(10 * time.Millisecond) {
		saved, _ := os.ReadFile(filepath.Join(folder, name)) // it is not there at first
		if string(saved) == content {
			return
		}
	}
	b.t.Fatalf("%s was not saved; there is %v", name, must(filepath.Glob(filepath.Join(folder, "*"))))
}

func TestEvidenceIsShownHoweverTheSiteIsOpened(t *testing.T) {
	for _, encrypted := range []bool{false, true} {
		s := newSite(t)
		key := ""
		if encrypted {
			key = strings.TrimSpace(s.run("key"))
			s.environ = []string{"TESTLORE_KEY=" + key}
			key = "?key=" + key
		} else {
			s.run("config", "evidence", "true")
		}
		s.addFailure("before", time.Hour)
		hash := s.addFailure("now", time.Minute)
		s.run("export", "--html", "one.html")
		bases := map[string]string{"host": s.serve(nil), "folder": s.fileURL(), "export": fileURL(filepath.Join(s.dir, "one.html"))}
		for way, base := range bases {
			t.Run(fmt.Sprint(way, " encrypted=", encrypted), func(t *testing.T) {
				b := open(t, base, hash+key)
				b.says("main", "Failed at Pay › Check the total", "Rate <b>0.01</b>",
					"video unknown type. Not stored: the file was not found", "1 in the run before this one")
				b.showsPictures(".comparison img", "2,3")
				b.showsPictures(".pictures img", "1")
				b.showsPictures(".earlier img", "3")
				b.downloads(`a[download="page.html"]`, "page.html", attachedPage)
				trace := strings.TrimPrefix(b.text(".attachments code"), "npx playwright show-trace ")
				b.downloads(`a[download^="trace-"]`, trace, attachedTrace)
			})
		}
	}
}

func TestReadingAFailure(t *testing.T) {
	s := newSite(t)
	hash := s.addFailure("now", time.Minute, "--evidence")
	b := open(t, s.serve(nil), "#/tests")
	isEvidence := func(address string) bool { return strings.Contains(address, "evidence") }
	b.goTo("#/runs")
	if slices.ContainsFunc(b.requested(), isEvidence) {
		t.Errorf("pages without evidence fetched %v", b.requested())
	}
	b.goTo("#/runs/now")
	b.showsPictures(".thumbnail img", "3")

	b.goTo(hash)
	equal(t, "the differences", b.texts(".message mark"), []string{"45", "49"})
	equal(t, "the own frames", b.texts(".frames code"), []string{"cart.spec.ts:7"})
	if steps := b.text(".steps"); !strings.Contains(steps, "Check the total") || strings.Contains(steps, "Type the name") {
		t.Errorf("the steps are not opened at the failure alone: %s", steps)
	}
	b.do(chromedp.Click(chromedp.CSS("input[name=q]")))
	b.press("rate")
	b.says(".streams", "stdout: 1 of 3 lines", "Rate <b>0.01</b>")
	equal(t, "the matches", b.texts(".streams mark"), []string{"Rate"})

	b.click("summary", "Compare under a slider")
	b.showsPictures(".slider img", "2,3")
	b.do(chromedp.Click(chromedp.CSS(".slider input")))
	b.waitFor(`(e => (e.value = 20, e.dispatchEvent(new Event("input", {bubbles: true}))))(document.querySelector(".slider input")) &&
		getComputedStyle(document.querySelector(".slider img + img")).clipPath.includes("20%")`)
	b.showsPictures(".pictures img", "1")
	b.click(".pictures button", "")
	b.showsPictures("dialog[open] img", "1")

	// The attached page stays text at its own address.
	host, sitePath, _ := strings.Cut(b.base, "/team/")
	own := newTab(t, host+"/", "UTC")
	own.load("team/" + sitePath + "evidence/" + filepath.Base(must(filepath.Glob(s.path("evidence", "*.txt")))[0]))
	own.says("body", attachedPage)
}

func TestThePageSaysWhyEvidenceIsNotThere(t *testing.T) {
	s := newSite(t)
	expired := s.addFailure("old", 20*24*time.Hour, "--evidence")
	leftOut := s.addFailure("now", time.Minute)
	b := open(t, s.serve(nil), expired)
	b.says("main", "wrong total", "have expired. The site keeps evidence for 14 days, up to 200.0 MB.")
	b.goTo(leftOut)
	b.says("main", "were not stored. To keep them, add results with --evidence")
}
