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
	changes []triage.Change
	renames []triage.Rename
}

func (v *view) compare() error {
	const pageSize, mostRenames = 100, 50
	p := v.State.Params
	if p["test"] != "" {
		return v.compareResults()
	}
	a, b, err := triage.FindPair(v.selection, cmp.Or(p["a"], triage.PreviousRun), cmp.Or(p["b"], "latest"))
	if err != nil {
		return err
	}
	v.State = v.State.With("a", a.ID, "b", b.ID)
	data, err := remember(v, "compare "+a.ID+" "+b.ID, func() (*compareData, error) {
		c, err := v.selection.Compare(v.ctx, a, b, triage.SignatureOf)
		if err != nil {
			return nil, err
		}
		return &compareData{c, c.Table(c.Pairs), triage.ChangesIn(c), triage.RenamesIn(c)}, nil
	})
	if err != nil {
		return err
	}
	verdict := joined("p.meta", sameness(data.Comparable, data.Identical, data.Verdict()), v.commitRange(a, b))
	v.head("Compare runs", nil, verdict, v.change("Swap A and B", "a", b.ID, "b", a.ID).Class("button"))
	v.add(el.New("div.pair", v.side("a", a, countsLine(&data.A)), v.side("b", b, countsLine(&data.B))))
	v.add(el.New("div", v.changesCard(data.changes)), v.differenceTiles(data.Comparison))

	v.selection = v.selection.Of([]*model.Run{a, b})
	const noise = "Durations count only where they changed by more than the noise between these runs."
	err = v.list(list{
		Table: data.table, name: "compare " + a.ID + " " + b.ID, size: pageSize,
		entry:   func(row int) *history.Entry { return data.Pairs[row].Entry },
		nothing: v.empty("p", "No test differs", noise),
	})
	if len(data.renames) > 0 {
		renames := list{Table: triage.RenamesTable(data.renames), name: "renames"}
		v.add(card("Likely renames", nil, v.smallTable(renames, mostRenames)))
	}
	return err
}

var differenceTones = map[string]string{
	query.NewlyFailing: "bad", query.StillFailing: "bad", query.Fixed: "good", query.Faster: "good", query.Slower: "warn",
}

// differenceTiles count each kind of difference, and narrow the list to it.
func (v *view) differenceTiles(c *query.Comparison) *el.Node {
	tiles := el.New("div.stats.counts")
	for _, difference := range query.Differences {
		n := c.Count(difference)
		rare := difference == query.Changed || difference == query.NotCompared
		if n == 0 && rare {
			continue
		}
		current := v.State.Params["status"] == difference
		title := el.With("span.quiet", table.Capital(table.Words(difference)))
		tiles.Add(el.New("a.stat", title, el.With("strong", table.FormatCount(n))).
			Class(table.Either(n > 0, differenceTones[difference], "")).Flag("aria-current", current).
			Set("href", v.State.With("status", table.Either(current, "", difference)).Hash()))
	}
	return tiles
}

// changesCard is nil if nothing broke, was fixed or got slower.
func (v *view) changesCard(changes []triage.Change) *el.Node {
	const most = 5
	if len(changes) == 0 {
		return nil
	}
	items := el.New("ul.items")
	for _, change := range changes[:min(len(changes), most)] {
		narrow := v.change(change.Headline(), "status", change.Difference, "q", change.SearchWords())
		items.Add(el.New("li", el.New("div.what",
			el.New("div.clip", narrow.Class("cause"), el.With("span.place", " "+change.Examples())),
			el.If(change.Signature != "", el.With("div.error-line", table.Gist(change.Signature))))))
	}
	if len(changes) > most {
		items.Add(el.With("li.quiet", "and "+table.Plural(len(changes)-most, "more cause")+", among the tests below"))
	}
	return card("Causes", nil, items)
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
	commits := el.With("code", query.CommitOf(a)+"..."+query.CommitOf(b))
	return el.New("span", el.Text("Commits "), v.around(query.RangeURL(a, b), commits))
}

func countsLine(s *query.Summary) *el.Node {
	rate := rateBadge(query.PassRate(s.Counts), query.PassBasis(s.Counts))
	took := el.If(s.DurationMs >= 0, textIf(table.FormatDuration(float64(s.DurationMs))))
	return joined("p", chip(s.Status()), textIf(query.CountWords(s.Counts)), rate, took)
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
	title := el.New("h2", el.Text(label+": "), v.link(query.RunRoute(run.ID), query.NameOf(run)))
	head := el.New("div.card-head", title, chooser(name, "Run "+label, run.ID, options...))
	return el.New("section.card", head, el.New("div.padded", v.runLine(run)).Add(content...))
}
