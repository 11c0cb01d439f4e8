package ui

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// The overview's two pictures are plain elements, so that they show without scripts.

func (v *view) passRateCard(summaries []query.Summary) *el.Node {
	const shown, top, height = 40, 10.0, 110.0
	stream := summaries[len(summaries)-1].Stream
	var runs []query.Summary
	for _, s := range slices.Backward(summaries) {
		if s.Stream == stream && len(runs) < shown && !math.IsNaN(query.PassRate(s.Counts)) {
			runs = append(runs, s)
		}
	}
	slices.Reverse(runs)
	aside := v.link("/trends?runs="+itoa(max(len(runs), 1)), table.Capital(query.LastRuns(len(runs)))+v.inStream(stream))
	if len(runs) == 0 {
		return card("Pass rate", nil, el.With("p.blank.quiet", "These runs have no counts."))
	}
	lowest := 1.0
	for i := range runs {
		lowest = min(lowest, query.PassRate(runs[i].Counts))
	}
	floor := 0.0
	for _, level := range [...]float64{0.5, 0.8, 0.9, 0.96, 0.98} {
		if lowest >= level {
			floor = level
		}
	}
	decimal := func(n float64) string { return strconv.FormatFloat(n, 'f', 1, 64) }
	x := func(i int) string { return decimal(12+86*(float64(i)+0.5)/float64(len(runs))) + "%" }
	y := func(rate float64) string { return decimal(top + height*(1-rate)/(1-floor)) }
	svg := el.New("svg.glance").Set("height", "150").Set("role", "group").AsWhole()
	svg.Set("aria-label", "Pass rate by run; the Trends page has it as a table")
	for _, level := range [...]float64{floor, (floor + 1) / 2, 1} {
		rule := el.New("line.rule").Set("x1", "12%").Set("x2", "98%").Set("y1", y(level)).Set("y2", y(level))
		label := el.With("text", itoa(int(math.Round(level*100)))+"%")
		svg.Add(rule, label.Set("x", "10.5%").Set("y", y(level)).Set("dy", "4").Set("text-anchor", "end"))
	}
	rate := func(i int) float64 { return query.PassRate(runs[i].Counts) }
	for i := 1; i < len(runs); i++ {
		svg.Add(el.New("line").Set("x1", x(i-1)).Set("y1", y(rate(i-1))).Set("x2", x(i)).Set("y2", y(rate(i))))
	}
	for i := range runs {
		s := &runs[i]
		hint := table.FormatRate(rate(i)) + ", " + query.PassBasis(s.Counts) + "\n" + v.runHint(s.Run)
		dot := el.New("circle.is-"+query.Tone(s.Status())).Set("cx", x(i)).Set("cy", y(rate(i))).Set("r", "3.5")
		svg.Add(v.around(query.RunRoute(s.ID), el.With("title", hint), dot).Set("tabindex", "-1"))
	}
	day := func(i int, at, anchor string) *el.Node {
		label := el.With("text", string(query.DateOf(runs[i].StartedAt, v.zone)))
		return label.Set("x", at).Set("y", "142").Set("text-anchor", anchor)
	}
	return card("Pass rate", aside, svg.Add(day(0, "12%", "start"), day(len(runs)-1, "98%", "end")))
}

type calendarDay struct{ runs, failed int }

// calendarCard shows half a year up to the newest run, or around the chosen range. A day or month sets the date filter.
func (v *view) calendarCard(summaries []query.Summary) *el.Node {
	const weeks = 26
	filter := v.selection.Filter
	last := query.DateOf(summaries[len(summaries)-1].StartedAt, v.zone)
	if filter.To != "" && filter.To.DaysUntil(last) > 7*(weeks-4) {
		last = filter.To.AddDays(7 * weeks / 2)
	}
	first := last.AddDays(-(int(last.Time().Weekday())+6)%7 - 7*(weeks-1))
	days := map[query.Date]calendarDay{}
	for _, summary := range slices.Backward(summaries) {
		date := query.DateOf(summary.StartedAt, v.zone)
		if date < first {
			break
		}
		days[date] = calendarDay{days[date].runs + 1, days[date].failed + int(table.BoolNumber(summary.Status() == "failed"))}
	}
	choose := func(from, to query.Date) string {
		return v.State.With("last", "", "range", "", "from", string(from), "to", string(to)).Hash()
	}
	grid := el.New("div.calendar").AsWhole()
	for t := first.Time(); !t.After(last.Time()); t = t.AddDate(0, 0, 1) {
		date := query.Date(t.Format(time.DateOnly))
		if t.Weekday() == time.Monday {
			grid.Add(el.New("span.month", el.If(t.Day() <= 7, el.With("a", t.Format("Jan")).Set("href", choose(date.Month())))))
		}
		day := days[date]
		if day.runs == 0 {
			grid.Add(el.New("i"))
			continue
		}
		cell := el.New("a.day-"+day.grade()).Set("href", choose(date, date)).Set("tabindex", "-1").
			Set("title", string(date)+": "+itoa(day.failed)+" of "+table.Plural(day.runs, "run")+" failed")
		grid.Add(cell)
		afterRange := filter.To != "" && date > filter.To
		if date < filter.From || afterRange {
			cell.Class("outside")
		}
	}
	legend := el.New("p.legend.quiet", el.Text("Runs that failed:"))
	for _, grade := range [...]string{"none", "some", "most", "all"} {
		legend.Add(el.New("span", el.New("i.day-"+grade), el.Text(grade)))
	}
	return card("Runs by day", el.With("span.quiet", "Click a day or a month to filter"), grid, legend)
}

func (d calendarDay) grade() string {
	switch {
	case d.failed == 0:
		return "none"
	case d.failed == d.runs:
		return "all"
	case 2*d.failed > d.runs:
		return "most"
	}
	return "some"
}
