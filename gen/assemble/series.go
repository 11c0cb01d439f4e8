package assemble

import (
	"cmp"
	"slices"
	"time"

	"github.com/testlore/testlore/gen/archive"
)

// shardSeries gives one key to shards that each carry their own, as Zen's do:
// those of one name and count that start close together, with no shard twice.
type shardSeries struct {
	runs    map[RunKey][]*shardedRun // by stream and series
	current map[RunKey]string        // the key that may be the calling pipeline's
}

type shardedRun struct {
	key     string
	started int64
	shards  []int
}

func (s *shardSeries) join(r *archive.Report) {
	if r.Series == "" {
		return
	}
	if s.runs == nil {
		s.runs = map[RunKey][]*shardedRun{}
		s.current = map[RunKey]string{}
	}
	series := RunKey{r.Stream, r.Series}
	run := runOfShard(s.runs[series], r)
	if run == nil {
		run = &shardedRun{key: r.Key, started: startOf(r)}
		s.runs[series] = append(s.runs[series], run)
	}
	run.shards = append(run.shards, r.Job().Shard)
	r.Key = run.key
}

// runOfShard gives the run with the report's key, else the nearest in time that lacks its shard, or nil.
func runOfShard(runs []*shardedRun, r *archive.Report) (nearest *shardedRun) {
	least := RunGap + 1
	for _, run := range runs {
		if run.key == r.Key {
			return run
		}
		apart := distance(run.started, startOf(r))
		if apart < least && !slices.Contains(run.shards, r.Job().Shard) {
			nearest = run
			least = apart
		}
	}
	return nearest
}

// isCurrent reports whether r is of the first run of its series that is recent enough to be the calling pipeline's.
func (s *shardSeries) isCurrent(r *archive.Report, now time.Time) bool {
	if r.Series == "" {
		return false
	}
	series := RunKey{r.Stream, r.Series}
	if now.Sub(time.UnixMilli(EndOf(r))) < LongestPipeline {
		s.current[series] = cmp.Or(s.current[series], r.Key)
	}
	return s.current[series] == r.Key
}
