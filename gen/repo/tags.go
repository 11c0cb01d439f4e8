package repo

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// tagOrder keeps a test's tags those of its latest run. A reader takes them from the test's
// last row in the list of entries, so the entry of that run is moved there if another follows it.
type tagOrder struct {
	latest map[string]*model.Run // by stream
	// By test number: the entry that is listed last, and the one that should be.
	last, current []int32
}

func newTagOrder(runs map[int32]*model.Run, stored *history.TestIndex) tagOrder {
	order := tagOrder{latest: latestOfStreams(maps.Values(runs)), last: make([]int32, stored.Len())}
	for test := range order.last {
		order.last[test] = stored.Current(int32(test))
	}
	order.current = slices.Clone(order.last)
	return order
}

func (o *tagOrder) tests() int { return len(o.last) }

// addTest gives the number of a new test.
func (o *tagOrder) addTest() int32 {
	o.last = append(o.last, model.Unknown)
	o.current = append(o.current, model.Unknown)
	return int32(len(o.last) - 1)
}

// list records that an entry is now its test's last row.
func (o *tagOrder) list(test, entry int32) {
	o.last[test] = entry
	if o.current[test] == model.Unknown {
		o.current[test] = entry
	}
}

// admit reports whether a run that is being added is the latest of its stream.
func (o *tagOrder) admit(run *model.Run) bool {
	latest := o.latest[run.Stream]
	isLatest := latest == nil || latest.Key == run.Key || run.StartedAt >= latest.StartedAt
	if isLatest {
		o.latest[run.Stream] = run
	}
	return isLatest
}

func (o *tagOrder) makeCurrent(test, entry int32) { o.current[test] = entry }

// takeMoved gives the entries that must be listed again, after all others.
func (o *tagOrder) takeMoved() []int32 {
	var moved []int32
	for test, entry := range o.current {
		if o.last[test] != entry {
			moved = append(moved, entry)
			o.last[test] = entry
		}
	}
	return moved
}

// restoreTags gives tests the tags of the run that is the latest of its stream, now that a later one is dropped.
func (d *draft) restoreTags(ctx context.Context) error {
	if d.entries == nil || len(d.dropped) == 0 {
		return nil
	}
	order := &d.entries.tags
	var runs []*model.Run
	for stream, latest := range latestOfStreams(slices.Values(d.runs.All())) {
		before := order.latest[stream]
		if before != nil && d.dropped[before.Number] != nil {
			runs = append(runs, latest)
			order.latest[stream] = latest
		}
	}
	h := &history.History{Manifest: d.manifest, Loader: d.loader}
	return h.Scan(ctx, h.Spans(runs), nil, 0, func(span *history.Span) {
		span.EachEntry(nil, func(b *history.Block, entry int32, from, to int) {
			isAsked := func(run uint16) bool { return span.Index[run] != model.Unknown }
			if slices.ContainsFunc(b.Run[from:to], isAsked) {
				order.makeCurrent(d.entries.testOf[entry], entry)
			}
		})
	})
}

func latestOfStreams(runs iter.Seq[*model.Run]) map[string]*model.Run {
	latest := map[string]*model.Run{}
	for run := range runs {
		if latest[run.Stream] == nil || model.CompareRuns(run, latest[run.Stream]) > 0 {
			latest[run.Stream] = run
		}
	}
	return latest
}
