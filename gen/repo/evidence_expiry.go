package repo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/store"
)

func evidenceList(d *draft) list[history.EvidenceRow] {
	return list[history.EvidenceRow]{d, "evidence", history.EvidenceSchema(), d.loader.EvidenceRows}
}

// evidenceFiles lists each file that a site's index names, once.
func evidenceFiles(ctx context.Context, loader *history.Loader, m *history.Manifest) ([]history.File, error) {
	chunks, err := loader.EvidenceRows(ctx, m.Evidence.Index)
	return filesOf(chunks), err
}

func filesOf(chunks [][]history.EvidenceRow) (files []history.File) {
	seen := map[string]bool{}
	for _, row := range slices.Concat(chunks...) {
		if !seen[row.Name] && row.Role != history.RoleLost {
			seen[row.Name] = true
			files = append(files, history.File{Name: row.Name, Bytes: row.Bytes})
		}
	}
	return files
}

// weightOf is what a file counts toward the site's limit: its size with that of
// any script copy, and at least a disk block, which bounds the number of files.
func (d *draft) weightOf(file history.EvidenceRow) int64 {
	const block = 4096
	bytes := int64(file.Bytes)
	if d.site.Store.Kind() == store.KindFolder && file.NeedsCopy(d.manifest) {
		bytes += bytes * 4 / 3
	}
	return max(bytes, block)
}

func (d *draft) isTooOld(startedAt int64) bool {
	return startedAt < d.now.AddDate(0, 0, -d.manifest.EvidenceDays()).UnixMilli()
}

// evidenceIsSettled tells from the manifest alone that the index needs no change, so that most adds never fetch it.
func (d *draft) evidenceIsSettled() bool {
	summary := &d.manifest.Evidence
	switch {
	case len(d.evidence.linked) > 0 || d.evidence.recount:
		return false
	case len(summary.Index) == 0 || !d.changed && !d.tidy:
		return true
	}
	isDue := d.isTooOld(summary.OldestAt) || summary.Bytes > d.manifest.EvidenceBytes()
	return !isDue && !d.converting && len(d.byNumber) == len(d.ids) // so no run was dropped
}

// settleEvidence brings the index up to date with the runs and the site's limits. It gives the files to write,
// and the stored names to delete. Those go at once: a grace period would let a busy site grow past its limit.
func (d *draft) settleEvidence(ctx context.Context) (change store.Change, err error) {
	if d.evidenceIsSettled() {
		return change, nil
	}
	e, m := &d.evidence, d.manifest
	chunks, err := d.loader.EvidenceRows(ctx, m.Evidence.Index)
	if err != nil {
		return change, err
	}
	before := slices.Concat(chunks...)
	stands := func(row *history.EvidenceRow) bool { return !e.replaced[row.ID] }
	staying := d.chooseEvidence(slices.Concat(kept(before, stands), e.linked))
	index := m.Evidence.Index
	if len(e.replaced) > 0 {
		if index, err = evidenceList(d).update(ctx, index, nil, stands); err != nil {
			return change, err
		}
	}
	if index, err = evidenceList(d).update(ctx, index, kept(e.linked, staying.has), staying.has); err != nil {
		return change, err
	}
	d.changed = d.changed || !slices.Equal(index, m.Evidence.Index)
	m.Evidence.Index = append([]history.File(nil), index...) // nil if empty, so that the manifest can do without the key
	m.Evidence.Bytes = staying.weight
	m.Evidence.OldestAt = staying.oldestAt
	setWriterFeature(m, history.FeatureEvidence, len(index) > 0)
	d.countTaken(staying)
	for _, name := range slices.Sorted(maps.Keys(e.files)) {
		if staying.names[name] {
			change.Files = append(change.Files, e.files[name])
			e.added.Bytes += e.files[name].Size
		}
	}
	change.Delete = d.retireEvidence(before, staying)
	return change, nil
}

func setWriterFeature(m *history.Manifest, feature history.Feature, used bool) {
	m.WriterFeatures = slices.DeleteFunc(m.WriterFeatures, func(other history.Feature) bool { return other == feature })
	if used {
		m.WriterFeatures = append(m.WriterFeatures, feature)
	}
}

// evidenceChoice is the evidence that stays.
type evidenceChoice struct {
	runs     map[string]int32 // by the id of an attempt
	names    map[string]bool
	weight   int64
	oldestAt int64
}

func (c *evidenceChoice) has(row *history.EvidenceRow) bool {
	run, ok := c.runs[row.ID]
	return ok && run == row.Run
}

// chooseEvidence takes whole attempts, from the newest run back, until the next one has no room.
// The input's own are spared the limit on age for this one change, as the caller has just asked for them.
// A conversion is spared the limit on size, as it alone can make the same evidence weigh more.
func (d *draft) chooseEvidence(rows []history.EvidenceRow) *evidenceChoice {
	runs := map[int32]*model.Run{}
	for _, run := range d.runs.All() {
		if d.evidence.fresh[run.Number] || !d.isTooOld(run.StartedAt) {
			runs[run.Number] = run
		}
	}
	rows = slices.DeleteFunc(rows, func(row history.EvidenceRow) bool { return runs[row.Run] == nil })
	attempts := slices.Collect(maps.Values(history.NewEvidenceIndex([][]history.EvidenceRow{rows})))
	slices.SortFunc(attempts, func(a, b []history.EvidenceRow) int {
		x, y := runs[a[0].Run], runs[b[0].Run]
		return cmp.Or(cmp.Compare(y.StartedAt, x.StartedAt), cmp.Compare(y.Number, x.Number), cmp.Compare(a[0].ID, b[0].ID))
	})
	choice := &evidenceChoice{runs: map[string]int32{}, names: map[string]bool{}}
	for _, files := range attempts {
		more := map[string]bool{}
		weight := choice.weight
		for _, file := range files {
			if !choice.names[file.Name] && !more[file.Name] {
				more[file.Name] = true
				weight += d.weightOf(file)
			}
		}
		if weight > d.manifest.EvidenceBytes() && !d.converting {
			break
		}
		choice.runs[files[0].ID] = files[0].Run
		choice.weight = weight
		choice.oldestAt = runs[files[0].Run].StartedAt
		maps.Copy(choice.names, more)
	}
	return choice
}

// countTaken notes what became of the input's evidence.
func (d *draft) countTaken(staying *evidenceChoice) {
	e := &d.evidence
	for id := range e.taken {
		rows := e.listed[id]
		switch {
		case len(rows) == 0: // its run was not added
		case staying.has(&rows[0]):
			e.added.Stored++
			e.added.Old = e.added.Old || d.isTooOld(d.byNumber[rows[0].Run].StartedAt)
		case e.fresh[rows[0].Run] || d.isRecent(rows[0].Run):
			e.added.NoRoom++
		}
	}
}

// isRecent reports whether a run is listed, and young enough to have evidence.
func (d *draft) isRecent(number int32) bool {
	run := d.byNumber[number]
	return run != nil && d.dropped[number] == nil && !d.isTooOld(run.StartedAt)
}

// retireEvidence gives the stored names of the listed files that no attempt needs any more.
func (d *draft) retireEvidence(listed []history.EvidenceRow, staying *evidenceChoice) (names []string) {
	seen := map[string]bool{}
	for _, row := range listed {
		if staying.names[row.Name] || seen[row.Name] || !Owns(row.Name) {
			continue
		}
		seen[row.Name] = true
		stored := d.state.Key().StoredName(row.Name)
		names = append(names, stored)
		if d.site.Store.Kind() == store.KindFolder && row.NeedsCopy(d.manifest) {
			names = append(names, stored+CopySuffix)
		}
		if d.keepsOldCommits() {
			d.manifest.Evidence.Retired += int64(row.Bytes)
		}
	}
	return names
}

func (d *draft) keepsOldCommits() bool {
	_, ok := d.site.Store.(store.Purger)
	return ok && d.site.Publisher != nil
}

// countRetired adds the files that this change replaces to what a branch with evidence holds only in old commits.
// Those commits go once they outweigh the live files, or sooner if a clone would come near twice the site's limit.
func (d *draft) countRetired() error {
	m := d.manifest
	hasEvidence := len(m.Evidence.Index) > 0 || m.Evidence.Retired > 0
	if !hasEvidence || !d.keepsOldCommits() || d.state.Manifest() == nil {
		return nil
	}
	stored, err := d.site.manifestOf(d.state)
	if err != nil {
		return err
	}
	current := setOf(namesOf(m.Files()))
	m.Evidence.Retired += int64(len(d.state.Manifest()))
	for _, file := range stored.Files() {
		if !current[file.Name] {
			m.Evidence.Retired += int64(file.Bytes)
		}
	}
	const viewerBytes = 4_000_000
	live := m.Bytes() + m.Evidence.Bytes + viewerBytes
	room := m.EvidenceBytes()/10*18 - live
	// A forced push troubles every clone, so it is never made for less than a quarter of the live files' size.
	if m.Evidence.Retired > max(min(live, room), live/4) {
		m.Evidence.Retired = 0
		d.evidence.purge = true
	}
	return nil
}

// dropOldCommits only warns of a failure, as the change is stored. It is tried again when as much more has expired.
func (d *draft) dropOldCommits(ctx context.Context) {
	purger, ok := d.site.Store.(store.Purger)
	if !ok {
		return
	}
	err := purger.Purge(ctx, d.site.Publisher.Owns)
	if err != nil && d.site.Warn != nil {
		d.site.Warn(fmt.Errorf("expired evidence stays in the branch's old commits: %w", err))
	}
}
