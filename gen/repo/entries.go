package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// entryIndex numbers the tests of a draft. It reads the stored entries of only the tests that it meets.
type entryIndex struct {
	stored *history.TestIndex
	made   []*history.Entry // numbered on from the stored ones
	// By entry number, the number of its test.
	testOf []int32
	// Of the tests that have been met:
	tests     map[string]int32  // numbers by id
	paths     map[string]string // by id, where known
	known     map[entryKey]int32
	byPointer map[*model.Test]int32

	joined map[string]string // present ids by former ones
	tags   tagOrder

	// Not yet written:
	added      []*history.Entry
	addedJoins []history.Alias
}

type entryKey struct{ id, path, tags string }

func (d *draft) entryIndex(ctx context.Context) (*entryIndex, error) {
	if d.entries != nil {
		return d.entries, nil
	}
	stored, err := d.loader.EntryIndex(ctx, d.manifest.Tests)
	if err != nil {
		return nil, err
	}
	index := &entryIndex{
		stored: stored, testOf: slices.Clip(stored.TestOf), tags: newTagOrder(d.byNumber, stored),
		tests: map[string]int32{}, paths: map[string]string{}, known: map[entryKey]int32{},
		byPointer: map[*model.Test]int32{}, joined: map[string]string{},
	}
	for _, q := range d.manifest.Quarantines {
		index.paths[q.Test] = cmp.Or(index.pathOf(q.Test), q.Path)
	}
	joins, err := d.loader.JoinRows(ctx, d.manifest.Joins)
	if err != nil {
		return nil, err
	}
	for _, join := range slices.Concat(joins...) {
		index.joined[join.Old] = join.New
	}
	d.entries = index
	return index, nil
}

func (x *entryIndex) entry(number int32) *history.Entry {
	stored := int32(len(x.stored.TestOf))
	if number < stored {
		return x.stored.Entry(number)
	}
	return x.made[number-stored]
}

// meet gives the number of the test with an id, if there is one. Its entries and its path are known from then on.
func (x *entryIndex) meet(id string) (test int32, ok bool) {
	if test, ok = x.tests[id]; ok {
		return test, true
	}
	if test, ok = x.stored.Find(id); !ok {
		return 0, false
	}
	x.tests[id] = test
	for number := range x.stored.EntriesOfTest(test) {
		path, tags := x.stored.Variant(number)
		x.known[entryKey{id, path, tags}] = number
		if path != "" && x.paths[id] == "" {
			x.paths[id] = path
		}
	}
	return test, true
}

// pathOf gives the latest path of the test with an id, or "".
func (x *entryIndex) pathOf(id string) string {
	x.meet(id)
	return x.paths[id]
}

// add gives a new entry its number.
func (x *entryIndex) add(entry *history.Entry) {
	test, ok := x.meet(entry.ID)
	if !ok {
		test = x.tags.addTest()
		x.tests[entry.ID] = test
	}
	entry.Number = int32(len(x.testOf))
	x.testOf = append(x.testOf, test)
	x.known[entryKey{entry.ID, entry.Path, entry.TagLines}] = entry.Number
	x.tags.list(test, entry.Number)
	x.made = append(x.made, entry)
	x.added = append(x.added, entry)
}

// mostPointers bounds the tests that are remembered by pointer, since a source may make new ones for every run.
const mostPointers = 1 << 16

// numbers finds or makes the entries of a run's results.
func (x *entryIndex) numbers(run *model.Run, results []model.Result) []int32 {
	entries := make([]int32, len(results))
	isLatest := x.tags.admit(run)
	if len(x.byPointer) > max(mostPointers, 2*len(results)) {
		clear(x.byPointer)
	}
	for i := range results {
		entries[i] = x.number(results[i].Test, run.Repository)
		if isLatest {
			x.tags.makeCurrent(x.testOf[entries[i]], entries[i])
		}
	}
	x.joinFormerIDs(results, entries)
	return entries
}

func (x *entryIndex) number(test *model.Test, repository string) int32 {
	if number, ok := x.byPointer[test]; ok {
		return number
	}
	id := x.identify(test)
	key := entryKey{id, x.pathOf(id), tagLines(test.Tags)}
	number, ok := x.known[key]
	if !ok {
		entry := &history.Entry{
			ID: id, Project: test.Project, File: test.File, Suite: test.Suite, Title: test.Title,
			Path: key.path, TagLines: key.tags,
		}
		if key.path != "" {
			entry.Repository = repository
		}
		x.add(entry)
		number = entry.Number
	}
	x.byPointer[test] = number
	return number
}

func tagLines(tags []string) string {
	lines := make([]string, len(tags))
	for i, tag := range tags {
		lines[i] = strings.ToValidUTF8(strings.ReplaceAll(tag, "\n", " "), "\uFFFD")
	}
	return strings.Join(lines, "\n")
}

// settleEntries writes new entries, and removes those orphans that no result refers to any more.
func (d *draft) settleEntries(ctx context.Context, orphans map[int32]bool) (err error) {
	x := d.entries
	if x == nil {
		return nil
	}
	moved := x.tags.takeMoved()
	if len(x.added)+len(moved)+len(x.addedJoins)+len(orphans) == 0 {
		return nil
	}
	if err := d.discardUsed(ctx, orphans); err != nil {
		return err
	}
	d.keepQuarantinedPaths(orphans)
	m := d.manifest
	rows, keep := x.changedRows(moved, orphans)
	if m.Tests, err = entryList(d).update(ctx, m.Tests, rows, keep); err != nil {
		return err
	}
	if m.Joins, err = joinList(d).update(ctx, m.Joins, x.addedJoins, nil); err != nil {
		return err
	}
	x.added = nil
	x.addedJoins = nil
	if len(orphans) > 0 {
		d.entries = nil
	} else if !bringsChoices(m, rows) {
		return nil
	}
	files, err := d.loader.EntryRows(ctx, m.Tests)
	m.Projects, m.Tags = choicesOf(files)
	return err
}

// changedRows gives the rows to append to the list of entries, and the test of which rows stay. That is nil if all do.
func (x *entryIndex) changedRows(moved []int32, orphans map[int32]bool) ([]history.Entry, func(*history.Entry) bool) {
	rows := make([]history.Entry, 0, len(x.added)+len(moved))
	for _, entry := range x.added {
		rows = append(rows, *entry)
	}
	if len(moved)+len(orphans) == 0 {
		return rows, nil
	}
	lastRow := map[int32]*history.Entry{}
	for _, number := range moved {
		rows = append(rows, *x.entry(number))
		lastRow[number] = &rows[len(rows)-1]
	}
	return rows, func(e *history.Entry) bool { return !orphans[e.Number] && cmp.Or(lastRow[e.Number], e) == e }
}

// discardUsed looks at the newest segments first, where nearly every test shows up.
func (d *draft) discardUsed(ctx context.Context, entries map[int32]bool) error {
	for i := len(d.manifest.Segments) - 1; i >= 0 && len(entries) > 0; i-- {
		wanted := make(history.EntrySet, len(d.entries.testOf))
		for entry := range entries {
			wanted[entry] = true
		}
		blocks, err := d.loader.Blocks(ctx, d.manifest.Segments[i].Refs(wanted), 0)
		if err != nil {
			return err
		}
		for _, block := range blocks {
			for _, entry := range block.Tests {
				delete(entries, entry)
			}
		}
	}
	return nil
}
