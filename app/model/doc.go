// Package model defines what a test history is made of. Code and docs use these
// terms, and no others for the same things.
//
//   - A site is a stored history, together with the pages that show it.
//   - A stream is one suite of one repository, over time.
//   - A run is one pipeline's results in a stream. Its key is the id that its source gave it.
//   - A job is what one CI job, shard or command contributed to a run. It has its own runner,
//     command, exit code and times. A job that ran again is superseded by its re-run.
//   - A run's commit is the one that people know, such as a pull request's head. Its tested
//     commit is the one that was checked out, such as that head merged into its base.
//   - The main line is the branch of a stream that other branches are judged against.
//   - A test is named by its project, file, suite and title. Its path is its file in the repository.
//   - An attempt is one execution of a test. It carries the error, and any evidence.
//   - Evidence is the steps, output and attachments of an attempt that failed.
//   - A result is one test's attempts in one run, and the outcome that follows from them.
//   - A report is what one input file says, before it is known which run it belongs to.
//   - A record is a run, or some of its jobs, with all their results in memory.
//   - A digest is a hash of a job's input. The same input has the same digest.
//   - An entry is a stored row for a test. A test has one for each set of tags and each name that it had.
//   - A rule is stored in the site and applied when reading, as an alias is.
//
// The package does no I/O, and runs in the browser as well as natively.
package model

// Unknown stands for a count, duration or other quantity that the source did not give.
const Unknown = -1
