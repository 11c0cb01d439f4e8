package model

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/cespare/xxhash/v2"
)

// SuiteSeparator joins the levels of a suite path.
const SuiteSeparator = " > "

// Test names a test. Results may share one, so never change a Test that another has made.
type Test struct {
	Project string
	File    string // as the runner names it: relative, with forward slashes
	Suite   string // levels joined by SuiteSeparator
	Title   string
	// Tags are no part of the test's identity.
	Tags []string
	// Path is the test's file in the repository, if that is known. It does not change
	// the id, except that a site gives the same names in a second folder an id of their own.
	Path string
	// FixedID is the id of a test whose names no longer give it, as after masking.
	FixedID string
	// Former holds the names under which an earlier release stored the test, if they
	// differ. A site that knows the former id joins the two histories.
	Former *Test
}

// ID is a hash of the test's names, so links last and writers agree without talking.
func (t *Test) ID() string {
	if t.FixedID != "" {
		return t.FixedID
	}
	return HashID(t.Project, t.File, t.Suite, t.Title)
}

// NotLoaded is the title of the result that stands for a file, class or package whose
// tests could not start. Those tests are absent from the run, and not removed.
const NotLoaded = "(failed to run)"

// Identity is a map key that is equal for results of the same test in one input.
type Identity struct{ project, file, suite, title, path, fixedID string }

// Identity is cheaper than ID.
func (t *Test) Identity() Identity {
	return Identity{t.Project, t.File, t.Suite, t.Title, t.Path, t.FixedID}
}

// FileID identifies a test file in links.
func FileID(file string) string { return HashID(file) }

// SuiteID identifies a suite in links.
func SuiteID(file, suite string) string { return HashID(file, suite) }

// HashID gives 16 hex digits: XXH64 of the fields, each followed by a zero byte.
func HashID(fields ...string) string {
	var d xxhash.Digest
	d.Reset()
	for _, field := range fields {
		_, _ = d.WriteString(field) // a hash never fails to write
		_, _ = d.WriteString("\x00")
	}
	return hexID(d.Sum64())
}

// ContentHash is the hash in a stored file's name.
func ContentHash(data []byte) string { return hexID(xxhash.Sum64(data)) }

func hexID(sum uint64) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(make([]byte, 0, 8), sum))
}
