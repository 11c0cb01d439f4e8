//go:build js && wasm

package live

import (
	"context"
	"errors"
	"path"
	"strings"
	"syscall/js"
	"time"

	"github.com/testlore/testlore/app/model"
)

// media gives pictures and videos their address when they come into view, and saves attachments.
type media struct {
	observer js.Value
	failed   js.Func
	// blobs are the addresses of files that had to be read, because they are encrypted or inside the page.
	blobs map[string]string
}

func newMedia() *media {
	m := &media{blobs: map[string]string{}}
	m.failed = callback(func(args []js.Value) js.Value {
		showLost(args[0].Get("target"))
		return js.Undefined()
	})
	options := window.Get("Object").New()
	options.Set("rootMargin", "600px")
	m.observer = window.Get("IntersectionObserver").New(callback(func(args []js.Value) js.Value {
		for i := range args[0].Length() {
			entry := args[0].Index(i)
			if entry.Get("isIntersecting").Bool() {
				m.observer.Call("unobserve", entry.Get("target"))
				go m.load(entry.Get("target"))
			}
		}
		return js.Undefined()
	}), options)
	on(document, "click", m.clicked)
	on(document, "input", slid)
	return m
}

// watch takes up the elements of the page on screen, and frees what only earlier pages needed.
func (m *media) watch() {
	m.observer.Call("disconnect")
	shown := map[string]bool{}
	for _, element := range all(document, "[data-evidence]") {
		shown[attribute(element, "data-evidence")] = true
		if attribute(element, "src") == "" {
			m.observer.Call("observe", element)
		}
	}
	for name, address := range m.blobs {
		if !shown[name] {
			window.Get("URL").Call("revokeObjectURL", address)
			delete(m.blobs, name)
		}
	}
	resetAttempts()
}

// resetAttempts opens and closes the attempts of a result that has just come on screen.
// An element outlives its page, and would otherwise stay as a reader left it.
func resetAttempts() {
	for _, card := range all(document, "details[data-open]") {
		wanted := attribute(card, "data-open")
		if card.Get("shownAs").String() != wanted {
			card.Set("shownAs", wanted)
			card.Set("open", strings.HasPrefix(wanted, "open "))
		}
	}
}

func (m *media) load(element js.Value) {
	name := attribute(element, "data-evidence")
	address := "./" + name
	if !loader.Call("hasAddresses").Bool() {
		var err error
		if address, err = m.blob(name); err != nil {
			showLost(element)
			return
		}
	}
	element.Set("onerror", m.failed)
	element.Set("src", address)
}

func showLost(element js.Value) {
	element.Call("replaceWith", create("span", "lost", "This file has expired, or cannot be shown."))
}

func (m *media) blob(name string) (string, error) {
	if address, ok := m.blobs[name]; ok {
		return address, nil
	}
	address, err := readAsBlob(name, mediaType(name))
	if err == nil {
		m.blobs[name] = address
	}
	return address, err
}

// bytesType is that of content which a browser only saves. A blob has the page's origin, so no other may be guessed.
const bytesType = "application/octet-stream"

func mediaType(name string) string {
	form := model.Form(strings.TrimPrefix(path.Ext(name), "."))
	switch {
	case form.IsPicture():
		return "image/" + string(form)
	case form.IsVideo():
		return "video/" + string(form)
	}
	return bytesType
}

func readAsBlob(name, contentType string) (string, error) {
	content, err := await(context.Background(), loader.Call("read", name))
	if err != nil {
		return "", err
	}
	if !content.Truthy() {
		return "", errors.New("it has expired, or is missing")
	}
	options := window.Get("Object").New()
	options.Set("type", contentType)
	blob := window.Get("Blob").New(arrayOf([]js.Value{content}), options)
	return window.Get("URL").Call("createObjectURL", blob).String(), nil
}

func (m *media) clicked(event js.Value) {
	target := event.Get("target")
	link := target.Call("closest", "a[data-download]")
	button := target.Call("closest", `button[data-action="enlarge"]`)
	switch {
	case link.Truthy():
		event.Call("preventDefault")
		go download(attribute(link, "data-download"), attribute(link, "download"))
	case button.Truthy():
		enlarge(button.Call("querySelector", "img[src]"))
	}
}

// download saves a file under its own name. From file://, a page cannot read a large one, and the browser names it.
func download(name, saveAs string) {
	address, err := readAsBlob(name, bytesType)
	link := create("a", "", "")
	switch {
	case err == nil:
		time.AfterFunc(time.Minute, func() { window.Get("URL").Call("revokeObjectURL", address) })
	case loader.Call("hasAddresses").Bool() && window.Get("location").Get("protocol").String() == "file:":
		address = "./" + name
		link.Set("target", "_blank")
	default:
		toast(saveAs + " could not be fetched: " + err.Error() + ".")
		return
	}
	link.Set("href", address)
	link.Set("download", saveAs)
	link.Call("click")
}

// enlarge shows a picture over the page, until a click or Escape.
func enlarge(picture js.Value) {
	if !picture.Truthy() {
		return
	}
	dialog := document.Call("querySelector", "dialog.enlarged")
	if !dialog.Truthy() {
		dialog = create("dialog", "enlarged", "")
		dialog.Call("setAttribute", "aria-label", "The picture at full size")
		on(dialog, "click", func(js.Value) { dialog.Call("close") })
		on(window, "hashchange", func(js.Value) { dialog.Call("close") })
		document.Get("body").Call("append", dialog)
	}
	dialog.Call("replaceChildren", picture.Call("cloneNode"))
	dialog.Call("showModal")
}

func slid(event js.Value) {
	handle := event.Get("target")
	if attribute(handle, "data-slider") != "" {
		style := handle.Call("closest", ".slider").Get("style")
		style.Call("setProperty", "--split", handle.Get("value").String()+"%")
	}
}
