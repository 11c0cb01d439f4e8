package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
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
	for i := range digest.Latest {
		for _, summary := range slices.Backward(summaries) {
			if summary.ID == digest.Latest[i].Run {
				v.add(v.latestCard(&summary, &digest.Latest[i], len(digest.Latest) > 1))
				break
			}
		}
	}
	on := ""
	if len(digest.Branches) > 0 {
		on = " on " + strings.Join(digest.Branches, " and ")
	}
	v.add(el.New("div.subhead", el.With("h2", "Triage"), el.With("span.quiet", "From "+digest.Window)), el.New("div.pair",
		v.brief("Broken"+on, "/broken", "bad", digest.Broken, "Nothing is failing now, flaky tests aside.", digest.Outages...),
		v.brief("Slower"+on, "/slower", "warn", digest.Slower, "Nothing got slower."),
		v.brief("Flaky", "/flaky", "warn", digest.Flaky, "No test looks flaky."),
		v.brief("Errors in "+query.LastRuns(digest.ErrorRuns), "/errors", "calm", digest.Errors, "No failures.")))
	if err := v.overviewInsights(summaries); err != nil {
		return err
	}
	undated := summaries
	if v.selection.Filter.Dated() {
		undated, err = remember(v, "undated", func() ([]query.Summary, error) {
			return v.selection.With(func(f *query.Filter) { f.From, f.To = "", "" }).Summaries(v.ctx)
		})
	}
	if err == nil {
		v.add(el.New("div.pair", v.passRateCard(summaries), v.calendarCard(undated)))
	}
	return err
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
		current, baseline = v.selection.Of(recent), &query.Baseline{Selection: v.selection.Of(before), Label: "the " + itoa(len(before)) + " before"}
		covers = table.Either(len(runs) < len(summaries), stream+", over ", "Over ") + query.LastRuns(len(recent))
	}
	insights, err := remember(v, "overview insights "+name, func() (*query.Insights, error) { return current.Insights(v.ctx, baseline) })
	if err != nil {
		return err
	}
	if covers = cmp.Or(covers, "Over "+table.Plural(insights.Runs, "run")); insights.Baseline != nil {
		covers += ", against " + insights.Baseline.Label
	}
	v.add(el.New("div.subhead", el.With("h2", "Insights"), el.With("span.quiet", covers), v.link("/trends", "Trends and baselines")), insightCards(insights))
	return nil
}

func headline(s *query.Summary, latest *triage.Latest) string {
	var kinds []string
	only := ""
	for _, kind := range []struct {
		n    int
		what string
	}{{latest.New, "new"}, {latest.Broken, "already broken"}, {latest.Flaky, "known flaky"}} {
		if kind.n > 0 {
			kinds = append(kinds, table.FormatCount(kind.n)+" "+kind.what)
		}
		if kind.n > 0 && kind.n == s.Failing() {
			only = table.Either(kind.n > 1, "all ", "") + kind.what
		}
	}
	switch status := s.Status(); {
	case only != "":
		return table.Plural(s.Failing(), "failure") + ", " + only
	case s.Failing() > 0:
		return strings.TrimSuffix(table.Plural(s.Failing(), "failure")+": "+strings.Join(kinds, ", "), ": ")
	case status == "failed":
		return "Failed outside the tests"
	case status == "empty":
		return "No tests ran"
	case status == "":
		return "Outcome unknown"
	default:
		return table.Capital(status)
	}
}

func (v *view) latestCard(s *query.Summary, latest *triage.Latest, named bool) *el.Node {
	status := s.Status()
	title := el.New("h2", el.With("span."+query.Tone(status), headline(s, latest)), el.If(named, el.With("span.token", s.Stream)))
	actions := el.New("div.actions", v.link(query.RunRoute(s.ID), "Open run").Class("button"))
	if previous := triage.Neighbours(v.History, s.Run).Previous; previous != nil {
		actions.Add(v.link(query.CompareRoute(previous.ID, s.ID), "Compare with previous").Class("button"))
	}
	section := el.New("section.card.latest.is-"+query.Tone(status), el.New("div.verdict", mark(status).Class(query.Tone(status)),
		el.New("div.heading", title, v.runLine(s.Run, v.link(query.RunRoute(s.ID), query.NameOf(s.Run)))),
		joined("p.tally", textIf(query.CountWords(s.Counts)), el.If(s.Total > 0, rateBadge(query.PassRate(s.Counts), table.OutOf(s.Passed, s.Total, "passed")))), actions))
	for _, problem := range query.Problems(s.Jobs) {
		section.Add(el.With("p.notice", table.FirstLine(problem)))
	}
	section.Add(omissionNotice(query.RunOmissionWords(s.Run)))
	items := el.New("ul.items")
	for i := range latest.Failures {
		items.Add(v.item(&latest.Failures[i]))
	}
	if more := latest.New + latest.Broken + latest.Flaky - len(latest.Failures); more > 0 {
		items.Add(el.New("li", v.link(query.RunRoute(s.ID)+"?status=failed", "and "+table.Plural(more, "more failure"))))
	}
	return section.Add(el.If(latest.Outage, el.With("p.notice", triage.OutageWords)), el.If(len(items.Children) > 0, items))
}

func (v *view) brief(title, route, tone string, brief triage.Brief, none string, notices ...string) *el.Node {
	heading := el.New("h2", v.link(route, title), el.With("span.pill."+table.Either(brief.Count > 0, tone, "calm"), table.FormatCount(brief.Count)))
	section := el.New("section.card", el.New("div.card-head", heading, el.If(brief.Count > len(brief.Items), v.link(route, "See all"))))
	for _, notice := range notices {
		section.Add(el.With("p.notice", notice))
	}
	if brief.Count == 0 {
		return section.Add(el.If(notices == nil, el.With("p.padded.quiet", none)))
	}
	items := el.New("ul.items")
	for i := range brief.Items {
		items.Add(v.item(&brief.Items[i]))
	}
	return section.Add(items)
}

func (v *view) item(item *triage.Item) *el.Node {
	var since *el.Node
	if run, err := v.selection.FindRun(item.Since); err == nil {
		before, _ := v.selection.FindRun(item.Before) // nil if there is none
		since = v.sinceLine(before, run, triage.RangeLink(before, run))
	}
	return el.New("li", el.If(item.Status != "", chip(item.Status)), el.New("div.what",
		el.New("div.clip", v.link(item.Route, item.Title).Class("primary"), el.With("span.place", " "+item.Where)).Set("title", strings.TrimSpace(item.Title+"\n"+item.Where)),
		el.If(item.Error != "", el.With("div.error-line", item.Error)),
		el.If(item.Note != "" || since != nil, joined("div.note", textIf(item.Note), since))))
}
