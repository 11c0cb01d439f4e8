package repo

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// idMap gives the ids that another site's tests have in this one, where they differ.
type idMap map[string]string

func (ids idMap) of(id string) string { return cmp.Or(ids[id], id) }

// idsOf finds the tests that two sites tell apart by other ids, as when each met its own folder first.
func (d *draft) idsOf(ctx context.Context, source *history.History) (idMap, error) {
	index, err := d.entryIndex(ctx)
	if err != nil {
		return nil, err
	}
	files, err := source.EntryRows(ctx, source.Tests)
	ids := idMap{}
	for _, entries := range files {
		for i := range entries {
			id := index.identify(entries[i].Test())
			if id != entries[i].ID {
				ids[entries[i].ID] = id
			}
		}
	}
	return ids, err
}

// inRules gives a manifest whose rules name tests as this site does.
func (ids idMap) inRules(source *history.Manifest) *history.Manifest {
	m := *source
	m.Quarantines = slices.Clone(m.Quarantines)
	for i := range m.Quarantines {
		m.Quarantines[i].Test = ids.of(m.Quarantines[i].Test)
	}
	m.Notes = slices.Clone(m.Notes)
	for i := range m.Notes {
		m.Notes[i].Subject = ids.of(m.Notes[i].Subject)
	}
	return &m
}

func (ids idMap) inAliases(source []history.Alias) (aliases []history.Alias) {
	for _, alias := range source {
		aliases = append(aliases, history.Alias{Old: ids.of(alias.Old), New: ids.of(alias.New)})
	}
	return aliases
}

func (ids idMap) inRecords(records iter.Seq2[*model.Record, error]) iter.Seq2[*model.Record, error] {
	return func(yield func(*model.Record, error) bool) {
		for record, err := range records {
			for i := 0; err == nil && len(ids) > 0 && i < len(record.Results); i++ {
				test := *record.Results[i].Test
				test.FixedID = ids.of(test.FixedID)
				record.Results[i].Test = &test
			}
			if !yield(record, err) {
				return
			}
		}
	}
}
