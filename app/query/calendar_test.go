package query

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/testlore/testlore/app/table"
)

func zone(t *testing.T, name string) table.GoZone {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return table.GoZone{Location: location}
}

func TestDaysHaveTheirRealLength(t *testing.T) {
	for _, c := range []struct {
		zone  string
		day   Date
		start string
		hours float64
	}{
		{"Europe/Berlin", "2026-03-29", "2026-03-28T23:00:00Z", 23},
		{"Europe/Berlin", "2026-10-25", "2026-10-24T22:00:00Z", 25},
		{"America/Santiago", "2026-09-06", "2026-09-06T04:00:00Z", 23}, // it has no midnight
		{"America/Havana", "2026-11-01", "2026-11-01T04:00:00Z", 25},   // it has two
		{"Australia/Lord_Howe", "2026-10-04", "2026-10-03T13:30:00Z", 23.5},
		{"Pacific/Kiritimati", "2026-01-01", "2025-12-31T10:00:00Z", 24},
	} {
		from, until := Filter{From: c.day, To: c.day, Zone: zone(t, c.zone)}.bounds()
		if start := time.UnixMilli(from).UTC().Format(time.RFC3339); start != c.start || float64(until-from)/3.6e6 != c.hours {
			t.Errorf("%s in %s starts %s and lasts %v hours", c.day, c.zone, start, float64(until-from)/3.6e6)
		}
	}
}

func TestEveryMomentLiesWithinItsOwnDay(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"America/New_York", "America/Santiago", "Asia/Kathmandu", "Africa/Cairo", "Pacific/Auckland"} {
		z := zone(t, name)
		for range 4000 {
			moment := 1_700_000_000_000 + dice.Int64N(1e11)
			day := DateOf(moment, z)
			from, until := Filter{From: day, To: day, Zone: z}.bounds()
			if moment < from || moment >= until || DateOf(from-1, z) == day || DateOf(until, z) == day {
				t.Fatalf("%s: %d is on %s, which is given as %d to %d", name, moment, day, from, until)
			}
		}
	}
}

func TestRelativeRangesArePinnedInTheirZone(t *testing.T) {
	now := time.Date(2026, 2, 28, 23, 30, 0, 0, time.UTC).UnixMilli()
	for _, c := range []struct {
		last, zone string
		from, to   Date
	}{
		{"7d", "UTC", "2026-02-22", "2026-02-28"},
		{"1W", "Asia/Tokyo", "2026-02-23", "2026-03-01"},
		{"month", "UTC", "2026-02-01", "2026-02-28"},
		{"month", "Asia/Tokyo", "2026-03-01", "2026-03-31"},
	} {
		last, err := ParseLast(c.last)
		if f := (Filter{Last: last, Zone: zone(t, c.zone)}).Pinned(now); err != nil || f.From != c.from || f.To != c.to {
			t.Errorf("%s in %s: %s to %s (%v)", c.last, c.zone, f.From, f.To, err)
		}
	}
}

func TestAmbiguousDatesAndPeriodsAreRefused(t *testing.T) {
	for _, text := range []string{"01/02/2026", "2026-02-30", "yesterday"} {
		if date, err := ParseDate(text); err == nil {
			t.Errorf("%s was read as %s", text, date)
		}
	}
	for _, text := range []string{"0d", "-3", "3m", "d", "99999999999d"} {
		if last, err := ParseLast(text); err == nil {
			t.Errorf("%s was read as %s", text, last)
		}
	}
}
