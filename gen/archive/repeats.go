package archive

import (
	"slices"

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
// It looks only at the titles that wanted accepts.
func repeats(results []model.Result, wanted func(title string) bool) [][]int {
	first := map[model.Identity]int{}
	groupOf := map[int]int{}
	var groups [][]int
	for i := range results {
		if !wanted(results[i].Test.Title) {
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
			group, groupOf[at] = len(groups), len(groups)
			groups = append(groups, []int{at})
		}
		groups[group] = append(groups[group], i)
	}
	return groups
}

// foldRepeats makes one result of a test's repeats where all but the last
// failed, and areAttempts agrees.
func foldRepeats(results []model.Result, areAttempts func([]model.Result) bool) []model.Result {
	failing := func(r model.Result) bool { return r.Outcome.Failing() }
	failed := map[string]bool{}
	for _, r := range results {
		if failing(r) {
			failed[r.Test.Title] = true
		}
	}
	for _, group := range repeats(results, func(title string) bool { return failed[title] }) {
		var attempts []model.Result
		for _, i := range group {
			attempts = append(attempts, results[i])
		}
		last := len(attempts) - 1
		if attempts[last].Outcome == model.Skipped || !areAttempts(attempts) ||
			slices.ContainsFunc(attempts[:last], func(r model.Result) bool { return !failing(r) }) {
			continue
		}
		for _, i := range group {
			results[i].Test = nil
		}
		results[group[0]] = retried(attempts)
	}
	return slices.DeleteFunc(results, func(r model.Result) bool { return r.Test == nil })
}

// tellApart adds variants[i] to the title of each result that shares its name
// with another variant.
func tellApart(results []model.Result, variants []string) {
	if !slices.ContainsFunc(variants, func(v string) bool { return v != "" }) {
		return
	}
	for _, group := range repeats(results, func(string) bool { return true }) {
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

// parameter spells a test's parameter for its title.
func parameter(name, value string) string {
	if redact.SecretName(name) {
		value = redact.Mask
	}
	return name + "=" + value
}
