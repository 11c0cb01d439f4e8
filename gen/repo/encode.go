package repo

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// maxSliceText bounds what one test's page has to inflate.
const maxSliceText = 8 << 20

// encodeSegment writes a sorted block. An empty one gives a segment without slices.
func (d *draft) encodeSegment(b *history.Block) (history.Segment, error) {
	if len(b.Run) == 0 {
		return history.Segment{}, nil
	}
	segment, span := extentOf(b)
	cuts := d.sliceCuts(b)
	segment.Slices = make([]history.Slice, len(cuts))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, cut := range cuts {
		group.Go(func() (err error) {
			segment.Slices[i], err = d.encodeSlice(b, cut)
			return err
		})
	}
	if segment.Runs >= d.limits().TotalsRuns {
		group.Go(func() error { return d.encodeTotals(&segment, span) })
	}
	err := group.Wait()
	return segment, err
}

// extentOf finds the runs of a block, and makes a span over all of it in which a run's place is its Block.Run.
func extentOf(b *history.Block) (history.Segment, *history.Span) {
	span := &history.Span{Blocks: []*history.Block{b}, Low: slices.Min(b.Run), High: slices.Max(b.Run)}
	span.Index = slices.Repeat([]int32{model.Unknown}, int(span.High)+1)
	for _, run := range b.Run {
		span.Index[run] = int32(run)
	}
	for _, place := range span.Index {
		if place != model.Unknown {
			span.Runs++
		}
	}
	first, last := b.FirstRun+int32(span.Low), b.FirstRun+int32(span.High)
	return history.Segment{FirstRun: first, LastRun: last, Runs: span.Runs}, span
}

// sliceCut is a range of a block's tests, with their details.
type sliceCut struct {
	from, to int
	details  []history.DetailRow
}

func (d *draft) sliceCuts(b *history.Block) []sliceCut {
	limit := d.limits().SliceRows
	even := len(b.Run) / ((len(b.Run) + limit - 1) / limit)
	var cuts []sliceCut
	from, firstDetail, detail, text := 0, 0, 0, 0
	for i, entry := range b.Tests {
		for ; detail < len(b.Details) && b.Details[detail].Test == entry; detail++ {
			text += textBytes(b.Details[detail : detail+1])
		}
		if int(b.Start[i+1]-b.Start[from]) > even || text > maxSliceText || i == len(b.Tests)-1 {
			cuts = append(cuts, sliceCut{from, i + 1, b.Details[firstDetail:detail]})
			from, firstDetail, text = i+1, detail, 0
		}
	}
	return cuts
}

func (d *draft) encodeSlice(b *history.Block, cut sliceCut) (history.Slice, error) {
	rows := int(b.Start[cut.to] - b.Start[cut.from])
	outcomes, outcomesErr := b.EncodeOutcomes(cut.from, cut.to)
	durations, durationsErr := b.EncodeDurations(cut.from, cut.to)
	slice := history.Slice{
		FirstTest: b.Tests[cut.from], LastTest: b.Tests[cut.to-1],
		Outcomes: d.write("outcomes", rows, outcomes), Durations: d.write("durations", rows, durations),
	}
	var detailsErr error
	if len(cut.details) > 0 {
		var details []byte
		details, detailsErr = history.DetailSchema().Encode(cut.details)
		slice.Details = d.write("details", len(cut.details), details)
	}
	return slice, errors.Join(outcomesErr, durationsErr, detailsErr)
}
