package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// The bounds of a window. They keep the cost of triage flat as history grows.
const (
	MostRuns    = 500       // of a stream
	leastRuns   = 30        // of a stream, however large they are
	MostResults = 1_100_000 // shared among the streams
)

// Window is the runs that triage looks at. Its selection holds those that the filter
// chose: all in a date range, or else the latest of each stream.
type Window struct {
	*query.Selection
	// Bounded is set if the filter chose older runs, which were left out.
	Bounded bool

	streams []*stream
	related []*stream // see relatedStreams
	// only, if set, are the tests to load, for a view that needs nothing of the others.
	only       []int32
	signatures signatures
}

// stream holds what is worked out for one stream, as it is asked for.
type stream struct {
	name   string
	main   detect.MainLine
	branch string // on which breakages and slowdowns are looked for

	all    []*model.Run // oldest first
	chosen []*model.Run // oldest first; empty in a stream that the filter leaves out
	// judged are the chosen runs and those around them, of every branch, in commit order.
	judged []*model.Run
	// from and to say which stretch of all the judged runs span.
	from, to int

	analysis *analysis
}

// Open chooses the window. It loads nothing.
func Open(s *query.Selection) *Window {
	w := &Window{signatures: signatures{}}
	streams := query.Streams(s.Runs)
	whole := map[string][]*model.Run{}
	for _, runs := range query.Streams(s.History.AllRuns) {
		whole[runs[0].Stream] = runs
	}
	var chosen []*model.Run
	for _, filtered := range streams {
		st := &stream{name: filtered[0].Stream, all: whole[filtered[0].Stream]}
		st.main = detect.FindMainLine(st.all, s.History.Settings.MainBranch)
		st.chooseRuns(filtered, s.Filter.Dated(), MostResults/len(streams))
		st.chooseBranch(s.Filter)
		w.streams = append(w.streams, st)
		w.Bounded = w.Bounded || len(st.chosen) < len(filtered)
		chosen = append(chosen, st.chosen...)
	}
	slices.SortFunc(chosen, model.CompareRuns)
	w.Selection = s.Of(chosen)
	return w
}

// relatedStreams are the window's streams, and those that the filter leaves out which test the same line of code.
// A cause spans them all, so that it has one id and one range of commits under any filter.
func (w *Window) relatedStreams() []*stream {
	if w.related != nil {
		return w.related
	}
	var leftOut []*stream
	whole := query.Streams(w.History.AllRuns)
	for _, runs := range whole {
		if slices.ContainsFunc(w.streams, func(st *stream) bool { return st.name == runs[0].Stream }) {
			continue
		}
		st := &stream{name: runs[0].Stream, all: runs, main: detect.FindMainLine(runs, w.History.Settings.MainBranch)}
		st.chooseRuns(runs, false, MostResults/len(whole))
		st.chosen = nil
		st.branch = cmp.Or(w.Filter.Branch, st.main.Name)
		leftOut = append(leftOut, st)
	}
	w.related = slices.Clone(w.streams)
	if len(leftOut) == 0 {
		return w.related
	}
	lines := codeLines(slices.Concat(w.streams, leftOut))
	for _, other := range leftOut {
		if slices.ContainsFunc(w.streams, func(st *stream) bool { return lines[st.name] == lines[other.name] }) {
			w.related = append(w.related, other)
		}
	}
	return w.related
}

// chooseRuns judges the same runs as no filter would, if the filter's runs are among them.
func (st *stream) chooseRuns(filtered []*model.Run, dated bool, budget int) {
	position := func(run *model.Run) int {
		at, _ := slices.BinarySearchFunc(st.all, run, model.CompareRuns)
		return at
	}
	last := position(filtered[len(filtered)-1])
	st.to = len(st.all)
	around := recent(st.all, budget)
	if last < st.to-len(around) {
		st.to = last + 1 + len(around)/4
		around = recent(st.all[:st.to], budget)
	}
	start := st.to - len(around)

	st.chosen = filtered
	if !dated {
		earlier := slices.IndexFunc(filtered, func(run *model.Run) bool { return position(run) >= start })
		st.chosen = query.Newest(filtered, max(len(filtered)-max(earlier, 0), leastRuns))
	}
	first := position(st.chosen[0])
	st.from = start
	if first < start {
		st.from = max(first-leastRuns, 0)
		older := runsWhere(st.chosen, func(run *model.Run) bool { return position(run) < start })
		around = slices.Concat(st.all[st.from:first], older, around)
	}
	st.judged = detect.InCommitOrder(around, st.main)
}

func (st *stream) chooseBranch(filter query.Filter) {
	st.branch = cmp.Or(filter.Branch, st.main.Name)
	among := st.judged
	if filter.Commit != "" {
		among = st.chosen
	}
	if !slices.ContainsFunc(among, st.onBranch) {
		st.branch = st.chosen[len(st.chosen)-1].Branch
	}
}

// onBranch reports whether a run is on the branch that is judged.
func (st *stream) onBranch(run *model.Run) bool {
	return run.Branch == st.branch || st.main.Holds(run.Branch) && st.main.Holds(st.branch)
}

// reaches reports whether something that lasted from one run to another, or up to now, touches the chosen runs.
func (st *stream) reaches(from, to *model.Run) bool {
	if len(st.chosen) == 0 {
		return false
	}
	began := model.CompareRuns(from, st.chosen[len(st.chosen)-1]) <= 0
	return began && (to == nil || model.CompareRuns(to, st.chosen[0]) >= 0)
}

// recent gives as many of the newest runs as a budget of results allows.
func recent(runs []*model.Run, budget int) []*model.Run {
	n := 0
	for n < min(len(runs), MostRuns) {
		budget -= runs[len(runs)-1-n].Results
		if budget < 0 && n >= leastRuns {
			break
		}
		n++
	}
	return query.Newest(runs, n)
}

// Label says which runs the filter chose.
func (w *Window) Label() string {
	runs := table.Plural(len(w.Runs), "run")
	switch {
	case w.Bounded:
		return query.LastRuns(len(w.Runs))
	case w.Filter.Dated():
		return "the " + runs + " in this range"
	}
	return runs
}

// Scope is Label with, if the list is by branch, the branches that are judged.
func (w *Window) Scope(byBranch bool) string {
	if !byBranch || len(w.Branches()) == 0 {
		return w.Label()
	}
	return w.Label() + ", on " + BranchWords(w.Branches())
}

// BranchWords names a few branches, and counts many.
func BranchWords(branches []string) string {
	const mostNamed = 2
	if len(branches) > mostNamed {
		return table.Plural(len(branches), "main line")
	}
	return strings.Join(branches, " and ")
}

// Branches are the lines on which breakages and slowdowns are looked for.
func (w *Window) Branches() (branches []string) {
	for _, st := range w.streams {
		if st.branch != "" && !slices.Contains(branches, st.branch) {
			branches = append(branches, st.branch)
		}
	}
	slices.Sort(branches)
	return branches
}

// SeveralStreams reports whether a finding must name its stream.
func (w *Window) SeveralStreams() bool { return len(w.streams) > 1 }

// Lines gives each stream's chosen runs: all of them, or those of the branch that is judged.
func (w *Window) Lines(byBranch bool) (lines [][]*model.Run) {
	for _, st := range w.streams {
		line := st.chosen
		if byBranch {
			line = runsWhere(line, st.onBranch)
		}
		if len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}
