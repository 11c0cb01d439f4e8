//go:build js && wasm

package live

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/ui"
)

// listen takes events at the document, so that pages are data and carry no handlers.
func (s *session) listen() {
	moved := func(js.Value) {
		if window.Get("location").Get("hash").String() != s.hash {
			s.readURL()
		}
	}
	on(window, "popstate", moved)
	on(window, "hashchange", moved)
	on(document, "input", s.typed)
	on(document, "change", s.changed)
	on(document, "keydown", s.pressed)
	on(document, "click", func(event js.Value) {
		if button := event.Get("target").Call("closest", "button[data-action]"); button.Truthy() && s.page != nil {
			s.act(attribute(button, "data-action"), button)
		}
	})
	on(window, "resize", func(js.Value) { s.charts.resize() })
	on(window.Call("matchMedia", "(prefers-color-scheme: dark)"), "change", func(js.Value) { s.restyle() })
}

// visit goes to a state. Steps too small for the back button replace the current entry.
func (s *session) visit(state ui.State, replace bool) {
	if hash := state.Hash(); replace && replaceURL(hash) {
		s.readURL()
	} else {
		window.Get("location").Set("hash", hash)
	}
}

// current is the URL's state, with runs named as the page on screen resolved them.
func (s *session) current() ui.State {
	if s.page != nil && attribute(document.Call("querySelector", "main"), "aria-busy") == "false" {
		return s.page.State
	}
	return s.state
}

func (s *session) typed(event js.Value) {
	if field := event.Get("target"); attribute(field, "name") == "q" {
		s.visit(s.current().With("q", field.Get("value").String()), s.state.Params["q"] != "")
	}
}

func (s *session) changed(event js.Value) {
	control := event.Get("target")
	name, value := attribute(control, "name"), control.Get("value").String()
	switch run := attribute(control, "data-pick"); {
	case run != "":
		s.visit(s.current().Picked(run, control.Get("checked").Bool()), true)
	case name == "" || name == "q" || s.viewer.History == nil:
	case attribute(control, "type") == "date" && strings.HasPrefix(value, "0"): // the year is still being typed
	default:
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
		go copyText(withHash(s.current().Pinned(s.viewer.Zones, now()).Hash()), "Link copied.")
	case "export":
		go s.export()
	case "refresh":
		s.reopen = true
		s.redraw()
	case "theme":
		loader.Call("switchTheme")
		s.restyle()
	case "skip":
		document.Call("querySelector", "main").Call("focus")
	case "help":
		dialog := document.Call("getElementById", "help")
		dialog.Call(table.Either(dialog.Get("open").Bool(), "close", "showModal"))
	}
}

func (s *session) restyle() {
	s.charts.clear()
	s.redraw()
}

func copyText(text, done string) {
	if clipboard := window.Get("navigator").Get("clipboard"); clipboard.Truthy() {
		if _, err := await(context.Background(), clipboard.Call("writeText", text)); err == nil {
			toast(done)
			return
		}
	}
	// A page served over plain HTTP has no clipboard object.
	focused, area := document.Get("activeElement"), create("textarea", "sr", text)
	document.Get("body").Call("append", area)
	area.Call("select")
	copied := document.Call("execCommand", "copy").Bool()
	area.Call("remove")
	if focused.Call("focus"); copied {
		toast(done)
	} else {
		window.Call("prompt", "Copy this:", text)
	}
}

// export waits for the page that the URL asks for, so that the file never has an earlier filter's rows.
func (s *session) export() {
	for attribute(document.Call("querySelector", "main"), "aria-busy") != "false" {
		time.Sleep(10 * time.Millisecond)
	}
	export := s.page.Export
	if export == nil {
		return
	}
	var csv bytes.Buffer
	if err := export.Write(pausing{&csv, pauser()}); err != nil {
		toast("The file could not be made: " + err.Error())
		return
	}
	data, options := window.Get("Uint8Array").New(csv.Len()), window.Get("Object").New()
	js.CopyBytesToJS(data, csv.Bytes())
	options.Set("type", "text/csv;charset=utf-8")
	address := window.Get("URL").Call("createObjectURL", window.Get("Blob").New(arrayOf([]js.Value{data}), options))
	link := create("a", "", "")
	link.Set("href", address)
	link.Set("download", export.Name)
	link.Call("click")
	time.AfterFunc(time.Minute, func() { window.Get("URL").Call("revokeObjectURL", address) })
}

// pausing keeps the page alive while a large file is written.
type pausing struct {
	io.Writer
	pause func()
}

func (p pausing) Write(data []byte) (int, error) {
	p.pause()
	return p.Writer.Write(data)
}

func focusKey() string { return attribute(document.Get("activeElement"), "data-key") }

// settle does what a render cannot: the title, the values of controls, the focus and the scroll position.
func (s *session) settle(before *ui.Page, focused string) {
	title := s.page.Title
	if h := s.viewer.History; h != nil {
		title += " · " + ui.SiteTitle(h.Manifest)
	}
	document.Set("title", title)
	for _, control := range all(document, "select[name], input[name]") {
		value, chosen := strings.CutPrefix(attribute(control, "data-value"), "=")
		if !chosen {
			value = s.state.Params[attribute(control, "name")]
		}
		if control.Get("value").String() != value { // setting it would move the caret
			control.Set("value", value)
		}
	}
	moved := before != nil && !slices.Equal(before.State.Path, s.page.State.Path)
	if moved {
		window.Call("scrollTo", 0, 0)
		if current := document.Call("querySelector", "nav [aria-current]"); current.Truthy() {
			current.Get("parentElement").Set("scrollLeft", current.Get("offsetLeft").Int()-120)
		}
	}
	if moved {
		focused = table.Either(s.wantSearch, "q", "")
	}
	s.wantSearch = false
	switch active := document.Get("activeElement"); {
	case focused != "" && focusKey() != focused:
		for _, element := range all(document, "[data-key]:not(:disabled)") {
			if attribute(element, "data-key") == focused {
				element.Call("focus")
			}
		}
	case moved && active.Truthy() && !active.Call("closest", "header").Truthy():
		options := window.Get("Object").New()
		options.Set("preventScroll", true)
		document.Call("querySelector", "main").Call("focus", options)
	}
	if before != nil && !moved && before.State.Params["page"] != s.page.State.Params["page"] {
		if list := document.Call("querySelector", ".list"); list.Truthy() && list.Call("getBoundingClientRect").Get("top").Float() < 0 {
			list.Call("scrollIntoView")
		}
	}
}
