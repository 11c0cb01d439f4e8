// Package split plans shards of about equal length from the durations that a history has recorded.
package split

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// Item is a file or test to run.
type Item struct {
	Name string
	Ms   int64 // expected, or model.Unknown
}

// Shard is the items of one job, in the order in which they were given.
type Shard struct {
	Names []string
	// Ms is the expected time, with a guess for each new item. It is model.Unknown if no item of the plan is known.
	Ms int64
}

// Plan puts each item into exactly one shard. The same items always give the same plan.
//
// It gives the longest item that is left to the shortest shard so far. That also spreads the
// many short ones evenly, so that errors in their estimates tend to cancel out.
func Plan(items []Item, shards int) []Shard {
	guess, anyKnown := typicalMs(items)
	weights := make([]int64, len(items))
	order := make([]int, len(items))
	for i, item := range items {
		order[i] = i
		weights[i] = item.Ms
		if item.Ms == model.Unknown {
			weights[i] = guess
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(items[a].Name, items[b].Name))
	})

	plan := make([]Shard, shards)
	loads := make([]int64, shards)
	shardOf := make([]int, len(items))
	for _, i := range order {
		shortest := slices.Index(loads, slices.Min(loads))
		shardOf[i] = shortest
		loads[shortest] += max(weights[i], 1) // so that instant items are spread too
		plan[shortest].Ms += weights[i]
	}
	for i, item := range items {
		plan[shardOf[i]].Names = append(plan[shardOf[i]].Names, item.Name)
	}
	for i := range plan {
		if !anyKnown {
			plan[i].Ms = model.Unknown
		}
	}
	return plan
}

// typicalMs is the mean of the known items, which is what a new one adds on average.
func typicalMs(items []Item) (ms int64, anyKnown bool) {
	var sum, count int64
	for _, item := range items {
		if item.Ms != model.Unknown {
			sum += item.Ms
			count++
		}
	}
	return sum / max(count, 1), count > 0
}
