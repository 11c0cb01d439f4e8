package detect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// Rename pairs a removed test with an added one that is likely the same.
type Rename struct {
	Removed, Added int     // indices into the lists given
	Score          float64 // 0 to 1
	Reason         string
}

// renameRule finds pairs that share a key, and scores them by the text that differs.
type renameRule struct {
	reason       string
	split        func(*model.Test) (key, text string)
	floor, least float64 // the score of texts with nothing in common; the likeness that a pair needs
}

// renameRules are tried in turn, the surest first.
var renameRules = [...]renameRule{
	{"same suite and title in another file", func(t *model.Test) (string, string) {
		return join(t.Project, t.Suite, t.Title), t.File
	}, 0.8, 0},
	{"same file and title in another suite", func(t *model.Test) (string, string) {
		return join(t.Project, t.File, t.Title), t.Suite
	}, 0.75, 0},
	{"same test in another project", func(t *model.Test) (string, string) {
		return join(t.File, t.Suite, t.Title), t.Project
	}, 0.6, 0},
	{"similar title in the same suite", func(t *model.Test) (string, string) {
		return join(t.Project, t.File, t.Suite), t.Title
	}, 0, 0.6},
	{"same title in a similar file and suite", func(t *model.Test) (string, string) {
		return join(t.Project, t.Title), t.File + " " + t.Suite
	}, 0.2, 0.5},
}

const (
	// A pair must beat its rivals by this much likeness, or it is a guess.
	renameMargin = 0.03
	// In a large group, a test is compared with this many on each side in sorted order.
	renameReach = 24
)

// SuggestRenames gives the likely one-to-one pairs, best first.
func SuggestRenames(removed, added []*model.Test) []Rename {
	// Paired tests become nil in these copies.
	removed = slices.Clone(removed)
	added = slices.Clone(added)
	var renames []Rename
	for _, rule := range renameRules {
		newer := rule.group(added)
		for key, older := range rule.group(removed) {
			for _, pair := range rule.match(older, newer[key]) {
				renames = append(renames, pair)
				removed[pair.Removed] = nil
				added[pair.Added] = nil
			}
		}
	}
	slices.SortFunc(renames, func(x, y Rename) int {
		return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.Removed, y.Removed))
	})
	return renames
}

type candidate struct {
	index        int
	text         string
	pairs        []uint16
	best         *candidate
	first, rival float64 // the two highest likenesses
}

func (r *renameRule) group(tests []*model.Test) map[string][]*candidate {
	groups := map[string][]*candidate{}
	for i, test := range tests {
		if test != nil {
			key, text := r.split(test)
			found := &candidate{index: i, text: strings.ToLower(text), first: -1, rival: -1}
			groups[key] = append(groups[key], found)
		}
	}
	return groups
}

// match pairs the candidates that are each other's clear favourite.
func (r *renameRule) match(older, newer []*candidate) []Rename {
	byText := func(x, y *candidate) int { return strings.Compare(x.text, y.text) }
	slices.SortStableFunc(newer, byText)
	for _, old := range older {
		at, _ := slices.BinarySearchFunc(newer, old, byText)
		from := max(0, min(at-renameReach, len(newer)-2*renameReach))
		for _, other := range newer[from:min(from+2*renameReach, len(newer))] {
			alike := likeness(old.letterPairs(), other.letterPairs())
			old.consider(other, alike)
			other.consider(old, alike)
		}
	}
	var renames []Rename
	for _, old := range older {
		if old.best == nil || old.best.best != old {
			continue
		}
		lead := old.first - max(old.rival, old.best.rival)
		if old.first >= r.least && lead >= renameMargin {
			renames = append(renames, Rename{old.index, old.best.index, r.floor + (1-r.floor)*old.first, r.reason})
		}
	}
	return renames
}

func (c *candidate) consider(other *candidate, alike float64) {
	c.rival = max(c.rival, min(c.first, alike))
	if alike > c.first {
		c.best, c.first = other, alike
	}
}

// letterPairs gives the text's adjacent bytes, sorted.
func (c *candidate) letterPairs() []uint16 {
	if c.pairs == nil {
		padded := " " + c.text + " "
		for i := 1; i < len(padded); i++ {
			c.pairs = append(c.pairs, uint16(padded[i-1])<<8|uint16(padded[i]))
		}
		slices.Sort(c.pairs)
	}
	return c.pairs
}

// likeness is Dice's coefficient of two sorted lists.
func likeness(x, y []uint16) float64 {
	shared := 0
	for i, j := 0, 0; i < len(x) && j < len(y); {
		left, right := x[i], y[j]
		shared += count(left == right)
		i += count(left <= right)
		j += count(right <= left)
	}
	return 2 * float64(shared) / float64(len(x)+len(y))
}

func join(fields ...string) string { return strings.Join(fields, "\x00") }
