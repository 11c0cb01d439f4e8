package ingest_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/sample"
)

func benchmarkImport(b *testing.B, dir, path string, size int) {
	b.SetBytes(int64(size))
	for b.Loop() {
		im, err := ingest.Open([]string{path}, ingest.Options{Dir: dir, Environ: os.Environ()})
		if err != nil {
			b.Fatal(err)
		}
		for _, err := range im.Records() {
			if err != nil {
				b.Fatal(err)
			}
		}
		if err := im.Close(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkOneJUnitRunInACheckout(b *testing.B) {
	report := sample.AppendJUnit(nil, sample.Shape{Runs: 1, Tests: 5000, Seed: 1, End: time.Now()}.Plan().Record(0))
	dir, _ := checkout(b, files{"junit.xml": string(report)})
	benchmarkImport(b, dir, "junit.xml", len(report))
}

func BenchmarkMillionZenRows(b *testing.B) {
	dir, size := b.TempDir(), 0
	for record := range (sample.Shape{Runs: 200, Tests: 5000, Seed: 1}).Records() {
		rows := sample.AppendZen(nil, record)
		size += len(rows)
		files{fmt.Sprint(record.Jobs[0].StartedAt, ".jsonl"): string(rows)}.writeTo(b, dir)
	}
	benchmarkImport(b, dir, ".", size)
}

func BenchmarkFolder(b *testing.B) {
	record := sample.Shape{Runs: 1, Tests: 10_000, Seed: 1}.Plan().Record(0)
	for name, write := range map[string]func(string, *model.Record) error{"allure": sample.WriteAllureResults, "fitnesse": sample.WriteFitNesse} {
		b.Run(name, func(b *testing.B) {
			dir, size := b.TempDir(), 0
			if err := write(dir, record); err != nil {
				b.Fatal(err)
			}
			err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
				if err == nil && !info.IsDir() {
					size += int(info.Size())
				}
				return err
			})
			if err != nil {
				b.Fatal(err)
			}
			benchmarkImport(b, dir, ".", size)
		})
	}
}

func BenchmarkLargeRun(b *testing.B) {
	record := sample.Shape{Runs: 1, Tests: 50_000, Seed: 1}.Plan().Record(0)
	for _, format := range sample.Reports {
		b.Run(format.Name, func(b *testing.B) {
			report, err := format.Render(record)
			if err != nil {
				b.Fatal(err)
			}
			benchmarkImport(b, files{"report": string(report)}.write(b), "report", len(report))
		})
	}
}
