package repo

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// Publisher makes the files that show a history: the viewer, the pages and the script copies.
// All can be made again from the history, so a failure here never stops a change.
type Publisher interface {
	// Pages names the files that Begin reads.
	Pages() []string
	// Begin reads the pages that a store has. It refuses a place where they would replace someone else's files.
	// The edition deals in stored names and content, and key is the one that the change will have.
	Begin(ctx context.Context, stored store.State, key *seal.Key) (Edition, error)
	// Verify lists what is missing or damaged among the publisher's files.
	Verify(ctx context.Context, state *seal.State, manifest *history.Manifest) ([]*history.DamageError, error)
	// ReadCopy gives the content of a script copy, or nil if it is none.
	ReadCopy(script []byte) []byte
	// Owns reports whether a name is one that testlore writes in a site.
	Owns(name string) bool
}

// Edition is the publisher's work for one change.
type Edition interface {
	// HasPage reports whether a site was published here before.
	HasPage() bool
	// ViewerVersion names the build of the viewer that ViewerFiles gives.
	ViewerVersion(ctx context.Context) (string, error)
	ViewerFiles(folder string) ([]store.File, error)
	// Overview works out what the manifest stores for the first page.
	Overview(ctx context.Context, h *history.History) (json.RawMessage, error)
	// Rewrite has Complete write one of the publisher's files again, although the store may have it.
	Rewrite(name string)
	// Complete adds the script copies and the pages to a change that leads to h. What it adds before an error stays.
	Complete(ctx context.Context, h *history.History, change *store.Change) error
}

// draw runs a step of the edition, if there is one. A failure, even a panic, is only reported.
func (d *draft) draw(step func() error) {
	if d.edition == nil {
		return
	}
	defer func() {
		fault := recover()
		if fault != nil {
			d.drawErr = fmt.Errorf("internal error: %v", fault)
		}
	}()
	if err := step(); err != nil {
		d.drawErr = err
	}
}

// updateViewer adds the viewer's files to a change, unless the site has this build.
func (d *draft) updateViewer(ctx context.Context, change *store.Change) error {
	m := d.manifest
	version, err := d.edition.ViewerVersion(ctx)
	if err != nil || m.Viewer != nil && m.Viewer.Version == version {
		return err
	}
	folder := viewerName(m.Revision, version)
	files, err := d.edition.ViewerFiles(folder)
	if err != nil {
		return err
	}
	m.Viewer = &history.Viewer{Version: version, Folder: folder}
	change.Files = append(change.Files, files...)
	d.changed = true
	return nil
}
