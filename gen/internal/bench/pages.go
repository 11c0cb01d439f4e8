package main

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/testlore/testlore/app/model"
)

// subjects are a site, and runs and tests of it to look at.
type subjects struct {
	site            string
	latest, oldest  string
	test, otherTest listed
}

func (b *bench) subjects(s size) (subjects, error) {
	site, err := b.site(s)
	if err != nil {
		return subjects{}, err
	}
	runs, err := b.list(site, "runs")
	if err != nil {
		return subjects{}, err
	}
	tests, err := b.list(site, "tests", "-n", "2")
	if err != nil {
		return subjects{}, err
	}
	if len(runs) < 2 || len(tests) < 2 {
		return subjects{}, errors.New("the history needs two runs and two tests")
	}
	return subjects{site, runs[0].ID, runs[len(runs)-1].ID, tests[0], tests[1]}, nil
}

type view struct {
	name, hash string
	needs      string // an element beyond a live page
	csv        bool
}

func (s subjects) views() []view {
	run := "#/runs/" + url.PathEscape(s.latest)
	return []view{
		{name: "runs", hash: "#/runs", csv: true},
		{name: "a run", hash: run},
		{name: "a result", hash: run + "/tests/" + s.test.ID},
		{name: "files", hash: "#/files", csv: true},
		{name: "a file", hash: "#/files/" + model.FileID(s.test.File)},
		{name: "a suite", hash: "#/suites/" + model.SuiteID(s.test.File, s.test.Suite)},
		{name: "tests", hash: "#/tests", csv: true},
		{name: "a test", hash: "#/tests/" + s.test.ID},
		{name: "trends, with charts", hash: "#/trends", needs: chartDrawn},
		{name: "flaky", hash: "#/flaky", csv: true},
		{name: "broken", hash: "#/broken"},
		{name: "slower", hash: "#/slower"},
		{name: "errors", hash: "#/errors", csv: true},
		{name: "grid", hash: "#/grid"},
		{name: "compare", hash: "#/compare?a=" + url.QueryEscape(s.oldest) + "&b=" + url.QueryEscape(s.latest)},
	}
}

// pages opens each page once, from the overview of a fresh browser.
func (b *bench) pages(s size) error {
	subjects, err := b.subjects(s)
	if err != nil {
		return err
	}
	h := newHost(subjects.site)
	defer h.Close()
	for _, l := range []link{loopback, localFile} {
		var worst struct{ privateMB, longestTask float64 }
		for _, v := range subjects.views() {
			t, err := openApp(h.over(l))
			if err != nil {
				return err
			}
			if err := b.page(t, s, l, v); err != nil {
				b.fail(v.name+", "+l.name, s, err)
			}
			private, memoryErr := t.privateMB()
			longest, taskErr := t.probe("longestTask()")
			t.close()
			if err := errors.Join(memoryErr, taskErr); err != nil {
				return err
			}
			worst.privateMB = max(worst.privateMB, private)
			worst.longestTask = max(worst.longestTask, longest)
		}
		memory := row{
			work: "Largest tab, private memory, " + l.name, size: s, value: worst.privateMB, unit: megabytes,
			atMost: s.target(300, "L") + s.target(1000, "XL"),
		}
		if memory.value > 0 {
			b.print(memory)
		} else {
			b.line(memory.work, s.name, "measured on Linux only", "", "", "", "")
		}
		b.print(row{work: "Longest freeze, start included, " + l.name, size: s, value: worst.longestTask, unit: ms})
	}
	return nil
}

func (b *bench) page(t *tab, s size, l link, v view) error {
	elapsed, err := t.probe(goTo(v.hash, v.needs))
	if err != nil {
		return err
	}
	opening := row{work: fmt.Sprintf("Open %s, %s (one try)", v.name, l.name), size: s, value: elapsed, unit: ms}
	if l == loopback {
		opening.atMost = s.target(500, "L")
	}
	b.print(opening)
	if !v.csv {
		return nil
	}
	if elapsed, err = t.exportCSV(b.scratch("downloads")); err != nil {
		return err
	}
	b.print(row{work: fmt.Sprintf("Export %s, %s (one try)", v.name, l.name), size: s, value: elapsed, unit: ms})
	return nil
}
