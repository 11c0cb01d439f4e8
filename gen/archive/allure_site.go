package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

// AllureIndex is the file that lists the tests of a generated Allure 2 report, from the report's folder.
const AllureIndex = "data/suites.json"

// allureSiteFormat is one generated report. Its file is AllureIndex, with [File.InReport] set.
var allureSiteFormat = Format{Name: "allure-site", stream: readAllureReport}

// allureNode is a suite or, if it has no children, a test.
type allureNode struct {
	UID      string          `json:"uid"`
	Children jsonscan.Stream `json:"children"`
}

type allureTime struct {
	Start    moment `json:"start"`
	Stop     moment `json:"stop"`
	Duration number `json:"duration"`
}

// allureCase is one attempt. Allure has renamed some fields of the result that it came from.
type allureCase struct {
	allureResult
	Time          allureTime             `json:"time"`
	StatusMessage string                 `json:"statusMessage"`
	StatusTrace   string                 `json:"statusTrace"`
	Before        extraList[allureStage] `json:"beforeStages"`
	Stage         allureStage            `json:"testStage"`
	After         extraList[allureStage] `json:"afterStages"`
	Extra         struct {
		Retries []allureRetry `json:"retries"` // newest first
	} `json:"extra"`
}

type allureRetry struct {
	UID     string     `json:"uid"`
	Status  string     `json:"status"`
	Message scalar     `json:"statusDetails"`
	Time    allureTime `json:"time"`
}

// allureStage is a step or fixture.
type allureStage struct {
	allureStep
	Time          allureTime             `json:"time"`
	StatusMessage scalar                 `json:"statusMessage"`
	Stages        extraList[allureStage] `json:"steps"`
}

type allureSummary struct {
	ReportName string     `json:"reportName"`
	Time       allureTime `json:"time"`
	Statistic  struct {
		Failed number `json:"failed"`
		Broken number `json:"broken"`
	} `json:"statistic"`
}

type allureExecutor struct {
	Order     number `json:"buildOrder"`
	BuildName string `json:"buildName"`
	BuildURL  string `json:"buildUrl"`
	ReportURL string `json:"reportUrl"`
}

type allureSite struct {
	in     *input
	cases  *Reader // of the files that the index names
	report *Report
	span   span
	seen   map[string]bool // a test is listed under each of its suites
}

// readAllureReport goes by the index, since a folder that was published over another holds that one's cases too.
func readAllureReport(in *input, emit func(*Report) error) error {
	if in.reader.within == nil {
		in.reader.within = &Reader{Attachments: in.reader.Attachments}
	}
	a := &allureSite{in: in, cases: in.reader.within, report: newReport(""), seen: map[string]bool{}}
	var uids []string
	var readNode func(*jsonscan.Scanner) error
	readNode = func(s *jsonscan.Scanner) error {
		node := allureNode{Children: jsonscan.Stream{Element: readNode}}
		jsonscan.Decode(s, &node)
		if node.Children.Found || a.seen[node.UID] {
			return nil
		}
		keep, err := in.admitNext()
		if keep {
			a.seen[node.UID] = true
			uids = append(uids, node.UID)
		}
		return err
	}
	if err := decodeJSON(in, &allureNode{Children: jsonscan.Stream{Element: readNode}}); err != nil {
		return err
	}
	for _, uid := range uids {
		if err := a.addTest(uid); err != nil {
			return err
		}
	}
	if err := a.describeRun(); err != nil {
		return err
	}
	return emit(a.report)
}

// decodeInReport reads another file of the report.
func decodeInReport[T any](a *allureSite, name string, value *T) error {
	file, ok := a.in.InReport(name)
	if !ok {
		return fmt.Errorf("its report lacks %.100s: %w", name, fs.ErrNotExist)
	}
	in := &input{File: file}
	closer, err := a.cases.start(in)
	if err == nil {
		defer closer()
		err = decodeJSON(in, value)
	}
	if err != nil {
		return fmt.Errorf("its report's %s: %w", name, err)
	}
	return nil
}

func allureCaseFile(uid string) string { return "data/test-cases/" + uid + ".json" }

func (a *allureSite) addTest(uid string) error {
	var last allureCase
	if err := decodeInReport(a, allureCaseFile(uid), &last); err != nil {
		return err
	}
	var attempts []model.Result
	for _, retry := range slices.Backward(last.Extra.Retries) {
		earlier := allureCase{Time: retry.Time, StatusMessage: string(retry.Message)}
		earlier.Status = retry.Status
		err := decodeInReport(a, allureCaseFile(retry.UID), &earlier)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		attempt, err := a.attempt(&earlier)
		if err != nil {
			return err
		}
		attempts = append(attempts, attempt)
	}
	result, err := a.attempt(&last)
	a.report.Results = append(a.report.Results, retried(append(attempts, result)))
	a.report.Job().Tool = cmp.Or(a.report.Job().Tool, last.label("framework"))
	return err
}

// attempt restores the case to a result, so that its test has the name that allure-results give it.
func (a *allureSite) attempt(c *allureCase) (model.Result, error) {
	c.Start = c.Time.Start
	c.Stop = c.Time.Stop
	c.Duration = c.Time.Duration
	c.Details = allureError{c.StatusMessage, c.StatusTrace}
	for i := range c.Parameters {
		p := &c.Parameters[i]
		p.Excluded.on = p.Name == "Retry" // the report no longer says which are excluded
		if p.Value == "******" {
			p.Mode = "masked"
		}
	}
	result, err := c.result()
	if err != nil {
		return result, fmt.Errorf("test %.80q: %w", c.Name, err)
	}
	a.span.cover(a.report.at(c.Start), a.report.at(c.Stop))
	hasEvidence := c.Stage.Stages.present || c.Stage.Attachments.present || c.Before.present || c.After.present
	a.in.setEvidence(&result, hasEvidence, c.evidence)
	return result, nil
}

func (c *allureCase) evidence() model.Evidence {
	before := allureStage{Stages: c.Before}.step()
	after := allureStage{Stages: c.After}.step()
	own := c.Stage.step()
	setUp := before.asStep("Set up")
	tearDown := after.asStep("Tear down")
	e := own.evidence()
	e.Steps = slices.Concat(setUp.Steps, e.Steps, tearDown.Steps)
	e.Attachments = slices.Concat(setUp.Attachments, e.Attachments, tearDown.Attachments)
	for i := range e.Attachments {
		e.Attachments[i].Path = "attachments/" + e.Attachments[i].Path
	}
	return e
}

func (stage allureStage) step() allureStep {
	step := stage.allureStep
	step.Start, step.Stop = stage.Time.Start, stage.Time.Stop
	step.Details.value.Message = stage.StatusMessage
	for _, inner := range stage.Stages.items {
		step.Steps.items = append(step.Steps.items, inner.step())
	}
	return step
}

func (a *allureSite) describeRun() error {
	var summary allureSummary
	if err := decodeInReport(a, "widgets/summary.json", &summary); err != nil {
		return err
	}
	var executors []allureExecutor
	err := decodeInReport(a, "widgets/executors.json", &executors)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r, executor := a.report, cmp.Or(executors...)
	a.span.cover(r.at(summary.Time.Start), r.at(summary.Time.Stop))
	if a.span.start == 0 && len(r.Results) == 0 { // the job wrote no results, and nothing says when
		return fmt.Errorf("%w: the report is empty", ErrNotResults)
	}
	r.setSpan(a.span)
	r.checkFailures(summary.Statistic.Failed.orZero() + summary.Statistic.Broken.orZero())
	r.Key = a.key(executor.Order)
	r.KeySource = model.KeyOwn
	r.Name = executor.BuildName
	r.Job().URL = executor.BuildURL
	if executor.ReportURL != "" {
		r.Job().Links = []model.Link{{Name: "Allure report", URL: executor.ReportURL}}
	}
	if summary.ReportName != allureDefaultName {
		r.Title = summary.ReportName
	}
	return nil
}

// key does not rely on the build's number alone, which each workflow counts for itself.
func (a *allureSite) key(order number) string {
	key := time.UnixMilli(a.span.start).UTC().Format("20060102150405")
	if a.span.start == 0 {
		key = model.HashID(a.in.Name)
	}
	if order.known {
		key += "-" + strconv.FormatFloat(order.value, 'f', -1, 64)
	}
	return key
}
