package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// focusDate clicks the first digits of a date field.
func (b *tab) focusDate(name string) {
	b.t.Helper()
	const corner = `(r => [r.x, r.y])(document.getElementsByName(%s)[0].getBoundingClientRect())`
	at := eval[[]float64](b, corner, name)
	b.do(chromedp.MouseClickXY(at[0]+16, at[1]+15))
	b.settle()
}

func TestAHalfTypedDateChangesNothing(t *testing.T) {
	s := newSite(t)
	for _, day := range []string{"09-01", "09-22", "09-28"} {
		s.addRun(day, "2026-"+day+"T10:00:00Z", "pays")
	}
	b := open(t, s.fileURL(), "#/runs")
	b.choose("period", "dates")
	steps := eval[int](b, "history.length")
	expect := func(what, from, to string) {
		t.Helper()
		if !strings.Contains(b.hash(), "from="+from+"&to="+to) {
			t.Fatalf("%s: the link is %s", what, b.hash())
		}
	}
	b.focusDate("from")
	b.press("09202026")
	b.focusDate("to")
	for _, key := range "0924202" {
		b.press(string(key))
		expect("while typing", "2026-09-20", "2026-09-28")
	}
	b.press("6")
	expect("after the last digit", "2026-09-20", "2026-09-24")
	equal(t, "the runs", b.texts(".list td.c-name"), []string{"09-22"})
	equal(t, "steps for Back", []int{eval[int](b, "history.length") - steps}, []int{2})

	b.focusDate("from")
	b.press("081520")
	b.do(chromedp.Click(chromedp.CSS("h1")))
	expect("after leaving half a year", "2026-09-20", "2026-09-24")
	equal(t, "the field", []string{b.value("from")}, []string{"2026-09-20"})

	for _, keys := range []string{"092", "01"} {
		b.focusDate("to")
		b.press(keys)
		b.do(chromedp.Click(chromedp.CSS("h1")))
		expect("after leaving "+keys, "2026-09-20", "2026-09-24")
		equal(t, "the field", []string{b.value("to")}, []string{"2026-09-24"})
	}

	b.focusDate("from")
	b.press("08" + kb.Enter)
	expect("after a new month and Enter", "2026-08-20", "2026-09-24")
}

func TestBackAndReloadReturnToTheRow(t *testing.T) {
	b := open(t, demoSite(t).serve(nil), "#/tests?size=100")
	const link = `document.querySelectorAll("a.primary")[60]`
	at := eval[[]float64](b, link+`.scrollIntoView({block: "center"}), (r => [r.x, r.y])(`+link+`.getClientRects()[0])`)
	left := b.scrolled()
	expectRow := func(after string) {
		t.Helper()
		if b.scrolled() != left || !eval[bool](b, "document.activeElement == "+link) {
			t.Errorf("after %s: scrolled to %d, not %d, with the focus on %.40q", after, b.scrolled(), left, b.text(":focus"))
		}
	}
	b.do(chromedp.MouseClickXY(at[0]+4, at[1]+6))
	b.waitFor("location.hash.startsWith('#/tests/')")
	b.settle()
	equal(t, "the test's page is scrolled to", []int{b.scrolled()}, []int{0})
	b.back()
	expectRow("Back")
	b.reload()
	b.settle()
	expectRow("a reload")
}

func TestBackReturnsToTheGridsColumn(t *testing.T) {
	b := open(t, demoSite(t).serve(nil), "#/grid?runs=120&stream=e2e")
	const grid = `document.querySelector("main .scroll")`
	left := eval[int](b, grid+".scrollLeft = 400, Math.round("+grid+".scrollLeft)")
	eval[bool](b, grid+`.querySelector("tbody a").click(), true`)
	b.waitFor("!location.hash.startsWith('#/grid')")
	b.settle()
	b.back()
	if got := eval[int](b, "Math.round("+grid+".scrollLeft)"); got != left || left == 0 {
		t.Errorf("the grid is scrolled to %d, and was to %d", got, left)
	}
}

func TestAnotherPageOnTheSamePathOpensAtItsTop(t *testing.T) {
	s := newSite(t)
	var passing, failing []string
	for i := range 60 {
		passing = append(passing, fmt.Sprint("test ", i))
		failing = append(failing, fmt.Sprint("test ", i, "!"))
	}
	s.addRun("one", "2026-03-01T10:00:00Z", passing...)
	s.addRun("two", "2026-03-02T10:00:00Z", failing...)
	b := open(t, s.fileURL(), "#/compare")
	b.do(chromedp.EmulateViewport(1280, 300))
	eval[bool](b, "(scrollTo(0, 1e6), true)")
	b.click("tbody tr:last-child .c-change a", "")
	b.says("main", "Compare the whole runs")
	equal(t, "the page is scrolled to", []int{b.scrolled()}, []int{0})
}

func TestTheRefreshOfferIsInSight(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.serve(nil), "#/tests?size=100")
	eval[bool](b, "(scrollTo(0, 1500), true)")
	s.addRun("newer", "2026-03-01T10:00:00Z", "pays")
	eval[bool](b, `document.dispatchEvent(new Event("visibilitychange"))`)
	b.waitFor(`document.querySelector("[data-action=refresh]")`)
	b.settle()
	top := eval[float64](b, `document.querySelector("[data-action=refresh]").getBoundingClientRect().top`)
	if top < 0 || top > 100 || b.scrolled() < 1400 {
		t.Errorf("the offer is %.0f px below the top of a window scrolled to %d", top, b.scrolled())
	}
}

func TestChartsSurviveRedrawsUnderThePointer(t *testing.T) {
	b := open(t, demoSite(t).serve(nil), "#/trends?stream=e2e")
	// On a slow machine, the pointer moves on between a change of the link and the frame that draws it.
	eval[bool](b, `(addEventListener("hashchange", () => {
		for (const until = performance.now() + 100; performance.now() < until;);
		for (const canvas of document.querySelectorAll(".chart canvas")) {
			const box = canvas.getBoundingClientRect();
			canvas.dispatchEvent(new MouseEvent("mousemove", {bubbles: true, clientX: box.x + 200, clientY: box.y + 100}));
		}
	}), true)`)
	for _, hash := range []string{"#/trends?stream=e2e&runs=4", "#/about", "#/trends", "#/trends?last=1d&branch=none"} {
		b.goTo(hash)
	}
	equal(t, "script errors", eval[[]string](b, "faults"), nil)
}
