package archive_test

import (
	"testing"

	"github.com/testlore/testlore/gen/archive"
)

func TestTAPMustReportEachPlannedTest(t *testing.T) {
	for stream, isWhole := range map[string]bool{
		"1..3\nok 1\nok 2\nok 2\n":                       false,
		"ok 1\nok 2\nok 4\n1..3\n":                       false,
		"1..2\nok 0\nok 1\n":                             false,
		"1..1\nok 1\n1..2\nok 1\nok 1\n":                 false,
		"1..1\nok 99999999999999999999\n":                false,
		"TAP version 14\n1..3\nok 2\nok 3\nok 1\n":       true,
		"1..3\nok\nok 2\nok\n":                           true,
		"1..1\nok 1\n1..2\nok 1\nok 2\n":                 true,
		"1..1\nok\n1..2\nok\nok\n":                       true,
		"1..2\n    ok 1\n    1..1\nok 1\nok 2 - 3 items": true,

		"ok 2 b\nok 1 a\n1..2\n":                       true,
		"ok 2 b\n  ---\n  a: 1\n  ...\nok 1 a\n1..2\n": true,

		"1..1\n    1..2\n    ok 1\n    ok 1\nok 1\n":               false,
		"1..1\n    1..2\n    ok 1\nok 1\n":                         false,
		"1..1\n    ok 1\n    ok 2\n    1..1\nok 1\n":               false,
		"1..1\nok 1 {\n    1..2\n    ok 1\n}\n":                    false,
		"1..1\n        1..1\n    ok 1\n    1..1\nok 1\n":           false,
		"1..1\n    1..2\n    ok 1\nnot ok 1 # TODO\n":              true,
		"1..1\n    1..0 # SKIP\nok 1\n":                            true,
		"    1..1\n    ok 1\nok 1\n    1..1\n    ok 1\nok 2\n1..2": true,
	} {
		reports, _, err := readWith(&archive.Reader{}, "results.tap", []byte(stream))
		if err != nil {
			t.Fatal(err)
		}
		if problem := reports[0].Job().Problem; (problem == "") != isWhole {
			t.Errorf("%q has the problem %q", stream, problem)
		}
	}
}

func TestALogThatStartsWithOKIsNotTAP(t *testing.T) {
	for _, log := range []string{"ok 200 GET /\nclosed\n", "ok  \tshop\t0.1s\nok  \tshop/cart\t0.2s\n"} {
		if reports, _, _ := readWith(&archive.Reader{}, "out.log", []byte(log)); len(reports) > 0 {
			t.Errorf("%q was read", log)
		}
	}
}
