package query

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/testlore/testlore/app/model"
)

// cells reads "a b/c d" as two rows. A cell that ends in ! failed.
func cells(text string) (sample model.Table) {
	for line := range strings.SplitSeq(text, "/") {
		var row []model.Cell
		for word := range strings.FieldsSeq(line) {
			word, failed := strings.CutSuffix(word, "!")
			row = append(row, model.Cell{Text: word, Status: map[bool]string{true: "fail"}[failed]})
		}
		sample = append(sample, row)
	}
	return sample
}

func TestTablesLineUp(t *testing.T) {
	a := []model.Table{cells("import/x"), cells("gone now"), cells("check a 1/check b 2")}
	b := []model.Table{cells("new/table/here"), cells("import/x"), cells("check a 1/check b 2!"), cells("last")}
	var got []string
	for _, pair := range AlignTables(a, b) {
		got = append(got, fmt.Sprintf("%s %.2f", pair.Change(), 100*pair.Score))
	}
	// One cell of six differs: (5/6 + 0.1 + 0.1) / 1.2.
	if want := []string{"inserted 0.00", "same 100.00", "deleted 0.00", "changed 86.11", "inserted 0.00"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLineDiff(t *testing.T) {
	var got []string
	for _, line := range diffLines(strings.Fields("a b c d"), strings.Fields("a x c d e")) {
		got = append(got, line.Sign()+line.Text)
	}
	if want := []string{" a", "-b", "+x", " c", " d", "+e"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
