package repo

import (
	"bytes"
	"context"
	"errors"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/store"
)

// Manifest reads the current manifest, and no other file.
func (s *Site) Manifest(ctx context.Context) (*history.Manifest, error) {
	state, err := s.open(ctx, store.ForReading)
	if err != nil {
		return nil, err
	}
	manifest, err := s.manifestOf(state)
	return manifest, errors.Join(err, state.Close())
}

// Configure lets edit change the site's title and settings. It creates the site if there is none.
func (s *Site) Configure(ctx context.Context, edit func(*history.Manifest) error) error {
	return s.change(ctx, func(d *draft) error {
		d.summary = "Change a setting"
		d.changed = d.changed || d.state.Manifest() == nil
		return d.editManifest(edit)
	})
}

// editManifest notes whether edit changes anything.
func (d *draft) editManifest(edit func(*history.Manifest) error) error {
	before, err := d.manifest.Encode()
	if err != nil {
		return err
	}
	if err := edit(d.manifest); err != nil {
		return err
	}
	after, err := d.manifest.Encode()
	d.changed = d.changed || !bytes.Equal(before, after)
	return err
}
