package ui

import (
	"math"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

func stat(title, value, hint string, under *el.Node) *el.Node {
	return el.New("div.stat", el.With("span.quiet", title), explained(el.With("strong", value), hint), under)
}

func count(title string, n int) *el.Node { return stat(title, table.FormatCount(n), "", nil) }

// insightCards show each metric, with its change if there is a baseline.
func insightCards(insights *query.Insights, first ...*el.Node) *el.Node {
	cards := el.New("div.stats", first...)
	for i := range insights.Metrics {
		m := &insights.Metrics[i]
		under := el.With("span.quiet", m.Basis)
		if !math.IsNaN(m.Change()) {
			baseline := table.FormatValue(m.Kind, m.Baseline, table.UTC)
			under = el.New("span", delta(m), el.With("span.quiet", " from "+baseline))
		}
		cards.Add(stat(m.Title, table.FormatValue(m.Kind, m.Current, table.UTC), m.Basis, under))
	}
	return cards
}

func delta(m *query.Metric) *el.Node {
	if m.Change() == 0 {
		return el.With("span.quiet", m.ChangeText())
	}
	rose := m.Change() > 0
	tone := table.Either(rose == m.HigherIsGood, "good", "bad")
	return el.New("span."+tone, mark(table.Either(rose, "up", "down")), el.Text(" "+m.ChangeText()))
}

// outcomeStats has a tile for each of the counts, under the name that its column has in lists.
// With link given, a tile leads to the results that it counts.
func outcomeStats(c model.Counts, link func(status string, tile *el.Node)) []*el.Node {
	tile := func(title, status, tone string) *el.Node {
		n := query.CountOf(&c, status)
		node := count(title, n).Class(table.Either(n > 0, tone, ""))
		if link != nil && n > 0 {
			link(status, node)
		}
		return node
	}
	return []*el.Node{
		tile("Passed", "passed", "good"),
		tile("Flaky, of those", "flaky", "warn"),
		tile("Failed", query.OnlyFailed, "bad"),
		el.If(c.Errors > 0, tile("Errors, of those", "error", "bad")),
		tile("Timed out", "timed_out", "warn"),
		tile("Interrupted", "interrupted", "warn"),
		tile("Skipped", "skipped", ""),
		stat("Pass rate", table.FormatRate(query.PassRate(c)), query.PassBasis(c), nil),
	}
}

// runStats are the tiles above a run's results. Each sets the list's status, or clears it again.
func (v *view) runStats(c model.Counts) *el.Node {
	link := func(status string, tile *el.Node) {
		chosen := v.State.Params["status"] == status
		tile.Tag = "a"
		tile.Set("href", v.State.With("status", table.Either(chosen, "", status)).Hash()).Flag("aria-current", chosen)
	}
	return el.New("div.stats.counts", count("Tests", c.Total)).Add(outcomeStats(c, link)...)
}
