package assemble

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
)

// How far apart a job without a shared key, and the run that it completes, may have started.
const (
	repairWithin = 6 * time.Hour
	shardWithin  = 90 * time.Minute
)

// Placement says what to do with a record.
type Placement struct {
	// Run is the run to merge the record into. If it is nil, the record starts a run.
	Run *model.Run
	// Known is set if Run has all that the record says, so that its results need not be read.
	Known bool
	// Covered are runs that the record turns out to include. Merge them into it, and delete them.
	Covered []*model.Run
}

// Place finds the run that a record belongs to. If that is a new one, it gives the record a stream and a free key.
// It may change the record's label and jobs.
func (x *Index) Place(record *model.Record) Placement {
	if record.StreamFromCI {
		record.Stream = x.streamOf(record)
	}
	if record.KeySource == model.KeyShared {
		return x.placeShared(record)
	}
	holder := x.holderOf(record)
	if holder != nil {
		return Placement{Run: holder, Known: !addsFacts(holder.Jobs, record.Jobs)}
	}
	for _, suite := range x.holders(record.Stream, KeyDigest(record.Key)) {
		return Placement{Run: suite}
	}
	run := x.Get(KeyOf(&record.Label))
	switch {
	case run == nil:
		run = x.completedBy(record)
	case startsAnotherRun(record, run):
		record.Key = suffixed(record.Key, record.Jobs[0].StartedAt)
		run = x.Get(KeyOf(&record.Label))
	}
	return Placement{Run: run, Known: run != nil && knowsAll(run.Jobs, record.Jobs), Covered: x.coveredBy(record)}
}

// placeShared trusts the key, unless its run tested another commit: then the key has been used again.
func (x *Index) placeShared(record *model.Record) Placement {
	run := x.Get(KeyOf(&record.Label))
	sameDatedInput := run != nil && !record.Jobs[0].Undated && knowsAll(run.Jobs, record.Jobs)
	ofCommit := RunKey{record.Stream, record.Key + "-" + shortCommit(record.Commit)}
	usedAgain := run != nil && run.OtherCommit(&record.Git) && !sameDatedInput
	if usedAgain || x.addedAs(ofCommit, record.Key) {
		for i := range record.Jobs {
			record.Jobs[i].Pipeline = cmp.Or(record.Jobs[i].Pipeline, record.Key)
		}
		record.Key = ofCommit.Key
		run = x.Get(ofCommit)
	}
	return Placement{Run: run, Known: run != nil && knowsAll(run.Jobs, record.Jobs)}
}

func (x *Index) addedAs(key RunKey, pipeline string) bool {
	run := x.Get(key)
	return run != nil && run.InPipeline(pipeline)
}

// holderOf gives the run that has the record's input already, from whichever job, or nil.
// Undated input says nothing of when it ran, so at another commit it is another execution.
func (x *Index) holderOf(record *model.Record) *model.Run {
	if len(record.Jobs) > 1 {
		return nil
	}
	added := &record.Jobs[0]
	holds := func(job model.Job) bool { return job.Shard == added.Shard && job.Holds(added.Digest) }
	for _, run := range x.holders(record.Stream, added.Digest) {
		ranAgain := added.Undated && run.OtherCommit(&record.Git)
		if slices.ContainsFunc(run.Jobs, holds) && !ranAgain {
			return run
		}
	}
	return nil
}

// startsAnotherRun reports whether an archive has used an id twice, as one with short ids soon does.
func startsAnotherRun(record *model.Record, run *model.Run) bool {
	added := &record.Jobs[0]
	isWholeRun := len(record.Jobs) == 1 && added.Shards == 0 && len(added.Unread) == 0
	continues := func(job model.Job) bool { return job.StartedAt == added.StartedAt || len(job.Unread) > 0 }
	return record.KeySource == model.KeyOwn && isWholeRun && !slices.ContainsFunc(run.Jobs, continues)
}

// completedBy gives the run nearest in time that waits for the record's shard or file, or nil.
func (x *Index) completedBy(record *model.Record) *model.Run {
	added := &record.Jobs[0]
	apart := func(run *model.Run) time.Duration { return distance(startOfJobs(run.Jobs), added.StartedAt) }
	var waiting []*model.Run
	for _, run := range x.unfinishedRuns(record.Stream) {
		lacksShard := slices.Contains(model.MissingShards(run.Jobs), added.ShardName())
		sameWork := run.Commit == record.Commit && run.Name == record.Name
		repaired := slices.ContainsFunc(run.Jobs, func(job model.Job) bool { return repairsSameExecution(record, &job) })
		if lacksShard && sameWork && apart(run) <= shardWithin || repaired && apart(run) <= repairWithin {
			waiting = append(waiting, run)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	return slices.MinFunc(waiting, func(a, b *model.Run) int {
		return cmp.Or(cmp.Compare(apart(a), apart(b)), cmp.Compare(a.Key, b.Key))
	})
}

// repairsSameExecution tells a repair from the next run, which writes to the same paths and starts later.
func repairsSameExecution(record *model.Record, stored *model.Job) bool {
	added := &record.Jobs[0]
	if !stored.SameName(added) || !repairs(added, record.Inputs, stored) {
		return false
	}
	return !rereadsGoodFiles(record.Inputs, stored) || added.StartedAt <= stored.StartedAt
}

func (x *Index) coveredBy(record *model.Record) (covered []*model.Run) {
	for _, digest := range record.Jobs[0].Absorbed {
		run := x.withKeyDigest(record.Stream, digest)
		if run != nil && !slices.Contains(covered, run) {
			covered = append(covered, run)
		}
	}
	return covered
}

// streamOf keeps apart repositories whose workflows have one name. The first to use a name keeps it.
func (x *Index) streamOf(record *model.Record) string {
	if record.Repository == "" {
		return record.Stream
	}
	_, address, _ := strings.Cut(record.Repository, "://")
	_, name, _ := strings.Cut(address, "/")
	qualified := record.Stream + " (" + name + ")"
	var owner *model.Run // the oldest run that says most exactly whose the stream is
	sameAddress := false
	for _, run := range x.runs {
		if run.Stream == qualified {
			return qualified
		}
		if run.Stream != record.Stream || run.Repository == "" {
			continue
		}
		sameAddress = sameAddress || strings.EqualFold(run.Repository, record.Repository)
		if owner == nil || namesOwnerBetter(run, owner) {
			owner = run
		}
	}
	switch {
	case owner == nil:
		return record.Stream
	case owner.RepositoryID != "" && owner.RepositoryID == record.RepositoryID: // the id outlasts a rename
		return record.Stream
	case strings.EqualFold(owner.Repository, record.Repository):
		return record.Stream
	case sameAddress && (owner.RepositoryID == "" || record.RepositoryID == ""):
		return record.Stream
	}
	return qualified
}

func namesOwnerBetter(a, b *model.Run) bool {
	if (a.RepositoryID == "") != (b.RepositoryID == "") {
		return a.RepositoryID != ""
	}
	return a.Number < b.Number
}

// suffixed sets a run apart from another that has its key, by a time of its own in Unix ms.
func suffixed(key string, at int64) string {
	return key + "-" + model.HashID(strconv.FormatInt(at, 10))[:6]
}

func shortCommit(commit string) string { return strings.ToLower(commit[:min(len(commit), 7)]) }

func startOfJobs(jobs []model.Job) int64 {
	return slices.MinFunc(jobs, func(a, b model.Job) int { return cmp.Compare(a.StartedAt, b.StartedAt) }).StartedAt
}

func distance(a, b int64) time.Duration { return time.Duration(max(a-b, b-a)) * time.Millisecond }
