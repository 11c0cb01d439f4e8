package archive

import (
	"cmp"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/xmlscan"
)

var trxFormat = Format{Name: "trx", Detail: 2, roots: []string{"testrun"}, read: readTRX}

type trxFile struct {
	*xmlscan.Scanner
	report      *Report
	testIDs     []string // by result
	rows        []string // by result
	definitions map[string]trxDefinition
}

type trxDefinition struct {
	class, assembly string
	tags            []string
}

func readTRX(in *input) (*Report, error) {
	t := &trxFile{Scanner: in.xml(), report: newReport("dotnet"), definitions: map[string]trxDefinition{}}
	r := t.report
	for range t.Children() {
		for name := range t.Children() {
			switch string(name) {
			case "times":
				r.setSpan(span{r.at(parseTime(cmp.Or(t.Attr("start"), t.Attr("creation")))), r.at(parseTime(t.Attr("finish")))})
			case "results":
				t.readResults("")
			case "testdefinitions":
				for range t.Children() {
					t.readDefinition()
				}
			case "resultsummary":
				t.readSummary()
			}
		}
	}
	for i, result := range r.Results {
		definition, test := t.definitions[t.testIDs[i]], result.Test
		test.File, test.Suite, test.Tags = definition.assembly, definition.class, definition.tags
		test.Title = withoutQualifier(test.Title, definition.class)
	}
	tellApart(r.Results, t.rows)
	return r, t.Err()
}

func withoutQualifier(name, qualifier string) string {
	if rest, ok := strings.CutPrefix(name, qualifier); ok && qualifier != "" && len(rest) > 1 && rest[0] == '.' {
		return rest[1:]
	}
	return name
}

// readResults counts the rows of a data-driven test in place of their parent.
func (t *trxFile) readResults(parentName string) {
	r := t.report
	for name := range t.Children() {
		if !strings.Contains(string(name), "result") {
			continue
		}
		outcome, err := parseOutcome(cmp.Or(t.Attr("outcome"), "error"))
		if err != nil {
			t.Fail("%v", err)
		}
		test := &model.Test{Title: cmp.Or(t.Attr("testname"), parentName)}
		result := newResult(test, outcome, r.seconds(t.RawAttr("duration")), nil)
		id, row, before := t.Attr("testid"), t.Attr("datarowinfo"), len(r.Results)
		for name := range t.Children() {
			switch string(name) {
			case "innerresults":
				t.readResults(test.Title)
			case "output":
				for name := range t.Children() {
					if string(name) == "errorinfo" {
						result.SetError(readMessageAndStack(t.Scanner))
					}
				}
			}
		}
		if len(r.Results) == before {
			t.testIDs, t.rows = append(t.testIDs, id), append(t.rows, row)
			r.addFrom(t.Scanner, result)
		}
	}
}

// readMessageAndStack reads an error as TRX and NUnit write it.
func readMessageAndStack(s *xmlscan.Scanner) *model.Error {
	var message, stack string
	for name := range s.Children() {
		switch string(name) {
		case "message":
			message = s.Text(maxText, nil)
		case "stacktrace", "stack-trace":
			stack = s.Text(maxText, nil)
		}
	}
	return newError(message, stack)
}

func (t *trxFile) readDefinition() {
	id, definition := t.Attr("id"), trxDefinition{assembly: t.Attr("storage")}
	for name := range t.Children() {
		switch string(name) {
		case "testmethod":
			definition.class, _, _ = strings.Cut(t.Attr("classname"), ",") // the rest is an assembly and its version
			definition.assembly = cmp.Or(t.Attr("codebase"), definition.assembly)
		case "testcategory":
			for range t.Children() {
				definition.tags = append(definition.tags, t.Attr("testcategory"))
			}
		}
	}
	definition.assembly = baseName(definition.assembly)
	t.definitions[id] = definition
}

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

func (t *trxFile) readSummary() {
	job := t.report.Job()
	outcome, _ := parseOutcome(t.Attr("outcome"))
	if outcome == model.Interrupted {
		job.Verdict = model.VerdictStopped
	} else if outcome.Failing() {
		job.Verdict = model.VerdictFailed
	}
	for name := range t.Children() {
		if string(name) != "runinfos" {
			continue
		}
		for range t.Children() {
			isError := t.Attr("outcome") == "Error"
			for name := range t.Children() {
				if !isError || string(name) != "text" {
					continue
				}
				// xUnit also announces each failed test here.
				if text := strings.TrimSpace(t.Text(maxText, nil)); !strings.HasSuffix(text, "[FAIL]") {
					job.Problem = cmp.Or(job.Problem, text)
				}
			}
		}
	}
}
