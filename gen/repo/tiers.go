package repo

import (
	"context"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/history/column"
	"github.com/testlore/testlore/app/model"
)

// Limits are the sizes at which files stop growing.
type Limits struct {
	SegmentRows int
	SliceRows   int
	ListRows    int // of a runs, jobs, tests, joins or removed file
	TotalsRuns  int // the fewest runs for which a segment gets totals
}

// DefaultLimits keep a durations file near 200 KB and a merge under a tenth of a second.
var DefaultLimits = Limits{SegmentRows: 1_500_000, SliceRows: 160_000, ListRows: 1 << 13, TotalsRuns: 24}

// tier is a stretch of neighbouring files that will be one file.
type tier struct{ from, to, rows int }

// mergeRule says how many of the last tiers should become which one. The count is 0 if none should.
type mergeRule func(tiers []tier) (merged tier, count int)

// inGroupsOf merges so many tiers of like size, as a counter of that base carries. A larger base
// writes each row less often, and leaves more files.
func inGroupsOf(base int) mergeRule {
	return func(tiers []tier) (tier, int) {
		if len(tiers) < base {
			return tier{}, 0
		}
		group := tiers[len(tiers)-base:]
		newer := 0
		for _, t := range group[1:] {
			newer += t.rows
		}
		isAlike := 2*group[0].rows*(base-1) < 3*newer
		if !isAlike {
			return tier{}, 0
		}
		return tier{group[0].from, group[base-1].to, group[0].rows + newer}, base
	}
}

// planTiers takes the rows of files, oldest first.
func planTiers(rows []int, rule mergeRule, fits func(tier) bool) []tier {
	var tiers []tier
	for i, n := range rows {
		tiers = append(tiers, tier{i, i + 1, n})
		for merged, count := rule(tiers); count > 0 && fits(merged); merged, count = rule(tiers) {
			tiers = append(tiers[:len(tiers)-count], merged)
		}
	}
	return tiers
}

// list is rows kept in a series of files.
type list[Row any] struct {
	draft  *draft
	kind   string
	schema column.Schema[Row]
	load   func(context.Context, []history.File) ([][]Row, error)
}

func runList(d *draft) list[model.Run] {
	return list[model.Run]{d, "runs", history.RunSchema(), d.loader.RunRows}
}

func jobList(d *draft) list[history.JobRow] {
	return list[history.JobRow]{d, "jobs", history.JobSchema(), d.loader.JobRows}
}

func joinList(d *draft) list[history.Alias] {
	return list[history.Alias]{d, "joins", history.JoinSchema(), d.loader.JoinRows}
}

func entryList(d *draft) list[history.Entry] {
	return list[history.Entry]{d, "tests", history.EntrySchema(), d.loader.EntryRows}
}

func tombstoneList(d *draft) list[string] {
	return list[string]{d, "removed", history.TombstoneSchema(), d.loader.Tombstones}
}

// update appends rows and drops those that keep, if given, turns down. Files that need no change stay.
// Without keep, it reads only the files that it merges.
func (l list[Row]) update(
	ctx context.Context, files []history.File, added []Row, keep func(*Row) bool,
) ([]history.File, error) {
	limit := l.draft.limits().ListRows
	var chunks [][]Row // nil for a file that is not yet read
	var sizes []int
	for _, file := range files {
		chunks = append(chunks, nil)
		sizes = append(sizes, file.Rows)
	}
	if keep != nil {
		stored, err := l.load(ctx, files)
		if err != nil {
			return nil, err
		}
		for i := range stored {
			chunks[i] = kept(stored[i], keep)
			sizes[i] = len(chunks[i])
		}
	}
	for chunk := range slices.Chunk(added, limit) {
		chunk = kept(chunk, keep)
		chunks = append(chunks, chunk)
		sizes = append(sizes, len(chunk))
	}
	updated := []history.File{}
	for _, t := range planTiers(sizes, inGroupsOf(2), func(t tier) bool { return t.rows <= limit }) {
		merged := files[min(t.from, len(files)):min(t.to, len(files))]
		isUnchanged := t.to-t.from == 1 && len(merged) == 1 && t.rows == merged[0].Rows
		if isUnchanged {
			updated = append(updated, merged[0])
		}
		if isUnchanged || t.rows == 0 {
			continue
		}
		if keep == nil {
			stored, err := l.load(ctx, merged)
			if err != nil {
				return nil, err
			}
			copy(chunks[t.from:], stored)
		}
		data, err := l.schema.Encode(slices.Concat(chunks[t.from:t.to]...))
		if err != nil {
			return nil, err
		}
		updated = append(updated, l.draft.write(l.kind, t.rows, data))
	}
	return updated, nil
}

// kept filters rows without changing them, since the loader shares them.
func kept[Row any](rows []Row, keep func(*Row) bool) []Row {
	if keep == nil {
		return rows
	}
	first := 0
	for first < len(rows) && keep(&rows[first]) {
		first++
	}
	rest := slices.Clip(rows[:first])
	for i := first; i < len(rows); i++ {
		if keep(&rows[i]) {
			rest = append(rest, rows[i])
		}
	}
	return rest
}
