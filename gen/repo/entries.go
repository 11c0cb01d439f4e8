package repo

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// entryIndex numbers the tests of a draft.
type entryIndex struct {
	known     map[entryKey]int32
	byPointer map[*model.Test]int32
	paths     map[string]string // by id, where known
	joined    map[string]string // present ids by former ones
	// By entry number. The same id or file has the same number.
	test, file numbering
	tags       tagOrder

	// Not yet written:
	added      []history.Entry
	addedJoins []history.Alias
}

type entryKey struct{ id, path, tags string }

// numbering gives each distinct string a number, and records one string for each entry.
type numbering struct {
	of    []int32
	index map[string]int32
}

func (n *numbering) set(entry int32, name string) {
	number, ok := n.index[name]
	if !ok {
		if n.index == nil {
			n.index = map[string]int32{}
		}
		number = int32(len(n.index))
		n.index[name] = number
	}
	for len(n.of) <= int(entry) {
		n.of = append(n.of, 0)
	}
	n.of[entry] = number
}

func (d *draft) entryIndex(ctx context.Context) (*entryIndex, error) {
	if d.entries != nil {
		return d.entries, nil
	}
	files, err := d.loader.EntryRows(ctx, d.manifest.Tests)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, entries := range files {
		size += len(entries)
	}
	index := &entryIndex{known: make(map[entryKey]int32, size), byPointer: map[*model.Test]int32{}}
	index.paths = map[string]string{}
	index.joined = map[string]string{}
	index.tags = newTagOrder(d.byNumber)
	index.test.index = make(map[string]int32, size)
	for _, entries := range files {
		for i := range entries {
			index.note(&entries[i])
			index.tags.makeCurrent(index.test.of[entries[i].Number], entries[i].Number)
		}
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

func (x *entryIndex) note(e *history.Entry) {
	x.known[entryKey{e.ID, e.Path, e.TagLines}] = e.Number
	if e.Path != "" {
		x.paths[e.ID] = e.Path
	}
	x.test.set(e.Number, e.ID)
	x.file.set(e.Number, e.File)
	x.tags.note(x.test.of[e.Number], e)
}

// numbers finds or makes the entries of a run's results.
func (x *entryIndex) numbers(run *model.Run, results []model.Result) []int32 {
	entries := make([]int32, len(results))
	isLatest := x.tags.admit(run)
	for i := range results {
		entries[i] = x.number(results[i].Test, run.Repository)
		if isLatest {
			x.tags.makeCurrent(x.test.of[entries[i]], entries[i])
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
	key := entryKey{id, x.paths[id], tagLines(test.Tags)}
	number, ok := x.known[key]
	if !ok {
		number = int32(len(x.test.of))
		if key.path == "" {
			repository = ""
		}
		x.added = append(x.added, history.Entry{
			Number: number, ID: id, Project: test.Project, File: test.File, Suite: test.Suite, Title: test.Title,
			Path: key.path, Repository: repository, TagLines: key.tags,
		})
		x.note(&x.added[len(x.added)-1])
	}
	if len(x.byPointer) > 2*len(x.known) {
		clear(x.byPointer) // the source makes new pointers for every run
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
	if d.entries == nil {
		return nil
	}
	moved := d.entries.tags.takeMoved()
	if len(d.entries.added)+len(moved)+len(d.entries.addedJoins)+len(orphans) == 0 {
		return nil
	}
	if err := d.discardUsed(ctx, orphans); err != nil {
		return err
	}
	m := d.manifest
	added := slices.Concat(d.entries.added, moved)
	lastRow := map[int32]*history.Entry{}
	for i := len(d.entries.added); i < len(added); i++ {
		lastRow[added[i].Number] = &added[i]
	}
	m.Tests, err = entryList(d).update(ctx, m.Tests, added, func(e *history.Entry) bool {
		return !orphans[e.Number] && cmp.Or(lastRow[e.Number], e) == e
	})
	if err != nil {
		return err
	}
	if m.Joins, err = joinList(d).update(ctx, m.Joins, d.entries.addedJoins, nil); err != nil {
		return err
	}
	d.entries.added = nil
	d.entries.addedJoins = nil
	if len(orphans) > 0 {
		d.entries = nil
	}
	files, err := d.loader.EntryRows(ctx, m.Tests)
	m.Projects, m.Tags = choicesOf(files)
	return err
}

// discardUsed looks at the newest segments first, where nearly every test shows up.
func (d *draft) discardUsed(ctx context.Context, entries map[int32]bool) error {
	for i := len(d.manifest.Segments) - 1; i >= 0 && len(entries) > 0; i-- {
		wanted := make(history.EntrySet, len(d.entries.test.of))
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

// choicesOf lists the most used projects and tags. The unnamed project is "".
func choicesOf(files [][]history.Entry) (projects, tags []string) {
	projectUses, tagUses := map[string]int{}, map[string]int{}
	for _, entries := range files {
		for i := range entries {
			projectUses[entries[i].Project]++
			for _, tag := range entries[i].Tags() {
				tagUses[tag]++
			}
		}
	}
	return mostUsed(projectUses), mostUsed(tagUses)
}

func mostUsed(uses map[string]int) []string {
	const maxChoices = 300
	names := slices.SortedFunc(
		maps.Keys(uses),
		func(a, b string) int { return cmp.Or(cmp.Compare(uses[b], uses[a]), cmp.Compare(a, b)) },
	)
	names = names[:min(len(names), maxChoices)]
	slices.Sort(names)
	return names
}
