package ui

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// href leads to a route under the current filter.
func (v *view) href(route string) string { return joinParams("#"+route, v.filter) }

func (v *view) link(target, text string) *el.Node { return v.around(target, el.Text(text)) }

// around links content to a route or a web address. With no target, it is not a link.
func (v *view) around(target string, content ...*el.Node) *el.Node {
	switch {
	case strings.HasPrefix(target, "/"):
		return el.New("a", content...).Set("href", v.href(target))
	case query.IsWebAddress(target):
		return outside(target, content...)
	}
	return el.New("span", content...)
}

// outside links to an http(s) or relative address. Any other scheme could run a script, and stays text.
func outside(address string, content ...*el.Node) *el.Node {
	head, _, _ := strings.Cut(address, "/")
	if address == "" || strings.Contains(head, ":") && !query.IsWebAddress(address) {
		return el.New("span", content...)
	}
	return el.New("a", content...).Set("href", address).Set("target", "_blank").Set("rel", "noopener noreferrer")
}

// change links to this page with other parameters.
func (v *view) change(text string, pairs ...string) *el.Node {
	return el.With("a", text).Set("href", v.State.With(pairs...).Hash())
}

// button does one of package live's actions.
func button(text, action string) *el.Node {
	return el.With("button", text).Set("type", "button").Set("data-action", action)
}

// goButton leads to a hash, and is disabled without one.
func goButton(text, hash string) *el.Node {
	return button(text, "go").Set("data-hash", hash).Set("data-key", text).Flag("disabled", hash == "")
}

// prose sets what is between backticks as code. It is for testlore's own words.
func prose(name, text string) *el.Node {
	node := el.New(name)
	for i, piece := range strings.Split(text, "`") {
		node.Add(el.If(i%2 == 0, el.Text(piece)), el.If(i%2 == 1, el.With("code", piece)))
	}
	return node
}

func hidden(text string) *el.Node { return el.With("span.sr", text) }

// mark is a shape from the style sheet. A character would need a fallback font, which is slow to find and differs between systems.
func mark(status string) *el.Node {
	return el.New("span.mark.m-" + cmp.Or(status, "unknown"))
}

// chip is a status as a mark and a word.
func chip(status string) *el.Node {
	return el.New("span.chip."+query.Tone(status), mark(status), el.Text(table.Words(cmp.Or(status, "unknown"))))
}

// explained shows a hint on hover and on focus.
func explained(node *el.Node, hint string) *el.Node {
	if hint == "" {
		return node
	}
	return node.Class("explained").Set("title", hint).Set("tabindex", "0")
}

func rateBadge(rate float64, basis string) *el.Node {
	return explained(el.With("span.badge."+query.RateTone(rate), table.FormatRate(rate)), basis)
}

// joined puts a dot between the nodes that are there.
func joined(name string, nodes ...*el.Node) *el.Node {
	line := el.New(name)
	for _, node := range nodes {
		if node != nil {
			line.Add(el.If(len(line.Children) > 0, el.With("span.dot", " · ")), node)
		}
	}
	return line
}

func textIf(text string) *el.Node { return el.If(text != "", el.With("span", text)) }

// head is a page's heading, with a line under it and actions beside it. All but the title may be nil.
func (v *view) head(title string, before, under *el.Node, actions ...*el.Node) {
	v.Title = table.FirstLine(title)
	v.add(el.New("div.head", el.New("div.heading", el.New("div.title", before, el.With("h1", title)), under), el.New("div.actions", actions...)))
}

func card(title string, aside *el.Node, content ...*el.Node) *el.Node {
	return el.New("section.card", el.New("div.card-head", el.With("h2", title), aside)).Add(content...)
}

func (v *view) empty(heading, title, advice string, links ...*el.Node) *el.Node {
	return el.New("div.empty", el.With(heading+".strong", title), el.If(advice != "", prose("p", advice)), joined("p", links...))
}

// noRuns says what to do when the filter leaves nothing.
func (v *view) noRuns() *el.Node {
	first, last := v.span()
	span := "The history runs from " + string(first) + " to " + string(last) + "."
	return v.empty("p", "No runs match the filter", span, el.With("a", "Clear the filter").Set("href", v.State.Unfiltered().Hash()))
}

// option is a value of a parameter and its name.
type option struct{ value, text string }

func plainOptions(values []string) (options []option) {
	for _, value := range values {
		if value != "" {
			options = append(options, option{value, value})
		}
	}
	return options
}

// chooser is a select that sets a parameter. The current value is always among its options.
func chooser(name, label, current string, options ...option) *el.Node {
	if !slices.ContainsFunc(options, func(o option) bool { return o.value == current }) {
		options = append(options, option{current, current})
	}
	list := el.New("select").Set("name", name).Set("aria-label", label).Set("data-key", name).Set("data-value", "="+current).AsWhole()
	for _, o := range options {
		item := el.With("option", table.FirstLine(o.text)).Flag("selected", o.value == current)
		item.Attrs = append(item.Attrs, el.Attr{Name: "value", Value: o.value})
		list.Add(item)
	}
	return list
}

func labelled(label string, control *el.Node) *el.Node {
	return el.New("label.field", el.With("span", label), control)
}

// input is a field that sets a parameter. The live page keeps its text in step with the URL.
func input(kind, name, label string) *el.Node {
	return el.New("input").Set("type", kind).Set("name", name).Set("aria-label", label).Set("data-key", name).Set("autocomplete", "off")
}

// tabs choose between views of a page by a parameter.
func (v *view) tabs(name, current string, options ...option) *el.Node {
	group := el.New("div.tabs")
	for _, o := range options {
		pairs := []string{name, o.value}
		if name == "view" {
			pairs = append(pairs, "sort", "", "status", "")
		}
		group.Add(v.change(o.text, pairs...).Set("data-key", name+"="+o.value).Flag("aria-current", o.value == current))
	}
	return group
}

// command is a line to copy.
func command(label, line string) *el.Node {
	return el.New("div.command", el.With("span.quiet", label), el.With("code", line),
		button("Copy", "copy").Set("data-text", line).Set("aria-label", "Copy: "+label))
}

// stripCell is one run or result. Its height tells outcomes apart without colour.
type stripCell struct{ status, route, hint string }

func (v *view) strip(cells []stripCell) *el.Node {
	strip := el.New("span.strip")
	for _, cell := range cells {
		strip.Add(el.New("a."+cmp.Or(cell.status, "unknown")).Set("href", v.href(cell.route)).Set("title", cell.hint).Set("tabindex", "-1"))
	}
	return strip
}

func (v *view) runHint(run *model.Run) string {
	return strings.TrimSuffix(query.NameOf(run)+", "+table.FormatTime(run.StartedAt, v.zone)+", "+query.CommitOf(run), ", ")
}

func (v *view) resultStrip(testID string, results []query.Cell) *el.Node {
	cells := make([]stripCell, len(results))
	for i, result := range results {
		status := result.Outcome.String()
		cells[i] = stripCell{status, query.ResultRoute(result.Run.ID, testID), table.Words(status) + " in " + v.runHint(result.Run)}
	}
	return v.strip(cells)
}

// insightCards show each metric, with its change if there is a baseline.
func insightCards(insights *query.Insights, first ...*el.Node) *el.Node {
	cards := el.New("div.stats", first...)
	for i := range insights.Metrics {
		m := &insights.Metrics[i]
		under := el.With("span.quiet", m.Basis)
		if !math.IsNaN(m.Change()) {
			under = el.New("span", delta(m), el.With("span.quiet", " from "+table.FormatValue(m.Kind, m.Baseline, table.UTC)))
		}
		cards.Add(stat(m.Title, table.FormatValue(m.Kind, m.Current, table.UTC), m.Basis, under))
	}
	return cards
}

func delta(m *query.Metric) *el.Node {
	tone, direction := "bad", "up"
	switch change := m.Change(); {
	case change == 0:
		return el.With("span.quiet", m.ChangeText())
	case change > 0 == m.HigherIsGood:
		tone = "good"
	}
	if m.Change() < 0 {
		direction = "down"
	}
	return el.New("span."+tone, mark(direction), el.Text(" "+m.ChangeText()))
}

func stat(title, value, hint string, under *el.Node) *el.Node {
	return el.New("div.stat", el.With("span.quiet", title), explained(el.With("strong", value), hint), under)
}

func count(title string, n int) *el.Node { return stat(title, table.FormatCount(n), "", nil) }

// place says where a test is, with links.
func (v *view) place(name string, e *history.Entry, withProject bool) *el.Node {
	return joined(name,
		el.If(e.File != "", v.link(query.FileRoute(e.File), e.File)),
		el.If(e.Suite != "" && !strings.HasSuffix(e.File, e.Suite), v.link(query.SuiteRoute(e.File, e.Suite), e.Suite)),
		el.If(withProject, textIf(e.Project)))
}

// runLine says when and on what a run ran.
func (v *view) runLine(run *model.Run, first ...*el.Node) *el.Node {
	return joined("p.meta", append(first,
		textIf(table.FormatMoment(run.StartedAt, v.zone)), textIf(run.Branch),
		el.If(run.Commit != "", v.around(query.CommitURL(run), el.With("code", query.CommitOf(run)))), textIf(run.Message))...)
}

// inStream names a stream only on a site that has several.
func (v *view) inStream(stream string) string {
	return table.Either(query.SeveralStreams(v.History), " in "+stream, "")
}

// sinceLine names the run at which something began, with a link to what changed there.
func (v *view) sinceLine(before, since *model.Run, changes string) *el.Node {
	line := el.New("span", el.Text("since "), v.around(query.RunRoute(since.ID), el.With("code", query.PointOf(since))).Set("title", v.runHint(since)))
	if before == nil {
		return line.Add(el.Text(", its first run"))
	}
	return line.Add(el.If(since.Message != "", el.Text(" “"+table.FirstLine(since.Message)+"”")), el.Text(" "), v.link(changes, "changes"))
}

func itoa(n int) string { return strconv.Itoa(n) }
