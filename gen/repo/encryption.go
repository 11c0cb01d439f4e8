package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/testlore/testlore/gen/seal"
	"github.com/testlore/testlore/gen/store"
)

// open gives the site by plain names and content. It fails unless the site's key is one of s's.
func (s *Site) open(ctx context.Context, access store.Access) (*seal.State, error) {
	stored, err := s.Store.Open(ctx, access)
	if err != nil {
		return nil, err
	}
	state, err := s.keyOf(stored.Manifest()).Open(stored)
	if err != nil {
		return nil, errors.Join(s.locate(err), stored.Close())
	}
	return state, nil
}

func (s *Site) keyOf(manifest []byte) *seal.Key {
	if len(s.OtherKeys) == 0 {
		return s.Key
	}
	id := seal.IDOfManifest(manifest)
	for _, key := range s.OtherKeys {
		if key.ID() == id {
			return key
		}
	}
	return s.Key
}

// Converted says what Convert did.
type Converted struct {
	// FormerKeyID is that of the key that the site had, or empty if it was plain.
	FormerKeyID string
	Deleted     int // files
	// EvidenceNeeds is the size limit that the evidence needs now, or 0 if the site's is enough.
	EvidenceNeeds int64
}

// Convert gives a site that has one of s.OtherKeys the key s.Key, in one commit, and deletes its files of any
// other form. If it is stopped, the site is whole in one form or the other, and calling it again finishes the work.
func (s *Site) Convert(ctx context.Context) (Converted, error) {
	spool, err := os.MkdirTemp("", "testlore-convert-")
	if err != nil {
		return Converted{}, err
	}
	defer os.RemoveAll(spool)
	var last *draft
	err = s.change(ctx, func(d *draft) error {
		last = d
		if err := d.needHistory(); err != nil {
			return err
		}
		d.converting = true
		d.deleteNow = true
		d.tidy = true
		d.summary = "Store the test history without encryption"
		if d.state.Key().ID() == s.Key.ID() {
			return nil
		}
		d.changed = true
		return s.locate(d.rewriteAll(ctx, spool))
	})
	if err != nil {
		return Converted{}, err
	}
	converted := Converted{FormerKeyID: last.state.Key().ID(), Deleted: last.deletedOld}
	if last.manifest.Evidence.Bytes > last.manifest.EvidenceBytes() {
		converted.EvidenceNeeds = last.manifest.Evidence.Bytes
	}
	return converted, nil
}

// rewriteAll makes every live file part of the commit. It refuses damage, as the
// script copy that could repair a file is about to be deleted.
func (d *draft) rewriteAll(ctx context.Context, spool string) error {
	files := d.manifest.Files()
	err := d.eachFile(ctx, files, func(i int, data []byte) error {
		d.written.put(files[i].Name, files[i].Rows, data)
		return nil
	})
	if err != nil {
		return err
	}
	live, err := d.liveFiles(ctx)
	if err != nil {
		return err
	}
	large := slices.DeleteFunc(live, func(name string) bool { return d.written.files[name] != nil })
	d.rewritten, err = spoolFiles(ctx, d.state, large, spool)
	return err
}

// spoolFiles copies files into a folder as they are stored, and gives them back as streams of plain content.
func spoolFiles(ctx context.Context, state *seal.State, names []string, folder string) ([]store.File, error) {
	key := state.Key()
	stored := key.StoredNames(names)
	files := make([]store.File, len(names))
	err := state.Stored().Stream(ctx, stored, func(i int, content io.Reader) error {
		if content == nil {
			return nil // it stays missing, and verify says so
		}
		path := filepath.Join(folder, strconv.Itoa(i))
		size, err := spoolFile(key, stored[i], content, path)
		files[i] = store.File{Name: names[i], Size: size, Open: func() (io.ReadCloser, error) {
			return key.OpenFile(stored[i], path)
		}}
		return err
	})
	return slices.DeleteFunc(files, func(file store.File) bool { return file.Open == nil }), err
}

// spoolFile gives the size of the plain content, which it checks on the way.
func spoolFile(key *seal.Key, stored string, content io.Reader, path string) (int64, error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, fmt.Errorf("cannot keep a temporary copy of %s: %w", stored, err)
	}
	defer file.Close()
	plain, err := key.Decrypting(stored, io.TeeReader(content, file))
	if err != nil {
		return 0, err
	}
	return io.Copy(io.Discard, plain)
}
