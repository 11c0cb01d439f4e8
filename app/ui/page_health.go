package ui

import (
	"math"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

type healthData struct {
	*triage.Health
	sections []triage.HealthSection
}

func (v *view) health() error {
	data, err := remember(v, "health", func() (data healthData, err error) {
		if data.Health, err = triage.HealthOf(v.ctx, v.selection); err == nil {
			data.sections, err = data.Sections(v.ctx)
		}
		return data, err
	})
	if err != nil {
		return err
	}
	week := v.change("Compare the last 7 days with the 7 before", "last", "7d")
	v.head("Health", nil, joined("p.meta", textIf(table.Capital(data.Words())), el.If(!data.Filter.Dated(), week)))
	if len(data.Window.Runs) == 0 {
		v.add(v.noRuns())
		return nil
	}
	tiles := el.New("div.stats")
	for _, figure := range data.Figures() {
		before := el.If(!math.IsNaN(figure.Before), el.With("span.quiet", figure.Format(figure.Before)+" before"))
		tiles.Add(stat(figure.Title, figure.Format(figure.Now), figure.Hint, before))
	}
	v.add(tiles)
	for _, section := range data.sections {
		if section.Table.Rows > 0 {
			v.add(
				card(
					section.Title,
					v.link(section.Route, "See all"),
					v.smallTable(list{Table: section.Table, name: section.Key}, section.Most),
				),
			)
		}
	}
	return nil
}

func (v *view) owners() error {
	t, err := remember(v, "owners", func() (*table.Table, error) { return v.window().OwnersTable(v.ctx) })
	if err != nil {
		return err
	}
	v.triageHead("Owners", "Tests by their owners in CODEOWNERS. A test with several counts for each.", false)
	v.add(el.If(len(v.History.Ownerships) == 0, prose("p.notice.info", triage.NoOwnersWords(v.History))))
	return v.list(list{Table: t, name: "owners", nothing: v.noRuns()})
}
