package history

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Span is the part of one segment that a scan asks for.
type Span struct {
	Segment *Segment
	// Index maps Block.Run to the run's place in the scan's list, or to Unknown.
	Index     []int32
	Low, High uint16 // the least and greatest Block.Run asked for
	Runs      int    // how many are asked for
	Blocks    []*Block
}

// Totals gives the stored totals that sum exactly the span's runs, if there are such.
func (s *Span) Totals(runs []*model.Run) (files []File, ok bool) {
	asked := make([]int, len(s.Segment.Totals))
	for _, place := range s.Index {
		if place == model.Unknown {
			continue
		}
		class := s.Segment.TotalsOf(runs[place])
		if class == model.Unknown {
			return nil, false
		}
		asked[class]++
	}
	for class, totals := range s.Segment.Totals {
		if asked[class] == totals.Runs {
			files = append(files, totals.File)
		} else if asked[class] > 0 {
			return nil, false
		}
	}
	return files, true
}

// Spans finds the segments that hold some runs. It loads nothing.
func (h *History) Spans(runs []*model.Run) []*Span {
	spans := make([]*Span, len(h.Segments))
	for place, run := range runs {
		i := h.SegmentOf(run)
		if i == model.Unknown {
			continue
		}
		segment := &h.Segments[i]
		offset := uint16(run.Number - segment.FirstRun)
		if spans[i] == nil {
			spans[i] = &Span{
				Segment: segment,
				Low:     offset,
				Index:   slices.Repeat([]int32{model.Unknown}, int(segment.LastRun-segment.FirstRun)+1),
			}
		}
		span := spans[i]
		span.Index[offset] = int32(place)
		span.Low = min(span.Low, offset)
		span.High = max(span.High, offset)
		span.Runs++
	}
	return slices.DeleteFunc(spans, func(s *Span) bool { return s == nil })
}

// Scan visits each span with the blocks that may hold the entries. It loads a
// few segments at a time, so that memory does not grow with the history.
func (h *History) Scan(ctx context.Context, spans []*Span, entries EntrySet, columns Columns, visit func(*Span)) error {
	if h.view.whole != nil {
		return h.view.scan(ctx, spans, entries, columns, visit)
	}
	const batchRows = 12 << 20
	for len(spans) > 0 {
		var refs []SliceRef
		var ends []int
		for rows := 0; len(ends) < len(spans) && rows < batchRows; {
			for _, ref := range spans[len(ends)].Segment.Refs(entries) {
				refs, rows = append(refs, ref), rows+ref.Slice.Outcomes.Rows
			}
			ends = append(ends, len(refs))
		}
		blocks, err := h.Blocks(ctx, refs, columns)
		if err != nil {
			return err
		}
		from := 0
		for i, to := range ends {
			span := *spans[i]
			span.Blocks, from = blocks[from:to], to
			visit(&span)
			h.pause()
		}
		spans = spans[len(ends):]
	}
	return ctx.Err()
}
