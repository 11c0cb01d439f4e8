package archive

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/testlore/testlore/app/model"
)

// playwrightBlobFormat is the report.jsonl in a blob report's zip. It is a log of events, and alone has every step.
var playwrightBlobFormat = Format{
	Name:   "playwright-blob",
	Detail: playwrightFormat.Detail + 1,
	claims: func(head []byte) bool {
		firstLine, _, _ := bytes.Cut(head, []byte("\n"))
		return bytes.HasPrefix(firstLine, []byte(`{"method"`)) && bytes.Contains(firstLine, []byte(`"onBlobReportMetadata"`))
	},
	read: readPlaywrightBlob,
}

// blobEvent has the parameters of every method that matters. No two use one name for different things.
type blobEvent struct {
	Method string `json:"method"`
	Params struct {
		Config  playwrightConfig `json:"config"`
		Project struct {
			Name   string      `json:"name"`
			Suites []blobEntry `json:"suites"`
		} `json:"project"`
		TestID   string `json:"testId"`
		ResultID string `json:"resultId"`
		Test     struct {
			ID string `json:"testId"`
			playwrightTest
		} `json:"test"`
		Result struct {
			ID string `json:"id"`
			playwrightAttempt
			Annotations []playwrightAnnotation `json:"annotations"`
		} `json:"result"`
		Step        blobStep                        `json:"step"`
		Attachments extraList[playwrightAttachment] `json:"attachments"`
		Stream      scalar                          `json:"type"`
		Data        extraText                       `json:"data"`
		IsBase64    flag                            `json:"isBase64"`
		Error       playwrightError                 `json:"error"`
	} `json:"params"`
}

// blobEntry is a test if it has an id, and else a suite. Older reports list the two apart.
type blobEntry struct {
	TestID  string      `json:"testId"`
	Title   string      `json:"title"`
	Tags    stringList  `json:"tags"`
	Entries []blobEntry `json:"entries"`
	Suites  []blobEntry `json:"suites"`
	Tests   []blobEntry `json:"tests"`
}

type blobStep struct {
	ID     string `json:"id"`
	Parent string `json:"parentStepId"`
	playwrightStep
}

// blobTest is a planned test, and its attempts so far.
type blobTest struct {
	playwrightTest
	test *model.Test
}

// blobAttempt is an attempt that has begun and not ended.
type blobAttempt struct {
	playwrightAttempt
	testID   string
	steps    map[string]*playwrightStep
	children map[string][]string // by the id of a step; "" stands for the attempt
}

type blobFile struct {
	playwrightFile
	doc     playwrightReport
	tests   []*blobTest
	byID    map[string]*blobTest
	running map[string]*blobAttempt
	status  string // how the run ended
}

func readPlaywrightBlob(in *input) (*Report, error) {
	b := &blobFile{byID: map[string]*blobTest{}, running: map[string]*blobAttempt{}}
	b.playwrightFile = playwrightFile{in: in, report: newReport("playwright")}
	err := eachRecord(in, func(line *record) error {
		var event blobEvent
		if err := decodeRecord(line, &event); err != nil {
			return err
		}
		return b.take(&event)
	})
	if err != nil {
		return nil, err
	}
	if b.status == "" {
		return nil, errors.New("the blob report has no onEnd event: it was cut off")
	}
	for _, t := range b.tests {
		if err := b.add(&t.playwrightTest, t.test); err != nil {
			return nil, fmt.Errorf("test %.80q: %w", t.test.Title, err)
		}
	}
	b.finish(&b.doc)
	switch b.status {
	case "interrupted", "timedout":
		b.report.stop(stoppedEarly)
	case "failed":
		b.report.checkFailed()
	}
	return b.report, nil
}

func (b *blobFile) take(event *blobEvent) error {
	params := &event.Params
	attempt := b.running[cmp.Or(params.ResultID, params.Result.ID)]
	switch event.Method {
	case "onConfigure":
		b.doc.Config = params.Config
		b.doc.Config.ConfigFile = b.absolute(params.Config.ConfigFile)
	case "onProject":
		for _, file := range params.Project.Suites {
			if err := b.plan(&file, model.Test{Project: params.Project.Name, File: file.Title}); err != nil {
				return err
			}
		}
	case "onTestBegin":
		b.running[params.Result.ID] = &blobAttempt{
			playwrightAttempt: params.Result.playwrightAttempt, testID: params.TestID,
			steps: map[string]*playwrightStep{}, children: map[string][]string{},
		}
	case "onError":
		b.doc.Errors = append(b.doc.Errors, params.Error)
	case "onEnd":
		b.status = cmp.Or(params.Result.Status, "unknown")
		b.doc.Stats.Start = params.Result.Start
		b.doc.Stats.Duration = params.Result.Duration
	case "onTestEnd":
		b.endAttempt(attempt, event)
	default:
		if attempt != nil {
			b.addEvidence(attempt, event)
		}
	}
	return nil
}

// absolute reads a path of the report, which is relative to the root folder.
func (b *blobFile) absolute(file string) string {
	if file == "" {
		return ""
	}
	return path.Join(slashed(b.doc.Config.RootDir), slashed(file))
}

// plan lists a suite's tests, so that those which never ran count as skipped.
func (b *blobFile) plan(suite *blobEntry, place model.Test) error {
	for _, entries := range [...][]blobEntry{suite.Entries, suite.Tests, suite.Suites} {
		for i := range entries {
			entry := &entries[i]
			test := place
			if entry.TestID == "" {
				test.Suite = joinSuite(place.Suite, entry.Title)
				if err := b.plan(entry, test); err != nil {
					return err
				}
				continue
			}
			if keep, err := b.in.admitNext(); !keep {
				return err
			}
			test.Title = entry.Title
			test.Tags = entry.Tags
			b.byID[entry.TestID] = &blobTest{test: &test}
			b.tests = append(b.tests, b.byID[entry.TestID])
		}
	}
	return nil
}

func (b *blobFile) addEvidence(attempt *blobAttempt, event *blobEvent) {
	params := &event.Params
	switch event.Method {
	case "onStepBegin":
		if attempt.steps[params.Step.ID] != nil || params.Step.ID == "" {
			return
		}
		step := params.Step.playwrightStep
		step.Location.value.File = extraText(b.absolute(string(step.Location.value.File)))
		attempt.steps[params.Step.ID] = &step
		attempt.children[params.Step.Parent] = append(attempt.children[params.Step.Parent], params.Step.ID)
	case "onStepEnd":
		step := attempt.steps[params.Step.ID]
		if step != nil {
			step.Duration = params.Step.Duration
			step.Error = params.Step.Error
		}
	case "onAttach":
		attempt.addAttachments(params.Attachments)
	case "onStdIO":
		output := &attempt.Stdout
		if params.Stream == "stderr" {
			output = &attempt.Stderr
		}
		output.present = true
		output.addChunk(string(params.Data), params.IsBase64.on)
	}
}

func (a *blobAttempt) addAttachments(more extraList[playwrightAttachment]) {
	a.Attachments.present = a.Attachments.present || more.present
	a.Attachments.items = append(a.Attachments.items, more.items...)
}

func (a *blobAttempt) stepsBelow(id string) []playwrightStep {
	var steps []playwrightStep
	for _, child := range a.children[id] {
		step := *a.steps[child]
		step.Steps = a.stepsBelow(child)
		steps = append(steps, step)
	}
	return steps
}

func (b *blobFile) endAttempt(attempt *blobAttempt, event *blobEvent) {
	if attempt == nil || b.byID[attempt.testID] == nil {
		return
	}
	ended := &event.Params.Result
	delete(b.running, ended.ID)
	attempt.addAttachments(ended.Attachments) // where older reports have them
	attempt.Status = ended.Status
	attempt.Duration = ended.Duration
	attempt.Errors = ended.Errors
	if len(ended.Errors) > 0 {
		attempt.Error = &ended.Errors[0]
	}
	attempt.Steps = attempt.stepsBelow("")
	if attempt.Status == "passed" { // only the number of its steps is needed
		countSteps(&b.report.Job().Steps, attempt.Steps)
		attempt.Steps = nil
		attempt.playwrightEvidence = playwrightEvidence{}
	}
	t := b.byID[attempt.testID]
	t.Expected = event.Params.Test.Expected
	t.Annotations = append(t.Annotations, event.Params.Test.Annotations...)
	t.Annotations = append(t.Annotations, ended.Annotations...)
	t.Results = append(t.Results, attempt.playwrightAttempt)
}
