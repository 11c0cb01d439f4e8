package repo

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
	"github.com/testlore/testlore/gen/store"
)

// copySites adds the runs and rules of other sites, after taking over their settings and removals.
func (a *adder) copySites(ctx context.Context, input Input) error {
	own := *a.manifest // its policy, and not an inherited one, decides what the copied runs lose
	ids, err := a.inherit(ctx, input.Sources)
	if err != nil {
		return fmt.Errorf("the site to add: %w", err)
	}
	a.evidence.copying = true
	defer func() { a.evidence.copying = false }()
	for i, source := range input.Sources {
		records := ids[i].inRecords(Records(ctx, source, source.AllRuns, nil))
		omission := omissionOfCopy(&own, source.Manifest, input.Errors)
		if omission == model.OmittedNothing && a.takesEvidenceOf(source, input.Evidence) {
			if err := a.fetchEvidence(ctx, source, source.AllRuns); err != nil {
				return fmt.Errorf("the site to add: %w", err)
			}
		} else {
			records = a.withoutEvidenceOf(ctx, source, records)
		}
		if err := a.addRecords(ctx, withheld(ofSource(records), omission)); err != nil {
			return err
		}
		joins, err := Joins(ctx, source)
		if err != nil {
			return fmt.Errorf("the site to add: %w", err)
		}
		renames := Input{Aliases: ids[i].inAliases(source.Aliases), Joins: ids[i].inAliases(joins)}
		if err := a.addAliases(ctx, renames); err != nil {
			return a.site.locate(err)
		}
	}
	return nil
}

// ofSource makes errors say which site they are about.
func ofSource(records iter.Seq2[*model.Record, error]) iter.Seq2[*model.Record, error] {
	return func(yield func(*model.Record, error) bool) {
		for record, err := range records {
			if err != nil {
				err = fmt.Errorf("the site to add: %w", err)
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

// inherit also gives, for each source, the ids that its tests have here.
func (a *adder) inherit(ctx context.Context, sources []*history.History) (all []idMap, _ error) {
	// A retention policy must not remove runs that it was never meant for.
	isMirror := a.state.Manifest() == nil && !a.restore
	takesRetention := isMirror && haveOneRetention(sources)
	known := maps.Clone(a.removed)
	for _, source := range sources {
		ids, err := a.idsOf(ctx, source)
		if err != nil {
			return nil, err
		}
		all = append(all, ids)
		err = a.editManifest(func(m *history.Manifest) error {
			m.InheritSettings(source.Manifest)
			m.InheritRules(ids.inRules(source.Manifest))
			if takesRetention {
				m.Retention = source.Retention
			}
			return nil
		})
		if err == nil {
			err = a.inheritOwners(ctx, source)
		}
		if err == nil && !a.restore {
			err = a.inheritRemovals(ctx, source, known)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func haveOneRetention(sources []*history.History) bool {
	return !slices.ContainsFunc(sources, func(source *history.History) bool {
		return source.Retention == nil || *source.Retention != *sources[0].Retention
	})
}

// inheritRemovals stores the source's tombstones that are not known yet, and removes the runs that they name.
// A site that has a run in spite of its own tombstone has restored it, and that run stays.
func (a *adder) inheritRemovals(ctx context.Context, source *history.History, known map[string]bool) error {
	files, err := source.Tombstones(ctx, source.Removed)
	if err != nil || len(files) == 0 {
		return err
	}
	restored := map[string]bool{}
	for _, run := range source.AllRuns {
		for _, tombstone := range assemble.Tombstones(run) {
			restored[tombstone] = true
		}
	}
	fresh := map[string]bool{}
	for _, tombstone := range slices.Concat(files...) {
		if known[tombstone] {
			continue
		}
		known[tombstone] = true
		a.tombstones = append(a.tombstones, tombstone)
		a.changed = true
		if !restored[tombstone] {
			fresh[tombstone] = true
			a.removed[tombstone] = true
		}
	}
	for _, run := range a.runs.All() {
		if isSameAsRemoved(run, fresh) {
			a.drop(run)
			a.removedElsewhere++
			// A folder may be uploaded whole, as a CI artifact is, so the run's files cannot wait there.
			a.deleteNow = a.site.Store.Kind() == store.KindFolder
		}
	}
	return nil
}

// isSameAsRemoved asks for the input as well as the key, as two sites can use one key for different runs.
func isSameAsRemoved(run *model.Run, tombstones map[string]bool) bool {
	ofKey := len(assemble.Tombstones(&model.Run{Label: run.Label}))
	ofInput := assemble.Tombstones(run)[ofKey:]
	sameInput := slices.ContainsFunc(ofInput, func(tombstone string) bool { return tombstones[tombstone] })
	return sameInput && assemble.WasRemoved(&model.Record{Label: run.Label, Jobs: run.Jobs}, tombstones)
}
