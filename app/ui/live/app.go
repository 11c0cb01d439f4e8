//go:build js && wasm

// Package live runs package ui's pages in a browser: it follows the URL, loads
// data through the page's loader, and has go-app keep the document in step.
package live

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall/js"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/ui"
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
	next   *ui.Page // ready to be rendered; nil once it is given up
	newer  bool     // the site has a later revision
	reopen bool
	// hold is what the reader had in hand as the last render began.
	hold hold
	// waiting is the input that came while the screen was behind the URL, oldest first.
	waiting []func()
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
	defer runtime.KeepAlive(delayCollection())
	s := &session{
		viewer: &ui.Viewer{Zones: zones()}, loader: &history.Loader{Source: source{}, Pause: pauser(), FileByFile: true},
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

// delayCollection makes garbage collection rare, as it has no thread of its own here. The ballast is never touched,
// and so costs nothing. The first collection waits as long as the ballast makes the later ones wait.
func delayCollection() (ballast []byte) {
	const ballastBytes, leastHeapBytes = 40 << 20, 4 << 20
	usual := debug.SetGCPercent(100 * 2 * ballastBytes / leastHeapBytes)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	return make([]byte, ballastBytes)
}

func now() int64 { return time.Now().UnixMilli() }

// readURL gives up the page in the making, if any, for the one that the URL now asks for.
func (s *session) readURL() {
	s.hash = currentHash()
	s.returnTo = savedPosition()
	path := s.state.Path
	s.state = ui.ParseState(s.hash, s.viewer.Zones)
	if !slices.Equal(path, s.state.Path) { // the input was meant for the page that is left
		s.waiting = nil
	}
	if s.state.HasCharts() { // they load beside the data, and drawing reports any fault
		loader.Call("charts").Call("catch", window.Get("Boolean"))
	}
	s.redraw()
}

func (s *session) redraw() {
	setBusy(true)
	s.cancel()
	s.next = nil
	signal(s.wake)
}

// signal never blocks. Signals that have not been taken yet count as one.
func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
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
	wasOpen := s.viewer.History != nil && !s.reopen
	page, err := s.tryPage(ctx)
	// A link from CI may be newer than the tab.
	wantsNewest := err == nil && (page.NotFound || slices.Contains(s.state.Path, "latest") && s.isNewPath())
	if wasOpen && wantsNewest && s.isOutdated(ctx) {
		s.reopen = true
		page, err = s.tryPage(ctx)
	}
	var damage *history.DamageError
	// The file was replaced since this tab, or the host's cache, read the manifest; or the browser kept a bad copy.
	if errors.As(err, &damage) {
		loader.Call("distrustCache")
		s.reopen = true
		page, err = s.tryPage(ctx)
	}
	if err != nil {
		return s.viewer.Problem(s.state, now(), err)
	}
	return page
}

// isNewPath reports whether the URL asks for another page than the one on screen, and not for other settings of it.
func (s *session) isNewPath() bool {
	return !slices.Equal(s.state.Path, ui.ParseState(s.shownHash, s.viewer.Zones).Path)
}

// isOutdated asks the host whether the site has a later revision.
func (s *session) isOutdated(ctx context.Context) bool {
	manifest, err := readManifest(ctx, true)
	return err == nil && manifest.Revision > s.viewer.History.Revision
}

func (s *session) tryPage(ctx context.Context) (page *ui.Page, err error) {
	defer func() {
		fault := recover()
		if fault != nil {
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
		s.viewer = &ui.Viewer{History: h, Zones: s.viewer.Zones}
		s.reopen = false
		s.newer = false
	}
	s.viewer.Hurried = s.page == nil && loader.Call("isWaitingForHost").Bool()
	return s.viewer.Page(ctx, s.state, now())
}

func (s *session) watchForRuns() {
	shown := make(chan struct{}, 1)
	on(document, "visibilitychange", func(js.Value) {
		signal(shown)
	})
	ticks := time.Tick(time.Minute)
	for {
		select {
		case <-ticks:
		case <-shown:
		}
		watching := s.viewer.History != nil && !s.newer
		if !watching || document.Get("hidden").Bool() {
			continue
		}
		if s.isOutdated(context.Background()) {
			s.newer = true
			s.redraw()
		}
	}
}
