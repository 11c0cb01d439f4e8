package triage

import (
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
)

// Names for the earlier run of a comparison.
const (
	PreviousRun  = "previous"
	LastGreenRun = "green"
)

// FindPair finds two runs to compare. The first is looked for in the stream of the second.
func FindPair(s *query.Selection, first, second string) (a, b *model.Run, err error) {
	if b, err = s.FindRun(second); err != nil {
		return nil, nil, err
	}
	switch first {
	case PreviousRun:
		a = Neighbours(s.History, b).Previous
		err = query.NotFoundError(b.ID + " is the first run of its stream; there is nothing to compare it with")
	case LastGreenRun:
		a = Neighbours(s.History, b).LastGreen
		err = query.NotFoundError("no run before " + b.ID + " passed on its branch; name the run to compare it with")
	default:
		a, err = s.FindRunBeside(first, b)
	}
	if a == nil {
		return nil, nil, err
	}
	return a, b, nil
}

// RenamesIn suggests pairs among a comparison's removed and added tests.
func RenamesIn(c *query.Comparison) []Rename {
	entries := func(difference string) (entries []*history.Entry) {
		for _, pair := range c.Of(difference) {
			entries = append(entries, pair.Entry)
		}
		return entries
	}
	return SuggestRenames(entries(query.Removed), entries(query.Added), c.B.Run)
}
