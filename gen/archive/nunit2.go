package archive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

// nunit2Format is also what Pester and several other runners write.
var nunit2Format = Format{Name: "nunit2", Detail: 2, roots: []string{"test-results"}, read: readNUnit2}

type nunit2File struct {
	*xmlscan.Scanner
	report   *Report
	hasSuite bool
}

func readNUnit2(in *input) (*Report, error) {
	n := &nunit2File{Scanner: in.xml(), report: newReport("nunit")}
	for range n.Children() {
		n.readRun()
	}
	if n.Err() == nil && !n.hasSuite {
		return nil, fmt.Errorf("%w: it has no test-suite", ErrNotResults)
	}
	return n.report, n.Err()
}

func (n *nunit2File) readRun() {
	r := n.report
	written := r.at(parseTime(n.Attr("date") + " " + n.Attr("time")))
	failures := 0
	for _, total := range [...]string{"failures", "errors", "invalid"} {
		failures += max(parseCount(n.Attr(total)), 0)
	}
	top := nunitSuite{}
	if n.Attr("name") == "Pester" {
		r.Job().Tool = "pester"
	} else {
		top = top.inAssembly(n.Attr("name"))
	}
	var ms int64 = model.Unknown
	for name := range n.Children() {
		switch string(name) {
		case "environment":
			r.Root = n.Attr("cwd")
		case "test-suite":
			ms = max(ms, runMs(r.seconds(n.RawAttr("time"))))
			n.hasSuite = true
			n.readSuite(top)
		}
	}
	if PlausibleTime(written - max(ms, 0)) {
		r.Job().StartedAt = written - max(ms, 0)
	}
	r.Job().DurationMs = ms
	r.checkFailures(failures)
}

// inAssembly leaves the suite as it is if the name is not that of an assembly.
func (suite nunitSuite) inAssembly(name string) nunitSuite {
	lower := strings.ToLower(name)
	if strings.HasSuffix(lower, ".dll") || strings.HasSuffix(lower, ".exe") {
		suite.assembly = baseName(name)
		suite.framework = frameworkOf(name)
	}
	return suite
}

func (n *nunit2File) readSuite(suite nunitSuite) {
	suite = suite.inAssembly(n.Attr("name"))
	if n.Attr("type") == "TestFixture" {
		suite.fixture = n.Attr("name")
	}
	outcome, _ := parseOutcome(n.Attr("result")) // only its cases must have one
	first := len(n.report.Results)
	var problem *model.Error
	for name := range n.Children() {
		switch string(name) {
		case "categories":
			suite.tags = n.withCategories(suite.tags)
		case "failure", "reason":
			problem = readMessageAndStack(n.Scanner)
		case "results":
			n.readResults(suite)
		}
	}
	if outcome.Failing() {
		n.explainSuite(problem, n.report.Results[first:])
	}
}

// explainSuite accounts for a suite that failed. The cases that its set-up failed do not say why.
func (n *nunit2File) explainSuite(problem *model.Error, results []model.Result) {
	isOwn := problem != nil && !strings.Contains(strings.ToLower(problem.Message), "child test")
	if !isOwn {
		if !slices.ContainsFunc(results, failing) {
			n.report.checkFailed()
		}
		return
	}
	isExplained := false
	for i := range results {
		result := &results[i]
		if result.Outcome.Failing() && strings.Contains(result.ErrorText(), "SetUp") {
			result.SetError(joinProblems(errorOf(result), problem))
			isExplained = true
		}
	}
	if !isExplained {
		n.report.fail(problem.Message)
	}
}

func (n *nunit2File) readResults(suite nunitSuite) {
	for name := range n.Children() {
		switch string(name) {
		case "test-suite":
			n.readSuite(suite)
		case "test-case":
			n.readCase(suite)
		}
	}
}

func (n *nunit2File) withCategories(tags []string) []string {
	for range n.Children() {
		tags = append(slices.Clip(tags), n.Attr("name"))
	}
	return tags
}

func (n *nunit2File) readCase(suite nunitSuite) {
	test := &model.Test{Project: suite.framework, File: suite.assembly, Tags: suite.tags}
	test.Suite, test.Title = splitNUnit2Name(n.Attr("name"), suite.fixture)
	result := newResult(test, n.readOutcome(), n.report.seconds(n.RawAttr("time")), nil)
	for name := range n.Children() {
		switch string(name) {
		case "categories":
			test.Tags = n.withCategories(test.Tags)
		case "failure", "reason":
			if !result.Outcome.Passing() {
				result.SetError(readMessageAndStack(n.Scanner))
			}
		}
	}
	n.report.addFrom(n.Scanner, result)
}

// splitNUnit2Name divides a full name after its fixture, or else at the last dot before its arguments.
func splitNUnit2Name(name, fixture string) (suite, title string) {
	qualified, _, _ := strings.Cut(name, "(")
	end := strings.LastIndexByte(qualified, '.')
	// A namespace can have the name of its fixture.
	within := name[:min(len(name), len(qualified)+len(fixture)+1)]
	at := strings.LastIndex("."+within, "."+fixture+".")
	if fixture != "" && at >= 0 {
		end = at + len(fixture)
	}
	if end <= 0 || end == len(name)-1 {
		return fixture, name
	}
	return name[:end], name[end+1:]
}

func (n *nunit2File) readOutcome() model.Outcome {
	word := n.Attr("result")
	if word == "" { // older versions have only these
		executed := flagOf(n.Attr("executed"))
		success := flagOf(n.Attr("success"))
		switch {
		case executed.known && !executed.on:
			return model.Skipped
		case success.on:
			return model.Passed
		case success.known:
			return model.Failed
		}
	}
	outcome, err := parseOutcome(word)
	if err != nil {
		n.Fail("%v", err)
	}
	return outcome
}
