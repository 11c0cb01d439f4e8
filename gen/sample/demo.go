package sample

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/testlore/testlore/app/model"
)

// DemoTitle is a title for the demo's site: its files give none.
const DemoTitle = "Acme Shop"

// DemoRepository is where every sample says its code is.
const DemoRepository = "https://example.com/acme/shop"

// WriteDemo writes three months of a web shop's runs, up to now, as CTRF files in dir.
func WriteDemo(dir string, now time.Time) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, plan := range Demo(now) {
		for record := range plan.Records() {
			if err := os.WriteFile(filepath.Join(dir, record.Key+".json"), appendExport(nil, record), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

// Demo plans the shop's two streams. Both test the same commits.
func Demo(now time.Time) []*Plan {
	const runs, days = 120, 90
	dice := rand.New(rand.NewPCG(11, 0))
	e2e := &Plan{Seed: 1, Stream: "e2e", Browser: true, Mix: Mix{
		Retries: 2, PullRequests: 0.3, FailingPullRequests: 0.35, Reruns: 0.06, MedianMs: 2400, Noise: 0.1, SlowRuns: 0.03,
	}}
	e2e.planRuns(dice, runs, now.Add(-20*time.Minute), days*24*time.Hour/runs)
	e2e.planTests(dice, browserTests())
	for i := range e2e.Tests {
		// Browser tests differ less than unit tests do, and the two browsers less still.
		e2e.Tests[i].MedianMs = between(dice, 900, 7000)
		if i%2 == 1 {
			e2e.Tests[i].MedianMs = e2e.Tests[i-1].MedianMs * between(dice, 1.1, 1.4)
		}
		e2e.Tests[i].Error = "Error: expect(locator).toBeVisible() failed\n\nLocator: getByTestId('{thing}')\nTimeout: 5000ms"
	}
	e2e.plantInRuns(dice)
	tellStory(e2e)
	return []*Plan{e2e, unitStream(dice, e2e)}
}

func browserTests() []model.Test {
	var tests []model.Test
	for _, area := range areas {
		for i, title := range area.titles {
			tags := []string{area.name}
			if i < 2 {
				tags = append(tags, "smoke")
			}
			for _, browser := range []string{"chromium", "firefox"} {
				tests = append(tests, model.Test{
					Project: browser, File: fmt.Sprintf("e2e/%s.spec.ts", area.name), Suite: area.suite, Title: title, Tags: tags,
				})
			}
		}
	}
	return tests
}

// story edits a plan by test title and by commits before the last.
type story struct {
	*Plan
	commits []int
}

// commit gives a main commit its message, and returns its first run.
func (s story) commit(ago int, message string) int {
	first := s.commits[len(s.commits)-1-ago]
	for i := range s.Runs {
		if s.Runs[i].Commit == s.Runs[first].Commit {
			s.Runs[i].Message = message
		}
	}
	return first
}

// edit changes the tests with a title, in one browser or, for "", in both.
func (s story) edit(title, browser string, change func(index int, test *Test)) {
	for i := range s.Tests {
		test := &s.Tests[i]
		inBrowser := browser == "" || test.Project == browser
		if test.Title == title && inBrowser {
			change(i, test)
		}
	}
}

func (s story) breaks(title, browser string, span Span, message string) {
	s.edit(title, browser, func(_ int, test *Test) {
		test.Breakages = []Span{span}
		test.Error = message
	})
}

func (s story) flakes(title, browser string, rate float64, message string) {
	s.edit(title, browser, func(_ int, test *Test) {
		test.FlakeRate = rate
		test.Error = message
	})
}

func tellStory(p *Plan) {
	s := story{p, p.MainCommits()}
	const wrongText = "Error: expect(locator).toHaveText(expected) failed\n\n"

	s.breaks("applies a discount code", "", Span{s.commit(5, "Round prices per line instead of per order"), never},
		wrongText+"Locator: getByTestId('order-total')\nExpected: \"€44.97\"\nReceived: \"€44.98\"")
	s.breaks("opens the image gallery", "firefox", Span{s.commit(0, "Load gallery images lazily"), never},
		"Error: expect(page).toHaveScreenshot(expected) failed\n\n66144 pixels are different.\n\nSnapshot: gallery.png")
	s.breaks("downloads an invoice", "",
		Span{s.commit(17, "Move invoices to object storage"), s.commit(12, "Sign invoice download links")},
		"Error: GET /api/invoices/{id} answered 403 Forbidden")
	s.breaks("corrects a typo", "", Span{s.commit(52, "Upgrade the search index"), s.commit(48, "Restore fuzzy matching")},
		wrongText+"Locator: getByRole('status')\nExpected: \"Showing results for sneakers\"\nReceived: \"No results\"")

	const timeout = timeoutMessage + " 30000ms exceeded."
	s.flakes("completes a 3-D Secure challenge", "firefox", 0.4, timeout)
	s.flakes("completes a 3-D Secure challenge", "chromium", 0.08, timeout)
	s.flakes("suggests as you type", "", 0.14,
		"Error: expect(locator).toHaveCount(expected) failed\n\nLocator: getByRole('option')\nExpected: 5\nReceived: 0")
	s.flakes("uploads a photo", "chromium", 0.22, "Error: upload {id} was still pending after {n}ms")
	s.flakes("loads more on scroll", "firefox", 0.05, "Error: locator.click: Element is not attached to the DOM")
	s.edit("completes a 3-D Secure challenge", "firefox", func(index int, _ *Test) {
		p.Runs[len(p.Runs)-1].Flakes = map[int]int{index: p.Mix.Retries + 1}
	})

	slow := s.commit(21, "Include returns in the order export")
	s.edit("exports the order history", "", func(_ int, test *Test) {
		test.SlowSince = slow
		test.SlowBy = 3.2
	})
	p.Runs[s.commit(33, "Move the test database to a new host")].Outage = 0.94

	arrival := s.commit(40, "Add wishlists")
	for i := range p.Tests {
		if p.Tests[i].Suite == "Wishlist" {
			p.Tests[i].Life.From = arrival
		}
	}
	s.edit("pays by invoice", "firefox", func(_ int, test *Test) { test.Skipped = true })

	renamed := s.commit(8, "Reword the password reset flow")
	var successors []Test
	s.edit("resets a forgotten password", "", func(_ int, test *Test) {
		successor := *test
		successor.Title = "resets a forgotten password by email"
		successor.Life.From = renamed
		test.Life.To = renamed
		successors = append(successors, successor)
	})
	p.Tests = append(p.Tests, successors...)
}

// unitStream tests every third run's commit, shortly before the browser tests do.
func unitStream(dice *rand.Rand, e2e *Plan) *Plan {
	unit := &Plan{Seed: 2, Stream: "unit", Mix: Mix{MedianMs: 25, Noise: 0.15, Skipped: 0.02}}
	base := 0
	for run := range slices.Chunk(e2e.Runs, 3) {
		last := run[len(run)-1]
		if last.Branch == MainBranch {
			base = len(unit.Runs)
		}
		started := last.StartedAt.Add(-2 * time.Minute)
		unit.Runs = append(unit.Runs, Run{Git: last.Git, StartedAt: started, Base: base, Pace: last.Pace})
	}
	unit.planTests(dice, catalogue(96))
	commits := unit.MainCommits()
	unit.Tests[30].Breakages = []Span{{commits[len(commits)-9], commits[len(commits)-6]}}
	unit.Tests[62].FlakeRate = 0.15
	return unit
}
