package seal

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/testlore/testlore/gen/store"
)

// neutralSummary takes the place of a commit message that could tell what changed.
const neutralSummary = "Update the encrypted test history"

// SealChange gives the files and manifest of a change their stored form. Its pages and deletions stay as they are.
func (k *Key) SealChange(change store.Change) (store.Change, error) {
	if k == nil {
		return change, nil
	}
	sealed := change
	sealed.Summary = neutralSummary
	sealed.Files = make([]store.File, len(change.Files))
	for i, file := range change.Files {
		sealed.Files[i] = k.SealFile(file)
	}
	if change.Manifest == nil {
		return sealed, nil
	}
	var err error
	sealed.Manifest, err = k.sealManifest(change.Manifest)
	return sealed, err
}

// SealFile gives a file its stored name and content. A streamed file gets a new nonce each time it is opened.
func (k *Key) SealFile(file store.File) store.File {
	if !k.covers(file.Name) {
		return file
	}
	stored := k.StoredName(file.Name)
	if file.Open == nil {
		return store.File{Name: stored, Data: k.encrypt(stored, file.Data)}
	}
	open := func() (io.ReadCloser, error) {
		content, err := file.Open()
		if err != nil {
			return nil, err
		}
		return readCloser{k.encrypting(stored, io.LimitReader(content, file.Size)), content}, nil
	}
	return store.File{Name: stored, Open: open, Size: sealedSize(file.Size)}
}

type readCloser struct {
	io.Reader
	io.Closer
}

// State reads a site by plain names, and gives plain content. List and Commit are
// the store's own: they deal in stored names, so a change goes through SealChange first.
type State struct {
	store.State
	key      *Key
	manifest []byte
}

// Open checks that the key is the site's, as OpenManifest does.
func (k *Key) Open(stored store.State) (*State, error) {
	manifest, err := k.OpenManifest(stored.Manifest())
	if err != nil {
		return nil, err
	}
	return k.WithManifest(stored, manifest), nil
}

// WithManifest is Open for a site whose plain manifest was found elsewhere.
func (k *Key) WithManifest(stored store.State, manifest []byte) *State {
	return &State{State: stored, key: k, manifest: manifest}
}

// Stored is the site as the store has it.
func (s *State) Stored() store.State { return s.State }

// Key is the one that the site was opened with.
func (s *State) Key() *Key { return s.key }

// Manifest implements store.State.
func (s *State) Manifest() []byte { return s.manifest }

// Read implements store.State.
func (s *State) Read(ctx context.Context, names []string) ([][]byte, error) {
	stored := s.key.StoredNames(names)
	contents, err := s.State.Read(ctx, stored)
	if err != nil {
		return nil, err
	}
	for i, content := range contents {
		if contents[i], err = s.key.Decrypt(stored[i], content); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// Stream implements store.State.
func (s *State) Stream(ctx context.Context, names []string, visit store.Visit) error {
	stored := s.key.StoredNames(names)
	return s.State.Stream(ctx, stored, func(i int, content io.Reader) error {
		plain, err := s.key.Decrypting(stored[i], content)
		if err != nil {
			return err
		}
		return visit(i, plain)
	})
}

// StoredNames is StoredName for each of some names.
func (k *Key) StoredNames(names []string) []string {
	stored := make([]string, len(names))
	for i, name := range names {
		stored[i] = k.StoredName(name)
	}
	return stored
}

// OpenFile reads the plain content of a stored file that was copied to a path on disk.
func (k *Key) OpenFile(stored, path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	plain, err := k.Decrypting(stored, file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return readCloser{plain, file}, nil
}
