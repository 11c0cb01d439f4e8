package ingest_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/ingest"
)

var resultsByInput = map[string][]string{
	"junit/go-rerun.xml": {
		"|example.com/shop/cart||TestTotal flaky 250 (after failed: cart_test.go:12: got 3, want 4)",
		"|example.com/shop/cart||TestEmpty passed 500",
	},
	"junit/surefire-retries.xml": {
		"||shop.CartTest|settles flaky 1234560 (after failed: first try) (after error: second try)",
		"||shop.CartTest|neverSettles failed 160: second try (after failed: first try)",
	},
	"junit/gradle-repeats.xml": {
		"||shop.PayTest|charges() flaky 200 (after failed: timeout)",
		"||shop.PayTest|refunds() failed 200: declined (after failed: declined)",
		"||shop.PayTest|[1] visa failed 100: no such card",
		"||shop.PayTest|[1] visa passed 100",
	},
	"junit/jest-did-not-load.xml": {
		"|src/pay.test.js||(failed to run) error 0: Cannot find module './pay'",
		"|||cart adds failed 10: Error: off by one",
		"|||cart adds passed 10",
	},
	"junit/disabled-and-coloured.xml": {"||shell|off skipped -1", "||shell|not run skipped -1", "||shell|red failed 17: not ok"},
	"playwright-outcomes.json": {
		"|pay.spec.ts||known bug passed 1",
		"|pay.spec.ts||fixed bug failed 2: Expected to fail, but passed.",
		"|pay.spec.ts||slow at first flaky 3 (after timed_out: Timeout)",
		"|pay.spec.ts||stopped interrupted 4",
		"|pay.spec.ts||never began skipped -1: needs a card",
	},
	"ctrf/retries.json": {
		"|||lists the last attempt too flaky 10 (after failed: reset)",
		"|||lists earlier attempts timed_out 30: Timeout (after failed: Timeout)",
		"|||only flagged flaky 2",
		"|||to do skipped 0",
	},
	"trx/data-rows.trx": {
		"|Shop.dll|Shop.CartTests|Rounds [0] passed 61500",
		"|Shop.dll|Shop.CartTests|Rounds [1] failed 500: off by one",
		"|Shop.dll|Shop.CartTests|Later skipped -1",
	},
	"trx/no-tests.trx":   nil,
	"zen/no-tests.jsonl": nil,
	"nunit/labels.xml": {
		"|Shop.dll|Shop.CartTests(EUR)|Rounds(1.5) passed 250",
		"|Shop.dll|Shop.CartTests(EUR)|Divides error 500: by zero",
		"|Shop.dll|Shop.CartTests(EUR)|Unsure skipped 0: no data",
	},
	"jest/retries.json": {
		"|src/cart.test.js|cart|adds flaky 4 (after failed: Error: not yet)",
		"|src/cart.test.js|cart|removes skipped -1",
		"|src/pay.test.js||(failed to run) error -1: Cannot find module './pay'",
	},
	"go/events.jsonl": {
		"|example.com/shop/cart||TestTotal flaky 250 (after failed: cart_test.go:12: got 3, want 4)",
		"|example.com/shop/cart||TestHangs timed_out -1: panic: test timed out after 1s",
		"|example.com/shop/pay||(failed to run) error -1: pay/pay.go:4:2: undefined: charge",
	},
	"cucumber/outline.json": {
		"|features/pay.feature|Pay|By card [#1] failed 2: no cart",
		"|features/pay.feature|Pay|By card [#2] passed 7",
		"|features/pay.feature|Pay|By voucher failed -1: The step is undefined: I redeem",
	},
	"allure/results": {
		"||shop.PayTest|pays [card=visa] flaky 100 (after failed: declined)",
		"||shop.PayTest|pays [card=amex] error 100: declined",
		"|web/src/main.test.js||starts failed 100: declined",
		"|api/src/main.test.js||starts passed 100",
	},
	"allure/history.jsonl": {"|cart.spec.ts||opens passed 100", "|cart.spec.ts||opens failed 100: blank page"},
	"fitnesse": {
		"|Shop.Cart|Shop|Cart failed 40: 1 wrong, 0 exceptions",
		"|Shop.SuiteTearDown|Shop|SuiteTearDown passed 1",
		"|Shop.Cart|Shop|Cart passed 40",
	},
	"playwright/zen.jsonl": playwrightResults,
	"playwright/ctrf.json": playwrightResults,
	"playwright/junit.xml": playwrightResults,
}

var playwrightResults = []string{
	"chromium|tests/cart.spec.ts|cart > totals|rounds up passed 400",
	"chromium|tests/cart.spec.ts||opens passed 100",
	"firefox|tests/cart.spec.ts|cart > totals|rounds up failed 500: Error: off by one",
}

func TestResults(t *testing.T) {
	o := inInputs(t)
	for name, want := range resultsByInput {
		t.Run(name, func(t *testing.T) { equal(t, describe(importAll(t, o, name)...), want) })
	}
}

var savers = map[string]func(string) string{
	"BOM":         func(text string) string { return "\ufeff" + text },
	"CRLF":        func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"blank lines": func(text string) string { return "\n\n" + strings.ReplaceAll(text, "}\n", "}\n\n") + "\n \n" },
	"npm banner":  func(text string) string { return "\n> shop@1.0.0 test\n[env] loaded\n\n" + text },
	"UTF-16": func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	},
	"gzip": func(text string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		return out.String()
	},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, want := range resultsByInput {
		for how, save := range savers {
			if strings.Contains(name, ".") && (how != "npm banner" || name != "go/events.jsonl") {
				t.Run(name+"/"+how, func(t *testing.T) {
					equal(t, describe(importAll(t, ingest.Options{Dir: t.TempDir(), Stdin: strings.NewReader(save(input(t, name)))}, "-")...), want)
				})
			}
		}
	}
}

func TestPlaywrightReport(t *testing.T) {
	record := importOne(t, inInputs(t), "playwright/report.json")
	equal(t, slices.Sorted(slices.Values(describe(record))), slices.Sorted(slices.Values(playwrightResults)))
	equal(t, record.Jobs[0].Steps, model.Steps{1, 1, 0, 1, 1, 1})
	equal(t, record.Results[0].Test.Tags, []string{"smoke"})
	equal(t, record.Results[1].Last().Stack, "Error: off by one\n    at tests\\cart.spec.ts:6:9")

	job := importOne(t, inInputs(t), "playwright-outcomes.json").Jobs[0]
	equal(t, []int{job.Shard, job.Shards}, []int{1, 2})
	equal(t, []string{string(job.Verdict), job.Problem}, []string{"stopped", "global teardown failed"})
}

func TestZenInAnyLayout(t *testing.T) {
	first := input(t, "playwright/zen.jsonl")
	second := strings.ReplaceAll(first, "2024-03-01", "2024-03-02")
	want := importAll(t, ingest.Options{Dir: files{"a": first + second}.write(t)}, "a")
	equal(t, len(want), 2)
	equal(t, want[0].Results[0].Test.Tags, []string{"smoke"})
	equal(t, want[0].Results[2].Last().Error, model.Error{Message: "Error: off by one", Stack: "Error: off by one\n    at tests/cart.spec.ts:6:9", File: "tests/cart.spec.ts", Line: 6})
	if want[0].Results[1].Test != want[1].Results[1].Test {
		t.Error("runs do not share their tests")
	}

	var sorted, pretty, interleaved string
	lines := slices.Collect(strings.Lines(first + second))
	for i, line := range lines {
		var row map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		compact, _ := json.Marshal(row)
		indented, _ := json.MarshalIndent(row, "", "  ")
		sorted, pretty, interleaved = sorted+string(compact)+"\n", pretty+string(indented)+"\n", interleaved+lines[i/2+i%2*3]
	}
	for _, text := range []string{sorted, pretty, interleaved, "[" + strings.Join(lines, ",") + "]", strings.ReplaceAll(first+second, `":`, `": `)} {
		equal(t, importAll(t, ingest.Options{Dir: files{"a": text}.write(t)}, "a"), want)
	}
}

func TestCutZenFileKeepsItsCounts(t *testing.T) {
	text := input(t, "playwright/zen.jsonl")
	records, report, err := tryImport(ingest.Options{Dir: files{"a.jsonl": text[:len(text)-40]}.write(t)}, ".")
	if err != nil || len(report.Broken) != 1 {
		t.Fatal(err, report.Broken)
	}
	wantError(t, report.Broken[0], "a.jsonl: line 3", "cut off")
	equal(t, len(records[0].Results), 2)
	equal(t, records[0].Jobs[0].DetailsState, model.Partial)
	equal(t, countsOf(records[0]), model.Counts{Total: 3, Passed: 2, Failed: 1, Flaky: model.Unknown})
}

func TestCheckmate(t *testing.T) {
	records := importAll(t, inInputs(t), "checkmate")
	equal(t, records[0].Label, model.Label{
		Key: "cm-run-1a2", Stream: "default", Spec: "carts.yaml",
		Git: model.Git{Commit: "1111111", Branch: "main", Dirty: model.DirtyYes, Message: "Add carts"},
	})
	equal(t, countsOf(records[0]), model.Counts{Total: 6, Passed: 3, Failed: 3, Errors: 1, Flaky: model.Unknown})
	equal(t, countsOf(records[1]), model.Counts{Total: 5, Passed: 3, Failed: 2, Errors: 1, Flaky: model.Unknown})
	equal(t, records[0].Jobs[0].DetailsState, model.Unavailable)
	if !strings.HasPrefix(records[1].Key, "cm-run-1a2-") {
		t.Errorf("a later run with the same short id has the key %q", records[1].Key)
	}
}

func TestFitNesse(t *testing.T) {
	records := importAll(t, inInputs(t), "fitnesse")
	equal(t, []string{records[0].Key, records[1].Key}, []string{"20240301110000-Shop", "20240301120000-Shop.Cart"})
	equal(t, records[0].Jobs[0].StartedAt, morning.UnixMilli())
	equal(t, *records[0].Results[0].Last().Page, model.Page{Right: 1, Wrong: 1, Tables: []model.Table{{
		{{Text: "total & tax"}, {Text: "4", Status: "fail"}},
		{{Text: "a | b", Status: "pass", Nested: true}},
	}}})

	const page = "Shop.Cart/20240301110001_0_1_0_0.xml"
	conflicted := strings.Replace(input(t, "fitnesse/"+page), "<result>", "<<<<<<< HEAD\n<result>", 1)
	records, report, err := tryImport(ingest.Options{Dir: files{page: conflicted}.write(t)}, ".")
	if err != nil || len(report.Notes) != 1 || !strings.Contains(report.Notes[0], "line 5") {
		t.Fatal(err, report.Notes)
	}
	equal(t, describe(records...), []string{"|Shop.Cart|Shop|Cart failed -1"})
}

func TestPurgedFitNesseSuiteIsKnown(t *testing.T) {
	o := inInputs(t)
	page := strings.ReplaceAll(input(t, "fitnesse/Shop.Cart/20240301120000_1_0_0_0.xml"), "Cart", "SuiteTearDown")
	files{"fitnesse/Shop.SuiteTearDown/20240301110002_1_0_0_0.xml": page}.writeTo(t, o.Dir)
	equal(t, importAll(t, o, "fitnesse")[0].Jobs[0].Absorbed[:1], []string{importOne(t, o, "fitnesse/Shop").Jobs[0].Digest})
}

func TestTimes(t *testing.T) {
	for _, stamp := range []string{
		"2024-03-01T10:00:00", "2024-03-01 10:00:00.000000", "2024-03-01T 10:00:00", "2024-03-01T11:00:00+0100", "2024-03-01 05:00:00 -05:00",
		"Fri, 01 Mar 2024 10:00:00 GMT", "2024-03-01 10:00:00 UTC", "1709287200", "1709287200000", "2024/03/01 10:00:00",
	} {
		dir := files{"a.xml": `<testsuite timestamp="` + stamp + `"/>`}.write(t)
		if got := importOne(t, ingest.Options{Dir: dir}, "a.xml").Jobs[0].StartedAt; got != morning.UnixMilli() {
			t.Errorf("%s was read as %v", stamp, time.UnixMilli(got).UTC())
		}
	}
	for stamp, notes := range map[string]int{"1970-01-01T00:00:00": 0, "0001-01-01T00:00:00Z": 0, "": 0, "01/02/2024 10:00": 1} {
		dir := files{"a.xml": `<testsuite timestamp="` + stamp + `"/>`}.write(t)
		if err := os.Chtimes(filepath.Join(dir, "a.xml"), morning, morning); err != nil {
			t.Fatal(err)
		}
		records, report, err := tryImport(ingest.Options{Dir: dir}, "a.xml")
		if err != nil {
			t.Fatal(err)
		}
		equal(t, records[0].Jobs[0].StartedAt, morning.UnixMilli())
		equal(t, len(report.Notes), notes)
	}
}

func TestExportComesBack(t *testing.T) {
	started := morning.UnixMilli()
	want := &model.Record{
		Label: model.Label{Key: "77", Stream: "e2e", Name: "Nightly", Git: model.Git{Commit: "abc", Dirty: model.DirtyYes}},
		Jobs: []model.Job{
			{Name: "a", Attempt: 1, Superseded: true, Tool: "playwright", Digest: "1", StartedAt: started},
			{Name: "a", Attempt: 2, Tool: "playwright", Digest: "2", StartedAt: started, DurationMs: -1},
		},
		Results: []model.Result{{
			Test:    &model.Test{Project: "p", File: "a.spec.ts", Suite: "a.spec.ts > b", Title: "b c"},
			Outcome: model.Errored, DurationMs: model.Unknown, Job: 1, AttemptCount: 2,
			Attempts: []model.Attempt{{Outcome: model.TimedOut, SupersededJob: 1}, {Error: model.Error{Message: "m"}}},
		}},
		KeySource: model.KeyOwn,
	}
	export := func(run, result string) string {
		return `{"reportFormat":"CTRF","extra":{"testlore":` + run + `},"results":{"tool":{"name":"playwright"},"tests":[
		{"name":"b c","suite":["a.spec.ts","b"],"filePath":"a.spec.ts","browser":"p","status":"failed","rawStatus":"error",
		"duration":0,"extra":{"testlore":` + result + `}}]}}`
	}
	run, runErr := json.Marshal(archive.CTRFRun{Run: &want.Label, Jobs: want.Jobs})
	result, resultErr := json.Marshal(archive.CTRFResultOf(&want.Results[0]))
	if err := errors.Join(runErr, resultErr); err != nil {
		t.Fatal(err)
	}
	current := export(string(run), string(result))
	ofFormat1 := export(`{"label":{"Key":"77","Stream":"e2e","Name":"Nightly","Commit":"abc","Dirty":2},
		"origin":{"tool":"playwright","parts":[
			{"job":"a","attempt":1,"superseded":true,"digest":"1","started_at":1709287200000,"duration_ms":0},
			{"job":"a","attempt":2,"digest":"2","started_at":1709287200000,"duration_ms":-1}]}}`,
		`{"part":1,"attempts":2,"duration_unknown":true,
		"detail":{"Message":"m","Earlier":[{"outcome":"timed_out","duration_ms":0,"job_attempt":1}]}}`)
	o := ingest.Options{Dir: files{
		"2.json": current, "1.json": ofFormat1, "bad.json": strings.Replace(current, `"part":1`, `"part":2`, 1),
	}.write(t)}
	for _, name := range []string{"2.json", "1.json"} {
		got := importOne(t, o, name)
		got.Inputs = nil
		equal(t, got, want)
	}
	wantRefusal(t, o, "bad.json", "a job that the run cannot have")
}
