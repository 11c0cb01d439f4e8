package repo

import (
	"context"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/store"
)

// piece is a stretch of results: a stored segment, or the new runs in memory.
type piece struct {
	stored      *history.Segment
	first, last int32
	rows        int // less those of dropped runs
	textBytes   int // compressed, or an estimate of it
	dirty       bool
}

// maxSegmentText stops the merging of segments whose error text alone is heavy.
const maxSegmentText = 8 << 20

func (d *draft) fits(pieces []piece, rows int) bool {
	text := 0
	for _, p := range pieces {
		text += p.textBytes
	}
	span := pieces[len(pieces)-1].last - pieces[0].first
	return rows <= d.segmentRows() && text <= maxSegmentText && span < history.MaxSegmentSpan
}

// segmentRows is smaller under a retention policy, which rewrites the oldest segment at every add.
func (d *draft) segmentRows() int {
	limits := d.limits()
	if d.manifest.Retention == nil {
		return limits.SegmentRows
	}
	stored := 0
	for i := range d.manifest.Segments {
		stored += d.manifest.Segments[i].Results()
	}
	return min(limits.SegmentRows, max(stored/8, limits.SliceRows/2))
}

// segmentRule merges less often on a git branch, whose commits keep every file that is replaced.
// Segments too large for eight to fit into one still merge in pairs.
func (d *draft) segmentRule() mergeRule {
	const base = 8
	inPairs := inGroupsOf(2)
	if d.site.Store.Kind() != store.KindGit {
		return inPairs
	}
	most := d.segmentRows()
	return func(tiers []tier) (tier, int) {
		if base*tiers[len(tiers)-1].rows > most {
			return inPairs(tiers)
		}
		return inGroupsOf(base)(tiers)
	}
}

// addPending queues a run's results. A full queue becomes a segment, so an import's memory is bounded.
func (d *draft) addPending(block *history.Block) error {
	next := pieceOf(block)
	queued := d.queued
	if len(d.pending) > 0 && !d.fits([]piece{queued, next}, queued.rows+next.rows) {
		if err := d.writePending(); err != nil {
			return err
		}
	}
	d.queue(block)
	return nil
}

func pieceOf(block *history.Block) piece {
	const compression = 8
	text := textBytes(block.Details) / compression
	return piece{first: block.FirstRun, last: block.FirstRun, rows: len(block.Run), textBytes: text}
}

func (d *draft) queue(block *history.Block) {
	next := pieceOf(block)
	if len(d.pending) == 0 {
		d.queued = piece{first: next.first}
	}
	d.queued.rows += next.rows
	d.queued.textBytes += next.textBytes
	d.queued.last = next.last
	d.pending = append(d.pending, block)
}

func (d *draft) writePending() error {
	if len(d.pending) == 0 {
		return nil
	}
	sorted := d.gather(d.pending, nil)
	d.pending = nil // encoding needs the room
	segment, err := d.encodeSegment(sorted)
	if len(segment.Slices) > 0 {
		d.manifest.Segments = append(d.manifest.Segments, segment)
	}
	return err
}

// setNewestApart writes a large import without its last run. That is the run which people open,
// and its page then need not fetch the durations of all the others.
func (d *draft) setNewestApart() error {
	last := len(d.pending) - 1
	if last < 1 || d.queued.rows <= d.limits().SliceRows || len(d.dropped) > 0 {
		return nil
	}
	newest := d.pending[last]
	d.pending = d.pending[:last]
	err := d.writePending()
	d.queue(newest)
	return err
}

// settleSegments merges pieces in tiers and rewrites those that hold dropped
// runs. It gives the entries that lost results and have none left in their segment.
func (d *draft) settleSegments(ctx context.Context) (orphans map[int32]bool, err error) {
	if err := d.setNewestApart(); err != nil {
		return nil, err
	}
	pieces := d.pieces()
	sizes := make([]int, len(pieces))
	for i, p := range pieces {
		sizes[i] = p.rows
	}
	// A run that waits for more shards would only have to be taken out again.
	awaited := len(d.newRuns) == 1 && len(model.MissingShards(d.newRuns[0].Jobs)) > 0
	fits := func(t tier) bool { return (!awaited || t.to < len(pieces)) && d.fits(pieces[t.from:t.to], t.rows) }
	orphans = map[int32]bool{}
	segments := []history.Segment{}
	for _, t := range planTiers(sizes, d.segmentRule(), fits) {
		only := pieces[t.from]
		if t.to-t.from == 1 && !only.dirty {
			segments = append(segments, *only.stored)
			continue
		}
		segment, err := d.merge(ctx, pieces[t.from:t.to], orphans)
		if err != nil {
			return nil, err
		}
		if len(segment.Slices) > 0 {
			segments = append(segments, segment)
		}
	}
	d.manifest.Segments, d.pending = segments, nil
	return orphans, nil
}

func (d *draft) pieces() []piece {
	var pieces []piece
	for i := range d.manifest.Segments {
		segment := &d.manifest.Segments[i]
		p := piece{stored: segment, first: segment.FirstRun, last: segment.LastRun, rows: segment.Results()}
		for _, slice := range segment.Slices {
			p.textBytes += slice.Details.Bytes
		}
		pieces = append(pieces, p)
	}
	for _, run := range d.dropped {
		i := d.manifest.SegmentOf(run)
		if i != model.Unknown {
			pieces[i].rows -= run.Results
			pieces[i].dirty = true
		}
	}
	if len(d.pending) > 0 {
		queued := d.queued
		queued.dirty = true
		pieces = append(pieces, queued)
	}
	return pieces
}

func (d *draft) merge(ctx context.Context, pieces []piece, orphans map[int32]bool) (history.Segment, error) {
	if _, err := d.entryIndex(ctx); err != nil {
		return history.Segment{}, err
	}
	var refs []history.SliceRef
	var replaced []history.File
	for _, p := range pieces {
		if p.stored != nil {
			refs = append(refs, p.stored.Refs(nil)...)
			replaced = append(replaced, p.stored.Files()...)
		}
	}
	blocks, err := d.loader.Blocks(ctx, refs, history.WithAll)
	if err != nil {
		return history.Segment{}, err
	}
	d.loader.Forget(replaced)
	if pieces[len(pieces)-1].stored == nil {
		blocks = append(blocks, d.pending...)
		d.pending = nil // encoding needs the room
	}
	return d.encodeSegment(d.gather(blocks, orphans))
}
