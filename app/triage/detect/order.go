package detect

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// commitRuns are the runs of one commit on one branch.
type commitRuns struct {
	git  *model.Git
	runs []int // positions in the stream
}

// InCommitOrder takes one stream's runs, oldest first, and moves each run of an old commit back
// before the runs of that branch's later commits. It gives the same slice if nothing has to move.
func InCommitOrder(runs []*model.Run, main MainLine) []*model.Run {
	type place struct{ before, rank int }
	places := make([]place, len(runs))
	moved := false
	for _, commits := range commitsByBranch(runs, main) {
		earliest, rank := len(runs), 0
		for _, commit := range slices.Backward(commits) {
			for _, at := range slices.Backward(commit.runs) {
				moved = moved || at > earliest
				earliest = min(earliest, at)
				rank--
				places[at] = place{earliest, rank}
			}
		}
	}
	if !moved {
		return runs
	}
	order := make([]int, len(runs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(x, y int) int {
		return cmp.Or(places[x].before-places[y].before, places[x].rank-places[y].rank)
	})
	ordered := make([]*model.Run, len(runs))
	for to, from := range order {
		ordered[to] = runs[from]
	}
	return ordered
}

// commitsByBranch orders commits as git says, and otherwise by their first run.
func commitsByBranch(runs []*model.Run, main MainLine) map[string][]*commitRuns {
	type key struct{ branch, commit string }
	known := make(map[key]*commitRuns, len(runs))
	byBranch := map[string][]*commitRuns{}
	for i, run := range runs {
		branch := run.Branch
		if main.Holds(branch) {
			branch = main.Name
		}
		exact := run.Commit != "" && run.Dirty != model.DirtyYes
		commit := known[key{branch, run.Commit}]
		if exact && commit != nil {
			commit.runs = append(commit.runs, i)
			continue
		}
		commit = &commitRuns{git: &run.Git, runs: []int{i}}
		commits := byBranch[branch]
		at := len(commits)
		if exact {
			known[key{branch, run.Commit}] = commit
			for at > 0 && precedes(commit.git, commits[at-1].git) {
				at--
			}
		}
		byBranch[branch] = slices.Insert(commits, at, commit)
	}
	return byBranch
}

// precedes reports whether git says that a commit is older than another. A parent outranks the clocks.
func precedes(commit, other *model.Git) bool {
	switch {
	case model.SameCommit(other.Parent, commit.Commit):
		return true
	case model.SameCommit(commit.Parent, other.Commit):
		return false
	}
	return commit.CommittedAt > 0 && commit.CommittedAt < other.CommittedAt
}
