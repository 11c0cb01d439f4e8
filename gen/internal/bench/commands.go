package main

import (
	"os"
	"strings"

	"github.com/testlore/testlore/gen/sample"
)

// testsAggregate is what `testlore tests` computes, over `export --parquet`.
const testsAggregate = `
	SELECT test_id, any_value(title) AS title, any_value(suite) AS suite,
	any_value(file) AS file, any_value(project) AS project,
		count(DISTINCT run_id) AS runs, count(*) AS total,
		count_if(status = 'passed') AS passed, count_if(status = 'failed') AS failed,
		count_if(status = 'timed_out') AS timed_out, count_if(status = 'interrupted') AS interrupted,
		count_if(status = 'skipped') AS skipped, count_if(flaky) AS flaky, count_if(exception) AS errors,
		avg(duration_ms) FILTER (status <> 'skipped') AS avg_duration_ms
	FROM 'parquet/*/*.parquet' GROUP BY test_id ORDER BY total DESC`

func (b *bench) commands(s size) error {
	subjects, err := b.subjects(s)
	if err != nil {
		return err
	}
	if err := os.WriteFile(b.scratch("junit.xml"), sample.AppendJUnit(nil, s.plan().Record(s.runs)), 0o644); err != nil {
		return err
	}
	ids := strings.NewReplacer("OLDEST", subjects.oldest, "TEST", subjects.test.ID, "OTHER", subjects.otherTest.ID)
	measure := func(command string, atMost float64, tries int, site func() (string, error)) usage {
		used, err := repeat(tries, func() (usage, error) {
			dir, err := site()
			if err != nil {
				return usage{}, err
			}
			return b.testlore(dir, strings.Fields(ids.Replace(command))...)
		})
		work := "`" + command + "`"
		if tries == 1 {
			work += " (one try)"
		}
		if err != nil {
			b.fail(work, s, err)
		} else {
			work += ", peak " + megabytes.format(used.PeakMB)
			b.print(row{work: work, size: s, value: used.Ms, unit: ms, atMost: atMost})
		}
		return used
	}
	shared := func() (string, error) { return subjects.site, nil }

	for _, command := range []string{
		"runs", "runs --format csv", "files", "tests", "tests --format csv", "tests --branch main", "tests --search expired",
		"tests --from 2025-10-01 --to 2025-12-15", "show latest", "show OLDEST", "test TEST", "compare latest~1 latest",
		"compare OLDEST latest", "insights", "flaky", "flaky --from 2020-01-01", "broken", "slower", "errors", "check",
		"check junit.xml --stream tests",
	} {
		measure(command, s.target(300, "L"), b.repeats, shared)
	}
	tests := measure("tests --format json", s.target(300, "L"), b.repeats, shared)
	whole := []string{"verify", "export --html report.html", "export --ctrf report.json", "export --parquet parquet"}
	for _, command := range whole {
		measure(command, 0, 1, shared)
	}
	for _, command := range []string{"rm latest~1", "alias TEST OTHER", "prune --keep 10"} {
		measure(command, 0, 1, func() (string, error) { return b.siteCopy(s) })
	}
	measure("demo", 0, 1, func() (string, error) { return b.scratch("demo"), os.RemoveAll(b.scratch("demo")) })

	duck, err := b.duckDB(b.repeats, testsAggregate)
	if err == nil && tests.Ms > 0 {
		b.print(
			row{
				work:      "Totals per test, as JSON",
				size:      s,
				value:     tests.Ms,
				unit:      ms,
				peer:      "DuckDB",
				peerValue: duck.Ms,
				ahead:     s.target(2, "L"),
			},
		)
	}
	return err
}
