package main

import (
	"cmp"
	"errors"
	"net/url"
	"time"

	"github.com/chromedp/chromedp"
)

// distant is a host far from its reader, as most are.
var distant = link{name: "20 Mbit/s and 80 ms", bitsPerSecond: 20_000_000, roundTrip: 80 * time.Millisecond}

// links times the links that people follow from CI, in a fresh browser and then on a second visit.
func (b *bench) links(s size) error {
	subjects, err := b.subjectsAfterAdds(s)
	if err != nil {
		return err
	}
	h := newHost(subjects.site)
	defer h.Close()
	var overview float64
	for _, page := range []struct {
		name, hash string
		// times is the target, as a multiple of the overview's time.
		times float64
	}{
		{name: "the overview"},
		{"a run", "#/runs/" + url.PathEscape(subjects.latest), 1.15},
		{"a test", "#/tests/" + subjects.test.ID, 1.3},
		{"Flaky", "#/flaky", 1.3},
	} {
		visits, err := b.visits(h, h.over(distant)+page.hash)
		if err != nil {
			return err
		}
		overview = cmp.Or(overview, visits.first)
		work := "A link to " + page.name + ", " + distant.name
		b.print(row{work: work, size: s, value: visits.first, unit: ms, atMost: s.target(page.times*overview, "L")})
		b.print(row{work: "Its text readable", size: s, value: visits.readable, unit: ms})
		b.print(row{work: "Its download", size: s, value: visits.megabytes, unit: megabytes})
		b.print(row{work: "Its second visit", size: s, value: visits.second, unit: ms})
	}
	return nil
}

// subjectsAfterAdds gives a history as CI leaves it, with its last runs added one by one.
func (b *bench) subjectsAfterAdds(s size) (subjects, error) {
	const adds = 10
	found, err := b.subjects(s)
	if err != nil {
		return found, err
	}
	if found.site, err = b.siteCopy(s); err != nil {
		return found, err
	}
	plan := s.plan()
	for i := range adds {
		record := plan.Record(s.runs + i)
		found.latest = record.Key
		if _, err := b.addJUnit(found.site, record); err != nil {
			return found, err
		}
	}
	return found, nil
}

// visits has the median times until a page is live, and what its first visit downloads.
// A page is readable before its charts and its slowest column are there.
type visits struct{ first, readable, second, megabytes float64 }

func (b *bench) visits(h *host, address string) (visits, error) {
	var firsts, readables, seconds []float64
	var sent int64
	for range b.repeats + 1 { // the first lets the host compress its files
		h.sent.Store(0)
		t, err := openTab(address)
		if err != nil {
			return visits{}, err
		}
		first, firstErr := t.firstShown(appLive)
		readable, readableErr := t.firstShown(linkShown)
		sent = h.sent.Load()
		second, secondErr := t.revisit(address)
		t.close()
		if err := errors.Join(firstErr, readableErr, secondErr); err != nil {
			return visits{}, err
		}
		firsts = append(firsts, first)
		readables = append(readables, readable)
		seconds = append(seconds, second)
	}
	return visits{median(firsts[1:]), median(readables[1:]), median(seconds[1:]), float64(sent) / 1e6}, nil
}

// revisit opens an address in a new tab of the same browser, and times it until it is live.
func (t *tab) revisit(address string) (float64, error) {
	ctx, closeTab := chromedp.NewContext(t.ctx)
	second := &tab{ctx, closeTab}
	defer second.close()
	if err := second.load(address); err != nil {
		return 0, err
	}
	return second.firstShown(appLive)
}
