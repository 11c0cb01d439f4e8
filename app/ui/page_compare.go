package ui

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

type compareData struct {
	*query.Comparison
	table   *table.Table
	renames []triage.Rename
}

func (v *view) compare() error {
	p := v.State.Params
	if p["test"] != "" {
		return v.compareResults()
	}
	a, b, err := triage.FindPair(v.selection, cmp.Or(p["a"], triage.PreviousRun), cmp.Or(p["b"], "latest"))
	if err != nil {
		return err
	}
	v.State = v.State.With("a", a.ID, "b", b.ID)
	data, err := remember(v, "compare "+a.ID+" "+b.ID, func() (data compareData, err error) {
		if data.Comparison, err = v.selection.Compare(v.ctx, a, b, triage.SignatureOf); err == nil {
			data.table, data.renames = data.Table(data.Pairs), triage.RenamesIn(data.Comparison)
		}
		return data, err
	})
	if err != nil {
		return err
	}
	v.head("Compare runs", nil, joined("p.meta", sameness(data.Comparable, data.Identical, data.Verdict()), v.commitRange(a, b)),
		v.change("Swap A and B", "a", b.ID, "b", a.ID).Class("button"))
	v.add(el.New("div.pair", v.side("a", a, countsLine(&data.A)), v.side("b", b, countsLine(&data.B))))

	tiles := el.New("div.stats.counts")
	for _, difference := range query.Differences {
		n := data.Count(difference)
		if n == 0 && (difference == query.Changed || difference == query.NotCompared) {
			continue
		}
		tone := map[string]string{query.NewlyFailing: "bad", query.StillFailing: "bad", query.Fixed: "good", query.Faster: "good", query.Slower: "warn"}[difference]
		tiles.Add(el.New("a.stat", el.With("span.quiet", table.Capital(table.Words(difference))), el.With("strong", table.FormatCount(n))).
			Class(table.Either(n > 0, tone, "")).Flag("aria-current", p["status"] == difference).
			Set("href", v.State.With("status", table.Either(p["status"] == difference, "", difference)).Hash()))
	}
	v.add(tiles)
	v.selection = v.selection.Of([]*model.Run{a, b})
	err = v.list(list{
		Table: data.table, name: "compare " + a.ID + " " + b.ID, size: 100, entry: func(row int) *history.Entry { return data.Pairs[row].Entry },
		nothing: v.empty("p", "No test differs", "Durations count only where they changed by more than the noise between these runs."),
	})
	if len(data.renames) > 0 {
		v.add(card("Likely renames", nil, v.smallTable(list{Table: triage.RenamesTable(data.renames), name: "renames"}, 50)))
	}
	return err
}

func sameness(known, identical bool, text string) *el.Node {
	switch {
	case !known:
		return el.With("span.chip.warn", text)
	case identical:
		return el.With("span.chip.good", text)
	}
	return el.With("span.chip.bad", text)
}

func (v *view) commitRange(a, b *model.Run) *el.Node {
	switch {
	case a.Commit == "" || b.Commit == "":
		return nil
	case model.SameCommit(a.Commit, b.Commit):
		return el.New("span", el.Text("Both ran on "), el.With("code", query.ShortCommit(a.Commit)))
	}
	return el.New("span", el.Text("Commits "), v.around(query.RangeURL(a, b), el.With("code", query.CommitOf(a)+"..."+query.CommitOf(b))))
}

func countsLine(s *query.Summary) *el.Node {
	return joined("p", chip(s.Status()), textIf(query.CountWords(s.Counts)),
		rateBadge(query.PassRate(s.Counts), table.OutOf(s.Passed, s.Total, "passed")), el.If(s.DurationMs >= 0, textIf(table.FormatDuration(float64(s.DurationMs)))))
}

// side is one run of a comparison, with a chooser among the runs around it.
func (v *view) side(name string, run *model.Run, content ...*el.Node) *el.Node {
	const around = 40
	runs := slices.DeleteFunc(slices.Clone(v.History.AllRuns), func(r *model.Run) bool { return r.Stream != run.Stream })
	at := slices.Index(runs, run)
	var options []option
	for _, other := range slices.Backward(runs[max(at-around, 0):min(at+around, len(runs))]) {
		options = append(options, option{other.ID, v.runHint(other)})
	}
	label := table.Capital(name)
	return el.New("section.card", el.New("div.card-head", el.New("h2", el.Text(label+": "), v.link(query.RunRoute(run.ID), query.NameOf(run))),
		chooser(name, "Run "+label, run.ID, options...)), el.New("div.padded", v.runLine(run)).Add(content...))
}
