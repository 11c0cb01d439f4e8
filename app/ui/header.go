package ui

import (
	"strings"

	"github.com/testlore/testlore/app/ui/el"
)

func (v *view) header() []*el.Node {
	title := "testlore"
	if v.History != nil {
		title = SiteTitle(v.History.Manifest)
	}
	theme := button("", "theme").Add(mark("incomplete")).Class("icon").
		Set("aria-label", "Switch between light and dark").Set("title", "Light or dark")
	help := button("?", "help").Class("icon").Set("aria-label", "Keyboard shortcuts").Set("title", "Keyboard shortcuts")
	sections, tabs := v.navigation()
	brand := v.link("/", title).Class("brand").Set("title", title)
	header := el.New("header",
		button("Skip to content", "skip").Class("skip"),
		el.New("div.top", brand, sections, tabs, el.New("div.tools", theme, help)))
	if v.History != nil {
		header.Add(v.filterBar())
	}
	if len(v.ignored) > 0 {
		text := "Part of this link was ignored: " + strings.Join(v.ignored, "; ") + "."
		header.Add(el.With("p.notice", text).Set("role", "status"))
	}
	return []*el.Node{header}
}

// Help lists the keyboard shortcuts.
func Help() *el.Node {
	list := el.New("dl.facts")
	for _, shortcut := range [...]struct{ keys, effect string }{
		{"/", "Search"},
		{"j k", "Next and previous row"},
		{"Enter", "Open the row"},
		{"e", "Expand the row's error"},
		{"x", "Tick the row, to compare two"},
		{"[ ]", "Previous and next page"},
		{"Esc", "Leave the search box"},
		{"?", "This list"},
	} {
		keys := el.New("dt")
		for name := range strings.FieldsSeq(shortcut.keys) {
			keys.Add(el.With("kbd", name))
		}
		list.Add(keys, el.With("dd", shortcut.effect))
	}
	return el.New("dialog", el.With("h2", "Keyboard shortcuts"), list, button("Close", "help")).
		Set("id", "help").Set("aria-label", "Keyboard shortcuts").AsWhole()
}

// NewerRuns is the banner that offers a refresh.
func NewerRuns() *el.Node {
	text := el.Text("The history has changed since this page was opened. ")
	return el.New("p.notice.info", text, button("Refresh", "refresh")).Set("role", "status")
}
