package triage

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// applyRules labels the failures of quarantined tests, and gives each failure the notes on its test and its error.
func (j *Judged) applyRules(ctx context.Context, s *query.Selection) error {
	h := s.History
	index, err := h.TestIndex(ctx)
	if err != nil {
		return err
	}
	for i := range j.Failures {
		f := &j.Failures[i]
		f.Notes = append(h.NotesOnTest(index, f.Test), h.NotesOnError(model.HashID(f.Signature))...)
		quarantine := h.QuarantineOf(index, f.Test, s.Now)
		if quarantine != nil {
			f.Label = detect.LabelQuarantined
			f.LastPassing = nil
			f.FirstFailing = nil
			f.CauseID = ""
			f.Reason = QuarantineWords(quarantine, s.Filter.Zone)
		}
	}
	return nil
}

// QuarantineWords is "Quarantined until 2026-04-30: REASON TICKET".
func QuarantineWords(q *history.Quarantine, zone table.Zone) string {
	lastDay := string(query.DateOf(q.Until-1, zone))
	return strings.TrimSpace("Quarantined until " + lastDay + ": " + q.Reason + " " + q.Ticket)
}

// NoteWords puts notes on one line.
func NoteWords(notes []history.Note) string {
	words := make([]string, len(notes))
	for i, note := range notes {
		words[i] = strings.TrimSpace(note.Text + " " + note.Ticket)
	}
	return strings.Join(words, "; ")
}

// Quarantined is a quarantine that holds, with what its test has done.
type Quarantined struct {
	history.Quarantine
	Entry *history.Entry
	// Passes and Troubles count the runs since it began. A trouble is a failure, or a pass on retry.
	Passes, Troubles int
	// CleanRuns are those since the test's last trouble.
	CleanRuns int
	// Ready is set if the test has been clean for longer than chance explains.
	Ready bool
}

// Quarantines lists those of the chosen tests that hold, the oldest first. It looks at the recent runs of every branch.
func Quarantines(ctx context.Context, s *query.Selection) ([]Quarantined, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	var list []Quarantined
	var tests []int32
	for _, q := range s.History.Quarantines {
		test, known := catalogue.Find(q.Test)
		if known && q.Holds(s.Now) && entries.Has(catalogue.Tests[test].Number) {
			list = append(list, Quarantined{Quarantine: q, Entry: catalogue.Tests[test]})
			tests = append(tests, test)
		}
	}
	if len(list) == 0 {
		return nil, nil
	}
	var runs []*model.Run
	for _, stream := range query.Streams(s.History.AllRuns) {
		runs = append(runs, query.Newest(stream, MostRuns)...)
	}
	slices.SortFunc(runs, model.CompareRuns)
	timeline, err := s.History.Whole().Timeline(ctx, runs, catalogue.EntriesOf(nil, tests...), 0)
	if err != nil {
		return nil, err
	}
	for i := range list {
		list[i].count(observationsOf(timeline, tests[i]))
	}
	slices.SortStableFunc(list, func(a, b Quarantined) int { return cmp.Compare(a.Since, b.Since) })
	return list, nil
}

// observation is how a test did in one run.
type observation struct {
	run      *model.Run
	troubled bool
}

func observationsOf(t *history.Timeline, test int32) (all []observation) {
	from, to := t.Rows(int(test))
	for row := from; row < to; row++ {
		outcome := t.Outcome[row]
		cached := t.Marks != nil && t.Marks[row].Cached
		if outcome == model.Skipped || outcome == model.Interrupted || cached {
			continue
		}
		run := t.Runs[t.Run[row]]
		if len(all) == 0 || all[len(all)-1].run != run {
			all = append(all, observation{run: run})
		}
		last := &all[len(all)-1]
		last.troubled = last.troubled || outcome != model.Passed
	}
	return all
}

// count asks whether the test, were it as troubled as it was up to its last trouble, could be this clean by chance.
func (q *Quarantined) count(observations []observation) {
	const byChance, fewestClean = 0.02, 10
	troubles, runs := 0, 0
	for _, o := range observations {
		q.CleanRuns++
		if o.troubled {
			troubles++
			q.CleanRuns = 0
		}
		if troubles > 0 {
			runs++
		}
		switch {
		case o.run.StartedAt < q.Since:
		case o.troubled:
			q.Troubles++
		default:
			q.Passes++
		}
	}
	// One trouble says little of a rate, so it starts from one in ten, as if from ten more runs.
	const priorRuns = 10
	rate := float64(max(troubles, 1)) / float64(runs-q.CleanRuns+priorRuns)
	chance := math.Pow(1-rate, float64(q.CleanRuns))
	q.Ready = q.CleanRuns >= fewestClean && chance < byChance
}

// State is "ready to release", or how long the test has been clean.
func (q *Quarantined) State() string {
	switch {
	case q.Ready:
		return "ready to release"
	case q.CleanRuns == 0:
		return "not clean yet"
	}
	return "clean for " + table.Plural(q.CleanRuns, "run")
}

// QuarantineTable lists quarantines.
func QuarantineTable(list []Quarantined, nowMs int64, zone table.Zone) *table.Table {
	age := func(row int) int64 { return max(nowMs-list[row].Since, 0) }
	ticket := func(row int) string { return list[row].Ticket }
	columns := append(query.TestColumns(func(row int) *history.Entry { return list[row].Entry }),
		table.TextColumn("state", "State", func(row int) string { return list[row].State() }).Cutting(table.CutNever).
			Toning(func(row int) string { return table.Either(list[row].Ready, "good", "") }),
		table.TimeColumn("since", "Since", func(row int) int64 { return list[row].Since }).Only(table.InData),
		table.DurationColumn("age_ms", "Age", age).Showing(func(row int) string { return table.FormatAge(age(row)) }),
		table.TimeColumn("until", "Ends", func(row int) int64 { return list[row].Until }).Needed(table.Minor).
			Showing(func(row int) string { return string(query.DateOf(list[row].Until-1, zone)) }),
		table.CountColumn("passed", "Passed since", func(row int) int { return list[row].Passes }),
		table.CountColumn("failed", "Failed since", func(row int) int { return list[row].Troubles }).
			Hinting(func(int) string { return "Runs in which it failed, or passed only on a retry" }),
		table.CountColumn("clean_runs", "Clean runs", func(row int) int { return list[row].CleanRuns }).Only(table.InData),
		table.NumberColumn("ready", "Ready", table.KindBool,
			func(row int) float64 { return table.BoolNumber(list[row].Ready) }).
			Only(table.InData),
		table.TextColumn("reason", "Reason", func(row int) string { return list[row].Reason }).Search(),
		table.TextColumn("ticket", "Ticket", ticket).IfAny().Linking(ticket).Needed(table.Extra),
	)
	return &table.Table{Noun: "quarantined test", Rows: len(list), Columns: columns}
}
