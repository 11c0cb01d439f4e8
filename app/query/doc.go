// Package query works out every number that testlore shows, once, for both
// the page and the command line.
//
// Select applies a Filter to a history. A Selection then gives tables of runs,
// files, tests and results, and insights and comparisons. Each table is a
// table.Table, which the page and the command line only render.
// docs/metrics.md defines the numbers.
package query
