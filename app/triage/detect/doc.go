// Package detect finds flaky, broken and slower tests in the timeline of one
// stream, masks error messages into signatures and suggests renames.
//
// A test's failures are cut into streaks, one branch at a time (streak.go).
// Each streak is either bad luck or a breakage, and odds.go weighs the two.
// Flaky, Broken and Label all read that one judgement, so they agree.
//
// Runs are indices into Timeline.Runs, or model.Unknown. docs/triage.md
// gives the rules and their measured quality.
package detect
