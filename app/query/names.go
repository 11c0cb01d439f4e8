package query

import (
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// LastRuns names the n newest runs.
func LastRuns(n int) string { return "the last " + table.Either(n == 1, "run", table.Plural(n, "run")) }

// ShortCommit gives seven characters of a hash, and any other name whole.
func ShortCommit(commit string) string {
	if len(commit) > 7 && strings.Trim(commit, "0123456789abcdefABCDEF") == "" {
		return commit[:7]
	}
	return commit
}

// CommitOf is a run's short commit, with * if the work tree was dirty.
func CommitOf(run *model.Run) string {
	if run.Commit != "" && run.Dirty == model.DirtyYes {
		return ShortCommit(run.Commit) + "*"
	}
	return ShortCommit(run.Commit)
}

// NameOf is what a run is called in a list.
func NameOf(run *model.Run) string {
	if run.Name != "" {
		return run.Name
	}
	return run.ID
}

// PointOf names a point in the history: the run's commit, or else the run.
func PointOf(run *model.Run) string {
	if run.Commit != "" {
		return CommitOf(run)
	}
	return table.Either(
		strings.ContainsAny(run.Name, "0123456789"),
		run.Name,
		run.ID,
	) // a name without a number is that of many runs
}
