// Package history is the Parquet form of a history: its schema, and the loading of it.
//
// [Open] reads the runs and their jobs. The catalogue of tests and the results are
// fetched on demand. Package model defines the terms, and docs/format.md the files.
package history
