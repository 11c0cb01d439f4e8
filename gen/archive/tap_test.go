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
