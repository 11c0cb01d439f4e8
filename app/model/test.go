package model

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/cespare/xxhash/v2"
)

// SuiteSeparator joins the levels of a suite path.
const SuiteSeparator = " > "

// Test names a test. Tags are not part of its identity.
type Test struct {
	Project string
	File    string // relative, with forward slashes
	Suite   string // levels joined by SuiteSeparator
	Title   string
	Tags    []string
}

// ID is a hash of the test's identity, so links last and writers agree without talking.
func (t *Test) ID() string { return HashID(t.Project, t.File, t.Suite, t.Title) }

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
