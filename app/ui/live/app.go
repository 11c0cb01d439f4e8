//go:build js && wasm

// Package live runs package ui's pages in a browser: it follows the URL, loads
// data through the page's loader, and has go-app keep the document in step.
package live

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"strings"
	"syscall/js"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/ui"
	"github.com/testlore/testlore/app/ui/el"
)

// session is the state of the tab. One goroutine makes pages; browser events only change the URL and wake it.
type session struct {
	app.Compo

	viewer *ui.Viewer
	loader *history.Loader
	charts charts
	media  *media

	state  ui.State // as the URL has it now
	hash   string
	page   *ui.Page // on screen
	newer  bool     // the site has a later revision
	reopen bool
	// wantSearch is set when / has led to another page's search box.
	wantSearch bool
	// settled is the last page that was given its scroll position and focus, and shownHash is its link.
	settled   *ui.Page
	shownHash string
	returnTo  *position // after Back, Forward or a reload
	date      typedDate

	wake     chan struct{}
	cancel   context.CancelFunc
	mounted  chan app.Context
	dispatch func(func(app.Context))
}

// Run never returns.
func Run() {
	// Collection has no thread of its own here. Memory that is never touched costs nothing, and makes it rare.
	ballast := make([]byte, 40<<20)
	defer runtime.KeepAlive(ballast)
	s := &session{
		viewer: &ui.Viewer{Zones: zones()}, loader: &history.Loader{Source: source{}, Pause: pauser()},
		wake: make(chan struct{}, 1), mounted: make(chan app.Context, 1), cancel: func() {}, charts: charts{},
	}
	s.media = newMedia()
	s.readURL()
	s.listen()
	go s.watchForRuns()
	for range s.wake {
		ctx, cancel := context.WithCancel(context.Background())
		s.cancel = cancel
		page := s.makePage(ctx)
		if ctx.Err() == nil {
			s.show(ctx, page)
		}
		cancel()
	}
}

func now() int64 { return time.Now().UnixMilli() }

// readURL gives up the page in the making, if any, for the one that the URL now asks for.
func (s *session) readURL() {
	s.hash = currentHash()
	s.returnTo = savedPosition()
	s.state = ui.ParseState(s.hash, s.viewer.Zones)
	if s.state.HasCharts() { // they load beside the data, and drawing reports any fault
		loader.Call("charts").Call("catch", window.Get("Boolean"))
	}
	s.redraw()
}

func (s *session) redraw() {
	setBusy(true)
	s.cancel()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func setBusy(busy bool) {
	main := first("main")
	if main.Truthy() {
		main.Call("setAttribute", "aria-busy", busy)
	}
}

func isBusy() bool { return attribute(first("main"), "aria-busy") != "false" }

func (s *session) makePage(ctx context.Context) *ui.Page {
	page, err := s.tryPage(ctx)
	var damage *history.DamageError
	if errors.As(err, &damage) && damage.Missing { // replaced since this tab, or the host's cache, read the manifest
		s.reopen = true
		page, err = s.tryPage(ctx)
	}
	if err != nil {
		return s.viewer.Problem(s.state, now(), err)
	}
	return page
}

func (s *session) tryPage(ctx context.Context) (page *ui.Page, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the viewer has a fault: %v", fault)
		}
	}()
	if s.viewer.History == nil || s.reopen {
		manifest, err := readManifest(ctx, s.reopen)
		if err != nil {
			return nil, err
		}
		h, err := history.Open(ctx, s.loader, manifest)
		if err != nil {
			return nil, err
		}
		s.viewer, s.reopen, s.newer = &ui.Viewer{History: h, Zones: s.viewer.Zones}, false, false
	}
	return s.viewer.Page(ctx, s.state, now())
}

func (s *session) watchForRuns() {
	shown := make(chan struct{}, 1)
	on(document, "visibilitychange", func(js.Value) {
		select {
		case shown <- struct{}{}:
		default:
		}
	})
	for ticks := time.Tick(time.Minute); ; {
		select {
		case <-ticks:
		case <-shown:
		}
		if s.newer || s.viewer.History == nil || document.Get("hidden").Bool() {
			continue
		}
		if manifest, err := readManifest(context.Background(), true); err == nil && manifest.Revision > s.viewer.History.Revision {
			s.newer = true
			s.redraw()
		}
	}
}

// show puts a page on screen. It is no longer busy once its charts are drawn too.
func (s *session) show(ctx context.Context, page *ui.Page) {
	focused := focusKey()
	s.page = page
	if s.dispatch == nil {
		s.dispatch = s.start().Dispatch
	} else {
		drawn := make(chan struct{})
		s.dispatch(func(c app.Context) { c.Defer(func(app.Context) { close(drawn) }) })
		<-drawn
	}
	setBusy(true)
	if ctx.Err() == nil {
		s.settle(focused)
	}
	s.media.watch()
	if err := s.charts.draw(ctx, page.Charts); err != nil && ctx.Err() == nil {
		toast("The charts could not be loaded: " + err.Error())
	}
	setBusy(ctx.Err() != nil)
}

// start hands the document to go-app, which replaces the pre-rendered page in one step.
func (s *session) start() app.Context {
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

// Render implements app.Composer.
func (s *session) Render() app.UI {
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
