package query

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// ResultDiff is two results of one test side by side.
type ResultDiff struct {
	A, B      *history.Stored // nil where a run lacks the test
	Lines     []DiffLine
	Tables    []TablePair
	Identical bool
}

// DiffLine is a line of error text that is in A, in B, or in both.
type DiffLine struct {
	Text     string
	InA, InB bool
}

// DiffResults compares a test's worst result in each of two runs.
func (s *Selection) DiffResults(ctx context.Context, a, b *model.Run, test int32) (*ResultDiff, error) {
	d := &ResultDiff{}
	details := [2]*model.Result{{}, {}}
	var tables [2][]model.Table
	for side, run := range [...]*model.Run{a, b} {
		one, err := s.Of([]*model.Run{run}).OfTests(ctx, test)
		if err != nil {
			return nil, err
		}
		results, err := one.Results(ctx, history.WithAll)
		if err != nil {
			return nil, err
		}
		if len(results) == 0 {
			continue
		}
		worst := WorstByTest(results, int(test)+1)[test]
		*[...]**history.Stored{&d.A, &d.B}[side], details[side] = worst, worst.Result()
		if page := details[side].Last().Page; page != nil {
			tables[side] = page.Tables
		}
	}
	d.Lines, d.Tables = diffLines(errorLines(details[0]), errorLines(details[1])), AlignTables(tables[0], tables[1])
	d.Identical = d.A != nil && d.B != nil && d.A.Outcome == d.B.Outcome &&
		!slices.ContainsFunc(d.Lines, func(l DiffLine) bool { return l.InA != l.InB }) &&
		!slices.ContainsFunc(d.Tables, func(p TablePair) bool { return !p.Same() })
	return d, nil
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

// diffLines keeps a longest common subsequence. Stored text is short enough for the plain table.
func diffLines(a, b []string) []DiffLine {
	width := len(b) + 1
	common := make([]uint16, (len(a)+1)*width)
	for i, left := range slices.Backward(a) {
		for j, right := range slices.Backward(b) {
			if left == right {
				common[i*width+j] = common[(i+1)*width+j+1] + 1
			} else {
				common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1])
			}
		}
	}
	var lines []DiffLine
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && j < len(b) && a[i] == b[j]:
			lines, i, j = append(lines, DiffLine{a[i], true, true}), i+1, j+1
		case j == len(b) || i < len(a) && common[(i+1)*width+j] >= common[i*width+j+1]:
			lines, i = append(lines, DiffLine{Text: a[i], InA: true}), i+1
		default:
			lines, j = append(lines, DiffLine{Text: b[j], InB: true}), j+1
		}
	}
	return lines
}

// TablePair is a table of a page beside its match. One side is nil for a table that was inserted or deleted.
type TablePair struct {
	A, B  model.Table
	Score float64 // 0 to 1; 0 if unmatched
}

// Same reports whether every cell has the same text and status.
func (p *TablePair) Same() bool {
	return p.A != nil && p.B != nil && slices.EqualFunc(p.A, p.B, slices.Equal[[]model.Cell])
}

// Change is same, changed, inserted or deleted.
func (p *TablePair) Change() string {
	switch {
	case p.A == nil:
		return "inserted"
	case p.B == nil:
		return "deleted"
	case p.Same():
		return "same"
	}
	return "changed"
}

// AlignTables pairs the best matches first, and keeps the order of a.
func AlignTables(a, b []model.Table) []TablePair {
	const leastScore = 2.0 / 3
	type match struct {
		a, b  int
		score float64
	}
	var matches []match
	for i := range a {
		for j := range b {
			if score := tableScore(a[i], b[j]); score >= leastScore-1e-9 {
				matches = append(matches, match{i, j, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(x, y match) int { return cmp.Compare(y.score, x.score) })
	partner, taken := make([]*match, len(a)), make([]bool, len(b))
	for i := range matches {
		if m := &matches[i]; partner[m.a] == nil && !taken[m.b] {
			partner[m.a], taken[m.b] = m, true
		}
	}
	var pairs []TablePair
	insertedBefore := func(end int) {
		for j := range end {
			if !taken[j] {
				pairs, taken[j] = append(pairs, TablePair{B: b[j]}), true
			}
		}
	}
	for i, m := range partner {
		if m == nil {
			pairs = append(pairs, TablePair{A: a[i]})
			continue
		}
		insertedBefore(m.b)
		pairs = append(pairs, TablePair{a[i], b[m.b], m.score})
	}
	insertedBefore(len(b))
	return pairs
}

// tableScore weighs the cells that agree ten parts in twelve, and the tables' shapes two.
func tableScore(a, b model.Table) float64 {
	if len(a) != len(b) || len(a) == 0 {
		return 0
	}
	width := func(row []model.Cell) int {
		if len(row) == 1 && row[0].Nested {
			return 0 // a scenario's own steps
		}
		return len(row)
	}
	var content float64
	var compared, sameWidth, cellBalance int
	for i, left := range a {
		right := b[i]
		cellBalance += width(left) - width(right)
		if width(left) == width(right) {
			sameWidth++
		}
		if width(left)+width(right) == 0 {
			continue
		}
		points := 0
		for column := range min(len(left), len(right)) {
			if left[column] == right[column] {
				points += 2
			} else if left[column].Nested && right[column].Nested {
				points++
			}
		}
		content, compared = content+float64(points)/float64(len(left)+len(right)), compared+1
	}
	if compared == 0 {
		content, compared = 1, 1
	}
	return math.Min((10*content/float64(compared)+float64(sameWidth)/float64(len(a))+table.BoolNumber(cellBalance == 0))/12, 1)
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

// TablesTable lists the lined-up tables of two FitNesse results.
func (d *ResultDiff) TablesTable() *table.Table {
	firstRow := func(t model.Table) string {
		var cells []string
		for _, row := range t[:min(len(t), 1)] {
			for _, cell := range row {
				cells = append(cells, cell.Text)
			}
		}
		return table.FirstLine(strings.Join(cells, " | "))
	}
	return &table.Table{Noun: "table", Rows: len(d.Tables), Columns: []table.Column{
		table.TextColumn("change", "Change", func(row int) string { return d.Tables[row].Change() }),
		table.NumberColumn("score", "Match", table.KindRate, func(row int) float64 { return d.Tables[row].Score }),
		table.TextColumn("a", "In A", func(row int) string { return firstRow(d.Tables[row].A) }),
		table.TextColumn("b", "In B", func(row int) string { return firstRow(d.Tables[row].B) }),
	}}
}
