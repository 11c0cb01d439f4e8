package detect_test

import (
	"testing"

	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/gen/sample"
)

func BenchmarkTriage(b *testing.B) {
	s := simulate(sample.Shape{Runs: 200, Tests: 5000, Seed: 1})
	analysis := analyze(s.timeline)
	b.Run("flaky and broken", func(b *testing.B) {
		for b.Loop() {
			analysis := analyze(s.timeline)
			must(analysis.Flaky(s.trial.read))
			must(analysis.Breakages(sample.MainBranch, s.trial.read))
		}
	})
	b.Run("slower", func(b *testing.B) {
		for b.Loop() {
			analysis.Slower(sample.MainBranch)
		}
	})
	results := make([]detect.Result, s.timeline.Tests())
	for test := range results {
		results[test] = detect.Result{Test: test, Failure: detect.Failure{Signatures: []string{""}, Attempts: 1}}
	}
	b.Run("5000 labels", func(b *testing.B) {
		for b.Loop() {
			must(analysis.Labels(len(s.timeline.Runs)-1, results, s.trial.read))
		}
	})
}

func BenchmarkSignature(b *testing.B) {
	const message = "Error: request 3f9a1c07be21 to http://127.0.0.1:41873/api/cart failed after 5000ms\n" +
		"    at src/cart/client.ts:41:7"
	b.SetBytes(int64(len(message)))
	for b.Loop() {
		detect.Signature(message)
	}
}
