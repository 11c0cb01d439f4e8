package archive

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/gen/archive/jsonscan"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

// ErrUnreadFormat marks a report in a format that no reader knows.
// One that shows no failure is [ErrNotResults] too, as it may only repeat a file that is read.
var ErrUnreadFormat = errors.New("a test report in a format that testlore does not read")

// unreadSigns are what a file of an unknown format shows of tests.
type unreadSigns struct{ hasOutcome, hasFailure bool }

// checkUnread looks through a file that no reader claims, so that a failure in it is not passed over.
// It gives nil unless the file holds the outcome of a test.
func (in *input) checkUnread() error {
	start := bytes.TrimSpace(in.head)
	if len(start) == 0 || !strings.ContainsRune("<{[", rune(start[0])) {
		return nil
	}
	text, closer, err := in.reopen()
	if err != nil {
		return err
	}
	defer closer()
	// What is found before a fault in the text still counts.
	var signs unreadSigns
	if start[0] == '<' {
		signs.readElements(xmlscan.New(text, in.buffer), false)
	} else {
		s := &in.reader.scanner
		s.Reset(nil, text)
		for s.Peek() != jsonscan.End && !signs.hasFailure {
			signs.readValue(s, false)
		}
	}
	switch {
	case signs.hasFailure:
		return fmt.Errorf("it is %w, and it shows a failure; have the runner write JUnit XML instead", ErrUnreadFormat)
	case signs.hasOutcome:
		return fmt.Errorf("it is %w, so it %w to add", ErrUnreadFormat, ErrNotResults)
	}
	return nil
}

// readField takes an attribute or key that belongs to a test, or to a group of tests.
func (signs *unreadSigns) readField(name, value string) {
	switch name {
	case "status", "result", "outcome", "state", "event":
		outcome, err := parseOutcome(value)
		if err == nil {
			signs.hasOutcome = true
			signs.hasFailure = signs.hasFailure || outcome.Failing() && value != "unknown"
		}
	case "success", "passed":
		signs.hasFailure = signs.hasFailure || strings.EqualFold(value, "false")
	case "failures", "failed":
		signs.hasFailure = signs.hasFailure || parseCount(value) > 0
	}
}

func (signs *unreadSigns) readElements(s *xmlscan.Scanner, inTest bool) {
	for raw := range s.Children() {
		name := string(raw)
		if name == "html" || signs.hasFailure {
			return
		}
		isTest := inTest || strings.Contains(name, "test") || name == "scenario"
		if isTest || name == "result" {
			for _, attribute := range [...]string{"status", "result", "outcome", "state", "success", "failures"} {
				signs.readField(attribute, s.Attr(attribute))
			}
		}
		if isTest && isFailureElement(s, name) {
			signs.hasFailure = true
		}
		signs.readElements(s, isTest)
	}
}

func isFailureElement(s *xmlscan.Scanner, name string) bool {
	if name == "incident" { // Qt's
		return s.Attr("type") == "fail" || s.Attr("type") == "xpass"
	}
	return slices.Contains([]string{"failure", "error", "fatalerror", "failedtest", "cunit_run_test_failure"}, name)
}

// testKeys are the JSON keys, and values of "type", under which runners list tests.
// They are whole words, because settings and old reports' data use many others that hold "test".
var testKeys = []string{
	"test", "tests", "testcase", "testcases", "test_cases", "testsuites", "suites", "specs", "scenarios",
	"testresults", "test_results", "teststepresult", "testreport",
}

func (signs *unreadSigns) readValue(s *jsonscan.Scanner, inTest bool) {
	switch s.Peek() {
	case jsonscan.Array:
		for range s.Elements() {
			signs.readValue(s, inTest)
		}
	case jsonscan.Object:
		signs.readObject(s, inTest)
	default:
		s.Skip()
	}
}

func (signs *unreadSigns) readObject(s *jsonscan.Scanner, inTest bool) {
	var own unreadSigns
	isTest := inTest
	for key := range s.Keys() {
		key = strings.ToLower(key)
		kind := s.Peek()
		switch {
		case kind == jsonscan.Object || kind == jsonscan.Array:
			signs.readValue(s, inTest || slices.Contains(testKeys, key))
		case key == "type" || key == "$report_type":
			isTest = isTest || slices.Contains(testKeys, strings.ToLower(s.Scalar()))
		default:
			own.readField(key, s.Scalar())
		}
	}
	if isTest {
		signs.hasOutcome = signs.hasOutcome || own.hasOutcome
		signs.hasFailure = signs.hasFailure || own.hasFailure
	}
}
