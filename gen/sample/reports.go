package sample

import (
	"bytes"
	"fmt"
	"text/template"
	"time"

	"github.com/testlore/testlore/app/model"
)

// Report is a format that a run can be written in, last attempts only.
type Report struct {
	Name, Extension string
	template        string
}

// Reports are the formats that have no writer of their own.
var Reports = []Report{
	{"CTRF", ".json", `{"reportFormat":"CTRF","specVersion":"0.0.0","results":{"tool":{"name":"vitest"},
"summary":{"tests":{{.Total}},"passed":{{.Passed}},"failed":{{.Failing}},"skipped":{{.Skipped}},"pending":0,"other":0,"start":{{.StartMs}},"stop":{{.StopMs}}},
"tests":[{{range $i, $_ := .Cases}}{{if $i}},{{end}}
{"name":{{json .Title}},"status":"{{.Status "passed" "failed" "skipped"}}","duration":{{.Ms}},"suite":[{{json .Suite}}],"filePath":{{json .File}},"retries":0,"flaky":false
{{- if .Message}},"message":{{json .Message}},"trace":{{json .Stack}}{{end}}}{{end}}]}}`},

	{"Playwright JSON", ".json", `{"config":{"version":"1.50.0","workers":4},"suites":[{{range $f, $cases := .Files}}{{if $f}},{{end}}
{{with index $cases 0}}{"title":{{json .File}},"file":{{json .File}}{{end}},"specs":[{{range $i, $_ := $cases}}{{if $i}},{{end}}
{"title":{{json .Title}},"tags":[],"file":{{json .File}},"line":{{$i}},"column":3,"tests":[{"timeout":30000,"annotations":[],"expectedStatus":"passed","projectName":"chromium",
"results":[{"workerIndex":0,"status":"{{.Status "passed" "failed" "skipped"}}","duration":{{.Ms}},"errors":[{{if .Message}}{"message":{{json .Message}},"stack":{{json .Stack}}}{{end}}],"stdout":[],"stderr":[],"retry":0,"startTime":"{{$.Start}}","attachments":[]}],
"status":"{{.Status "expected" "unexpected" "skipped"}}"}]}{{end}}]}{{end}}],"errors":[],"stats":{"startTime":"{{.Start}}"}}`},

	{"Jest JSON", ".json", `{"numTotalTests":{{.Total}},"startTime":{{.StartMs}},"testResults":[{{range $f, $cases := .Files}}{{if $f}},{{end}}
{"name":{{json (index $cases 0).File}},"message":"","assertionResults":[{{range $i, $_ := $cases}}{{if $i}},{{end}}
{"ancestorTitles":[{{json .Suite}}],"title":{{json .Title}},"fullName":{{json (print .Suite " " .Title)}},"status":"{{.Status "passed" "failed" "pending"}}","duration":{{.Ms}},"invocations":1,"failureMessages":[{{if .Stack}}{{json .Stack}}{{end}}]}{{end}}]}{{end}}]}`},

	{"go test -json", ".jsonl", `{{range .Cases}}{{$test := printf "\"Time\":%q,\"Package\":%q,\"Test\":%q" $.Start .File .Title -}}
{ {{- $test}},"Action":"run"}
{ {{- $test}},"Action":"output","Output":{{json (print "=== RUN   " .Title "\n" .Stack)}}}
{ {{- $test}},"Action":"{{.Status "pass" "fail" "skip"}}","Elapsed":{{.Seconds}}}
{{end}}`},

	{"Cucumber JSON", ".json", `[{{range $f, $cases := .Files}}{{if $f}},{{end}}
{{with index $cases 0}}{"uri":{{json .File}},"keyword":"Feature","name":{{json .Suite}}{{end}},"elements":[{{range $i, $_ := $cases}}{{if $i}},{{end}}
{"type":"scenario","keyword":"Scenario","name":{{json .Title}},"line":{{$i}},"start_timestamp":"{{$.Start}}","steps":[{"keyword":"Given ","name":"a customer","result":{"status":"passed","duration":1000000}},
{"keyword":"Then ","name":{{json .Title}},"result":{"status":"{{.Status "passed" "failed" "skipped"}}","duration":{{.Nanoseconds}}{{if .Stack}},"error_message":{{json .Stack}}{{end}}}}]}{{end}}]}{{end}}]`},

	{"TRX", ".trx", `<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Times start="{{.Start}}"/><Results>{{range $i, $_ := .Cases}}
<UnitTestResult testId="{{printf "%032x" $i}}" testName="{{xml .Title}}" computerName="runner" duration="{{.Clock}}" startTime="{{$.Start}}" outcome="{{.Status "Passed" "Failed" "NotExecuted"}}">
{{- if .Message}}<Output><ErrorInfo><Message>{{xml .Message}}</Message><StackTrace>{{xml .Stack}}</StackTrace></ErrorInfo></Output>{{end}}</UnitTestResult>{{end}}
</Results><TestDefinitions>{{range $i, $_ := .Cases}}
<UnitTest name="{{xml .Title}}" id="{{printf "%032x" $i}}"><TestMethod className="{{xml .Suite}}" name="{{xml .Title}}"/></UnitTest>{{end}}
</TestDefinitions></TestRun>`},

	{"NUnit 3", ".xml", `<?xml version="1.0" encoding="utf-8"?>
<test-run total="{{.Total}}" start-time="{{.Start}}">{{range .Files}}
<test-suite type="TestFixture" name="{{xml (index . 0).File}}">{{range .}}
<test-case name="{{xml .Title}}" fullname="{{xml .Suite}}.{{xml .Title}}" classname="{{xml .Suite}}" runstate="Runnable" result="{{.Status "Passed" "Failed" "Skipped"}}" start-time="{{$.Start}}" duration="{{.Seconds}}">
{{- if .Message}}<failure><message>{{xml .Message}}</message><stack-trace>{{xml .Stack}}</stack-trace></failure>{{end}}</test-case>{{end}}
</test-suite>{{end}}</test-run>`},
}

type reportRun struct {
	model.Counts
	Start           string
	StartMs, StopMs int64
	Cases           []reportCase
	Files           [][]reportCase
}

type reportCase struct {
	*model.Test
	Message, Stack string
	Ms             int32
	outcome        model.Outcome
}

func (c reportCase) Seconds() float64   { return seconds(int64(c.Ms)) }
func (c reportCase) Nanoseconds() int64 { return int64(c.Ms) * int64(time.Millisecond) }

func (c reportCase) Clock() string {
	return time.UnixMilli(int64(c.Ms)).UTC().Format("15:04:05.0000000")
}

func (c reportCase) Status(passed, failed, skipped string) string {
	switch {
	case c.outcome.Passing():
		return passed
	case c.outcome.Failing():
		return failed
	}
	return skipped
}

// Render writes a sample's run in the format.
func (r Report) Render(record *model.Record) ([]byte, error) {
	job := record.Jobs[0]
	run := reportRun{
		Counts: model.CountsOf(record.Results), Start: timestamp(job.StartedAt),
		StartMs: job.StartedAt, StopMs: job.StartedAt + job.DurationMs,
	}
	for results := range byFile(record.Results) {
		for _, result := range results {
			detail := result.Last()
			run.Cases = append(run.Cases, reportCase{result.Test, detail.Message, detail.Stack, result.DurationMs, result.Outcome})
		}
		run.Files = append(run.Files, run.Cases[len(run.Cases)-len(results):])
	}
	parsed, err := template.New(r.Name).Funcs(template.FuncMap{
		"xml":  escapeXML,
		"json": func(text string) string { return string(appendQuoted(nil, text)) },
	}).Parse(r.template)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := parsed.Execute(&out, run); err != nil {
		return nil, fmt.Errorf("write %s: %w", r.Name, err)
	}
	return out.Bytes(), nil
}
