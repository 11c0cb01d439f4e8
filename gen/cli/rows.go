package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/table"
)

// rows applies the flags to a table, and counts what the limit left out.
func (r *reading) rows(t *table.Table) (rows []int32, more int, err error) {
	if err := checkArrangement(t, r.arrangement); err != nil {
		return nil, 0, err
	}
	rows = t.Arrange(r.arrangement)
	limit := r.rowLimit()
	if limit > 0 && len(rows) > limit {
		return rows[:limit], len(rows) - limit, nil
	}
	return rows, 0, nil
}

func checkArrangement(t *table.Table, a table.Arrangement) error {
	if a.Sort != "" && t.Column(strings.TrimPrefix(a.Sort, "-")) == nil {
		var keys []string
		for _, column := range t.On(table.InData) {
			keys = append(keys, column.Key)
		}
		return fmt.Errorf("cannot sort by %q; choose one of %s", a.Sort, strings.Join(keys, ", "))
	}
	switch {
	case a.Status == "" || slices.Contains(t.Statuses, a.Status):
		return nil
	case t.Statuses == nil:
		return errors.New("this list has no statuses; leave --status out")
	}
	return fmt.Errorf("there is no status %q here; choose one of %s", a.Status, strings.Join(t.Statuses, ", "))
}

// rowLimit is zero for all rows.
func (r *reading) rowLimit() int {
	const markdownRows, screenful = 100, 25
	switch {
	case r.limit >= 0:
		return r.limit
	case r.format == asMarkdown:
		return markdownRows
	case r.format == asTable && terminalWidth(r.Stdout) > 0:
		return screenful
	}
	return 0
}

// printList prints a table as the command's whole output.
func (r *reading) printList(t *table.Table) error {
	if r.format == asJSON {
		list, err := r.jsonList(t)
		if err != nil {
			return err
		}
		return r.printJSON(list)
	}
	return r.printTable(t)
}

// printTable prints a table in any format but JSON.
func (r *reading) printTable(t *table.Table) error {
	rows, more, err := r.rows(t)
	switch {
	case err != nil:
		return err
	case r.format == asCSV:
		return t.WriteCSV(r.out, rows, r.filter.Zone)
	case len(rows) == 0:
		r.note("No %ss.", t.Noun)
		return nil
	case r.format == asMarkdown:
		r.writeMarkdownTable(t, rows)
	default:
		r.writeTerminalTable(t, rows)
	}
	if more > 0 && r.limit < 0 {
		r.note("… and %s more; -n 0 shows all.", table.FormatCount(more))
	}
	return nil
}
