package archive_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// sampleTest is a made-up result. One in a hundred fails.
type sampleTest struct {
	n, ms              int
	file, suite, title string
	failed             bool
}

func (s sampleTest) pick(passed, failed string) string {
	if s.failed {
		return failed
	}
	return passed
}

const (
	sampleStart = 1_700_000_000_000
	sampleTime  = "2023-11-14T22:13:20.000Z"
	sampleError = "Error: expected 200 but received 503"
	sampleStack = "at checkout (/home/dev/shop/src/cart.js:31:9)"
)

func sampleTests(count int) []sampleTest {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"adds", "an item", "to the cart", "rejects", "an expired card", "keeps totals", "after a reload", "for guests"}
	tests := make([]sampleTest, count)
	for i := range tests {
		title := fmt.Sprintf("%s %s %s %d", words[random.IntN(8)], words[random.IntN(8)], words[random.IntN(8)], i)
		tests[i] = sampleTest{i, random.IntN(900), fmt.Sprintf("tests/area%d.spec.ts", i/25), fmt.Sprintf("Area%d", i/25), title, i%100 == 3}
	}
	return tests
}

func joined(tests []sampleTest, head, separator, tail string, each func(sampleTest) string) []byte {
	out := bytes.NewBufferString(head)
	for i, test := range tests {
		if i > 0 {
			out.WriteString(separator)
		}
		out.WriteString(each(test))
	}
	out.WriteString(tail)
	return out.Bytes()
}

func allureResult(s sampleTest) string {
	return fmt.Sprintf(`{"uuid":"%032x","historyId":"%032x","name":%q,"fullName":"shop.%s.test%d","status":%q,"statusDetails":{%s},"stage":"finished","start":%d,"stop":%d,`+
		`"labels":[{"name":"framework","value":"junit-platform"},{"name":"host","value":"build-7"},{"name":"testClass","value":"shop.%s"},{"name":"tag","value":"smoke"}],"parameters":[],"steps":[]}`,
		s.n, s.n, s.title, s.suite, s.n, s.pick("passed", "failed"), s.pick("", `"message":"`+sampleError+`"`), sampleStart, sampleStart+s.ms, s.suite)
}

// generators write a file of each format that holds the given results.
var generators = map[string]func(testing.TB, []sampleTest) []byte{
	"junit": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, `<testsuites><testsuite name="shop" timestamp="`+sampleTime+`">`, "\n", `</testsuite></testsuites>`, func(s sampleTest) string {
			return fmt.Sprintf(`  <testcase classname="shop.%s" name=%q time="0.%03d">%s</testcase>`, s.suite, s.title, s.ms,
				s.pick("", `<failure message="`+sampleError+`"><![CDATA[`+sampleStack+`]]></failure>`))
		})
	},
	"playwright-blob": playwrightBlob,
	"testng":          testNGFile, "xunit": xunitFile, "nunit2": nunit2File, "robot": robotFile, "mocha": mochaFile,
	"mochawesome": mochawesomeFile, "rspec": rspecFile, "dart": dartFile, "tap": tapFile,
	"ctrf": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, `{"reportFormat":"CTRF","results":{"tool":{"name":"playwright"},"summary":{"start":1700000000000,"stop":1700000009000},"tests":[`, ",\n", `]}}`, func(s sampleTest) string {
			return fmt.Sprintf(`{"name":%q,"status":%q,"duration":%d,"start":1700000000,"stop":1700000001,"tags":["@smoke"],"type":"e2e","filePath":"/home/dev/shop/%s","retries":0,"flaky":false,"suite":"chromium > %s > %s","attachments":[],"stdout":[]%s}`,
				s.title, s.pick("passed", "failed"), s.ms, s.file, s.file, s.suite, s.pick("", `,"message":"`+sampleError+`"`))
		})
	},
	"playwright": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, `{"config":{"rootDir":"/shop/tests"},"suites":[{"title":"a.spec.ts","file":"a.spec.ts","specs":[`, ",\n", `]}],"errors":[]}`, func(s sampleTest) string {
			return fmt.Sprintf(`{"title":%q,"ok":true,"tags":[],"tests":[{"timeout":30000,"annotations":[],"expectedStatus":"passed","projectId":"chromium","projectName":"chromium",`+
				`"results":[{"workerIndex":0,"status":%q,"duration":%d,"errors":[%s],"stdout":[],"stderr":[],"retry":0,"startTime":%q,"attachments":[]}],"status":%q}],"id":"%040x","file":"a.spec.ts","line":3,"column":5}`,
				s.title, s.pick("passed", "failed"), s.ms, s.pick("", `{"message":"`+sampleError+`"}`), sampleTime, s.pick("expected", "unexpected"), s.n)
		})
	},
	"jest": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, `{"numTotalTests":1,"startTime":1700000000000,"testResults":[{"name":"/shop/src/a.test.js","assertionResults":[`, ",", `]}]}`, func(s sampleTest) string {
			return fmt.Sprintf(`{"ancestorTitles":[%q],"duration":%d,"failureDetails":[],"failureMessages":[%s],"fullName":"%s %s","invocations":1,"location":null,"numPassingAsserts":1,"retryReasons":[],"status":%q,"title":%q}`,
				s.suite, s.ms, s.pick("", `"`+sampleError+`"`), s.suite, s.title, s.pick("passed", "failed"), s.title)
		})
	},
	"go-test": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, "", "", "", func(s sampleTest) string {
			event := func(action, rest string) string {
				return fmt.Sprintf(`{"Time":"2023-11-14T22:13:20.123456789Z","Action":%q,"Package":"example.com/shop/%s","Test":"TestCart%d"%s}`+"\n", action, s.suite, s.n, rest)
			}
			return event("run", "") + event("output", fmt.Sprintf(`,"Output":"=== RUN   TestCart%d\n"`, s.n)) +
				event("output", s.pick(fmt.Sprintf(`,"Output":"--- PASS: TestCart%d (0.01s)\n"`, s.n), `,"Output":"    cart_test.go:9: `+sampleError+`\n"`)) +
				event(s.pick("pass", "fail"), fmt.Sprintf(`,"Elapsed":0.%03d`, s.ms))
		})
	},
	"trx": func(_ testing.TB, tests []sampleTest) []byte {
		results := joined(tests, `<TestRun><Times start="`+sampleTime+`"/><Results>`, "\n", `</Results>`, func(s sampleTest) string {
			return fmt.Sprintf(`<UnitTestResult executionId="%036d" testId="%036d" testName=%q computerName="build-7" duration="00:00:00.%03d0000" startTime=%q outcome=%q>%s</UnitTestResult>`,
				s.n, s.n, s.title, s.ms, sampleTime, s.pick("Passed", "Failed"), s.pick("", `<Output><ErrorInfo><Message>`+sampleError+`</Message></ErrorInfo></Output>`))
		})
		return joined(tests, string(results)+`<TestDefinitions>`, "\n", `</TestDefinitions></TestRun>`, func(s sampleTest) string {
			return fmt.Sprintf(`<UnitTest name=%q storage="c:\shop\shop.dll" id="%036d"><TestMethod codeBase="C:\shop\Shop.dll" className="Shop.%s" name=%q/></UnitTest>`, s.title, s.n, s.suite, s.title)
		})
	},
	"nunit": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, `<test-run start-time="2023-11-14 22:13:20Z"><test-suite type="TestFixture" fullname="Shop.Cart">`, "\n", `</test-suite></test-run>`, func(s sampleTest) string {
			return fmt.Sprintf(`<test-case id="1-%d" name=%q fullname="Shop.Cart.%s" classname="Shop.Cart" runstate="Runnable" result=%q start-time=%q duration="0.%03d" asserts="1">%s</test-case>`,
				s.n, s.title, s.title, s.pick("Passed", "Failed"), sampleTime, s.ms, s.pick("", `<failure><message>`+sampleError+`</message></failure>`))
		})
	},
	"cucumber": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, `[{"uri":"features/cart.feature","keyword":"Feature","name":"Cart","elements":[`, ",\n", `]}]`, func(s sampleTest) string {
			const step = `{"keyword":"Given ","line":4,"name":"a cart with two items in it","match":{"location":"shop.CartSteps.twoItems()"},"result":{"status":%q,"duration":%d000000}}`
			return fmt.Sprintf(`{"id":"cart;%d","keyword":"Scenario","line":%d,"name":%q,"type":"scenario","steps":[`+step+`,`+step+`]}`, s.n, s.n, s.title, "passed", 1, s.pick("passed", "failed"), s.ms+1)
		})
	},
	"allure-history": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, `{"uuid":"r1","timestamp":1700000000000,"knownTestCaseIds":[],"testResults":{`, ",", "}}\n", func(s sampleTest) string {
			return fmt.Sprintf(`"%032x":%s`, s.n, allureResult(s))
		})
	},
	"zen": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, "", "\n", "\n", func(s sampleTest) string {
			return fmt.Sprintf(`{"run_id":"2023-11-14T22-13-20-000Z__nightly","run_name":"Nightly","project_name":"Shop","started_at":%q,"ended_at":%q,"run_duration_ms":31229,"run_sequential_duration_ms":76712,`+
				`"run_total":%d,"run_passed":1,"run_failed":1,"run_skipped":0,"run_timed_out":0,"run_interrupted":0,"run_workers":4,"run_projects":1,"step_assertions":9,"step_actions":1,"step_network":0,"step_hooks":19,"step_waits":0,"step_others":8,`+
				`"file":"/%s","suite":%q,"title":%q,"project":"chromium","status":%q,"duration_ms":%d,"attempts":1,"failed_attempts":%s,"passed_on_retry":false,"error_message":%s,"error_stack":null,"error_file":null,"error_line":null,"tags":["chromium"]}`,
				sampleTime, sampleTime, len(tests), s.file, s.suite, s.title, s.pick("passed", "failed"), s.ms, s.pick("0", "1"), s.pick("null", `"`+sampleError+`"`))
		})
	},
	"checkmate": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, "", "\n", "\n", func(s sampleTest) string {
			return fmt.Sprintf(`{"id":"cm-run-%x","timestamp":%q,"git":{"commit":"%07x","branch":"main","dirty":false,"message":%q},"summary":{"total":1,"passed":%s,"failed":%s,"errors":0,"duration_ms":%d},"spec_file":"users.yaml"}`,
				s.n, sampleTime, s.n, s.title, s.pick("1", "0"), s.pick("0", "1"), s.ms)
		})
	},
	"fitnesse": func(_ testing.TB, tests []sampleTest) []byte {
		return joined(tests, `<testResults><FitNesseVersion>v20241026</FitNesseVersion><rootPath>Shop</rootPath>`, "\n", `</testResults>`, func(s sampleTest) string {
			row := `&lt;tr class="slimRowColor0"&gt;&lt;td&gt;` + s.title + `&lt;/td&gt;&lt;td&gt;&lt;span class="pass"&gt;42&lt;/span&gt;&lt;/td&gt;&lt;/tr&gt;`
			instruction := `<instructionResult><instruction>{id=decisionTable_0_1, instruction=call, instanceName=decisionTable_0, methodName=total, args=[]}</instruction><slimResult>42</slimResult>` +
				`<expectation><status>pass</status><instructionId>decisionTable_0_1</instructionId><col>1</col><row>2</row><type>ReturnedValueExpectation</type><evaluationMessage>42</evaluationMessage></expectation></instructionResult>`
			return fmt.Sprintf(`<result><counts><right>3</right><wrong>%s</wrong><ignores>0</ignores><exceptions>0</exceptions></counts><runTimeInMillis>%d</runTimeInMillis>`+
				`<content>&lt;table&gt;%s&lt;/table&gt;</content><relativePageName>Page%d</relativePageName><instructions>%s</instructions></result>`,
				s.pick("0", "1"), s.ms, row+row+row, s.n, instruction+instruction+instruction)
		})
	},
	"sqlite": func(t testing.TB, tests []sampleTest) []byte {
		rows := joined(tests, "", ",", "", func(s sampleTest) string {
			return fmt.Sprintf(`('2023-11-14T22-13-20-000Z__nightly','/%s','%s','%s','chromium','%s',%d,1,0,'["chromium"]')`, s.file, s.suite, s.title, s.pick("passed", "failed"), s.ms)
		})
		return database(t, `CREATE TABLE history_runs (run_id, started_at, run_total);
			CREATE TABLE history_test_cases (run_id, file, suite, title, project, status, duration_ms, attempts, passed_on_retry, tags);
			INSERT INTO history_runs VALUES ('2023-11-14T22-13-20-000Z__nightly', '`+sampleTime+`', `+fmt.Sprint(len(tests))+`);
			INSERT INTO history_test_cases VALUES `+string(rows))
	},
}

func database(t testing.TB, statements string) []byte {
	t.Helper()
	file := filepath.Join(t.TempDir(), "test.db")
	db, err := sql.Open("sqlite", file)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// sampleFiles are files of one format that hold count results between them.
func sampleFiles(t testing.TB, format string, count int) [][]byte {
	tests := sampleTests(count)
	if format != "allure" {
		return [][]byte{generators[format](t, tests)}
	}
	var files [][]byte
	for _, test := range tests {
		files = append(files, []byte(allureResult(test)))
	}
	return files
}
