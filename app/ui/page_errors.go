package ui

import (
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) errors() error {
	t, err := remember(v, "errors", func() (*table.Table, error) {
		groups, err := triage.Errors(v.ctx, v.window().Selection, false)
		return triage.ErrorsTable(groups), err
	})
	if err != nil {
		return err
	}
	v.triageHead("Errors", "Failures grouped by their error, with numbers, ids and paths masked.", false)
	v.add(omissionNotice(query.RunOmissionWords(v.window().Runs...)))
	return v.list(list{Table: t, name: "errors", nothing: v.empty("p", "No failures in these runs", "")})
}

type errorData struct {
	group   *triage.ErrorGroup // nil if there is none
	results *query.Results
}

func (v *view) errorGroup() error {
	id := v.State.Path[1]
	data, err := remember(v, "error "+id, func() (errorData, error) {
		group, results, err := triage.ErrorResults(v.ctx, v.window().Selection, id)
		missing := err == nil && group == nil
		if missing && v.window().Bounded { // a link outlasts the window
			group, results, err = triage.ErrorResults(v.ctx, v.selection, id)
		}
		failures := query.FailuresTable(results)
		stream := query.StreamColumn(v.History, func(row int) string { return results[row].Run.Stream })
		failures.Columns = append(failures.Columns, stream.Only(stream.In&table.OnPage))
		return errorData{group, failures}, err
	})
	if err != nil {
		return err
	}
	group := data.group
	if group == nil {
		return query.NotFoundError("no run that matches the filter has this error")
	}
	seen := func(title string, run *model.Run) *el.Node {
		link := v.link(query.RunRoute(run.ID), query.PointOf(run))
		return stat(title, string(query.DateOf(run.StartedAt, v.zone)), "", link)
	}
	v.head(table.Gist(group.Signature), nil, el.With("p.meta", "Results with this error, newest first."))
	v.add(v.errorRules(group.ID()))
	v.add(el.New("div.stats",
		count("Failures", group.Failures), count("Passed on retry", group.Retried), count("Tests", group.Tests),
		seen("First seen", group.First), seen("Last seen", group.Last)))
	v.add(v.exampleCard("The latest", &group.Example))
	return v.resultsList(list{name: "error " + id}, data.results, true)
}

// exampleCard shows one failure whole.
func (v *view) exampleCard(title string, result *history.Stored) *el.Node {
	link := v.link(query.ResultRoute(result.Run.ID, result.Entry.ID), result.Entry.Title)
	return card(title, link, el.New("div.padded", attempts(result)...).AsWhole())
}
