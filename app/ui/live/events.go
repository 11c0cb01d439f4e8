//go:build js && wasm

package live

import (
	"syscall/js"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui"
)

// listen takes events at the document, so that pages are data and carry no handlers.
func (s *session) listen() {
	moved := func(js.Value) { s.followURL() }
	on(window, "popstate", moved)
	on(window, "hashchange", moved)
	on(document, "input", s.typed)
	on(document, "change", s.changed)
	on(document, "keydown", s.pressed)
	on(document, "click", s.clicked)
	s.watchDates()
	s.watchPosition()
	on(window, "resize", func(js.Value) { s.charts.resize() })
	on(window.Call("matchMedia", "(prefers-color-scheme: dark)"), "change", func(js.Value) { s.restyle() })
}

// visit goes to a state. Steps too small for the back button replace the current entry.
func (s *session) visit(state ui.State, replace bool) {
	hash := state.Hash()
	if replace && replaceURL(hash) {
		s.readURL()
	} else {
		window.Get("location").Set("hash", hash)
		s.followURL() // the browser's event may come after the next key
	}
}

func (s *session) followURL() {
	if currentHash() != s.hash {
		s.readURL()
	}
}

// current is the URL's state, with runs named as the page on screen resolved them.
func (s *session) current() ui.State {
	if s.behind() {
		return s.state
	}
	return s.settled.State
}

func (s *session) clicked(event js.Value) {
	button := event.Get("target").Call("closest", "button[data-action]")
	link := event.Get("target").Call("closest", "a[href]")
	switch {
	case button.Truthy() && s.settled == nil:
		s.inTurn(func() { s.clickedButton(button) })
	case button.Truthy():
		s.clickedButton(button)
	case link.Truthy():
		s.clickedLink(event, link)
	}
}

func (s *session) typed(event js.Value) {
	field := event.Get("target")
	if attribute(field, "name") == "q" {
		s.visit(s.current().With("q", field.Get("value").String()), s.state.Params["q"] != "")
	}
}

func (s *session) changed(event js.Value) {
	control := event.Get("target")
	name := attribute(control, "name")
	pick := attribute(control, "data-pick")
	switch {
	case pick != "":
		s.visit(s.current().Picked(pick, control.Get("checked").Bool()), true)
	case isDateField(control):
		s.changedDate(control)
	case name != "" && name != "q":
		s.set(name, control.Get("value").String())
	}
}

// set applies a control's value. Until the viewer has the document, keepEarlyChoices does.
func (s *session) set(name, value string) {
	if s.dispatch != nil && s.viewer.History != nil {
		s.visit(s.viewer.Set(s.current(), name, value, now()), false)
	}
}

func (s *session) act(action string, button js.Value) {
	switch action {
	case "go":
		window.Get("location").Set("hash", attribute(button, "data-hash"))
	case "copy":
		go copyText(attribute(button, "data-text"), "Copied.")
	case "link":
		go copyText(withHash(s.datedHash()), "Link copied.")
	case "link-with-key":
		link := withHash(loader.Call("withKey", s.datedHash()).String())
		go copyText(link, "Link copied, with the key. Whoever gets it can read the whole report.")
	case "forget-key":
		loader.Call("forgetKey")
	case "export":
		go s.export()
	case "refresh":
		s.reopen = true
		s.redraw()
	case "theme":
		loader.Call("switchTheme")
		s.restyle()
	case "skip":
		first("main").Call("focus")
	case "help":
		dialog := document.Call("getElementById", "help")
		dialog.Call(table.Either(dialog.Get("open").Bool(), "close", "showModal"))
	}
}

// datedHash names the dates and runs that are on screen, so that a link shows the same later.
func (s *session) datedHash() string { return s.current().Pinned(s.viewer.Zones, now()).Hash() }

func (s *session) restyle() {
	s.charts.clear()
	s.redraw()
}
