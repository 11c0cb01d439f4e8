// Package detect finds flaky, broken and slower tests in the timeline of one
// stream, masks error messages into signatures and suggests renames.
//
// It adds these terms to those of package model:
//
//   - A streak is a test's consecutive failures on one branch.
//   - A flake is a streak that chance explains, and a breakage is one that it does not.
//   - An incident is a run in which a flaky test showed: it passed on a retry, or failed in a flake.
//   - An outage is a run in which so much failed, and so briefly, that it says nothing of any one test.
//   - The pace of a run is how much slower than usual its tests were as a whole.
//
// Flaky, Breakages and Labels all read one judgement of each streak, so they agree.
//
// Runs are indices into Timeline.Runs, or model.Unknown. docs/triage.md gives
// the rules and their measured quality.
package detect
