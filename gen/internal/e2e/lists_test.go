package e2e

import (
	"cmp"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestSearchSortAndPagesLiveInTheURL(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.serve(nil), "#/tests")
	titles := func() []string { return b.texts(".list td.c-title") }
	b.press("/chekout")
	b.says("main", "No tests match")
	// The caret stays where it was put, through every render.
	b.press(strings.Repeat(kb.ArrowLeft, 4) + "c")
	if state := eval[string](b, `(e => e.value + e.selectionStart)(document.activeElement)`); state != "checkout4" || b.hash() != "#/tests?q=checkout" {
		t.Errorf("the search box has %s at %s", state, b.hash())
	}
	b.click("th a", "Avg duration")
	b.choose("size", "10")
	b.click("button", "Next")
	want := s.values("title", "tests", "--search", "checkout", "--sort", "-avg_duration_ms")
	second := want[10:min(20, len(want))]
	if equal(t, "page 2", titles(), second); b.hash() != "#/tests?q=checkout&sort=-avg_duration_ms&size=10&page=2" {
		t.Errorf("the link is %s", b.hash())
	}
	b.reload()
	b.settle()
	equal(t, "after a reload", titles(), second)
	for step, want := range [][]string{want[:10], second} {
		before := b.hash()
		eval[bool](b, "(history.go(Number(%s)), true)", []string{"-1", "1"}[step])
		b.waitFor("location.hash != %s", before)
		b.settle()
		equal(t, "back and forward", titles(), want)
	}
}

func TestThePageAndTheCommandLineAgree(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.fileURL(), "#/runs")
	b.choose("period", "90d")
	b.choose("branch", "main")
	b.choose("project", "firefox")
	for _, way := range [][2]string{
		{"Runs", ""}, {"Tests", "Files"}, {"Tests", ""}, {"Triage", "Flaky"}, {"Triage", "Slower"}, {"Triage", "Errors"},
		{"Triage", "Causes"},
	} {
		b.navigate(way[0], way[1])
		list := strings.ToLower(cmp.Or(way[1], way[0]))
		name, content := b.exportCSV()
		want := s.run(list, "--last", "90d", "--branch", "main", "--project", "firefox", "--format", "csv")
		if content != "\uFEFF"+want || strings.Count(want, "\n") < 2 {
			t.Errorf("%s: the page gives\n%.600s\nand the command\n%.600s", list, content, want)
		}
		if !strings.HasPrefix(name, list+"-20") || !strings.HasSuffix(name, "-main-firefox.csv") {
			t.Errorf("the file is named %s", name)
		}
	}
}

func TestDatesFollowTheZoneAndCopiedLinksArePinned(t *testing.T) {
	s := newSite(t)
	for id, started := range map[string]string{
		"before": "2026-03-28T22:59:00Z", "first": "2026-03-28T23:00:00Z", "last": "2026-03-29T21:59:00Z", "after": "2026-03-29T22:00:00Z",
		"april": "2026-03-31T22:30:00Z", "today": time.Now().UTC().Format(time.RFC3339),
	} {
		s.addRun(id, started, "pays")
	}
	base := s.serve(nil)
	berlin := newTab(t, base, "Europe/Berlin")
	berlin.load("#/runs")
	berlin.settle()
	names := func(b *tab) []string { return b.texts(".list td.c-name") }
	berlin.choose("period", "one-month")
	berlin.choose("month", "2026-03-01")
	equal(t, "March", names(berlin), []string{"after", "last", "first", "before"})
	berlin.choose("period", "dates")
	berlin.choose("from", "2026-03-29")
	berlin.choose("to", "2026-03-29")
	equal(t, "the short day", berlin.texts(".list td.c-started_at"), []string{"2026-03-29 23:59 UTC+2", "2026-03-29 00:00 UTC+1"})

	copied := func() string {
		eval[bool](berlin, "!(window.copied = null)")
		berlin.click("button", "Copy link")
		berlin.waitFor("window.copied")
		return strings.TrimPrefix(eval[string](berlin, "copied"), base)
	}
	day := copied()
	berlin.choose("period", "7d")
	equal(t, "the last 7 days", names(berlin), []string{"today"})
	today := time.Now().In(must(time.LoadLocation("Europe/Berlin")))
	if got, want := copied(), "#/runs?from="+today.AddDate(0, 0, -6).Format(time.DateOnly)+"&to="+today.Format(time.DateOnly)+"&tz=Europe/Berlin"; got != want {
		t.Errorf("the copied link is %s, not %s", got, want)
	}
	berlin.choose("period", "month")
	equal(t, "this month", names(berlin), []string{"today"})

	honolulu := newTab(t, base, "Pacific/Honolulu")
	honolulu.load(day)
	honolulu.settle()
	equal(t, "the same link elsewhere", names(honolulu), []string{"last", "first"})
}

func TestMangledLinksGiveAUsablePage(t *testing.T) {
	s := newSite(t)
	s.addRun("one", "2026-03-01T10:00:00Z", "100% done", "pays")
	b := open(t, s.fileURL(), "#/tests?q=100%")
	equal(t, "a stray %", b.texts(".list td.c-title"), []string{"100% done"})
	b.goTo("#/tests?from=soon&sort=colour&page=9&tz=Mars/Base&q=%zz%")
	b.says("header", "from=soon", "sort=colour", "page=9", "tz=Mars/Base")
	b.goTo("#/nowhere/%")
	b.says("header", "no such page")
	b.says("main", "Passed")
	b.goTo("#/runs/gone")
	b.says("main", "Not found", `"gone"`)
	b.goTo("#/runs?branch=gone")
	b.click("main a", "Clear the filter")
	b.says(".list", "1 run")
}

func TestTitlesStayText(t *testing.T) {
	titles := []string{`"><img src=x onerror=alert(1)>`, `<script>alert(2)</script>`, `=cmd()`, `it's 100% "done" 😀 {a|b}`, `true`}
	s := newSite(t)
	var failing []string
	for _, title := range titles {
		failing = append(failing, title+"!")
	}
	const run = `<b>&?#% /x`
	s.addRun("one", "2026-03-01T10:00:00Z", titles...)
	s.addRun(run, "2026-03-02T10:00:00Z", failing...)
	b := open(t, s.fileURL(), "")
	for _, page := range []string{"#/", "#/tests", "#/grid", "#/errors", "#/compare", "#/runs/latest"} {
		b.goTo(page)
		if b.says("main", titles...); len(b.texts("main img, main script, main b")) > 0 {
			t.Errorf("%s made elements of text", page)
		}
	}
	b.click("a.primary", "<script>")
	b.says("main", run, titles[1]+" failed")
	b.goTo("#/trends")
	b.do(chromedp.MouseEvent("mouseMoved", chartPoint(b, "pass", 0.75)[0], chartPoint(b, "pass", 0.75)[1]))
	b.waitFor(`document.querySelector(".tip")?.textContent.includes(%s)`, run)

	b.goTo("#/tests")
	_, content := b.exportCSV()
	var exported []string
	for _, row := range must(csv.NewReader(strings.NewReader(content)).ReadAll())[1:] {
		exported = append(exported, row[1])
	}
	want := slices.Clone(titles)
	want[2] = "'=cmd()"
	equal(t, "CSV", exported, want)
}

// chartPoint is a place on the screen, a share of the way along a chart.
func chartPoint(b *tab, chart string, share float64) []float64 {
	box := eval[[]float64](b, `(e => (e.scrollIntoView({block: "center"}), (r => [r.x, r.y, r.width])(e.getBoundingClientRect())))(document.getElementById(%s))`, "chart-"+chart)
	return []float64{box[0] + 64 + (box[2]-100)*share, box[1] + 100}
}

func TestKeyboard(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.fileURL(), "#/runs?stream=e2e")
	ids := s.values("id", "runs", "--stream", "e2e")
	b.press("jx")
	b.press("jj")
	b.press("kx")
	b.click("button", "Compare")
	if want := "#/compare?a=" + ids[1] + "&b=" + ids[0] + "&stream=e2e"; b.hash() != want {
		t.Errorf("two ticks led to %s, not %s", b.hash(), want)
	}
	b.goTo("#/runs?stream=e2e")
	b.press("]")
	b.press("j" + kb.Enter)
	if !strings.HasPrefix(b.hash(), "#/runs/"+ids[25]) {
		t.Errorf("Enter led to %s", b.hash())
	}
	b.goTo("#/runs/latest")
	b.press("je")
	b.says("details[open]", "Attempt 1")
	b.press("?")
	b.says("dialog[open]", "Keyboard shortcuts")
	b.press(kb.Escape)
	b.goTo("#/")
	b.press("/")
	b.press("gallery")
	b.says(".list", "opens the image gallery")
}
