package ui

import (
	"math"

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
