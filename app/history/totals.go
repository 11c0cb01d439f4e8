package history

import "github.com/testlore/testlore/app/model"

// Total sums the results of a test, file or suite over some runs.
type Total struct {
	Outcomes model.Histogram
	Runs     int32 // distinct runs
	Timed    int32 // results, skips aside, that have a duration
	TimeMs   int64 // their sum
}

// Add sums totals of different runs.
func (t *Total) Add(o *Total) {
	for outcome, n := range o.Outcomes {
		t.Outcomes[outcome] += n
	}
	t.Runs += o.Runs
	t.Timed += o.Timed
	t.TimeMs += o.TimeMs
}

// TotalRow is an entry's share of some Totals. Runs and FileRuns credit
// each run to one entry of a test or file, so that both can be summed.
type TotalRow struct {
	Test     int32
	FileRuns int32
	Total
}

// SumSpan totals each chosen entry of a loaded span. A run counts towards Runs
// once in each group of entries.
func SumSpan(span *Span, entries EntrySet, groupOf []int32, visit func(entry int32, total *Total)) {
	type rows struct {
		block    *Block
		entry    int32
		from, to int32
	}
	var all []rows
	span.EachEntry(entries, func(b *Block, entry int32, from, to int) {
		all = append(all, rows{b, entry, int32(from), int32(to)})
	})
	// One look-up tells both whether a run is asked for and whether the group has counted it.
	countedBy := make([]int32, len(span.Index))
	for run, place := range span.Index {
		if place == model.Unknown {
			countedBy[run] = leftOut
		}
	}
	var total Total
	for _, i := range OrderBy(len(all), func(i int) int32 { return groupOf[all[i].entry] }) {
		r := &all[i]
		total = r.block.sum(int(r.from), int(r.to), countedBy, groupOf[r.entry]+1)
		if total.Outcomes != (model.Histogram{}) {
			visit(r.entry, &total)
		}
	}
}

const leftOut = -1

func (b *Block) sum(from, to int, countedBy []int32, group int32) (total Total) {
	runs, outcomes := b.Run[from:to], b.Outcome[from:to]
	var durations []int32
	if b.Duration != nil {
		durations = b.Duration[from:to]
	}
	var results, distinct, timed int32
	var timeMs int64
	for i, run := range runs {
		mark := countedBy[run]
		if mark == leftOut {
			continue
		}
		if mark != group {
			countedBy[run] = group
			distinct++
		}
		results++
		outcome := outcomes[i]
		if outcome != model.Passed {
			total.Outcomes[outcome]++
			results--
			if outcome == model.Skipped {
				continue
			}
		}
		if i < len(durations) && durations[i] >= 0 {
			timed++
			timeMs += int64(durations[i])
		}
	}
	total.Outcomes[model.Passed] = results
	total.Runs = distinct
	total.Timed = timed
	total.TimeMs = timeMs
	return total
}
