package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history/column"
	"github.com/testlore/testlore/app/model"
)

// DetailRow is one stored attempt. A last attempt that is blank has no row.
type DetailRow struct {
	Test, Run int32
	Nth       int32 // among the entry's results in the run, from 0
	Attempt   int32 // from 1 for an earlier attempt; Unknown for the last

	// These three are set for earlier attempts only.
	Outcome       string
	DurationMs    int32
	SupersededJob int // an index into the run's jobs, or Unknown for the result's own job

	Message   string
	Stack     string // without its copy of the message
	MessageAt int32  // where in Stack the message belongs, or Unknown
	File      string
	Line      int

	EvidenceID string

	// The assertion counts are Unknown unless the attempt is a FitNesse page.
	Right, Wrong, Ignored, Exceptions int32
	TablesJSON                        string
}

// AppendDetails adds the rows that store the attempts of a result.
func AppendDetails(rows []DetailRow, test, run, nth int32, result *model.Result) []DetailRow {
	for i := range result.Attempts {
		attempt := &result.Attempts[i]
		row := DetailRow{Test: test, Run: run, Nth: nth}
		row.Attempt, row.DurationMs = model.Unknown, model.Unknown
		if i < len(result.Attempts)-1 {
			row.Attempt = int32(i + 1)
			row.Outcome = attempt.Outcome.String()
			row.DurationMs = max(attempt.DurationMs, model.Unknown)
		} else if attempt.Blank() {
			break
		}
		row.SupersededJob = attempt.SupersededJob - 1
		row.File = attempt.File
		row.Line = attempt.Line
		row.EvidenceID = attempt.EvidenceID
		row.setText(attempt.Message, attempt.Stack)
		row.SetPage(attempt.Page)
		rows = append(rows, row)
	}
	return rows
}

// SetPage stores a page, which may be nil.
func (r *DetailRow) SetPage(page *model.Page) {
	if page == nil {
		page = &model.Page{Right: model.Unknown, Wrong: model.Unknown, Ignored: model.Unknown, Exceptions: model.Unknown}
	}
	r.Right, r.Wrong = int32(page.Right), int32(page.Wrong)
	r.Ignored = int32(page.Ignored)
	r.Exceptions = int32(page.Exceptions)
	r.TablesJSON = listJSON(page.Tables)
}

func (r *DetailRow) pageCounts() *model.Page {
	if r.Right == model.Unknown {
		return nil
	}
	return &model.Page{Right: int(r.Right), Wrong: int(r.Wrong), Ignored: int(r.Ignored), Exceptions: int(r.Exceptions)}
}

// setText cuts the message out of the stack. What is left is mostly the same
// from one failure to the next, and compresses to nothing.
func (r *DetailRow) setText(message, stack string) {
	r.Message = strings.ToValidUTF8(message, "\uFFFD")
	r.Stack = strings.ToValidUTF8(stack, "\uFFFD")
	r.MessageAt = model.Unknown
	before, after, found := strings.Cut(r.Stack, r.Message)
	if found && r.Message != "" {
		r.Stack = before + after
		r.MessageAt = int32(len(before))
	}
}

// WholeStack puts the message back into the stack.
func (r *DetailRow) WholeStack() string {
	if r.MessageAt < 0 || int(r.MessageAt) > len(r.Stack) {
		return r.Stack
	}
	return r.Stack[:r.MessageAt] + r.Message + r.Stack[r.MessageAt:]
}

// decodeMessages reads a details file without the text that takes most room. It keeps the stacks that have no message.
func decodeMessages(data []byte) ([]DetailRow, error) {
	rows, err := DetailSchema().Without("stack", "page_tables").Decode(data)
	if err != nil || !slices.ContainsFunc(rows, func(row DetailRow) bool { return row.Message == "" }) {
		return rows, err
	}
	file, err := column.Open(data)
	if err != nil {
		return rows, err
	}
	for i, stack := range optionalText(file, "stack") {
		if rows[i].Message == "" {
			rows[i].Stack = strings.Clone(stack) // lets the others go
		}
	}
	return rows, file.Err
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

// readAttempts gives a result the attempts in its rows.
func readAttempts(result *model.Result, rows []DetailRow) {
	if len(rows) == 0 {
		return
	}
	for i := range rows {
		result.Attempts = append(result.Attempts, rows[i].attempt())
	}
	if rows[len(rows)-1].Attempt != model.Unknown {
		result.Attempts = append(result.Attempts, model.Attempt{})
	}
	result.Attempts[len(result.Attempts)-1] = result.Last()
}

func (r *DetailRow) attempt() model.Attempt {
	attempt := model.Attempt{
		Outcome:       model.Outcome(max(slices.Index(model.OutcomeNames[:], r.Outcome), 0)),
		DurationMs:    r.DurationMs,
		SupersededJob: r.SupersededJob + 1,
		Error:         model.Error{Message: r.Message, Stack: r.WholeStack(), File: r.File, Line: r.Line},
		Page:          r.pageCounts(),
		EvidenceID:    r.EvidenceID,
	}
	if attempt.Page != nil {
		parseList(r.TablesJSON, &attempt.Page.Tables)
	}
	return attempt
}
