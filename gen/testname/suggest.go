package testname

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
)

// volatileParts match what tests often make up anew for each run, the most particular first.
var volatileParts = []string{
	`[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`,
	`\d{4}-\d\d-\d\d[T ][\d:.]+Z?`,
	`\d{4}-\d\d-\d\d`,
	`\w{3} \w{3} \d\d \d{4} [\d:]{8}`, // a JavaScript date
	`\d{4,}`,
	`\b[0-9a-f]{6,}\b`,
	`\b[a-z]{2,4}_[0-9A-Za-z]{12,}\b`, // an id with a prefix
	`\d+`,
}

// Change is how the tests of a run differ from those of the run before it.
type Change struct{ Kept, Gone, New []model.Test }

// Suggestion is a mask under which some new tests would have continued tests that are gone.
type Suggestion struct {
	Pattern string
	Tests   int
	// Before and After are the names of one of them.
	Before, After string
}

// FewestSuggested is more tests than an author is likely to renumber at once.
const FewestSuggested = 5

// SuggestMask gives the mask that joins most tests, among those that leave the kept tests as they are.
func SuggestMask(change Change) (best Suggestion, ok bool) {
	if min(len(change.Gone), len(change.New)) < FewestSuggested {
		return best, false
	}
	try := func(part string) {
		found := change.joinedBy(part)
		if found.Tests > best.Tests && change.altersKept(part) {
			found = change.joinedBy(withLead(part, found))
			if change.altersKept(found.Pattern) {
				return
			}
		}
		if found.Tests > best.Tests {
			best = found
		}
	}
	isGoodEnough := func() bool { return 10*best.Tests >= 9*min(len(change.Gone), len(change.New)) }
	for i := 0; i < len(volatileParts) && !isGoodEnough(); i++ {
		try(volatileParts[i])
	}
	if !isGoodEnough() {
		try(change.allParts())
	}
	return best, best.Tests >= FewestSuggested
}

// allParts matches each volatile part that the new tests have and the kept ones lack, for names that have several.
func (c Change) allParts() string {
	var parts []string
	rest := slices.Clone(c.New)
	for _, part := range volatileParts {
		mask := regexp.MustCompile(part)
		if !slices.ContainsFunc(rest, matches(mask)) || c.altersKept(part) {
			continue
		}
		parts = append(parts, part)
		for i := range rest {
			rest[i] = masked(rest[i], mask)
		}
	}
	return strings.Join(parts, "|")
}

func matches(mask *regexp.Regexp) func(model.Test) bool {
	return func(test model.Test) bool { return mask.MatchString(test.Title) || mask.MatchString(test.Suite) }
}

func masked(test model.Test, mask *regexp.Regexp) model.Test {
	test.Suite = mask.ReplaceAllLiteralString(test.Suite, Mark)
	test.Title = mask.ReplaceAllLiteralString(test.Title, Mark)
	return test
}

// joinedBy counts the new tests that a mask pairs with one that is gone. It leaves out those that it would make one.
func (c Change) joinedBy(pattern string) Suggestion {
	found := Suggestion{Pattern: pattern}
	mask := regexp.MustCompile(pattern)
	if pattern == "" || !slices.ContainsFunc(c.New, matches(mask)) {
		return found
	}
	type pair struct{ gone, added []model.Test }
	pairs := map[model.Identity]*pair{}
	var order []*pair
	for _, test := range c.New {
		same := masked(test, mask)
		if same.Identity() == test.Identity() { // a mask that is set already has renamed it
			continue
		}
		if pairs[same.Identity()] == nil {
			pairs[same.Identity()] = &pair{}
			order = append(order, pairs[same.Identity()])
		}
		p := pairs[same.Identity()]
		p.added = append(p.added, test)
	}
	for _, test := range c.Gone {
		same := masked(test, mask)
		if p := pairs[same.Identity()]; p != nil {
			p.gone = append(p.gone, test)
		}
	}
	for _, p := range order {
		if len(p.gone) == 1 && len(p.added) == 1 {
			found.Tests++
			found.Before, found.After = nameOf(p.gone[0], p.added[0]), nameOf(p.added[0], p.gone[0])
		}
	}
	return found
}

// nameOf gives a test's title, and its suite if that differs from another's.
func nameOf(test, other model.Test) string {
	if test.Suite == other.Suite {
		return test.Title
	}
	return test.Suite + model.SuiteSeparator + test.Title
}

func (c Change) altersKept(pattern string) bool {
	return slices.ContainsFunc(c.Kept, matches(regexp.MustCompile(pattern)))
}

// withLead narrows a pattern to where it follows the same word as in an example, at a place that changed.
func withLead(part string, example Suggestion) string {
	leads := regexp.MustCompile(`(\pL+[^\pL\d]{0,2}?)(?:` + part + `)`)
	unchanged := leads.FindAllString(example.Before, -1)
	for _, match := range leads.FindAllStringSubmatch(example.After, -1) {
		if !slices.Contains(unchanged, match[0]) {
			return regexp.QuoteMeta(match[1]) + part
		}
	}
	return part
}
