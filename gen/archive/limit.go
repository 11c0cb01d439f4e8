package archive

import (
	"errors"

	"github.com/testlore/testlore/gen/archive/jsonscan"
)

// A run's results are counted before more than this is held of them.
const (
	manyResults = 500_000
	manyBytes   = 192 << 20
)

// runSize is how much has been read of the current run.
type runSize struct {
	results int
	bytes   int64
}

// admit reports whether the nth result of a run is to be kept, and refuses one past MaxResults.
//
// Holding that many takes gigabytes. So once a run proves large, a second reader
// goes through the file and only counts, and a refusal costs little memory.
func (in *input) admit(n int) (keep bool, err error) {
	if n > MaxResults {
		return false, ErrTooManyResults
	}
	if in.counting {
		return false, nil
	}
	isLarge := n > manyResults || in.run.bytes > manyBytes
	if !isLarge || in.count == nil {
		return true, nil
	}
	err = in.count()
	in.count = nil
	if errors.Is(err, ErrTooManyResults) {
		return false, ErrTooManyResults
	}
	return true, nil // this reader will come to any other fault itself
}

// admitNext is admit for a file that gives one run after another.
func (in *input) admitNext() (keep bool, err error) {
	in.run.results++
	return in.admit(in.run.results)
}

// expectedResults is how much room to make for a run's results. The files of an import tend to be alike.
func (in *input) expectedResults() int {
	if in.whole {
		return 0
	}
	const toSpare = 16
	last := min(in.reader.lastResults, manyResults)
	return last + last/toSpare
}

// eachResult streams an array whose elements are results.
func eachResult[T any](in *input, visit func(*T) error) jsonscan.Stream {
	read := jsonscan.Each(visit).Element
	return jsonscan.Stream{Element: func(s *jsonscan.Scanner) error {
		keep, err := in.admitNext()
		if !keep {
			return err
		}
		return read(s)
	}}
}
