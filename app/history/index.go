package history

import (
	"cmp"
	"iter"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// TestIndex groups the entries of a history into tests, which it numbers from 0. It reads the names in a
// tests file only when one of them is asked for, so what triage costs follows from its window.
type TestIndex struct {
	TestOf []int32 // by entry number; Unknown where the entry was removed
	// LoadErrors are the tests titled model.NotLoaded.
	LoadErrors []int32

	files []*entryFile
	// rows gives the entries of each file.
	rows    []func() []Entry
	listed  []listing // by entry number
	current []int32   // by test: the entry of its latest run, under its present name
	last    []int32   // by test: the entry that is listed last
	byKey   keyTable
	renamed map[uint64]uint64 // present keys by former ones
}

// listing is where an entry is listed.
type listing struct {
	file, row int32
	previous  int32 // the test's entry that is listed before it, or Unknown
}

// newTestIndex takes the last of the entries of one id as current.
func newTestIndex(files []*entryFile, aliases []Alias) *TestIndex {
	size, rows := 0, 0
	for _, file := range files {
		rows += len(file.numbers)
		for _, number := range file.numbers {
			size = max(size, int(number)+1)
		}
	}
	x := &TestIndex{
		TestOf: slices.Repeat([]int32{model.Unknown}, size), listed: make([]listing, size),
		current: make([]int32, 0, size), last: make([]int32, 0, size),
		files: files, byKey: newKeyTable(rows), renamed: map[uint64]uint64{},
	}
	for old, id := range resolveAliases(aliases) {
		x.renamed[keyOf(old)] = keyOf(id)
	}
	for _, file := range files {
		x.addFile(file)
	}
	slices.Sort(x.LoadErrors)
	x.LoadErrors = slices.Compact(x.LoadErrors)
	return x
}

func (x *TestIndex) addFile(file *entryFile) {
	x.byKey.warm(file.keys)
	for row, key := range file.keys {
		entry := int32(file.numbers[row])
		present, isOld := x.renamed[key]
		test, isNew := x.byKey.add(cmp.Or(present, key))
		if isNew {
			x.current = append(x.current, entry)
			x.last = append(x.last, model.Unknown)
		}
		if !isOld {
			x.current[test] = entry
		}
		x.TestOf[entry] = test
		x.listed[entry] = listing{file: int32(len(x.rows)), row: int32(row), previous: x.last[test]}
		x.last[test] = entry
		if file.notLoaded != nil && file.notLoaded[row] == 1 {
			x.LoadErrors = append(x.LoadErrors, test)
		}
	}
	x.rows = append(x.rows, func() []Entry {
		rows, _ := file.rows() // the file's hash vouches for it, and a column that cannot be read is blank
		return rows
	})
}

// Len is the number of tests.
func (x *TestIndex) Len() int { return len(x.current) }

// Find gives the test with an id, present or former.
func (x *TestIndex) Find(id string) (test int32, ok bool) {
	key := keyOf(id)
	return x.byKey.find(cmp.Or(x.renamed[key], key))
}

// Entry reads an entry that has not been removed.
func (x *TestIndex) Entry(number int32) *Entry {
	at := x.listed[number]
	return &x.rows[at.file]()[at.row]
}

// Variant reads what tells an entry from the others of its id. It costs less than Entry.
func (x *TestIndex) Variant(number int32) (path, tagLines string) {
	at := x.listed[number]
	paths, tags := x.files[at.file].variants()
	return paths[at.row], tags[at.row]
}

// Current is the number of a test's entry in its latest run, under its present name.
func (x *TestIndex) Current(test int32) int32 { return x.current[test] }

// Test reads a test's current entry.
func (x *TestIndex) Test(test int32) *Entry { return x.Entry(x.current[test]) }

// EntriesOfTest yields the numbers of a test's entries, the one that is listed last first.
func (x *TestIndex) EntriesOfTest(test int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for entry := x.last[test]; entry != model.Unknown && yield(entry); {
			entry = x.listed[entry].previous
		}
	}
}

// EntriesOf chooses the entries of within that belong to some tests.
func (x *TestIndex) EntriesOf(within EntrySet, tests ...int32) EntrySet {
	set := make(EntrySet, len(x.TestOf))
	for _, test := range tests {
		for entry := range x.EntriesOfTest(test) {
			set[entry] = within.Has(entry)
		}
	}
	return set
}
