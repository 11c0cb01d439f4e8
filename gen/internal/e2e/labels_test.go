package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFailedIsOneNumberOnEveryPage(t *testing.T) {
	s := newSite(t)
	s.addResults("one", 1,
		ctrfTest{Name: "pays", Status: "failed", File: "shop.js"},
		ctrfTest{Name: "waits", Status: "failed", RawStatus: "timedOut", File: "shop.js"},
		ctrfTest{Name: "finds", Status: "passed", File: "shop.js"})
	b := open(t, s.fileURL(), "#/files")
	equal(t, "on Files", b.texts("td.c-failed, td.c-timed_out"), []string{"1", "1"})
	b.click("a.primary", "shop.js")
	b.says(".stats", "Failed 1 Timed out 1")
	b.goTo("#/runs/one")
	b.click("a.stat", "Failed")
	equal(t, "behind the tile", b.texts(".list a.primary"), []string{"pays"})
	equal(t, "the status", b.texts("[name=status] :checked"), []string{"Failed"})
	b.goTo("#/runs/one?status=failed")
	equal(t, "any failure", b.texts(".list a.primary"), []string{"pays", "waits"})
	equal(t, "the status", b.texts("[name=status] :checked"), []string{"Any failure"})

	b.goTo("#/tests?tag=none")
	b.says("main", "No results match the filter", "1 run ran other tests")
}

func TestTwoResultsOfOneRunCompare(t *testing.T) {
	s := newSite(t)
	s.addResults("one", 1,
		ctrfTest{Name: "pays", Status: "passed", Duration: 100}, ctrfTest{Name: "pays", Status: "passed", Duration: 500})
	b := open(t, s.fileURL(), "#/tests")
	b.click("a.primary", "pays")
	b.click("tbody tr:nth-child(1) input[data-pick]", "")
	b.click("tbody tr:nth-child(2) input[data-pick]", "")
	b.click("button", "Compare")
	b.says("main", "Different duration: 5.0x slower", "Result 1 · passed · 100ms", "Result 2 · passed · 500ms")
}

func TestHiddenRunsAreUnticked(t *testing.T) {
	s := newSite(t)
	s.addRun("green", "2026-03-01T10:00:00Z", "pays")
	s.addRun("red", "2026-03-02T10:00:00Z", "pays!")
	b := open(t, s.fileURL(), "#/runs")
	b.press("jxjx")
	equal(t, "the ticks", b.texts(".toolbar .token"), []string{"green ×", "red ×"})
	b.choose("status", "failed")
	equal(t, "the ticks", b.texts(".toolbar .token"), []string{"red ×"})
	b.choose("status", "")
	equal(t, "ticked boxes", eval[[]string](b, `[...document.querySelectorAll("input:checked")].map(e => e.dataset.pick)`),
		[]string{"red"})
	equal(t, "disabled", b.texts("[data-key=Compare]:disabled"), []string{"Compare"})
}

func TestEveryBranchCanBeChosenAndAZoneDropped(t *testing.T) {
	const branches = 320
	s := newSite(t)
	for i := range branches {
		report := fmt.Sprintf(`{"reportFormat":"CTRF","results":{"tool":{"name":"jest"},"summary":{"tests":1,"start":%d},`+
			`"environment":{"branchName":"topic-%d","buildNumber":%[2]d},"tests":[{"name":"pays","status":"passed"}]}}`,
			1772359200000+i*3600_000, i)
		check(t, os.WriteFile(filepath.Join(s.dir, fmt.Sprint(i, ".json")), []byte(report), 0o600))
	}
	s.run(append([]string{"add", "--each"}, must(filepath.Glob(filepath.Join(s.dir, "*.json")))...)...)
	b := open(t, s.fileURL(), "#/runs?tz=Asia/Tokyo")
	equal(t, "choices", []int{len(b.texts("[name=branch] option"))}, []int{branches + 1})
	b.choose("branch", "topic-1")
	b.says(".list", "2026-03-01 20:00 UTC+9")
	b.click(".filters a", "Times in Asia/Tokyo")
	b.says(".list", "1 run", "2026-03-01 11:00 UTC")
	equal(t, "the link", []string{b.hash()}, []string{"#/runs?branch=topic-1"})
}

func TestTrendsSayWhatTheyCover(t *testing.T) {
	s := demoSite(t)
	s.addRun("stepless", time.Now().UTC().Format(time.RFC3339), "pays")
	ids := s.values("id", "runs")
	b := open(t, s.serve(nil), "#/trends")
	b.says("main", "the newest run has no steps, so the cards show")
	name, content := b.exportCSV()
	if name != "trends-all-time.csv" || strings.Count(content, "\n") != len(ids)+1 {
		t.Errorf("%s has %d lines for %d runs", name, strings.Count(content, "\n"), len(ids))
	}
	b.press("/#1")
	b.click("th a", "Run")
	equal(t, "the first names", b.texts(".list td.c-name")[:3], []string{"e2e #1", "e2e #10", "e2e #11"})

	baseline := s.values("id", "runs", "--stream", "e2e")[1]
	b.goTo("#/trends?stream=e2e&baseline=" + baseline)
	b.choose("stream", "unit")
	over := fmt.Sprintf("Over %d runs", len(s.values("id", "runs", "--stream", "unit")))
	b.says("main", over)
	b.goTo("#/trends?stream=unit&baseline=" + baseline)
	b.says("body", over, "the baseline is in the stream e2e")
}

func TestTheGridTellsEqualTitlesApart(t *testing.T) {
	s := newSite(t)
	s.addResults("one", 1,
		ctrfTest{Name: "works", Status: "failed", File: "cart.js"}, ctrfTest{Name: "works", Status: "failed", File: "pay.js"})
	open(t, s.fileURL(), "#/grid").says(".grid tbody", "works cart.js", "works pay.js")
}

func TestWhatIsNewComesFirst(t *testing.T) {
	s := newSite(t)
	s.addRun("one", "2026-03-01T10:00:00Z", "adds!", "pays")
	s.addRun("two", "2026-03-02T10:00:00Z", "adds!", "pays!", "ships!")
	b := open(t, s.fileURL(), "#/runs/two")
	equal(t, "in the run", b.texts(".list a.primary"), []string{"pays", "ships", "adds"})
	b.goTo("#/compare")
	equal(t, "in the comparison", b.texts(".list td.c-change"), []string{"newly failing", "added", "still failing"})
}

func TestAFailureSaysSinceWhenHoweverLongAndWherever(t *testing.T) {
	s := newSite(t)
	s.addRun("good", "2026-03-01T10:00:00Z", "pays", "ships")
	for day := 2; day <= 24; day++ {
		s.addRun(fmt.Sprint("bad", day), fmt.Sprintf("2026-03-%02dT10:00:00Z", day), "pays!", "ships")
	}
	const onBranch = `<testsuite name="Shop" timestamp="2026-03-23T12:00:00Z">` +
		`<testcase file="shop.js" name="ships"><failure message="no label"/></testcase></testsuite>`
	check(t, os.WriteFile(filepath.Join(s.dir, "branch.xml"), []byte(onBranch), 0o600))
	s.run("add", "branch.xml", "--run-id", "side", "--branch", "labels")

	b := open(t, s.fileURL(), "#/runs/bad24/tests/pays")
	b.says("main", "Failing since")
	b.click("a", "Compare with the last pass")
	if !strings.Contains(b.hash(), "a=good") {
		t.Errorf("the comparison is %s", b.hash())
	}
	b.goTo("#/tests/ships")
	b.says("main", "on labels")
}
