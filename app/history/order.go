package history

import (
	"cmp"
	"slices"
	"strings"
)

// OrderBy sorts the indices below n by small keys from zero, keeping the order of equal ones.
// It counts and does not compare, which matters with hundreds of thousands of tests.
func OrderBy(n int, key func(i int) int32) []int32 {
	keys, most := make([]int32, n), int32(0)
	for i := range keys {
		keys[i] = key(i)
		most = max(most, keys[i])
	}
	next := make([]int32, most+2)
	for _, k := range keys {
		next[k+1]++
	}
	for k := range most {
		next[k+1] += next[k]
	}
	order := make([]int32, n)
	for i, k := range keys {
		order[next[k]] = int32(i)
		next[k]++
	}
	return order
}

// Reorder gives a list's items in the order of their keys, as OrderBy does.
func Reorder[T any](list []T, key func(*T) int32) []T {
	sorted := make([]T, len(list))
	for to, from := range OrderBy(len(list), func(i int) int32 { return key(&list[i]) }) {
		sorted[to] = list[from]
	}
	return sorted
}

// CompareEntries orders tests by name.
func CompareEntries(a, b *Entry) int {
	if order := strings.Compare(a.File, b.File); order != 0 {
		return order
	}
	order := strings.Compare(a.Suite, b.Suite)
	if order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Title, b.Title), strings.Compare(a.Project, b.Project))
}

// Files numbers the distinct files, and gives each entry's.
func (c *Catalogue) Files() (fileOf []int32, names []string) {
	if c.fileOf == nil {
		c.fileOf, c.files = c.Groups(func(e *Entry) string { return e.File })
	}
	return c.fileOf, c.files
}

// Ranks gives each entry's place in the order of CompareEntries.
func (c *Catalogue) Ranks() []int32 {
	if c.ranks != nil {
		return c.ranks
	}
	fileOf, names := c.Files()
	sorted := slices.Sorted(slices.Values(names))
	fileRanks := make([]int32, len(names))
	for i, name := range names {
		rank, _ := slices.BinarySearch(sorted, name)
		fileRanks[i] = int32(rank)
	}
	entries := slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool { return e == nil })
	entries = Reorder(entries, func(e **Entry) int32 { return fileRanks[fileOf[(*e).Number]] })
	c.ranks = make([]int32, len(c.Entries))
	for from, to := 0, 0; from < len(entries); from = to {
		for to < len(entries) && fileOf[entries[to].Number] == fileOf[entries[from].Number] {
			to++
		}
		slices.SortFunc(entries[from:to], CompareEntries)
	}
	for rank, entry := range entries {
		c.ranks[entry.Number] = int32(rank)
	}
	return c.ranks
}
