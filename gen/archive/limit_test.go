package archive_test

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/internal/spool"
)

// repeated is a text too large to build: a piece many times over, between a head and a tail.
type repeated struct {
	head, piece, tail string
	count             int
}

// heapMeter is an empty text that notes how much memory is in use when a reader comes to it.
type heapMeter struct{ most *uint64 }

func (m heapMeter) Read([]byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	*m.most = max(*m.most, stats.HeapAlloc)
	return 0, io.EOF
}

// read also gives the most memory that was held just before the tail.
func (text repeated) read() (reports []*archive.Report, held uint64, err error) {
	const piecesInBlock = 1000
	block := strings.Repeat(text.piece, piecesInBlock)
	file := archive.File{Name: "input.json", Open: func() (io.ReadCloser, error) {
		readers := []io.Reader{strings.NewReader(text.head)}
		for range text.count / piecesInBlock {
			readers = append(readers, strings.NewReader(block))
		}
		readers = append(readers, heapMeter{&held}, strings.NewReader(text.tail))
		return io.NopCloser(io.MultiReader(readers...)), nil
	}}
	reader := &archive.Reader{Attachments: &spool.Spool{}}
	_, err = reader.Read(file, func(r *archive.Report) error {
		reports = append(reports, r)
		return nil
	})
	return reports, held, err
}

const ctrfHead = `{"reportFormat":"CTRF","results":{"tests":[`

func TestTooManyResultsAreRefusedBeforeTheyAreHeld(t *testing.T) {
	const result = `{"name":"adds","status":"passed"}`
	_, held, err := repeated{ctrfHead, result + ",", result + "]}}", archive.MaxResults}.read()
	if !errors.Is(err, archive.ErrTooManyResults) || held > 250<<20 {
		t.Errorf("held %d MB, and got %v", held>>20, err)
	}
}

func TestALargeRunIsKeptWholeOnceItIsCounted(t *testing.T) {
	const result, count = `{"name":"adds","status":"passed"}`, 600_000
	reports, _, err := repeated{ctrfHead, result + ",", result + "]}}", count}.read()
	if err != nil || len(reports[0].Results) != count+1 {
		t.Fatal(len(reports), err)
	}
}

func TestDroppedTextIsNeverHeld(t *testing.T) {
	const (
		size   = 100 << 20
		output = `a line of a long log, \"quoted\"\n`
		failed = ctrfHead + `{"name":"adds","status":"failed",`
	)
	for name, text := range map[string]repeated{
		"CTRF's output":           {head: failed + `"stdout":["`, piece: output, tail: `"]}]}}`},
		"CTRF's lines of output":  {head: failed + `"stdout":[`, piece: `"a line of a long log",`, tail: `""]}]}}`},
		"CTRF's message":          {head: failed + `"message":"`, piece: output, tail: `"}]}}`},
		"what precedes its marks": {head: `{"a":"`, piece: output, tail: `",` + failed[1:] + `"a":0}]}}`},
		"Playwright's output": {
			head:  `{"config":{},"suites":[{"specs":[{"tests":[{"results":[{"status":"failed","stdout":[{"text":"`,
			piece: output, tail: `"}]}]}]}]}]}`,
		},
		"Jest's coverage": {
			head:  `{"numTotalTests":1,"testResults":[{"assertionResults":[{"status":"failed"}]}],"coverageMap":{`,
			piece: `"src/cart.js":{"s":[1,0,3],"path":"src/cart.js"},`, tail: `"":0}}`,
		},
		"a line of go test": {
			head:  `{"Action":"output","Package":"shop","Test":"TestAdds","Output":"`,
			piece: output, tail: `"}` + "\n" + `{"Action":"fail","Package":"shop","Test":"TestAdds"}`,
		},
		"a line of TAP": {head: "1..1\nnot ok 1\n# ", piece: output, tail: "\n"},
	} {
		text.count = size / len(text.piece)
		reports, held, err := text.read()
		if err != nil || len(reports[0].Results) != 1 || !reports[0].Results[0].Outcome.Failing() {
			t.Fatalf("%s: %d reports, %v", name, len(reports), err)
		}
		if held > size/5 {
			t.Errorf("%s: held %d MB of %d MB", name, held>>20, size>>20)
		}
	}
}
