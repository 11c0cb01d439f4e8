package repo

import (
	"cmp"
	"math"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// runBlock lays out a run's results as they come, one to a group. gather sorts them.
func runBlock(run int32, results []model.Result, entries []int32) *history.Block {
	n := len(results)
	b := newBlock(run, n)
	b.Tests, b.Start = entries, nil
	var seen map[int32]int32
	for i := range results {
		r := &results[i]
		b.Outcome[i] = r.Outcome
		b.Duration[i] = max(r.DurationMs, model.Unknown)
		b.Attempts[i] = r.AttemptCount
		b.Job[i] = r.Job
		setMarks(b, int32(i), r.Marks)
		if r.Attempts != nil {
			if seen == nil {
				seen = map[int32]int32{}
			}
			seen[entries[i]] = 0
		}
	}
	for i := 0; seen != nil && i < n; i++ {
		if nth, ok := seen[entries[i]]; ok {
			seen[entries[i]]++
			b.Details = history.AppendDetails(b.Details, entries[i], run, nth, &results[i])
		}
	}
	return b
}

func newBlock(firstRun int32, rows int) *history.Block {
	return &history.Block{
		FirstRun: firstRun, Run: make([]uint16, rows), Outcome: make([]model.Outcome, rows),
		Duration: make([]int32, rows), Attempts: make([]uint8, rows), Job: make([]uint16, rows),
	}
}

func setMarks(b *history.Block, row int32, marks model.Marks) {
	if marks == (model.Marks{}) {
		return
	}
	if b.Marks == nil {
		b.Marks = make([]model.Marks, len(b.Run))
	}
	b.Marks[row] = marks
}

// rowsOf also serves a runBlock, which has no Start.
func rowsOf(b *history.Block, i int) (from, to int32) {
	if b.Start == nil {
		return int32(i), int32(i + 1)
	}
	return b.Start[i], b.Start[i+1]
}

// gather merges blocks, given in the order of their runs, into one, by a counting
// sort on the entry. It leaves out dropped runs, and notes entries that this empties.
func (d *draft) gather(blocks []*history.Block, emptied map[int32]bool) *history.Block {
	firstRun := int32(math.MaxInt32)
	for _, b := range blocks {
		firstRun = min(firstRun, b.FirstRun)
	}
	var gone [history.MaxSegmentSpan]bool
	anyGone := false
	for number := range d.dropped {
		if number >= firstRun && number-firstRun < history.MaxSegmentSpan {
			gone[number-firstRun], anyGone = true, true
		}
	}
	next := make([]int32, len(d.entries.testOf))
	for _, b := range blocks {
		shift := uint16(b.FirstRun - firstRun)
		for i, entry := range b.Tests {
			from, to := rowsOf(b, i)
			next[entry] += to - from
			for row := from; anyGone && row < to; row++ {
				if gone[b.Run[row]+shift] {
					next[entry]--
					if emptied != nil {
						emptied[entry] = true
					}
				}
			}
		}
	}
	var tests, start []int32
	rows := int32(0)
	for entry, count := range next {
		next[entry] = rows
		if count > 0 {
			tests = append(tests, int32(entry))
			start = append(start, rows)
			rows += count
			delete(emptied, int32(entry))
		}
	}
	start = append(start, rows)
	out := newBlock(firstRun, int(rows))
	out.Tests, out.Start = tests, start
	for _, b := range blocks {
		scatter(out, next, b, &gone)
	}
	slices.SortStableFunc(out.Details, func(a, b history.DetailRow) int {
		return cmp.Or(cmp.Compare(a.Test, b.Test), cmp.Compare(a.Run, b.Run), cmp.Compare(a.Nth, b.Nth))
	})
	return out
}

func scatter(out *history.Block, next []int32, b *history.Block, gone *[history.MaxSegmentSpan]bool) {
	shift := uint16(b.FirstRun - out.FirstRun)
	for i, entry := range b.Tests {
		at := next[entry]
		for row, to := rowsOf(b, i); row < to; row++ {
			run := b.Run[row] + shift
			if !gone[run] {
				out.Run[at] = run
				out.Outcome[at] = b.Outcome[row]
				out.Duration[at] = b.Duration[row]
				out.Attempts[at], out.Job[at] = b.Attempts[row], b.Job[row]
				if b.Marks != nil {
					setMarks(out, at, b.Marks[row])
				}
				at++
			}
		}
		next[entry] = at
	}
	for i := range b.Details {
		if !gone[b.Details[i].Run-out.FirstRun] {
			out.Details = append(out.Details, b.Details[i])
		}
	}
}

func textBytes(details []history.DetailRow) (n int) {
	for i := range details {
		n += len(details[i].Message) + len(details[i].Stack) + len(details[i].TablesJSON)
	}
	return n
}
