package repo

import (
	"context"
	"path"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// identify gives a test's id in this site. The first folder in which a name is found keeps the
// name's id, and with it the results that have no path. In any other folder it is another test.
// A move between the files of a folder changes nothing, as is usual within a Go package.
func (x *entryIndex) identify(test *model.Test) string {
	id := test.ID()
	if test.Path == "" {
		return id
	}
	folder := path.Dir(test.Path)
	first := x.pathOf(id)
	if first != "" && path.Dir(first) != folder {
		id = model.HashID(id, folder)
	}
	x.paths[id] = test.Path
	return id
}

// identified gives a record whose tests have the ids that they have in this site.
func (x *entryIndex) identified(record *model.Record) *model.Record {
	own := *record
	own.Results = slices.Clone(record.Results)
	for i := range own.Results {
		test := *own.Results[i].Test
		test.FixedID = x.identify(&test)
		own.Results[i].Test = &test
	}
	return &own
}

// joinFormerIDs joins each test of a run to the history that an earlier release stored under
// another id, unless a test of the run has that id now.
func (x *entryIndex) joinFormerIDs(results []model.Result, entries []int32) {
	var inRun map[int32]bool
	for i := range results {
		test := results[i].Test
		if test.Former == nil {
			continue
		}
		former, stored := x.meet(test.Former.ID())
		if !stored {
			continue
		}
		if inRun == nil {
			inRun = make(map[int32]bool, len(entries))
			for _, entry := range entries {
				inRun[x.testOf[entry]] = true
			}
		}
		if !inRun[former] {
			x.join(history.Alias{Old: test.Former.ID(), New: x.identify(test)})
		}
	}
}

// join reports false if the old id is joined already, or if the two would form a circle.
func (x *entryIndex) join(join history.Alias) bool {
	if x.joined[join.Old] != "" {
		return false
	}
	for id := join.New; id != ""; id = x.joined[id] {
		if id == join.Old {
			return false
		}
	}
	x.joined[join.Old] = join.New
	x.addedJoins = append(x.addedJoins, join)
	return true
}

// Joins reads the ids that a site has joined by itself, to carry them into another.
func Joins(ctx context.Context, h *history.History) ([]history.Alias, error) {
	files, err := h.JoinRows(ctx, h.Joins)
	return slices.Concat(files...), err
}
