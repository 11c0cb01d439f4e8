package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// ResultRef is one result of a test: the Nth of its run, from 1, or the worst one there if Nth is 0.
type ResultRef struct {
	Run *model.Run
	Nth int
}

// Name is the run's id, followed by @N for the Nth result.
func (r ResultRef) Name() string {
	if r.Nth == 0 {
		return r.Run.ID
	}
	return r.Run.ID + "@" + strconv.Itoa(r.Nth)
}

// SplitResultName undoes ResultRef.Name. A run's own id may end like such a name, and then prevails.
func SplitResultName(h *history.History, name string) (run string, nth int) {
	at := strings.LastIndex(name, "@")
	if at < 0 || slices.ContainsFunc(h.AllRuns, func(r *model.Run) bool { return r.ID == name }) {
		return name, 0
	}
	nth, err := strconv.Atoi(name[at+1:])
	if err != nil || nth < 1 {
		return name, 0
	}
	return name[:at], nth
}

// ResultRefs refer to one test's results, given oldest first. They count only in a run that has several.
func ResultRefs(results []history.Stored) []ResultRef {
	inRun := map[*model.Run]int{}
	refs := make([]ResultRef, len(results))
	for i := range results {
		inRun[results[i].Run]++
		refs[i] = ResultRef{results[i].Run, inRun[results[i].Run]}
	}
	for i := range refs {
		if inRun[refs[i].Run] == 1 {
			refs[i].Nth = 0
		}
	}
	return refs
}

// ResultDiff is two results of one test side by side.
type ResultDiff struct {
	A, B   *history.Stored // nil where a run lacks the test
	Lines  []DiffLine
	Tables []TablePair
	// Differing names what is not the same, such as the outcome or the error. It leaves out the duration.
	Differing []string
	// Pace is how the duration changed from A to B, as in "5.0x slower". It is "" for a change within the usual noise.
	Pace string
}

// DiffResults compares two results of a test.
func (s *Selection) DiffResults(ctx context.Context, a, b ResultRef, test int32) (*ResultDiff, error) {
	own, err := s.OfTests(ctx, test)
	if err != nil {
		return nil, err
	}
	first, err := own.resultAt(ctx, a)
	if err != nil {
		return nil, err
	}
	second, err := own.resultAt(ctx, b)
	if err != nil {
		return nil, err
	}
	d := diffOf(resultOf(first), resultOf(second))
	d.A = first
	d.B = second
	if first == nil || second == nil {
		d.Differing = []string{"outcome"}
	}
	return d, nil
}

// resultAt takes a selection of one test. It gives nil if the run lacks the test.
func (s *Selection) resultAt(ctx context.Context, ref ResultRef) (*history.Stored, error) {
	results, err := s.Of([]*model.Run{ref.Run}).Results(ctx, history.WithAll)
	switch {
	case err != nil || len(results) == 0:
		return nil, err
	case ref.Nth > len(results):
		return nil, notFound("run %s has only %s of this test", ref.Run.ID, table.Plural(len(results), "result"))
	case ref.Nth > 0:
		return &results[ref.Nth-1], nil
	}
	worst := slices.MinFunc(results, func(a, b history.Stored) int { return Severity(a.Outcome) - Severity(b.Outcome) })
	return &worst, nil
}

func resultOf(stored *history.Stored) *model.Result {
	if stored == nil {
		return &model.Result{DurationMs: model.Unknown}
	}
	return stored.Result()
}

func diffOf(a, b *model.Result) *ResultDiff {
	pageA := cmp.Or(a.Last().Page, &model.Page{})
	pageB := cmp.Or(b.Last().Page, &model.Page{})
	d := &ResultDiff{
		Lines:  diffLines(errorLines(a), errorLines(b)),
		Tables: AlignTables(pageA.Tables, pageB.Tables),
		Pace:   paceWords(a.DurationMs, b.DurationMs),
	}
	assertions := func(p *model.Page) [4]int { return [...]int{p.Right, p.Wrong, p.Ignored, p.Exceptions} }
	note := func(what string, differs bool) {
		if differs {
			d.Differing = append(d.Differing, what)
		}
	}
	note("outcome", a.Outcome != b.Outcome)
	note("attempts", a.AttemptCount != b.AttemptCount)
	note("error", slices.ContainsFunc(d.Lines, func(line DiffLine) bool { return line.InA != line.InB }))
	note("assertions", assertions(pageA) != assertions(pageB))
	note("tables", slices.ContainsFunc(d.Tables, func(pair TablePair) bool { return !pair.Same() }))
	return d
}

func paceWords(beforeMs, afterMs int32) string {
	const leastFactor, leastMs = 2, 20
	short := min(beforeMs, afterMs)
	long := max(beforeMs, afterMs)
	if short == model.Unknown || long-short < leastMs {
		return ""
	}
	factor := float64(long) / float64(max(short, 1))
	if factor < leastFactor {
		return ""
	}
	return fmt.Sprintf("%.1fx %s", factor, table.Either(afterMs > beforeMs, "slower", "faster"))
}

// Identical reports whether nothing differs, a duration's usual noise aside.
func (d *ResultDiff) Identical() bool { return len(d.Differing) == 0 && d.Pace == "" }

// Verdict says what differs.
func (d *ResultDiff) Verdict() string {
	switch {
	case d.Identical():
		return "Identical"
	case len(d.Differing) == 0:
		return "Different duration: " + d.Pace
	}
	return strings.TrimSuffix("Different "+strings.Join(d.Differing, ", ")+"; "+d.Pace, "; ")
}

// DiffLine is a line of error text that is in A, in B, or in both.
type DiffLine struct {
	Text     string
	InA, InB bool
}

// Sign is -, + or a space, as in a patch.
func (l DiffLine) Sign() string {
	switch {
	case !l.InB:
		return "-"
	case !l.InA:
		return "+"
	}
	return " "
}

// ErrorReport is a message and its stack as one text, without saying the message twice.
func ErrorReport(message, stack string) string {
	if strings.Contains(stack, message) {
		return stack
	}
	return strings.TrimSpace(message + "\n\n" + stack)
}

func errorLines(r *model.Result) []string {
	text := cmp.Or(ErrorReport(r.Last().Message, r.Last().Stack), r.ErrorText())
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// diffLines keeps as many common lines as it can.
func diffLines(a, b []string) []DiffLine {
	var lines []DiffLine
	for _, m := range align(len(a), len(b), func(i, j int) float64 { return table.BoolNumber(a[i] == b[j]) }) {
		text := cmp.Or(itemAt(a, m.a), itemAt(b, m.b))
		lines = append(lines, DiffLine{Text: text, InA: m.a != alone, InB: m.b != alone})
	}
	return lines
}

// StatusOf is a result's outcome, or "" for none.
func StatusOf(r *history.Stored) string {
	if r == nil {
		return ""
	}
	return r.Outcome.String()
}

// OutcomeWords describes a result, which may be nil.
func OutcomeWords(r *history.Stored) string {
	if r == nil {
		return "not in this run"
	}
	return table.Words(r.Outcome.String()) + ", " + table.FormatDuration(table.Known(r.DurationMs))
}
