//go:build js && wasm

package live

import (
	"slices"
	"syscall/js"
)

// hold is what the reader has in hand, and loses when a render replaces a table.
type hold struct {
	focused js.Value
	// key and rowKey find the focused control again, or else its row.
	key, rowKey string
	// expanded are the links of the rows whose errors are open.
	expanded []string
}

func holdOnScreen() hold {
	h := hold{focused: document.Get("activeElement")}
	h.key = attribute(h.focused, "data-key")
	h.rowKey = attribute(mainLinkBeside(h.focused), "data-key")
	for _, details := range all(document, "details.error[open]") {
		h.expanded = append(h.expanded, attribute(mainLinkBeside(details), "href"))
	}
	return h
}

func (h hold) restore() {
	switch {
	case h.key != "":
		refocus(h.key)
	case h.rowKey != "" && !h.focused.Get("isConnected").Bool():
		refocus(h.rowKey)
	}
	if len(h.expanded) == 0 {
		return
	}
	for _, details := range all(document, "details.error") {
		if slices.Contains(h.expanded, attribute(mainLinkBeside(details), "href")) {
			details.Set("open", true)
		}
	}
}

// mainLinkBeside gives the main link of the row that holds an element, or null.
func mainLinkBeside(element js.Value) js.Value {
	row := rowOf(element)
	if !row.Truthy() {
		return js.Null()
	}
	return row.Call("querySelector", "a.primary")
}

// control gives the enabled element with a key, or null.
func control(key string) js.Value {
	return first(`[data-key="` + window.Get("CSS").Call("escape", key).String() + `"]:not(:disabled)`)
}

// refocus finds a control again that a render has replaced.
func refocus(key string) {
	element := control(key)
	if element.Truthy() && attribute(document.Get("activeElement"), "data-key") != key {
		focusInPlace(element)
	}
}
