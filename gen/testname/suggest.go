package testname

import (
	"regexp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// volatileParts match what tests often make up anew for each run, the most particular first.
var volatileParts = []string{
	`[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`,
	`\d{4}-\d\d-\d\d[T ][\d:.]+Z?`,
	`\d{4}-\d\d-\d\d`,
	`\d{4,}`,
	`\b[0-9a-f]{6,}\b`,
	`\d+`,
}

// Change is how the tests of a run differ from those of the run before it.
type Change struct{ Kept, Gone, New []model.Test }

// Suggestion is a mask under which some new tests would have continued tests that are gone.
type Suggestion struct {
	Pattern string
	Tests   int
	// Before and After are the titles of one of them.
	Before, After string
}

// FewestSuggested is more tests than an author is likely to renumber at once.
const FewestSuggested = 5

// SuggestMask gives the mask that joins most tests, among those that leave the kept tests as they are.
func SuggestMask(change Change) (best Suggestion, ok bool) {
	if min(len(change.Gone), len(change.New)) < FewestSuggested {
		return best, false
	}
	for _, part := range volatileParts {
		found := change.joinedBy(part)
		if found.Tests > best.Tests && change.altersKept(part) {
			found = change.joinedBy(withLead(part, found))
		}
		if found.Tests > best.Tests && !change.altersKept(found.Pattern) {
			best = found
		}
	}
	return best, best.Tests >= FewestSuggested
}

func (c Change) joinedBy(pattern string) Suggestion {
	mask := regexp.MustCompile(pattern)
	masked := func(test model.Test) model.Identity {
		test.Suite = mask.ReplaceAllLiteralString(test.Suite, Mark)
		test.Title = mask.ReplaceAllLiteralString(test.Title, Mark)
		return test.Identity()
	}
	gone := map[model.Identity]string{}
	for _, test := range c.Gone {
		gone[masked(test)] = test.Title
	}
	found := Suggestion{Pattern: pattern}
	for _, test := range c.New {
		if before, ok := gone[masked(test)]; ok {
			found.Tests++
			found.Before, found.After = before, test.Title
		}
	}
	return found
}

func (c Change) altersKept(pattern string) bool {
	mask := regexp.MustCompile(pattern)
	return slices.ContainsFunc(c.Kept, func(test model.Test) bool {
		return mask.MatchString(test.Title) || mask.MatchString(test.Suite)
	})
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
