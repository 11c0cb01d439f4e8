package repo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/store"
)

// draft is a change in the making. Its new files stay in memory until commit.
type draft struct {
	site     *Site
	state    store.State
	now      time.Time
	pages    map[string][]byte // as stored
	manifest *history.Manifest
	loader   *history.Loader
	written  *overlay

	runs     map[runKey]*model.Run
	ids      map[string]bool
	byNumber map[int32]*model.Run // dropped runs too
	entries  *entryIndex          // nil until results are added

	// Not yet written:
	newRuns    []model.Run
	pending    []*history.Block
	queued     piece // the extent of pending
	dropped    map[int32]*model.Run
	tombstones []string

	changed    bool
	abandoned  bool // a dry run
	deleteNow  bool // skip the grace period
	tidy       bool // delete what is due even if nothing else changed
	summary    string
	committed  *history.History
	deletedOld int
}

type runKey struct{ stream, key string }

func keyOf(label *model.Label) runKey { return runKey{label.Stream, label.Key} }

func (s *Site) newDraft(ctx context.Context, state store.State) (*draft, error) {
	d := &draft{
		site: s, state: state, now: s.now(), written: &overlay{under: state, files: map[string][]byte{}},
		runs: map[runKey]*model.Run{}, ids: map[string]bool{}, byNumber: map[int32]*model.Run{}, dropped: map[int32]*model.Run{},
	}
	d.loader = &history.Loader{Source: d.written}
	var err error
	if d.manifest, err = s.manifestOf(state); errors.Is(err, ErrNoHistory) {
		d.manifest = &history.Manifest{Format: history.FormatVersion, Runs: []history.File{}, Tests: []history.File{}, Segments: []history.Segment{}}
	} else if err != nil {
		return nil, err
	}
	if err := d.checkOwnership(ctx); err != nil {
		return nil, s.locate(err)
	}
	d.manifest.Revision++
	h, err := d.history(ctx)
	if err != nil {
		return nil, s.locate(err)
	}
	for _, run := range h.AllRuns {
		d.list(run)
	}
	return d, nil
}

func (d *draft) list(run *model.Run) {
	d.runs[keyOf(&run.Label)], d.ids[run.ID], d.byNumber[run.Number] = run, true, run
}

// history opens what the draft has written so far.
func (d *draft) history(ctx context.Context) (*history.History, error) {
	manifest := *d.manifest
	return history.Open(ctx, d.loader, &manifest)
}

// needHistory stops a command that only makes sense on an existing site.
func (d *draft) needHistory() error {
	_, err := d.site.manifestOf(d.state)
	return err
}

func (d *draft) limits() Limits {
	if d.site.Limits == (Limits{}) {
		return DefaultLimits
	}
	return d.site.Limits
}

// write keeps a new Parquet file for the commit.
func (d *draft) write(kind string, rows int, data []byte) history.File {
	return d.written.put(dataName(kind, d.manifest.Revision, data, "parquet"), rows, data)
}

// drop takes a run out. Its rows leave the files when the draft settles.
func (d *draft) drop(run *model.Run) {
	delete(d.runs, keyOf(&run.Label))
	delete(d.ids, run.ID)
	d.dropped[run.Number], d.changed = run, true
}

// settle writes all that is pending, takes dropped runs out of the files, and merges small files.
func (d *draft) settle(ctx context.Context) error {
	orphans, err := d.settleSegments(ctx)
	if err != nil {
		return err
	}
	m := d.manifest
	m.Runs, err = runList(d).update(ctx, m.Runs, d.newRuns, func(run *model.Run) bool { return d.dropped[run.Number] == nil })
	if err != nil {
		return err
	}
	if len(d.tombstones) > 0 {
		if m.Removed, err = tombstoneList(d).update(ctx, m.Removed, d.tombstones, nil); err != nil {
			return err
		}
	}
	d.newRuns, d.tombstones = nil, nil
	clear(d.dropped)
	return d.settleEntries(ctx, orphans)
}

func (d *draft) commit(ctx context.Context) error {
	if d.abandoned {
		return nil
	}
	if d.changed {
		if err := d.settle(ctx); err != nil {
			return d.site.locate(err)
		}
	}
	change, err := d.publish(ctx)
	if err != nil {
		return d.site.locate(err)
	}
	if change.Manifest == nil && len(change.Files)+len(change.Pages) == 0 {
		return nil
	}
	return d.state.Commit(ctx, change)
}

// overlay reads a draft's new files, and the store's where it has none.
type overlay struct {
	under history.Source
	mutex sync.Mutex
	files map[string][]byte
}

func (o *overlay) put(name string, rows int, data []byte) history.File {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.files[name] = data
	return history.File{Name: name, Bytes: len(data), Rows: rows}
}

func (o *overlay) Read(ctx context.Context, names []string) ([][]byte, error) {
	contents := make([][]byte, len(names))
	var stored []string
	o.mutex.Lock()
	for i, name := range names {
		if contents[i] = o.files[name]; contents[i] == nil {
			stored = append(stored, name)
		}
	}
	o.mutex.Unlock()
	if len(stored) == 0 {
		return contents, nil
	}
	fetched, err := o.under.Read(ctx, stored)
	if err != nil {
		return nil, err
	}
	for i := range contents {
		if contents[i] == nil {
			contents[i], fetched = fetched[0], fetched[1:]
		}
	}
	return contents, nil
}

// checkOwnership refuses a place where a commit would overwrite someone else's
// file, or start a new history over one that has lost its manifest.
func (d *draft) checkOwnership(ctx context.Context) error {
	if d.site.Viewer == nil {
		return nil
	}
	names := []string{pageName, badgeName}
	if d.hasTwins() {
		names = append(names, manifestTwin)
	}
	contents, err := d.state.Read(ctx, names)
	if err != nil {
		return err
	}
	d.pages = map[string][]byte{}
	for i, name := range names {
		if d.pages[name] = contents[i]; contents[i] != nil && !isOurPage(contents[i]) {
			return fmt.Errorf("%s is there already and was not written by testlore; move it, or choose another folder with --site", name)
		}
	}
	if d.state.Manifest() != nil {
		return nil
	}
	files, err := d.state.List(ctx, dataFolder)
	if err != nil {
		return err
	}
	// Files of revision 1 alone are what a first writer leaves when it is stopped.
	committedBefore := func(name string) bool { revision, ok := revisionOf(name); return ok && revision > 1 }
	if slices.ContainsFunc(files, committedBefore) || (len(files) > 0 && d.pages[pageName] != nil) {
		return &history.DamageError{File: history.ManifestName, Missing: true}
	}
	return nil
}
