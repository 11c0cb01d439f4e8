package triage

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
)

// News is one thing to tell a team.
type News struct {
	// Key is the same each time that this is found.
	Key    string
	Status string // for its mark
	// Headline leads to Route. Subject is what a later message calls a cause.
	Headline, Detail, Route, Subject string
	Owners                           []string
}

const (
	openedKey     = "opened "
	closedKey     = "closed "
	flakyKey      = "flaky "
	quarantineKey = "quarantine "
)

// Situation is what is so on the main line now.
type Situation struct {
	causes  []*Cause
	lasting []News // flaky tests and ending quarantines
	streams bool   // whether a cause names its stream
}

// SituationOf looks at the tests that the selection chooses.
func SituationOf(ctx context.Context, s *query.Selection) (*Situation, error) {
	w := Open(s)
	causes, err := w.Causes(ctx, CauseQuery{Closed: true})
	if err != nil {
		return nil, err
	}
	flakes, err := w.Flaky(ctx, false)
	if err != nil {
		return nil, err
	}
	situation := &Situation{causes: causes, streams: query.SeveralStreams(s.History)}
	for _, f := range flakes {
		if !f.ProbablyFixed {
			situation.add(f.Entry, News{
				Key: flakyKey + f.Entry.ID, Status: "flaky", Headline: "Newly flaky: " + f.Entry.FullName(),
				Detail: f.Evidence() + ", last in " + query.PointOf(f.Last),
			})
		}
	}
	return situation, situation.addQuarantines(ctx, s)
}

func (s *Situation) add(test *history.Entry, news News) {
	news.Route = query.TestRoute(test.ID)
	news.Owners = strings.Fields(test.Owners)
	if !slices.ContainsFunc(s.lasting, func(other News) bool { return other.Key == news.Key }) {
		s.lasting = append(s.lasting, news)
	}
}

// addQuarantines takes those that run out within three days, or have in the last thirty.
func (s *Situation) addQuarantines(ctx context.Context, selection *query.Selection) error {
	const day = 24 * time.Hour
	catalogue, entries, err := selection.Tests(ctx)
	if err != nil {
		return err
	}
	for _, q := range selection.History.Quarantines {
		left := time.Duration(q.Until-selection.Now) * time.Millisecond
		test, known := catalogue.Find(q.Test)
		isEnding := !q.Released && left < 3*day && left > -30*day
		if !isEnding || !known || !entries.Has(catalogue.Tests[test].Number) {
			continue
		}
		lastDay := string(query.DateOf(q.Until-1, selection.Filter.Zone))
		s.add(catalogue.Tests[test], News{
			Key: quarantineKey + q.Test + " " + strconv.FormatInt(q.Until, 10), Status: "quarantined",
			Headline: "Quarantine " + table.Either(left > 0, "ends", "ended") + " on " + lastDay + ": " +
				catalogue.Tests[test].FullName(),
			Detail: strings.TrimSpace(q.Reason + " " + q.Ticket),
		})
	}
	return nil
}

// NewsFor gives what a channel that has these alerts does not know.
func (s *Situation) NewsFor(alerts []history.Alert) (news []News) {
	has := func(key string) bool {
		return slices.ContainsFunc(alerts, func(a history.Alert) bool { return a.Key == key })
	}
	for _, cause := range s.causes {
		told := has(openedKey+cause.ID) || slices.ContainsFunc(cause.ids, func(id string) bool { return has(openedKey + id) })
		if cause.State.Open() && !told {
			news = append(news, s.opening(cause))
		}
	}
	for _, alert := range alerts {
		id, isCause := strings.CutPrefix(alert.Key, openedKey)
		if isCause && alert.ClaimedAt == 0 && !has(closedKey+id) {
			news = append(news, s.closing(id, alert.Subject)...)
		}
	}
	for _, item := range s.lasting {
		if !has(item.Key) {
			news = append(news, item)
		}
	}
	return news
}

func (s *Situation) opening(cause *Cause) News {
	subject := table.Capital(string(cause.Kind)) + ": " + cause.Headline(s.streams)
	return News{
		Key: openedKey + cause.ID, Status: string(cause.Kind), Headline: subject, Subject: subject,
		Detail: strings.TrimSpace(cause.Examples() + "\n" + table.Gist(cause.Signature)),
		Route:  CauseRoute(cause.ID), Owners: ownersOf(cause.Tests),
	}
}

// closing gives nothing while the cause is open.
func (s *Situation) closing(id, subject string) []News {
	isIt := func(c *Cause) bool { return c.ID == id || slices.Contains(c.ids, id) }
	if slices.ContainsFunc(s.causes, func(c *Cause) bool { return isIt(c) && c.State.Open() }) {
		return nil
	}
	kind, what, _ := strings.Cut(subject, ": ")
	news := News{Key: closedKey + id, Status: "fixed"}
	i := slices.IndexFunc(s.causes, isIt)
	switch {
	case i >= 0:
		cause := s.causes[i]
		news.Headline = table.Capital(cause.Status()) + " in " + query.PointOf(cause.Closed) + ": " + what
		news.Detail = cause.Examples()
		news.Route = CauseRoute(cause.ID)
		news.Owners = ownersOf(cause.Tests)
	case kind == table.Capital(string(KindBroken)): // later runs have shown a flake or an outage
		news.Headline = "No longer broken: " + what
		news.Route = "/broken"
	default: // a slowdown that is older than the runs that triage looks at
		return nil
	}
	return []News{news}
}

// Settled gives the alerts without the causes whose end has been told, so that they can open again.
func Settled(alerts []history.Alert) []history.Alert {
	ended := map[string]bool{}
	for _, alert := range alerts {
		id, isEnd := strings.CutPrefix(alert.Key, closedKey)
		if isEnd && alert.ClaimedAt == 0 {
			ended[openedKey+id] = true
			ended[alert.Key] = true
		}
	}
	return slices.DeleteFunc(alerts, func(a history.Alert) bool { return ended[a.Key] })
}

func ownersOf(tests []*history.Entry) (owners []string) {
	for _, test := range tests {
		owners = append(owners, strings.Fields(test.Owners)...)
	}
	slices.Sort(owners)
	return slices.Compact(owners)
}
