package repo

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// Input is runs to add. Records may be gone through more than once.
type Input struct {
	Records iter.Seq2[*model.Record, error]
	// Title is the user's choice. SourceTitle, if set, is asked for the archive's own after the records.
	Title       string
	SourceTitle func() string
	Aliases     []history.Alias
	// Restore lets removed runs come back.
	Restore bool
}

// Added says what Add did, in runs.
type Added struct {
	New, Updated, Unchanged int
	Blocked                 int // removed earlier
	Pruned                  int // by the site's policy
	Results                 int
	// Last is the run that the last record went to, if it is in the history.
	Last    *model.Run
	History *history.History
}

// Add merges runs into the history. Adding the same input again changes nothing.
func (s *Site) Add(ctx context.Context, input Input) (Added, error) {
	var a *adder
	err := s.change(ctx, func(d *draft) error {
		a = &adder{draft: d, restore: input.Restore, fate: map[runKey]fate{}}
		return a.addAll(ctx, input)
	})
	if err != nil {
		return Added{}, err
	}
	return a.report(), nil
}

type fate uint8

const (
	unchanged fate = iota + 1
	blocked
	updated
	created
)

type adder struct {
	*draft
	restore bool
	buried  map[string]bool // tombstones
	homes   *homes          // nil until asked for
	fate    map[runKey]fate
	last    runKey
	results int
	pruned  int

	// open is the run that the latest record went to. It stays whole in memory, as the next may be its next shard.
	open   *model.Record
	openID string
}

func (a *adder) addAll(ctx context.Context, input Input) error {
	tombstones, err := a.loader.Tombstones(ctx, a.manifest.Removed)
	if err != nil {
		return a.site.locate(err)
	}
	a.buried = map[string]bool{}
	for _, hash := range slices.Concat(tombstones...) {
		a.buried[hash] = true
	}
	for record, err := range input.Records {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := a.add(ctx, record); err != nil {
			return a.site.locate(err)
		}
	}
	if err := a.seal(ctx); err != nil {
		return a.site.locate(err)
	}
	a.setTitle(input)
	for _, alias := range input.Aliases {
		if checkAlias(a.manifest.Aliases, alias) == nil {
			a.manifest.Aliases, a.changed = append(a.manifest.Aliases, alias), true
		}
	}
	if a.state.Manifest() == nil {
		a.changed = true
	}
	if policy := a.manifest.Retention; policy != nil && a.changed {
		expired := a.site.Expired(a.liveRuns(), *policy)
		if slices.ContainsFunc(expired, a.isPending) {
			if err := a.settle(ctx); err != nil {
				return a.site.locate(err)
			}
		}
		a.pruned = len(a.remove(expired))
	}
	a.summary = "Add test results"
	return nil
}

func (a *adder) setTitle(input Input) {
	m := a.manifest
	switch {
	case input.Title != "" && (input.Title != m.Title || !m.TitleChosen):
		m.Title, m.TitleChosen, a.changed = input.Title, true, true
	case m.Title == "" && input.SourceTitle != nil && a.changed:
		if m.Title = input.SourceTitle(); m.Title == "" && a.runs[a.last] != nil && a.runs[a.last].Repository != "" {
			m.Title = path.Base(a.runs[a.last].Repository)
		}
	}
}

func (a *adder) add(ctx context.Context, record *model.Record) error {
	if record.Key == "" || len(record.Parts) == 0 {
		return fmt.Errorf("run %q has no id or no parts", record.Name)
	}
	record = withValidText(record)
	wholeRun := record.KeySource == model.KeyOwn && record.Parts[0].Shards == 0
	if a.open == nil || keyOf(&record.Label) != keyOf(&a.open.Label) || wholeRun {
		if err := a.seal(ctx); err != nil {
			return err
		}
	}
	if a.open == nil && record.KeySource != model.KeyShared {
		if run := a.holder(record); run != nil {
			a.last = keyOf(&run.Label)
			a.fate[a.last] = max(a.fate[a.last], unchanged)
			return nil
		}
		if err := a.rekey(ctx, record); err != nil {
			return err
		}
	}
	key := keyOf(&record.Label)
	stored := a.runs[key]
	outcome, err := a.place(ctx, record, stored)
	a.fate[key], a.last = max(a.fate[key], outcome), key
	if outcome >= updated {
		a.results += len(record.Results)
	}
	return err
}

func (a *adder) place(ctx context.Context, record *model.Record, stored *model.Run) (fate, error) {
	switch {
	case a.open != nil:
		a.open.Results = slices.Clone(a.open.Results) // they may still be the caller's
		if mergeRecords(a.open, record) {
			return updated, nil
		}
		return unchanged, nil
	case stored == nil && a.wasRemoved(record) && !a.restore:
		return blocked, nil
	case stored == nil:
		a.open, a.openID = record, a.freeID(&record.Label)
		return created, nil
	}
	parts := stored.Origin().Parts
	if knowsAll(parts, record.Parts) {
		return unchanged, nil
	}
	whole := record
	if len(record.Parts) == 1 || !knowsAll(record.Parts, parts) { // unless it is a later state of the same run, from another site
		var err error
		if whole, err = a.readBack(ctx, stored); err != nil {
			return 0, err
		}
		if !mergeRecords(whole, record) {
			return unchanged, nil
		}
	}
	a.drop(stored)
	a.open, a.openID = whole, stored.ID
	return updated, nil
}

// withValidText copies a record, so that merging leaves the caller's alone, with its key as it will be stored.
func withValidText(record *model.Record) *model.Record {
	own := *record
	own.Key, own.Stream = strings.ToValidUTF8(own.Key, "\uFFFD"), strings.ToValidUTF8(own.Stream, "\uFFFD")
	own.Parts, own.Links = slices.Clone(own.Parts), slices.Clip(own.Links)
	return &own
}

func (a *adder) isPending(run *model.Run) bool {
	return len(a.newRuns) > 0 && run.Number >= a.newRuns[0].Number
}

func (a *adder) readBack(ctx context.Context, run *model.Run) (*model.Record, error) {
	if a.isPending(run) {
		if err := a.settle(ctx); err != nil {
			return nil, err
		}
	}
	manifest := *a.manifest
	return RecordOf(ctx, &history.History{Manifest: &manifest, Loader: a.loader}, run)
}

// freeID is the run's key, unless a run of another stream has that id.
func (a *adder) freeID(label *model.Label) string {
	id := label.Key
	for n := 1; a.ids[id] || id == "latest" || strings.HasPrefix(id, "latest~") || strings.Trim(id, ".") == ""; n++ {
		if id = strings.Replace(label.Key, "~", "-", 1) + "." + label.Stream; n > 1 {
			id += "." + strconv.Itoa(n)
		}
	}
	return id
}

// seal gives the open run a number and queues it for writing.
func (a *adder) seal(ctx context.Context) error {
	record := a.open
	if record == nil {
		return nil
	}
	if a.open = nil; len(record.Parts) > math.MaxUint16 {
		return fmt.Errorf("run %s would have more than %d parts; give separate runs their own --run-id", a.openID, math.MaxUint16)
	}
	index, err := a.entryIndex(ctx)
	if err != nil {
		return err
	}
	entries := make([]int32, len(record.Results))
	for i := range record.Results {
		if int(record.Results[i].Part) >= len(record.Parts) {
			return fmt.Errorf("run %s has a result of a part that it does not list", a.openID)
		}
		entries[i] = index.number(record.Results[i].Test)
	}
	run, err := summarize(record)
	if err != nil {
		return err
	}
	run.Number, run.ID = a.manifest.NextRun, a.openID
	a.manifest.NextRun++
	a.newRuns, a.changed = append(a.newRuns, run), true
	a.list(&run)
	if a.homes != nil {
		a.homes.note(&run)
	}
	if len(entries) == 0 {
		return nil
	}
	return a.addPending(runBlock(run.Number, record.Results, entries))
}

func (a *adder) report() Added {
	added := Added{Pruned: a.pruned, Results: a.results, Last: a.runs[a.last], History: a.committed}
	counters := map[fate]*int{unchanged: &added.Unchanged, blocked: &added.Blocked, updated: &added.Updated, created: &added.New}
	for _, fate := range a.fate {
		*counters[fate]++
	}
	return added
}
