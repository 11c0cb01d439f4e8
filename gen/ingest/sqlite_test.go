package ingest_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/ingest"
)

// liveDatabase stays open, so all its rows are still in the write-ahead log.
func liveDatabase(t *testing.T, file, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", file+"?_pragma=journal_mode(wal)")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	if _, err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
}

func TestZenDatabase(t *testing.T) {
	dir := t.TempDir()
	liveDatabase(t, filepath.Join(dir, "history.db"), `
		CREATE TABLE history_runs (run_id, project_name, started_at, run_total, git_branch, git_commit, git_commit_full, os_name);
		CREATE TABLE history_test_cases (id INTEGER PRIMARY KEY, run_id, file, suite, title, project, status, duration_ms, attempts, passed_on_retry, tags);
		INSERT INTO history_runs VALUES ('a', 'Shop', '2024-03-01T10:00:00.000Z', 1, 'main', 'abc', 'abcdef', 'linux'), ('b', 'Shop', '2024-03-02T10:00:00.000Z', 0, NULL, NULL, NULL, NULL);
		INSERT INTO history_test_cases VALUES (1, 'a', '/tests/a.spec.ts', 'a.spec.ts', 'opens', 'chromium', 'passed', 7, 2, 1, '["smoke","chromium"]')`)
	before, _ := os.ReadDir(dir)
	records := importAll(t, ingest.Options{Dir: dir}, ".")
	equal(t, describe(records...), []string{"chromium|tests/a.spec.ts||opens flaky 7"})
	equal(t, records[0].Label, model.Label{Key: "a", Stream: "Shop", Git: model.Git{Commit: "abcdef", Branch: "main"}})
	equal(t, records[0].Results[0].Test.Tags, []string{"smoke"})
	equal(t, countsOf(records[1]), model.Counts{})
	after, _ := os.ReadDir(dir)
	equal(t, len(after), len(before))
}

func TestQuery(t *testing.T) {
	dir := files{
		"good.sql": "\ufeff-- runs and their tests\n" + `SELECT r.id AS run_id, began AS started_at, outcome AS run_status, code AS exit_code, 'e2e' AS script, options,
			detail AS details_state, report AS link_report, name AS title, result AS status, ms AS duration_ms FROM runs r LEFT JOIN cases ON run = r.id ORDER BY r.id, name DESC;`,
		"unnamed.sql": "SELECT * FROM runs",
		"typo.sql":    "SELECT nothing_here FROM runs",
		"time.sql":    "SELECT id AS run_id, outcome AS started_at FROM runs",
		"write.sql":   "DELETE FROM runs RETURNING id AS run_id, began AS started_at",
	}.write(t)
	liveDatabase(t, filepath.Join(dir, "other.db"), `
		CREATE TABLE runs (id, began, outcome, code, options, detail, report);
		CREATE TABLE cases (run, name, result, ms);
		INSERT INTO runs VALUES (1, 1709287200000, 'failed', 1, '--token abc123def', 'complete', 'reports/1/index.html'), (2, 1709297200, 'stopped', NULL, NULL, 'unavailable', 'javascript:x');
		INSERT INTO cases VALUES (1, 'opens', 'PASSED', 4.6), (1, 'closes', 'skipped', NULL)`)
	for _, path := range []string{"other.db", "."} {
		wantRefusal(t, ingest.Options{Dir: dir}, path, "cases (run, name, result, ms)", "--query", "AS run_id")
	}

	records := importAll(t, ingest.Options{Dir: dir, Query: "good.sql"}, "other.db")
	equal(t, describe(records...), []string{"|||opens passed 5", "|||closes skipped -1"})
	first, second := records[0].Jobs[0], records[1].Jobs[0]
	equal(t, []model.Verdict{first.Verdict, second.Verdict}, []model.Verdict{model.VerdictFailed, model.VerdictStopped})
	equal(t, []*int{first.ExitCode, second.ExitCode}, []*int{new(1), nil})
	equal(t, records[0].Jobs[0].Recipe, model.Recipe{Script: "e2e", Options: "--token ***"})
	equal(t, append(records[0].Jobs[0].Links, records[1].Jobs[0].Links...), []model.Link{{Name: "report", URL: "reports/1/index.html"}})
	equal(t, countsOf(records[1]), model.UnknownCounts())
	equal(t, second.StartedAt, 1709297200000)

	for query, cause := range map[string]string{"unnamed.sql": "needs the columns run_id", "typo.sql": "nothing_here", "time.sql": "row 1, column started_at", "write.sql": "readonly"} {
		wantRefusal(t, ingest.Options{Dir: dir, Query: query}, "other.db", "--query", cause)
	}
}
