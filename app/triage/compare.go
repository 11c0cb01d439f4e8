package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// Change is the tests of a comparison that differ for one cause.
type Change struct {
	Difference string // query.NewlyFailing, query.Fixed or query.Slower
	Pairs      []query.Pair
	Signature  string
	// Remark is what its tests share, and why it may lie outside the code.
	Remark string
}

// ChangesIn groups a comparison's newly failing and fixed tests by their error. Its slower tests are one group.
func ChangesIn(c *query.Comparison) []Change {
	var changes []Change
	known := signatures{}
	for _, difference := range []string{query.NewlyFailing, query.Slower, query.Fixed} {
		from := len(changes)
		index := map[string]int{}
		for _, pair := range c.Of(difference) {
			result := telling(&pair)
			if result.Inherited {
				continue
			}
			signature := ""
			if difference != query.Slower {
				signature = known.of(result.ErrorText())
			}
			if _, ok := index[signature]; !ok {
				index[signature] = len(changes)
				changes = append(changes, Change{Difference: difference, Signature: signature})
			}
			change := &changes[index[signature]]
			change.Pairs = append(change.Pairs, pair)
		}
		slices.SortStableFunc(changes[from:], func(a, b Change) int { return len(b.Pairs) - len(a.Pairs) })
	}
	for i := range changes {
		changes[i].describe(c)
	}
	return changes
}

// telling gives the result that shows a pair's difference.
func telling(pair *query.Pair) *history.Stored {
	if pair.Difference == query.Fixed {
		return pair.A
	}
	return pair.B
}

func (change *Change) describe(c *query.Comparison) {
	var shared commonGround
	for i := range change.Pairs {
		result := telling(&change.Pairs[i])
		shared.add(result.Entry, result.Run, jobAmongSeveral(result))
	}
	if !c.B.Narrowed { // a filter makes any tests share its project or file
		change.Remark = shared.words()
	}
	if change.Difference == query.Slower && c.MostSlower {
		change.Remark = strings.TrimPrefix(change.Remark+", "+mostSlowedWords, ", ")
	}
}

// Headline is "30 tests newly failing, only on webkit".
func (change *Change) Headline() string {
	what := table.Words(change.Difference)
	if change.Difference == query.Slower {
		var sum Slowdown
		for _, pair := range change.Pairs {
			sum.BeforeMs += int64(pair.A.DurationMs)
			sum.AfterMs += int64(pair.B.DurationMs)
		}
		what = fmt.Sprintf("%.1fx slower", sum.Factor())
	}
	return strings.TrimSuffix(table.Plural(len(change.Pairs), "test")+" "+what+", "+change.Remark, ", ")
}

// SearchWords are words of the signature that every error of the change has, for a search among the tests.
func (change *Change) SearchWords() string {
	const most = 12
	words := slices.DeleteFunc(strings.Fields(change.Signature), func(word string) bool {
		return strings.ContainsAny(word, "<…") // masked or cut
	})
	return strings.Join(words[:min(len(words), most)], " ")
}

// Examples names its first few tests.
func (change *Change) Examples() string {
	tests := make([]*history.Entry, len(change.Pairs))
	for i := range change.Pairs {
		tests[i] = change.Pairs[i].Entry
	}
	return exampleWords(tests)
}

// ChangesTable lists changes.
func ChangesTable(changes []Change) *table.Table {
	signature := func(row int) string { return changes[row].Signature }
	return &table.Table{Noun: "cause", Rows: len(changes), Columns: []table.Column{
		table.TextColumn("change", "Change", func(row int) string { return changes[row].Difference }).Only(table.InData),
		table.TextColumn("summary", "Cause", func(row int) string { return changes[row].Headline() }).
			InRole(table.RoleName),
		table.CountColumn("tests", "Tests", func(row int) int { return len(changes[row].Pairs) }).Only(table.InData),
		table.TextColumn("signature", "Error", signature).InRole(table.RoleError).IfAny().
			Showing(func(row int) string { return table.Gist(signature(row)) }),
	}}
}
