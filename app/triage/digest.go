package triage

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// digestVersion rises when the Digest changes shape. A viewer works out anew what it does not know.
const digestVersion = 1

// Digest is triage in brief, for the overview. It holds nothing that depends on the reader's clock or zone.
type Digest struct {
	Version   int      `json:"version"`
	Window    string   `json:"window"`
	Branches  []string `json:"branches,omitempty"`
	Latest    []Latest `json:"latest"` // by stream, newest first
	Outages   []string `json:"outages,omitempty"`
	Broken    Brief    `json:"broken"`
	Flaky     Brief    `json:"flaky"`
	Slower    Brief    `json:"slower"`
	Errors    Brief    `json:"errors"`
	ErrorRuns int      `json:"error_runs"` // the latest runs, which Errors covers
}

// Latest is the failures of a stream's newest run.
type Latest struct {
	Run      string `json:"run"`
	New      int    `json:"new,omitempty"`
	Broken   int    `json:"broken,omitempty"`
	Flaky    int    `json:"flaky,omitempty"`
	Outage   bool   `json:"outage,omitempty"`
	Failures []Item `json:"failures,omitempty"`
}

// Brief is the top of a list.
type Brief struct {
	Count int    `json:"count"`
	Items []Item `json:"items,omitempty"`
}

// Item is one line of a brief.
type Item struct {
	Title  string `json:"title"`
	Where  string `json:"where,omitempty"`
	Route  string `json:"route"`
	Status string `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
	Note   string `json:"note,omitempty"`
	// Since is the run at which it began, and Before the last good one.
	Since  string `json:"since,omitempty"`
	Before string `json:"before,omitempty"`
}

// errorRuns keeps the overview to errors that are current, and cheap to group at every add.
const errorRuns = 20

const briefLength, latestLength, latestStreams = 5, 8, 4

func itemOf(entry *history.Entry) Item {
	where := entry.File
	if where == "" {
		where = entry.Suite
	}
	if entry.Project != "" {
		where += " · " + entry.Project
	}
	return Item{Title: table.FirstLine(entry.Title), Where: table.FirstLine(where), Route: query.TestRoute(entry.ID)}
}

func (item Item) since(before, after *model.Run) Item {
	if item.Since = after.ID; before != nil {
		item.Before = before.ID
	}
	return item
}

func briefOf[F any](list []F, item func(*F) Item) Brief {
	brief := Brief{Count: len(list)}
	for i := range min(len(list), briefLength) {
		brief.Items = append(brief.Items, item(&list[i]))
	}
	return brief
}

// DigestOf uses the one stored in the manifest when nothing is filtered.
func DigestOf(ctx context.Context, s *query.Selection) (*Digest, error) {
	if stored := new(Digest); s.Filter.Empty() && json.Unmarshal(s.History.Overview, stored) == nil && stored.Version == digestVersion {
		return stored, nil
	}
	w := Open(s)
	d := &Digest{Version: digestVersion, Window: w.Label(), Branches: w.Branches()}
	slower, err := w.Slower(ctx) // first, as its timeline also serves the others
	if err != nil {
		return nil, err
	}
	d.Slower = briefOf(slower, func(s *Slowdown) Item {
		item := itemOf(s.Entry).since(s.LastFast, s.Since)
		item.Note = fmt.Sprintf("%s to %s (%.1fx)", table.FormatDuration(float64(s.BeforeMs)), table.FormatDuration(float64(s.AfterMs)), s.Factor())
		return item
	})
	flakes, err := w.Flaky(ctx, false)
	if err != nil {
		return nil, err
	}
	d.Flaky = briefOf(flakes, func(f *Flake) Item { item := itemOf(f.Entry); item.Note = f.Evidence(); return item })
	broken, _, err := w.Broken(ctx)
	if err != nil {
		return nil, err
	}
	if err := w.TraceBack(ctx, broken[:min(len(broken), briefLength)]); err != nil {
		return nil, err
	}
	d.Broken = briefOf(broken, func(b *Breakage) Item {
		item := itemOf(b.Entry).since(b.LastPassing, b.FirstFailing)
		item.Note = table.Plural(b.FailingRuns, "failing run")
		return item
	})
	if d.Outages, err = w.Outages(ctx); err != nil {
		return nil, err
	}
	recent := query.Newest(w.Runs, errorRuns)
	groups, err := Errors(ctx, w.Of(recent), false)
	if err != nil {
		return nil, err
	}
	d.ErrorRuns = len(recent)
	d.Errors = briefOf(groups, func(g **ErrorGroup) Item {
		return Item{Title: table.Gist((*g).Signature), Route: query.ErrorRoute((*g).ID()),
			Note: table.Plural((*g).Failures, "failure") + " in " + table.Plural((*g).Tests, "test")}
	})
	return d, d.addLatest(ctx, w, broken, flakes)
}

func (d *Digest) addLatest(ctx context.Context, w *Window, broken []Breakage, flakes []Flake) error {
	summaries, err := w.Summaries(ctx)
	if err != nil {
		return err
	}
	runs := make([]*model.Run, len(summaries))
	for i := range summaries {
		runs[i] = summaries[i].Run
	}
	streams := query.Streams(runs)
	for _, runs := range streams[:min(len(streams), latestStreams)] {
		run := runs[len(runs)-1]
		judged, err := Judge(ctx, w.Selection, run)
		if err != nil {
			return err
		}
		latest := Latest{
			Run: run.ID, Outage: judged.Outage,
			New: judged.Count(detect.LabelNew), Broken: judged.Count(detect.LabelBroken), Flaky: judged.Count(detect.LabelFlaky),
		}
		for i := range min(len(judged.Failures), latestLength) {
			latest.Failures = append(latest.Failures, failureItem(&judged.Failures[i], broken, flakes))
		}
		d.Latest = append(d.Latest, latest)
	}
	return nil
}

func failureItem(f *Failure, broken []Breakage, flakes []Flake) Item {
	item := itemOf(f.Entry)
	item.Route, item.Status, item.Error = query.ResultRoute(f.Run.ID, f.Entry.ID), LabelName(f.Label), table.Gist(f.ErrorText())
	for i := range broken {
		if b := &broken[i]; b.Test == f.Test && b.Stream == f.Run.Stream && b.LastFailing == f.Run && b.LastPassing != nil {
			item = item.since(b.LastPassing, b.FirstFailing)
		}
	}
	for i := range flakes {
		if flake := &flakes[i]; flake.Subject.Test == f.Test && flake.Stream == f.Run.Stream && f.Label == detect.LabelFlaky {
			item.Note = flake.Evidence()
		}
	}
	return item
}

// StoredDigest is the unfiltered digest, as a manifest holds it.
func StoredDigest(ctx context.Context, h *history.History) ([]byte, error) {
	digest, err := DigestOf(ctx, query.Select(h, query.Filter{}, h.UpdatedAt))
	if err != nil {
		return nil, err
	}
	return json.Marshal(digest)
}
