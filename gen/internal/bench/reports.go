package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/testlore/testlore/gen/sample"
)

// unnestings are DuckDB's queries for a row a result, with what testlore stores of it. They read the table "files".
var unnestings = map[string]string{
	"CTRF": `SELECT filename, unnest(results.tests, max_depth := 2) FROM files`,
	"Playwright JSON": `
		SELECT filename, file, title, test.projectName, test.status, test.results[-1].duration, test.results[-1].errors
		FROM (SELECT filename, spec.file, spec.title, unnest(spec.tests) AS test
			FROM (SELECT filename, unnest(suite.specs) AS spec
				FROM (SELECT filename, unnest(suites) AS suite FROM files)))`,
	"Jest JSON": `
		SELECT filename, name, test.ancestorTitles, test.title, test.status, test.duration, test.failureMessages
		FROM (SELECT filename, file.name, unnest(file.assertionResults) AS test
			FROM (SELECT filename, unnest(testResults) AS file FROM files))`,
	// This leaves out the output of failed tests, which would take a join.
	"go test -json": `
		SELECT filename, Package, Test, Action, Elapsed FROM files
		WHERE Action IN ('pass', 'fail', 'skip') AND Test IS NOT NULL`,
}

// importingReports reads a history that is kept as one JSON report a run.
func (b *bench) importingReports(s size) error {
	const mostResults = 1_000_000
	if s.runs*s.tests > mostResults {
		return nil
	}
	for _, report := range sample.Reports {
		if query, ok := unnestings[report.Name]; ok {
			if err := b.importReports(s, report, query); err != nil {
				return fmt.Errorf("%s: %w", report.Name, err)
			}
		}
	}
	return nil
}

func (b *bench) importReports(s size, report sample.Report, query string) error {
	paths, bytes, err := writeReports(b.scratch("reports"), s, report)
	if err != nil {
		return err
	}
	ours, err := repeat(b.repeats, func() (usage, error) {
		if err := os.RemoveAll(b.scratch("site")); err != nil {
			return usage{}, err
		}
		return b.testlore("site", slices.Concat([]string{"add", "--each"}, paths)...)
	})
	if err != nil {
		return err
	}
	if _, err := b.storedResults(b.scratch("site"), s.runs); err != nil {
		return err
	}
	const copyToParquet = `COPY (WITH files AS (FROM read_json('reports/*', filename = true)) %s)
		TO 'reports.parquet' (FORMAT parquet, COMPRESSION zstd)`
	duck, err := b.duckDB(b.repeats, fmt.Sprintf(copyToParquet, query))
	if err != nil {
		return err
	}
	work := fmt.Sprintf("Import %d %s reports, %d MB", s.runs, report.Name, bytes/1e6)
	b.print(row{
		work: work, size: s, value: ours.Ms, unit: ms, peer: "DuckDB", peerValue: duck.Ms, ahead: s.target(2, "M"),
	})
	b.print(row{
		work: "The same, CPU time", size: s, value: ours.CPUMs, unit: ms, peer: "DuckDB", peerValue: duck.CPUMs,
	})
	b.print(row{
		work: "The same, peak memory", size: s, value: ours.PeakMB, unit: megabytes,
		peer: "DuckDB", peerValue: duck.PeakMB, atMost: s.target(300, "M"),
	})
	return nil
}

func writeReports(dir string, s size, report sample.Report) (paths []string, bytes int, err error) {
	if err := emptyFolder(dir); err != nil {
		return nil, 0, err
	}
	plan := s.plan()
	for i := range s.runs {
		text, err := report.Render(plan.Record(i))
		if err != nil {
			return nil, 0, err
		}
		path := fmt.Sprintf("%s/%05d%s", dir, i, report.Extension)
		if err := os.WriteFile(path, text, 0o644); err != nil {
			return nil, 0, err
		}
		paths = append(paths, path)
		bytes += len(text)
	}
	return paths, bytes, nil
}
