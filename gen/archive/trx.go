package archive

import (
	"cmp"
	"path"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
	"github.com/testlore/testlore/gen/redact"
)

var trxFormat = Format{Name: "trx", Detail: 2, roots: []string{"testrun"}, read: readTRX}

type trxFile struct {
	*xmlscan.Scanner
	in          *input
	evidence    xmlEvidence // of the result being read
	runFolder   string
	report      *Report
	testIDs     []string // by result
	rows        []string // by result
	definitions map[string]trxDefinition
	frameworkOf func(assembly string) string
	// outcome and failures are the summary's.
	outcome  model.Outcome
	failures int
}

type trxDefinition struct {
	class, assembly, framework string
	tags                       []string
}

func readTRX(in *input) (*Report, error) {
	t := &trxFile{Scanner: in.xml(), in: in, report: newReport("dotnet"), definitions: map[string]trxDefinition{}}
	t.frameworkOf = remembering(frameworkOf)
	for range t.Children() {
		t.readRun()
	}
	t.nameTests()
	r := t.report
	if t.outcome == model.Interrupted {
		r.stop(stoppedEarly)
	}
	r.checkFailures(t.failures)
	if t.outcome.Failing() {
		r.checkFailed()
	}
	return r, t.Err()
}

func (t *trxFile) readRun() {
	r := t.report
	for name := range t.Children() {
		switch string(name) {
		case "times":
			start := r.at(parseTime(cmp.Or(t.Attr("start"), t.Attr("creation"))))
			r.setSpan(span{start, r.at(parseTime(t.Attr("finish")))})
		case "testsettings":
			for range t.Children() {
				t.runFolder = cmp.Or(t.runFolder, t.Attr("rundeploymentroot"))
			}
		case "results":
			t.readResults("")
		case "testdefinitions":
			for range t.Children() {
				t.readDefinition()
			}
		case "resultsummary":
			t.readSummary()
		case "failedtests", "successfultests":
			t.Fail("it is CppUnit's XML, %v; have the runner write JUnit XML instead", ErrUnreadFormat)
		}
	}
}

// nameTests joins results to their definitions, which may come before or after them.
func (t *trxFile) nameTests() {
	results := t.report.Results
	frameworks := make([]string, len(results))
	for i, result := range results {
		definition := t.definitions[t.testIDs[i]]
		test := result.Test
		test.File = definition.assembly
		test.Suite = definition.class
		test.Title = withoutQualifier(test.Title, definition.class)
		test.Tags = definition.tags
		frameworks[i] = definition.framework
	}
	tellApart(results, t.rows)
	for i, result := range results {
		setFramework(result.Test, frameworks[i])
	}
}

func (t *trxFile) readResults(parentName string) {
	for name := range t.Children() {
		if strings.Contains(string(name), "result") {
			t.readResult(parentName)
		}
	}
}

// readResult counts the rows of a data-driven test in place of their parent.
func (t *trxFile) readResult(parentName string) {
	r := t.report
	outcome, err := parseOutcome(cmp.Or(t.Attr("outcome"), "error"))
	if err != nil {
		t.Fail("%v", err)
	}
	test := &model.Test{Title: cmp.Or(t.Attr("testname"), parentName)}
	result := newResult(test, outcome, r.seconds(t.RawAttr("duration")), nil)
	id := t.Attr("testid")
	row := t.Attr("datarowinfo")
	folder := t.Attr("relativeresultsdirectory")
	before := len(r.Results)
	t.evidence.reset()
	for name := range t.Children() {
		switch string(name) {
		case "innerresults":
			t.readResults(test.Title)
		case "output":
			t.readOutput(&result)
		case "resultfiles":
			for range t.Children() {
				t.evidence.attach("", t.attachmentPath(folder, t.Attr("path")))
			}
		}
	}
	if len(r.Results) == before {
		t.evidence.setEvidence(t.in, &result)
		t.testIDs = append(t.testIDs, id)
		t.rows = append(t.rows, row)
		r.addFrom(t.Scanner, result)
	}
}

func (t *trxFile) readOutput(result *model.Result) {
	for name := range t.Children() {
		switch string(name) {
		case "errorinfo":
			result.SetError(readMessageAndStack(t.Scanner))
		case "stdout", "debugtrace":
			t.in.readOutput(t.Scanner, &t.evidence.stdout)
		case "stderr":
			t.in.readOutput(t.Scanner, &t.evidence.stderr)
		}
	}
}

// attachmentPath gives the path of a result's file. VSTest copies it below the run's folder,
// which lies beside the report.
func (t *trxFile) attachmentPath(folder, file string) string {
	if file == "" || redact.IsAbsolute(slashed(file)) {
		return file
	}
	return path.Join(t.runFolder, "In", folder, slashed(file))
}

func (t *trxFile) readDefinition() {
	id := t.Attr("id")
	assembly := t.Attr("storage")
	var definition trxDefinition
	for name := range t.Children() {
		switch string(name) {
		case "testmethod":
			definition.class, _, _ = strings.Cut(t.Attr("classname"), ",") // the rest is an assembly and its version
			assembly = cmp.Or(t.Attr("codebase"), assembly)
		case "testcategory":
			for range t.Children() {
				definition.tags = append(definition.tags, t.Attr("testcategory"))
			}
		}
	}
	definition.assembly = baseName(assembly)
	definition.framework = t.frameworkOf(assembly)
	t.definitions[id] = definition
}

func (t *trxFile) readSummary() {
	t.outcome, _ = parseOutcome(t.Attr("outcome")) // the results stand without it
	for name := range t.Children() {
		switch string(name) {
		case "counters":
			for _, counter := range [...]string{"failed", "error", "timeout", "aborted"} {
				t.failures += max(parseCount(t.Attr(counter)), 0)
			}
		case "runinfos":
			for range t.Children() {
				t.readRunInfo()
			}
		}
	}
}

func (t *trxFile) readRunInfo() {
	if t.Attr("outcome") != "Error" {
		return
	}
	for name := range t.Children() {
		if string(name) != "text" {
			continue
		}
		text := strings.TrimSpace(t.Text(maxText, nil))
		switch {
		case strings.HasSuffix(text, "[FAIL]"): // xUnit also announces each failed test here
		case strings.Contains(text, "test run was aborted"):
			t.report.stop(text)
		default:
			t.report.fail(text)
		}
	}
}
