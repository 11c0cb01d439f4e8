package repo

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// Grace is how long replaced files stay. Hosts cache a manifest for up to ten minutes.
const Grace = 20 * time.Minute

// checkpointEvery bounds the checkpoints in a manifest, however often runs are added.
const checkpointEvery = 5 * time.Minute

// liveFiles lists, by plain name, every file that the draft's history needs.
func (d *draft) liveFiles(ctx context.Context) ([]string, error) {
	evidence, err := evidenceFiles(ctx, d.loader, d.manifest)
	return namesOf(append(d.manifest.Files(), evidence...)), err
}

// withViewer adds the folder of the viewer to some names.
func (d *draft) withViewer(names []string) []string {
	if d.manifest.Viewer == nil {
		return names
	}
	return append(names, d.manifest.Viewer.Folder)
}

// sweep gives the stored names of the files that were replaced before the grace
// period began, and of those that stopped writers left. It drops the checkpoints that it used.
func (d *draft) sweep(ctx context.Context) ([]string, error) {
	m := d.manifest
	if d.deleteNow {
		m.Checkpoints = nil
		return d.unneeded(ctx, m.Revision, nil)
	}
	due := d.dueCheckpoints()
	if due == 0 {
		return nil, nil
	}
	checkpoint := m.Checkpoints[due-1]
	m.Checkpoints = m.Checkpoints[due:]
	var liveThen []string
	err := d.eachFile(ctx, []history.File{checkpoint.Live}, func(_ int, data []byte) error {
		return json.Unmarshal(data, &liveThen)
	})
	if isDamage(err) {
		return nil, nil // the next checkpoint covers all that this one did
	} else if err != nil {
		return nil, err
	}
	return d.unneeded(ctx, checkpoint.Revision, liveThen)
}

// dueCheckpoints counts those whose grace period is over. They come first.
func (d *draft) dueCheckpoints() int {
	checkpoints := d.manifest.Checkpoints
	due := 0
	for due < len(checkpoints) && d.age(checkpoints[due]) >= Grace {
		due++
	}
	return due
}

func (d *draft) age(checkpoint history.Checkpoint) time.Duration {
	return d.now.Sub(time.UnixMilli(checkpoint.At))
}

// unneeded lists the stored files, up to a revision, that are neither live now nor among some plain names.
//
// A conversion in progress writes live files under their old revisions, in plain form or
// with another key. Only a conversion deletes those, so that no other writer takes its work.
func (d *draft) unneeded(ctx context.Context, revision int, alsoKept []string) ([]string, error) {
	live, err := d.liveFiles(ctx)
	if err != nil {
		return nil, err
	}
	key := d.site.Key
	live = slices.Concat(d.withViewer(live), alsoKept, []string{d.manifest.Spare.Name})
	kept := setOf(key.StoredNames(live))
	plainLive := setOf(live)
	stored, err := StoredNames(ctx, d.state)
	return slices.DeleteFunc(stored, func(name string) bool {
		first, ours := revisionOf(name)
		file := strings.TrimSuffix(name, CopySuffix)
		id := seal.IDOfName(file)
		otherForm := id != key.ID() && (id != "" || plainLive[file])
		needed := kept[file] || kept[path.Dir(name)] || otherForm && !d.converting
		return !ours || first > revision || needed
	}), err
}

var immutableFolders = []string{dataFolder, evidenceFolder, viewerFolder}

// StoredNames lists the folders that hold immutable files.
func StoredNames(ctx context.Context, state store.State) (names []string, err error) {
	for _, folder := range immutableFolders {
		below, err := state.List(ctx, folder)
		if err != nil {
			return nil, err
		}
		names = append(names, below...)
	}
	return names, nil
}

// checkpoint notes what is live now, so that a later change can delete the rest.
func (d *draft) checkpoint() error {
	m := d.manifest
	recent := len(m.Checkpoints) > 0 && d.age(m.Checkpoints[len(m.Checkpoints)-1]) < checkpointEvery
	nothingReplaced := m.Revision == 1 || d.deleteNow
	if nothingReplaced || recent && !d.tidy {
		return nil
	}
	names := d.withViewer(namesOf(m.Files())) // evidence has no grace period
	data, err := json.Marshal(names)
	live := d.written.put(dataName("live", m.Revision, data, "json"), len(names), data)
	m.Checkpoints = append(m.Checkpoints, history.Checkpoint{At: d.now.UnixMilli(), Revision: m.Revision, Live: live})
	return err
}

func namesOf(files []history.File) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	return names
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
