package archive

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/testlore/testlore/gen/redact"
)

// SQLiteName is the name of the format that Reader.Query reads.
const SQLiteName = "sqlite"

var sqliteFormat = Format{
	Name:   SQLiteName,
	claims: func(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) },
	stream: readSQLite,
}

// readSQLite works on a copy: even a read-only connection writes files beside a database in WAL mode.
func readSQLite(in *input, emit func(*Report) error) error {
	folder, err := os.MkdirTemp("", "testlore-sqlite-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	file := filepath.Join(folder, "copy.db")
	if err := cmp.Or(copyTo(file, in), in.copyLog(file+"-wal")); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", file+"?_pragma=query_only(1)")
	if err != nil {
		return err
	}
	defer db.Close()
	tables, err := listTables(db)
	if err != nil {
		return fmt.Errorf("the database is damaged: %w", err)
	}
	runs := newRunRows(in, emit)
	has := func(name string) bool {
		return slices.ContainsFunc(tables, func(t sqlTable) bool { return t.name == name })
	}
	switch {
	case in.reader.Query != "":
		err = readQuery(db, in.reader.Query, runs)
	case has("history_runs") && has("history_test_cases"):
		err = readZenTables(db, runs)
	default:
		return needsQuery(tables)
	}
	// Which runs a failed query left incomplete cannot be told, so none of the open ones is kept.
	if err != nil {
		return err
	}
	return runs.finishAll()
}

func copyTo(file string, from io.Reader) error {
	to, err := os.Create(file)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

func (in *input) copyLog(file string) error {
	if in.OpenLog == nil {
		return nil
	}
	log, err := in.OpenLog()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("its write-ahead log: %s", err.Error())
	}
	defer log.Close()
	return copyTo(file, log)
}

type sqlTable struct{ name, columns string }

func listTables(db *sql.DB) ([]sqlTable, error) {
	rows, err := db.Query(`SELECT t.name, group_concat(c.name, ', ') FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND t.sql NOT LIKE 'CREATE VIRTUAL%' GROUP BY t.name`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var tables []sqlTable
	for rows.Next() {
		var table sqlTable
		if err := rows.Scan(&table.name, &table.columns); err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, rows.Err()
}

func needsQuery(tables []sqlTable) error {
	var list strings.Builder
	for _, table := range tables {
		fmt.Fprintf(&list, "  %s (%s)\n", redact.Plain(table.name), redact.Plain(table.columns))
	}
	return fmt.Errorf(`%w that can be found without a query. Its tables are:
%sWrite one that gives a row for each result, and pass it with --query FILE.sql. For example:
  SELECT r.id AS run_id, r.start AS started_at, t.name AS title, t.outcome AS status, t.ms AS duration_ms
  FROM runs r LEFT JOIN tests t ON t.run = r.id
The columns it may have: %s`, ErrNotResults, cmp.Or(list.String(), "  (none)\n"), columnNames())
}

func readQuery(db *sql.DB, query string, runs *runRows) error {
	err := eachSQLRow(db, query, true, func(row *sqlRow) error {
		if err := runs.switchTo(&row.zenRun, row.report); err != nil {
			return err
		}
		return runs.addCase(&row.zenCase)
	})
	if err == nil || halts(err) {
		return err
	}
	return fmt.Errorf("--query: %w", err)
}

func readZenTables(db *sql.DB, runs *runRows) error {
	var order []*zenRun
	byID := map[scalar]*zenRun{}
	err := eachSQLRow(db, "SELECT * FROM history_runs ORDER BY started_at", false, func(row *sqlRow) error {
		run := row.zenRun
		order, byID[run.ID] = append(order, &run), &run
		return nil
	})
	if err != nil {
		return fmt.Errorf("history_runs: %w", err)
	}
	started := map[*zenRun]bool{}
	err = eachSQLRow(db, "SELECT * FROM history_test_cases", false, func(row *sqlRow) error {
		run := byID[row.ID]
		if run == nil { // Zen's own view leaves these out too
			return nil
		}
		started[run] = true
		if err := runs.switchTo(run, run.report); err != nil {
			return err
		}
		return runs.addCase(&row.zenCase)
	})
	for _, run := range order {
		if err == nil && !started[run] {
			err = runs.switchTo(run, run.report)
		}
	}
	return err
}
