package ui

import (
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) causesFor(q triage.CauseQuery) ([]*triage.Cause, error) {
	key := "causes " + string(q.Kind) + table.Either(q.Closed, " closed", "")
	return remember(v, key, func() ([]*triage.Cause, error) { return v.window().Causes(v.ctx, q) })
}

// causeList lays out a table of causes, with each one's error and tests under it.
func (v *view) causeList(causes []*triage.Cause, t *table.Table) list {
	return list{Table: t, name: "causes", below: func(row int) *el.Node {
		cause := causes[row]
		return el.New("div",
			el.If(cause.Signature != "", el.With("div.error-line", table.Gist(cause.Signature))),
			joined("div.note", textIf(cause.Remark()), textIf(cause.Examples())))
	}}
}

// causesCard leads a list of tests with their first few causes. The rest are among the causes with a status.
func (v *view) causesCard(causes []*triage.Cause, status string) *el.Node {
	const most = 6
	if len(causes) == 0 {
		return nil
	}
	t := v.window().CausesTable(causes)
	t.Column("status").In = 0
	all := "/causes?status=" + status + table.Either(causes[0].State.Open(), "", "&view=closed")
	more := el.If(len(causes) > most, v.link(all, "See all"))
	return card(table.Plural(len(causes), "cause"), more, v.smallTable(v.causeList(causes, t), most))
}

func (v *view) causes() error {
	mode := v.choice("view", "closed")
	closed := mode != ""
	causes, err := v.causesFor(triage.CauseQuery{Closed: closed})
	if err != nil {
		return err
	}
	causes = slices.DeleteFunc(slices.Clone(causes), func(c *triage.Cause) bool { return c.State.Open() == closed })
	t, _ := remember(v, "causes table "+mode, func() (*table.Table, error) { return v.window().CausesTable(causes), nil })
	v.triageHead("Causes", "Tests that broke together with one error, or got slower together.", true)
	if _, err := v.outageNotices(); err != nil {
		return err
	}
	l := v.causeList(causes, t)
	l.tools = []*el.Node{v.tabs("view", mode, option{"", "Open"}, option{"closed", "Closed"})}
	flaky := v.link("/flaky", "See the flaky tests")
	l.nothing = v.empty("p", "No open causes", "No test is broken or has become slower.", flaky)
	if closed {
		l.nothing = v.empty("p", "No cause closed in these runs", "")
	}
	return v.list(l)
}

type causeData struct {
	window *triage.Window
	cause  *triage.Cause
	tests  *triage.Findings
}

func (v *view) cause() error {
	id := v.State.Path[1]
	data, err := remember(v, "cause "+id, func() (data causeData, err error) {
		if data.window, data.cause, err = triage.FindCause(v.ctx, v.selection, id); err == nil {
			data.tests, err = data.window.CauseTests(v.ctx, data.cause)
		}
		return data, err
	})
	if err != nil {
		return err
	}
	cause := data.cause
	v.head(cause.Headline(query.SeveralStreams(v.History)), chip(cause.Status()), nil)
	signature := el.If(cause.Signature != "", el.New("div.padded", el.With("pre", cause.Signature)))
	v.add(el.New("section.card", v.facts(cause.Facts(v.zone)), signature))
	l := list{name: "cause " + cause.ID}
	if cause.Kind == triage.KindSlower {
		l.Table = data.tests.Table
		l.entry = func(row int) *history.Entry { return data.tests.Subject(row).Entry }
		return v.list(l)
	}
	l.below = v.latestError(cause.Breakages)
	return v.findings(data.window, l, data.tests, true)
}
