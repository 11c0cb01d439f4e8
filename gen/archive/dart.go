package archive

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// dartFormat is the events of `dart test --reporter json` and `flutter test --machine`.
var dartFormat = Format{
	Name: "dart", Detail: 2, keys: [][]string{{"protocolVersion", "runnerVersion"}}, claims: hasDartEvents,
	read: readDart,
}

// hasDartEvents finds the first event after what Flutter prints as it gets ready.
func hasDartEvents(head []byte) bool {
	before, after, _ := bytes.Cut(head, []byte("\n{\"protocolVersion\":"))
	line, _, _ := bytes.Cut(after, []byte("\n"))
	return bytes.Contains(line, []byte(`"runnerVersion":`)) && !bytes.Contains(before, []byte("```"))
}

type dartEvent struct {
	Type    scalar           `json:"type"`
	Ms      number           `json:"time"` // since the start
	Version scalar           `json:"runnerVersion"`
	Suite   object[dartItem] `json:"suite"`
	Group   object[dartItem] `json:"group"`
	Test    object[dartItem] `json:"test"`
	TestID  int              `json:"testID"`

	Message    scalar `json:"message"`
	Kind       scalar `json:"messageType"`
	Error      scalar `json:"error"`
	StackTrace scalar `json:"stackTrace"`
	Result     scalar `json:"result"`
	Skipped    flag   `json:"skipped"`
	Hidden     flag   `json:"hidden"`
	Success    flag   `json:"success"` // null if the runner was closed early
}

// dartItem is a file, group or test. The name of a group or test starts with those of its groups.
type dartItem struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Path     string `json:"path"`
	Platform string `json:"platform"`
	SuiteID  int    `json:"suiteID"`
	GroupIDs []int  `json:"groupIDs"`
}

// dartTest stays open after it is done, since an error can still follow.
type dartTest struct {
	model.Result
	name      string
	start     float64
	hidden    bool   // it loads a file, or is a setUpAll or tearDownAll
	exception string // as Flutter printed it
	earlier   []model.Result
}

type dartFile struct {
	in      *input
	report  *Report
	items   map[int]dartItem // files and groups
	tests   map[int]*dartTest
	running bool
	ms      float64 // of the latest event
}

func readDart(in *input) (*Report, error) {
	d := &dartFile{in: in, report: newReport("dart"), items: map[int]dartItem{}, tests: map[int]*dartTest{}}
	err := eachRecord(in, func(line *record) error {
		if line.text[0] != '{' { // Flutter's own messages
			return nil
		}
		var event dartEvent
		if err := decodeRecord(line, &event); err != nil {
			return err
		}
		return d.addEvent(&event)
	})
	d.endRun(flag{})
	return d.report, err
}

func (d *dartFile) addEvent(e *dartEvent) error {
	if e.Type == "start" { // the runs of several packages may follow each other
		d.endRun(flag{})
		d.running = true
		d.report.Job().ToolVersion = string(e.Version)
	}
	d.ms = max(d.ms, e.Ms.value)
	switch e.Type {
	case "suite":
		d.items[e.Suite.value.ID] = e.Suite.value
	case "group":
		d.items[e.Group.value.ID] = e.Group.value
	case "testStart":
		return d.startTest(&e.Test.value, e.Ms.value)
	case "print", "error", "testDone":
		if test, ok := d.tests[e.TestID]; ok {
			return test.update(e)
		}
	case "done":
		d.endRun(e.Success)
	}
	return nil
}

func (d *dartFile) startTest(item *dartItem, ms float64) error {
	if keep, err := d.in.admitNext(); !keep {
		return err
	}
	file := d.items[item.SuiteID]
	test := &model.Test{File: file.Path}
	if file.Platform != "vm" {
		test.Project = file.Platform
	}
	var outer string
	for _, id := range item.GroupIDs {
		name := d.items[id].Name
		test.Suite = joinSuite(test.Suite, strings.TrimPrefix(name, outer))
		outer = name
	}
	test.Title = strings.TrimSpace(strings.TrimPrefix(item.Name, outer))
	if len(item.GroupIDs) == 0 && strings.HasPrefix(item.Name, "loading ") || test.Title == "(setUpAll)" {
		test.Title = model.NotLoaded
	}
	result := newResult(test, model.Interrupted, model.Unknown, nil)
	d.tests[item.ID] = &dartTest{Result: result, name: item.Name, start: ms}
	return nil
}

func (t *dartTest) update(e *dartEvent) (err error) {
	message := string(e.Message)
	switch {
	case e.Type == "error":
		t.addError(string(e.Error), string(e.StackTrace))
	case e.Type == "testDone":
		t.DurationMs = testMs(e.Ms.float() - t.start)
		t.hidden = e.Hidden.on
		err = t.end(string(e.Result), e.Skipped.on)
	case e.Kind == "skip":
		t.SetError(newError(strings.TrimPrefix(message, "Skip: "), ""))
	case message == "Retry: "+t.name:
		t.retry(e.Ms.value)
	case strings.Contains(message, "EXCEPTION CAUGHT BY"):
		t.exception = cmp.Or(t.exception, message)
	}
	return err
}

func (t *dartTest) addError(message, stack string) {
	problem := newError(message, stack)
	if t.exception != "" && strings.HasPrefix(message, "Test failed. See exception logs above.") {
		_, text, _ := strings.Cut(t.exception, "\n") // after its banner
		text, _, _ = strings.Cut(text, "\nWhen the exception was thrown")
		problem = newError(text, t.exception)
	}
	t.SetError(joinProblems(errorOf(&t.Result), problem))
	if t.Outcome == model.Passed || t.Outcome == model.Skipped { // it failed after it was done
		t.Outcome = model.Errored
	}
}

func (t *dartTest) retry(ms float64) {
	t.earlier = append(t.earlier, newResult(t.Test, model.Failed, ms-t.start, errorOf(&t.Result)))
	t.earlier = []model.Result{retried(t.earlier)}
	t.SetError(nil)
	t.exception = ""
	t.start = ms
}

func (t *dartTest) end(result string, skipped bool) (err error) {
	t.Outcome, err = parseOutcome(result)
	switch {
	case t.Outcome == model.Passed && skipped:
		t.Outcome = model.Skipped
	case t.Outcome.Failing() && strings.HasPrefix(t.ErrorText(), "TimeoutException after"):
		t.Outcome = model.TimedOut
	}
	return err
}

// endRun adds the results so far. Success is what the runner said at the end, if it got there.
func (d *dartFile) endRun(success flag) {
	r := d.report
	for _, id := range slices.Sorted(maps.Keys(d.tests)) {
		t := d.tests[id]
		isPseudo := t.hidden || t.Test.Title == model.NotLoaded || t.Test.Title == "(tearDownAll)"
		hasFailed := t.Outcome.Failing() && t.Outcome != model.Interrupted
		switch {
		case isPseudo && !hasFailed:
		case t.Test.Title == "(tearDownAll)":
			r.fail(t.Test.File + ": " + t.name + ": " + t.ErrorText())
		default:
			r.Results = append(r.Results, retried(append(t.earlier, t.Result)))
		}
	}
	switch {
	case d.running && !success.known:
		r.stop(stoppedEarly)
	case success.known && !success.on:
		r.checkFailed()
	}
	r.Job().DurationMs = runMs(float64(max(r.Job().DurationMs, 0)) + d.ms)
	clear(d.tests)
	clear(d.items)
	d.running = false
	d.ms = 0
}
