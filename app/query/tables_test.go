package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

func TestAFilterChoosesRunsAndRecountsThem(t *testing.T) {
	h := shop(t)
	for _, c := range []struct {
		filter query.Filter
		want   string
	}{
		{query.Filter{}, "wiki-1 passed 3 3, run-10 failed 3 1, run-2 failed 3 1, run-1 passed 3 3"},
		{query.Filter{Stream: "web", Branch: "main"}, "run-2 failed 3 1, run-1 passed 3 3"},
		{query.Filter{Commit: "bbbb"}, "wiki-1 passed 3 3, run-2 failed 3 1"},
		{query.Filter{From: "2026-03-02", To: "2026-03-10"}, "run-10 failed 3 1, run-2 failed 3 1"},
		{query.Filter{Last: 2}, "wiki-1 passed 3 3"},
		{query.Filter{Project: "webkit", Branch: "main"}, "run-2 passed 1 1, run-1 passed 1 1"},
		{query.Filter{Tag: "@smoke"}, "run-10 failed 2 1, run-2 failed 1 0, run-1 passed 1 1"},
		{query.Filter{Spec: `.\Shop\`}, "run-10 failed 2 1, run-2 failed 2 0, run-1 passed 2 2"},
		{query.Filter{Spec: "web/", Branch: "main"}, "run-2 passed 1 1, run-1 passed 1 1"},
		{query.Filter{Project: "webkit", Tag: "smoke"}, ""},
	} {
		runs := must(selected(h, c.filter).RunsTable(t.Context()))
		expect(t, fmt.Sprintf("%+v", c.filter), text(runs, table.Arrangement{}, "id status total passed"), c.want)
	}
}

func TestEveryAttributeNarrowsAndNamesTheFilter(t *testing.T) {
	h := shop(t)
	for _, attribute := range query.Attributes {
		var filter query.Filter
		*attribute.Field(&filter) = "nothing"
		runs := must(selected(h, filter).Summaries(t.Context()))
		if len(runs) > 0 || filter.Empty() {
			t.Errorf("%s=nothing leaves %d runs", attribute.Name, len(runs))
		}
		expect(t, attribute.Name, strings.Join(filter.Words(), " "), "all-time nothing")
	}
}

func TestTotalsByTestAndFile(t *testing.T) {
	s := selected(shop(t), query.Filter{Stream: "web"})
	tests := must(s.TestsTable(t.Context())).Table
	expect(t, "tests", text(tests, table.Arrangement{}, "title path runs total passed failed errors timed_out skipped"),
		"pays ? 3 4 2 2 1 0 0, finds web/find.js 3 3 2 0 0 0 1, refunds ? 2 2 1 0 0 1 0")
	expect(t, "durations", text(tests, table.Arrangement{Sort: "-avg_duration_ms"}, "title avg_duration_ms pass_rate"),
		"refunds 550 0.5, finds 305 0.6666666666666666, pays 160 0.5")
	expect(t, "files", text(must(s.FilesTable(t.Context())), table.Arrangement{}, "file runs total failed timed_out"),
		"shop/pay.js 3 6 2 1, web/find.js 3 3 0 0")
}

func TestAStatusListsAsManyResultsAsItsCountSays(t *testing.T) {
	h := shop(t)
	for _, run := range h.AllRuns {
		results := must(selected(h, query.Filter{}).RunResults(t.Context(), run))
		for _, status := range query.Statuses {
			listed := len(results.Arrange(table.Arrangement{Status: status}))
			if listed != query.CountOf(&run.Counts, status) {
				t.Errorf("%s lists %d results as %s, and counts %+v", run.ID, listed, status, run.Counts)
			}
		}
	}
	results := must(selected(h, query.Filter{}).RunResults(t.Context(), h.AllRuns[1])).Table
	for status, want := range map[string]string{"failed": "Any failure: pays, refunds", "only_failed": "Failed: pays"} {
		listed := text(results, table.Arrangement{Status: status}, "title")
		expect(t, status, results.StatusTitle(status)+": "+listed, want)
	}
}

func TestSearch(t *testing.T) {
	h := shop(t)
	s := selected(h, query.Filter{})
	runs := must(s.RunsTable(t.Context()))
	tests := must(s.TestsTable(t.Context())).Table
	results := must(s.RunResults(t.Context(), h.AllRuns[1])).Table
	failures := query.FailuresTable(must(s.Results(t.Context(), history.WithAll))).Table
	for _, c := range []struct {
		list             *table.Table
		words, key, want string
	}{
		{runs, "2026-03-10", "id", "run-10"},
		{runs, "bbbb222 web", "id", "run-2"},
		{tests, "smoke", "title", "pays"},
		{tests, "@Smoke", "title", "pays"},
		{tests, "pay webkit", "title", "finds"},
		{results, "card refused", "title", "pays"},
		{results, "socket closed", "title", "pays"},
		{failures, "aaaa111 find", "seen_run", "run-1"},
	} {
		expect(t, c.words, text(c.list, table.Arrangement{Search: c.words}, c.key), c.want)
	}
	expect(t, "by name", text(runs, table.Arrangement{Sort: "name"}, "id"), "run-1, run-2, run-10, wiki-1")
}

func TestGroups(t *testing.T) {
	s := selected(shop(t), query.Filter{})
	for what, c := range map[string]struct {
		group *query.Group
		want  string
	}{
		"a file":             {must(s.FileGroup(t.Context(), model.FileID("shop/pay.js"))), "pays, refunds"},
		"a suite":            {must(s.SuiteGroup(t.Context(), model.SuiteID("shop/pay.js", "Pay"))), "pays, refunds"},
		"one of that name":   {must(s.SuiteGroup(t.Context(), model.SuiteID("find.js", "Pay"))), "finds"},
		"a FitNesse suite":   {must(s.SuiteGroup(t.Context(), model.SuiteID(loginOne.File, loginOne.Suite))), "One, Two"},
		"the suite below it": {must(s.SuiteGroup(t.Context(), model.SuiteID(loginTwo.File, loginTwo.Suite))), "Two"},
	} {
		expect(t, what, text(must(c.group.TestsTable(t.Context())).Table, table.Arrangement{Sort: "title"}, "title"), c.want)
	}
	if must(s.FileGroup(t.Context(), "none")) != nil {
		t.Error("an unknown id gave a file")
	}
}

func TestFinding(t *testing.T) {
	s := selected(shop(t), query.Filter{Stream: "web"})
	for name, want := range map[string]string{
		"run-1": "run-1", "wiki": "wiki-1", "latest": "run-10", "latest~2": "run-1",
		"latest~3": "the filter leaves 3 runs", "run": "begins the ids of 3 runs", "latest~-1": "no run has the id",
	} {
		run, err := s.FindRun(name)
		found := err == nil && run.ID == want
		if !found && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("run %s: got %v, %v", name, run, err)
		}
	}
	for name, want := range map[string]string{
		"pays": "pays", finds.ID()[:6]: "finds", "BACK chromium": "refunds", "pay": "fits 3 tests", "": "no test has",
	} {
		_, entry, err := s.FindTest(t.Context(), name)
		found := err == nil && entry.Title == want
		if !found && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("test %s: got %v, %v", name, entry, err)
		}
	}
}

func TestInsightsAndBaselines(t *testing.T) {
	h := shop(t)
	for _, c := range []struct {
		filter         query.Filter
		baseline, want string
	}{
		{query.Filter{}, "", "4 runs: 8 of 12 passed, 3 of 12 failed or did not finish"},
		{query.Filter{}, "run-1", "3 runs: 5 of 9 passed, 3 of 9 failed or did not finish; –44.4 pp from run-1"},
		{
			query.Filter{From: "2026-03-07", To: "2026-03-11"}, "",
			"2 runs: 4 of 6 passed, 1 of 6 failed; +33.3 pp from 2026-03-02 to 2026-03-06",
		},
		{query.Filter{From: "2026-03-07"}, query.NoBaseline, "2 runs: 4 of 6 passed, 1 of 6 failed"},
		{query.Filter{Stream: "wiki"}, "run-1", "the baseline is in the stream web, of which the filter leaves no run"},
	} {
		current, baseline, err := selected(h, c.filter).FindBaseline(c.baseline)
		if err != nil {
			expect(t, c.baseline, err.Error(), c.want)
			continue
		}
		insights := must(current.Insights(t.Context(), baseline))
		got := fmt.Sprintf("%d runs: %s, %s", insights.Runs, insights.Metrics[0].Basis, insights.Metrics[1].Basis)
		if insights.Baseline != nil {
			got += "; " + insights.Metrics[0].ChangeText() + " from " + insights.Baseline.Label
		}
		expect(t, fmt.Sprintf("%+v", c.filter), got, c.want)
	}
}

func TestInsightsOfATestCountEveryAttempt(t *testing.T) {
	s := selected(shop(t), query.Filter{})
	test, _, _ := s.FindTest(t.Context(), "pays")
	insights := must(s.TestInsights(t.Context(), nil, test))[test]
	expect(t, "pays", text(insights.Table(), table.Arrangement{}, "metric current"),
		"passRate 0.5, failRate 0.5, flakyRate 0, averageTestDuration 134, p95TestDuration 500")
	expect(t, "its runs", fmt.Sprint(insights.Runs, insights.P95TestDuration()), "3 500")
}

func TestStripsAndTrends(t *testing.T) {
	s := selected(shop(t), query.Filter{Stream: "web"})
	test, _, _ := s.FindTest(t.Context(), "refunds")
	var cells []string
	for _, cell := range must(s.Strips(t.Context(), []int32{test}, func(int) int { return query.StripLength }))[0] {
		cells = append(cells, cell.Run.ID+" "+cell.Outcome.String())
	}
	expect(t, "the strip", strings.Join(cells, ", "), "run-1 passed, run-2 timed_out")
	trend := s.TrendTable(must(s.Summaries(t.Context())))
	expect(t, "the trend", text(trend, table.Arrangement{Search: "main"}, "id duration_ms test_time_ms:webkit"),
		"run-2 2000 310, run-1 1000 300")
}

func TestResultsAreNamedAndCompared(t *testing.T) {
	h := shop(t)
	s := selected(h, query.Filter{})
	test, _, _ := s.FindTest(t.Context(), "pays")
	refs := query.ResultRefs(must(must(s.OfTests(t.Context(), test)).Results(t.Context(), 0)))
	var names []string
	for _, ref := range refs {
		run, nth := query.SplitResultName(h, ref.Name())
		names = append(names, fmt.Sprint(run, "/", nth))
	}
	expect(t, "names", strings.Join(names, " "), "run-1/0 run-2/0 run-10/1 run-10/2")
	worst := query.ResultRef{Run: refs[2].Run}
	for _, c := range []struct {
		a, b query.ResultRef
		want string
	}{
		{refs[0], refs[0], "Identical"},
		{refs[0], refs[2], "Different duration: 5.0x slower"},
		{refs[2], refs[3], "Different outcome, error; 50.0x faster"},
		{refs[3], worst, "Identical"},
		{refs[0], query.ResultRef{Run: h.AllRuns[3]}, "Different outcome"},
	} {
		expect(t, c.a.Name()+" and "+c.b.Name(), must(s.DiffResults(t.Context(), c.a, c.b, test)).Verdict(), c.want)
	}
	_, err := s.DiffResults(t.Context(), refs[0], query.ResultRef{Run: worst.Run, Nth: 3}, test)
	expect(t, "a third result", fmt.Sprint(err), "run run-10 has only 2 results of this test")
}
