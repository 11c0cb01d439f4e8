// Package triage says what is flaky, what broke at which commit, what got slower and which of those share a cause.
//
// It chooses the runs to look at, hands each stream's timeline to package detect, and turns the
// findings into causes and tables. It adds these terms to those of packages model and detect:
//
//   - A window is the runs that triage judges, and those of them that a filter chose.
//   - A cause is the breakages that began together with one error, or the slowdowns that began together.
//
// A filter chooses among the findings, and does not change them. docs/triage.md gives the rules.
package triage
