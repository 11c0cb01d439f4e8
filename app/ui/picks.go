package ui

import (
	"slices"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// picker lets a reader tick two rows of a list to compare them. The rows' own order must be newest first.
type picker struct {
	// id is what the parameters a and b hold for a ticked row.
	id func(row int) string
	// route is where two ticks lead.
	route func(older, newer string) string
}

// Picked ticks or unticks a row for comparison. A third tick replaces the first.
func (s State) Picked(id string, ticked bool) State {
	picks := slices.DeleteFunc(s.picks(), func(other string) bool { return other == id })
	if ticked {
		picks = query.Newest(append(picks, id), 2)
	}
	picks = append(picks, "", "")
	return s.With("a", picks[0], "b", picks[1])
}

func (s State) picks() []string {
	return slices.DeleteFunc([]string{s.Params["a"], s.Params["b"]}, func(id string) bool { return id == "" })
}

// keepPicks unticks what is not among the rows, and gives the ticked rows, newest first.
func (v *view) keepPicks(p *picker, rows []int32) (ticked []int) {
	for _, id := range v.State.picks() {
		i := slices.IndexFunc(rows, func(row int32) bool { return p.id(int(row)) == id })
		if i < 0 {
			v.State = v.State.Picked(id, false)
		} else {
			ticked = append(ticked, int(rows[i]))
		}
	}
	slices.Sort(ticked)
	return ticked
}

func (v *view) rowName(l *list, row int) string {
	return l.NameColumn(table.OnPage).Display(row, v.zone)
}

func (v *view) tickBox(l *list, row int) *el.Node {
	if l.pick == nil {
		return nil
	}
	id := l.pick.id(row)
	box := el.New("input").Set("type", "checkbox").Set("data-pick", id).Set("data-key", "pick "+itoa(row)).
		Set("aria-label", "Compare "+v.rowName(l, row)).Flag("checked", slices.Contains(v.State.picks(), id))
	return el.New("td.tick", box)
}

// compareControls name the ticked rows, which may be on another page of the list, and lead to their comparison.
func (v *view) compareControls(l *list, ticked []int) []*el.Node {
	tokens := el.New("span.tokens")
	for _, row := range slices.Backward(ticked) {
		unticked := v.State.Picked(l.pick.id(row), false)
		tokens.Add(el.With("a.token", v.rowName(l, row)+" ×").Set("href", unticked.Hash()).Set("title", "Untick"))
	}
	if len(ticked) < 2 {
		return []*el.Node{tokens, goButton("Compare", "").Set("title", "Tick two rows to compare them")}
	}
	route := l.pick.route(l.pick.id(ticked[1]), l.pick.id(ticked[0]))
	return []*el.Node{tokens, goButton("Compare", v.href(route)).Class("primary")}
}
