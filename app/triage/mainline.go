package triage

import (
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage/detect"
)

// MainLineOf finds a stream's main line.
func MainLineOf(h *history.History, stream string) detect.MainLine {
	return detect.FindMainLine(runsOfStream(h, stream), h.Settings.MainBranch)
}

// MainBranch names a stream's main line.
func MainBranch(h *history.History, stream string) string { return MainLineOf(h, stream).Name }

// Neighbours gives the runs around one, with its stream's main line in mind.
func Neighbours(h *history.History, run *model.Run) query.Neighbours {
	return query.NeighboursOf(h, run, MainBranch(h, run.Stream))
}

// LatestOnMainLine gives each stream's last run of the newest commit on its main line.
// If no main line has a run, the streams' newest runs stand in.
func LatestOnMainLine(h *history.History) []*model.Run {
	var onMainLine, newest []*model.Run
	for _, runs := range query.Streams(h.AllRuns) {
		main := detect.FindMainLine(runs, h.Settings.MainBranch)
		line := runsWhere(runs, func(r *model.Run) bool { return main.Holds(r.Branch) })
		line = detect.InCommitOrder(query.Newest(line, MostRuns), main)
		onMainLine = append(onMainLine, query.Newest(line, 1)...)
		newest = append(newest, runs[len(runs)-1])
	}
	if len(onMainLine) == 0 {
		return newest
	}
	return onMainLine
}

func runsOfStream(h *history.History, stream string) []*model.Run {
	return runsWhere(h.AllRuns, func(r *model.Run) bool { return r.Stream == stream })
}

func runsWhere(runs []*model.Run, keep func(*model.Run) bool) (kept []*model.Run) {
	for _, run := range runs {
		if keep(run) {
			kept = append(kept, run)
		}
	}
	return kept
}
