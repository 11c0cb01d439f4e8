package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// Entry is a row of the catalogue: a test with one set of tags. A test whose
// tags changed, or that has an alias, has several entries.
type Entry struct {
	Number                      int32 // results refer to it
	ID                          string
	Project, File, Suite, Title string
	Path                        string // in the repository, if known
	Repository                  string // the one that Path is in
	TagLines                    string // one tag a line
	Owners                      string // separated by spaces; worked out when reading, and not stored
}

// Tags splits TagLines.
func (e *Entry) Tags() []string {
	if e.TagLines == "" {
		return nil
	}
	return strings.Split(e.TagLines, "\n")
}

// HasTag ignores letter case.
func (e *Entry) HasTag(tag string) bool {
	for line := range strings.SplitSeq(e.TagLines, "\n") {
		if strings.EqualFold(line, tag) {
			return true
		}
	}
	return false
}

// Test gives the entry as a Test.
func (e *Entry) Test() *model.Test {
	return &model.Test{
		Project: e.Project, File: e.File, Suite: e.Suite, Title: e.Title, Tags: e.Tags(), Path: e.Path, FixedID: e.ID,
	}
}

// FullName is the file, suite and title on one line.
func (e *Entry) FullName() string {
	levels := []string{e.File, e.Suite, e.Title}
	if strings.HasSuffix(e.File, e.Suite) {
		levels[1] = ""
	}
	name := strings.Join(slices.DeleteFunc(levels, func(s string) bool { return s == "" }), model.SuiteSeparator)
	if e.Project != "" {
		name += " [" + e.Project + "]"
	}
	return name
}

// Catalogue is every test of a history. Tests are known by their index in Tests.
type Catalogue struct {
	Entries []*Entry // by Number; nil where one was removed
	Tests   []*Entry // each test's entry in its latest run, under its present name
	TestOf  []int32  // by entry number; Unknown where the entry was removed

	byID map[string]int32
	// Worked out when first asked for:
	fileOf, ranks []int32
	files         []string
	places        *Places
}

// NewCatalogue groups entries into tests. Of the entries of one id, the last is current.
func NewCatalogue(files [][]Entry, aliases []Alias) *Catalogue {
	size := 0
	for _, entries := range files {
		for i := range entries {
			size = max(size, int(entries[i].Number)+1)
		}
	}
	c := &Catalogue{
		Entries: make([]*Entry, size),
		TestOf:  slices.Repeat([]int32{model.Unknown}, size),
		byID:    make(map[string]int32, size),
	}
	renamed := resolveAliases(aliases)
	for _, entries := range files {
		for i := range entries {
			entry := &entries[i]
			id, isOld := renamed[entry.ID]
			if !isOld {
				id = entry.ID
			}
			test, known := c.byID[id]
			switch {
			case !known:
				test = int32(len(c.Tests))
				c.byID[id], c.Tests = test, append(c.Tests, entry)
			case !isOld:
				c.Tests[test] = entry
			}
			c.Entries[entry.Number], c.TestOf[entry.Number] = entry, test
		}
	}
	for old, id := range renamed {
		if test, ok := c.byID[id]; ok {
			c.byID[old] = test
		}
	}
	return c
}

// WithJoins gives the user's aliases together with the site's own joins. An alias that
// names a former id applies to the test's present one.
func WithJoins(aliases, joins []Alias) []Alias {
	if len(joins) == 0 {
		return aliases
	}
	present := resolveAliases(joins)
	all := slices.Clone(joins)
	for _, alias := range aliases {
		alias.Old = cmp.Or(present[alias.Old], alias.Old)
		alias.New = cmp.Or(present[alias.New], alias.New)
		if alias.Old != alias.New {
			all = append(all, alias)
		}
	}
	return all
}

// resolveAliases maps each old id to the end of its chain of renames.
func resolveAliases(aliases []Alias) map[string]string {
	next := make(map[string]string, len(aliases))
	for _, alias := range aliases {
		next[alias.Old] = alias.New
	}
	final := make(map[string]string, len(aliases))
	for old, id := range next {
		for range aliases { // bounded, should a manifest hold a cycle
			later, ok := next[id]
			if !ok {
				break
			}
			id = later
		}
		final[old] = id
	}
	return final
}

// Find gives the test with an id, present or former.
func (c *Catalogue) Find(id string) (test int32, ok bool) {
	test, ok = c.byID[id]
	return test, ok
}

// EntrySet chooses entries by number. Nil chooses all.
type EntrySet []bool

// Has reports whether the entry is chosen.
func (s EntrySet) Has(entry int32) bool { return s == nil || s[entry] }

// Where chooses the entries of within that pass a test.
func (c *Catalogue) Where(within EntrySet, keep func(*Entry) bool) EntrySet {
	set := make(EntrySet, len(c.Entries))
	for number, entry := range c.Entries {
		set[number] = entry != nil && within.Has(entry.Number) && keep(entry)
	}
	return set
}

// EntriesOf chooses the entries of within that belong to some tests.
func (c *Catalogue) EntriesOf(within EntrySet, tests ...int32) EntrySet {
	wanted := make([]bool, len(c.Tests))
	for _, test := range tests {
		wanted[test] = true
	}
	return c.Where(within, func(e *Entry) bool { return wanted[c.TestOf[e.Number]] })
}

// Groups numbers the distinct keys of the entries, in order of first appearance.
func (c *Catalogue) Groups(key func(*Entry) string) (groupOf []int32, keys []string) {
	groupOf = make([]int32, len(c.Entries))
	index, group := map[string]int32{}, int32(0)
	for number, entry := range c.Entries {
		if entry == nil {
			continue
		}
		k := key(entry)
		if len(keys) == 0 || k != keys[group] { // neighbours mostly share it
			var known bool
			group, known = index[k]
			if !known {
				group = int32(len(keys))
				index[k], keys = group, append(keys, k)
			}
		}
		groupOf[number] = group
	}
	return groupOf, keys
}
