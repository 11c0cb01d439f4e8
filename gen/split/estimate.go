package split

import (
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
)

const (
	recentRuns    = 20 // of a stream
	recentResults = 5  // of a test; their median ignores two spikes, and follows a lasting change after three runs
)

// Unknown gives items of which nothing is known.
func Unknown(names []string) []Item {
	items := make([]Item, len(names))
	for i, name := range names {
		items[i] = Item{name, model.Unknown}
	}
	return items
}

// Estimate gives the time that each of some distinct names is expected to take, over all
// the projects that run it. Of the streams that know a name, the one that ran last decides.
func Estimate(ctx context.Context, s *query.Selection, names []string, unit Unit) ([]Item, error) {
	catalogue, _, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	nameOf := namesOfTests(catalogue, newNameIndex(names, unit))
	var named []int32
	for test, name := range nameOf {
		if name != noName {
			named = append(named, int32(test))
		}
	}
	if s, err = s.OfTests(ctx, named...); err != nil {
		return nil, err
	}
	streams := query.Streams(s.Runs)
	slices.SortFunc(streams, func(a, b []*model.Run) int { return model.CompareRuns(a[len(a)-1], b[len(b)-1]) })
	items := Unknown(names)
	for _, runs := range streams {
		timeline, err := s.Of(query.Newest(runs, recentRuns)).Timeline(ctx, history.WithDurations)
		if err != nil {
			return nil, err
		}
		for name, ms := range sumByName(timeline, nameOf) {
			items[name].Ms = ms
		}
	}
	return items, nil
}

// namesOfTests leaves out a subtest if its parent, whose time includes it, has the same name.
func namesOfTests(catalogue *history.Catalogue, index *nameIndex) []int {
	nameOf := make([]int, len(catalogue.Tests))
	for test, entry := range catalogue.Tests {
		nameOf[test] = index.find(entry)
	}
	for test, entry := range catalogue.Tests {
		title, _, isNested := strings.Cut(entry.Title, "/")
		if !isNested {
			continue
		}
		parent := model.Test{Project: entry.Project, File: entry.File, Suite: entry.Suite, Title: title}
		other, known := catalogue.Find(parent.ID())
		if known && nameOf[other] == nameOf[test] {
			nameOf[test] = noName
		}
	}
	return nameOf
}

// sumByName adds up the tests that a name still holds: those of its last few runs.
func sumByName(t *history.Timeline, nameOf []int) map[int]int64 {
	lastRun := func(test int) int32 {
		from, to := t.Rows(test)
		if from == to {
			return model.Unknown
		}
		return t.Run[to-1]
	}
	lastOfName := map[int]int32{}
	for test, name := range nameOf {
		lastOfName[name] = max(lastOfName[name], lastRun(test))
	}
	sums := map[int]int64{}
	for test, name := range nameOf {
		ms := expectedMs(t, test)
		if ms != model.Unknown && lastOfName[name]-lastRun(test) < recentResults {
			sums[name] += ms
		}
	}
	return sums
}

// expectedMs is a test's usual time in one run, or model.Unknown. A test that is now skipped takes none.
func expectedMs(t *history.Timeline, test int) int64 {
	from, to := t.Rows(test)
	if from < to && t.Outcome[to-1] == model.Skipped {
		return 0
	}
	var recent []int64
	for row := to - 1; row >= from && len(recent) < recentResults; row-- {
		finished := t.Outcome[row] != model.Skipped && t.Outcome[row] != model.Interrupted
		if finished && t.Duration[row] != model.Unknown {
			recent = append(recent, int64(t.Duration[row]))
		}
	}
	return model.Percentile(recent, 0.5)
}
