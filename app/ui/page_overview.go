package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) overview() error {
	v.Title = "Overview"
	v.add(el.With("h1.sr", "Overview"))
	summaries, err := v.selection.Summaries(v.ctx)
	if err != nil {
		return err
	}
	if len(summaries) == 0 {
		v.add(v.noRuns())
		return nil
	}
	digest, err := remember(v, "digest", func() (*triage.Digest, error) { return triage.DigestOf(v.ctx, v.selection) })
	if err != nil {
		return err
	}
	v.overviewTriage(digest, streamRows(digest, summaries))
	if err := v.overviewInsights(summaries); err != nil {
		return err
	}
	undated := summaries
	if v.selection.Filter.Dated() {
		undated, err = remember(v, "undated", func() ([]query.Summary, error) {
			return v.selection.With(func(f *query.Filter) {
				f.From = ""
				f.To = ""
			}).Summaries(v.ctx)
		})
	}
	if err == nil {
		v.add(el.New("div.pair", v.passRateCard(summaries), v.calendarCard(undated)))
	}
	return err
}

func (v *view) overviewTriage(digest *triage.Digest, rows []*streamRow) {
	on := ""
	if len(digest.Branches) > 0 {
		on = " on " + triage.BranchWords(digest.Branches)
	}
	broken := v.brokenBrief("Broken"+on, digest, rows)
	slower := v.brief("Slower"+on, "/slower", "warn", "cause", digest.Slower, "Nothing got slower.")
	flaky := v.brief("Flaky", "/flaky", "warn", "test", digest.Flaky, "No test looks flaky.")
	errorsTitle := "Errors in " + query.LastRuns(digest.ErrorRuns)
	errors := v.brief(errorsTitle, "/errors", "calm", "error", digest.Errors, "No failures.")
	subhead := el.New("div.subhead", el.With("h2", "Triage"), el.With("span.quiet", "From "+digest.Window))
	switch {
	case len(rows) >= triage.ManyStreams: // they would push what changed off the screen
		v.add(el.New("div.beside", v.streamsCard(rows, digest.Branches), el.New("div.stack", broken, slower)))
		v.add(subhead, el.New("div.pair", flaky, errors))
		return
	case len(rows) > 1:
		v.add(v.streamsCard(rows, digest.Branches))
		for _, row := range rows {
			if row.summary.Status() != "passed" {
				v.add(v.latestCard(row))
			}
		}
	case len(rows) == 1:
		v.add(v.latestCard(rows[0]))
	}
	v.add(subhead, el.New("div.pair", broken, slower, flaky, errors))
}

// overviewInsights covers a date range, or else the newest stream's last runs against as many before.
func (v *view) overviewInsights(summaries []query.Summary) error {
	const recentRuns = 20
	name := v.baselineName()
	current, baseline, err := v.selection.FindBaseline(name)
	if err != nil {
		return err
	}
	covers := ""
	if !v.selection.Filter.Dated() && name == "" {
		var runs []*model.Run
		stream := summaries[len(summaries)-1].Stream
		for i := range summaries {
			if summaries[i].Stream == stream {
				runs = append(runs, summaries[i].Run)
			}
		}
		recent := query.Newest(runs, recentRuns)
		before := query.Newest(runs[:len(runs)-len(recent)], recentRuns)
		current = v.selection.Of(recent)
		baseline = &query.Baseline{Selection: v.selection.Of(before), Label: "the " + itoa(len(before)) + " before"}
		covers = table.Either(len(runs) < len(summaries), stream+", over ", "Over ") + query.LastRuns(len(recent))
	}
	insights, err := remember(v, "overview insights "+name, func() (*query.Insights, error) {
		return current.Insights(v.ctx, baseline)
	})
	if err != nil {
		return err
	}
	covers = cmp.Or(covers, "Over "+table.Plural(insights.Runs, "run"))
	if insights.Baseline != nil {
		covers += ", against " + insights.Baseline.Label
	}
	more := v.link("/trends", "Trends and baselines")
	v.add(el.New("div.subhead", el.With("h2", "Insights"), el.With("span.quiet", covers), more), insightCards(insights))
	return nil
}

// headline is "3 failures: 1 new, 2 already broken", or how a run without failures ended.
func headline(s *query.Summary, latest *triage.Latest) string {
	var kinds []string
	for label, n := range [...]int{latest.New, latest.Broken, latest.Flaky, latest.Quarantined} {
		if n > 0 && n == s.Failing() {
			return table.Plural(n, "failure") + ", " + table.Either(n > 1, "all ", "") + detect.Label(label).String()
		}
		if n > 0 {
			kinds = append(kinds, table.FormatCount(n)+" "+detect.Label(label).String())
		}
	}
	status := s.Status()
	switch {
	case s.Failing() > 0:
		return strings.TrimSuffix(table.Plural(s.Failing(), "failure")+": "+strings.Join(kinds, ", "), ": ")
	case status == "failed":
		return "Failed outside the tests"
	case status == "empty":
		return "No tests ran"
	case status == "":
		return "Outcome unknown"
	}
	return table.Capital(status)
}

// latestCard shows a stream's run, with its failures.
func (v *view) latestCard(row *streamRow) *el.Node {
	s := row.summary
	status := s.Status()
	tone := query.Tone(status)
	route := query.RunRoute(s.ID)
	actions := el.New("div.actions", v.link(route, "Open run").Class("button"))
	previous := triage.Neighbours(v.History, s.Run).Previous
	if previous != nil {
		actions.Add(v.link(query.CompareRoute(previous.ID, s.ID), "Compare with previous").Class("button"))
	}
	stream := el.If(query.SeveralStreams(v.History), el.With("span.token", s.Stream))
	title := el.New("h2", el.With("span."+tone, headline(s, row.Latest)), stream)
	heading := el.New("div.heading", title, v.runLine(s.Run, v.link(route, query.NameOf(s.Run))))
	rate := el.If(s.Total > 0, rateBadge(query.PassRate(s.Counts), query.PassBasis(s.Counts)))
	tally := joined("p.tally", textIf(query.CountWords(s.Counts)), rate)
	verdict := el.New("div.verdict", mark(status).Class(tone), heading, tally, actions)
	section := el.New("section.card.latest.is-"+tone, verdict)

	for _, problem := range query.Problems(s.Jobs) {
		section.Add(el.With("p.notice", table.FirstLine(problem)))
	}
	section.Add(omissionNotice(query.RunOmissionWords(s.Run)))
	section.Add(el.If(row.Outage, el.With("p.notice", triage.OutageWords)))
	if row.NotRun > 0 {
		words := " on " + cmp.Or(row.Branch[0], "this stream") + " did not run last time, so nothing shows a fix."
		section.Add(el.New("p.notice", v.link("/broken", table.Plural(row.NotRun, "broken test")), el.Text(words)))
	}
	return section.Add(v.items(row.Failures, route+"?status=failed", "cause"))
}

// brokenBrief sets regressions apart from the tests that never passed or are now skipped.
func (v *view) brokenBrief(title string, digest *triage.Digest, rows []*streamRow) *el.Node {
	none := "Nothing is failing now."
	red := slices.ContainsFunc(rows, func(row *streamRow) bool { return row.status() != "passed" || row.newer != nil })
	switch {
	case len(digest.Outages) > 0:
		none = ""
	case red || digest.Seldom+digest.NoPass+digest.Skipped > 0:
		none = "No regressions."
	}
	section := v.brief(title, "/broken", "bad", "cause", digest.Broken, none)
	for _, notice := range digest.Outages {
		section.Add(el.With("p.notice", notice))
	}
	if digest.Seldom+digest.NoPass+digest.Skipped == 0 {
		return section
	}
	noPass := table.Plural(digest.NoPass, "test") + " with no pass in " + digest.Window
	skipped := table.FormatCount(digest.Skipped) + " skipped while broken"
	return section.Add(joined("p.apart",
		el.If(digest.Seldom > 0, v.link("/broken?view=seldom", table.Plural(digest.Seldom, "test")+" that seldom passed")),
		el.If(digest.NoPass > 0, v.link("/broken?view=never", noPass)),
		el.If(digest.Skipped > 0, v.link("/broken?view=skipped", skipped))))
}

// brief is the top of a list, under its title and count. noun is for one of its items.
func (v *view) brief(title, route, tone, noun string, brief triage.Brief, none string) *el.Node {
	size := el.With("span.pill."+table.Either(brief.Count > 0, tone, "calm"), table.FormatCount(brief.Count))
	heading := el.New("h2", v.link(route, title), size.Set("title", table.Plural(brief.Count, noun)))
	empty := el.If(brief.Count == 0 && none != "", el.With("p.padded.quiet", none))
	return el.New("section.card", el.New("div.card-head", heading), empty, v.items(brief, route, noun))
}

// items is nil for an empty brief. Its last line leads to those that the brief leaves out.
func (v *view) items(brief triage.Brief, route, noun string) *el.Node {
	if len(brief.Items) == 0 {
		return nil
	}
	items := el.New("ul.items")
	for i := range brief.Items {
		items.Add(v.item(&brief.Items[i]))
	}
	more := brief.Count - len(brief.Items)
	return items.Add(el.If(more > 0, el.New("li", v.link(route, "and "+table.Plural(more, "more "+noun)))))
}

func (v *view) item(item *triage.Item) *el.Node {
	var since, day *el.Node
	run, err := v.selection.FindRun(item.Since)
	if err == nil {
		before, _ := v.selection.FindRun(item.Before) // nil if there is none
		since = v.sinceLine(before, run, triage.RangeLink(before, run))
		day = el.With("span.quiet.when", v.day(run))
	}
	name := el.New("div.clip", v.link(item.Route, item.Title).Class("primary"), el.With("span.place", " "+item.Where))
	what := el.New("div.what",
		name.Set("title", strings.TrimSpace(item.Title+"\n"+item.Where)),
		el.If(item.Error != "", el.With("div.error-line", item.Error)),
		el.If(item.Note != "" || since != nil, joined("div.note", since, textIf(item.Note))))
	return el.New("li", el.If(item.Status != "", chip(item.Status)), what, day)
}

// day is when a run started, with the year only if the history has gone on to another.
func (v *view) day(run *model.Run) string {
	started := table.Local(run.StartedAt, v.zone)
	newest := table.Local(v.History.AllRuns[len(v.History.AllRuns)-1].StartedAt, v.zone)
	return started.Format(table.Either(started.Year() == newest.Year(), "Jan 2", "Jan 2, 2006"))
}
