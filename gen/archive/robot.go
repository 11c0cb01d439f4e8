package archive

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

var robotFormat = Format{Name: "robot", Detail: 3, roots: []string{"robot"}, read: readRobot}

type robotFile struct {
	*xmlscan.Scanner
	report *Report
	span   span
	// processed is set if Rebot wrote the file, and so has applied each suite's teardown to its tests.
	processed bool
}

type robotStatus struct {
	outcome model.Outcome
	ms      float64
	message string
}

func readRobot(in *input) (*Report, error) {
	f := &robotFile{Scanner: in.xml(), report: newReport("robot")}
	hasSuite := false
	for range f.Children() {
		generator := append(strings.Fields(f.Attr("generator")), "", "") // Robot 7.4.2 (Python 3.13.9 on darwin)
		f.processed = generator[0] == "Rebot"
		f.report.Job().ToolVersion = generator[1]
		for name := range f.Children() {
			switch string(name) {
			case "suite":
				hasSuite = true
				f.readSuite("")
			case "statistics":
				f.checkStatistics()
			}
		}
	}
	if f.Err() == nil && !hasSuite { // such as the description of a real robot
		return nil, fmt.Errorf("%w: it has no suite", ErrNotResults)
	}
	f.report.setSpan(f.span)
	return f.report, f.Err()
}

// checkStatistics takes the first total, which before version 4 is that of the critical tests.
func (f *robotFile) checkStatistics() {
	for name := range f.Children() {
		if string(name) != "total" {
			continue
		}
		for range f.Children() {
			f.report.checkFailures(parseCount(f.Attr("fail")))
			break
		}
	}
}

// readSuite names tests by their file alone, since the suites above it depend on how Robot was started.
func (f *robotFile) readSuite(parents string) {
	path := joinSuite(parents, f.Attr("name"))
	within := model.Test{File: f.Attr("source")}
	if within.File == "" {
		within.Suite = path
	}
	first := len(f.report.Results)
	var teardown robotStatus
	for name := range f.Children() {
		switch string(name) {
		case "suite":
			f.readSuite(path)
		case "test":
			f.readTest(within)
		case "kw":
			if strings.EqualFold(f.Attr("type"), "teardown") {
				teardown = f.readKeyword()
			}
		case "status":
			f.readStatus()
		}
	}
	if !f.processed {
		applyRobotTeardown(teardown, f.report.Results[first:])
	}
}

// applyRobotTeardown does what Robot's own reports do: a suite's failed teardown fails all its tests.
func applyRobotTeardown(teardown robotStatus, results []model.Result) {
	if !teardown.outcome.Failing() {
		return
	}
	for i := range results {
		result := &results[i]
		problem := newError("Parent suite teardown failed:\n"+teardown.message, "")
		if result.Outcome.Failing() {
			problem = joinProblems(errorOf(result), problem)
		} else {
			result.Outcome = model.Failed
		}
		result.SetError(problem)
	}
}

func (f *robotFile) readKeyword() (status robotStatus) {
	for name := range f.Children() {
		if string(name) == "status" {
			status = f.readStatus()
		}
	}
	return status
}

func (f *robotFile) readTest(test model.Test) {
	test.Title = f.Attr("name")
	status := robotStatus{outcome: model.Errored, ms: math.NaN(), message: "The test has no status."}
	for name := range f.Children() {
		switch string(name) {
		case "tag":
			test.Tags = append(test.Tags, f.Text(maxText, nil))
		case "tags":
			for range f.Children() {
				test.Tags = append(test.Tags, f.Text(maxText, nil))
			}
		case "status":
			status = f.readStatus()
		}
	}
	attempts := robotAttempts(&test, status)
	last := &attempts[len(attempts)-1]
	if last.Outcome == model.Failed {
		last.Outcome = robotFailure(&test, last.ErrorText())
	}
	if last.Outcome == model.Interrupted {
		f.report.stop(last.ErrorText())
	}
	f.report.addFrom(f.Scanner, retried(attempts))
}

// robotFailure tells the tests that Robot gave up on, which it fails too, from those that failed.
func robotFailure(test *model.Test, message string) model.Outcome {
	switch {
	case slices.Contains(test.Tags, "robot:exit") || strings.HasPrefix(message, "Execution terminated by signal"):
		return model.Interrupted
	case strings.HasPrefix(message, "Test timeout ") && strings.Contains(message, " exceeded."):
		return model.TimedOut
	}
	return model.Failed
}

func (f *robotFile) readStatus() robotStatus {
	outcome, err := parseOutcome(f.Attr("status"))
	if err != nil {
		f.Fail("%v", err)
	}
	if outcome == model.Failed && f.Attr("critical") == "no" { // it did not fail the run
		outcome = model.Skipped
	}
	start := f.readTime(cmp.Or(f.Attr("start"), f.Attr("starttime")))
	ms := f.report.seconds(f.RawAttr("elapsed"))
	end := f.readTime(f.Attr("endtime")) // before version 7
	if start != 0 && end != 0 {
		ms = float64(end - start)
	}
	f.span.cover(start, start+runMs(ms))
	return robotStatus{outcome, ms, f.Text(maxText, nil)}
}

func (f *robotFile) readTime(text string) int64 {
	if text == "N/A" {
		return 0
	}
	date, clock, _ := strings.Cut(text, " ")
	if len(date) == len("20060102") {
		text = date[:4] + "-" + date[4:6] + "-" + date[6:] + "T" + clock
	}
	return f.report.at(parseTime(text))
}

var htmlTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^<>]*>`) })

// robotAttempts finds the earlier attempts that `rebot --merge` lists, newest first, in a test's message.
func robotAttempts(test *model.Test, status robotStatus) []model.Result {
	message := strings.TrimSpace(status.message)
	if markup, ok := strings.CutPrefix(message, "*HTML*"); ok {
		markup = strings.NewReplacer("<br>", "\n", "<hr>", "\n").Replace(markup)
		message = html.UnescapeString(htmlTag().ReplaceAllString(markup, ""))
	}
	var attempts []model.Result
	if _, merged, ok := strings.Cut(message, "merged.\nNew status:"); ok {
		blocks := strings.Split(merged, "\nOld status:")
		_, message, _ = strings.Cut(blocks[0], "New message:")
		for _, block := range slices.Backward(blocks[1:]) {
			word, text, _ := strings.Cut(block, "Old message:")
			if strings.TrimSpace(word) == "FAIL" {
				attempts = append(attempts, newResult(test, model.Failed, math.NaN(), newError(text, "")))
			}
		}
	}
	if status.outcome.Passing() {
		message = ""
	}
	return append(attempts, newResult(test, status.outcome, status.ms, newError(message, "")))
}
