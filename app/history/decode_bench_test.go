package history

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/testlore/testlore/app/model"
)

// BenchmarkDecode is worth running as WASM too: GOOS=js GOARCH=wasm, with $(go env GOROOT)/lib/wasm on PATH.
func BenchmarkDecode(b *testing.B) {
	const tests, runs = 625, 256
	dice := rand.New(rand.NewPCG(1, 1))
	block := &Block{Start: []int32{0}, Attempts: make([]uint8, tests*runs), Job: make([]uint16, tests*runs)}
	for test := range int32(tests) {
		median := 150 * math.Exp(dice.NormFloat64())
		for run := range uint16(runs) {
			block.Run, block.Outcome = append(block.Run, run), append(block.Outcome, model.Failed*model.Outcome(dice.IntN(100)/99))
			block.Duration = append(block.Duration, int32(median*math.Exp(0.15*dice.NormFloat64())))
		}
		block.Tests, block.Start = append(block.Tests, test), append(block.Start, int32(len(block.Run)))
	}
	outcomes, outcomesErr := block.EncodeOutcomes(0, tests)
	durations, durationsErr := block.EncodeDurations(0, tests)
	if outcomesErr != nil || durationsErr != nil {
		b.Fatal(outcomesErr, durationsErr)
	}
	measure := func(name string, data []byte, decode func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := decode(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tests*runs), "ns/result")
			b.ReportMetric(float64(len(data))/(tests*runs), "bytes/result")
		})
	}
	measure("outcomes", outcomes, func() error {
		_, err := decodeOutcomes(outcomes, &Segment{LastRun: runs}, &Slice{LastTest: tests})
		return err
	})
	measure("durations", durations, func() error { _, err := decodeDurations(durations); return err })
}
