package main

import (
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/testlore/testlore/gen/sample"
)

// interaction is calls of probe.js that each change the table of tests, or leave it.
type interaction struct {
	name  string
	calls []string
}

func interactionsOn(s size) []interaction {
	const steps = 8
	runs := s.plan().Runs[:s.runs]
	date := func(eighths int) string { return runs[(s.runs-1)*eighths/steps].StartedAt.Format(time.DateOnly) }
	all := []interaction{
		{name: "Search keystroke"},
		{name: "Sort"},
		{name: "Page"},
		{name: "Date change"},
		{name: "Branch change"},
		{name: "Tab switch"},
	}
	for i := range steps {
		for kind, call := range []string{
			fmt.Sprintf("type(%q)", "rejects a"[:i+1]),
			fmt.Sprintf("sort(%d)", i),
			goTo(fmt.Sprintf("#/tests?size=25&page=%d", 2-i%2), ""),
			// The size varies, since a short history repeats its dates.
			goTo(fmt.Sprintf("#/tests?from=%s&to=%s&size=%d", date(i/2), date(steps-(i+1)/2), 25+i%2), ""),
			goTo([]string{"#/tests?branch=main", "#/tests?branch=" + url.QueryEscape(sideBranch(runs))}[i%2], ""),
			goTo([]string{"#/runs", "#/files", "#/flaky", "#/broken", "#/slower", "#/errors", "#/trends", "#/"}[i], ""),
		} {
			all[kind].calls = append(all[kind].calls, call)
		}
	}
	return all
}

func sideBranch(runs []sample.Run) string {
	for _, run := range slices.Backward(runs) {
		if run.Branch != sample.MainBranch {
			return run.Branch
		}
	}
	return ""
}

func (b *bench) interactions(s size) error {
	site, err := b.site(s)
	if err != nil {
		return err
	}
	h := newHost(site)
	defer h.Close()
	for _, l := range []link{loopback, localFile} {
		t, err := openApp(h.over(l))
		if err != nil {
			return err
		}
		for _, kind := range interactionsOn(s) {
			work := kind.name + ", p95, " + l.name
			if p95, err := b.interact(t, kind); err != nil {
				b.fail(work, s, err)
			} else {
				b.print(row{work: work, size: s, value: p95, unit: ms, atMost: s.target(100, "M", "L")})
			}
		}
		t.close()
	}
	return nil
}

// interact leaves out the first round, which loads the data.
func (b *bench) interact(t *tab, kind interaction) (p95 float64, err error) {
	var samples []float64
	for round := range b.repeats + 1 {
		if _, err := t.probe(goTo("#/tests", "")); err != nil {
			return 0, err
		}
		for _, call := range kind.calls {
			elapsed, err := t.probe(call)
			if err != nil {
				return 0, err
			}
			if round > 0 {
				samples = append(samples, elapsed)
			}
		}
	}
	return quantile(samples, 0.95), nil
}
