package ui

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

// streamRow is a stream on the overview.
type streamRow struct {
	*triage.Latest
	summary *query.Summary
	recent  []*query.Summary // of its branch, oldest first
	// newer is a later run that failed on another branch, or nil.
	newer *query.Summary
}

// status is that of its run, unless that run left broken tests out.
func (row *streamRow) status() string {
	return table.Either(row.NotRun > 0, "failed", row.summary.Status())
}

// urgency puts new failures first, then other red streams, then those in doubt, then green ones.
func (row *streamRow) urgency() int {
	switch {
	case row.New > 0:
		return 0
	case row.status() == "failed":
		return 1
	case row.status() != "passed":
		return 2
	}
	return 3
}

func streamRows(digest *triage.Digest, summaries []query.Summary) []*streamRow {
	byRun := map[string]*triage.Latest{}
	for i := range digest.Streams {
		byRun[digest.Streams[i].Run] = &digest.Streams[i]
	}
	var rows []*streamRow
	byStream := map[string]*streamRow{}
	for i := range summaries {
		latest := byRun[summaries[i].ID]
		if latest != nil {
			row := &streamRow{Latest: latest, summary: &summaries[i]}
			byStream[row.summary.Stream] = row
			rows = append(rows, row)
		}
	}
	for i := range summaries {
		s := &summaries[i]
		row := byStream[s.Stream]
		switch {
		case row == nil:
		case slices.Contains(row.Branch, s.Branch):
			row.recent = append(row.recent, s)
			row.newer = nil
		case s.Status() == "failed":
			row.newer = s
		case row.newer != nil && row.newer.Branch == s.Branch:
			row.newer = nil
		}
	}
	slices.SortFunc(rows, func(a, b *streamRow) int {
		byName := strings.Compare(table.NaturalKey(a.summary.Stream), table.NaturalKey(b.summary.Stream))
		return cmp.Or(a.urgency()-b.urgency(), byName)
	})
	return rows
}

// streamsHeadline is "3 of 12 streams are red".
func streamsHeadline(rows []*streamRow) (headline, status string) {
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.status()]++
	}
	all := table.Plural(len(rows), "stream")
	red, green := counts["failed"], counts["passed"]
	switch {
	case red > 0:
		return table.FormatCount(red) + " of " + all + table.Either(red == 1, " is red", " are red"), "failed"
	case green < len(rows):
		return table.FormatCount(green) + " of " + all + table.Either(green == 1, " is green", " are green"), "incomplete"
	}
	return table.Either(green == 2, "Both streams", "All "+all) + " are green", "passed"
}

func (v *view) streamsCard(rows []*streamRow, branches []string) *el.Node {
	headline, status := streamsHeadline(rows)
	tone := query.Tone(status)
	on := el.If(len(branches) > 0, el.With("span.tally", "On "+triage.BranchWords(branches)))
	verdict := el.New("div.verdict", mark(status).Class(tone), el.New("div.heading", el.With("h2."+tone, headline)), on)
	head := el.New("tr")
	for _, title := range []string{"Stream", "Latest run", "Ran", "Recent runs"} {
		head.Add(el.With("th", title).Set("scope", "col"))
	}
	body := el.New("tbody")
	for _, row := range rows {
		body.Add(v.streamRow(row))
	}
	t := el.New("table.streams", el.New("thead", head), body)
	return el.New("section.card", verdict, scrolling("streams", t))
}

func (v *view) streamRow(row *streamRow) *el.Node {
	const stripLength = 14
	s := row.summary
	status := row.status()
	sign := el.New("span."+query.Tone(status), mark(status), hidden(table.Words(cmp.Or(status, "unknown"))))
	name := v.change(s.Stream, "stream", s.Stream).Class("primary")
	name.Set("data-key", "stream "+s.Stream).Set("title", s.Stream)
	var cells []stripCell
	for _, run := range query.Newest(row.recent, stripLength) {
		hint := query.CountWords(run.Counts) + " in " + v.runHint(run.Run)
		cells = append(cells, stripCell{run.Status(), query.RunRoute(run.ID), hint})
	}
	day := el.With("td.quiet.ran", v.day(s.Run)).Set("title", v.runHint(s.Run))
	return el.New("tr",
		el.New("th", el.New("div.clip", sign, name)).Set("scope", "row"),
		el.New("td.news", v.streamNews(row)), day, el.New("td.recent", v.strip(cells)))
}

// streamNews says how a stream's run ended, and what in it is new.
func (v *view) streamNews(row *streamRow) *el.Node {
	s := row.summary
	route := query.RunRoute(s.ID)
	outcome := headline(s, &triage.Latest{})
	switch {
	case s.Failing() > 0:
		outcome = table.FormatCount(s.Failing()) + " of " + table.FormatCount(s.Total) + " failing"
		route += "?status=failed"
	case s.Status() == "passed":
		outcome = table.FormatCount(s.Passed) + " passed"
	}
	news := el.New("div", v.link(route, outcome).Class("outcome").Set("title", headline(s, row.Latest)))
	pill := func(n int, tone, words, route string) {
		if n > 0 {
			news.Add(el.Text(" "), v.link(route, table.FormatCount(n)+" "+words).Class("pill "+tone))
		}
	}
	inStream := table.Either(v.selection.Filter.Stream == "", "?stream="+url.QueryEscape(s.Stream), "")
	pill(row.New, "bad", table.Either(row.Outage, "in an outage", "new"), route)
	pill(row.NotRun, "bad", "broken, not run", "/broken"+inStream)
	pill(row.Flaky, "warn", "flaky", route)
	pill(row.Slower, "warn", "slower", "/slower"+inStream)
	if row.newer != nil {
		note := v.link(query.RunRoute(row.newer.ID), table.FirstLine(cmp.Or(row.newer.Branch, "a later run"))+" is red")
		news.Add(el.Text(" "), note.Class("pill calm").Set("title", v.runHint(row.newer.Run)))
	}
	return news
}
