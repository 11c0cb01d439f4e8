package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// burst sends keys within one task, so that no render can come between them.
func (b *tab) burst(keys ...string) {
	b.t.Helper()
	const send = `(%s.split(",").forEach(key => document.activeElement.dispatchEvent(
		new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true}))), true)`
	eval[bool](b, send, strings.Join(keys, ","))
	b.settle()
}

// serveHolding keeps back the files with a word in their names, until release is called.
func (s *site) serveHolding(word string) (base string, release func()) {
	released := make(chan struct{})
	return s.serve(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, word) {
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
		return false
	}), func() { close(released) }
}

func TestKeysWaitForThePageThatTheyAreMeantFor(t *testing.T) {
	s := demoSite(t)
	ids := s.values("id", "runs")
	b := open(t, s.fileURL(), "#/runs?size=10")
	b.burst("j", "x", "j", "x", "]", "]")
	equal(t, "the link", []string{b.hash()}, []string{"#/runs?a=" + ids[0] + "&b=" + ids[1] + "&size=10&page=3"})
	b.burst("[", "j", "j", "Enter")
	equal(t, "the link", []string{b.hash()}, []string{"#/runs/" + ids[11]})

	b.goTo("#/")
	b.burst("/", "g", "a", "l", "l", "e", "x", "Backspace", "r", "y", "Enter")
	equal(t, "the search", []string{b.value("q"), b.text(":focus")}, []string{"gallery", "opens the image gallery"})
}

// A render that is due may run within any event that the viewer listens to.
func TestARenderNeverComesBetweenAClickAndItsChange(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.fileURL(), "#/runs")
	eval[bool](b, `(async () => {
		const tick = (row) => document.querySelectorAll("input[data-pick]")[row].click();
		tick(0);
		for (const until = performance.now() + 50; performance.now() < until;);
		tick(1);
		return true;
	})()`)
	b.settle()
	equal(t, "the ticks", []int{len(b.texts(".toolbar .token"))}, []int{2})
}

func TestAHeldButtonOutlastsARender(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.fileURL(), "#/runs")
	const middle = `(r => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector(%s).getBoundingClientRect())`
	at := eval[[]float64](b, middle, "tr:nth-child(3) input[data-pick]")
	b.do(chromedp.MouseEvent("mousePressed", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	eval[bool](b, `(document.querySelector("input[data-pick]").click(), new Promise(done => setTimeout(done, 100, true)))`)
	b.do(chromedp.MouseEvent("mouseReleased", at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	b.settle()
	equal(t, "the ticks", []int{len(b.texts(".toolbar .token"))}, []int{2})
}

func TestClicksOnAnOutdatedPageKeepWhatWasChosen(t *testing.T) {
	b := open(t, demoSite(t).fileURL(), "#/runs?size=10")
	clickAll := func(selectors string) []string {
		eval[bool](b, `(%s.split(",").forEach(selector => document.querySelector(selector).click()), true)`, selectors)
		b.settle()
		return []string{b.hash()}
	}
	equal(t, "Next twice", clickAll("[data-key=Next],[data-key=Next]"), []string{"#/runs?size=10&page=3"})
	clickAll("input[data-pick],th.name a")
	equal(t, "a tick before a sort", []int{len(b.texts(".toolbar .token"))}, []int{1})

	eval[bool](b, `(location.hash = "#/runs?branch=main", document.querySelector("nav a[href='#/tests']").click(), true)`)
	b.settle()
	equal(t, "a filter before another page", []string{b.hash()}, []string{"#/tests?branch=main"})
}

func TestAnOpenErrorOutlastsATick(t *testing.T) {
	s := newSite(t)
	s.addRun("red", "2026-03-02T10:00:00Z", "pays!")
	b := open(t, s.fileURL(), "#/tests/pays")
	eval[bool](b, `(document.querySelector(".list a.primary").focus(), true)`)
	b.press("ex")
	b.says(".list:has(.token) details[open]", "pays failed")
}

func TestAChoiceBeforeTheViewerStartsIsKept(t *testing.T) {
	base, release := demoSite(t).serveHolding(".wasm.gz")
	b := newTab(t, base, "UTC")
	b.load("")
	eval[string](b, `document.querySelector("[name=stream]").value = "unit"`)
	release()
	b.settle()
	equal(t, "the link", []string{b.hash()}, []string{"#/?stream=unit"})
}
