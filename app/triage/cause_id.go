package triage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage/detect"
)

// halfID is the length of each half of a cause's id. The first tells causes apart.
// The second stands for the commit alone, so that an id says where in the history to look.
const halfID = 8

// causeID is the id that one finding gives its cause.
func causeID(kind Kind, lastGood, firstBad *model.Run, signature string) string {
	what := model.HashID(string(kind), pointOf(firstBad), signature)
	if lastGood == nil {
		what = model.HashID(detect.NeverPassed.String(), pointOf(firstBad))
	}
	return what[:halfID] + whereID(firstBad)
}

func whereID(firstBad *model.Run) string { return model.HashID(pointOf(firstBad))[:halfID] }

// CauseRoute is the viewer's page for a cause.
func CauseRoute(id string) string { return "/causes/" + id }

// FindCause takes an id, or the first characters of one that the selection's window holds.
// A whole id is found on any branch and at any age, whatever the filter.
func FindCause(ctx context.Context, s *query.Selection, id string) (*Window, *Cause, error) {
	const shortest = 4
	notFound := query.NotFoundError(fmt.Sprintf("no cause has the id %q; its runs may have been removed", id))
	if len(id) < shortest {
		return nil, nil, notFound
	}
	w := Open(s)
	cause, err := w.findCause(ctx, id)
	if err != nil || cause != nil {
		return w, cause, err
	}
	tried := map[query.Filter]bool{}
	for _, run := range s.History.AllRuns {
		if len(id) != 2*halfID || whereID(run) != id[halfID:] {
			continue
		}
		day := query.DateOf(run.StartedAt, table.UTC)
		there := query.Filter{From: day, To: day, Branch: run.Branch}
		if tried[there] {
			continue
		}
		tried[there] = true
		w = Open(query.Select(s.History, there, s.Now))
		if cause, err = w.findCause(ctx, id); err != nil || cause != nil {
			return w, cause, err
		}
	}
	return nil, nil, notFound
}

// findCause tries the open causes first, which are cheaper to work out. It gives nil if there is none.
func (w *Window) findCause(ctx context.Context, id string) (*Cause, error) {
	begins := func(other string) bool { return strings.HasPrefix(other, id) }
	for _, q := range []CauseQuery{{Kind: KindBroken}, {Kind: KindSlower}, {Closed: true}} {
		causes, err := w.Causes(ctx, q)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(causes, func(c *Cause) bool { return begins(c.ID) })
		if at < 0 {
			at = slices.IndexFunc(causes, func(c *Cause) bool { return slices.ContainsFunc(c.ids, begins) })
		}
		if at >= 0 {
			return causes[at], nil
		}
	}
	return nil, nil
}
