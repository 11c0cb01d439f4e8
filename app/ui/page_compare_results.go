package ui

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

// compareResults sets two results of the link's test side by side.
func (v *view) compareResults() error {
	p := v.State.Params
	a, b, err := triage.FindResultPair(v.selection, cmp.Or(p["a"], triage.PreviousRun), cmp.Or(p["b"], "latest"))
	if err != nil {
		return err
	}
	v.State = v.State.With("a", a.Name(), "b", b.Name())
	test, entry, err := v.selection.FindTest(v.ctx, p["test"])
	if err != nil {
		return err
	}
	diff, err := query.Select(v.History, query.Filter{}, v.selection.Now).DiffResults(v.ctx, a, b, test)
	if err != nil {
		return err
	}
	wholeRuns := v.change("Compare the whole runs", "test", "", "a", a.Run.ID, "b", b.Run.ID).Class("button")
	v.head(entry.Title, nil,
		joined("p.meta", verdictChip(diff), v.commitRange(a.Run, b.Run), v.place("span", entry, true)),
		el.If(a.Run != b.Run, wholeRuns), v.link(query.TestRoute(entry.ID), "History of this test").Class("button"))
	v.add(el.New("div.pair",
		v.side("a", a.Run, v.outcomeLine(diff.A, a.Nth)), v.side("b", b.Run, v.outcomeLine(diff.B, b.Nth))))
	if len(diff.Lines) > 0 {
		v.add(card("Error", nil, diffTable(diff.Lines)))
	}
	if len(diff.Tables) > 0 {
		v.add(card("Tables", el.With("span.quiet", "cells that differ are outlined"), alignedTables(diff.Tables)))
	}
	return nil
}

func verdictChip(diff *query.ResultDiff) *el.Node {
	chip := el.With("span.chip.wraps", diff.Verdict())
	switch {
	case diff.Identical():
		return chip.Class("good")
	case len(diff.Differing) == 0:
		return chip.Class("warn")
	}
	return chip.Class("bad")
}

func (v *view) outcomeLine(result *history.Stored, nth int) *el.Node {
	if result == nil {
		return el.With("p.quiet", "Not in this run")
	}
	var assertions *el.Node
	if result.Page() != nil {
		assertions = textIf(assertionWords(result.Page()))
	}
	return joined("p",
		el.If(nth > 0, el.With("strong", "Result "+itoa(nth))),
		v.around(query.ResultRoute(result.Run.ID, result.Entry.ID), chip(result.Outcome.String())),
		textIf(table.FormatDuration(table.Known(result.DurationMs))),
		textIf(table.Plural(int(result.AttemptCount), "attempt")),
		assertions)
}

// diffTable sets removed lines beside the added ones that follow them.
func diffTable(lines []query.DiffLine) *el.Node {
	body := el.New("tbody")
	for len(lines) > 0 {
		removed := leading(lines, "-")
		added := leading(lines[len(removed):], "+")
		lines = lines[len(removed)+len(added):]
		for i := range max(len(removed), len(added)) {
			body.Add(el.New("tr", lineCell("td.removed", removed, i), lineCell("td.added", added, i)))
		}
		same := leading(lines, " ")
		lines = lines[len(same):]
		for i := range same {
			body.Add(el.New("tr", lineCell("td.same", same, i), lineCell("td.same", same, i)))
		}
	}
	head := el.New("thead", el.New("tr", el.With("th", "A"), el.With("th", "B")))
	return scrolling("differences", el.New("table.diff", head, body))
}

// leading gives the first lines, as long as they have one sign.
func leading(lines []query.DiffLine, sign string) []query.DiffLine {
	end := slices.IndexFunc(lines, func(line query.DiffLine) bool { return line.Sign() != sign })
	if end < 0 {
		return lines
	}
	return lines[:end]
}

func lineCell(name string, lines []query.DiffLine, i int) *el.Node {
	if i >= len(lines) {
		return el.New("td")
	}
	return el.With(name, lines[i].Sign()+" "+lines[i].Text)
}
