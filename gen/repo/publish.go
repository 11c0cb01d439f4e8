package repo

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/gen/store"
	"github.com/testlore/testlore/gen/viewer"
)

// hasTwins reports whether the site may be opened from file://, where a page can load scripts but fetch nothing.
func (d *draft) hasTwins() bool {
	return d.site.Viewer != nil && d.site.Store.Kind() == store.KindFolder
}

// publish turns a settled draft into what the store must do.
func (d *draft) publish(ctx context.Context) (change store.Change, err error) {
	m := d.manifest
	var assets viewer.Assets
	if d.site.Viewer != nil {
		if assets, err = d.site.Viewer(ctx); err != nil {
			return change, err
		}
		if m.Viewer == nil || m.Viewer.Version != assets.Version {
			m.Viewer, d.changed = &history.Viewer{Version: assets.Version, Folder: viewerName(m.Revision, assets.Version)}, true
			if change.Files, err = d.viewerFiles(assets); err != nil {
				return change, err
			}
		}
	}
	if d.changed || d.tidy {
		if change.Delete, err = d.sweep(ctx); err != nil {
			return change, err
		}
		d.deletedOld = len(change.Delete)
	}
	if d.changed || len(change.Delete) > 0 {
		err = d.nextRevision(ctx, &change)
	} else if d.manifest, err = d.site.manifestOf(d.state); err == nil {
		d.committed, err = d.history(ctx)
	}
	if err != nil || d.site.Viewer == nil {
		return change, err
	}
	// A site that was fetched from a remote store, or whose last writer was stopped, lacks files that need no new revision.
	if change.Manifest == nil || d.hasTwins() && d.state.Manifest() != nil && !bytes.Equal(d.pages[manifestTwin], twin(history.ManifestName, d.state.Manifest()).Data) {
		if err := d.restoreMissing(ctx, assets, &change); err != nil {
			return change, err
		}
	}
	change.Pages, err = d.changedPages(ctx, assets, change.Manifest)
	return change, err
}

func (d *draft) nextRevision(ctx context.Context, change *store.Change) (err error) {
	m := d.manifest
	m.UpdatedAt, m.Overview = d.now.UnixMilli(), nil
	if err := d.checkpoint(); err != nil {
		return err
	}
	if d.committed, err = d.history(ctx); err != nil {
		return err
	}
	if m.Overview, err = triage.StoredDigest(ctx, d.committed); err != nil {
		return err
	}
	d.committed.Overview = m.Overview
	listed := map[string]bool{} // two slices can share a file
	for _, file := range m.Files() {
		if data := d.written.files[file.Name]; data != nil && !listed[file.Name] {
			listed[file.Name], change.Files = true, d.appendWithTwin(change.Files, file.Name, data)
		}
	}
	if n := len(m.Checkpoints); n > 0 && m.Checkpoints[n-1].Revision == m.Revision {
		name := m.Checkpoints[n-1].Live.Name
		change.Files = append(change.Files, store.File{Name: name, Data: d.written.files[name]})
	}
	change.Summary = d.summary
	change.Manifest, err = json.Marshal(m)
	return err
}

func (d *draft) appendWithTwin(files []store.File, name string, data []byte) []store.File {
	if files = append(files, store.File{Name: name, Data: data}); d.hasTwins() {
		files = append(files, twin(name, data))
	}
	return files
}

func (d *draft) viewerFiles(assets viewer.Assets) ([]store.File, error) {
	wasm, err := assets.WASM()
	folder := d.manifest.Viewer.Folder
	return d.appendWithTwin([]store.File{
		{Name: path.Join(folder, viewer.StyleFile), Data: assets.Style},
		{Name: path.Join(folder, viewer.ChartsFile), Data: assets.Charts},
		{Name: path.Join(folder, viewer.IconFile), Data: assets.Icon},
	}, path.Join(folder, viewer.WASMFile), wasm), err
}

// restoreMissing adds the viewer's files and the twins that the store lacks.
func (d *draft) restoreMissing(ctx context.Context, assets viewer.Assets, change *store.Change) error {
	stored, err := d.storedNames(ctx)
	if err != nil {
		return err
	}
	present := setOf(stored)
	for _, file := range change.Files {
		present[file.Name] = true
	}
	wanted, err := d.viewerFiles(assets)
	if err != nil {
		return err
	}
	for _, file := range d.manifest.Files() {
		if !d.hasTwins() || present[file.Name+twinSuffix] {
			continue
		}
		contents, err := d.written.Read(ctx, []string{file.Name})
		if err != nil {
			return err
		}
		if err := file.Check(contents[0]); err != nil {
			return err
		}
		wanted = append(wanted, twin(file.Name, contents[0]))
	}
	for _, file := range wanted {
		if !present[file.Name] {
			present[file.Name], change.Files = true, append(change.Files, file)
		}
	}
	return nil
}

func (d *draft) changedPages(ctx context.Context, assets viewer.Assets, manifest []byte) ([]store.File, error) {
	if manifest == nil {
		manifest = d.state.Manifest()
	}
	page, err := sitePage(ctx, d.committed, assets)
	var pages []store.File
	if d.hasTwins() {
		pages = append(pages, twin(history.ManifestName, manifest))
	}
	pages = append(pages, store.File{Name: pageName, Data: page}, store.File{Name: badgeName, Data: badge(d.committed)})
	return slices.DeleteFunc(pages, func(page store.File) bool { return bytes.Equal(page.Data, d.pages[page.Name]) }), err
}
