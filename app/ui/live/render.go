//go:build js && wasm

package live

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"syscall/js"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/testlore/testlore/app/ui"
	"github.com/testlore/testlore/app/ui/el"
)

// show puts a page on screen. It is no longer busy once its charts are drawn too.
func (s *session) show(ctx context.Context, page *ui.Page) {
	s.next = page
	if s.dispatch == nil {
		s.page = page // go-app needs one, even if it is given up
		s.dispatch = s.start().Dispatch
	} else {
		drawn := make(chan struct{})
		s.dispatch(func(c app.Context) { c.Defer(func(app.Context) { close(drawn) }) })
		<-drawn
	}
	setBusy(true)
	if ctx.Err() == nil {
		s.settle()
		s.catchUp()
	} else { // the render may still have replaced a control that is in use
		s.fillControls()
		s.hold.restore()
	}
	s.media.watch()
	if err := s.charts.draw(ctx, s.page.Charts); err != nil && ctx.Err() == nil {
		toast("The charts could not be loaded: " + err.Error())
	}
	setBusy(ctx.Err() != nil)
	if page.Draft {
		s.redraw()
	}
}

// start hands the document to go-app, which replaces the pre-rendered page in one step.
func (s *session) start() app.Context {
	awaitIdleHands()
	s.keepEarlyChoices()
	hash := s.hash
	address, err := url.Parse(window.Get("location").Get("href").String())
	if err != nil {
		replaceURL("#/") // go-app panics on a stray %
		address = app.Window().URL()
	}
	app.Route("/"+strings.TrimPrefix(address.Path, "/"), func() app.Composer { return s })
	go app.RunWhenOnBrowser()
	c := <-s.mounted
	if currentHash() != hash && s.hash == hash {
		replaceURL(hash)
	}
	// Links are plain hash links: go-app's own routing would only get in the way.
	for _, handler := range []string{"onclick", "onpopstate", "onresize"} {
		window.Set(handler, js.Null())
	}
	loader.Call("live")
	return c
}

// OnMount implements app.Mounter.
func (s *session) OnMount(c app.Context) {
	c.PreventUpdate()
	s.mounted <- c
}

// Render implements app.Composer. A page that is given up never shows, as its controls would undo the latest input.
func (s *session) Render() app.UI {
	if s.dispatch != nil { // start has waited already
		awaitIdleHands()
	}
	s.page = cmp.Or(s.next, s.page)
	s.hold = holdOnScreen()
	var banner *el.Node
	if s.newer {
		banner = ui.NewerRuns()
	}
	return convert(s.page.Tree(banner).Add(ui.Help()))
}

func convert(node *el.Node) app.UI {
	switch {
	case node.Tag == "":
		return app.Text(node.Text)
	case node.Whole:
		return app.Raw(node.HTML())
	}
	element := app.Elem(node.Tag)
	for _, attr := range node.Attrs {
		element.Attr(attr.Name, attr.Value)
	}
	children := make([]app.UI, len(node.Children))
	for i, child := range node.Children {
		children[i] = convert(child)
	}
	return element.Body(children...)
}
