package archive

import (
	"errors"
	"fmt"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

// decodeJSON reads a file that is one JSON value. An array that grows with the
// number of tests is a [jsonscan.Stream] field of the value: see eachResult.
func decodeJSON[T any](in *input, value *T) error {
	s := &in.reader.scanner
	if in.whole {
		return in.explainJSON(decodeBytes(s, in.head, value))
	}
	s.Reset(nil, in)
	jsonscan.Decode(s, value)
	s.Finish()
	return in.explainJSON(s.Err())
}

func decodeBytes[T any](s *jsonscan.Scanner, text []byte, value *T) error {
	s.Reset(text, nil)
	jsonscan.Decode(s, value)
	s.Finish()
	return s.Err()
}

// explainJSON gives a scanner's error its line and column.
func (in *input) explainJSON(err error) error {
	fault, ok := errors.AsType[*jsonscan.Error](err)
	switch {
	case !ok:
		return err
	case halts(err):
		return fault.Cause
	}
	return fmt.Errorf("%s: %w", in.position(fault.Offset), err)
}

// putInSuite adds an outer level to the suites of results, whose tests the caller has made.
func putInSuite(level string, results []model.Result) {
	within := remembering(func(suite string) string { return joinSuite(level, suite) })
	for _, result := range results {
		result.Test.Suite = within(result.Test.Suite)
	}
}

// remembering spares a function the work, and its results the memory, when one text comes many times in a row.
func remembering(convert func(string) string) func(string) string {
	from, to := "", convert("")
	return func(text string) string {
		if text != from {
			from, to = text, convert(text)
		}
		return to
	}
}
