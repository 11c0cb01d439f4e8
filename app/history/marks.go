package history

import (
	"slices"

	"github.com/testlore/testlore/app/history/column"
	"github.com/testlore/testlore/app/model"
)

// markColumns hold 1 or 0, and are left out of a file in which they would be all 0.
var markColumns = []struct {
	name string
	at   func(*model.Marks) *bool
}{
	{"cached", func(m *model.Marks) *bool { return &m.Cached }},
	{"inherited", func(m *model.Marks) *bool { return &m.Inherited }},
}

// decodeMarks gives nil if no result has a mark.
func decodeMarks(file *column.File) (marks []model.Marks) {
	for _, mark := range markColumns {
		if !file.Has(mark.name) {
			continue
		}
		if marks == nil {
			marks = make([]model.Marks, file.Rows)
		}
		for row, flag := range column.Small[uint8](file, mark.name) {
			*mark.at(&marks[row]) = flag == 1
		}
	}
	return marks
}

// encodeMarks uses flags, which has room for each row, as working space.
func encodeMarks(w *column.Writer, marks []model.Marks, flags []int32) {
	for _, mark := range markColumns {
		clear(flags)
		for row := range marks {
			if *mark.at(&marks[row]) {
				flags[row] = 1
			}
		}
		if slices.Contains(flags, 1) {
			w.Dictionary(mark.name, flags)
		}
	}
}
