//go:build js && wasm

package live

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/testlore/testlore/app/history"
)

var (
	window   = js.Global()
	document = window.Get("document")
	loader   = window.Get("testlore") // static/loader.js
)

// callback wraps a Go function for JavaScript. It must not block.
func callback(f func(args []js.Value) js.Value) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any { return f(args) })
}

func on(target js.Value, event string, handle func(event js.Value)) {
	target.Call("addEventListener", event, callback(func(args []js.Value) js.Value {
		handle(args[0])
		return js.Undefined()
	}))
}

// attempt turns a JavaScript exception into false.
func attempt(f func()) (ok bool) {
	defer func() { ok = recover() == nil }()
	f()
	return true
}

// await waits for a promise, or until the page that needs it is given up.
func await(ctx context.Context, promise js.Value) (js.Value, error) {
	type outcome struct {
		value js.Value
		err   error
	}
	done := make(chan outcome, 1)
	var resolved, rejected js.Func
	settle := func(o outcome) js.Value {
		resolved.Release()
		rejected.Release()
		done <- o
		return js.Undefined()
	}
	resolved = callback(func(args []js.Value) js.Value { return settle(outcome{value: args[0]}) })
	rejected = callback(func(args []js.Value) js.Value {
		return settle(outcome{err: errorOf(args[0])})
	})
	promise.Call("then", resolved, rejected)
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return js.Undefined(), ctx.Err()
	}
}

// errorOf converts what a promise was rejected with. The loader names a file that fails to decrypt.
func errorOf(reason js.Value) error {
	message := reason.Get("message").String()
	file := reason.Get("damagedFile")
	if file.Truthy() {
		return &history.DamageError{File: file.String(), Cause: message}
	}
	return errors.New(message)
}

// pauser lets the browser draw and take input once work has held it for a while.
func pauser() func() {
	const turn = 40 * time.Millisecond
	since := time.Now()
	return func() {
		if time.Since(since) > turn {
			_, _ = await(context.Background(), loader.Call("pause")) // it never fails
			since = time.Now()
		}
	}
}

// source reads a site's files, whichever way the page was opened.
type source struct{}

func (source) Read(ctx context.Context, names []string) ([][]byte, error) {
	pending := make([]js.Value, len(names))
	for i, name := range names {
		pending[i] = loader.Call("read", name)
	}
	loaded, err := await(ctx, window.Get("Promise").Call("all", arrayOf(pending)))
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(names))
	for i := range contents {
		contents[i] = bytesOf(loaded.Index(i))
	}
	return contents, nil
}

func arrayOf(values []js.Value) js.Value {
	array := window.Get("Array").New(len(values))
	for i, value := range values {
		array.SetIndex(i, value)
	}
	return array
}

func bytesOf(array js.Value) []byte {
	if !array.Truthy() {
		return nil
	}
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

func readManifest(ctx context.Context, fresh bool) (*history.Manifest, error) {
	loaded, err := await(ctx, loader.Call("manifest", fresh))
	switch {
	case err != nil:
		return nil, err
	case !loaded.Truthy():
		return nil, &history.DamageError{File: history.ManifestName, Missing: true}
	}
	manifest, err := history.ParseManifest(bytesOf(loaded))
	if err != nil {
		return nil, fmt.Errorf("%w; reloading the page may help", err)
	}
	return manifest, nil
}

func replaceURL(hash string) bool {
	return attempt(func() { window.Get("history").Call("replaceState", nil, "", withHash(hash)) })
}

// withHash is the page's address with another hash.
func withHash(hash string) string {
	address := window.Get("URL").New(window.Get("location").Get("href"))
	address.Set("hash", hash)
	return address.Get("href").String()
}

func attribute(element js.Value, name string) string {
	if !element.Truthy() || element.Get("getAttribute").IsUndefined() {
		return ""
	}
	value := element.Call("getAttribute", name)
	if !value.IsNull() {
		return value.String()
	}
	return ""
}

func currentHash() string { return window.Get("location").Get("hash").String() }

// first gives the document's first element that fits a selector, or null.
func first(selector string) js.Value { return document.Call("querySelector", selector) }

func all(root js.Value, selector string) []js.Value {
	list := root.Call("querySelectorAll", selector)
	elements := make([]js.Value, list.Length())
	for i := range elements {
		elements[i] = list.Index(i)
	}
	return elements
}

// create makes an element with text, which stays text.
func create(tag, class, text string) js.Value {
	element := document.Call("createElement", tag)
	element.Set("className", class)
	element.Set("textContent", text)
	return element
}

func toast(text string) {
	box := document.Call("getElementById", "toast")
	box.Set("textContent", text)
	time.AfterFunc(3*time.Second, func() {
		if box.Get("textContent").String() == text {
			box.Set("textContent", "")
		}
	})
}
