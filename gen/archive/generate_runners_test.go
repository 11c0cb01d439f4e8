package archive_test

import (
	"fmt"
	"slices"
	"testing"
)

func testNGFile(_ testing.TB, tests []sampleTest) []byte {
	const head = `<testng-results><suite started-at="` + sampleTime + `">
		<test name="Surefire test"><class name="shop.Cart">`
	return joined(tests, head, "\n", `</class></test></suite></testng-results>`, func(s sampleTest) string {
		exception := s.pick("", `<exception class="Error"><message>`+sampleError+`</message></exception>`)
		return fmt.Sprintf(`<test-method name="adds%d" started-at=%q duration-ms="%d" status=%q>%s</test-method>`,
			s.n, sampleTime, s.ms, s.pick("PASS", "FAIL"), exception)
	})
}

func xunitFile(_ testing.TB, tests []sampleTest) []byte {
	const head = `<assemblies><assembly name="Shop.dll" run-date="2023-11-14" run-time="22:13:20" total="1">
		<collection>`
	return joined(tests, head, "\n", `</collection></assembly></assemblies>`, func(s sampleTest) string {
		failure := s.pick("", `<failure><message>`+sampleError+`</message></failure>`)
		return fmt.Sprintf(`<test name=%q type="Shop.%s" time="0.%03d" result=%q>%s</test>`,
			s.title, s.suite, s.ms, s.pick("Pass", "Fail"), failure)
	})
}

func nunit2File(_ testing.TB, tests []sampleTest) []byte {
	const head = `<test-results name="Shop.dll" date="2023-11-14" time="22:13:20"><test-suite name="Shop"><results>`
	return joined(tests, head, "\n", `</results></test-suite></test-results>`, func(s sampleTest) string {
		failure := s.pick("", `<failure><message>`+sampleError+`</message></failure>`)
		return fmt.Sprintf(`<test-case name="Shop.%s.%s" executed="True" result=%q time="0.%03d">%s</test-case>`,
			s.suite, s.title, s.pick("Success", "Failure"), s.ms, failure)
	})
}

func robotFile(_ testing.TB, tests []sampleTest) []byte {
	const head = `<robot generator="Robot 7.0"><suite name="Cart" source="/shop/tests/cart.robot">`
	return joined(tests, head, "\n", `</suite></robot>`, func(s sampleTest) string {
		status := fmt.Sprintf(`<status status=%q start="2023-11-14T22:13:20.000000" elapsed="0.%03d">%s</status>`,
			s.pick("PASS", "FAIL"), s.ms, s.pick("", sampleError))
		return fmt.Sprintf(`<test name=%q><kw name="Add"><arg>2</arg>%s</kw>%s</test>`, s.title, status, status)
	})
}

func mochaTest(s sampleTest) string {
	return fmt.Sprintf(`{"title":%q,"fullTitle":"%s %s","file":%q,"duration":%d,"state":%q,"err":{%s}}`,
		s.title, s.suite, s.title, s.file, s.ms, s.pick("passed", "failed"), s.pick("", `"message":"`+sampleError+`"`))
}

func mochaFile(_ testing.TB, tests []sampleTest) []byte {
	with := func(failed bool) []sampleTest {
		return slices.DeleteFunc(slices.Clone(tests), func(s sampleTest) bool { return s.failed != failed })
	}
	return slices.Concat(
		joined(tests, `{"stats":{"passes":1,"start":"`+sampleTime+`"},"tests":[`, ",\n", "]", mochaTest),
		joined(with(true), `,"failures":[`, ",\n", "]", mochaTest),
		joined(with(false), `,"passes":[`, ",\n", "]}", mochaTest),
	)
}

func mochawesomeFile(_ testing.TB, tests []sampleTest) []byte {
	return joined(tests, `{"stats":{"testsRegistered":1},"results":[{"suites":[{"tests":[`, ",\n", `]}]}]}`, mochaTest)
}

func rspecFile(_ testing.TB, tests []sampleTest) []byte {
	const tail = `],"summary":{"duration":9,"example_count":1}}`
	return joined(tests, `{"version":"3.13.0","examples":[`, ",", tail, func(s sampleTest) string {
		exception := s.pick("", `,"exception":{"class":"RuntimeError","message":"`+sampleError+`"}`)
		return fmt.Sprintf(`{"id":"./spec/cart_spec.rb[1:%d]","full_description":%q,"status":%q,"run_time":0.%03d%s}`,
			s.n, s.title, s.pick("passed", "failed"), s.ms, exception)
	})
}

func dartFile(_ testing.TB, tests []sampleTest) []byte {
	const head = `{"protocolVersion":"0.1.1","runnerVersion":"1.25.7","type":"start","time":0}
{"suite":{"id":0,"platform":"vm","path":"test/cart_test.dart"},"type":"suite","time":0}
`
	return joined(tests, head, "", `{"success":false,"type":"done","time":900}`+"\n", func(s sampleTest) string {
		const events = `{"test":{"id":%[1]d,"name":%[2]q,"suiteID":0,"groupIDs":[]},"type":"testStart","time":0}
{"testID":%[1]d,"result":%[3]q,"skipped":false,"hidden":false,"type":"testDone","time":%[4]d}
`
		return fmt.Sprintf(events, s.n+1, s.title, s.pick("success", "failure"), s.ms)
	})
}

func tapFile(_ testing.TB, tests []sampleTest) []byte {
	return joined(tests, "TAP version 13\n", "", fmt.Sprintf("1..%d\n", len(tests)), func(s sampleTest) string {
		return fmt.Sprintf("# Subtest: %s\n%s %d - %s\n  ---\n  duration_ms: %d\n%s  ...\n",
			s.title, s.pick("ok", "not ok"), s.n+1, s.title, s.ms, s.pick("", "  error: '"+sampleError+"'\n"))
	})
}
