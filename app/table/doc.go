// Package table declares tables once for every place that shows them: the page, the terminal, Markdown, JSON and CSV.
// It knows no particular table.
//
// A Column says how to get a row's value, and its Kind says how the value is shown, sorted and exported. A Table
// searches, filters and sorts its rows. The Format functions spell numbers, durations and times for people.
package table
