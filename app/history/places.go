package history

import (
	"cmp"
	"slices"
)

// Places are the rows of the list of files. A test's place is its path in the
// repository, or else the file that its runner names, or else its class.
type Places struct {
	Of    []int32 // by entry number
	Names []string
	// AreFiles is set if they group entries just as the runners' files do, for which runs are stored.
	AreFiles bool
}

// Place is where the entry by itself says that its test is. It is empty if nothing does.
func (e *Entry) Place() string { return cmp.Or(e.Path, e.File, e.Suite) }

// Places groups the entries. Those from before a test's path was known go with its present one.
func (c *Catalogue) Places() *Places {
	if c.places != nil {
		return c.places
	}
	places := &Places{}
	places.Of, places.Names = c.Groups(func(e *Entry) string {
		present := c.Tests[c.TestOf[e.Number]]
		if e.File == "" || e.File == present.File {
			return present.Place()
		}
		return e.Place()
	})
	fileOf, _ := c.Files()
	// Groups are numbered in the order that they first occur, so equal groupings have equal numbers.
	places.AreFiles = slices.Equal(places.Of, fileOf)
	c.places = places
	return places
}
