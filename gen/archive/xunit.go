package archive

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

// xunitFormat is xUnit.net's own XML. Version 1 has one assembly as its root, and classes for collections.
var xunitFormat = Format{Name: "xunit", Detail: 2, roots: []string{"assemblies", "assembly"}, read: readXUnit}

type xunitFile struct {
	*xmlscan.Scanner
	in        *input
	evidence  xmlEvidence // of the test being read
	report    *Report
	span      span
	assembly  string // the path of the one being read
	isResults bool
}

func readXUnit(in *input) (*Report, error) {
	x := &xunitFile{Scanner: in.xml(), in: in, report: newReport("xunit")}
	for name := range x.Children() {
		if string(name) == "assembly" {
			x.readAssembly()
			continue
		}
		x.isResults = x.Attr("timestamp") != ""
		for range x.Children() {
			x.readAssembly()
		}
	}
	if x.Err() == nil && !x.isResults { // such as Maven's assembly descriptor
		return nil, fmt.Errorf("%w: none of its assemblies was run", ErrNotResults)
	}
	x.report.setSpan(x.span)
	return x.report, x.Err()
}

func (x *xunitFile) readAssembly() {
	r := x.report
	x.assembly = x.Attr("name")
	hasStarted := x.Attr("run-date") != ""
	hasEnded := x.Attr("total") != ""
	x.isResults = x.isResults || hasStarted || hasEnded
	r.Job().ToolVersion = cmp.Or(r.Job().ToolVersion, xunitVersion(x.Attr("test-framework")))
	start := r.at(parseTime(cmp.Or(x.Attr("start-rtf"), x.Attr("run-date")+" "+x.Attr("run-time"))))
	x.span.cover(start, start+runMs(r.seconds(x.RawAttr("time"))))
	failures := parseCount(x.Attr("failed"))
	errors := parseCount(x.Attr("errors"))
	x.readGroup()
	r.checkFailures(failures)
	if errors > 0 {
		r.fail("xUnit.net counts errors outside the tests of " + baseName(x.assembly) + ".")
	}
	if hasStarted && !hasEnded {
		r.stop(stoppedEarly)
	}
}

// xunitVersion reads a name such as "xUnit.net v3 3.2.1+a9cfb80929".
func xunitVersion(framework string) string {
	version, _, _ := strings.Cut(framework[strings.LastIndexByte(framework, ' ')+1:], "+")
	return version
}

// readGroup reads an element that holds tests or errors.
func (x *xunitFile) readGroup() {
	place := cmp.Or(x.Attr("name"), baseName(x.assembly))
	for name := range x.Children() {
		switch string(name) {
		case "collection", "class", "errors", "error":
			x.readGroup()
		case "test":
			x.readTest()
		case "failure": // of a fixture's clean-up, or of the process
			problem := cmp.Or(readMessageAndStack(x.Scanner), &model.Error{Message: "an error outside the tests"})
			x.report.fail(place + ": " + problem.Message)
		}
	}
}

func (x *xunitFile) readTest() {
	class := x.Attr("type")
	test := &model.Test{
		Project: frameworkOf(x.assembly), File: baseName(x.assembly),
		Suite: class, Title: withoutQualifier(x.Attr("name"), class),
	}
	outcome, err := parseOutcome(x.Attr("result"))
	if err != nil {
		x.Fail("%v", err)
	}
	result := newResult(test, outcome, x.report.seconds(x.RawAttr("time")), nil)
	x.evidence.reset()
	for name := range x.Children() {
		switch string(name) {
		case "failure":
			timedOut := strings.HasSuffix(x.Attr("exception-type"), ".TestTimeoutException")
			if timedOut && outcome.Failing() {
				result.Outcome = model.TimedOut
			}
			result.SetError(readMessageAndStack(x.Scanner))
		case "reason":
			result.SetError(newError(x.readReason(), ""))
		case "output":
			x.in.readOutput(x.Scanner, &x.evidence.stdout)
		case "traits":
			test.Tags = x.readTraits()
		}
	}
	x.evidence.setEvidence(x.in, &result)
	x.report.addFrom(x.Scanner, result)
}

func (x *xunitFile) readReason() string {
	var message string // version 1 has an element for it
	own := x.Text(maxText, func([]byte) { message = x.Text(maxText, nil) })
	return cmp.Or(message, own)
}

func (x *xunitFile) readTraits() (tags []string) {
	for range x.Children() {
		name, value := x.Attr("name"), x.Attr("value")
		if !strings.EqualFold(name, "category") {
			value = parameter(name, value)
		}
		tags = append(tags, value)
	}
	return tags
}
