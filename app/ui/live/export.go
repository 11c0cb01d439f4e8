//go:build js && wasm

package live

import (
	"bytes"
	"context"
	"io"
	"syscall/js"
	"time"
)

func copyText(text, done string) {
	clipboard := window.Get("navigator").Get("clipboard")
	if clipboard.Truthy() {
		if _, err := await(context.Background(), clipboard.Call("writeText", text)); err == nil {
			toast(done)
			return
		}
	}
	// A page served over plain HTTP has no clipboard object.
	focused := document.Get("activeElement")
	area := create("textarea", "sr", text)
	document.Get("body").Call("append", area)
	area.Call("select")
	copied := document.Call("execCommand", "copy").Bool()
	area.Call("remove")
	focusInPlace(focused)
	if copied {
		toast(done)
	} else {
		window.Call("prompt", "Copy this:", text)
	}
}

// export waits for the page that the URL asks for, so that the file never has an earlier filter's rows.
func (s *session) export() {
	for isBusy() {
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
	data := window.Get("Uint8Array").New(csv.Len())
	js.CopyBytesToJS(data, csv.Bytes())
	options := window.Get("Object").New()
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
