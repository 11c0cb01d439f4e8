package ingest_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
)

// inAllureSite reads from a copy of a report that Allure 2.46 generated, and of the results that it was given.
func inAllureSite(t *testing.T, reportFolders ...string) ingest.Options {
	t.Helper()
	dir := t.TempDir()
	copies := map[string]string{"allure-results": "allure-results"}
	for _, folder := range reportFolders {
		copies[folder] = "site/7"
	}
	for to, from := range copies {
		if err := os.CopyFS(filepath.Join(dir, to), os.DirFS("../../testdata/allure-site/"+from)); err != nil {
			t.Fatal(err)
		}
	}
	return ingest.Options{Dir: dir}
}

func TestAllureReportGivesWhatItsResultsDo(t *testing.T) {
	o := inAllureSite(t, "site/7")
	report := importOne(t, o, "site")
	results := importOne(t, o, "allure-results")
	// The report does not say that the parameter "when" was excluded from the test's identity.
	sorted := func(r *model.Record) string { return strings.Join(slices.Sorted(slices.Values(describe(r))), "\n") }
	equal(t, strings.Replace(sorted(report), ", when=noon", "", 1), sorted(results))
	equal(t, describe(report)[0],
		"|tests.test_cart|tests > test_cart|test_syncs flaky 100 (after failed: first) (after error: second)")
	equal(t, report.Results[0].Earlier()[0].Stack, "first\n  at cart.py:3")

	job := report.Jobs[0]
	equal(t, []string{report.Key, report.Name, job.Tool}, []string{"20240301100000-7", "Nightly #7", "pytest"})
	equal(t, []int64{job.StartedAt, job.DurationMs}, []int64{morning.UnixMilli(), 1000})
	equal(t, job.URL, "https://ci.example.com/7")
	equal(t, job.Links, []model.Link{{Name: "Allure report", URL: "https://pages.example.com/7/"}})
}

func TestOnlyNumberedOrNamedAllureReportsAreRead(t *testing.T) {
	for folder, isRead := range map[string]bool{
		"site/7": true, "site/main/run-7/allure-report": true, "site/2024-03-01": true, "site/1a2b3c4": true,
		"site/latest": false, "site/allure-report": false, "site/e2e-report": false,
	} {
		o := inAllureSite(t, folder)
		records, _, err := tryImport(o, "site")
		if isRead != (len(records) == 1) || !isRead && !strings.Contains(err.Error(), "name its folder") {
			t.Errorf("%s: %d runs, %v", folder, len(records), err)
		}
		importOne(t, o, folder)
	}
	equal(t, importOne(t, inAllureSite(t, "allure-report"), ".").Jobs[0].Format, "allure")
}

func TestAllureSiteInAZip(t *testing.T) {
	o := inAllureSite(t, "site/7")
	file, err := os.Create(filepath.Join(o.Dir, "gh-pages.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	w := zip.NewWriter(file)
	if err := w.AddFS(os.DirFS(filepath.Join(o.Dir, "site"))); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	equal(t, describe(importOne(t, o, "gh-pages.zip")), describe(importOne(t, o, "site")))
}

func TestAllureReportGoesByItsIndex(t *testing.T) {
	o := inAllureSite(t, "site/7")
	files{
		"site/7/data/test-cases/stale.json": `{"uid":"stale","name":"test_old","status":"failed"}`,
		"site/7/data/attachments/junit.xml": junit(morning, "!attached"),
	}.writeTo(t, o.Dir)
	equal(t, len(importOne(t, o, "site").Results), 4)

	const failedCase = "data/test-cases/d86e0bfaf0f81d20.json"
	if err := os.Remove(filepath.Join(o.Dir, "site/7", failedCase)); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, o, "site", "site/7/data/suites.json", "lacks "+failedCase)
}
