package repo

import (
	"cmp"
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
	if test.FixedID != "" { // another site may have met the names in another folder first
		byName := model.HashID(test.Project, test.File, test.Suite, test.Title)
		if id == model.HashID(byName, folder) && x.isIn(byName, folder) {
			id = byName
		}
	}
	if !x.isIn(id, folder) {
		// An id of its own lasts, even once the first folder's test is removed.
		own := model.HashID(id, folder)
		if x.pathOf(id) != "" || x.isIn(own, folder) {
			id = own
		}
	}
	x.paths[id] = test.Path
	return id
}

// isIn reports whether the test with an id is known to be in a folder.
func (x *entryIndex) isIn(id, folder string) bool {
	known := x.pathOf(id)
	return known != "" && path.Dir(known) == folder
}

// keepQuarantinedPaths leaves the path of each removed entry with its quarantine,
// which a test of the same names in another folder must not inherit.
func (d *draft) keepQuarantinedPaths(orphans map[int32]bool) {
	for i := range d.manifest.Quarantines {
		q := &d.manifest.Quarantines[i]
		test, ok := d.entries.stored.Find(q.Test)
		if !ok {
			continue
		}
		for entry := range d.entries.stored.EntriesOfTest(test) {
			if orphans[entry] {
				q.Path = cmp.Or(q.Path, d.entries.pathOf(q.Test))
			}
		}
	}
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
