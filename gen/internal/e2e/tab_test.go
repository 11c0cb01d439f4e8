package e2e

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// tab fails its test on any script error, broken security policy or request that leaves the site.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string

	mutex    sync.Mutex
	requests []string
}

// watcher notes faults, and stands in for the system's clipboard, which a headless browser lacks.
const watcher = `window.faults = [];
addEventListener("error", e => faults.push(e.message));
addEventListener("unhandledrejection", e => faults.push(String(e.reason)));
addEventListener("securitypolicyviolation", e => faults.push("policy: " + e.violatedDirective));
window.alert = console.log = console.error = (...words) => faults.push(words.join(" "));
if (navigator.clipboard) navigator.clipboard.writeText = async text => { window.copied = text };`

func newTab(t *testing.T, base, zone string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(chromium)
	b := &tab{t: t, ctx: ctx, base: base}
	check(t, chromedp.Do(ctx, chromedp.EmulateViewport(1440, 900)))
	must(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watcher}))
	must(chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone}))
	requests := chromedp.Events(ctx, network.RequestWillBeSent)
	go func() {
		for request, err := range requests {
			if err != nil {
				return
			}
			b.mutex.Lock()
			b.requests = append(b.requests, request.Request.URL)
			b.mutex.Unlock()
		}
	}()
	t.Cleanup(func() {
		defer closeTab()
		if faults := eval[[]string](b, "window.faults ?? []"); len(faults) > 0 {
			t.Errorf("the page had faults: %q", faults)
		}
		requests := b.requested()
		if len(requests) == 0 {
			t.Error("no request was seen")
		}
		for _, request := range requests {
			inMemory := strings.HasPrefix(request, "data:") || strings.HasPrefix(request, "blob:")
			if !inMemory && !strings.HasPrefix(request, base[:strings.LastIndex(base, "/")]) {
				t.Errorf("a request left the site: %s", request)
			}
		}
	})
	return b
}

func open(t *testing.T, base, hash string) *tab {
	t.Helper()
	b := newTab(t, base, "UTC")
	b.load(hash)
	b.settle()
	return b
}

func (b *tab) requested() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.requests)
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(b.t, chromedp.Do(ctx, actions...))
}

func (b *tab) load(hash string) { b.t.Helper(); b.do(chromedp.Navigate(b.base + hash)) }

// reload waits for the new document. A script fails while one document gives way to the next.
func (b *tab) reload() {
	b.t.Helper()
	eval[bool](b, "window.beforeReload = true")
	b.do(chromedp.Reload())
	for start := time.Now(); time.Since(start) < patience; time.Sleep(10 * time.Millisecond) {
		isNew, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("!window.beforeReload"))
		if err == nil && isNew {
			return
		}
	}
	b.t.Fatal("the page did not load again")
}

// eval fills the script's %s with the arguments as string literals.
func eval[V any](b *tab, script string, arguments ...string) V {
	b.t.Helper()
	for _, argument := range arguments {
		script = strings.Replace(script, "%s", string(must(json.Marshal(argument))), 1)
	}
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[V](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%.200s: %v", script, err)
	}
	return value
}

func (b *tab) waitFor(condition string, arguments ...string) {
	b.t.Helper()
	for start := time.Now(); !eval[bool](b, "!!("+condition+")", arguments...); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience/2 {
			b.t.Fatalf("never true: %s %q\nThe page says: %.1500s\nFaults: %q", condition, arguments, b.text("body"), eval[[]string](b, "window.faults ?? []"))
		}
	}
}

func (b *tab) settle() { b.t.Helper(); b.waitFor(`document.querySelector('main[aria-busy="false"]')`) }

func (b *tab) goTo(hash string) {
	b.t.Helper()
	eval[string](b, "location.hash = %s", hash)
	b.settle()
}

func (b *tab) hash() string { return eval[string](b, "location.hash") }

func (b *tab) text(selector string) string {
	return eval[string](b, `document.querySelector(%s)?.innerText ?? ""`, selector)
}

func (b *tab) texts(selector string) []string {
	return eval[[]string](b, `[...document.querySelectorAll(%s)].map(e => e.textContent)`, selector)
}

// rows gives each row of the page's list with its cells joined by "|".
func (b *tab) rows() []string {
	return eval[[]string](b, `[...document.querySelectorAll(".list tbody tr")].map(row => [...row.cells].map(cell => cell.textContent).join("|"))`)
}

// click takes the first element that fits the selector and has the text.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	eval[bool](b, `([...document.querySelectorAll(%s)].find(e => e.textContent.includes(%s)).click(), true)`, selector, text)
	b.settle()
}

// navigate clicks a section and then, if one is given, a tab within it.
func (b *tab) navigate(section, page string) {
	b.t.Helper()
	b.click("nav.sections a", section)
	if page != "" {
		b.click("nav.pages a", page)
	}
}

func (b *tab) choose(name, value string) {
	b.t.Helper()
	eval[bool](b, `(e => (e.value = %s, e.dispatchEvent(new Event("change", {bubbles: true}))))(document.getElementsByName(%s)[0])`, value, name)
	b.settle()
}

// press sends each key as a keyboard does, so that a handler can keep it from being typed.
func (b *tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		if key <= ' ' || key > '~' {
			b.do(chromedp.KeyEvent(string(key)))
			continue
		}
		must(chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: string(key), Text: string(key)}))
	}
	b.settle()
}

func (b *tab) says(selector string, phrases ...string) {
	b.t.Helper()
	text := strings.Join(strings.Fields(b.text(selector)), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			b.t.Errorf("%s at %s lacks %q; it says: %.1500s", selector, b.hash(), phrase, text)
		}
	}
}

func (b *tab) exportCSV() (name, content string) {
	b.t.Helper()
	folder := b.t.TempDir()
	must(chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder}))
	b.do(chromedp.Click(chromedp.CSS("[data-action=export]")))
	for start := time.Now(); time.Since(start) < patience; time.Sleep(10 * time.Millisecond) {
		if saved := must(filepath.Glob(filepath.Join(folder, "*"))); len(saved) == 1 && strings.HasSuffix(saved[0], ".csv") {
			return filepath.Base(saved[0]), string(must(os.ReadFile(saved[0])))
		}
	}
	b.t.Fatal("no file was saved")
	return "", ""
}

func (b *tab) value(name string) string {
	return eval[string](b, "document.getElementsByName(%s)[0].value", name)
}

func (b *tab) back() {
	b.t.Helper()
	before := b.hash()
	eval[bool](b, "(history.back(), true)")
	b.waitFor("location.hash != %s", before)
	b.settle()
}

func (b *tab) scrolled() int { return eval[int](b, "Math.round(scrollY)") }
