package archive

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

var rspecFormat = Format{
	Name: "rspec", Detail: 2, keys: [][]string{{"examples", "summary.example_count"}}, read: readRSpec,
	claims: startsAsRSpec,
}

// startsAsRSpec knows a report that was cut off before its summary.
func startsAsRSpec(head []byte) bool {
	start := string(head[:min(len(head), 2<<10)])
	return strings.HasPrefix(start, `{"version":`) && strings.Contains(start, `"full_description":`)
}

type rspecReport struct {
	Version  string          `json:"version"`
	Messages jsonscan.Stream `json:"messages"`
	Examples jsonscan.Stream `json:"examples"`
	Summary  struct {
		Seconds       number `json:"duration"`
		Failures      number `json:"failure_count"`
		OutsideErrors number `json:"errors_outside_of_examples_count"`
	} `json:"summary"`
}

type rspecExample struct {
	ID              string `json:"id"` // FILE[1:2]
	FullDescription string `json:"full_description"`
	Status          string `json:"status"`
	File            string `json:"file_path"`
	Seconds         number `json:"run_time"`
	PendingMessage  string `json:"pending_message"`
	Exception       struct {
		Class     string     `json:"class"`
		Message   string     `json:"message"`
		Backtrace stringList `json:"backtrace"`
	} `json:"exception"`
}

type rspecFile struct {
	report   *Report
	places   []string // of each example among those of its file
	unloaded []model.Result
}

func readRSpec(in *input) (*Report, error) {
	f := &rspecFile{report: newReport("rspec")}
	doc := rspecReport{Messages: eachResult(in, f.addMessage), Examples: eachResult(in, f.addExample)}
	if err := decodeJSON(in, &doc); err != nil {
		return nil, err
	}
	r := f.report
	tellApart(r.Results, f.places)
	r.Results = append(r.Results, f.unloaded...)
	r.checkFailures(doc.Summary.Failures.count())
	if doc.Summary.OutsideErrors.count() > len(f.unloaded) {
		r.fail("An error occurred outside of the examples.")
	}
	r.Job().ToolVersion = doc.Version
	r.Job().DurationMs = runMs(doc.Summary.Seconds.float() * 1000)
	return r, nil
}

// addMessage finds the errors outside of examples among RSpec's announcements.
func (f *rspecFile) addMessage(message *string) error {
	heading, text, _ := strings.Cut(strings.TrimSpace(*message), "\n")
	_, file, isLoadError := strings.Cut(heading, "An error occurred while loading ")
	switch {
	case isLoadError:
		cause, _, _ := strings.Cut(text, "\n# ")
		f.unloaded = append(f.unloaded, notLoaded(strings.TrimSuffix(file, "."), "", newError(cause, text)))
	case strings.Contains(heading, "An error occurred"):
		f.report.fail(*message)
	}
	return nil
}

func (f *rspecFile) addExample(e *rspecExample) error {
	if e.Status == "" { // it called exit, which ends RSpec
		e.Status = "interrupted"
		f.report.stop(stoppedEarly)
	}
	outcome, err := parseOutcome(e.Status)
	if err != nil {
		return fmt.Errorf("example %.80q: %w", e.FullDescription, err)
	}
	// The id names the file that ran a shared example, and file_path the one that defines it.
	var file, place string
	at := strings.LastIndexByte(e.ID, '[')
	if at > 0 {
		file, place = e.ID[:at], strings.TrimSuffix(e.ID[at+1:], "]")
	}
	file = cmp.Or(file, e.File)
	test := &model.Test{File: file, Suite: rspecClass(file), Title: e.FullDescription}
	f.report.Results = append(f.report.Results, newResult(test, outcome, e.Seconds.float()*1000, e.problem(outcome)))
	f.places = append(f.places, place)
	return nil
}

// rspecClass is the class that RSpec's JUnit gives a file's examples, so that they have one history in both formats.
func rspecClass(file string) string {
	return strings.Trim(strings.ReplaceAll(strings.TrimSuffix(file, ".rb"), "/", "."), ".")
}

func (e *rspecExample) problem(outcome model.Outcome) *model.Error {
	if outcome == model.Skipped {
		return newError(e.PendingMessage, "")
	}
	message := strings.TrimSpace(e.Exception.Message)
	isUnexpected := e.Exception.Class != "" && !strings.HasPrefix(e.Exception.Class, "RSpec::")
	if isUnexpected {
		message = e.Exception.Class + ": " + message
	}
	return newError(message, strings.Join(e.Exception.Backtrace, "\n"))
}
