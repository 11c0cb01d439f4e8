package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/testlore/testlore/app/model"
	writer "github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/sample"
	"github.com/testlore/testlore/gen/store"
)

func TestFromARedBuildToItsCause(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.serve(nil), "")
	broken := slices.Index(s.values("title", "broken"), "applies a discount code")
	good, bad := s.values("last_passing_commit", "broken")[broken], s.values("first_failing_commit", "broken")[broken]
	b.says(".latest", "1 new", "already broken", "1 known flaky", "since "+bad[:7])
	if !slices.Contains(eval[[]string](b, `[...document.querySelectorAll(".latest a")].map(a => a.href)`), sample.DemoRepository+"/compare/"+good+"..."+bad) {
		t.Error("no link leads to the commits")
	}
	if i := slices.IndexFunc(b.requested(), func(r string) bool { return strings.Contains(r, "outcomes-") || strings.Contains(r, "tests-") }); i >= 0 {
		t.Errorf("the overview fetched %s", b.requested()[i])
	}
	b.click(".latest a.primary", "applies a discount code")
	b.says("main", "already broken", "Expected:", "npx playwright test")
	b.click("a", "Compare with the last pass")
	b.says("main", "Different", "+ Error:")
	b.click("a", "History of this test")
	b.says("main", "Failing for", bad[:7], "Errors seen", "p95 duration")
	b.click(".head .strip a:last-child", "")
	if latest := s.values("id", "runs")[0]; !strings.HasPrefix(b.hash(), "#/runs/"+latest+"/tests/") {
		t.Errorf("the strip's last cell led to %s", b.hash())
	}
	b.click(".meta a", "checkout.spec.ts")
	b.says("main", "Tests in each run", "applies a discount code")
	b.click("td.c-suite a", "Checkout")
	b.says("h1", "Checkout")
	b.goTo("#/runs/latest")
	b.click("a", "Compare with last green run")
	b.choose("status", "newly_failing")
	b.says(".list", "applies a discount code", "opens the image gallery")
}

func TestChartsAndTheCalendarLeadOn(t *testing.T) {
	s := demoSite(t)
	b := open(t, s.fileURL(), "#/trends?stream=e2e")
	b.says("main", "The last 15 of")
	b.choose("runs", "4")
	ids := s.values("id", "runs", "--stream", "e2e")
	b.choose("baseline", ids[1])
	b.says(".stats", " pp from ")
	point := chartPoint(b, "pass", 0.125)
	b.do(chromedp.MouseClickXY(point[0], point[1]))
	b.waitFor("location.hash.startsWith(%s)", "#/runs/"+ids[3]+"?")

	b.goTo("#/")
	day := eval[string](b, `document.querySelector(".calendar > a").title.slice(0, 10)`)
	b.click(".calendar > a", "")
	b.click("nav a", "Runs")
	equal(t, "that day's runs", b.texts(".list td.c-name"), s.values("name", "runs", "--from", day, "--to", day))

	b.goTo("#/grid")
	b.click(".grid td a.failed", "")
	b.says(".head", "failed")
}

func TestOldLinksFollowARename(t *testing.T) {
	s := demoSite(t)
	old, now := s.values("old_id", "renames")[0], s.values("new_id", "renames")[0]
	s.run("alias", old, now)
	b := open(t, s.fileURL(), "#/tests/"+old)
	b.says("main", "Formerly", fmt.Sprintf("In %d runs", len(s.values("id", "runs", "--stream", "e2e"))))
}

func TestRunsWithoutResults(t *testing.T) {
	b := open(t, newSite(t, "add", corpus(t, "archives/checkmate/doc-example")).fileURL(), "#/runs/cm-run-a3f")
	b.says("main", "abc1234", "Branch main", "Add user validation", "unavailable", "No results for single tests")
	b.goTo("#/files")
	b.click("a.primary", "users.yaml")
	b.says(".list", "cm-run-a3f", "100%")
}

func TestCTRFInsightsOnThePage(t *testing.T) {
	s := newSite(t)
	for n := range 5 {
		s.run("add", corpus(t, fmt.Sprintf("archives/ctrf/playwright/run-%d.json", n+1)))
	}
	open(t, s.fileURL(), "#/trends").says("main", "Over 5 runs", "79.2% 57 of 72 passed", "6.9% 5 of 72 failed", "5.6% 4 of 72", "p95 run 8.5s")
}

func TestAPageFetchesOnlyWhatItNeeds(t *testing.T) {
	s := newSite(t)
	large := &writer.Site{Store: must(store.New(s.path(), nil, "")), Limits: writer.Limits{SegmentRows: 4000, SliceRows: 500, ListRows: 1000, TotalsRuns: 4}}
	must(large.Add(t.Context(), writer.Input{Records: func(yield func(*model.Record, error) bool) {
		for record := range (sample.Shape{Runs: 200, Tests: 100, Seed: 1}).Records() {
			if !yield(record, nil) {
				return
			}
		}
	}}))
	s.run("prune") // writes the viewer
	base, ids := s.serve(nil), s.values("id", "runs")
	// The newest run has a segment of its own, without totals.
	limits := map[string]int{
		"#/runs": 0, "#/trends": 0, "#/files": 1, "#/runs/" + ids[100]: 8, "#/tests/" + s.values("id", "tests")[0]: 6,
	}
	for hash, most := range limits {
		b := open(t, base, "#/about") // a link from outside also fetches what the loader guesses
		b.goTo(hash)
		fetched := slices.DeleteFunc(b.requested(), func(r string) bool { return !strings.Contains(r, "durations-") })
		if len(fetched) > most {
			t.Errorf("%s fetched %d of some 40 durations files", hash, len(fetched))
		}
	}
}
