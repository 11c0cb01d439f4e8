package ingest_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
)

func TestFilesOfOneAddAreOneRun(t *testing.T) {
	a, b := junit(morning, "a"), junit(morning.Add(5*time.Second), "!b")
	o := ingest.Options{Dir: files{
		"x/1.xml": a, "x/2.xml": b, "x/pom.xml": "<project/>", "x/notes.txt": "hi", "x/tsconfig.json": "{// comment\n}", "x/node_modules/3.xml": junit(morning, "c"),
		"y/1.xml": b, "y/deep/2.xml": a, "y/copy.xml": a,
	}.write(t)}
	records, report, err := tryImport(o, "x")
	if err != nil || len(records) != 1 {
		t.Fatal(err, records)
	}
	run := records[0]
	equal(t, []int{report.Files, report.PassedOver, len(report.Notes), len(report.Broken)}, []int{2, 3, 0, 0})
	equal(t, report.Formats, []string{"junit"})
	equal(t, countsOf(run), model.Counts{Total: 2, Passed: 1, Failed: 1})
	equal(t, []int64{run.Jobs[0].StartedAt, run.Jobs[0].DurationMs}, []int64{morning.UnixMilli(), 6000})
	equal(t, run.KeySource, model.KeyDerived)
	for _, paths := range [][]string{{"y"}, {"y/**/*.xml"}, {"x/2.xml", "x/1.xml", "x"}} {
		equal(t, importOne(t, o, paths...).Key, run.Key)
	}
	if o.Project = "linux"; importOne(t, o, "x").Jobs[0].Digest == run.Jobs[0].Digest {
		t.Error("--project does not change the digest")
	}
}

func TestSameTestsHoursApart(t *testing.T) {
	o := ingest.Options{Dir: files{"1.xml": junit(morning, "a", "b"), "2.xml": junit(morning.Add(3*time.Hour), "a", "b")}.write(t)}
	records, report, err := tryImport(o, ".")
	if err != nil || len(records) != 2 || !strings.Contains(report.Notes[0], "hold 2 runs") {
		t.Fatal(err, len(records), report.Notes)
	}
	equal(t, len(importOne(t, ingest.Options{Dir: o.Dir, RunID: "7"}, ".").Results), 4)
	equal(t, len(importAll(t, ingest.Options{Dir: o.Dir, Each: true}, "*.xml")), 2)

	first := input(t, "allure/results/b-result.json")
	equal(t, len(importAll(t, ingest.Options{Dir: files{"a-result.json": first, "b-result.json": strings.ReplaceAll(first, "17092", "17099")}.write(t)}, ".")), 2)
}

func TestMatrixKeepsEveryResult(t *testing.T) {
	dir := files{"linux.xml": junit(morning, "!a", "b"), "mac.xml": junit(morning.Add(time.Minute), "a", "b")}.write(t)
	equal(t, countsOf(importOne(t, ingest.Options{Dir: dir}, ".")), model.Counts{Total: 4, Passed: 3, Failed: 1})

	onHost := func(host, name string) string {
		return strings.Replace(junit(morning, name), "<testsuite", `<testsuite hostname="`+host+`"`, 1)
	}
	dir = files{"merged.xml": "<testsuites>" + onHost("linux", "!a") + onHost("mac", "a") + "</testsuites>"}.write(t)
	equal(t, countsOf(importOne(t, ingest.Options{Dir: dir}, ".")), model.Counts{Total: 2, Passed: 1, Failed: 1})

	o := inInputs(t)
	o.Project = "linux"
	equal(t, importOne(t, o, "playwright/junit.xml").Results[0].Test.Project, "linux/chromium")
}

func TestFileOfRetries(t *testing.T) {
	dir := files{
		"z.xml": junit(morning, "!a", "!b", "c"), "y.xml": junit(morning.Add(time.Minute), "a", "!b"), "x.xml": junit(morning.Add(2*time.Minute), "!b"),
	}.write(t)
	equal(t, describe(importOne(t, ingest.Options{Dir: dir}, ".")), []string{
		"||shop|a flaky 100 (after failed: no)", "||shop|b failed 100: no (after failed: no) (after failed: no)", "||shop|c passed 100",
	})
}

func TestOneRunInSeveralFormats(t *testing.T) {
	o := inInputs(t)
	for want, paths := range map[string][]string{
		"zen":        {"playwright"},
		"playwright": {"playwright/junit.xml", "playwright/ctrf.json", "playwright/report.json"},
		"ctrf":       {"playwright/junit.xml", "playwright/ctrf.json"},
	} {
		records, report, err := tryImport(o, paths...)
		if err != nil || len(records) != 1 || !strings.Contains(strings.Join(report.Notes, ""), "counted once") {
			t.Fatal(want, err, report.Notes)
		}
		equal(t, records[0].Jobs[0].Format, want)
		equal(t, len(records[0].Results), 3)
	}
	o.Dir = files{
		"a.json": ctrf(morning, "", "a", "b"), "differs/a.xml": junit(morning, "a", "!b"), "later/a.xml": junit(morning.Add(5*time.Hour), "a", "b"), "other/a.xml": junit(morning, "c"),
	}.write(t)
	for _, unclear := range []string{"differs", "later"} {
		_, _, err := tryImport(o, "a.json", unclear)
		wantError(t, err, "a.json", unclear+"/a.xml", "two formats")
	}
	jobs := importAll(t, o, "a.json", "other")
	equal(t, []int{len(jobs[0].Results) + len(jobs[1].Results), len(jobs)}, []int{3, 2})
	equal(t, jobs[0].Key, jobs[1].Key)
}

func TestReportsWithIDs(t *testing.T) {
	keys := func(f files) (keys []string) {
		for _, record := range importAll(t, ingest.Options{Dir: f.write(t)}, ".") {
			keys = append(keys, fmt.Sprint(record.Key, " ", len(record.Results)))
		}
		return keys
	}
	soon := morning.Add(time.Minute)
	equal(t, keys(files{"1": ctrf(morning, `"reportId":"x",`, "a"), "2": ctrf(soon, `"reportId":"y",`, "a")}), []string{"x 1", "y 1"})
	equal(t, keys(files{"1": ctrf(morning, `"reportId":"x",`, "a"), "2": ctrf(soon, `"reportId":"y",`, "b")}), []string{"x 2"})
	equal(t, keys(files{"1": ctrf(morning, `"reportId":"x",`, "a"), "2": ctrf(morning.AddDate(0, 0, 1), `"reportId":"y",`, "b")}), []string{"x 1", "y 1"})
	equal(t, keys(files{"1": ctrf(morning, `"runId":"r",`, "a"), "2": ctrf(soon, `"runId":"r",`, "a")}), []string{"r 1", "r 1"})
}

func TestOwnShardsShareAKey(t *testing.T) {
	zen := func(minute string, shard int) string {
		text := strings.ReplaceAll(input(t, "playwright/zen.jsonl"), "__nightly", fmt.Sprintf("__nightly__shard%dof2", shard))
		return strings.NewReplacer("T10-00", "T10-"+minute, "T10:00", "T10:"+minute).Replace(text)
	}
	var got []string
	for _, record := range importAll(t, ingest.Options{Dir: files{"a": zen("00", 2), "b": zen("01", 1), "c": zen("30", 1), "d": zen("31", 2)}.write(t)}, ".") {
		got = append(got, fmt.Sprintf("%s %d/%d", record.Key[11:], record.Jobs[0].Shard, record.Jobs[0].Shards))
	}
	equal(t, got, []string{"10-00-00-000Z__nightly 2/2", "10-00-00-000Z__nightly 1/2", "10-30-00-000Z__nightly 1/2", "10-30-00-000Z__nightly 2/2"})

	first := input(t, "playwright-outcomes.json")
	second := strings.NewReplacer(`"current": 1`, `"current": 2`, "pay.spec", "cart.spec").Replace(first)
	shards := importAll(t, ingest.Options{Dir: files{"a": first, "b": second}.write(t)}, ".")
	equal(t, []int{shards[0].Jobs[0].Shard, shards[1].Jobs[0].Shard}, []int{1, 2})
	equal(t, shards[0].Key, shards[1].Key)
}

func TestRunIDCannotNameAHistory(t *testing.T) {
	o := inInputs(t)
	o.RunID = "7"
	wantRefusal(t, o, "allure/history.jsonl", "several runs", "--run-id")
}

func TestBrokenFiles(t *testing.T) {
	whole := junit(morning, "a", "b", "c")
	o := ingest.Options{Dir: files{"r/good.xml": junit(morning, "z"), "r/cut.xml": whole[:len(whole)-20], "r/empty.xml": "", "pom.xml": "<project/>"}.write(t)}
	records, report, err := tryImport(o, "r", "pom.xml")
	if err != nil || len(report.Broken) != 3 || len(records[0].Jobs[0].Unread) != 2 {
		t.Fatal(err, report.Broken)
	}
	wantError(t, report.Broken[0], "r/cut.xml: line 3", "cut off")
	wantError(t, report.Broken[1], "r/empty.xml", "empty")
	wantError(t, report.Broken[2], "pom.xml", "no test results")

	wantRefusal(t, o, "r/cut.xml", "line 3")
	wantRefusal(t, o, "missing.xml", "missing.xml", "no such file")
	wantRefusal(t, o, "*.trx", "no file matches")
	wantRefusal(t, o, "p*.xml", "found no test results among 1 files")

	files{"r/cut.xml": whole}.writeTo(t, o.Dir)
	equal(t, importOne(t, o, "./r/cut.xml").Inputs, []string{records[0].Jobs[0].Unread[0].Key})
}

func TestBadJSONNamesItsPlace(t *testing.T) {
	good := input(t, "ctrf/retries.json")
	o := ingest.Options{Dir: files{
		"comma.json":  strings.Replace(good, `"flaky": true}`, `"flaky": true,}`, 1),
		"number.json": strings.Replace(good, `"duration": 2,`, `"duration": "soon",`, 1),
		"status.json": strings.Replace(good, `"pending"`, `"later"`, 1),
	}.write(t)}
	wantRefusal(t, o, "comma.json", "line 8, column", "not valid JSON")
	wantRefusal(t, o, "number.json", "line 8", `"soon" is not a number`)
	wantRefusal(t, o, "status.json", "to do", `"later"`)
}

func zipped(t *testing.T, f files) string {
	t.Helper()
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for name, content := range f {
		w, err := z.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write([]byte(content))
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestZipsAndSites(t *testing.T) {
	const manifest = `{"title": "x", "testlore_format": 1}`
	artifact := zipped(t, files{
		`win\a.xml`: junit(morning, "a"), "inner.zip": zipped(t, files{"../b.xml": junit(morning, "b")}),
		"site/manifest.json": manifest, "site/c.xml": junit(morning, "c"), "__MACOSX/._a.xml": "",
	})
	dir := files{"artifact.zip": artifact, "old/manifest.json": manifest, "old/d.xml": junit(morning, "d"), "out/manifest.json": manifest}.write(t)
	im, err := ingest.Open([]string{"."}, ingest.Options{Dir: dir, Exclude: "out"})
	if err != nil {
		t.Fatal(err)
	}
	defer im.Close()
	equal(t, len(im.Sites()), 2)
	if _, err := fs.Stat(im.Sites()[0], "c.xml"); err != nil {
		t.Error(err)
	}
	for range 2 {
		for record, err := range im.Records() {
			if err != nil {
				t.Fatal(err)
			}
			equal(t, len(record.Results), 2)
		}
		equal(t, im.Report().Files, 2)
	}
	equal(t, len(importOne(t, ingest.Options{Dir: dir, Stdin: strings.NewReader(artifact)}, "-").Results), 2)
	equal(t, len(importAll(t, ingest.Options{Dir: dir}, "old")), 0)
}

func TestProgressAndStoppingEarly(t *testing.T) {
	f, size := files{}, int64(0)
	for day := range 200 {
		text := strings.ReplaceAll(input(t, "playwright/zen.jsonl"), "__nightly", fmt.Sprint("__", day))
		f[fmt.Sprint(day)], size = text, size+int64(len(text))
	}
	var last [2]int64
	o := ingest.Options{Dir: f.write(t), Progress: func(done, total int64) { last = [2]int64{done, total} }}
	equal(t, len(importAll(t, o, ".")), 200)
	equal(t, last, [2]int64{size, size})

	im, err := ingest.Open([]string{"."}, o)
	if err != nil {
		t.Fatal(err)
	}
	defer im.Close()
	for range im.Records() {
		break
	}
	equal(t, im.Report().Files, 0)
}

func TestLimits(t *testing.T) {
	nested := junit(morning, "a")
	for i := range 6 {
		nested = zipped(t, files{[]string{"a.xml", "a.zip"}[min(i, 1)]: nested})
	}
	var bomb bytes.Buffer
	z := zip.NewWriter(&bomb)
	if _, err := z.CreateRaw(&zip.FileHeader{Name: "a.xml", Method: zip.Deflate, UncompressedSize64: 1 << 40}); err != nil || z.Close() != nil {
		t.Fatal(err)
	}
	long := strings.Repeat("é", 100_000)
	o := ingest.Options{Dir: files{
		"nested.zip": nested, "bomb.zip": bomb.String(), "cut.zip": nested[:100], "deep.xml": strings.Repeat("<testsuite>", 2000),
		"deep.json": `{"config":{},"suites":` + strings.Repeat(`[{"suites":`, 20_000),
		"long.xml":  `<testsuite><testcase name="` + long + `1"><failure>` + long + `</failure></testcase><testcase name="` + long + `2"/></testsuite>`,
	}.write(t)}
	wantRefusal(t, o, "nested.zip", "nest deeper than the limit")
	wantRefusal(t, o, "bomb.zip", "limit of 16 GB")
	wantRefusal(t, o, "cut.zip", "damaged")
	wantRefusal(t, o, "deep.xml", "limit of 1000")
	wantRefusal(t, o, "deep.json", "limit of 10000")

	results := importOne(t, o, "long.xml").Results
	if message := results[0].Last().Message; len(message) > 4096 || !strings.HasSuffix(message, "é… [cut]") {
		t.Errorf("a message of %d bytes ends in %q", len(message), message[len(message)-20:])
	}
	if a, b := results[0].Test.Title, results[1].Test.Title; len(a) > 1024 || a == b {
		t.Errorf("cut titles are %d bytes long, or alike", len(a))
	}
}

func TestIdentitySurvivesTheWorkspace(t *testing.T) {
	dir := files{"web/cart/a.test.js": ""}.write(t)
	for path, want := range map[string]string{
		"/home/runner/work/shop/shop/web/a.test.js": "web/a.test.js",
		`D:\a\shop\shop\web\a.test.js`:              "web/a.test.js",
		"/builds/team/shop/web/a.test.js":           "web/a.test.js",
		`.\web\a.test.js`:                           "web/a.test.js",
		"/Users/dev/src/shop/src/cart/a.test.js":    "src/cart/a.test.js",
		`C:\Users\Some One\shop\src\cart\a.test.js`: "src/cart/a.test.js",
		"file:///opt/ci/77/src/cart/a.test.js":      "src/cart/a.test.js",
		"/mnt/77/packages/web/src/a.test.js":        "packages/web/src/a.test.js",
		"/elsewhere/77/web/cart/a.test.js":          "web/cart/a.test.js",
		"src/cafe\u0301.test.js":                    "src/caf\u00e9.test.js",
		"/home/dev/shop/a.test.js":                  "a.test.js",
	} {
		report := strings.NewReader(`<testsuite><testcase name="a" line="7" file="` + path + `"/></testsuite>`)
		if got := importOne(t, ingest.Options{Dir: dir, Stdin: report}, "-").Results[0].Test.File; got != want {
			t.Errorf("%s became %s, want %s", path, got, want)
		}
	}
}

func TestVolatileNames(t *testing.T) {
	report := `<testsuite name="e2e (shard 2/4)"><testcase classname="Orders" name="ships order 8121"/></testsuite>`
	o := ingest.Options{Dir: t.TempDir(), Stdin: strings.NewReader(report), Masks: []*regexp.Regexp{regexp.MustCompile(`\d{4}`)}}
	equal(t, describe(importOne(t, o, "-")), []string{"||e2e > Orders|ships order … passed -1"})
}

func TestCheckLink(t *testing.T) {
	for link, ok := range map[string]bool{
		"https://ci.example/1?a=b#c": true, "report/index.html": true, "../report": true,
		"javascript:alert(1)": false, "  javascript:alert(1)": false, "java\tscript:x": false, "data:text/html,x": false, "file:///etc": false,
		"//host.example": false, `/\host.example`: false, "https://me:pw@ci.example": false, "https:": false, "": false,
	} {
		if err := ingest.CheckLink(link); (err == nil) != ok {
			t.Errorf("%q: %v", link, err)
		}
	}
}
