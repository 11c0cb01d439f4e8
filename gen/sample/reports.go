package sample

import (
	"bytes"
	"embed"
	"fmt"
	"text/template"
	"time"

	"github.com/testlore/testlore/app/model"
)

// Report is a format that a run can be written in, last attempts only.
type Report struct {
	Name, Extension string
	template        string // a file in the templates folder
}

// Reports are the formats that have no writer of their own.
var Reports = []Report{
	{"CTRF", ".json", "ctrf.tmpl"},
	{"Playwright JSON", ".json", "playwright.tmpl"},
	{"Jest JSON", ".json", "jest.tmpl"},
	{"go test -json", ".jsonl", "go.tmpl"},
	{"Cucumber JSON", ".json", "cucumber.tmpl"},
	{"TRX", ".trx", "trx.tmpl"},
	{"NUnit 3", ".xml", "nunit.tmpl"},
}

//go:embed templates
var templates embed.FS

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
			last := result.Last()
			found := reportCase{result.Test, last.Message, last.Stack, result.DurationMs, result.Outcome}
			run.Cases = append(run.Cases, found)
		}
		run.Files = append(run.Files, run.Cases[len(run.Cases)-len(results):])
	}
	parsed, err := template.New(r.template).Funcs(template.FuncMap{
		"xml":  escapeXML,
		"json": func(text string) string { return string(appendQuoted(nil, text)) },
	}).ParseFS(templates, "templates/"+r.template)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := parsed.Execute(&out, run); err != nil {
		return nil, fmt.Errorf("write %s: %w", r.Name, err)
	}
	return out.Bytes(), nil
}
