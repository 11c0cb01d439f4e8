package triage

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// ownerTotal sums an owner's tests. A test with several owners counts for each.
type ownerTotal struct {
	name           string // "" for the tests that have none
	tests          int
	broken, flaky  map[string]bool // by id, as a test may be so in several streams
	timeMs, lostMs int64           // or Unknown
}

// OwnersTable totals the window's tests by owner, those with the most broken and flaky tests first.
func (w *Window) OwnersTable(ctx context.Context) (*table.Table, error) {
	catalogue, _, err := w.Tests(ctx)
	if err != nil {
		return nil, err
	}
	tests, err := w.TestsTable(ctx)
	if err != nil {
		return nil, err
	}
	flakes, err := w.Flaky(ctx, true)
	if err != nil {
		return nil, err
	}
	causes, err := w.Causes(ctx, CauseQuery{Kind: KindBroken})
	if err != nil {
		return nil, err
	}

	totals := map[string]*ownerTotal{}
	credit := func(test *history.Entry, add func(*ownerTotal)) {
		for name := range strings.SplitSeq(test.Owners, " ") {
			if totals[name] == nil {
				totals[name] = &ownerTotal{name: name, timeMs: model.Unknown, broken: map[string]bool{}, flaky: map[string]bool{}}
			}
			add(totals[name])
		}
	}
	timeOf := tests.Column("total_duration_ms").Number
	for row := range tests.Rows {
		test, _ := tests.Test(row)
		credit(catalogue.Tests[test], func(total *ownerTotal) {
			total.tests++
			if timeOf(row) >= 0 {
				total.timeMs = max(total.timeMs, 0) + int64(timeOf(row))
			}
		})
	}
	for _, b := range BreakagesOf(causes, OpenStates...) {
		credit(b.Entry, func(total *ownerTotal) { total.broken[b.Entry.ID] = true })
	}
	for _, f := range flakes {
		credit(f.Entry, func(total *ownerTotal) {
			total.lostMs = model.Sum(total.lostMs, f.LostMs)
			if !f.ProbablyFixed {
				total.flaky[f.Entry.ID] = true
			}
		})
	}
	return ownersTable(slices.SortedFunc(maps.Values(totals), func(a, b *ownerTotal) int {
		return cmp.Or(len(b.broken)-len(a.broken), len(b.flaky)-len(a.flaky),
			cmp.Compare(b.timeMs, a.timeMs), cmp.Compare(a.name, b.name))
	})), nil
}

func ownersTable(totals []*ownerTotal) *table.Table {
	name := func(row int) string { return totals[row].name }
	link := func(page string) func(int) string {
		return func(row int) string {
			return table.Either(name(row) == "", "", page+"?owner="+url.QueryEscape(name(row)))
		}
	}
	return &table.Table{Noun: "owner", Rows: len(totals), Columns: []table.Column{
		table.TextColumn("owner", "Owner", name).InRole(table.RoleName).Search().Linking(link("/tests")).
			Showing(func(row int) string { return cmp.Or(name(row), "(no owner)") }),
		table.CountColumn("tests", "Tests", func(row int) int { return totals[row].tests }),
		table.CountColumn("broken", "Broken", func(row int) int { return len(totals[row].broken) }).Linking(link("/broken")),
		table.CountColumn("flaky", "Flaky", func(row int) int { return len(totals[row].flaky) }).Linking(link("/flaky")),
		table.DurationColumn("total_duration_ms", "Test time", func(row int) int64 { return totals[row].timeMs }),
		table.DurationColumn("lost_ms", "Lost to flakes", func(row int) int64 { return totals[row].lostMs }),
	}}
}

// NoOwnersWords say why a site has no owners.
func NoOwnersWords(h *history.History) string {
	if h.Settings.Private && !h.Encrypted() {
		return "Owners are not stored, since the repository is private and this site is not. `testlore encrypt` changes that."
	}
	return "No owners are known. They come from CODEOWNERS, when a main-line run is added in a checkout of its commit."
}
