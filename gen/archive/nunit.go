package archive

import (
	"cmp"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

var nunitFormat = Format{Name: "nunit", Detail: 3, roots: []string{"test-run"}, read: readNUnit}

type nunitFile struct {
	*xmlscan.Scanner
	in       *input
	report   *Report
	evidence xmlEvidence // of the case being read
}

// nunitSuite is what a case takes from the suites around it.
type nunitSuite struct {
	assembly, framework, fixture string
	tags                         []string
}

func readNUnit(in *input) (*Report, error) {
	n := &nunitFile{Scanner: in.xml(), in: in, report: newReport("nunit")}
	for range n.Children() {
		n.readRun()
	}
	return n.report, n.Err()
}

func (n *nunitFile) readRun() {
	r := n.report
	r.Job().ToolVersion = n.Attr("engine-version")
	r.setSpan(span{r.at(parseTime(n.Attr("start-time"))), r.at(parseTime(n.Attr("end-time")))})
	ms := r.seconds(n.RawAttr("duration"))
	if ms > 0 {
		r.Job().DurationMs = runMs(ms)
	}
	hasFailed := strings.HasPrefix(n.Attr("result"), "Failed")
	wasCancelled := n.Attr("label") == "Cancelled"
	failures := parseCount(n.Attr("failed"))
	n.readSuite(nunitSuite{})
	if wasCancelled {
		r.stop(stoppedEarly)
	}
	r.checkFailures(failures)
	if hasFailed {
		r.checkFailed()
	}
}

func (n *nunitFile) readSuite(suite nunitSuite) {
	switch string(n.RawAttr("type")) {
	case "Assembly":
		suite.assembly = baseName(n.Attr("name"))
		suite.framework = frameworkOf(cmp.Or(n.Attr("fullname"), n.Attr("name")))
	case "TestFixture": // its name has the fixture's arguments, which a case's class lacks
		suite.fixture = n.Attr("fullname")
	}
	// No case reports a failed teardown, or an assembly that did not load.
	tornDown := string(n.RawAttr("site")) == "TearDown"
	unloaded := string(n.RawAttr("runstate")) == "NotRunnable" && suite.fixture == ""
	var problem *model.Error
	before := len(n.report.Results)
	for name := range n.Children() {
		switch string(name) {
		case "test-suite":
			n.readSuite(suite)
		case "test-case":
			n.readCase(suite)
		case "properties":
			suite.tags = n.withCategories(suite.tags)
		case "environment":
			n.report.Root = n.Attr("cwd")
		case "failure", "reason":
			problem = cmp.Or(problem, readMessageAndStack(n.Scanner))
		}
	}
	switch {
	case problem == nil:
	case tornDown:
		n.report.fail(problem.Message)
	case unloaded && len(n.report.Results) == before:
		result := notLoaded(suite.assembly, "", problem)
		result.Test.Project = suite.framework
		n.report.addFrom(n.Scanner, result)
	}
}

func (n *nunitFile) withCategories(tags []string) []string {
	for range n.Children() {
		if string(n.RawAttr("name")) == "Category" {
			tags = append(tags[:len(tags):len(tags)], n.Attr("value"))
		}
	}
	return tags
}

func (n *nunitFile) readCase(suite nunitSuite) {
	test := n.identify(suite)
	result := newResult(test, n.readOutcome(), n.report.seconds(n.RawAttr("duration")), nil)
	n.evidence.reset()
	for name := range n.Children() {
		switch string(name) {
		case "failure", "reason":
			if !result.Outcome.Passing() {
				result.SetError(cmp.Or(readMessageAndStack(n.Scanner), errorOf(&result)))
			}
		case "properties":
			test.Tags = n.withCategories(test.Tags)
		case "output":
			n.in.readOutput(n.Scanner, &n.evidence.stdout)
		case "attachments":
			for range n.Children() {
				n.readAttachment()
			}
		}
	}
	n.evidence.setEvidence(n.in, &result)
	n.report.addFrom(n.Scanner, result)
}

func (n *nunitFile) readAttachment() {
	var file, description string
	for name := range n.Children() {
		switch string(name) {
		case "filepath":
			file = strings.TrimSpace(n.Text(maxText, nil))
		case "description":
			description = strings.TrimSpace(n.Text(maxText, nil))
		}
	}
	n.evidence.attach(description, file)
}

func (n *nunitFile) identify(suite nunitSuite) *model.Test {
	full := n.Attr("fullname")
	test := &model.Test{
		File: suite.assembly, Suite: suite.fixture, Title: withoutQualifier(full, suite.fixture), Tags: suite.tags,
	}
	if test.Title == full {
		test.Title = cmp.Or(n.Attr("name"), full)
		test.Suite = cmp.Or(n.Attr("classname"), suite.fixture)
		if qualifier, ok := strings.CutSuffix(full, "."+test.Title); ok {
			test.Suite = qualifier
		}
	}
	setFramework(test, suite.framework)
	return test
}

func (n *nunitFile) readOutcome() model.Outcome {
	word, _, _ := strings.Cut(n.Attr("result"), ":")
	outcome, err := parseOutcome(word)
	if err != nil {
		n.Fail("%v", err)
	}
	if outcome != model.Failed {
		return outcome
	}
	switch string(n.RawAttr("label")) {
	case "Error", "Invalid":
		return model.Errored
	case "Cancelled":
		return model.Interrupted
	}
	return model.Failed
}
