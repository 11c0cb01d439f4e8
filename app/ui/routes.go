package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui/el"
)

// route is one kind of page.
type route struct {
	// pattern is the path, with * for an id.
	pattern string
	page    func(*view) error
	// section is the page's place in the navigation. A section's link leads to its first route.
	section string
	// tab, if set, lists the page within its section. Other pages mark the tab named by parent.
	tab, parent string
	ahead       ahead
	// withoutRuns is set for a page that has something to say of an empty history.
	withoutRuns bool
}

// routes lists every page, in the order of the navigation. It is a function because pages refer back to it.
func routes() []route {
	return []route{
		{pattern: "", page: (*view).overview, section: "Overview"},

		{pattern: "runs", page: (*view).runs, section: "Runs", tab: "All runs", ahead: ahead{RunsOnly: true}},
		{pattern: "runs/*", page: (*view).run, section: "Runs", parent: "runs", ahead: recentRun},
		{pattern: "runs/*/tests/*", page: (*view).result, section: "Runs", parent: "runs", ahead: recentRun},
		{pattern: "grid", page: (*view).grid, section: "Runs", tab: "Grid"},
		{pattern: "compare", page: (*view).compare, section: "Runs", tab: "Compare", ahead: recentRun},

		{pattern: "tests", page: (*view).tests, section: "Tests", tab: "All tests", ahead: ahead{Totals: true}},
		{pattern: "tests/*", page: (*view).test, section: "Tests", parent: "tests", ahead: chartsOfTests},
		{pattern: "files", page: (*view).files, section: "Tests", tab: "Files", ahead: ahead{Totals: true}},
		{pattern: "files/*", page: (*view).file, section: "Tests", parent: "files", ahead: chartsOfTests},
		{pattern: "suites/*", page: (*view).suite, section: "Tests", parent: "files", ahead: chartsOfTests},
		{pattern: "renames", page: (*view).renames, section: "Tests", tab: "Likely renames"},
		{pattern: "owners", page: (*view).owners, section: "Tests", tab: "Owners", ahead: ahead{Totals: true}},

		{pattern: "causes", page: (*view).causes, section: "Triage", tab: "Causes", ahead: recentResults},
		{pattern: "causes/*", page: (*view).cause, section: "Triage", parent: "causes", ahead: recentResults},
		{pattern: "broken", page: (*view).broken, section: "Triage", tab: "Broken"},
		{pattern: "flaky", page: (*view).flaky, section: "Triage", tab: "Flaky", ahead: recentResults},
		{pattern: "slower", page: (*view).slower, section: "Triage", tab: "Slower", ahead: ahead{Durations: window}},
		{pattern: "errors", page: (*view).errors, section: "Triage", tab: "Errors", ahead: ahead{Details: window}},
		{pattern: "errors/*", page: (*view).errorGroup, section: "Triage", parent: "errors"},
		{pattern: "quarantine", page: (*view).quarantine, section: "Triage", tab: "Quarantine"},

		{pattern: "trends", page: (*view).trends, section: "Trends", tab: "Run by run", ahead: chartsOfRuns},
		{pattern: "health", page: (*view).health, section: "Trends", tab: "Health"},

		{pattern: "about", page: (*view).about, section: "About", withoutRuns: true, ahead: ahead{RunsOnly: true}},
	}
}

// routeOf gives the overview, and false, for a path that no page has.
func routeOf(path []string) (route, bool) {
	all := routes()
	matches := func(wanted, given string) bool { return wanted == "*" || wanted == given }
	for _, r := range all {
		segments := strings.FieldsFunc(r.pattern, func(c rune) bool { return c == '/' })
		if slices.EqualFunc(segments, path, matches) {
			return r, true
		}
	}
	return all[0], false
}

// HasCharts reports whether the page draws charts, before it is made.
func (s State) HasCharts() bool {
	r, _ := routeOf(s.Path)
	return r.ahead.Charts
}

// build makes the page that the state asks for.
func (v *view) build() error {
	r, known := routeOf(v.State.Path)
	if !known {
		v.ignore("/"+table.FirstLine(strings.Join(v.State.Path, "/")), "there is no such page, so this is the overview")
		v.State.Path = nil
	}
	if len(v.History.AllRuns) == 0 && !r.withoutRuns {
		v.Title = "No runs yet"
		v.add(v.empty("h1", v.Title, "Add some with `testlore add PATH`."))
		return nil
	}
	return r.page(v)
}

// navigation is a link to each section, and to each tab of the current one.
func (v *view) navigation() (sections, tabs *el.Node) {
	here, _ := routeOf(v.State.Path)
	sections = el.New("nav.sections").Set("aria-label", "Sections")
	tabs = el.New("nav.pages").Set("aria-label", "Pages of "+here.section)
	previous := ""
	for _, r := range routes() {
		inSection := r.section == here.section
		if r.section != previous {
			sections.Add(v.link("/"+r.pattern, r.section).Flag("aria-current", inSection))
		}
		previous = r.section
		if inSection && r.tab != "" {
			current := r.pattern == cmp.Or(here.parent, here.pattern)
			tabs.Add(v.link("/"+r.pattern, r.tab).Set("aria-current", table.Either(current, "page", "")))
		}
	}
	if len(tabs.Children) == 1 {
		tabs.Children = nil
	}
	return sections, tabs
}
