// Package triage says what is flaky, what broke at which commit, what got
// slower and which failures share a cause.
//
// It chooses the runs to look at, one stream at a time, hands their timeline
// to package detect, and turns the findings into tables. docs/triage.md gives the rules.
package triage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// The bounds of a window. They keep the cost of triage flat as history grows.
const (
	mostRuns    = 500       // of a stream
	leastRuns   = 30        // of a stream, however large they are
	mostResults = 1_100_000 // shared among the streams
)

// Window is the runs that triage looks at: a chosen date range, or else the latest of each stream.
type Window struct {
	*query.Selection
	// Bounded is set if older runs were left out.
	Bounded bool

	streams []*stream
}

// stream holds what is worked out for one stream, as it is asked for.
type stream struct {
	runs   []*model.Run
	branch string // the chosen one, or the main line
	// context is runs with the main line's added, which a side branch is judged against.
	context []*model.Run

	analysed map[analysisKey]*analysis
}

type analysisKey struct{ withContext, timed bool }

type analysis struct {
	*detect.Analysis
	timeline *history.Timeline
}

// Open chooses the window. It loads nothing.
func Open(s *query.Selection) *Window {
	w := &Window{}
	streams := query.Streams(s.Runs)
	var chosen []*model.Run
	for _, runs := range streams {
		main := MainBranch(s.History, runs[0].Stream)
		st := &stream{runs: runs, branch: cmp.Or(s.Filter.Branch, main), analysed: map[analysisKey]*analysis{}}
		if !s.Filter.Dated() {
			st.runs = recent(runs, mostResults/len(streams))
		}
		st.context = st.runs
		if s.Filter.Branch != "" && s.Filter.Branch != main {
			st.context = withMainLine(s.History, st.runs, main)
		} else if !slices.ContainsFunc(st.runs, func(r *model.Run) bool { return r.Branch == st.branch }) {
			st.branch = detect.MainBranch(st.runs)
		}
		w.Bounded, w.streams, chosen = w.Bounded || len(st.runs) < len(runs), append(w.streams, st), append(chosen, st.runs...)
	}
	slices.SortFunc(chosen, model.CompareRuns)
	w.Selection = s.Of(chosen)
	return w
}

func recent(runs []*model.Run, budget int) []*model.Run {
	n := 0
	for n < min(len(runs), mostRuns) {
		if budget -= runs[len(runs)-1-n].Results; budget < 0 && n >= leastRuns {
			break
		}
		n++
	}
	return query.Newest(runs, n)
}

func withMainLine(h *history.History, runs []*model.Run, main string) []*model.Run {
	last := runs[len(runs)-1]
	line := runsWhere(h.AllRuns, func(r *model.Run) bool {
		return r.Stream == last.Stream && r.Branch == main && model.CompareRuns(r, last) < 0
	})
	joined := slices.Concat(recent(line, mostResults), runs)
	slices.SortFunc(joined, model.CompareRuns)
	return joined
}

func runsWhere(runs []*model.Run, keep func(*model.Run) bool) (kept []*model.Run) {
	for _, run := range runs {
		if keep(run) {
			kept = append(kept, run)
		}
	}
	return kept
}

// MainBranch names a stream's main line.
func MainBranch(h *history.History, stream string) string {
	return detect.MainBranch(runsWhere(h.AllRuns, func(r *model.Run) bool { return r.Stream == stream }))
}

// Neighbours gives the runs around one, with its stream's main line in mind.
func Neighbours(h *history.History, run *model.Run) query.Neighbours {
	return query.NeighboursOf(h, run, MainBranch(h, run.Stream))
}

// LatestOnMainLine gives each stream's newest run on its main line.
func LatestOnMainLine(runs []*model.Run) (latest []*model.Run) {
	for _, stream := range query.Streams(runs) {
		main := detect.MainBranch(stream)
		latest = append(latest, query.Newest(runsWhere(stream, func(r *model.Run) bool { return r.Branch == main }), 1)...)
	}
	return latest
}

// Label says which runs were looked at.
func (w *Window) Label() string {
	switch runs := table.Plural(len(w.Runs), "run"); {
	case w.Bounded:
		return query.LastRuns(len(w.Runs))
	case w.Filter.Dated():
		return "the " + runs + " in this range"
	default:
		return runs
	}
}

// Scope is Label with, if the list is by branch, the branches that are judged.
func (w *Window) Scope(byBranch bool) string {
	if branches := w.Branches(); byBranch && len(branches) > 0 {
		return w.Label() + ", on " + strings.Join(branches, " and ")
	}
	return w.Label()
}

// Branches are the lines on which breakages and slowdowns are looked for.
func (w *Window) Branches() (branches []string) {
	for _, st := range w.streams {
		if st.branch != "" && !slices.Contains(branches, st.branch) {
			branches = append(branches, st.branch)
		}
	}
	return branches
}

func (w *Window) analyse(ctx context.Context, st *stream, key analysisKey) (*analysis, error) {
	key.withContext = key.withContext && len(st.context) != len(st.runs)
	if a := cmp.Or(st.analysed[key], st.analysed[analysisKey{key.withContext, true}]); a != nil {
		return a, nil
	}
	runs, columns := st.runs, history.Columns(0)
	if key.withContext {
		runs = st.context
	}
	if key.timed {
		columns = history.WithDurations
	}
	a, err := analyse(ctx, w.Of(runs), columns)
	if err == nil {
		st.analysed[key] = a
	}
	return a, err
}

func analyse(ctx context.Context, s *query.Selection, columns history.Columns) (*analysis, error) {
	timeline, err := s.Timeline(ctx, columns)
	if err != nil {
		return nil, err
	}
	return &analysis{detect.Analyze(timeline), timeline}, nil
}

// run turns an index of detect's into a run, or nil.
func (a *analysis) run(index int) *model.Run {
	if index == model.Unknown {
		return nil
	}
	return a.timeline.Runs[index]
}

// Subject is the test, in a stream, that a finding is about.
type Subject struct {
	Entry  *history.Entry
	Test   int32
	Stream string
}

// collect gathers the findings of every stream.
func collect[F any](ctx context.Context, w *Window, key analysisKey, find func(*stream, *analysis, func(test int) Subject) []F) ([]F, error) {
	catalogue, _, err := w.Tests(ctx)
	if err != nil {
		return nil, err
	}
	var findings []F
	for _, st := range w.streams {
		a, err := w.analyse(ctx, st, key)
		if err != nil {
			return nil, err
		}
		subject := func(test int) Subject { return Subject{catalogue.Tests[test], int32(test), st.runs[0].Stream} }
		findings = append(findings, find(st, a, subject)...)
	}
	return findings, nil
}

// Findings is a table with a test in each row.
type Findings struct {
	*table.Table
	Subject func(row int) *Subject
}

func (w *Window) findings(rows int, subject func(int) *Subject, columns ...[]table.Column) *Findings {
	stream := query.StreamColumn(w.History, func(row int) string { return subject(row).Stream })
	if len(w.streams) < 2 {
		stream.In = table.InData
	}
	return &Findings{Subject: subject, Table: &table.Table{Noun: "test", Rows: rows, Columns: slices.Concat(
		query.TestColumns(func(row int) *history.Entry { return subject(row).Entry }),
		[]table.Column{stream},
		slices.Concat(columns...),
	)}}
}

// Lines gives each stream's runs: all of them, or those of the branch that is judged.
func (w *Window) Lines(byBranch bool) (lines [][]*model.Run) {
	for _, st := range w.streams {
		if line := runsWhere(st.runs, func(r *model.Run) bool { return !byBranch || r.Branch == st.branch }); len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}
