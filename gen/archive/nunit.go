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
	report *Report
}

// nunitSuite is what a case takes from the suites around it.
type nunitSuite struct {
	assembly, fixture string
	tags              []string
}

func readNUnit(in *input) (*Report, error) {
	n := &nunitFile{in.xml(), newReport("nunit")}
	r := n.report
	for range n.Children() {
		r.Job().ToolVersion = n.Attr("engine-version")
		r.setSpan(span{r.at(parseTime(n.Attr("start-time"))), r.at(parseTime(n.Attr("end-time")))})
		if ms := r.seconds(n.RawAttr("duration")); ms > 0 {
			r.Job().DurationMs = runMs(ms)
		}
		if strings.HasPrefix(n.Attr("result"), "Failed") {
			r.Job().Verdict = model.VerdictFailed
		}
		n.readSuite(nunitSuite{})
	}
	return r, n.Err()
}

func (n *nunitFile) readSuite(suite nunitSuite) {
	switch string(n.RawAttr("type")) {
	case "Assembly":
		suite.assembly = baseName(n.Attr("name"))
	case "TestFixture": // its name has the fixture's arguments, which a case's class lacks
		suite.fixture = n.Attr("fullname")
	}
	// No case reports a failed teardown, or an assembly that did not load.
	ownFailure := string(n.RawAttr("site")) == "TearDown" || string(n.RawAttr("runstate")) == "NotRunnable" && suite.fixture == ""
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
			if detail := readMessageAndStack(n.Scanner); ownFailure && detail != nil {
				n.report.Job().Problem = cmp.Or(n.report.Job().Problem, detail.Message)
			}
		}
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
	full := n.Attr("fullname")
	test := &model.Test{File: suite.assembly, Suite: suite.fixture, Tags: suite.tags}
	if test.Title = withoutQualifier(full, suite.fixture); test.Title == full {
		test.Title = cmp.Or(n.Attr("name"), full)
		qualifier, isQualified := strings.CutSuffix(full, "."+test.Title)
		if test.Suite = cmp.Or(n.Attr("classname"), suite.fixture); isQualified {
			test.Suite = qualifier
		}
	}
	word, _, _ := strings.Cut(n.Attr("result"), ":")
	outcome, err := parseOutcome(word)
	if err != nil {
		n.Fail("%v", err)
	}
	if outcome == model.Failed {
		switch string(n.RawAttr("label")) {
		case "Error", "Invalid":
			outcome = model.Errored
		case "Cancelled":
			outcome = model.Interrupted
		}
	}
	result := newResult(test, outcome, n.report.seconds(n.RawAttr("duration")), nil)
	for name := range n.Children() {
		switch string(name) {
		case "failure", "reason":
			if !outcome.Passing() {
				result.SetError(cmp.Or(readMessageAndStack(n.Scanner), errorOf(&result)))
			}
		case "properties":
			test.Tags = n.withCategories(test.Tags)
		}
	}
	n.report.addFrom(n.Scanner, result)
}
