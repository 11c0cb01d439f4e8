// Package store keeps a site's files in a folder, an S3 bucket or a git
// branch, and reads them from a web server. It knows nothing of their content.
package store

import (
	"context"
	"errors"
	"io"
)

// ManifestName is the one file whose swap commits a change.
const ManifestName = "manifest.json"

// ErrConflict means that another writer committed first. Open the store again and redo the change.
var ErrConflict = errors.New("another writer changed the site first")

// ErrReadOnly means that the store cannot be opened ForWriting.
var ErrReadOnly = errors.New("it can only be read")

// ErrSharedBranch means that a purge was refused, since the branch has held files that are not the site's.
var ErrSharedBranch = errors.New("the branch is not the site's alone")

var (
	errOpenedForReading = errors.New("commit to a site that was opened for reading")
	errCommittedTwice   = errors.New("second commit to one state of a site")
)

// Kind is the sort of place that a store is.
type Kind string

// The kinds of store.
const (
	KindFolder Kind = "folder"
	KindS3     Kind = "s3"
	KindGit    Kind = "git"
	KindWeb    Kind = "web"
	KindMemory Kind = "memory"
)

// Access is what a State is opened for.
type Access bool

// Opening for reading creates and locks nothing.
const (
	ForReading Access = false
	ForWriting Access = true
)

// Store is a place that holds one site.
type Store interface {
	// Open reads the current manifest. A store that can lock does so ForWriting, until the State is closed.
	Open(ctx context.Context, access Access) (State, error)
	Kind() Kind
	// String names the place for messages, without credentials.
	String() string
	// Close frees what the store keeps between states.
	Close() error
}

// Purger is a Store that remembers deleted files, and can be made to forget them.
type Purger interface {
	// Purge drops every earlier version of the site. It returns ErrSharedBranch if that would
	// touch the history of a file for which owns is false.
	Purge(ctx context.Context, owns func(name string) bool) error
}

// State is a store as it was when opened. Names are relative and use forward slashes.
type State interface {
	// Manifest is nil if the store has none.
	Manifest() []byte
	// Read fetches whole files, in parallel or in one batch, and is safe for
	// concurrent use. The entry of a missing file is nil; an empty file's is not.
	Read(ctx context.Context, names []string) ([][]byte, error)
	// Stream passes files to visit without holding any whole in memory.
	Stream(ctx context.Context, names []string, visit Visit) error
	// List names every file below a folder of the site, such as "data".
	// A web server cannot, and returns errors.ErrUnsupported.
	List(ctx context.Context, folder string) ([]string, error)
	// Commit applies a change, at most once. It returns ErrConflict, with the
	// manifest and pages untouched, if the manifest is no longer the one read.
	Commit(ctx context.Context, change Change) error
	Close() error
}

// Prefetcher is a State that is far away, so that each call costs a round trip.
type Prefetcher interface {
	// Prefetch gets files and the listings of folders at once. Read and List then answer from those.
	Prefetch(ctx context.Context, names, folders []string) error
}

// Change is applied in the order of its fields, so that whoever sees a manifest finds its
// files whole, wherever the writer stops. A store may delete data while it replaces the pages.
type Change struct {
	Files    []File // immutable: a name always has the same content
	Manifest []byte // nil leaves it as it is
	Pages    []File // replaced in place, each atomically
	Delete   []string
	Summary  string // one line, for stores that keep a log
}

// File is a name and its content.
type File struct {
	Name string
	Data []byte
	// Open, if set, gives Size bytes of content in place of Data. It may be called more than once.
	// A folder does not wait for such a file to reach the disk, which would take as long again as
	// copying it. So a power cut can damage it, and it must be one that a site can do without.
	Open func() (io.ReadCloser, error)
	Size int64
}
