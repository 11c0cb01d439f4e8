//go:build js && wasm

package live

import (
	"slices"
	"syscall/js"
)

func (s *session) pressed(event js.Value) {
	if s.page == nil || !isPlainKey(event) {
		return
	}
	key := event.Get("key").String()
	target := event.Get("target")
	if target.Call("matches", "input:not([type=checkbox]), select, textarea").Bool() {
		s.pressedInField(event, target, key)
		return
	}
	row := rowOf(target)
	switch key {
	case "/":
		s.startSearch()
	case "j":
		moveAlongRows(row, 1)
	case "k":
		moveAlongRows(row, -1)
	case "x":
		click(row, "input[data-pick]")
	case "e":
		click(row, "summary")
	case "[":
		click(document, "[data-key=Previous]")
	case "]":
		click(document, "[data-key=Next]")
	case "?":
		s.act("help", js.Null())
	default:
		return
	}
	event.Call("preventDefault")
}

// isPlainKey is false for the browser's own shortcuts. Control and Alt together are AltGr, which types a character.
func isPlainKey(event js.Value) bool {
	if !event.Get("key").Truthy() || event.Get("metaKey").Bool() {
		return false
	}
	return event.Get("ctrlKey").Bool() == event.Get("altKey").Bool()
}

func (s *session) pressedInField(event, field js.Value, key string) {
	leaves := slices.Contains([]string{"Escape", "Enter", "ArrowDown"}, key) && !event.Get("isComposing").Truthy()
	switch {
	case isDateField(field):
		s.pressedInDate(field, key)
	case leaves && attribute(field, "name") == "q":
		event.Call("preventDefault")
		field.Call("blur")
		moveAlongRows(js.Null(), 1)
	}
}

// startSearch goes to the list of tests if the page has no search box.
func (s *session) startSearch() {
	search := first("input[name=q]")
	if !search.Truthy() {
		s.wantSearch = true
		s.visit(s.current().Elsewhere("tests"), false)
		return
	}
	search.Call("focus")
	search.Call("select")
}

func click(within js.Value, selector string) {
	if !within.Truthy() {
		return
	}
	element := within.Call("querySelector", selector)
	if element.Truthy() {
		element.Call("click")
	}
}

// moveAlongRows focuses a row's main link, so that Enter opens it.
func moveAlongRows(row js.Value, step int) {
	links := rowLinks()
	at := rowIndex(links, row)
	if len(links) > 0 {
		links[min(max(at+step, 0), len(links)-1)].Call("focus")
	}
}

// rowLinks lists the main link of each row on the page.
func rowLinks() []js.Value { return all(document, "main a.primary") }

// rowOf gives the row or list item that holds an element, or null.
func rowOf(element js.Value) js.Value {
	if !element.Truthy() {
		return js.Null()
	}
	return element.Call("closest", "tr, li")
}

// rowIndex is -1 for no row, and for one without a main link.
func rowIndex(links []js.Value, row js.Value) int {
	if !row.Truthy() {
		return -1
	}
	return slices.IndexFunc(links, row.Call("querySelector", "a.primary").Equal)
}
