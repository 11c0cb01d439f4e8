package export

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/gen/archive"
)

type ctrfReport struct {
	ReportFormat string                     `json:"reportFormat"`
	SpecVersion  string                     `json:"specVersion"`
	ReportID     string                     `json:"reportId"`
	RunID        string                     `json:"runId"`
	Timestamp    time.Time                  `json:"timestamp"`
	GeneratedBy  string                     `json:"generatedBy"`
	Results      ctrfResults                `json:"results"`
	Insights     ctrfInsights               `json:"insights"`
	Baseline     *ctrfBaseline              `json:"baseline,omitempty"`
	Extra        ctrfExtra[archive.CTRFRun] `json:"extra"`
}

// ctrfExtra holds what CTRF has no field for, so that the file comes back as the same run.
type ctrfExtra[V any] struct {
	Testlore V `json:"testlore"`
}

type ctrfResults struct {
	Tool struct {
		Name    string `json:"name"`
		Version string `json:"version,omitempty"`
	} `json:"tool"`
	Summary     map[string]int64  `json:"summary"`
	Tests       []ctrfTest        `json:"tests"`
	Environment map[string]string `json:"environment"`
}

type ctrfTest struct {
	TestID        string                        `json:"testId"`
	Name          string                        `json:"name"`
	Status        string                        `json:"status"`
	RawStatus     string                        `json:"rawStatus"`
	Duration      int32                         `json:"duration"`
	Suite         []string                      `json:"suite,omitempty"`
	FilePath      string                        `json:"filePath,omitempty"`
	Browser       string                        `json:"browser,omitempty"`
	Tags          []string                      `json:"tags,omitempty"`
	Message       string                        `json:"message,omitempty"`
	Trace         string                        `json:"trace,omitempty"`
	Line          int                           `json:"line,omitempty"`
	Retries       int                           `json:"retries"`
	RetryAttempts []ctrfAttempt                 `json:"retryAttempts,omitempty"`
	Flaky         bool                          `json:"flaky"`
	Insights      ctrfInsights                  `json:"insights"`
	Extra         ctrfExtra[archive.CTRFResult] `json:"extra"`
}

type ctrfAttempt struct {
	Attempt  int    `json:"attempt"`
	Status   string `json:"status"`
	Duration int32  `json:"duration"`
	Message  string `json:"message,omitempty"`
	Trace    string `json:"trace,omitempty"`
}

type ctrfBaseline struct {
	ReportID  string    `json:"reportId"`
	Timestamp time.Time `json:"timestamp"`
	Source    string    `json:"source"`
	Commit    string    `json:"commit,omitempty"`
}

type ctrfInsights map[string]json.RawMessage

// InsightsJSON is CTRF's insights object, with its count of runs under runsKey.
// An unknown value is null or, for a file that must fit the schema, left out.
func InsightsJSON(insights *query.Insights, runsKey string, nulls bool) map[string]json.RawMessage {
	object := map[string]json.RawMessage{}
	object[runsKey], _ = json.Marshal(insights.Runs) // numbers cannot fail
	for _, m := range insights.Metrics {
		scale := 1e2
		if m.Kind == table.KindRate {
			scale = 1e6
		}
		delta := map[string]*float64{}
		for key, value := range map[string]float64{"current": m.Current, "baseline": m.Baseline, "change": m.Change()} {
			rounded := math.Round(value*scale) / scale
			switch {
			case math.IsNaN(value) && nulls:
				delta[key] = nil
			case math.IsNaN(value):
			case m.Kind == table.KindRate && (rounded == 0 || rounded == 1):
				delta[key] = &value // never round to none or all
			default:
				delta[key] = &rounded
			}
		}
		object[m.Key], _ = json.Marshal(delta)
	}
	return object
}

// CTRF writes a run, with insights over the selection's runs of its stream up to it. The baseline may be nil.
func CTRF(ctx context.Context, s *query.Selection, run, baselineRun *model.Run) ([]byte, error) {
	s = s.Of(
		append(
			slices.DeleteFunc(
				slices.Clone(s.Runs),
				func(r *model.Run) bool { return r.Stream != run.Stream || model.CompareRuns(r, run) >= 0 },
			),
			run,
		),
	)
	results, err := s.Of([]*model.Run{run}).Results(ctx, history.WithAll)
	if err != nil {
		return nil, err
	}
	summary, err := s.Of([]*model.Run{run}).Summary(ctx)
	if err != nil {
		return nil, err
	}
	report := ctrfHeader(&summary)
	var baseline *query.Baseline
	if baselineRun != nil {
		baseline = s.BaselineOf(baselineRun)
		report.Baseline = &ctrfBaseline{
			reportID(baselineRun),
			time.UnixMilli(baselineRun.StartedAt).UTC(),
			baselineRun.ID,
			baselineRun.Commit,
		}
	}
	insights, err := s.Insights(ctx, baseline)
	if err != nil {
		return nil, err
	}
	report.Insights = InsightsJSON(insights, "runsAnalyzed", false)
	tests := make([]int32, len(results))
	for i := range results {
		tests[i] = results[i].Test
	}
	byTest, err := s.TestInsights(ctx, baseline, tests...)
	if err != nil {
		return nil, err
	}
	for i := range results {
		test := ctrfTestOf(&results[i])
		test.Insights = InsightsJSON(byTest[results[i].Test], "executedInRuns", false)
		report.Results.Tests = append(report.Results.Tests, test)
	}
	data, err := json.Marshal(report)
	return append(data, '\n'), err
}

func reportID(run *model.Run) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("testlore:"+run.Stream+"\x00"+run.Key)).String()
}

func ctrfHeader(run *query.Summary) *ctrfReport {
	job := &run.Jobs[0]
	report := &ctrfReport{
		ReportFormat: "CTRF", SpecVersion: "0.0.0", ReportID: reportID(run.Run), RunID: run.Key,
		Timestamp: time.UnixMilli(run.StartedAt).UTC(), GeneratedBy: "testlore",
	}
	report.Extra.Testlore = archive.CTRFRun{Run: &run.Label, Jobs: run.Jobs}
	results := &report.Results
	results.Tool.Name = cmp.Or(job.Tool, "unknown")
	results.Tool.Version = job.ToolVersion
	results.Tests = []ctrfTest{}
	// The schema requires these numbers. The extra keeps which of them are unknown.
	count := func(n int) int64 { return int64(max(n, 0)) }
	results.Summary = map[string]int64{
		"tests": count(run.Total), "passed": count(run.Passed), "failed": count(run.Failing()), "skipped": count(run.Skipped),
		"pending": 0, "other": 0, "flaky": count(run.Flaky),
		"start": run.StartedAt, "stop": run.StartedAt + max(run.DurationMs, 0),
	}
	results.Environment = map[string]string{}
	for key, value := range map[string]string{
		"reportName": run.Name, "appName": run.Stream, "commit": run.Commit, "branchName": run.Branch,
		"repositoryUrl": run.Repository, "buildUrl": job.URL,
	} {
		if value != "" {
			results.Environment[key] = value
		}
	}
	return report
}

func ctrfStatus(outcome model.Outcome) string {
	switch {
	case outcome.Passing():
		return "passed"
	case outcome.Failing():
		return "failed"
	}
	return "skipped"
}

func ctrfTestOf(r *history.Stored) ctrfTest {
	result := r.Result()
	result.Test = r.Entry.Test()
	last := result.Last()
	test := ctrfTest{
		TestID: r.Entry.ID, Name: r.Entry.Title, FilePath: r.Entry.File, Browser: r.Entry.Project, Tags: r.Entry.Tags(),
		Status: ctrfStatus(r.Outcome), RawStatus: r.Outcome.String(), Duration: max(r.DurationMs, 0),
		Retries: max(int(r.AttemptCount)-1, 0), Flaky: r.Outcome == model.Flaky,
		Message: last.Message, Trace: last.Stack, Line: last.Line,
	}
	if r.Entry.Suite != "" {
		test.Suite = strings.Split(r.Entry.Suite, model.SuiteSeparator)
	}
	for i, attempt := range result.Earlier() {
		test.RetryAttempts = append(test.RetryAttempts, ctrfAttempt{
			Attempt: i + 1, Status: ctrfStatus(attempt.Outcome), Duration: max(attempt.DurationMs, 0),
			Message: attempt.Message, Trace: attempt.Stack,
		})
	}
	test.Extra.Testlore = archive.CTRFResultOf(result)
	return test
}
