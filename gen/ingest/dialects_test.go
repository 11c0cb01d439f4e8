package ingest_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
)

// TestDialects reads each input in testdata/dialects, and compares it with the file after it.
func TestDialects(t *testing.T) {
	archives, err := filepath.Glob("testdata/dialects/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatal("no dialects:", err)
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for pair := range slices.Chunk(archive.Files, 2) {
			t.Run(filepath.Base(name)+"/"+pair[0].Name, func(t *testing.T) {
				dir := files{pair[0].Name: string(pair[0].Data)}.write(t)
				record := importOne(t, ingest.Options{Dir: dir}, pair[0].Name)
				equal(t, describeJob(record), string(pair[1].Data))
			})
		}
	}
}

// describeJob gives the runner and its own verdict, and then each result with its marks and former names.
func describeJob(record *model.Record) string {
	job := record.Jobs[0]
	lines := []string{strings.TrimSpace(fmt.Sprintf("%s: %s %s", job.Tool, job.Verdict, job.Problem))}
	for i, line := range describe(record) {
		result := record.Results[i]
		line = strings.ReplaceAll(line, "\n", `\n`)
		if result.Inherited {
			line += " [inherited]"
		}
		if result.Cached {
			line += " [cached]"
		}
		if len(result.Test.Tags) > 0 {
			line += " @" + strings.Join(result.Test.Tags, " @")
		}
		if former := result.Test.Former; former != nil {
			line += fmt.Sprintf(" [was %s|%s|%s|%s]", former.Project, former.File, former.Suite, former.Title)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestExitCodeZeroProvesARetry(t *testing.T) {
	dir := files{"a.xml": junit(morning, "!pays by card", "pays by card")}.write(t)
	for code, want := range map[int]model.Counts{
		0: {Total: 1, Passed: 1, Flaky: 1},
		1: {Total: 2, Passed: 1, Failed: 1},
	} {
		equal(t, countsOf(importOne(t, ingest.Options{Dir: dir, ExitCode: &code}, "a.xml")), want)
	}
}

func TestDeclaredEncodings(t *testing.T) {
	report := func(label, name string) string {
		return `<?xml version='1.0' encoding='` + label + `'?><testsuite><testcase name="` + name + `"/></testsuite>`
	}
	for text, want := range map[string]string{
		report("ISO-8859-1", "gr\xf6\xdfe"):      "größe",
		report("windows-1251", "\xf6\xe5\xed"):   "цен",
		report("Shift_JIS", "\x8d\x87\x8c\x76"):  "合計",
		report("UTF-16", "größe"):                "größe",
		report("US-ASCII", "gr&#246;ße"):         "größe",
		report("utf-8", "gr\xf6\xdfe"):           `gr\xF6\xDFe`,
		"\ufeff" + report("ISO-8859-1", "größe"): "größe",
	} {
		record := importOne(t, ingest.Options{Dir: files{"a.xml": text}.write(t)}, "a.xml")
		equal(t, record.Results[0].Test.Title, want)
	}
}

func TestReportsInOtherFormats(t *testing.T) {
	const refused, noted, passedOver = "refused", "noted", "passed over"
	for text, want := range map[string]string{
		`<events><finished><result status="FAILED"/></finished></events>`:                      refused,
		`<events><finished><result status="SUCCESSFUL"/></finished></events>`:                  noted,
		`<TestLog><TestCase name="a"><Error>no</Error></TestCase></TestLog>`:                   refused,
		`<Catch2TestRun><TestCase><OverallResult success="false"/></TestCase></Catch2TestRun>`: refused,
		`<TestRun><FailedTests><FailedTest/></FailedTests></TestRun>`:                          refused,
		`{"created":1,"tests":[{"nodeid":"a","outcome":"failed"}]}`:                            refused,
		`{"type":"suite","event":"started"}` + "\n" + `{"type":"test","event":"failed"}`:       refused,
		`<checkstyle><file><error line="1"/></file></checkstyle>`:                              passedOver,
		`<suite name="all"><test name="a"><classes/></test></suite>`:                           passedOver,
		`<html><test-result status="failed"/></html>`:                                          passedOver,
		`{"status":"failed","failedTests":["a"]}`:                                              passedOver,
		`{"h1":{"statistic":{"failed":1},"items":[{"status":"failed"}]}}`:                      passedOver,
		`{"name":"shop","scripts":{"test":"jest"}}`:                                            passedOver,
	} {
		_, report, err := tryImport(ingest.Options{Dir: files{"a.xml": junit(morning, "a"), "b": text}.write(t)}, ".")
		got := passedOver
		switch {
		case len(report.Broken) > 0:
			got = refused
		case len(report.Notes) > 0:
			got = noted
		}
		if err != nil || got != want {
			t.Errorf("%s was %s, want %s: %v %v %v", text, got, want, err, report.Broken, report.Notes)
		}
	}
}

func TestZoneNames(t *testing.T) {
	for _, stamp := range []string{"1 Mar 2024 10:00:00 GMT", "2024-03-01T11:00:00 CET", "Fri Mar 01 02:00:00 PST 2024"} {
		dir := files{"a.xml": `<testsuite timestamp="` + stamp + `"/>`}.write(t)
		equal(t, importOne(t, ingest.Options{Dir: dir}, "a.xml").Jobs[0].StartedAt, morning.UnixMilli())
	}
}
