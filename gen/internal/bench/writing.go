package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/sample"
)

// importing reads a whole history of Zen files, or its first batch, into an empty site.
func (b *bench) importing(s size) error {
	runs := min(s.runs, max(1, batchResults/s.tests))
	tries := b.repeats
	if runs*s.tests > batchResults/2 {
		tries = 1
	}
	if err := writeZen(b.scratch("zen"), s.plan().Record, 0, runs); err != nil {
		return err
	}
	ours, err := repeat(tries, func() (usage, error) {
		if err := os.RemoveAll(b.scratch("site")); err != nil {
			return usage{}, err
		}
		return b.testlore("site", "add", "zen")
	})
	if err != nil {
		return err
	}
	results, err := b.storedResults(b.scratch("site"), runs)
	if err != nil {
		return err
	}
	const query = "COPY (FROM read_ndjson('zen/*.jsonl')) TO 'zen.parquet' (FORMAT parquet, COMPRESSION zstd)"
	duck, err := b.duckDB(tries, query)
	if err != nil {
		return err
	}
	work := fmt.Sprintf("Import %d Zen rows", results)
	if tries == 1 {
		work += " (one try)"
	}
	b.print(row{
		work: work, size: s, value: ours.Ms, unit: ms, peer: "DuckDB", peerValue: duck.Ms, ahead: s.target(2, "M"),
	})
	b.print(
		row{
			work:      "Import, peak memory",
			size:      s,
			value:     ours.PeakMB,
			unit:      megabytes,
			peer:      "DuckDB",
			peerValue: duck.PeakMB,
			atMost:    s.target(300, "M", "L"),
		},
	)
	return b.importingReports(s)
}

func (b *bench) storage(s size) error {
	site, err := b.site(s)
	if err != nil {
		return err
	}
	results, err := b.storedResults(site, s.runs)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(filepath.Join(site, history.ManifestName))
	if err != nil {
		return err
	}
	manifest, err := history.ParseManifest(data)
	if err != nil {
		return err
	}
	all, err := listFiles(site)
	if err != nil {
		return err
	}
	b.print(row{
		work: fmt.Sprintf("Live Parquet, %d files", len(manifest.Files())), size: s,
		value: float64(manifest.Bytes()) / float64(results), unit: perResult, atMost: s.target(1.5, "M", "L"),
	})
	whole := fmt.Sprintf("Whole site, %d files", len(all))
	b.print(row{work: whole, size: s, value: all.bytesSince(nil) / 1e6, unit: megabytes})
	return nil
}

// adding adds the runs that follow a history one by one, as CI would.
func (b *bench) adding(s size) error {
	site, err := b.siteCopy(s)
	if err != nil {
		return err
	}
	before, err := listFiles(site)
	if err != nil {
		return err
	}
	plan := s.plan()
	var elapsed []float64
	var meanMs, meanKB, peakMB float64
	for i := range b.adds {
		used, err := b.addJUnit(site, plan.Record(s.runs+i))
		if err != nil {
			return err
		}
		after, err := listFiles(site)
		if err != nil {
			return err
		}
		elapsed = append(elapsed, used.Ms)
		peakMB = max(peakMB, used.PeakMB)
		meanMs += used.Ms / float64(b.adds)
		meanKB += after.bytesSince(before) / 1e3 / float64(b.adds)
		before = after
	}
	if err := b.checkAdded(site, s); err != nil {
		return err
	}

	var allure usage
	if b.peers && b.allureSize(s) == s {
		if _, allure, err = b.allureReport(s); err != nil {
			return err
		}
	}
	mean := fmt.Sprintf("Add, mean of %d with merges", b.adds)
	b.print(row{
		work: fmt.Sprintf("Add one JUnit run, median of %d", b.adds), size: s, value: median(elapsed), unit: ms,
		peer: "Allure, one try", peerValue: allure.Ms, ahead: s.target(200, "M"),
	})
	b.print(row{work: mean, size: s, value: meanMs, unit: ms})
	b.compare(mean, meanMs, "M", s, s.target(1.5, "L"))
	b.print(row{work: "Add, slowest", size: s, value: slices.Max(elapsed), unit: ms})
	b.print(
		row{
			work:      "Add, highest peak memory",
			size:      s,
			value:     peakMB,
			unit:      megabytes,
			peer:      "Allure",
			peerValue: allure.PeakMB,
			atMost:    s.target(100, "M"),
		},
	)
	b.print(row{work: "Add, mean written", size: s, value: meanKB, unit: kilobytes, atMost: s.target(300, "L")})
	return nil
}

func (b *bench) addJUnit(site string, record *model.Record) (usage, error) {
	if err := os.WriteFile(b.scratch("junit.xml"), sample.AppendJUnit(nil, record), 0o644); err != nil {
		return usage{}, err
	}
	return b.testlore(site, "add", "junit.xml", "--run-id", record.Key, "--stream", record.Stream,
		"--branch", record.Branch, "--commit", record.Commit)
}

// checkAdded makes sure that the JUnit runs continued the tests of the Zen history.
func (b *bench) checkAdded(site string, s size) error {
	if _, err := b.storedResults(site, s.runs+b.adds); err != nil {
		return err
	}
	tests, err := b.list(site, "tests")
	if err == nil && len(tests) > s.tests {
		err = fmt.Errorf("the added runs did not join the history: it has %d tests, not %d", len(tests), s.tests)
	}
	return err
}
