package archive

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/redact"
)

// retried folds attempts, oldest first, into one result.
func retried(attempts []model.Result) model.Result {
	result := attempts[0]
	for _, attempt := range attempts[1:] {
		result = model.Retry(result, attempt)
	}
	return result
}

// repeats lists, for each test that has several results, their indexes in order.
// If titles is not nil, it looks only at those.
func repeats(results []model.Result, titles map[string]bool) [][]int {
	first := map[model.Identity]int{}
	groupOf := map[int]int{}
	var groups [][]int
	mayRepeat := recurringTitles(results)
	for i := range results {
		title := results[i].Test.Title
		isWanted := titles == nil || titles[title]
		if !isWanted || !mayRepeat(title) {
			continue
		}
		id := results[i].Test.Identity()
		at, seen := first[id]
		if !seen {
			first[id] = i
			continue
		}
		group, ok := groupOf[at]
		if !ok {
			group = len(groups)
			groupOf[at] = group
			groups = append(groups, []int{at})
		}
		groups[group] = append(groups[group], i)
	}
	return groups
}

// foldGroups replaces the results of each repeated test with the one that fold makes of them, if it makes one.
// If clue is not nil, only the titles of the results that it accepts are looked at.
func foldGroups(
	results []model.Result, clue func(model.Result) bool, fold func([]model.Result) (model.Result, bool),
) []model.Result {
	var titles map[string]bool
	if clue != nil {
		titles = map[string]bool{}
		for _, result := range results {
			if clue(result) {
				titles[result.Test.Title] = true
			}
		}
		if len(titles) == 0 {
			return results
		}
	}
	for _, group := range repeats(results, titles) {
		attempts := make([]model.Result, len(group))
		for n, i := range group {
			attempts[n] = results[i]
		}
		folded, ok := fold(attempts)
		if !ok {
			continue
		}
		for _, i := range group {
			results[i].Test = nil
		}
		results[group[0]] = folded
	}
	return slices.DeleteFunc(results, func(r model.Result) bool { return r.Test == nil })
}

// foldFailedRepeats makes one result of a test's repeats where all but the last failed, and areAttempts agrees.
func foldFailedRepeats(results []model.Result, areAttempts func([]model.Result) bool) []model.Result {
	return foldGroups(results, failing, func(attempts []model.Result) (model.Result, bool) {
		last := len(attempts) - 1
		followsFailures := countFunc(attempts[:last], failing) == last && attempts[last].Outcome != model.Skipped
		if !followsFailures || !areAttempts(attempts) {
			return model.Result{}, false
		}
		return retried(attempts), true
	})
}

// sortedFirst gives the results that first accepts, and then the others.
func sortedFirst(results []model.Result, first func(model.Result) bool) []model.Result {
	var before, after []model.Result
	for _, result := range results {
		if first(result) {
			before = append(before, result)
		} else {
			after = append(after, result)
		}
	}
	return append(before, after...)
}

// tellApart adds variants[i] to the title of each result that shares its name
// with another variant.
func tellApart(results []model.Result, variants []string) {
	if !slices.ContainsFunc(variants, func(v string) bool { return v != "" }) {
		return
	}
	for _, group := range repeats(results, nil) {
		if !slices.ContainsFunc(group, func(i int) bool { return variants[i] != variants[group[0]] }) {
			continue
		}
		for _, i := range group {
			test := *results[i].Test
			test.Title = withVariant(test.Title, variants[i])
			results[i].Test = &test
		}
	}
}

func withVariant(title, variant string) string {
	if variant == "" {
		return title
	}
	return title + " [" + variant + "]"
}

// parameter spells a test's parameter for its title. Quotes show masking where a secret ends.
func parameter(name, value string) string {
	isSign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if redact.SecretName(name) && strings.ContainsFunc(value, isSign) {
		value = strconv.Quote(value)
	}
	return name + "=" + value
}

// recurringTitles gives a test that is true of every title that recurs, and of few others.
// It spares most results a place in a map, which costs more than reading them did.
func recurringTitles(results []model.Result) func(title string) bool {
	const slotsPerTitle = 16
	counts := make([]uint8, slotsPerTitle*len(results)+1)
	slot := func(title string) *uint8 { return &counts[xxhash.Sum64String(title)%uint64(len(counts))] }
	for i := range results {
		count := slot(results[i].Test.Title)
		*count = min(*count+1, 2)
	}
	return func(title string) bool { return *slot(title) > 1 }
}
