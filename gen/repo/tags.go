package repo

import (
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// tagOrder keeps a test's tags those of its latest run. A reader takes them from the test's
// last row in the list of entries, so the entry of that run is moved there if another follows it.
type tagOrder struct {
	latest map[string]*model.Run // by stream
	rows   []*history.Entry      // by entry number
	// By test number: the entry that is listed last, and the one that should be.
	last, current []int32
}

func newTagOrder(runs map[int32]*model.Run) tagOrder {
	order := tagOrder{latest: map[string]*model.Run{}}
	for _, run := range runs {
		latest := order.latest[run.Stream]
		if latest == nil || model.CompareRuns(run, latest) > 0 {
			order.latest[run.Stream] = run
		}
	}
	return order
}

// note records that an entry is now its test's last row.
func (o *tagOrder) note(test int32, entry *history.Entry) {
	for len(o.rows) <= int(entry.Number) {
		o.rows = append(o.rows, nil)
	}
	o.rows[entry.Number] = entry
	if int(test) == len(o.last) {
		o.last = append(o.last, entry.Number)
		o.current = append(o.current, entry.Number)
	}
	o.last[test] = entry.Number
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
func (o *tagOrder) takeMoved() []history.Entry {
	var moved []history.Entry
	for test, entry := range o.current {
		if o.last[test] != entry {
			moved = append(moved, *o.rows[entry])
			o.last[test] = entry
		}
	}
	return moved
}
