package repo

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/store"
)

// Grace is how long replaced files stay. Hosts cache a manifest for up to ten minutes.
const Grace = 20 * time.Minute

// checkpointEvery bounds the checkpoints in a manifest, however often runs are added.
const checkpointEvery = 5 * time.Minute

// liveNames lists the draft's live files, and the folder of its viewer.
func (d *draft) liveNames() []string {
	var names []string
	for _, file := range d.manifest.Files() {
		names = append(names, file.Name)
	}
	if d.manifest.Viewer != nil {
		names = append(names, d.manifest.Viewer.Folder)
	}
	return names
}

// sweep names the files that were replaced before the grace period began, and
// those that stopped writers left. It drops the checkpoints that it used.
func (d *draft) sweep(ctx context.Context) ([]string, error) {
	m := d.manifest
	due := 0
	for due < len(m.Checkpoints) && (d.deleteNow || d.now.Sub(time.UnixMilli(m.Checkpoints[due].At)) >= Grace) {
		due++
	}
	if due == 0 && !d.deleteNow {
		return nil, nil
	}
	revision, live := m.Revision, d.liveNames()
	if !d.deleteNow {
		checkpoint := m.Checkpoints[due-1]
		contents, err := d.state.Read(ctx, []string{checkpoint.Live.Name})
		if err != nil {
			return nil, err
		}
		var then []string
		if errors.Join(checkpoint.Live.Check(contents[0]), json.Unmarshal(contents[0], &then)) != nil {
			m.Checkpoints = m.Checkpoints[due:]
			return nil, nil // the next checkpoint covers all that this one did
		}
		revision, live = checkpoint.Revision, append(live, then...)
	}
	m.Checkpoints = m.Checkpoints[due:]
	stored, err := StoredNames(ctx, d.state)
	keep := setOf(live)
	return slices.DeleteFunc(stored, func(name string) bool {
		first, ours := revisionOf(name)
		return !ours || first > revision || keep[strings.TrimSuffix(name, CopySuffix)] || keep[path.Dir(name)]
	}), err
}

// StoredNames lists the folders that hold immutable files.
func StoredNames(ctx context.Context, state store.State) ([]string, error) {
	data, err := state.List(ctx, dataFolder)
	if err != nil {
		return nil, err
	}
	assets, err := state.List(ctx, viewerFolder)
	return append(data, assets...), err
}

// checkpoint notes what is live now, so that a later change can delete the rest.
func (d *draft) checkpoint() error {
	m := d.manifest
	recent := len(m.Checkpoints) > 0 && d.now.Sub(time.UnixMilli(m.Checkpoints[len(m.Checkpoints)-1].At)) < checkpointEvery
	if m.Revision == 1 || d.deleteNow || recent && !d.tidy {
		return nil
	}
	names := d.liveNames()
	data, err := json.Marshal(names)
	live := d.written.put(dataName("live", m.Revision, data, "json"), len(names), data)
	m.Checkpoints = append(m.Checkpoints, history.Checkpoint{At: d.now.UnixMilli(), Revision: m.Revision, Live: live})
	return err
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
