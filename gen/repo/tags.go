package repo

import (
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
	order := tagOrder{latest: map[string]*model.Run{}, last: make([]int32, stored.Len())}
	for _, run := range runs {
		latest := order.latest[run.Stream]
		if latest == nil || model.CompareRuns(run, latest) > 0 {
			order.latest[run.Stream] = run
		}
	}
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
