package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/testlore/testlore/gen/internal/storetest"
)

func (s *site) everyPage() []string {
	run, test := s.values("id", "runs")[0], s.values("id", "flaky")[0]
	return []string{
		"#/", "#/runs", "#/files", "#/tests", "#/trends", "#/broken", "#/broken?view=fixed", "#/flaky", "#/slower", "#/slower?view=files",
		"#/causes", "#/causes?view=closed", "#/causes/" + s.values("id", "causes")[0],
		"#/errors", "#/grid", "#/renames", "#/quarantine", "#/owners", "#/health",
		"#/about", "#/compare", "#/compare?test=" + test, "#/runs/" + run, "#/runs/" + run + "/tests/" + test,
		"#/tests/" + test, "#/files/" + s.values("id", "files")[0], "#/errors/" + s.values("id", "errors")[0], "#/runs/gone", "#/runs?from=x&to=2001-01-01",
	}
}

func TestNoSeriousAccessibilityFault(t *testing.T) {
	axe, err := os.ReadFile("node_modules/axe-core/axe.min.js")
	if err != nil {
		storetest.Unavailable(t, "npm's axe-core is not installed; make test installs it")
	}
	s := demoSite(t)
	b := open(t, s.serve(nil), "")
	eval[bool](b, string(axe)+";true")
	for _, theme := range []string{"light", "dark"} {
		eval[string](b, "document.documentElement.dataset.theme = %s", theme)
		for _, hash := range s.everyPage() {
			b.goTo(hash + map[bool]string{true: "?size=10"}[hash == "#/runs" || hash == "#/tests" || hash == "#/grid"])
			faults := eval[[]string](b, `axe.run({preload: false, resultTypes: ["violations"]}).then(found => found.violations
				.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes[0].html.slice(0, 160) + " " + v.nodes[0].failureSummary))`)
			for _, fault := range faults {
				t.Errorf("%s, %s: %s", hash, theme, fault)
			}
		}
	}
}

func TestNoPageIsWiderThanAPhone(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.fileURL(), "")
	b.do(chromedp.EmulateViewport(390, 800))
	for _, hash := range s.everyPage() {
		if b.goTo(hash); eval[bool](b, "document.documentElement.scrollWidth > document.documentElement.clientWidth") {
			t.Errorf("%s scrolls sideways", hash)
		}
	}
}

// cutOff lists the lists that scroll sideways, the links of the navigation that are out of sight,
// and the names and values that do not fit their cells.
const cutOff = `[
	...[...document.querySelectorAll(".scroll:has(.rows), .rows td:not(.where, .gist, .path) .clip"),
		...document.querySelectorAll(".stat, .streams .clip")]
		.filter(e => e.scrollWidth > e.clientWidth + 1),
	...[...document.querySelectorAll("nav a")].filter(e => e.getBoundingClientRect().right > innerWidth),
].map(e => e.ariaLabel ?? e.textContent)`

func TestNothingIsCutOff(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.fileURL(), "")
	for _, hash := range s.everyPage() {
		b.goTo(hash)
		for _, width := range []int64{390, 1280, 1440} {
			b.do(chromedp.EmulateViewport(width, 800))
			equal(t, fmt.Sprintf("cut off on %s at %d px", hash, width), eval[[]string](b, cutOff), nil)
		}
	}
}

func TestLongNamesAndLargeCountsFit(t *testing.T) {
	s := newSite(t)
	s.addRun("one", "2026-03-01T10:00:00Z", slices.Repeat([]string{"pays"}, 12_000)...)
	const stream = "unit-tests.linux-x86_64.openmp-double-precision.with-every-package"
	s.run("add", "run.xml", "--run-id", "two", "--stream", stream)
	b := open(t, s.fileURL(), "")
	for _, hash := range []string{"#/", "#/runs", "#/files/" + s.values("id", "files")[0]} {
		b.goTo(hash)
		for _, width := range []int64{390, 1280} {
			b.do(chromedp.EmulateViewport(width, 800))
			equal(t, fmt.Sprintf("cut off on %s at %d px", hash, width), eval[[]string](b, cutOff), nil)
		}
	}
}

func TestThemeSwitchLasts(t *testing.T) {
	b := open(t, demoSite(t).serve(nil), "#/trends")
	ground := func() string { return eval[string](b, "getComputedStyle(document.documentElement).backgroundColor") }
	light := ground()
	b.click("[data-action=theme]", "")
	b.reload()
	if b.settle(); ground() == light {
		t.Errorf("the ground is still %s", light)
	}
}
