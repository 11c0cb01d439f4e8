package triage

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// digestVersion rises when the Digest changes shape. A viewer works out anew what it does not know.
const digestVersion = 3

// Digest is triage in brief, for the overview. It holds nothing that depends on the reader's clock or zone.
type Digest struct {
	Version  int      `json:"version"`
	Window   string   `json:"window"`
	Branches []string `json:"branches,omitempty"`
	Streams  []Latest `json:"streams"`
	Outages  []string `json:"outages,omitempty"`

	// Broken counts regressions. Its items go on with the tests that were lately added and have never passed.
	Broken Brief `json:"broken"`
	// NoPass counts the failing tests that have no pass in the window, and Skipped the broken ones now skipped.
	// Seldom counts those that mostly failed before their last pass too.
	NoPass  int `json:"no_pass,omitempty"`
	Seldom  int `json:"seldom,omitempty"`
	Skipped int `json:"skipped,omitempty"`

	Slower    Brief `json:"slower"`
	Flaky     Brief `json:"flaky"`
	Errors    Brief `json:"errors"`
	ErrorRuns int   `json:"error_runs"` // the latest runs, which Errors covers
}

// Latest is where a stream stands. Its run is the newest, or among several streams the last on the branch.
type Latest struct {
	Run string `json:"run"`
	// Branch are the names of the branch that is judged.
	Branch      []string `json:"branch,omitempty"`
	New         int      `json:"new,omitempty"`
	Broken      int      `json:"broken,omitempty"`
	Flaky       int      `json:"flaky,omitempty"`
	Quarantined int      `json:"quarantined,omitempty"`
	// NotRun counts the broken tests that the branch's last run did not run. They are not fixed.
	NotRun int  `json:"not_run,omitempty"`
	Slower int  `json:"slower,omitempty"` // tests that got slower in its last few runs
	Outage bool `json:"outage,omitempty"`
	// Failures are listed only where there are fewer than ManyStreams: one by one if they fit, and else by cause.
	Failures Brief `json:"failures,omitzero"`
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

// ManyStreams is the number from which the overview has no room for the failures of each.
const ManyStreams = 7

const (
	// errorRuns keeps the overview to errors that are current, and cheap to group at every add.
	errorRuns = 20
	// latelyRuns is how many of a branch's last runs make something news.
	latelyRuns = 10

	briefLength  = 5
	latestLength = 8
)

func itemOf(entry *history.Entry) Item {
	where := cmp.Or(entry.File, entry.Suite)
	if entry.Project != "" {
		where = strings.TrimPrefix(where+" · "+entry.Project, " · ")
	}
	return Item{Title: table.FirstLine(entry.Title), Where: table.FirstLine(where), Route: query.TestRoute(entry.ID)}
}

func (item Item) since(before, after *model.Run) Item {
	if after != nil {
		item.Since = after.ID
	}
	if before != nil {
		item.Before = before.ID
	}
	return item
}

func briefOf[F any](list []F, most int, item func(F) Item) Brief {
	brief := Brief{Count: len(list)}
	for _, found := range list[:min(len(list), most)] {
		brief.Items = append(brief.Items, item(found))
	}
	return brief
}

// storedDigest gives the manifest's digest, or nil if it has none that this program knows.
func storedDigest(h *history.History) *Digest {
	var stored Digest
	err := json.Unmarshal(h.Overview, &stored)
	if err != nil || stored.Version != digestVersion {
		return nil
	}
	return &stored
}

// NotRun counts the broken tests that the last runs of the main lines left out, by the stored digest.
func NotRun(h *history.History) (tests int) {
	for _, latest := range cmp.Or(storedDigest(h), &Digest{}).Streams {
		tests += latest.NotRun
	}
	return tests
}

// StoredDigest is the unfiltered digest, as a manifest holds it.
func StoredDigest(ctx context.Context, h *history.History) ([]byte, error) {
	digest, err := Open(query.Select(h, query.Filter{}, h.UpdatedAt)).digest(ctx)
	if err != nil {
		return nil, err
	}
	return json.Marshal(digest)
}

// DigestOf uses the one stored in the manifest when nothing is filtered.
func DigestOf(ctx context.Context, s *query.Selection) (*Digest, error) {
	stored := storedDigest(s.History)
	if stored != nil && s.Filter.Empty() {
		return stored, nil
	}
	return Open(s).digest(ctx)
}

func (w *Window) digest(ctx context.Context) (*Digest, error) {
	d := &Digest{Version: digestVersion, Window: w.Label(), Branches: w.Branches()}
	// Every add makes a digest, and tracing a breakage to its start can read the whole history.
	causes, err := w.Causes(ctx, CauseQuery{quick: !w.Filter.Dated()})
	if err != nil {
		return nil, err
	}
	w.digestCauses(d, causes)
	if d.Outages, err = w.Outages(ctx); err != nil {
		return nil, err
	}
	if err := w.digestFlakes(ctx, d); err != nil {
		return nil, err
	}
	if err := w.digestErrors(ctx, d); err != nil {
		return nil, err
	}
	return d, w.digestStreams(ctx, d, causes)
}

func (w *Window) digestCauses(d *Digest, causes []*Cause) {
	var broken, added, slower []*Cause
	for _, c := range causes {
		switch {
		case c.Kind == KindSlower:
			slower = append(slower, c)
		case c.State == detect.Regressed:
			broken = append(broken, c)
		case c.State == detect.NeverPassed && c.Breakages[0].stream.beganLately(c.Breakages[0].FirstFailing):
			added = append(added, c)
		}
	}
	item := func(c *Cause) Item {
		item := Item{Title: c.Subject(w.SeveralStreams()), Where: c.Examples(), Route: CauseRoute(c.ID)}
		item.Error = table.Gist(c.Signature)
		item.Note = c.Remark()
		return item.since(c.LastGood, c.FirstBad)
	}
	d.Slower = briefOf(slower, briefLength, item)
	d.Broken = briefOf(append(broken, added...), briefLength, item)
	d.Broken.Count = len(broken)
	d.NoPass = len(BreakagesOf(causes, detect.NeverPassed))
	d.Seldom = len(BreakagesOf(causes, detect.SeldomPassed))
	d.Skipped = len(BreakagesOf(causes, detect.Skipped))
}

// beganLately reports whether a run is among the last few of the branch, and not its first.
func (st *stream) beganLately(run *model.Run) bool {
	line := runsWhere(st.judged, st.onBranch)
	return len(line) > 0 && slices.Contains(query.Newest(line[1:], latelyRuns), run)
}

func (w *Window) digestFlakes(ctx context.Context, d *Digest) error {
	flakes, err := w.Flaky(ctx, false)
	flakes = slices.DeleteFunc(flakes, func(f Flake) bool { return f.ProbablyFixed })
	d.Flaky = briefOf(flakes, briefLength, func(f Flake) Item {
		item := itemOf(f.Entry)
		item.Note = f.Evidence() + table.Either(w.SeveralStreams(), " of "+f.Stream, "")
		return item
	})
	return err
}

func (w *Window) digestErrors(ctx context.Context, d *Digest) error {
	runs := query.Newest(w.Runs, errorRuns)
	groups, err := groupErrors(ctx, w.Of(runs), w.signatures, false)
	d.ErrorRuns = len(runs)
	d.Errors = briefOf(groups, briefLength, func(g *ErrorGroup) Item {
		note := table.Plural(g.Failures, "failure") + " in " + table.Plural(g.Tests, "test")
		return Item{Title: table.Gist(g.Signature), Route: query.ErrorRoute(g.ID()), Note: note}
	})
	return err
}

func (w *Window) digestStreams(ctx context.Context, d *Digest, causes []*Cause) error {
	summaries, err := w.Summaries(ctx)
	if err != nil {
		return err
	}
	shown := map[*model.Run]bool{} // the runs that hold any of the chosen tests
	for i := range summaries {
		shown[summaries[i].Run] = true
	}
	var streams []*stream
	for _, st := range w.streams {
		if slices.ContainsFunc(st.chosen, func(run *model.Run) bool { return shown[run] }) {
			streams = append(streams, st)
		}
	}
	for _, st := range streams {
		runs := runsWhere(st.chosen, func(run *model.Run) bool { return shown[run] })
		line := runsWhere(st.judged, func(run *model.Run) bool { return shown[run] && st.onBranch(run) })
		if len(streams) > 1 && len(line) > 0 {
			runs = line
		}
		judged, err := Judge(ctx, w.Selection, runs[len(runs)-1])
		if err != nil {
			return err
		}
		latest := Latest{
			Run: judged.Run.ID, Branch: []string{st.branch}, Outage: judged.Outage, New: judged.Count(detect.LabelNew),
			Broken: judged.Count(detect.LabelBroken), Flaky: judged.Count(detect.LabelFlaky),
			Quarantined: judged.Count(detect.LabelQuarantined),
		}
		if st.main.Holds(st.branch) {
			latest.Branch = append([]string{st.main.Name}, st.main.Former...)
		}
		if len(streams) < ManyStreams {
			latest.Failures = failuresBrief(judged.Failures)
		}
		if len(line) > 0 {
			latest.countNews(st, line[len(line)-1], causes)
		}
		d.Streams = append(d.Streams, latest)
	}
	return nil
}

// countNews takes the last run of the stream's branch.
func (latest *Latest) countNews(st *stream, last *model.Run, causes []*Cause) {
	outage := st.analysis.Outage(slices.Index(st.judged, last))
	for _, b := range BreakagesOf(causes, detect.Regressed, detect.SeldomPassed, detect.NeverPassed) {
		failedEarlier := model.CompareRuns(b.LastFailing, last) < 0
		if b.stream == st && failedEarlier && !outage {
			latest.NotRun++
		}
	}
	lately := map[*model.Run]bool{}
	for _, s := range SlowdownsOf(causes) {
		if s.stream != st {
			continue
		}
		if _, ok := lately[s.Since]; !ok {
			lately[s.Since] = st.beganLately(s.Since)
		}
		if lately[s.Since] {
			latest.Slower++
		}
	}
}

func failuresBrief(failures []Failure) Brief {
	if len(failures) > latestLength {
		return briefOf(GroupFailures(failures), latestLength, failuresItem)
	}
	var alone []FailureGroup
	for i := range failures {
		alone = append(alone, GroupFailures(failures[i:i+1])...)
	}
	return briefOf(alone, latestLength, failuresItem)
}

// failuresItem is a failure or, if several have one cause, that cause.
func failuresItem(g FailureGroup) Item {
	first := &g.Failures[0]
	item := itemOf(first.Entry)
	item.Route = query.ResultRoute(first.Run.ID, first.Entry.ID)
	item.Error = table.Gist(first.ErrorText())
	item.Note = first.Remarks()
	tests := g.Tests()
	if len(tests) > 1 {
		item = Item{Title: table.Plural(len(tests), "test"), Where: exampleWords(tests), Note: g.Shared}
		item.Route = cmp.Or(g.Route(), query.RunRoute(first.Run.ID)+"?status=failed")
		item.Error = table.Gist(g.Signature)
	}
	item.Status = LabelName(g.Label)
	return item.since(first.LastPassing, first.FirstFailing)
}
