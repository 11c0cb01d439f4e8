package repo

import (
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// encodeTotals gives each branch and stream with enough runs its own totals,
// so that the usual filters are as quick as none.
func (d *draft) encodeTotals(segment *history.Segment, span *history.Span) error {
	runs := make([]*model.Run, len(span.Index))
	for offset, place := range span.Index {
		if place != model.Unknown {
			runs[offset] = d.byNumber[span.Blocks[0].FirstRun+int32(offset)]
		}
	}
	left := slices.DeleteFunc(slices.Clone(runs), func(run *model.Run) bool { return run == nil })
	const widest = 2 // of history.ClassesOf
	for width := range widest + 1 {
		sizes := map[history.Class]int{}
		for _, run := range left {
			sizes[history.ClassesOf(run)[width]]++
		}
		left = slices.DeleteFunc(left, func(run *model.Run) bool {
			class := history.ClassesOf(run)[width]
			taken := sizes[class] >= d.limits().TotalsRuns || width == widest
			if taken && segment.TotalsOf(run) == model.Unknown {
				segment.Totals = append(segment.Totals, history.Totals{Class: class, Runs: sizes[class]})
			}
			return taken
		})
	}
	fileOf := d.entries.fileNumbers(span.Blocks[0].Tests)
	for class := range segment.Totals {
		rows := totalsOf(segment, class, span, runs, d.entries.testOf, fileOf)
		data, err := history.TotalSchema().Encode(rows)
		if err != nil {
			return err
		}
		segment.Totals[class].File = d.write("totals", len(rows), data)
	}
	return nil
}

// fileNumbers numbers the distinct files of some entries, and gives them by entry number.
func (x *entryIndex) fileNumbers(entries []int32) []int32 {
	fileOf := make([]int32, len(x.testOf))
	numbers := map[string]int32{}
	for _, entry := range entries {
		file := x.entry(entry).File
		if _, ok := numbers[file]; !ok {
			numbers[file] = int32(len(numbers))
		}
		fileOf[entry] = numbers[file]
	}
	return fileOf
}

// totalsOf sums one class of a whole span, whose places are in runs.
func totalsOf(
	segment *history.Segment,
	class int,
	whole *history.Span,
	runs []*model.Run,
	testOf, fileOf []int32,
) []history.TotalRow {
	span := *whole
	span.Index = slices.Clone(whole.Index)
	for offset, place := range span.Index {
		if place != model.Unknown && segment.TotalsOf(runs[place]) != class {
			span.Index[offset] = model.Unknown
		}
	}
	var rows []history.TotalRow
	history.SumSpan(&span, nil, testOf, func(entry int32, total *history.Total) {
		rows = append(rows, history.TotalRow{Test: entry, Total: *total})
	})
	fileRuns := make([]int32, len(fileOf))
	history.SumSpan(&span, nil, fileOf, func(entry int32, total *history.Total) { fileRuns[entry] = total.Runs })
	for i := range rows {
		rows[i].FileRuns = fileRuns[rows[i].Test]
	}
	return history.Reorder(rows, func(row *history.TotalRow) int32 { return row.Test })
}
