// Package assemble decides what belongs together: which reports are one job or one run,
// which stored run a job joins, which jobs are attempts of each other, and what is a duplicate.
//
// It goes by recorded facts. Where one is missing, it takes the reading that hides no
// failure. It does no I/O, so `add` and `check` reach the same answers.
package assemble
