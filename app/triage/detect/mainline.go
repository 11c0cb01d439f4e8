package detect

import (
	"slices"

	"github.com/testlore/testlore/app/model"
)

// MainLine is the branch that a stream's other branches are judged against.
type MainLine struct {
	Name string // "" for runs without branches
	// Former are the names that it had before a rename.
	Former []string
}

// Holds reports whether a branch is the main line, under any of its names.
func (m MainLine) Holds(branch string) bool {
	return branch == m.Name || slices.Contains(m.Former, branch)
}

// customaryNames are the usual names of a main line, the likeliest first.
var customaryNames = [...]string{"main", "master", "trunk", "develop"}

// longLivedRuns is how many runs make a branch a line of its own, and not one change under review.
const longLivedRuns = 25

// branchUse is how a stream has used one branch.
type branchUse struct {
	runs       []int // positions in the stream
	reviewed   bool  // it has a pull request
	wasDefault bool
}

// FindMainLine takes one stream's runs, oldest first, and the branch that the
// site's settings name, if any. The line that it gives may have no runs.
func FindMainLine(runs []*model.Run, configured string) MainLine {
	uses := map[string]*branchUse{}
	var names []string // in order of appearance
	useOf := func(name string) *branchUse {
		use := uses[name]
		if use == nil {
			use = &branchUse{}
			uses[name] = use
			names = append(names, name)
		}
		return use
	}
	ciDefault := ""
	for i, run := range runs {
		use := useOf(run.Branch)
		use.runs = append(use.runs, i)
		use.reviewed = use.reviewed || run.PullRequest != ""
		if run.DefaultBranch != "" && run.DefaultBranch != ciDefault {
			ciDefault = run.DefaultBranch
			useOf(ciDefault).wasDefault = true
		}
	}
	line := MainLine{Name: chooseMainBranch(names, uses, configured, ciDefault)}
	current := useOf(line.Name)
	for _, name := range names {
		couldBeMain := uses[name].wasDefault || slices.Contains(customaryNames[:], name)
		if name != line.Name && couldBeMain && uses[name].replacedBy(current) {
			line.Former = append(line.Former, name)
		}
	}
	return line
}

func chooseMainBranch(names []string, uses map[string]*branchUse, configured, ciDefault string) string {
	runsOn := func(name string) int {
		if uses[name] == nil {
			return 0
		}
		return len(uses[name].runs)
	}
	stated := slices.DeleteFunc([]string{configured, ciDefault}, func(name string) bool { return name == "" })
	for _, name := range slices.Concat(stated, customaryNames[:]) {
		if runsOn(name) > 0 {
			return name
		}
	}
	busiest, most := customaryNames[0], 0
	for _, name := range names {
		if !uses[name].reviewed && runsOn(name) > most {
			busiest, most = name, runsOn(name)
		}
	}
	// A stream may only ever test a branch of its own. But a young branch that stood in
	// for a main line that is known to exist would be excused its own failures.
	young := most < longLivedRuns && busiest != ""
	if len(stated) > 0 && young {
		return stated[0]
	}
	return busiest
}

// replacedBy reports whether a branch fell silent when another began. An old pipeline may still run again.
func (u *branchUse) replacedBy(next *branchUse) bool {
	const runsPerLateRun = 10
	if len(u.runs) == 0 || len(next.runs) == 0 {
		return false
	}
	before, _ := slices.BinarySearch(u.runs, next.runs[0])
	return runsPerLateRun*(len(u.runs)-before) <= before
}
