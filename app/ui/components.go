package ui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// prose sets what is between backticks as code. It is for testlore's own words.
func prose(name, text string) *el.Node {
	node := el.New(name)
	for i, piece := range strings.Split(text, "`") {
		node.Add(el.If(i%2 == 0, el.Text(piece)), el.If(i%2 == 1, el.With("code", piece)))
	}
	return node
}

func hidden(text string) *el.Node { return el.With("span.sr", text) }

// mark is a shape from the style sheet.
// A character would need a fallback font, which is slow to find and differs between systems.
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
	heading := el.New("div.heading", el.New("div.title", before, el.With("h1", title)), under)
	v.add(el.New("div.head", heading, el.New("div.actions", actions...)))
}

func card(title string, aside *el.Node, content ...*el.Node) *el.Node {
	return el.New("section.card", el.New("div.card-head", el.With("h2", title), aside)).Add(content...)
}

func (v *view) empty(heading, title, advice string, links ...*el.Node) *el.Node {
	return el.New("div.empty", el.With(heading+".strong", title),
		el.If(advice != "", prose("p", advice)), joined("p", links...))
}

// noRuns says why a page has nothing to show under the filter, and what to do.
func (v *view) noRuns() *el.Node {
	runs := v.selection.Runs
	reset := el.If(!v.selection.Filter.Empty(), v.clearFilter("Clear the filter"))
	switch {
	case len(runs) == 0:
		first, last := v.span()
		span := "The history runs from " + string(first) + " to " + string(last) + "."
		return v.empty("p", "No runs match the filter", span, reset)
	case slices.ContainsFunc(runs, func(run *model.Run) bool { return run.Results > 0 }):
		return v.empty("p", "No results match the filter", "Its "+table.Plural(len(runs), "run")+" ran other tests.", reset)
	}
	return v.empty("p", "No results for single tests", "These runs have none.", v.link("/runs", "See the runs"), reset)
}

func itoa(n int) string { return strconv.Itoa(n) }
