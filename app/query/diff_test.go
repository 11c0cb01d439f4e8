package query

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/model"
)

// tablesOf reads "a b/c d; e" as a table of two rows and a table of one. A cell that ends in ! failed.
func tablesOf(text string) (tables []model.Table) {
	for one := range strings.SplitSeq(text, ";") {
		var rows model.Table
		for line := range strings.SplitSeq(one, "/") {
			var row []model.Cell
			for word := range strings.FieldsSeq(line) {
				word, failed := strings.CutSuffix(word, "!")
				row = append(row, model.Cell{Text: word, Status: map[bool]string{true: "fail"}[failed]})
			}
			rows = append(rows, row)
		}
		tables = append(tables, rows)
	}
	return tables
}

// differing gives a pair's change and the cells that are marked as differing.
func differing(pair TablePair) string {
	words := []string{pair.Change()}
	for _, row := range pair.Rows {
		for column := range max(len(row.A), len(row.B)) {
			if row.Differs(column) && column < len(row.A) {
				words = append(words, "-"+row.A[column].Text)
			}
			if row.Differs(column) && column < len(row.B) {
				words = append(words, "+"+row.B[column].Text)
			}
		}
	}
	return strings.Join(words, " ")
}

func TestTablesLineUp(t *testing.T) {
	for name, c := range map[string]struct{ a, b, want string }{
		"one cell":       {"check a 1/check b 2", "check a 1/check b 2!", "changed -2 +2"},
		"a new row":      {"script/go a/go c", "script/go a/stop b/go c", "changed +stop +b"},
		"a new table":    {"import/x; end", "new; import/x; end", "inserted +new, same, same"},
		"a table gone":   {"one; import/x", "import/x; two", "deleted -one, same, inserted +two"},
		"tables swapped": {"script/a b; script/c d", "script/c d; script/a b", "same, same"},
		"an exception":   {"game/go a", "game:NoClass!/go:NoGame! a!", "changed -game +game:NoClass -go +go:NoGame -a +a"},
		"by position":    {"x; a; b; y", "x; c; d; y", "same, changed -a +c, changed -b +d, same"},
		"equal tables":   {"go a; go a", "go a!; go a", "changed -a +a, same"},
	} {
		var got []string
		for _, pair := range AlignTables(tablesOf(c.a), tablesOf(c.b)) {
			got = append(got, differing(pair))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMatchScore(t *testing.T) {
	pair := AlignTables(tablesOf("check a 1/check b 2"), tablesOf("check a 1/check b 2!"))[0]
	// One cell of six differs: (5/6 + 0.1 + 0.1) / 1.2.
	if fmt.Sprintf("%.2f", 100*pair.Score) != "86.11" {
		t.Errorf("the score is %v", pair.Score)
	}
}

func TestLiningUpLosesAndRepeatsNoRow(t *testing.T) {
	dice := rand.New(rand.NewPCG(5, 6))
	page := func() []model.Table {
		words := []string{"a"}
		for range dice.IntN(12) {
			separator := [...]string{" ", "/", ";"}[dice.IntN(3)]
			words = append(words, separator, [...]string{"a", "b", "ab", "a!"}[dice.IntN(4)])
		}
		return tablesOf(strings.Join(words, ""))
	}
	sorted := func(tables []model.Table) (texts []string) {
		for _, rows := range tables {
			if len(rows) > 0 {
				texts = append(texts, fmt.Sprint(rows))
			}
		}
		return slices.Sorted(slices.Values(texts))
	}
	for range 2000 {
		a, b := page(), page()
		var shownA, shownB []model.Table
		for _, pair := range AlignTables(a, b) {
			var rowsA, rowsB model.Table
			for _, row := range pair.Rows {
				rowsA = append(rowsA, row.A)
				rowsB = append(rowsB, row.B)
			}
			absent := func(row []model.Cell) bool { return row == nil }
			shownA = append(shownA, slices.DeleteFunc(rowsA, absent))
			shownB = append(shownB, slices.DeleteFunc(rowsB, absent))
		}
		if !slices.Equal(sorted(shownA), sorted(a)) || !slices.Equal(sorted(shownB), sorted(b)) {
			t.Fatalf("%v and %v became %v and %v", a, b, shownA, shownB)
		}
	}
}

func TestLineDiff(t *testing.T) {
	var got []string
	for _, line := range diffLines(strings.Fields("a b c d"), strings.Fields("a x c d e")) {
		got = append(got, line.Sign()+line.Text)
	}
	if !slices.Equal(got, []string{" a", "-b", "+x", " c", " d", "+e"}) {
		t.Errorf("got %q", got)
	}
}

func TestWhatMakesTwoResultsDiffer(t *testing.T) {
	page := func(ms int32, right int) *model.Result {
		result := &model.Result{Outcome: model.Passed, DurationMs: ms, AttemptCount: 1}
		result.SetLast(model.Attempt{Page: &model.Page{Right: right}})
		return result
	}
	for _, c := range []struct {
		a, b *model.Result
		want string
	}{
		{page(100, 8), page(190, 8), "Identical"},
		{page(2, 8), page(9, 8), "Identical"},
		{page(model.Unknown, 8), page(900, 8), "Identical"},
		{page(10, 8), page(50, 8), "Different duration: 5.0x slower"},
		{page(100, 8), page(100, 7), "Different assertions"},
	} {
		got := diffOf(c.a, c.b).Verdict()
		if got != c.want {
			t.Errorf("%d ms and %d ms: got %q, want %q", c.a.DurationMs, c.b.DurationMs, got, c.want)
		}
	}
}
