package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) filterBar() *el.Node {
	bar := el.New("div.filters", v.periodControls()...).Set("role", "group").Set("aria-label", "Filter")
	tokens := el.New("span.tokens")
	for i := range query.Attributes {
		attribute := &query.Attributes[i]
		wanted := v.State.Params[attribute.Name]
		if attribute.Choices != nil {
			bar.Add(v.attributeChooser(attribute, wanted))
		} else if wanted != "" {
			tokens.Add(v.token(attribute.Name+": "+table.FirstLine(wanted), "Remove this filter", attribute.Name))
		}
	}
	zone := el.With("span.zone.quiet", "Times in "+v.zone.Name())
	if v.State.Params["tz"] != "" {
		zone = v.token("Times in "+v.zone.Name(), "Use your own time zone", "tz").Class("zone")
	}
	bar.Add(tokens, el.If(v.filter != "", v.clearFilter("Clear")), zone, button("Copy link", "link"))
	if v.History.Encrypted() {
		const warning = "Whoever gets this link can read the whole report, now and later"
		bar.Add(button("Copy link with key", "link-with-key").Set("title", warning),
			button("Forget key", "forget-key").Set("title", "Lock this report on this device"))
	}
	return bar
}

// token shows a parameter, and removes it when clicked.
func (v *view) token(text, hint, name string) *el.Node {
	return v.change(text+" ×", name, "").Class("token").Set("title", hint)
}

func (v *view) clearFilter(text string) *el.Node {
	return el.With("a", text).Set("href", v.State.Unfiltered().Hash())
}

// mostPrerendered keeps thousands of branches out of the page that every add writes.
const mostPrerendered = 100

// attributeChooser is nil if there is nothing to choose between.
func (v *view) attributeChooser(attribute *query.Attribute, wanted string) *el.Node {
	choices := attribute.Choices(v.History)
	least := 2
	if attribute.Sparse {
		least = 1
	}
	if len(choices) < least && wanted == "" {
		return nil
	}
	if attribute.Name == "branch" {
		choices = moveToFront(choices, detect.FindMainLine(v.History.AllRuns, v.History.Settings.MainBranch).Name)
	}
	shown := choices
	if v.prerendering {
		shown = choices[:min(len(choices), mostPrerendered)]
	}
	options := append([]option{{"", "All " + attribute.Plural}}, plainOptions(shown)...)
	control := chooser(attribute.Name, table.Capital(attribute.Name), wanted, options...)
	if len(shown) < len(choices) {
		more := table.FormatCount(len(choices)-len(shown)) + " more once the page has loaded"
		control.Add(el.With("option", more).Flag("disabled", true))
	}
	if attribute.MayLack(choices) {
		advice := "For others, add " + attribute.Name + "=NAME to the link"
		control.Add(el.With("option", advice).Flag("disabled", true))
	}
	return control.Class(table.Either(wanted != "", "set", ""))
}

func moveToFront(values []string, first string) []string {
	i := slices.Index(values, first)
	if i <= 0 {
		return values
	}
	return slices.Concat(values[i:i+1], values[:i], values[i+1:])
}

// The period chooser's values besides those of the parameter last.
const (
	oneMonth  = "one-month"
	dateRange = "dates"
)

// period is the period chooser's value.
func (s State) period() string {
	from := query.Date(s.Params["from"])
	to := query.Date(s.Params["to"])
	first, last := from.Month()
	switch {
	case s.Params["last"] != "":
		return s.Params["last"]
	case s.Params["range"] != "":
		return dateRange
	case from == "" && to == "":
		return ""
	case from == first && to == last:
		return oneMonth
	}
	return dateRange
}

func (v *view) periodControls() []*el.Node {
	period := v.State.period()
	periods := []option{
		{"", "All Time"}, {"month", "This Month"}, {oneMonth, "Month"}, {dateRange, "Date Range"},
		{"7d", "Last 7 Days"}, {"30d", "Last 30 Days"}, {"90d", "Last 90 Days"},
	}
	days, inDays := strings.CutSuffix(period, "d")
	if inDays && !hasOption(periods, period) {
		periods = append(periods, option{period, "Last " + days + " Days"})
	}
	dates := el.New("span.dates")
	switch period {
	case oneMonth:
		dates.Add(chooser("month", "Month", v.State.Params["from"], v.months()...))
	case dateRange:
		dates.Add(dateField("from", "From"), el.With("span.quiet", "to"), dateField("to", "To"))
	}
	return []*el.Node{chooser("period", "Period", period, periods...), dates}
}

// dateField has a latest date so that its year ends after four digits.
func dateField(name, label string) *el.Node {
	return input("date", name, label).Set("max", "9999-12-31")
}

// months lists those from the newest run back to the oldest, and the chosen one.
func (v *view) months() []option {
	name := func(first query.Date) option { return option{string(first), first.Time().Format("January 2006")} }
	firstDay, lastDay := v.span()
	oldest, _ := firstDay.Month()
	month, _ := lastDay.Month()
	var months []option
	for month >= oldest {
		months = append(months, name(month))
		month, _ = month.AddDays(-1).Month()
	}
	chosen := v.State.Params["from"]
	if !hasOption(months, chosen) {
		months = append(months, name(query.Date(chosen)))
	}
	return months
}

func (v *view) span() (first, last query.Date) { return spanOf(v.History, v.zone, v.selection.Now) }

// spanOf gives the days of a history's first and last run, or today if it has none.
func spanOf(h *history.History, zone table.Zone, nowMs int64) (first, last query.Date) {
	runs := h.AllRuns
	if len(runs) == 0 {
		return query.DateOf(nowMs, zone), query.DateOf(nowMs, zone)
	}
	return query.DateOf(runs[0].StartedAt, zone), query.DateOf(runs[len(runs)-1].StartedAt, zone)
}

// Set gives the state after a control with some name has taken a value.
func (viewer *Viewer) Set(state State, name, value string, nowMs int64) State {
	switch name {
	case "period":
		return viewer.withPeriod(state, value, nowMs)
	case "stream": // a baseline run is of one stream
		return state.With(name, value, "baseline", "")
	case "month":
		return state.withDays(query.Date(value).Month())
	case "from", "to":
		state = state.With(name, value, "range", dateRange, "skip", "")
		if state.endsBeforeItBegins() { // the other end gives way
			return state.With("from", value, "to", value)
		}
		return state
	}
	return state.With(name, value)
}

func (viewer *Viewer) withPeriod(state State, period string, nowMs int64) State {
	filter := state.Filter(viewer.Zones).Pinned(nowMs)
	first, last := spanOf(viewer.History, filter.Zone, nowMs)
	switch period {
	case oneMonth:
		return state.withDays(last.Month())
	case dateRange:
		from := cmp.Or(filter.From, first)
		to := cmp.Or(filter.To, max(last, filter.From))
		return state.withDays(from, to).With("range", dateRange)
	}
	return state.withDays("", "").With("last", period)
}

// withDays replaces the period.
func (s State) withDays(from, to query.Date) State {
	return s.With("last", "", "range", "", "skip", "", "from", string(from), "to", string(to))
}
