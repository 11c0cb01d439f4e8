package assemble

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// RunKey names a run in a site.
type RunKey struct{ Stream, Key string }

// KeyOf gives the name of the run that has a label.
func KeyOf(label *model.Label) RunKey { return RunKey{label.Stream, label.Key} }

// Index is the runs that a record may belong to. It reads only their labels and jobs. The zero value is empty.
type Index struct {
	runs map[RunKey]*model.Run

	// Most adds name their run, so these are built when first needed. They may list runs that are gone.
	byDigest   map[RunKey][]RunKey // by stream and digest
	byKeyHash  map[RunKey]RunKey   // by stream and KeyDigest
	unfinished map[RunKey]bool
}

// Get gives a run, or nil.
func (x *Index) Get(key RunKey) *model.Run { return x.runs[key] }

// Len is the number of runs.
func (x *Index) Len() int { return len(x.runs) }

// All gives the runs, oldest first.
func (x *Index) All() []*model.Run {
	runs := make([]*model.Run, 0, len(x.runs))
	for _, run := range x.runs {
		runs = append(runs, run)
	}
	slices.SortFunc(runs, model.CompareRuns)
	return runs
}

// Put adds a run, or replaces the one with its key.
func (x *Index) Put(run *model.Run) {
	if x.runs == nil {
		x.runs = map[RunKey]*model.Run{}
	}
	x.runs[KeyOf(&run.Label)] = run
	if x.byDigest != nil {
		x.noteInputs(run)
	}
	if x.byKeyHash != nil {
		x.noteKey(KeyOf(&run.Label))
	}
}

// Delete takes a run out.
func (x *Index) Delete(key RunKey) { delete(x.runs, key) }

func (x *Index) noteInputs(run *model.Run) {
	key := KeyOf(&run.Label)
	for _, digest := range digestsOf(run.Jobs) {
		input := RunKey{run.Stream, digest}
		if !slices.Contains(x.byDigest[input], key) {
			x.byDigest[input] = append(x.byDigest[input], key)
		}
	}
	hasUnread := slices.ContainsFunc(run.Jobs, func(job model.Job) bool { return len(job.Unread) > 0 })
	if hasUnread || len(model.MissingShards(run.Jobs)) > 0 {
		x.unfinished[key] = true
	} else {
		delete(x.unfinished, key)
	}
}

func (x *Index) noteKey(key RunKey) { x.byKeyHash[RunKey{key.Stream, KeyDigest(key.Key)}] = key }

func (x *Index) indexInputs() {
	if x.byDigest != nil {
		return
	}
	x.byDigest = make(map[RunKey][]RunKey, len(x.runs))
	x.unfinished = map[RunKey]bool{}
	for _, run := range x.runs {
		x.noteInputs(run)
	}
}

// holders are the runs of a stream that have an input.
func (x *Index) holders(stream, digest string) (runs []*model.Run) {
	x.indexInputs()
	for _, key := range x.byDigest[RunKey{stream, digest}] {
		run := x.runs[key]
		if run != nil && slices.Contains(digestsOf(run.Jobs), digest) {
			runs = append(runs, run)
		}
	}
	return runs
}

// unfinishedRuns are those of a stream that lack a shard or a file.
func (x *Index) unfinishedRuns(stream string) (runs []*model.Run) {
	x.indexInputs()
	for key := range x.unfinished {
		if key.Stream == stream && x.runs[key] != nil {
			runs = append(runs, x.runs[key])
		}
	}
	return runs
}

// withKeyDigest gives the run of a stream whose key has a digest, or nil.
func (x *Index) withKeyDigest(stream, digest string) *model.Run {
	if x.byKeyHash == nil {
		x.byKeyHash = make(map[RunKey]RunKey, len(x.runs))
		for key := range x.runs {
			x.noteKey(key)
		}
	}
	return x.runs[x.byKeyHash[RunKey{stream, digest}]]
}

func digestsOf(jobs []model.Job) (digests []string) {
	for i := range jobs {
		digests = append(digests, jobs[i].Digest)
		digests = append(digests, jobs[i].Absorbed...)
	}
	return digests
}

// KeyDigest stands for a whole run among the inputs that a job has absorbed, as a FitNesse suite does its pages.
func KeyDigest(key string) string { return model.HashID("run", key) }
