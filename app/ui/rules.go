package ui

import (
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) quarantine() error {
	l, err := remember(v, "quarantine", func() (list, error) {
		quarantines, err := triage.Quarantines(v.ctx, v.selection)
		return list{
			Table: triage.QuarantineTable(quarantines, v.selection.Now, v.zone), name: "quarantine",
			entry: func(row int) *history.Entry { return quarantines[row].Entry },
		}, err
	})
	if err != nil {
		return err
	}
	v.head("Quarantine", nil, el.With("p.meta", "Tests that still run, and whose failures fail no check."))
	flaky := v.link("/flaky", "See the flaky tests")
	l.nothing = v.empty("p", "No test is quarantined", "A test's page has the command.", flaky)
	return v.list(l)
}

// testRules shows a test's quarantine and notes, and the commands that change them.
func (v *view) testRules(entry *history.Entry) (*el.Node, error) {
	catalogue, err := v.History.Catalogue(v.ctx)
	if err != nil {
		return nil, err
	}
	id := entry.ID
	test := catalogue.TestOf[entry.Number]
	lines := el.New("div.notices")
	change := command("Quarantine it", "testlore quarantine "+id+" --reason 'WHY'")
	q := v.History.QuarantineOf(catalogue, test, v.selection.Now)
	if q != nil {
		words := " until " + string(query.DateOf(q.Until-1, v.zone)) + ": " + q.Reason + " "
		lines.Add(el.New("p.finding", chip("quarantined"), el.Text(words), ticketLink(q.Ticket)))
		change = command("Release it", "testlore quarantine --undo "+id)
	}
	lines.Add(v.notes(v.History.NotesOnTest(catalogue, test))...)
	return lines.Add(el.New("details.rules", el.With("summary", "Quarantine or note"), change, noteCommand(id))), nil
}

func (v *view) errorRules(id string) *el.Node {
	return el.New("div.notices", v.notes(v.History.NotesOnError(id))...).
		Add(el.New("details.rules", el.With("summary", "Add a note"), noteCommand(id)))
}

func (v *view) notes(notes []history.Note) (lines []*el.Node) {
	for _, note := range notes {
		day := el.With("span.quiet", "Note of "+string(query.DateOf(note.At, v.zone))+": ")
		lines = append(lines, el.New("p.finding", day, el.Text(note.Text+" "), ticketLink(note.Ticket)))
	}
	return lines
}

func noteCommand(id string) *el.Node { return command("Add a note", "testlore note "+id+" 'TEXT'") }

func ticketLink(address string) *el.Node {
	return el.If(address != "", outside(address, el.Text("Ticket")))
}
