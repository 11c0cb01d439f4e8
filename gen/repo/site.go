// Package repo stores a history: it adds runs, merges segments, migrates, prunes and verifies.
//
// A change is a draft on top of one revision. It becomes the next revision when
// the manifest is swapped; a writer that loses the swap drafts it again.
package repo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// Site is a history in a store.
type Site struct {
	Store store.Store
	// Key is the site's, and nil for a plain site. A new site is encrypted with it.
	Key *seal.Key
	// OtherKeys are accepted too, nil for a plain site among them. Only Read and Convert may be used with them.
	OtherKeys []*seal.Key
	// MustEncrypt refuses to create a plain site.
	MustEncrypt bool
	// Opened, if set, is given the manifest that a change or preview starts from, before any input is read.
	Opened func(*history.Manifest)
	// Publisher makes the pages. When nil, only the history is written.
	Publisher Publisher
	// Warn, if set, is told of a failure that did not stop a change.
	Warn func(error)
	// Now defaults to the clock.
	Now func() time.Time
	// Limits defaults to DefaultLimits.
	Limits Limits
}

// ErrNoHistory is a store without a manifest.
var ErrNoHistory = errors.New("no history")

// Snapshot is one revision, open for reading.
type Snapshot struct {
	*history.History
	State store.State
	Place string // names the site in messages
}

// Close frees the store's state.
func (s *Snapshot) Close() error { return s.State.Close() }

// Read opens the current revision.
func (s *Site) Read(ctx context.Context) (*Snapshot, error) {
	state, err := s.open(ctx, store.ForReading)
	if err != nil {
		return nil, err
	}
	h, err := s.historyOf(ctx, state)
	if err != nil {
		return nil, errors.Join(err, state.Close())
	}
	return &Snapshot{h, state, s.Store.String()}, nil
}

func (s *Site) historyOf(ctx context.Context, state *seal.State) (*history.History, error) {
	manifest, err := s.manifestToRead(ctx, state)
	if err != nil {
		return nil, err
	}
	d := s.blankDraft(state, manifest)
	if err := d.prefetch(ctx, store.ForReading); err != nil {
		return nil, err
	}
	if err := d.upgrade(ctx); err != nil {
		return nil, s.locate(err)
	}
	manifest.Revision-- // the draft only converts an earlier format, and is never committed
	h, err := history.Open(ctx, d.loader, manifest)
	return h, s.locate(err)
}

func (s *Site) manifestOf(state store.State) (*history.Manifest, error) {
	if state.Manifest() == nil {
		return nil, s.noHistory()
	}
	manifest, err := history.ParseManifest(state.Manifest())
	return manifest, s.locate(err)
}

// manifestToRead is manifestOf, and tells a lost manifest from a site that never had one if the store can list files.
func (s *Site) manifestToRead(ctx context.Context, state *seal.State) (*history.Manifest, error) {
	if state.Manifest() == nil {
		if err := s.checkNeverCommitted(ctx, state.Stored()); isDamage(err) {
			return nil, s.locate(err)
		}
	}
	return s.manifestOf(state)
}

func (s *Site) noHistory() error {
	const advice = "add results with `testlore add PATH`, or name the site with --site"
	return fmt.Errorf("%w at %s: %s", ErrNoHistory, s.Store, advice)
}

func (s *Site) locate(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.Store, err)
}

func (s *Site) now() time.Time {
	if s.Now != nil {
		return s.Now()
	}
	return time.Now()
}

const maxConflicts = 200

// change runs edit on a draft of the current revision and commits it, again if another writer comes first.
func (s *Site) change(ctx context.Context, edit func(*draft) error) error {
	return s.retry(ctx, func() error { return s.tryChange(ctx, edit) })
}

func (s *Site) retry(ctx context.Context, try func() error) error {
	suspicions := 0
	for conflicts := 0; ; conflicts++ {
		started := time.Now()
		err := try()
		var damage *history.DamageError
		if errors.As(err, &damage) && damage.Missing && suspicions < 2 {
			suspicions++ // without a lock, another writer's work can look like damage for a moment
		} else if !errors.Is(err, store.ErrConflict) {
			return err
		}
		if conflicts == maxConflicts {
			return fmt.Errorf("%s: other writers came first %d times; nothing was changed, so run the command again",
				s.Store, conflicts)
		}
		// The wait grows with the time that a try takes, so slow stores spread their writers out further.
		turn := min(max(time.Since(started), 10*time.Millisecond), 2*time.Second)
		select {
		case <-time.After(rand.N(turn * time.Duration(min(conflicts+1, 8)))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Site) tryChange(ctx context.Context, edit func(*draft) error) (err error) {
	state, err := s.open(ctx, store.ForWriting)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, state.Close()) }()
	d, err := s.newDraft(ctx, state, store.ForWriting)
	if err == nil {
		err = s.locate(d.checkWritable(ctx))
	}
	if err != nil {
		return fmt.Errorf("%w. Nothing was changed", err)
	}
	defer d.evidence.spool.Close()
	if err := edit(d); err != nil {
		return err
	}
	return d.commit(ctx)
}
