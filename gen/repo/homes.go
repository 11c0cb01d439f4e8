package repo

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/testlore/testlore/app/model"
)

// How far apart in time a record, and a run with another key that it joins, may have started.
const (
	repairWithin = 6 * time.Hour
	shardWithin  = 90 * time.Minute
)

// homes finds the run that a record belongs to when its key does not say: a key
// made from content, one that each shard made for itself, or one that was used twice.
type homes struct {
	byInput    map[runKey]runKey // by stream and digest
	unfinished map[runKey]bool
}

func (h *homes) note(run *model.Run) {
	key := keyOf(&run.Label)
	for _, digest := range digestsOf(run) {
		h.byInput[runKey{run.Stream, digest}] = key
	}
	if run.DetailsState == model.Partial {
		h.unfinished[key] = true
	}
}

// digestsOf cuts the digest out of the stored JSON where there is only one: parsing every run's would be most of an add on a long history.
func digestsOf(run *model.Run) (digests []string) {
	const field = `"digest":"`
	_, rest, _ := strings.Cut(run.OriginJSON, field)
	if digest, rest, _ := strings.Cut(rest, `"`); !strings.Contains(rest, field) && !strings.Contains(rest, `"absorbed"`) {
		return []string{digest}
	}
	for _, part := range run.Origin().Parts {
		digests = append(append(digests, part.Digest), part.Absorbed...)
	}
	return digests
}

func (a *adder) knownHomes() *homes {
	if a.homes == nil {
		a.homes = &homes{byInput: make(map[runKey]runKey, len(a.runs)), unfinished: map[runKey]bool{}}
		for _, run := range a.runs {
			a.homes.note(run)
		}
	}
	return a.homes
}

func timeApart(run *model.Run, part *model.Part) time.Duration {
	return time.Duration(max(run.StartedAt-part.StartedAt, part.StartedAt-run.StartedAt)) * time.Millisecond
}

// holder is the run that has the record's very input already, from whichever job, or nil.
func (a *adder) holder(record *model.Record) *model.Run {
	part := &record.Parts[0]
	holds := func(run *model.Run) bool {
		return run != nil && len(record.Parts) == 1 && slices.ContainsFunc(run.Origin().Parts, func(p model.Part) bool { return p.Shard == part.Shard && hasInput(&p, part) })
	}
	if namesake := a.runs[keyOf(&record.Label)]; holds(namesake) {
		return namesake
	}
	other := a.knownHomes().byInput[runKey{record.Stream, part.Digest}]
	// An archive may list two runs that are alike in all but their ids.
	if twin := record.KeySource == model.KeyOwn && part.Shards == 0 && a.fate[other] != 0; !twin && holds(a.runs[other]) {
		return a.runs[other]
	}
	return nil
}

// rekey gives a record the key of the run that it completes, or a new one if its own is another run's.
func (a *adder) rekey(ctx context.Context, record *model.Record) error {
	part := &record.Parts[0]
	if namesake := a.runs[keyOf(&record.Label)]; namesake != nil {
		sameStart := func(p model.Part) bool { return p.StartedAt == part.StartedAt }
		if record.KeySource == model.KeyOwn && part.Shards == 0 && len(record.Parts) == 1 && !slices.ContainsFunc(namesake.Origin().Parts, sameStart) &&
			len(part.Broken) == 0 && namesake.DetailsState != model.Partial {
			record.Key = model.NamesakeKey(record.Key, part.StartedAt)
		}
		return nil
	}
	var near []*model.Run
	for key := range a.knownHomes().unfinished {
		if run := a.runs[key]; run != nil && run.Stream == record.Stream && timeApart(run, part) <= repairWithin {
			near = append(near, run)
		}
	}
	slices.SortFunc(near, model.CompareRuns)
	for _, run := range slices.Backward(near) {
		completes, err := a.completes(ctx, record, run)
		if completes {
			record.Key = run.Key
		}
		if completes || err != nil {
			return err
		}
	}
	return nil
}

func (a *adder) completes(ctx context.Context, record *model.Record, run *model.Run) (bool, error) {
	part, parts := &record.Parts[0], run.Origin().Parts
	if slices.Contains(model.MissingShards(parts), part.ShardName()) {
		return timeApart(run, part) <= shardWithin && run.Commit == record.Commit && run.Name == record.Name, nil
	}
	if !slices.ContainsFunc(parts, func(p model.Part) bool { return sameJob(&p, part) && repairs(record, &p) }) {
		return false, nil
	}
	stored, err := a.readBack(ctx, run)
	if err != nil {
		return false, err
	}
	// Tests that ran anew mean a new run that wrote to the same paths.
	common, identical := overlap(stored.Results, record.Results)
	return common == identical, nil
}

// tombstonesOf also covers each input of the run, which might otherwise come back under another key.
func tombstonesOf(run *model.Run) []string {
	tombstones := []string{model.HashID(run.Stream, run.Key)}
	for _, digest := range digestsOf(run) {
		tombstones = append(tombstones, model.HashID(run.Stream, digest))
	}
	return tombstones
}

func (a *adder) wasRemoved(record *model.Record) bool {
	return a.buried[model.HashID(record.Stream, record.Key)] ||
		record.KeySource != model.KeyShared && a.buried[model.HashID(record.Stream, record.Parts[0].Digest)]
}
