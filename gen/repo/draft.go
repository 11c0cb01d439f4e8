package repo

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// draft is a change in the making. Its new files stay in memory until commit.
type draft struct {
	site     *Site
	state    *seal.State
	now      time.Time
	manifest *history.Manifest
	loader   *history.Loader
	written  *overlay
	edition  Edition // nil if only the history is written

	runs     assemble.Index
	ids      map[string]bool
	byNumber map[int32]*model.Run // dropped runs too
	entries  *entryIndex          // nil until results are added

	// Not yet written:
	newRuns    []model.Run
	pending    []*history.Block
	queued     piece // the extent of pending
	dropped    map[int32]*model.Run
	tombstones []string
	evidence   evidenceDraft
	rewritten  []store.File // large live files that a conversion stores again

	changed    bool
	abandoned  bool // a dry run
	deleteNow  bool // skip the grace period
	tidy       bool // delete what is due even if nothing else changed
	converting bool // delete the files that are plain or have another key
	summary    string
	committed  *history.History
	deletedOld int
	drawErr    error
}

// blankDraft starts the revision after a stored one. It has read nothing yet.
func (s *Site) blankDraft(state *seal.State, manifest *history.Manifest) *draft {
	d := &draft{
		site: s, state: state, now: s.now(), manifest: manifest,
		written: &overlay{under: state, files: map[string][]byte{}},
		ids:     map[string]bool{}, byNumber: map[int32]*model.Run{}, dropped: map[int32]*model.Run{},
	}
	d.loader = &history.Loader{Source: d.written}
	d.manifest.Revision++
	return d
}

// upgrade brings the draft to the current format.
func (d *draft) upgrade(ctx context.Context) error {
	if d.manifest.Format == history.FormatVersion {
		return nil
	}
	d.changed = true
	return d.migrate(ctx)
}

// newDraft gives a draft in the current format with the runs listed, also for a store that has no history yet.
func (s *Site) newDraft(ctx context.Context, state *seal.State, access store.Access) (*draft, error) {
	manifest, err := s.manifestOf(state)
	if errors.Is(err, ErrNoHistory) {
		manifest = history.NewManifest()
	} else if err != nil {
		return nil, err
	}
	manifest.KeyID = s.Key.ID()
	d := s.blankDraft(state, manifest)
	if err := d.prefetch(ctx, access); err != nil {
		return nil, err
	}
	if err := d.upgrade(ctx); err != nil {
		return nil, s.locate(err)
	}
	if s.Opened != nil {
		s.Opened(manifest)
	}
	return d, s.locate(d.listRuns(ctx))
}

func (d *draft) listRuns(ctx context.Context) error {
	h, err := d.history(ctx)
	if err != nil {
		return err
	}
	for _, run := range h.AllRuns {
		d.list(run)
	}
	return nil
}

func (d *draft) list(run *model.Run) {
	d.runs.Put(run)
	d.ids[run.ID] = true
	d.byNumber[run.Number] = run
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
	d.runs.Delete(assemble.KeyOf(&run.Label))
	delete(d.ids, run.ID)
	d.dropped[run.Number] = run
	d.changed = true
}

// settle writes all that is pending, takes dropped runs out of the files, and merges small files.
func (d *draft) settle(ctx context.Context) error {
	orphans, err := d.settleSegments(ctx)
	if err != nil {
		return err
	}
	if err := d.restoreTags(ctx); err != nil {
		return err
	}
	m := d.manifest
	keepRun := func(run *model.Run) bool { return d.dropped[run.Number] == nil }
	if m.Runs, err = runList(d).update(ctx, m.Runs, d.newRuns, keepRun); err != nil {
		return err
	}
	keepJob := func(job *history.JobRow) bool { return d.dropped[job.Run] == nil }
	if m.Jobs, err = jobList(d).update(ctx, m.Jobs, history.JobRowsOf(d.newRuns), keepJob); err != nil {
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

// overlay reads a draft's new files, and the store's where it has none.
type overlay struct {
	under store.State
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
		contents[i] = o.files[name]
		if contents[i] == nil {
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

// checkWritable refuses a site that a commit would harm: one that uses a feature of a later
// program, holds someone else's pages, or has lost its manifest.
func (d *draft) checkWritable(ctx context.Context) (err error) {
	if err := d.manifest.CheckWritable(); err != nil || d.site.Publisher == nil {
		return err
	}
	if d.edition, err = d.site.Publisher.Begin(ctx, d.state.Stored(), d.site.Key); err != nil {
		return err
	}
	if d.state.Manifest() != nil {
		return nil
	}
	if d.site.MustEncrypt && d.site.Key == nil {
		return errors.New("TESTLORE_KEY is set but empty, as for a secret that does not exist; " +
			"give it a key to create an encrypted site, or unset it to create a plain one")
	}
	return d.site.checkNeverCommitted(ctx, d.state.Stored())
}
