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
	"sync"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
	"github.com/testlore/testlore/gen/store"
)

// Input is runs to add. Records may be gone through more than once.
type Input struct {
	Records iter.Seq2[*model.Record, error]
	// Sources are sites to copy: their runs, rules, removals and settings. They come before Records.
	Sources []*history.History
	// Errors, unless empty, overrides the site's policy.
	Errors history.ErrorPolicy
	// Private says that the results are a private repository's.
	Private bool
	// Title is the user's choice. SourceTitle, if set, is asked for the archive's own after the records.
	Title       string
	SourceTitle func() string
	Aliases     []history.Alias
	Joins       []history.Alias
	// Owners, if set, is asked after the records.
	Owners OwnerSource
	// Evidence is the caller's choice for the sites that are copied. Nil leaves it to the settings.
	Evidence *bool
	// Restore lets removed runs come back.
	Restore bool
}

// Added says what Add did, in runs.
type Added struct {
	New, Updated, Unchanged int
	Blocked                 int // removed earlier
	Pruned                  int // by the site's policy
	RemovedElsewhere        int // because a source had removed them
	Results                 int
	Tests                   int // that are new to the history
	Evidence                EvidenceAdded
	// Runs are those that the records went to and that are in the history, oldest first.
	Runs []*model.Run
	// Last is the one of them that the last record went to, or nil.
	Last    *model.Run
	History *history.History
}

// Add merges runs into the history. Adding the same input again changes nothing.
func (s *Site) Add(ctx context.Context, input Input) (Added, error) {
	var a *adder
	err := s.change(ctx, func(d *draft) error {
		a = newAdder(d, input.Restore)
		return a.addAll(ctx, input)
	})
	if err != nil {
		return Added{}, err
	}
	return a.report(a.committed), nil
}

// effect is what an add did to a run. Of several, the highest is reported.
type effect uint8

const (
	unchanged effect = iota + 1
	blocked
	updated
	created
)

// adder stores records where package assemble places them.
type adder struct {
	*draft
	restore bool
	// alone makes a stored run give way to the records that belong to it, and not join them.
	alone            bool
	removed          map[string]bool // tombstones
	effects          map[assemble.RunKey]effect
	last             assemble.RunKey
	results, tests   int
	pruned           int
	removedElsewhere int

	// open is the run that the latest record went to. It stays whole in memory, as the next may be its next shard.
	open   *model.Record
	openID string
}

func newAdder(d *draft, restore bool) *adder {
	return &adder{draft: d, restore: restore, effects: map[assemble.RunKey]effect{}}
}

func (a *adder) addAll(ctx context.Context, input Input) error {
	tombstones, err := a.loader.Tombstones(ctx, a.manifest.Removed)
	if err != nil {
		return a.site.locate(err)
	}
	a.removed = setOf(slices.Concat(tombstones...))
	// A git branch is mostly published with Pages, which is public even if the repository is not.
	if input.Private && a.site.Store.Kind() == store.KindGit && !a.manifest.Settings.Private {
		a.manifest.Settings.Private = true
		a.changed = true
	}
	if err := a.copySites(ctx, input); err != nil {
		return err
	}
	if input.Records != nil {
		records := withheld(input.Records, omissionOf(a.manifest, input.Errors))
		if err := a.addRecords(ctx, records); err != nil {
			return err
		}
	}
	if err := a.takeOwners(input.Owners); err != nil {
		return a.site.locate(err)
	}
	a.setTitle(input)
	if err := a.addAliases(ctx, input); err != nil {
		return a.site.locate(err)
	}
	a.changed = a.changed || a.state.Manifest() == nil
	a.summary = "Add test results"
	return a.site.locate(a.applyRetention(ctx))
}

func (a *adder) addRecords(ctx context.Context, records iter.Seq2[*model.Record, error]) error {
	var loading sync.WaitGroup
	defer loading.Wait()
	loading.Go(a.preload(ctx))
	for record, err := range records {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := a.add(ctx, record); err != nil {
			return a.site.locate(err)
		}
	}
	return a.site.locate(a.seal(ctx))
}

func (a *adder) setTitle(input Input) {
	m := a.manifest
	switch {
	case input.Title != "" && (input.Title != m.Title || !m.TitleChosen):
		m.Title = input.Title
		m.TitleChosen = true
		a.changed = true
	case m.Title == "" && input.SourceTitle != nil && a.changed:
		m.Title = cmp.Or(input.SourceTitle(), repositoryName(a.runs.Get(a.last)))
	}
}

func repositoryName(run *model.Run) string {
	if run == nil || run.Repository == "" {
		return ""
	}
	return path.Base(run.Repository)
}

func (a *adder) addAliases(ctx context.Context, input Input) error {
	for _, alias := range input.Aliases {
		if checkAlias(a.manifest.Aliases, alias) == nil {
			a.manifest.Aliases = append(a.manifest.Aliases, alias)
			a.changed = true
		}
	}
	if len(input.Joins) == 0 {
		return nil
	}
	index, err := a.entryIndex(ctx)
	if err != nil {
		return err
	}
	for _, join := range input.Joins {
		a.changed = index.join(join) || a.changed
	}
	return nil
}

func (a *adder) applyRetention(ctx context.Context) error {
	if a.manifest.Retention == nil || !a.changed {
		return nil
	}
	expired := a.site.Expired(a.runs.All(), *a.manifest.Retention)
	if slices.ContainsFunc(expired, a.isPending) {
		if err := a.settle(ctx); err != nil {
			return err
		}
	}
	a.pruned = len(a.remove(expired))
	return nil
}

func (a *adder) add(ctx context.Context, record *model.Record) error {
	if record.Key == "" || len(record.Jobs) == 0 {
		return fmt.Errorf("run %q has no id or no jobs", record.Name)
	}
	record = withValidKey(record)
	record, err := a.takeEvidence(ctx, record)
	if err != nil {
		return err
	}
	placement := a.runs.Place(record)
	if a.alone && placement.Run != nil && a.effects[assemble.KeyOf(&placement.Run.Label)] == 0 {
		record.Key = placement.Run.Key
		a.drop(placement.Run)
		placement = assemble.Placement{}
	}
	a.last = assemble.KeyOf(&record.Label)
	if placement.Run != nil {
		a.last = assemble.KeyOf(&placement.Run.Label)
	}
	done, err := a.store(ctx, record, placement)
	a.effects[a.last] = max(a.effects[a.last], done)
	if done >= updated {
		a.results += len(record.Results)
	}
	return err
}

// withValidKey copies a record, so that placing it leaves the caller's alone, with its key as it will be stored.
func withValidKey(record *model.Record) *model.Record {
	own := *record
	own.Key = strings.ToValidUTF8(own.Key, "\uFFFD")
	own.Stream = strings.ToValidUTF8(own.Stream, "\uFFFD")
	own.Jobs = slices.Clone(own.Jobs)
	return &own
}

func (a *adder) store(ctx context.Context, record *model.Record, placement assemble.Placement) (effect, error) {
	stored := placement.Run
	switch {
	case placement.Known: // it may have been added without its evidence
		return unchanged, a.linkEvidence(ctx, stored, record.Results)
	case stored == nil && !a.restore && assemble.WasRemoved(record, a.removed):
		return blocked, nil
	}
	record, err := a.takeIn(ctx, record, placement.Covered)
	if err != nil {
		return 0, err
	}
	if stored == nil {
		if err := a.seal(ctx); err != nil {
			return 0, err
		}
		a.keepOpen(record, a.freeID(&record.Label))
		return created, nil
	}
	merged, changed, err := a.merge(ctx, stored, record)
	if err != nil || !changed {
		return unchanged, err
	}
	if !a.isOpen(stored) {
		if err := a.seal(ctx); err != nil {
			return 0, err
		}
		a.drop(stored)
	}
	a.keepOpen(merged, stored.ID)
	return updated, nil
}

func (a *adder) merge(ctx context.Context, stored *model.Run, record *model.Record) (*model.Record, bool, error) {
	index, err := a.entryIndex(ctx)
	if err != nil {
		return nil, false, err
	}
	whole, err := a.readBack(ctx, stored)
	if err != nil {
		return nil, false, err
	}
	merged, changed := assemble.Merge(index.identified(whole), index.identified(record))
	return merged, changed, nil
}

// takeIn merges runs into a record that includes them, and deletes them.
func (a *adder) takeIn(ctx context.Context, record *model.Record, covered []*model.Run) (*model.Record, error) {
	for _, run := range covered {
		if err := a.seal(ctx); err != nil {
			return nil, err
		}
		key := assemble.KeyOf(&run.Label)
		run = a.runs.Get(key) // sealing may have numbered it
		whole, err := a.readBack(ctx, run)
		if err != nil {
			return nil, err
		}
		record, _ = assemble.Merge(record, whole)
		a.drop(run)
		delete(a.effects, key)
	}
	return record, nil
}

// keepOpen lets later records find the run before it has a number.
func (a *adder) keepOpen(record *model.Record, id string) {
	a.open = record
	a.openID = id
	a.runs.Put(&model.Run{Number: a.manifest.NextRun, ID: id, Label: record.Label, Jobs: record.Jobs})
}

func (a *adder) isOpen(run *model.Run) bool {
	return a.open != nil && assemble.KeyOf(&run.Label) == assemble.KeyOf(&a.open.Label)
}

func (a *adder) isPending(run *model.Run) bool {
	return len(a.newRuns) > 0 && run.Number >= a.newRuns[0].Number
}

func (a *adder) readBack(ctx context.Context, run *model.Run) (*model.Record, error) {
	if a.isOpen(run) {
		return a.open, nil
	}
	if a.isPending(run) {
		if err := a.settle(ctx); err != nil {
			return nil, err
		}
	}
	manifest := *a.manifest
	return RecordOf(ctx, &history.History{Manifest: &manifest, Loader: a.loader}, run)
}

// freeID is the run's key, unless a run of another stream has that id or it would not work as one.
func (a *adder) freeID(label *model.Label) string {
	usable := func(id string) bool {
		reserved := id == "latest" || strings.HasPrefix(id, "latest~") || strings.Trim(id, ".") == ""
		return !reserved && !a.ids[id]
	}
	if usable(label.Key) {
		return label.Key
	}
	inStream := strings.Replace(label.Key, "~", "-", 1) + "." + label.Stream
	id := inStream
	for n := 2; !usable(id); n++ {
		id = inStream + "." + strconv.Itoa(n)
	}
	return id
}

// seal gives the open run a number and queues it for writing.
func (a *adder) seal(ctx context.Context) error {
	record := a.open
	if record == nil {
		return nil
	}
	a.open = nil
	if len(record.Jobs) > math.MaxUint16 {
		return fmt.Errorf("run %s would have more than %d jobs; give separate runs their own --run-id",
			a.openID, math.MaxUint16)
	}
	if slices.ContainsFunc(record.Results, func(r model.Result) bool { return int(r.Job) >= len(record.Jobs) }) {
		return fmt.Errorf("run %s has a result of a job that it does not list", a.openID)
	}
	index, err := a.entryIndex(ctx)
	if err != nil {
		return err
	}
	run := record.Summary()
	run.ID = a.openID
	run.Number = a.manifest.NextRun
	a.manifest.NextRun++
	a.newRuns = append(a.newRuns, run)
	a.changed = true
	a.list(&run)
	if err := a.linkEvidence(ctx, &run, record.Results); err != nil {
		return err
	}
	if len(record.Results) == 0 {
		return nil
	}
	known := index.tags.tests()
	entries := index.numbers(&run, record.Results)
	a.tests += index.tags.tests() - known
	return a.addPending(runBlock(run.Number, record.Results, entries))
}

// report says what was done, with the runs as a history has them.
func (a *adder) report(h *history.History) Added {
	added := Added{Pruned: a.pruned, RemovedElsewhere: a.removedElsewhere, Results: a.results, History: h}
	counters := map[effect]*int{
		unchanged: &added.Unchanged, blocked: &added.Blocked, updated: &added.Updated, created: &added.New,
	}
	added.Evidence = a.evidence.added
	added.Tests = a.tests
	for _, done := range a.effects {
		*counters[done]++
	}
	for _, run := range h.AllRuns {
		key := assemble.KeyOf(&run.Label)
		if a.effects[key] != 0 {
			added.Runs = append(added.Runs, run)
		}
		if key == a.last {
			added.Last = run
		}
	}
	return added
}
