// Package publish makes the files that show a history: the viewer, the pre-rendered
// page, the badge, and the script copies that let a folder open from file://.
package publish

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/repo"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// The files that are replaced in place.
const (
	pageName     = "index.html"
	badgeName    = "badge.svg"
	manifestCopy = history.ManifestName + repo.CopySuffix
)

// Owns reports whether a name is one that testlore writes in a site.
func Owns(name string) bool {
	return repo.Owns(name) || slices.Contains([]string{pageName, badgeName, manifestCopy}, name)
}

// Owns implements [repo.Publisher].
func (*Publisher) Owns(name string) bool { return Owns(name) }

// Publisher is the [repo.Publisher] of a real site.
type Publisher struct {
	Viewer func(context.Context) (viewer.Assets, error)
	// Copies is set if the site may be opened from file://, where a page can load scripts but fetch nothing.
	Copies bool
}

// For gives the publisher that suits a store.
func For(s store.Store, loadViewer func(context.Context) (viewer.Assets, error)) *Publisher {
	return &Publisher{Viewer: loadViewer, Copies: s.Kind() == store.KindFolder}
}

type edition struct {
	*Publisher
	state  store.State
	key    *seal.Key
	stale  []string          // to write again
	pages  map[string][]byte // as stored
	assets *viewer.Assets    // nil if the viewer did not load
}

// Pages implements [repo.Publisher].
func (p *Publisher) Pages() []string {
	if p.Copies {
		return []string{pageName, badgeName, manifestCopy}
	}
	return []string{pageName, badgeName}
}

// Begin implements [repo.Publisher].
func (p *Publisher) Begin(ctx context.Context, state store.State, key *seal.Key) (repo.Edition, error) {
	names := p.Pages()
	contents, err := state.Read(ctx, names)
	if err != nil {
		return nil, err
	}
	e := &edition{Publisher: p, state: state, key: key, pages: map[string][]byte{}}
	for i, name := range names {
		if contents[i] != nil && !isOurPage(contents[i]) {
			return nil, fmt.Errorf(
				"%s is there already and was not written by testlore; move it, or choose another folder with --site", name)
		}
		e.pages[name] = contents[i]
	}
	return e, nil
}

func (e *edition) HasPage() bool { return e.pages[pageName] != nil }

func (e *edition) Rewrite(name string) { e.stale = append(e.stale, name) }

func (e *edition) ViewerVersion(ctx context.Context) (string, error) {
	assets, err := e.Viewer(ctx)
	if err == nil {
		e.assets = &assets
	}
	return assets.Version, err
}

func (e *edition) ViewerFiles(folder string) ([]store.File, error) {
	wasm, err := e.assets.WASM()
	return []store.File{
		{Name: path.Join(folder, viewer.StyleFile), Data: e.assets.Style},
		{Name: path.Join(folder, viewer.ChartsFile), Data: e.assets.Charts},
		{Name: path.Join(folder, viewer.IconFile), Data: e.assets.Icon},
		{Name: path.Join(folder, viewer.WASMFile), Data: wasm},
	}, err
}

func (e *edition) Overview(ctx context.Context, h *history.History) (json.RawMessage, error) {
	return triage.StoredDigest(ctx, h)
}

func (e *edition) Complete(ctx context.Context, h *history.History, change *store.Change) error {
	if e.Copies {
		copies, err := e.scriptCopies(ctx, h, change.Files)
		change.Files = append(change.Files, copies...)
		if err != nil {
			return err
		}
	}
	if e.assets == nil || h.Viewer == nil {
		return nil // the reason has been reported
	}
	// A site that was fetched from a remote store, or whose last writer was stopped,
	// lacks files that need no new revision.
	if change.Manifest == nil || e.copiesLag() || e.stale != nil {
		if err := e.restoreMissing(ctx, h, change); err != nil {
			return err
		}
	}
	if e.Copies {
		manifest := change.Manifest
		if manifest == nil {
			manifest = e.state.Manifest()
		}
		e.replace(change, scriptCopy(history.ManifestName, manifest))
	}
	page, err := sitePage(ctx, h, *e.assets)
	if err == nil {
		e.replace(change, store.File{Name: pageName, Data: page})
	}
	e.replace(change, store.File{Name: badgeName, Data: badge(h)})
	return err
}

func (e *edition) replace(change *store.Change, page store.File) {
	if !bytes.Equal(page.Data, e.pages[page.Name]) {
		change.Pages = append(change.Pages, page)
	}
}

func (e *edition) copiesLag() bool {
	manifest := e.state.Manifest()
	if !e.Copies || manifest == nil {
		return false
	}
	return !bytes.Equal(e.pages[manifestCopy], scriptCopy(history.ManifestName, manifest).Data)
}

// restoreMissing adds the viewer's files and the script copies that the store lacks.
func (e *edition) restoreMissing(ctx context.Context, h *history.History, change *store.Change) error {
	stored, err := repo.StoredNames(ctx, e.state)
	if err != nil {
		return err
	}
	present := map[string]bool{}
	for _, name := range stored {
		present[name] = !slices.Contains(e.stale, name)
	}
	for _, file := range change.Files {
		present[file.Name] = true
	}
	wanted, err := e.ViewerFiles(h.Viewer.Folder)
	if err != nil {
		return err
	}
	if e.Copies {
		data, err := e.readUncopied(ctx, h, present)
		if err != nil {
			return err
		}
		copies, err := e.scriptCopies(ctx, h, slices.Concat(wanted, data))
		if err != nil {
			return err
		}
		wanted = append(wanted, copies...)
	}
	for _, file := range wanted {
		if !present[file.Name] {
			present[file.Name] = true
			change.Files = append(change.Files, file)
		}
	}
	return nil
}
