package ui

import (
	"cmp"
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
	otherScheme := strings.Contains(head, ":") && !query.IsWebAddress(address)
	if address == "" || otherScheme {
		return el.New("span", content...)
	}
	return el.New("a", content...).Set("href", address).Set("target", "_blank").Set("rel", "noopener noreferrer")
}

// change links to this page with other parameters.
func (v *view) change(text string, pairs ...string) *el.Node {
	return el.With("a", text).Set("href", v.State.With(pairs...).Hash())
}

func (v *view) runHint(run *model.Run) string {
	hint := query.NameOf(run) + ", " + table.FormatTime(run.StartedAt, v.zone) + ", " + query.CommitOf(run)
	return strings.TrimSuffix(hint, ", ")
}

// place says where a test is, with links, and who owns it.
func (v *view) place(name string, e *history.Entry, withProject bool) *el.Node {
	file := cmp.Or(e.Path, e.File)
	return joined(name,
		el.If(file != "", v.link(query.FileRoute(file), file)),
		el.If(e.Suite != "" && !strings.HasSuffix(e.File, e.Suite), v.link(query.SuiteRoute(e.File, e.Suite), e.Suite)),
		el.If(withProject, textIf(e.Project)),
		textIf(e.Owners))
}

// runLine says when and on what a run ran.
func (v *view) runLine(run *model.Run, first ...*el.Node) *el.Node {
	started := textIf(table.FormatMoment(run.StartedAt, v.zone))
	commit := el.If(run.Commit != "", v.around(query.CommitURL(run), el.With("code", query.CommitOf(run))))
	needsStream := query.SeveralStreams(v.History) && !strings.Contains(query.NameOf(run), run.Stream)
	stream := el.If(needsStream, textIf(run.Stream))
	return joined("p.meta", append(first, stream, started, textIf(run.Branch), commit, textIf(query.SubjectOf(run)))...)
}

// inStream names a stream only on a site that has several.
func (v *view) inStream(stream string) string {
	return table.Either(query.SeveralStreams(v.History), " in "+stream, "")
}

// sinceLine names the run at which something began, with a link to what changed there.
func (v *view) sinceLine(before, since *model.Run, changes string) *el.Node {
	point := v.around(query.RunRoute(since.ID), el.With("code", query.PointOf(since))).Set("title", v.runHint(since))
	line := el.New("span", el.Text("since "), point)
	if before == nil {
		return line.Add(el.Text(", its first run"))
	}
	message := el.If(since.Message != "", el.Text(" “"+table.FirstLine(since.Message)+"”"))
	return line.Add(message, el.Text(" "), v.link(changes, "changes"))
}
