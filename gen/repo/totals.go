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
	for class := range segment.Totals {
		rows := totalsOf(segment, class, span, runs, d.entries.test.of, d.entries.file.of)
		data, err := history.TotalSchema().Encode(rows)
		if err != nil {
			return err
		}
		segment.Totals[class].File = d.write("totals", len(rows), data)
	}
	return nil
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
	byEntry := make([]history.TotalRow, len(testOf))
	history.SumSpan(&span, nil, testOf, func(entry int32, total *history.Total) {
		byEntry[entry] = history.TotalRow{Test: entry, Total: *total}
	})
	history.SumSpan(&span, nil, fileOf, func(entry int32, total *history.Total) { byEntry[entry].FileRuns = total.Runs })
	return slices.DeleteFunc(byEntry, func(row history.TotalRow) bool { return row.Outcomes == model.Histogram{} })
}
