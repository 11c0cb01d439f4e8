package split_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/gen/ingest"
	"github.com/testlore/testlore/gen/internal/corpus"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/split"
	"github.com/testlore/testlore/gen/store"
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func historyOf(t *testing.T, folder string) *history.History {
	t.Helper()
	files := must(ingest.Open([]string{"*.json"}, ingest.Options{Dir: folder, Each: true}))
	defer files.Close()
	site := &repo.Site{Store: store.NewMemory()}
	return must(site.Add(t.Context(), repo.Input{Records: files.Records()})).History
}

// longest is the time that the slowest shard really took.
func longest(shards [][]string, took map[string]int64) (most int64) {
	for _, names := range shards {
		var sum int64
		for _, name := range names {
			sum += took[name]
		}
		most = max(most, sum)
	}
	return most
}

// Each run is planned from the runs before it, and judged by the durations that it then had.
func TestPlansForARealHistory(t *testing.T) {
	const shards = 8
	dir := t.TempDir()
	if out, err := exec.Command("tar", "-xf", filepath.Join(corpus.Root(t), "histories/lammps.tar.xz"), "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var planned, inOrder []float64
	for _, folder := range must(filepath.Glob(dir + "/*/*.*")) {
		all := query.Select(historyOf(t, folder), query.Filter{}, 0)
		for i := 1; i < len(all.Runs); i++ {
			took := map[string]int64{}
			var names []string
			var total, slowest int64
			for _, result := range must(all.Of(all.Runs[i:i+1]).Results(t.Context(), history.WithDurations)) {
				names = append(names, result.Entry.Title)
				took[result.Entry.Title] += int64(max(result.DurationMs, 0))
				total += int64(max(result.DurationMs, 0))
				slowest = max(slowest, took[result.Entry.Title])
			}
			if total == 0 {
				continue
			}
			slices.Sort(names)
			names = slices.Compact(names)
			var plan [][]string
			for _, shard := range split.Plan(must(split.Estimate(t.Context(), all.Of(all.Runs[:i]), names, split.ByTest)), shards) {
				plan = append(plan, shard.Names)
			}
			bound := float64(max(total/shards, slowest))
			planned = append(planned, float64(longest(plan, took))/bound)
			equalCounts := slices.Collect(slices.Chunk(names, (len(names)+shards-1)/shards))
			inOrder = append(inOrder, float64(longest(equalCounts, took))/bound)
		}
	}
	median := model.Percentile(planned, 0.5)
	t.Logf("%d runs; the longest shard against the lower bound: median %.3f, 90th percentile %.3f; in name order, median %.2f",
		len(planned), median, model.Percentile(planned, 0.9), model.Percentile(inOrder, 0.5))
	if len(planned) < 400 || median > 1.05 {
		t.Errorf("the median of %d runs is %.3f times the lower bound", len(planned), median)
	}
}
