package history

import (
	"cmp"
	"encoding/json"
	"github.com/testlore/testlore/app/model"
	"slices"
	"strings"
)

// DetailRow is the stored text of one attempt.
type DetailRow struct {
	Test, Run int32
	Nth       int32 // among the entry's results in the run, from 0
	Attempt   int32 // from 1 for an earlier attempt; Unknown for the last

	// These three are set for earlier attempts only.
	Outcome    string
	DurationMs int32
	JobAttempt int

	Message   string
	Stack     string // without its copy of the message
	MessageAt int32  // where in Stack the message belongs, or Unknown
	File      string
	Line      int
	PageJSON  string
}

// AppendDetail adds the rows that store the detail of a result.
func AppendDetail(rows []DetailRow, test, run, nth int32, d *model.Detail) []DetailRow {
	blank := DetailRow{Test: test, Run: run, Nth: nth, Attempt: model.Unknown, DurationMs: model.Unknown, JobAttempt: model.Unknown, Line: model.Unknown}
	for i, attempt := range d.Earlier {
		row := blank
		row.Attempt, row.Outcome, row.DurationMs = int32(i+1), attempt.Outcome.String(), max(attempt.DurationMs, model.Unknown)
		if attempt.JobAttempt > 0 {
			row.JobAttempt = attempt.JobAttempt
		}
		row.setText(attempt.Message, attempt.Stack)
		rows = append(rows, row)
	}
	if d.Message == "" && d.Stack == "" && d.File == "" && d.Page == nil {
		return rows
	}
	row := blank
	row.setText(d.Message, d.Stack)
	row.File = d.File
	if d.Line > 0 {
		row.Line = d.Line
	}
	if d.Page != nil {
		page, _ := json.Marshal(d.Page) // plain data cannot fail
		row.PageJSON = string(page)
	}
	return append(rows, row)
}

// setText cuts the message out of the stack. What is left is mostly the same
// from one failure to the next, and compresses to nothing.
func (r *DetailRow) setText(message, stack string) {
	message, stack = strings.ToValidUTF8(message, "\uFFFD"), strings.ToValidUTF8(stack, "\uFFFD")
	r.Message, r.Stack, r.MessageAt = message, stack, model.Unknown
	if before, after, found := strings.Cut(stack, message); found && message != "" {
		r.Stack, r.MessageAt = before+after, int32(len(before))
	}
}

// WholeStack puts the message back into the stack.
func (r *DetailRow) WholeStack() string {
	if r.MessageAt < 0 || int(r.MessageAt) > len(r.Stack) {
		return r.Stack
	}
	return r.Stack[:r.MessageAt] + r.Message + r.Stack[r.MessageAt:]
}

// cutDetails finds the rows of one result, and those after them, in sorted rows.
func cutDetails(rows []DetailRow, test, run, nth int32) (found, rest []DetailRow) {
	order := func(i int) int {
		row := &rows[i]
		return cmp.Or(cmp.Compare(row.Test, test), cmp.Compare(row.Run, run), cmp.Compare(row.Nth, nth))
	}
	from := 0
	for from < len(rows) && order(from) < 0 {
		from++
	}
	to := from
	for to < len(rows) && order(to) == 0 {
		to++
	}
	return rows[from:to:to], rows[to:]
}

// detailOf joins the rows of one result. It gives nil for none.
func detailOf(rows []DetailRow) *model.Detail {
	if len(rows) == 0 {
		return nil
	}
	d := new(model.Detail)
	for i := range rows {
		row := &rows[i]
		if row.Attempt != model.Unknown {
			attempt := model.Attempt{DurationMs: row.DurationMs, Message: row.Message, Stack: row.WholeStack(), JobAttempt: max(row.JobAttempt, 0)}
			attempt.Outcome = model.Outcome(max(slices.Index(model.OutcomeNames[:], row.Outcome), 0))
			d.Earlier = append(d.Earlier, attempt)
			continue
		}
		d.Message, d.Stack, d.File, d.Line = row.Message, row.WholeStack(), row.File, max(row.Line, 0)
		parseStored(row.PageJSON, &d.Page)
	}
	return d
}
