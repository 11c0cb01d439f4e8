package triage

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// ErrorOf is a failure's error as its job read it, or else as it is stored.
func (c *Checked) ErrorOf(failure *Failure) string {
	return cmp.Or(c.errors.ByTest[failure.Entry.ID], failure.ErrorText())
}

// RepeatCommands give the commands that run the failures again.
func (c *Checked) RepeatCommands() []query.Command {
	results := make([]history.Stored, len(c.Failures))
	for i := range c.Failures {
		results[i] = c.Failures[i].Stored
	}
	commands := query.RepeatCommands(c.Run, results)
	return slices.DeleteFunc(commands, func(command query.Command) bool { return !command.FailuresOnly })
}

// FailuresTable lists the failures of some checks, with what the gate made of each.
func FailuresTable(checks ...*Checked) *table.Table {
	all := &Judged{}
	var excused []bool
	var checkOf []*Checked
	for _, c := range checks {
		all.Failures = append(all.Failures, c.Failures...)
		excused = append(excused, c.Excused...)
		checkOf = append(checkOf, slices.Repeat([]*Checked{c}, len(c.Failures))...)
	}
	failure := func(row int) *Failure { return &all.Failures[row] }
	result := func(row int) *history.Stored { return &failure(row).Stored }
	isExcused := func(row int) float64 { return table.BoolNumber(excused[row]) }
	firstCommit := func(row int) string { return cmp.Or(failure(row).FirstFailing, &model.Run{}).Commit }
	reason := func(row int) string { return failure(row).Reason }
	notes := func(row int) string { return NoteWords(failure(row).Notes) }
	repeat := func(row int) string { return query.RepeatOne(result(row)) }

	t := all.Table()
	t.Columns = slices.DeleteFunc(t.Columns, func(column table.Column) bool { return column.Role == table.RoleError })
	excusedColumn := table.NumberColumn("excused", "Excused", table.KindBool, isExcused).Trail()
	if !slices.Contains(excused, true) {
		excusedColumn.In = table.InData
	}
	t.Columns = append(t.Columns,
		query.JobColumn(result),
		excusedColumn,
		query.ErrorColumn(func(row int) string { return checkOf[row].ErrorOf(failure(row)) }),
		table.TextColumn("first_failing_commit", "First failing commit", firstCommit).Only(table.InData),
		table.TextColumn("reason", "Reason", reason).Only(table.InData).Trail(),
		table.TextColumn("notes", "Notes", notes).IfAny().Trail(),
		table.TextColumn("repeat", "Repeat", repeat).Only(table.InData),
	)
	return t
}
