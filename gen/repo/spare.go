package repo

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/gen/store"
)

// replaceSpare keeps a copy of the new manifest, less what is derived. No reader needs the old one, so it goes at once.
func (d *draft) replaceSpare(change *store.Change) error {
	m := d.manifest
	old := d.state.Key().StoredName(m.Spare.Name)
	if Owns(old) && !slices.Contains(change.Delete, old) {
		change.Delete = append(change.Delete, old)
	}
	spare := *m
	spare.Overview = nil
	spare.Spare = history.File{}
	data, err := spare.Encode()
	if err != nil {
		return err
	}
	level := gzip.BestSpeed
	if d.site.Store.Kind() == store.KindGit { // git stores only how it differs from the last one
		level = gzip.NoCompression
	}
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, level)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	m.Spare = d.written.put(spareFile(m.Revision, packed.Bytes()).Name, 0, packed.Bytes())
	return err
}

func spareFile(revision int, data []byte) history.File {
	return history.File{Name: dataName("manifest", revision, data, "json.gz"), Bytes: len(data)}
}

func parseSpare(data []byte) (*history.Manifest, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return history.ParseManifest(text)
}
