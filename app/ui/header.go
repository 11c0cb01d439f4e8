package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/app/ui/el"
)

var sections = [...]option{
	{"", "Overview"}, {"runs", "Runs"}, {"files", "Files"}, {"tests", "Tests"}, {"trends", "Trends"},
	{"broken", "Broken"}, {"flaky", "Flaky"}, {"slower", "Slower"}, {"errors", "Errors"}, {"grid", "Grid"}, {"about", "About"},
}

func (v *view) header() []*el.Node {
	title := "testlore"
	if v.History != nil {
		title = SiteTitle(v.History.Manifest)
	}
	here := append(slices.Clone(v.State.Path), "")[0]
	here = cmp.Or(map[string]string{"suites": "files", "compare": "runs", "renames": "tests"}[here], here)
	nav := el.New("nav").Set("aria-label", "Pages")
	for _, section := range sections {
		link := v.link("/"+section.value, section.text)
		if nav.Add(link); section.value == here {
			link.Set("aria-current", "page")
		}
	}
	top := el.New("div.top", v.link("/", title).Class("brand").Set("title", title), nav, el.New("div.tools",
		button("", "theme").Add(mark("incomplete")).Class("icon").Set("aria-label", "Switch between light and dark").Set("title", "Light or dark"),
		button("?", "help").Class("icon").Set("aria-label", "Keyboard shortcuts").Set("title", "Keyboard shortcuts")))
	header := el.New("header", button("Skip to content", "skip").Class("skip"), top)
	if v.History != nil {
		header.Add(v.filterBar())
	}
	if len(v.ignored) > 0 {
		header.Add(el.With("p.notice", "Part of this link was ignored: "+strings.Join(v.ignored, "; ")+".").Set("role", "status"))
	}
	return []*el.Node{header}
}

// The period chooser's values besides those of the parameter last.
const (
	oneMonth  = "one-month"
	dateRange = "dates"
)

func periodOf(s State) string {
	from, to := query.Date(s.Params["from"]), query.Date(s.Params["to"])
	switch first, last := from.Month(); {
	case from == "" && to == "" && s.Params["range"] == "" || s.Params["last"] != "":
		return s.Params["last"]
	case from == first && to == last && s.Params["range"] == "":
		return oneMonth
	}
	return dateRange
}

func (v *view) filterBar() *el.Node {
	p, period := v.State.Params, periodOf(v.State)
	periods := []option{{"", "All Time"}, {"month", "This Month"}, {oneMonth, "Month"}, {dateRange, "Date Range"}, {"7d", "Last 7 Days"}, {"30d", "Last 30 Days"}, {"90d", "Last 90 Days"}}
	if days, ok := strings.CutSuffix(period, "d"); ok && !slices.ContainsFunc(periods, func(o option) bool { return o.value == period }) {
		periods = append(periods, option{period, "Last " + days + " Days"})
	}
	dates := el.New("span.dates")
	switch period {
	case oneMonth:
		dates.Add(chooser("month", "Month", p["from"], v.months()...))
	case dateRange:
		dates.Add(input("date", "from", "From"), el.With("span.quiet", "to"), input("date", "to", "To"))
	}
	bar := el.New("div.filters", chooser("period", "Period", period, periods...), dates).Set("role", "group").Set("aria-label", "Filter")
	streams, branches := query.Choices(v.History)
	const mostBranches = 300
	for _, f := range []struct {
		name, all string
		values    []string
		least     int
	}{
		{"stream", "All streams", streams, 2}, {"branch", "All branches", v.mainFirst(branches[:min(len(branches), mostBranches)]), 2},
		{"project", "All projects", v.History.Projects, 2}, {"tag", "All tags", v.History.Tags, 1},
	} {
		if len(f.values) >= f.least || p[f.name] != "" {
			bar.Add(chooser(f.name, table.Capital(f.name), p[f.name], append([]option{{"", f.all}}, plainOptions(f.values)...)...).
				Class(table.Either(p[f.name] != "", "set", "")))
		}
	}
	for _, name := range []string{"commit", "spec"} {
		bar.Add(el.If(p[name] != "", v.change(name+": "+table.FirstLine(p[name])+" ×", name, "").Class("token").Set("title", "Remove this filter")))
	}
	return bar.Add(
		el.If(v.filter != "", el.With("a", "Clear").Set("href", v.State.Unfiltered().Hash())),
		el.With("span.zone.quiet", "Times in "+v.zone.Name()), button("Copy link", "link"))
}

func (v *view) mainFirst(branches []string) []string {
	if i := slices.Index(branches, detect.MainBranch(v.History.AllRuns)); i > 0 {
		return slices.Concat(branches[i:i+1], branches[:i], branches[i+1:])
	}
	return branches
}

// months lists those from the newest run back to the oldest, and the chosen one.
func (v *view) months() (months []option) {
	name := func(first query.Date) option { return option{string(first), first.Time().Format("January 2006")} }
	first, last := v.span()
	first, _ = first.Month()
	for month, _ := last.Month(); month >= first; month, _ = month.AddDays(-1).Month() {
		months = append(months, name(month))
	}
	if chosen := name(query.Date(v.State.Params["from"])); !slices.Contains(months, chosen) {
		months = append(months, chosen)
	}
	return months
}

// span is the days of the history's first and last run.
func (v *view) span() (first, last query.Date) {
	runs := v.History.AllRuns
	if len(runs) == 0 {
		today := query.DateOf(v.selection.Now, v.zone)
		return today, today
	}
	return query.DateOf(runs[0].StartedAt, v.zone), query.DateOf(runs[len(runs)-1].StartedAt, v.zone)
}

// Set gives the state after a control with some name has taken a value.
func (viewer *Viewer) Set(state State, name, value string, nowMs int64) State {
	undated := state.With("last", "", "from", "", "to", "", "range", "", "skip", "")
	month := func(day query.Date) State {
		first, last := day.Month()
		return undated.With("from", string(first), "to", string(last))
	}
	switch {
	case name == "month":
		return month(query.Date(value))
	case name == "period" && value != oneMonth && value != dateRange:
		return undated.With("last", value)
	case name == "period":
		filter := state.Filter(viewer.Zones).Pinned(nowMs)
		first, last := (&view{Viewer: viewer, zone: filter.Zone, selection: &query.Selection{Now: nowMs}}).span()
		if value == oneMonth {
			return month(last)
		}
		return undated.With("from", string(cmp.Or(filter.From, first)), "to", string(cmp.Or(filter.To, max(last, filter.From))), "range", dateRange)
	case name == "from" || name == "to":
		state = state.With(name, value, "range", dateRange, "skip", "")
		if to := state.Params["to"]; to != "" && state.Params["from"] > to {
			return state.With("from", value, "to", value) // the other end gives way
		}
		return state
	}
	return state.With(name, value)
}

// Help lists the keyboard shortcuts.
func Help() *el.Node {
	list := el.New("dl.facts")
	for _, key := range [...]option{
		{"/", "Search"}, {"j k", "Next and previous row"}, {"Enter", "Open the row"}, {"e", "Expand the row's error"},
		{"x", "Tick the row, to compare two"}, {"[ ]", "Previous and next page"}, {"Esc", "Leave the search box"}, {"?", "This list"},
	} {
		keys := el.New("dt")
		for name := range strings.FieldsSeq(key.value) {
			keys.Add(el.With("kbd", name))
		}
		list.Add(keys, el.With("dd", key.text))
	}
	return el.New("dialog", el.With("h2", "Keyboard shortcuts"), list, button("Close", "help")).Set("id", "help").Set("aria-label", "Keyboard shortcuts").AsWhole()
}

// NewerRuns is the banner that offers a refresh.
func NewerRuns() *el.Node {
	return el.New("p.notice.info", el.Text("The history has changed since this page was opened. "), button("Refresh", "refresh")).Set("role", "status")
}
