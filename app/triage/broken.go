package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// Breakage is a test that failed run after run, in one stream.
type Breakage struct {
	Subject
	State detect.State
	// LastPassing is nil if it never passed, and EndedIn until it is fixed or removed.
	LastPassing, FirstFailing, LastFailing, EndedIn *model.Run
	FailingRuns                                     int
	// Sudden and Job are those of detect.Breakage.
	Sudden bool
	Job    string
	Cause  *Cause
	// Latest is its last failure. It is loaded with a table.
	Latest *history.Stored

	stream *stream
}

// breakages lists those of every stream's branch, whatever the filter's dates and tests. They lack their Entry.
func (w *Window) breakages(ctx context.Context) ([]*Breakage, error) {
	var all []*Breakage
	for _, st := range w.relatedStreams() {
		a, err := w.analyse(ctx, st, 0)
		if err != nil {
			return nil, err
		}
		found, err := w.breakagesIn(ctx, st, a)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func (w *Window) breakagesIn(ctx context.Context, st *stream, a *analysis) ([]*Breakage, error) {
	found, err := a.Breakages(st.branch, a.reader(ctx, w.History, w.signatures))
	list := make([]*Breakage, len(found))
	for i, b := range found {
		list[i] = &Breakage{
			Subject: Subject{Test: int32(b.Test), Stream: st.name},
			State:   b.State, FailingRuns: b.FailingRuns, Sudden: b.Sudden, Job: b.Job,
			LastPassing: a.run(b.LastPassing), FirstFailing: a.run(b.FirstFailing),
			LastFailing: a.run(b.LastFailing), EndedIn: a.run(b.EndedIn), stream: st,
		}
	}
	return list, err
}

// trace follows breakages beyond the judged runs: back to their start, and on to now.
func (w *Window) trace(ctx context.Context, list []*Breakage) error {
	const growth = 3 // each step adds this many times the runs so far, on each side
	for _, st := range w.streams {
		from, to := st.from, st.to
		for {
			var tests []int32
			var unfinished []*Breakage
			for _, b := range list {
				earlier := b.LastPassing == nil && from > 0
				later := b.State.Open() && to < len(st.all)
				if b.stream == st && (earlier || later) {
					tests = append(tests, b.Test)
					unfinished = append(unfinished, b)
				}
			}
			if len(tests) == 0 {
				break
			}
			step := growth * (to - from)
			from = max(from-step, 0)
			to = min(to+step, len(st.all))
			q := analysisQuery{runs: detect.InCommitOrder(st.all[from:to], st.main), main: st.main, tests: tests}
			if err := w.extend(ctx, st, q, unfinished); err != nil {
				return err
			}
		}
	}
	return nil
}

// extend replaces each breakage by the one that holds its last failure in a longer stretch of runs.
func (w *Window) extend(ctx context.Context, st *stream, q analysisQuery, list []*Breakage) error {
	a, err := q.load(ctx, w.History, detect.Analyze)
	if err != nil {
		return err
	}
	found, err := w.breakagesIn(ctx, st, a)
	longer := map[int32][]*Breakage{}
	for _, b := range found {
		longer[b.Test] = append(longer[b.Test], b)
	}
	position := make(map[*model.Run]int, len(q.runs))
	for i, run := range q.runs {
		position[run] = i
	}
	for _, b := range list {
		at := position[b.LastFailing]
		holder := slices.IndexFunc(longer[b.Test], func(other *Breakage) bool {
			return position[other.FirstFailing] <= at && at <= position[other.LastFailing]
		})
		switch {
		case holder >= 0:
			*b = *longer[b.Test][holder]
		case b.State.Open() && st.to < len(st.all):
			b.State = detect.Removed // later runs show that it was a flake, so it belongs on no list
			b.EndedIn = b.LastFailing
		}
	}
	return err
}

// Outages says of each stream whose latest run is an outage that it is.
// Such a run says nothing of any one test, so the list of broken tests leaves it out.
func (w *Window) Outages(ctx context.Context) (notices []string, err error) {
	for _, st := range w.streams {
		a, err := w.analyse(ctx, st, 0)
		if err != nil {
			return nil, err
		}
		latest := query.Newest(runsWhere(st.judged, st.onBranch), 1)
		if len(latest) == 0 || st.to < len(st.all) {
			continue
		}
		if st.reaches(latest[0], nil) && a.Outage(slices.Index(st.judged, latest[0])) {
			notices = append(notices, fmt.Sprintf(
				"In the %s stream, nearly every test failed in the latest run, at %s. That points to "+
					"one common cause, so they are listed only if it lasts.", st.name, query.PointOf(latest[0])))
		}
	}
	return notices, nil
}

// RangeLink leads to the commits between two runs or, without a repository, to their comparison.
func RangeLink(before, after *model.Run) string {
	if before == nil {
		return ""
	}
	link := query.RangeURL(before, after)
	if link == "" && before.Stream == after.Stream {
		return query.CompareRoute(before.ID, after.ID)
	}
	return link
}

// runOf gives a run of a table's row, or nil.
type runOf = func(row int) *model.Run

func rangeColumns(before, after runOf) []table.Column {
	link := func(row int) string { return RangeLink(before(row), after(row)) }
	words := func(row int) string {
		if link(row) == "" {
			return ""
		}
		return table.Either(query.IsWebAddress(link(row)), "commits", "compare runs")
	}
	address := func(row int) string { return query.RangeURL(before(row), after(row)) }
	return []table.Column{
		table.TextColumn("changes", "Changes", words).Only(table.OnPage).IfAny().Linking(link),
		table.TextColumn("compare_url", "Commits", address).Only(table.InData),
	}
}

// BreakagesOf lists the breakages of some causes that are in some states, cause by cause.
func BreakagesOf(causes []*Cause, states ...detect.State) (list []*Breakage) {
	for _, cause := range causes {
		for _, b := range cause.Breakages {
			if slices.Contains(states, b.State) {
				list = append(list, b)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b *Breakage) int { return cmp.Compare(a.State, b.State) })
	return list
}

// CausesOf lists the causes of some breakages, each once.
func CausesOf(list []*Breakage) (causes []*Cause) {
	listed := map[*Cause]bool{}
	for _, b := range list {
		if !listed[b.Cause] {
			listed[b.Cause] = true
			causes = append(causes, b.Cause)
		}
	}
	return causes
}

// OpenStates are those of a test that has not passed since it broke.
var OpenStates = []detect.State{detect.Regressed, detect.SeldomPassed, detect.NeverPassed, detect.Skipped}

// RecentlyFixed lists the latest fix of each test that is not broken again, the newest first.
func RecentlyFixed(causes []*Cause) []*Breakage {
	listed := map[Subject]bool{}
	for _, b := range BreakagesOf(causes, OpenStates...) {
		listed[b.Subject] = true
	}
	fixed := BreakagesOf(causes, detect.Fixed)
	slices.SortStableFunc(fixed, func(a, b *Breakage) int { return model.CompareRuns(b.EndedIn, a.EndedIn) })
	return slices.DeleteFunc(fixed, func(b *Breakage) bool {
		again := listed[b.Subject]
		listed[b.Subject] = true
		return again
	})
}

// BrokenTable lists breakages, each with its latest error. With ended set, it says what fixed them.
func (w *Window) BrokenTable(ctx context.Context, list []*Breakage, ended bool) (*Findings, error) {
	places := make([]place, len(list))
	for i, b := range list {
		places[i] = place{b.LastFailing, b.Test}
	}
	results, err := troubledAt(ctx, w.History, places, 0)
	if err != nil {
		return nil, err
	}
	for i, b := range list {
		b.Latest = cmp.Or(results[places[i]], &history.Stored{Entry: b.Entry, Run: b.LastFailing})
	}

	lastPassing := func(row int) *model.Run { return list[row].LastPassing }
	firstFailing := func(row int) *model.Run { return list[row].FirstFailing }
	state := func(row int) string { return list[row].State.String() }
	stateColumn := table.TextColumn("state", "State", state).Needed(table.Useful).Trail().
		Showing(func(row int) string { return table.Words(state(row)) })
	if !slices.ContainsFunc(list, func(b *Breakage) bool { return b.State != list[0].State }) {
		stateColumn.In = table.InData
	}
	branch := func(row int) string { return list[row].LastFailing.Branch }
	columns := []table.Column{table.TextColumn("branch", "Branch", branch).Only(table.InData), stateColumn}
	passed := query.RunColumns("last_passing", "Last passed", lastPassing)
	passed[0] = passed[0].IfAny()
	columns = slices.Concat(columns, passed, query.RunColumns("first_failing", "First failed", firstFailing))
	if ended {
		endedIn := func(row int) *model.Run { return list[row].EndedIn }
		columns = append(columns, query.RunColumns("fixed", "Fixed in", endedIn)...)
	}
	age := func(row int) int64 {
		if list[row].EndedIn != nil {
			return max(list[row].EndedIn.StartedAt-list[row].FirstFailing.StartedAt, 0)
		}
		return max(w.Now-list[row].FirstFailing.StartedAt, 0)
	}
	columns = append(columns, rangeColumns(lastPassing, firstFailing)...)
	columns = append(columns,
		table.CountColumn("failing_runs", "Failing runs", func(row int) int { return list[row].FailingRuns }),
		table.DurationColumn("age_ms", table.Either(ended, "Broken for", "Age"), age).Needed(table.Minor).
			Showing(func(row int) string { return table.FormatAge(age(row)) }),
		query.ErrorColumn(func(row int) string { return list[row].Latest.ErrorText() }).Search().
			Linking(func(row int) string { return query.ResultRoute(list[row].LastFailing.ID, list[row].Entry.ID) }),
		causeColumn(func(row int) *Cause { return list[row].Cause }),
	)
	findings := w.findings(len(list), func(row int) *Subject { return &list[row].Subject }, columns...)
	findings.Statuses = stateNames
	findings.HasStatus = func(row int, status string) bool { return state(row) == status }
	return findings, nil
}
