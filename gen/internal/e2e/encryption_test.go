package e2e

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/testlore/testlore/gen/seal"
)

// encryptedSite has two runs, and its own key.
func encryptedSite(t *testing.T) (s *site, key string) {
	s = newSite(t)
	key = strings.TrimSpace(s.run("key"))
	s.environ = []string{"TESTLORE_KEY=" + key}
	s.addRun("early", "2026-03-01T10:00:00Z", "pays", "ships!")
	s.addRun("late", "2026-03-05T10:00:00Z", "pays", "refunds")
	return s, key
}

// openLocked waits for the prompt.
func openLocked(t *testing.T, base, hash string) *tab {
	t.Helper()
	b := newTab(t, base, "UTC")
	b.load(hash)
	b.waitFor(`document.querySelector(".unlock")`)
	return b
}

func (b *tab) offerKey(text string) {
	b.t.Helper()
	eval[string](b, `document.getElementById("site-key").value = %s`, text)
	b.do(chromedp.Click(chromedp.CSS(".unlock button")))
}

func TestADatedLinkOutlastsTheKeyPrompt(t *testing.T) {
	s, key := encryptedSite(t)
	s.run("export", "--html", "one.html")
	served := s.serve(func(_ http.ResponseWriter, r *http.Request) bool {
		var request strings.Builder
		if err := r.Write(&request); err != nil || strings.Contains(request.String(), key[4:20]) {
			t.Errorf("a request holds the key: %s %v", r.URL, err)
		}
		return false
	})
	for name, base := range map[string]string{
		"served": served, "file": s.fileURL(), "one file": fileURL(filepath.Join(s.dir, "one.html")),
	} {
		t.Run(name, func(t *testing.T) {
			const link = "#/tests?from=2026-03-01&to=2026-03-02"
			b := openLocked(t, base, link)
			for text, complaint := range map[string]string{key[:40]: "not a whole key", seal.NewKey(): "not this report's key"} {
				b.offerKey(text)
				b.waitFor(`document.querySelector(".unlock [role=alert]").textContent.includes(%s)`, complaint)
			}
			b.offerKey(" " + key + " ")
			b.settle()
			equal(t, "the link", []string{b.hash()}, []string{link})
			equal(t, "tests", b.texts(".list td.c-title"), []string{"pays", "ships"})
			b.reload()
			b.settle()
			b.click("a.primary", "ships")
			b.says("main", "ships failed")
			openLocked(t, base, link) // another tab asks again
		})
	}
}

func TestAKeyIsRememberedAndForgotten(t *testing.T) {
	s, key := encryptedSite(t)
	base := s.serve(nil)
	first := openLocked(t, base, "")
	first.do(chromedp.Click(chromedp.CSS(".unlock .remember")))
	first.offerKey(key)
	first.settle()

	second := open(t, base, "#/runs")
	second.says(".list", "2 runs")
	second.do(chromedp.Click(chromedp.CSS("[data-action=forget-key]")))
	third := openLocked(t, base, "#/runs")
	stored := eval[string](third, "JSON.stringify([localStorage, sessionStorage])")
	if strings.Contains(stored, key) {
		t.Errorf("the browser still has %s", stored)
	}
	second.waitFor(`document.querySelector(".unlock")`)
}

func TestOnlyAChosenLinkHoldsTheKey(t *testing.T) {
	s, key := encryptedSite(t)
	base := s.serve(nil)
	b := open(t, base, "#/tests?key="+key+"&q=ships")
	equal(t, "the address", []string{b.hash()}, []string{"#/tests?q=ships"})
	copyWith := func(action string) string {
		eval[string](b, `window.copied = ""`)
		b.click("[data-action="+action+"]", "")
		b.waitFor("window.copied")
		return eval[string](b, "window.copied")
	}
	plain := copyWith("link")
	if strings.Contains(plain, key) {
		t.Errorf("Copy link gave %s", plain)
	}
	withKey := copyWith("link-with-key")
	equal(t, "the link with the key", []string{withKey}, []string{plain + "&key=" + key})
	colleague := open(t, base, strings.TrimPrefix(withKey, base))
	equal(t, "the colleague's address", []string{base + colleague.hash()}, []string{plain})
	equal(t, "the colleague's tests", colleague.texts(".list td.c-title"), []string{"ships"})

	// The link may also be pasted into a tab that shows the prompt.
	waiting := openLocked(t, base, "#/runs?key="+key[:30])
	waiting.says(".unlock", "The key in this link does not fit")
	waiting.goTo("#/runs?key=" + key)
	equal(t, "the waiting tab's address", []string{waiting.hash()}, []string{"#/runs"})
}

func TestAnOpenTabAsksForAChangedKey(t *testing.T) {
	s, key := encryptedSite(t)
	b := open(t, s.serve(nil), "#/runs?key="+key)
	next := seal.NewKey()
	s.environ = []string{"TESTLORE_OLD_KEY=" + key, "TESTLORE_KEY=" + next}
	s.run("encrypt")
	eval[string](b, `location.hash = "#/tests"`)
	b.waitFor(`document.querySelector(".unlock")`)
	equal(t, "complaints", b.texts(".unlock [role=alert]"), []string{""})
	b.offerKey(next)
	b.settle()
	equal(t, "tests", b.texts(".list td.c-title"), s.values("title", "tests"))
}

func TestSwappedFilesShowNoNumbers(t *testing.T) {
	s, key := encryptedSite(t)
	files := must(filepath.Glob(s.path("data", "*.bin")))
	first := must(os.ReadFile(files[0]))
	for i := range files[1:] {
		check(t, os.Rename(files[i+1], files[i]))
	}
	check(t, os.WriteFile(files[len(files)-1], first, 0o600))
	b := open(t, s.serve(nil), "#/runs?key="+key)
	b.says("[role=alert]", ".bin is damaged", "swapped with another file", "testlore repair")
	equal(t, "rows", b.rows(), nil)
}

func TestAPageThatCannotDecryptSaysWhy(t *testing.T) {
	s, key := encryptedSite(t)
	b := newTab(t, s.serve(nil), "UTC")
	// Loopback counts as secure. On plain HTTP to any other host, a browser leaves out crypto.subtle.
	insecure := page.AddScriptToEvaluateOnNewDocumentParams{Source: `delete Crypto.prototype.subtle`}
	must(chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, insecure))
	b.load("#/runs?key=" + key)
	b.waitFor(`document.querySelector(".unlock fieldset")?.hidden`)
	b.says(".unlock", "plain HTTP", "HTTPS")
	equal(t, "the address", []string{b.hash()}, []string{"#/runs"})

	scriptless := newTab(t, s.fileURL(), "UTC")
	noScripts := emulation.SetScriptExecutionDisabledParams{Value: true}
	must(chromedp.Call(scriptless.ctx, emulation.SetScriptExecutionDisabled, noScripts))
	scriptless.load("")
	scriptless.says("body", "This report is encrypted", "allow JavaScript")
}

func TestPagesSayWhyErrorsAreMissing(t *testing.T) {
	s := newSite(t, "config", "errors", "none")
	s.addRun("one", "2026-03-01T10:00:00Z", "pays", "ships!")
	b := open(t, s.serve(nil), "")
	for _, hash := range []string{"#/", "#/errors", "#/runs/one", "#/runs/one/tests/ships", "#/tests/ships"} {
		b.goTo(hash)
		b.says("main", "Error text was not stored", "testlore config errors full")
	}
}

func TestAnEncryptedSiteOpensInFirefox(t *testing.T) {
	s, key := encryptedSite(t)
	f := startFirefox(t)
	for _, base := range []string{s.serve(nil), s.fileURL()} {
		f.call("WebDriver:Navigate", `{"url":"`+base+`#/runs/early/tests/ships?key=`+key+`"}`)
		f.after("", "ships failed")
	}
}

func TestAnAttachmentOfSeveralChunksOpens(t *testing.T) {
	s, key := encryptedSite(t)
	noise := image.NewNRGBA(image.Rect(0, 0, 900, 700))
	must(rand.NewChaCha8([32]byte{}).Read(noise.Pix))
	var picture bytes.Buffer
	check(t, png.Encode(&picture, noise))
	check(t, os.WriteFile(filepath.Join(s.dir, "shot.png"), picture.Bytes(), 0o600))
	const report = `<testsuite name="Shop"><testcase name="draws"><failure message="no"/>` +
		`<system-out>[[ATTACHMENT|shot.png]]</system-out></testcase></testsuite>`
	check(t, os.WriteFile(filepath.Join(s.dir, "run.xml"), []byte(report), 0o600))
	s.run("add", "run.xml", "--run-id", "drawn")
	for _, base := range []string{s.serve(nil), s.fileURL()} {
		b := open(t, base, "#/runs/drawn/tests/draws?key="+key)
		b.waitFor(`[...document.images].some(image => image.complete && image.naturalWidth === 900)`)
	}
}
