package history

import (
	"context"
	"github.com/testlore/testlore/app/model"
	"slices"
	"strings"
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
			spans[i] = &Span{Segment: segment, Low: offset, Index: slices.Repeat([]int32{model.Unknown}, int(segment.LastRun-segment.FirstRun)+1)}
		}
		span := spans[i]
		span.Index[offset] = int32(place)
		span.Low, span.High, span.Runs = min(span.Low, offset), max(span.High, offset), span.Runs+1
	}
	return slices.DeleteFunc(spans, func(s *Span) bool { return s == nil })
}

// Scan visits each span with the blocks that may hold the entries. It loads a
// few segments at a time, so that memory does not grow with the history.
func (h *History) Scan(ctx context.Context, spans []*Span, entries EntrySet, columns Columns, visit func(*Span)) error {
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

// Stored is a result as read back, with its place in the history.
type Stored struct {
	Entry      *Entry
	Run        *model.Run
	Test       int32 // index into Catalogue.Tests
	DurationMs int32
	Part       uint16
	Attempts   uint8
	Outcome    model.Outcome

	details []DetailRow
}

// Detail gives the result's text, or nil. It needs WithDetails.
func (s *Stored) Detail() *model.Detail { return detailOf(s.details) }

// ErrorText is Detail().ErrorText(), without building the stacks.
func (s *Stored) ErrorText() string {
	if n := len(s.details); n > 0 && s.details[n-1].Message != "" {
		return s.details[n-1].Message
	}
	return s.Detail().ErrorText()
}

// EarlierDurations visits the known durations of the attempts before the last. It needs WithDetails.
func (s *Stored) EarlierDurations(visit func(ms int32)) {
	for i := range s.details {
		if row := &s.details[i]; row.DurationMs >= 0 && row.Outcome != model.Skipped.String() {
			visit(row.DurationMs)
		}
	}
}

// ResultQuery chooses results to read one by one.
type ResultQuery struct {
	Runs     []*model.Run
	Entries  EntrySet
	Columns  Columns
	Troubled bool // only those that failed or were flaky
}

// EachResult visits results segment by segment, each by entry and then by run number.
func (h *History) EachResult(ctx context.Context, q ResultQuery, visit func(Stored)) error {
	catalogue, err := h.Catalogue(ctx)
	if err != nil {
		return err
	}
	return h.Scan(ctx, h.Spans(q.Runs), q.Entries, q.Columns, func(span *Span) {
		for _, b := range span.Blocks {
			details := b.Details
			for i, entry := range b.Tests {
				if !q.Entries.Has(entry) {
					continue
				}
				from, to := b.Rows(i, span.Low, span.High)
				nth := int32(0)
				for row := from; row < to; row++ {
					if nth++; row == from || b.Run[row] != b.Run[row-1] {
						nth = 0
					}
					outcome := b.Outcome[row]
					if q.Troubled && (outcome == model.Passed || outcome == model.Skipped) {
						continue
					}
					if place := span.Index[b.Run[row]]; place != model.Unknown {
						result := b.stored(row)
						result.Entry, result.Test, result.Run = catalogue.Entries[entry], catalogue.TestOf[entry], q.Runs[place]
						result.details, details = cutDetails(details, entry, result.Run.Number, nth)
						visit(result)
					}
				}
			}
		}
	})
}

func (b *Block) stored(row int) Stored {
	s := Stored{Outcome: b.Outcome[row], DurationMs: model.Unknown}
	if b.Duration != nil {
		s.DurationMs = b.Duration[row]
	}
	if b.Attempts != nil {
		s.Attempts, s.Part = b.Attempts[row], b.Part[row]
	}
	return s
}

// Results reads results, ordered by run as q.Runs is.
func (h *History) Results(ctx context.Context, q ResultQuery) ([]Stored, error) {
	var results []Stored
	if len(q.Runs) == 1 && q.Entries == nil && !q.Troubled {
		results = make([]Stored, 0, q.Runs[0].Results)
	}
	err := h.EachResult(ctx, q, func(s Stored) { results = append(results, s) })
	if len(q.Runs) > 1 {
		slices.SortStableFunc(results, func(a, b Stored) int { return model.CompareRuns(a.Run, b.Run) })
	}
	return results, err
}

// Page gives the assertion counts of a FitNesse result, without its tables, or nil.
func (s *Stored) Page() (page *model.Page) {
	if n := len(s.details); n > 0 && s.details[n-1].PageJSON != "" {
		counts, _, hasTables := strings.Cut(s.details[n-1].PageJSON, `,"tables":`)
		if hasTables {
			counts += "}"
		}
		parseStored(counts, &page)
	}
	return page
}
