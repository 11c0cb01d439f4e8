//go:build js && wasm

package live

import (
	"slices"
	"strings"
	"syscall/js"
	"unicode/utf8"
)

// shortcuts are the keys that act outside a field.
const shortcuts = "/jkxe[]?"

func (s *session) pressed(event js.Value) {
	if !isPlainKey(event) || event.Get("isComposing").Truthy() {
		return
	}
	key := event.Get("key").String()
	target := event.Get("target")
	switch {
	case isDateField(target):
		s.pressedInDate(target, key)
	case s.takes(target, key):
		event.Call("preventDefault")
		s.inTurn(func() { s.press(key) })
	}
}

// takes reports whether a key is the viewer's to act on. Behind input that waits, so is all that could be typed.
func (s *session) takes(target js.Value, key string) bool {
	typesAhead := len(s.waiting) > 0 || s.wantSearch
	switch {
	case typesAhead && (isCharacter(key) || key == "Backspace" || leavesSearch(key)):
		return true
	case isSearch(target):
		return leavesSearch(key)
	}
	return isCharacter(key) && strings.Contains(shortcuts, key) && !isField(target)
}

func isCharacter(key string) bool { return utf8.RuneCountInString(key) == 1 }

func leavesSearch(key string) bool { return key == "Escape" || key == "Enter" || key == "ArrowDown" }

func isSearch(element js.Value) bool { return attribute(element, "name") == "q" }

func isField(element js.Value) bool {
	return element.Call("matches", "input:not([type=checkbox]), select, textarea").Bool()
}

// press acts on whatever has the focus by now.
func (s *session) press(key string) {
	target := document.Get("activeElement")
	if isSearch(target) {
		pressInSearch(target, key)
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
	case "Enter":
		target.Call("click")
	case "Escape":
		first("#help").Call("close")
	}
}

func pressInSearch(field js.Value, key string) {
	switch {
	case leavesSearch(key):
		field.Call("blur")
		moveAlongRows(js.Null(), 1)
	case key == "Backspace":
		document.Call("execCommand", "delete")
	default:
		document.Call("execCommand", "insertText", false, key)
	}
}

// isPlainKey is false for the browser's own shortcuts. Control and Alt together are AltGr, which types a character.
func isPlainKey(event js.Value) bool {
	if !event.Get("key").Truthy() || event.Get("metaKey").Bool() {
		return false
	}
	return event.Get("ctrlKey").Bool() == event.Get("altKey").Bool()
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
