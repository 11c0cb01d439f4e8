package archive_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/internal/spool"
)

const blobStart = `{"method":"onBlobReportMetadata","params":{"version":2}}
{"method":"onConfigure","params":{"config":{"configFile":"../playwright.config.js","rootDir":"/shop/tests"}}}
`

func playwrightBlob(_ testing.TB, tests []sampleTest) []byte {
	plan := joined(tests, `{"method":"onProject","params":{"project":{"name":"chromium","suites":[`, ",", "]}}}\n",
		func(s sampleTest) string {
			return fmt.Sprintf(`{"title":%q,"entries":[{"testId":"t%d","title":%q}]}`, s.file, s.n, s.title)
		})
	const end = `{"method":"onEnd","params":{"result":{"status":"failed","startTime":1700000000000,"duration":9000}}}`
	return joined(tests, blobStart+string(plan), "", end, func(s sampleTest) string {
		return fmt.Sprintf(`{"method":"onTestBegin","params":{"testId":"t%[1]d","result":{"id":"r%[1]d"}}}
{"method":"onTestEnd","params":{"test":{"testId":"t%[1]d","expectedStatus":"passed"},"result":{"id":"r%[1]d","duration":%d,"status":%q}}}
`, s.n, s.ms, s.pick("passed", "failed"))
	})
}

// outline lists all the evidence in a file, a line for each piece, with the numbers of its result and attempt.
func outline(t *testing.T, reader *archive.Reader, text string) (lines []string) {
	t.Helper()
	reports, _, err := readWith(reader, "input", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for i, result := range reports[0].Results {
		for j, attempt := range result.Attempts {
			if attempt.Evidence == nil {
				continue
			}
			for _, line := range evidenceLines(t, attempt.Evidence) {
				lines = append(lines, fmt.Sprintf("%d.%d %s", i, j, line))
			}
		}
	}
	return lines
}

func evidenceLines(t *testing.T, e *model.Evidence) (lines []string) {
	if e.Empty() {
		return []string{"left out"}
	}
	if e.Snippet != "" {
		lines = append(lines, "snippet "+e.Snippet)
	}
	lines = append(lines, stepLines(e.Steps, "step ")...)
	for _, output := range e.Output {
		lines = append(lines, output.Stream+" "+output.Text)
	}
	for _, a := range e.Attachments {
		content := a.Path + a.Absent
		if a.Open != nil {
			file, _ := a.Open()
			data, err := io.ReadAll(file)
			if err != nil {
				t.Fatal(err)
			}
			content = string(data)
		}
		lines = append(lines, fmt.Sprintf("file %s|%s|%s", a.Name, a.ContentType, content))
	}
	return lines
}

func stepLines(steps []model.Step, prefix string) (lines []string) {
	for _, step := range steps {
		line := fmt.Sprintf("%s%s %s %d %s", prefix, step.Title, step.Outcome, step.DurationMs, step.Error)
		if step.File != "" {
			line += fmt.Sprint("@", step.File, ":", step.Line)
		}
		lines = append(lines, strings.TrimSpace(line))
		lines = append(lines, stepLines(step.Steps, prefix+"> ")...)
	}
	return lines
}

func keepingReader(t *testing.T) *archive.Reader {
	attachments := new(spool.Spool)
	t.Cleanup(func() { _ = attachments.Close() })
	return &archive.Reader{Attachments: attachments}
}

var evidenceCases = map[string]struct {
	text string
	want []string
}{
	"Playwright": {`{"config":{},"suites":[{"file":"a.spec.ts","specs":[{"title":"t","tests":[{"status":"flaky","results":[
		{"attachments":[{"name":"log","contentType":"text/plain","body":"aGk="},{"name":"shot","path":"/x/s.png"}],
		 "status":"failed","error":{"message":"no","snippet":"> 1 | f()"},"stdout":[{"text":"a"},{"buffer":"Yg=="}],
		 "steps":[{"title":"outer","duration":9,"error":{"message":"no"},"steps":[{"title":"inner","duration":4,"error":{"message":"no"}}]}]},
		{"status":"passed","stdout":[{"text":"fine"}]}]}]}]}]}`,
		[]string{
			"0.0 snippet > 1 | f()", "0.0 step outer failed 9", "0.0 step > inner failed 4 no", "0.0 stdout ab",
			"0.0 file log|text/plain|hi", "0.0 file shot||/x/s.png",
		}},
	"Playwright blob": {blobStart + `{"method":"onProject","params":{"project":{"suites":[{"title":"a.spec.ts","entries":[{"title":"d","entries":[{"testId":"t","title":"t"}]}]}]}}}
{"method":"onTestBegin","params":{"testId":"t","result":{"id":"r"}}}
{"method":"onStepBegin","params":{"resultId":"r","step":{"id":"1","title":"Pay","category":"test.step"}}}
{"method":"onStepBegin","params":{"resultId":"r","step":{"id":"2","parentStepId":"1","title":"Click","subtitle":"#pay","location":{"file":"a.spec.ts","line":7}}}}
{"method":"onStdIO","params":{"resultId":"r","type":"stderr","data":"b29wcw==","isBase64":true}}
{"method":"onStepEnd","params":{"resultId":"r","step":{"id":"2","duration":5,"error":{"message":"gone"}}}}
{"method":"onStepEnd","params":{"resultId":"r","step":{"id":"1","duration":6,"error":{"message":"gone"}}}}
{"method":"onAttach","params":{"resultId":"r","attachments":[{"name":"a","base64":"aGk="},{"name":"trace","path":"resources/1.zip"}]}}
{"method":"onTestEnd","params":{"test":{"testId":"t","expectedStatus":"passed"},"result":{"id":"r","status":"failed","errors":[{"message":"gone"}]}}}
{"method":"onEnd","params":{"result":{"status":"failed"}}}`,
		[]string{
			"0.0 step Pay failed 6", "0.0 step > Click #pay failed 5 gone@/shop/tests/a.spec.ts:7", "0.0 stderr oops",
			"0.0 file a||hi", "0.0 file trace||resources/1.zip",
		}},
	"CTRF": {`{"reportFormat":"CTRF","results":{"tests":[{"name":"p","status":"passed","stdout":["x"]},
		{"name":"f","status":"failed","stdout":["a","b\n"],"stderr":"c","screenshot":"data:image/png;base64,aGk=",
		 "steps":[{"name":"one","status":"passed","duration":"1s"},7,{"name":"two","status":"failed"}],"attachments":{"odd":1},
		 "retryAttempts":[{"status":"failed","attachments":[{"name":"n","path":"p.png"}]}]}]}}`,
		[]string{
			"1.0 file n||p.png", "1.1 step one passed -1", "1.1 step two failed -1", "1.1 stdout a\nb\n", "1.1 stderr c",
			"1.1 file screenshot|image/png|hi",
		}},
	"Allure": {`{"uuid":"u","name":"t","fullName":"a.t","status":"broken","steps":[
		{"name":"in","status":"broken","start":1700000000000,"stop":1700000000040,"statusDetails":{"message":"boom"},
		 "parameters":[{"name":"id","value":7},{"name":"pin","value":"1","mode":"masked"}]},
		{"name":"shot","attachments":[{"name":"shot","source":"1-attachment.png","type":"image/png"}]}]}`,
		[]string{"0.0 step in (id=7) failed 40 boom", "0.0 file shot|image/png|1-attachment.png"}},
	"Cucumber": {`[{"uri":"a.feature","elements":[{"name":"s","steps":[
		{"keyword":"Given ","name":"a cart","result":{"status":"passed","duration":3000000},"output":["hello"]},
		{"keyword":"Then ","name":"it pays","result":{"status":"failed","duration":5000000,"error_message":"no"}},
		{"keyword":"And ","name":"more","result":{"status":"skipped"}}],
		"after":[{"result":{"status":"passed"},"embeddings":[{"mime_type":"image/png","data":"aGk="},{"mime_type":"text/plain","data":"as it is!"}]}]}]}]`,
		[]string{
			"0.0 step Given a cart passed 3", "0.0 step Then it pays failed 5 no", "0.0 step And more skipped -1",
			"0.0 step After passed -1", "0.0 stdout hello\n", "0.0 file After|image/png|hi", "0.0 file After|text/plain|as it is!",
		}},
	"JUnit": {`<testsuite name="s"><testcase name="p"><system-out>fine [[ATTACHMENT|p.png]]</system-out></testcase>
		<testcase name="f"><system-out><![CDATA[a & b

[[ATTACHMENT|t-snapshots/home-linux.png]]

[[ATTACHMENT|r/home-actual.png]]
]]></system-out><failure message="no"/><system-err>--------- Captured Log ---------

--------- Captured Err ---------
x &lt; y</system-err></testcase>
		<testcase name="r"><flakyFailure message="no"><system-out>first</system-out></flakyFailure><system-out>second</system-out></testcase>
		<testcase name="g"><failure message="no"/></testcase>
		<testcase name="h"><failure message="no"/><rerunFailure message="no"><system-out>2</system-out></rerunFailure><system-out>1</system-out></testcase>
		<system-out>of all</system-out></testsuite>`,
		[]string{
			"1.0 stdout a & b\n", "1.0 stderr --- Captured Err ---\nx < y\n",
			"1.0 file home-expected.png||t-snapshots/home-linux.png", "1.0 file ||r/home-actual.png",
			"2.0 stdout first\n", "3.0 stdout of the whole suite of all\n", "4.0 stdout 1\n", "4.1 stdout 2\n",
		}},
	"TRX": {`<TestRun><TestSettings><Deployment runDeploymentRoot="run"/></TestSettings><Results>
		<UnitTestResult testName="t" outcome="Failed" relativeResultsDirectory="g"><Output><StdOut>out</StdOut><StdErr>err</StdErr></Output>
		<ResultFiles><ResultFile path="PC\s.png"/></ResultFiles></UnitTestResult></Results></TestRun>`,
		[]string{"0.0 stdout out\n", "0.0 stderr err\n", "0.0 file ||run/In/g/PC/s.png"}},
	"NUnit": {`<test-run><test-case name="t" fullname="A.t" result="Failed"><output>out</output><attachments>
		<attachment><filePath>C:\w\s.png</filePath><description>page</description></attachment></attachments></test-case></test-run>`,
		[]string{"0.0 stdout out\n", `0.0 file page||C:\w\s.png`}},
}

func TestEvidenceOfFailedAttemptsIsRead(t *testing.T) {
	for name, c := range evidenceCases {
		if diff := cmp.Diff(c.want, outline(t, keepingReader(t), c.text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEvidenceThatIsNotKeptIsNoted(t *testing.T) {
	for name, c := range evidenceCases {
		var want []string
		for _, line := range c.want {
			attempt, _, _ := strings.Cut(line, " ")
			if len(want) == 0 || want[len(want)-1] != attempt+" left out" {
				want = append(want, attempt+" left out")
			}
		}
		if diff := cmp.Diff(want, outline(t, &archive.Reader{}, c.text)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestLongOutputKeepsWholeLinesFromBothEnds(t *testing.T) {
	const line = "token=0123456789 in a line of the log\n"
	log := "first\n" + strings.Repeat(line, 100_000) + "last\n"
	for _, text := range []string{
		`<testsuite><testcase name="t"><system-out>` + log + `</system-out><failure/></testcase></testsuite>`,
		fmt.Sprintf(`{"reportFormat":"CTRF","results":{"tests":[{"name":"t","status":"failed","stdout":[%q]}]}}`, log),
	} {
		got := outline(t, keepingReader(t), text)[0]
		const want = "0.0 stdout first\n[… testlore left out the middle of this output …]\nlast\n"
		if rest := strings.ReplaceAll(got, line, ""); rest != want || len(got) > 256<<10 {
			t.Errorf("%d bytes were kept, and beside whole lines: %.300q", len(got), rest)
		}
	}
}

func TestManyStepsKeepTheFailure(t *testing.T) {
	passed := strings.Repeat(`{"name":"poll","status":"passed"},`, 5000)
	text := `{"uuid":"u","fullName":"a.t","status":"failed","steps":[` + passed + `{"name":"pay","status":"failed"}]}`
	lines := outline(t, keepingReader(t), text)
	want := []string{"0.0 step (4900 more, left out) skipped -1", "0.0 step pay failed -1"}
	if diff := cmp.Diff(want, []string{lines[0], lines[len(lines)-1]}); diff != "" || len(lines) != 102 {
		t.Errorf("%d steps (-want +got):\n%s", len(lines), diff)
	}
}

func TestAnOutageDoesNotHoldAllItsOutput(t *testing.T) {
	log := strings.Repeat("a line of the log\n", 10_000) + "last\n"
	cases := strings.Repeat(`<testcase name="t"><failure/></testcase>`, 1000)
	lines := outline(t, keepingReader(t), "<testsuite>"+cases+"<system-out>"+log+"</system-out></testsuite>")
	size := len(strings.Join(lines, ""))
	if len(lines) != 1000 || size > 22<<20 || !strings.HasSuffix(lines[999], "log\nlast\n") {
		t.Errorf("%d attempts hold %d bytes", len(lines), size)
	}
}
