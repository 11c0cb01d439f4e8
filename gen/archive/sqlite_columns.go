package archive

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive/jsonscan"
)

// sqlRow is a row of a query: Zen's fields, and what other tools record of a run.
type sqlRow struct {
	zenRow
	stream, tool, message string
	dirty                 flag
	exitCode, planned     number
	recipe                model.Recipe
	verdict               model.Verdict
	counts, details       model.Completeness
	links                 []model.Link
	ignored               []string // columns
	scanner               jsonscan.Scanner
}

type sqlColumn struct {
	name string
	set  func(text string) error
}

// columns are the names that a query may give its columns, each bound to its field.
func (row *sqlRow) columns() []sqlColumn {
	return []sqlColumn{
		textColumn("run_id", &row.ID),
		timeColumn("started_at", &row.Started),
		timeColumn("ended_at", &row.Ended),
		textColumn("run_name", &row.Name),
		textColumn("project_name", &row.ProjectName),
		textColumn("stream", &row.stream),
		{"run_status", row.setVerdict},
		numberColumn("exit_code", &row.exitCode),
		numberColumn("run_duration_ms", &row.zenRun.Duration),
		numberColumn("run_workers", &row.Workers),
		numberColumn("run_planned", &row.planned),

		numberColumn("run_total", &row.Total),
		numberColumn("run_passed", &row.Passed),
		numberColumn("run_failed", &row.Failed),
		numberColumn("run_skipped", &row.Skipped),
		numberColumn("run_timed_out", &row.TimedOut),
		numberColumn("run_interrupted", &row.Interrupted),
		numberColumn("run_flaky", &row.Flaky),
		stateColumn("counts_state", &row.counts),
		stateColumn("details_state", &row.details),

		textColumn("command", &row.recipe.Command),
		textColumn("script", &row.recipe.Script),
		textColumn("mode", &row.recipe.Mode),
		textColumn("options", &row.recipe.Options),
		textColumn("tool", &row.tool),
		textColumn("tool_version", &row.Version),
		textColumn("playwright_version", &row.Version),

		textColumn("git_commit", &row.Commit),
		textColumn("git_commit_full", &row.FullCommit),
		textColumn("git_branch", &row.Branch),
		flagColumn("git_dirty", &row.dirty),
		textColumn("git_message", &row.message),

		numberColumn("step_assertions", &row.Assertions),
		numberColumn("step_actions", &row.Actions),
		numberColumn("step_network", &row.Network),
		numberColumn("step_hooks", &row.Hooks),
		numberColumn("step_waits", &row.Waits),
		numberColumn("step_others", &row.Others),

		textColumn("title", &row.Title),
		textColumn("status", &row.Status),
		textColumn("file", &row.File),
		textColumn("suite", &row.Suite),
		textColumn("project", &row.Project),
		numberColumn("duration_ms", &row.zenCase.Duration),
		numberColumn("attempts", &row.Attempts),
		flagColumn("passed_on_retry", &row.PassedOnRetry),
		textColumn("error_message", &row.Message),
		textColumn("error_stack", &row.Stack),
		textColumn("error_file", &row.ErrorFile),
		numberColumn("error_line", &row.ErrorLine),
		{"tags", row.setTags},
	}
}

const linkPrefix = "link_"

func columnNames() string {
	var names []string
	for _, column := range new(sqlRow).columns() {
		names = append(names, column.name)
	}
	return strings.Join(append(names, linkPrefix+"NAME"), ", ")
}

func textColumn[T ~string](name string, field *T) sqlColumn {
	return sqlColumn{name, func(text string) error { *field = T(text); return nil }}
}

func flagColumn(name string, field *flag) sqlColumn {
	return sqlColumn{name, func(text string) error { *field = flagOf(text); return nil }}
}

func numberColumn(name string, field *number) sqlColumn {
	return sqlColumn{name, func(text string) (err error) { *field, err = numberOf(text); return err }}
}

func timeColumn(name string, field *moment) sqlColumn {
	return sqlColumn{name, func(text string) error {
		*field = parseTime(text)
		if field.unread != "" {
			return fmt.Errorf("%.40q is neither a time like 2024-01-31T09:30:00Z nor a Unix time", text)
		}
		return nil
	}}
}

func stateColumn(name string, field *model.Completeness) sqlColumn {
	return sqlColumn{name, func(text string) error {
		*field = model.Completeness(strings.ToLower(text))
		if !slices.Contains([]model.Completeness{"", model.Complete, model.Partial, model.Unavailable}, *field) {
			return fmt.Errorf("%.40q is not one of complete, partial or unavailable", text)
		}
		return nil
	}}
}

func (row *sqlRow) setVerdict(text string) error {
	outcome, err := parseOutcome(text)
	switch {
	case text == "":
		row.verdict = ""
	case err != nil || outcome == model.Skipped:
		return fmt.Errorf("%.40q is not one of passed, failed or stopped", text)
	case outcome == model.Interrupted:
		row.verdict = model.VerdictStopped
	case outcome.Passing():
		row.verdict = model.VerdictPassed
	default:
		row.verdict = model.VerdictFailed
	}
	return nil
}

// setTags takes a JSON array, or names with commas between.
func (row *sqlRow) setTags(text string) error {
	row.Tags = nil
	if strings.HasPrefix(text, "[") {
		return decodeBytes(&row.scanner, []byte(text), &row.Tags)
	}
	if text != "" {
		row.Tags = strings.Split(text, ",")
	}
	return nil
}

// bind finds each column's field. A user's query is held to stricter rules than Zen's tables.
func (row *sqlRow) bind(names []string, strict bool) ([]sqlColumn, error) {
	known := row.columns()
	bound := make([]sqlColumn, len(names))
	for i, name := range names {
		at := slices.IndexFunc(known, func(c sqlColumn) bool { return strings.EqualFold(c.name, name) })
		isLink := len(name) > len(linkPrefix) && strings.EqualFold(name[:len(linkPrefix)], linkPrefix)
		switch {
		case at >= 0:
			bound[i] = known[at]
		case isLink:
			link := len(row.links)
			row.links = append(row.links, model.Link{Name: strings.ReplaceAll(name[len(linkPrefix):], "_", " ")})
			bound[i] = sqlColumn{name, func(text string) error { row.links[link].URL = text; return nil }}
		case strict:
			row.ignored = append(row.ignored, name)
		}
	}
	has := func(name string) bool {
		return slices.ContainsFunc(bound, func(c sqlColumn) bool { return c.name == name })
	}
	isComplete := has("started_at") && has("title") == has("status")
	if !has("run_id") || strict && !isComplete {
		return nil, errors.New("it needs the columns run_id and started_at, and for results both title and status; " +
			"name columns with AS, from: " + columnNames())
	}
	return bound, nil
}

func eachSQLRow(db *sql.DB, query string, strict bool, visit func(*sqlRow) error) error {
	rows, err := db.Query(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	row := &sqlRow{}
	columns, err := row.bind(names, strict)
	if err != nil {
		return err
	}
	values := make([]sql.RawBytes, len(names))
	previous := make([][]byte, len(names))
	targets := make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	for n := 1; rows.Next(); n++ {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range values {
			if columns[i].set == nil || bytes.Equal(value, previous[i]) { // a run's columns repeat on each of its rows
				continue
			}
			previous[i] = append(previous[i][:0], value...)
			if err := columns[i].set(string(value)); err != nil {
				return fmt.Errorf("row %d, column %s: %w", n, names[i], err)
			}
		}
		if err := visit(row); err != nil {
			return fmt.Errorf("row %d: %w", n, err)
		}
	}
	return rows.Err()
}

func (row *sqlRow) report() *Report {
	r := row.zenRun.report()
	r.Stream = cmp.Or(row.stream, r.Stream)
	r.Dirty = row.dirty.dirty()
	r.Message = row.message
	if len(row.ignored) > 0 {
		r.note("ignored the query's columns " + strings.Join(row.ignored, ", ") + ", whose names mean nothing here")
	}
	job := r.Job()
	job.Tool = strings.ToLower(row.tool)
	job.Recipe = row.recipe
	job.Links = slices.DeleteFunc(slices.Clone(row.links), func(link model.Link) bool { return link.URL == "" })
	job.Verdict = row.verdict
	job.CountsState = row.counts
	job.DetailsState = row.details
	if row.exitCode.known {
		job.ExitCode = new(int(row.exitCode.value))
	}
	if row.planned.count() >= 0 {
		job.Planned = new(row.planned.count())
	}
	return r
}
