package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/ingest"
)

// outline gives a job's own verdict and problem, and then its results. It keeps the start of each message.
func outline(record *model.Record) []string {
	start := func(text string) string { return fmt.Sprintf("%.32s", strings.Join(strings.Fields(text), " ")) }
	job := record.Jobs[0]
	lines := []string{strings.TrimSpace(fmt.Sprintf("%s job %s %s", job.Tool, job.Verdict, start(job.Problem)))}
	for _, r := range record.Results {
		names := strings.Join([]string{r.Test.Project, r.Test.File, r.Test.Suite, r.Test.Title}, "|")
		line := fmt.Sprintf("%s %s %d", names, r.Outcome, r.DurationMs)
		if r.AttemptCount > 1 {
			line += fmt.Sprintf(" x%d", r.AttemptCount)
		}
		if len(r.Test.Tags) > 0 {
			line += " @" + strings.Join(r.Test.Tags, ",")
		}
		lines = append(lines, strings.TrimSuffix(line+": "+start(r.ErrorText()), ": "))
	}
	return lines
}

// The files of Mocha, RSpec, TestNG, node:test, tape and Perl are those runners' own output, with shorter stacks.
var outlinesByInput = map[string][]string{
	"testng/testng-results.xml": {
		"testng job failed The configuration method shop.St",
		"||shop.CartTest|adds passed 0 @smoke",
		"||shop.CartTest|mostly flaky 0: expected [true] but found [false",
		"||shop.CartTest|mostly passed 0",
		"||shop.CartTest|pays skipped 0: Method CartTest.pays()[pri:0, in",
		"||shop.CartTest|prices [1, a] passed 0",
		"||shop.CartTest|prices [-1, null] failed 0: expected [true] but found [false",
		"||shop.CartTest|rejects passed 0",
		"||shop.CartTest|ships skipped 1: no carrier",
		"||shop.CartTest|syncs flaky 0 x3: not yet expected [true] but foun",
		"||shop.CartTest|totals failed 0 x3: expected [4] but found [3]",
		"||shop.CartTest|waits timed_out 30: Method org.testng.internal.TestN",
		"||shop.StockTest|counts skipped 0",
	},
	"xunit/errors.xml": {
		"xunit job failed Shop.CartTests: cannot close",
		"net8.0|Shop.dll|Shop.CartTests|Rounds(price: 1.5) passed 250 @Owner=cart,smoke",
		"net8.0|Shop.dll|Shop.CartTests|Adds an item failed 500: Assert.Equal() Failure",
		"net8.0|Shop.dll|Shop.CartTests|Waits timed_out 10: Test execution timed out after 1",
		"net8.0|Shop.dll|Shop.CartTests|Ships skipped 0: no carrier",
		"net8.0|Shop.dll|Shop.CartTests|ByHand skipped 0",
	},
	"xunit/v1.xml": {
		"xunit job",
		"|Shop.dll|Shop.CartTests|Ships skipped -1: no carrier",
	},
	"nunit2/fixtures.xml": {
		"nunit job failed TearDown : System.IO.IOException",
		"|Shop.dll|Shop.Cart(\"a.b\")|Rounds(1.5d) passed 250 @smoke",
		"|Shop.dll|Shop.Cart(\"a.b\")|Unsure skipped 0 @smoke: no data",
		"|Shop.dll|Shop.Cart(\"a.b\")|Ships skipped -1 @smoke: no carrier",
		"|Shop.dll|Shop.Cart(\"a.b\")|Adds error -1 @smoke: No arguments were provided",
		"|Shop.dll|Shop.Stock.Stock|Counts 1.5 crates failed 0: TestFixtureSetUp failed in Stock",
	},
	"mocha/bail.json": {
		"mocha job stopped The runner stopped after a failu",
		"|||stands alone passed 0",
		"|cart.spec.js|Cart|adds passed 0",
		"|cart.spec.js|Cart|totals failed 1: AssertionError: Expected values ",
		"|cart.spec.js|Cart|ships skipped 0",
	},
	"mocha/mocha.json": {
		"mocha job stopped Cart with a coupon \"before each\"",
		"|cart.spec.js|Cart|ships skipped -1",
		"|cart.spec.js|Cart|totals failed 2: Expected values to be strictly e",
		"|cart.spec.js|Cart|waits timed_out 6: Timeout of 5ms exceeded. For asy",
		"|cart.spec.js|Mail|calls done twice failed 0: done() called multiple times in ",
		"|cart.spec.js|Mail|throws a string failed 11: the string \"plain\" was thrown, t",
		"|cart.spec.js||stands alone passed 0",
		"|cart.spec.js|Cart|adds passed 0",
		"|cart.spec.js|Cart|syncs flaky 0 x2",
		"|cart.spec.js|Tax|rounds failed 0: cannot reset",
		"|cart.spec.js|Cart with a coupon|discounts failed 0: no server",
		"|cart.spec.js|Stock|counts failed 0: no database",
	},
	"mocha/mochawesome.json": {
		"mocha job stopped Cart with a coupon \"before each\"",
		"|||stands alone passed 0",
		"|cart.spec.js|Cart|adds passed 0",
		"|cart.spec.js|Cart|totals failed 1: AssertionError: Expected values ",
		"|cart.spec.js|Cart|ships skipped 0",
		"|cart.spec.js|Cart|syncs passed 0",
		"|cart.spec.js|Cart|waits timed_out 7: Error: Timeout of 5ms exceeded. ",
		"|cart.spec.js|Tax|rounds failed 0: Error: cannot reset",
		"|cart.spec.js|Mail|calls done twice failed 0: Error: done() called multiple ti",
		"|cart.spec.js|Mail|throws a string failed 10: Error: the string \"plain\" was th",
		"|cart.spec.js|Cart with a coupon|discounts failed 0: Error: no server",
		"|cart.spec.js|Stock|counts failed 0: Error: no database",
	},
	"rspec/exit.json": {
		"rspec job stopped The runner stopped before all it",
		"|exit_spec.rb|exit_spec|A a passed 0",
		"|exit_spec.rb|exit_spec|A b interrupted 0",
	},
	"rspec/hooks.json": {
		"rspec job failed An error occurred in an `after(:",
		"|spec/cart_spec.rb|spec.cart_spec|Cart adds passed 0",
		"|spec/cart_spec.rb|spec.cart_spec|Cart totals failed 23: expected: 4 got: 3 (compared usi",
		"|spec/cart_spec.rb|spec.cart_spec|Cart ships skipped 0: Not yet implemented",
		"|spec/cart_spec.rb|spec.cart_spec|Cart raises failed 0: ArgumentError: no price",
		"|spec/cart_spec.rb|spec.cart_spec|Cart is fixed failed 0: Expected example to fail since i",
		"|spec/cart_spec.rb|spec.cart_spec|Cart is known to fail skipped 0: a bug",
		"|spec/cart_spec.rb|spec.cart_spec|Cart #pay charges failed 0: RuntimeError: no server",
		"|spec/cart_spec.rb|spec.cart_spec|Cart at the end is expected to eq 1 passed 0",
	},
	"rspec/load.json": {
		"rspec job",
		"|bad_spec.rb||(failed to run) error -1: Failure/Error: require \"nothing\"",
	},
	"robot/merged.xml": {
		"robot job",
		"|tests/cart.robot||Syncs flaky 250 x3 @smoke: 2 < 3",
		"|tests/cart.robot||Is Not Critical skipped 0: known bug",
	},
	"robot/teardown.xml": {
		"robot job stopped Failure occurred and exit-on-fai",
		"|tests/cart.robot||Adds failed 250 @smoke: Parent suite teardown failed: ca",
		"|tests/tax.robot||Ships skipped 1: no carrier",
		"|tests/tax.robot||Waits timed_out 1000: Test timeout 1 second exceeded.",
		"|tests/tax.robot||Rounds interrupted 0 @robot:exit: Failure occurred and exit-on-fai",
	},
	"dart/events.jsonl": {
		"dart job stopped test/cart_test.dart: Cart (tearD",
		"chrome|test/pay_test.dart||(failed to run) error 10: Failed to load \"test/pay_test.da",
		"|test/cart_test.dart|Cart > for guests|syncs flaky 20 x2: not yet",
		"|test/cart_test.dart|Cart|adds error 5: This test failed after it had al",
		"|test/cart_test.dart|Cart|draws error 5: Expected one widget",
		"|test/cart_test.dart||hangs interrupted -1",
	},
	"tap/bats.tap": {
		"job",
		"|||adds passed 12",
		"|||totals failed 30: (in test file cart.bats, line 5)",
		"|||ships skipped 0: not yet",
	},
	"tap/braces.tap": {
		"job",
		"||cart|adds item #7 passed 2",
		"||cart|totals skipped -1: no prices",
		"||tax|rounds skipped -1",
		"|||#3 failed -1",
	},
	"tap/mocha.tap": {
		"job failed Cart with a coupon \"before each\"",
		"|||stands alone passed -1",
		"|||Cart adds passed -1",
		"|||Cart totals failed -1: Expected values to be strictly e",
		"|||Cart ships skipped -1",
		"|||Cart syncs passed -1",
		"|||Cart waits failed -1: Timeout of 5ms exceeded. For asy",
		"|||Tax rounds passed -1",
		"|||Mail calls done twice passed -1",
		"|||Mail calls done twice failed -1: done() called multiple times in ",
		"|||Mail throws a string failed -1: the string \"plain\" was thrown, t",
	},
	"tap/node.tap": {
		"job failed Tax failed: cannot close",
		"||Cart|adds # one passed 1",
		"||Cart|totals failed 1: 3 == 4",
		"||Cart|ships skipped 0",
		"||Cart|later skipped 0",
		"||Tax|rounds passed 0",
		"||Stock|counts failed 0: test did not finish before its p",
		"|||waits timed_out 11: test timed out after 5ms",
	},
	"tap/perl.tap": {
		"job stopped Bail out! no db",
		"|||adds passed -1",
		"|||totals failed -1: Failed test 'totals' at -e line ",
		"||cart|#1 passed -1",
		"||cart|inner failed -1: Failed test 'inner' at -e line 1",
	},
	"tap/tape.tap": {
		"job stopped The TAP stream ends before its p",
		"||cart|should be strictly equal passed -1",
		"||cart|should be strictly equal failed -1: expected: 2 actual: 1",
		"||tax|should be strictly equal passed -1",
		"||tax|no skipped -1",
	},
}

func TestRunnersOwnFormats(t *testing.T) {
	for name, want := range outlinesByInput {
		text := input(t, name)
		equal(t, outline(importOne(t, ingest.Options{Dir: files{"report": text}.write(t)}, "report")), want)
		for how, save := range savers {
			t.Run(name+"/"+how, func(t *testing.T) {
				o := ingest.Options{Dir: t.TempDir(), Stdin: strings.NewReader(save(text))}
				equal(t, outline(importOne(t, o, "-")), want)
			})
		}
	}
}

func TestAnUnknownStatusIsRefused(t *testing.T) {
	for name, known := range map[string]string{
		"testng/testng-results.xml": `status="PASS"`, "xunit/errors.xml": `result="Pass"`,
		"nunit2/fixtures.xml": `result="Success"`, "robot/teardown.xml": `status="SKIP"`,
		"rspec/hooks.json": `"status":"passed"`, "dart/events.jsonl": `"result":"error"`,
	} {
		field := known[:strings.LastIndexByte(known[:len(known)-1], '"')]
		text := strings.Replace(input(t, name), known, field+`"postponed"`, 1)
		wantRefusal(t, ingest.Options{Dir: files{"report": text}.write(t)}, "report", "line ", `"postponed"`)
	}
}

func TestAReportsOwnTotalsKeepItRed(t *testing.T) {
	for _, text := range []string{
		`<testng-results failed="1"><suite/></testng-results>`,
		`<assemblies><assembly name="Shop.dll" total="1" failed="1"/></assemblies>`,
		`<assemblies><assembly name="Shop.dll" run-date="2024-03-01" run-time="10:00:00"/></assemblies>`,
		`<test-results failures="1"><test-suite/></test-results>`,
		`<test-results><test-suite result="Error"/></test-results>`,
		`<robot><suite/><statistics><total><stat fail="1"/></total></statistics></robot>`,
		`{"stats":{"passes":0,"failures":1},"tests":[]}`,
		`{"stats":{"testsRegistered":1,"failures":1},"results":[false]}`,
		`{"examples":[],"summary":{"example_count":0,"errors_outside_of_examples_count":1}}`,
		`{"protocolVersion":"0.1.1","runnerVersion":"1","type":"start"}` + "\n" + `{"type":"done","success":false}`,
		`{"protocolVersion":"0.1.1","runnerVersion":"1","type":"start"}`,
		"1..2\nok 1\n", "1..1\nok 1\nok 2\n", "ok 1\n", "TAP version 13\nok 1\nTAP version 13\n1..1\nok 1\n",
	} {
		record := importOne(t, ingest.Options{Dir: files{"report": text}.write(t)}, "report")
		verdict := record.Summary().Verdict
		if verdict != model.VerdictFailed && verdict != model.VerdictStopped {
			t.Errorf("%s: the verdict is %q", text, verdict)
		}
	}
}

func TestAFileThatNodeCouldNotLoad(t *testing.T) {
	const stream = "TAP version 13\nnot ok 1 - test/pay.test.js\n" +
		"  ---\n  exitCode: 1\n  error: 'test failed'\n  ...\n1..1\n"
	record := importOne(t, ingest.Options{Dir: files{"report": stream}.write(t)}, "report")
	equal(t, describe(record), []string{"|test/pay.test.js||(failed to run) error -1: test failed"})
}

func TestADamagedReportIsNotPassedOver(t *testing.T) {
	for name, text := range map[string]string{
		"cart.tap":      "",
		"mocha.json":    `{"stats":{"passes":1,"duration":NaN},"tests":[]}`,
		"cucumber.json": `[{"elements":[{"line":NaN}],"keyword":"Feature"}]`,
	} {
		dir := files{name: text, "a.xml": junit(morning, "adds")}.write(t)
		_, report, err := tryImport(ingest.Options{Dir: dir}, ".")
		if err != nil || len(report.Broken) != 1 {
			t.Errorf("%s: %v, %v", name, err, report.Broken)
		}
	}
}

func TestLookalikesArePassedOver(t *testing.T) {
	others := files{
		"assembly.xml": `<assembly><id>shop</id><formats><format>zip</format></formats></assembly>`,
		"arm.urdf":     `<robot name="arm"><link name="base"/></robot>`,
		"README.md":    "Output looks like this:\n```\nTAP version 13\nnot ok 1\n```\n",
		"notes.txt":    "Steps that were\nok 1 day\n",
		"go.log":       "ok  \texample.com/shop\t0.1s\n",
	}
	for name := range others {
		_, _, err := tryImport(ingest.Options{Dir: others.write(t)}, name)
		wantError(t, err, archive.ErrNotResults.Error())
	}
}

// TestNG 6 writes a retried attempt and a skip as failures in one of its copies, and as skips in another.
func TestTestNGsCopiesCountOnce(t *testing.T) {
	const surefire = `<testsuite name="TestSuite"><properties><property name="surefire.real.class.path"/></properties>
		<testcase classname="shop.CartTest" name="prices[-1, null](2)"><failure message="no"/></testcase>
		<testcase classname="shop.StockTest" name="connect"><failure message="no database"/></testcase></testsuite>`
	o := inInputs(t)
	files{"testng/TEST-TestSuite.xml": surefire}.writeTo(t, o.Dir)
	equal(t, outline(importOne(t, o, "testng")), outlinesByInput["testng/testng-results.xml"])

	other := `<testsuite name="shop.TaxTest"><testcase classname="shop.TaxTest" name="rounds"/></testsuite>`
	// As from another of Maven's forks, whose own report was overwritten.
	files{"testng/TEST-shop.TaxTest.xml": other}.writeTo(t, o.Dir)
	files{"testng/junitreports/TEST-shop.TaxTest.xml": other + "\n"}.writeTo(t, o.Dir)
	equal(t, len(describe(importAll(t, o, "testng")...)), len(outlinesByInput["testng/testng-results.xml"]))
}

func TestACopyNeverHidesAFailure(t *testing.T) {
	o := ingest.Options{Dir: files{
		"testng-results.xml": `<testng-results><suite><test name="Surefire test"><class name="shop.CartTest">
			<test-method name="adds" status="PASS"/></class></test></suite></testng-results>`,
		"TEST-shop.CartTest.xml": `<testsuite><testcase classname="shop.CartTest" name="adds">
			<failure/></testcase></testsuite>`,
	}.write(t)}
	wantRefusal(t, o, ".", "not the same results")
}
