package history

import "github.com/testlore/testlore/app/model"

// Catalogue is a TestIndex with all its names read, for the views that list or search tests.
type Catalogue struct {
	*TestIndex
	Entries []*Entry // by Number; nil where one was removed
	Tests   []*Entry // each test's entry in its latest run, under its present name

	// Worked out when first asked for:
	fileOf, ranks []int32
	files         []string
	places        *Places
}

func newCatalogue(index *TestIndex) *Catalogue {
	c := &Catalogue{TestIndex: index, Entries: make([]*Entry, len(index.TestOf)), Tests: make([]*Entry, index.Len())}
	for number, test := range index.TestOf {
		if test != model.Unknown {
			c.Entries[number] = index.Entry(int32(number))
		}
	}
	for test := range c.Tests {
		c.Tests[test] = c.Entries[index.Current(int32(test))]
	}
	return c
}

// Where chooses the entries of within that pass a test.
func (c *Catalogue) Where(within EntrySet, keep func(*Entry) bool) EntrySet {
	set := make(EntrySet, len(c.Entries))
	for number, entry := range c.Entries {
		set[number] = entry != nil && within.Has(entry.Number) && keep(entry)
	}
	return set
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
