package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
	"github.com/testlore/testlore/gen/sample"
)

// writer puts a run into a folder in one format.
type writer struct {
	format string
	write  func(dir string, record *model.Record) error
}

func writers() []writer {
	appender := func(name string, appendRun func([]byte, *model.Record) []byte) func(string, *model.Record) error {
		return func(dir string, record *model.Record) error {
			return os.WriteFile(filepath.Join(dir, name), appendRun(nil, record), 0o644)
		}
	}
	all := []writer{
		{"Zen JSONL", appender("run.jsonl", sample.AppendZen)},
		{"JUnit XML", appender("junit.xml", sample.AppendJUnit)},
		{"Allure history", appender("history.jsonl", sample.AppendAllureHistory)},
		{"Allure results", sample.WriteAllureResults},
		{"FitNesse", sample.WriteFitNesse},
		{"checkmate", appender("runs.jsonl", sample.AppendCheckmate)},
	}
	for _, report := range sample.Reports {
		all = append(all, writer{report.Name, func(dir string, record *model.Record) error {
			data, err := report.Render(record)
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(dir, "report"+report.Extension), data, 0o644)
		}})
	}
	return all
}

// readers times the readers alone, in this process, from files to reports.
func (b *bench) readers(size) error {
	small := size{"5,000 tests", 1, 5000}
	large := size{"100,000 tests", 1, 100_000}
	for _, w := range writers() {
		smallSpeed, err := b.readingSpeed(w, small)
		if err != nil {
			b.fail("Read "+w.format, small, err)
			continue
		}
		b.print(row{work: "Read " + w.format, size: small, value: smallSpeed, unit: perSecond, atLeast: 100})
		largeSpeed, err := b.readingSpeed(w, large)
		if err != nil {
			b.fail("Read "+w.format, large, err)
			continue
		}
		b.print(
			row{
				work:   "Read " + w.format + ", time per byte against " + small.name,
				size:   large,
				value:  smallSpeed / largeSpeed,
				unit:   times,
				atMost: 1.5,
			},
		)
	}
	return nil
}

// readingSpeed has every core read the same run, and gives MB/s.
func (b *bench) readingSpeed(w writer, s size) (float64, error) {
	const resultsPerCore = 100_000
	dir := b.scratch("input")
	if err := emptyFolder(dir); err != nil {
		return 0, err
	}
	record := sample.Shape{Runs: 50, Tests: s.tests, Seed: 1}.Plan().Record(49)
	if err := w.write(dir, record); err != nil {
		return 0, err
	}
	inputs, err := listFiles(dir)
	if err != nil {
		return 0, err
	}
	cores, rounds := runtime.GOMAXPROCS(0), resultsPerCore/s.tests
	paths := slices.Sorted(maps.Keys(inputs))
	used, err := repeat(b.repeats, func() (usage, error) {
		var group errgroup.Group
		start := time.Now()
		group.SetLimit(cores)
		for range cores * rounds {
			group.Go(func() error { return readAll(paths, len(record.Results)) })
		}
		err := group.Wait()
		return usage{Ms: millisecondsSince(start)}, err
	})
	return inputs.bytesSince(nil) * float64(cores*rounds) / 1e3 / used.Ms, err
}

// readAll uses a new reader, which has seen none of the tests.
func readAll(paths []string, wantResults int) error {
	var reader archive.Reader
	results := 0
	for _, path := range paths {
		file := archive.File{Name: filepath.ToSlash(path), Open: func() (io.ReadCloser, error) { return os.Open(path) }}
		if _, err := reader.Read(file, func(report *archive.Report) error {
			results += max(len(report.Results), 1) // checkmate keeps only counts
			return nil
		}); err != nil {
			return err
		}
	}
	if results != wantResults {
		return fmt.Errorf("read %d results of %d", results, wantResults)
	}
	return nil
}
