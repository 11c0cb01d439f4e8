//go:build js && wasm

package live

import (
	"strings"
	"syscall/js"
	"time"

	"github.com/testlore/testlore/app/ui"
)

// position is where the reader is on a page. It is kept in the page's entry of the browser's history, since the
// browser would restore its own before the page is there.
type position struct {
	scroll float64
	row    int      // among the rows' main links; -1 for none
	across js.Value // how far each table is scrolled sideways
}

const scrollers = "main .scroll"

// savedPosition is nil for an entry that the reader has only just made.
func savedPosition() *position {
	state := window.Get("history").Get("state")
	if !state.Truthy() || state.Get("scroll").Type() != js.TypeNumber {
		return nil
	}
	return &position{state.Get("scroll").Float(), state.Get("row").Int(), state.Get("across")}
}

// watchPosition saves the position before a click or a reload can leave the page, and soon after any other move.
func (s *session) watchPosition() {
	const rest = 100 * time.Millisecond // browsers limit how often an entry may change
	window.Get("history").Set("scrollRestoration", "manual")
	save := func() { s.savePosition(document.Get("activeElement")) }
	timer := time.AfterFunc(time.Hour, save)
	for _, event := range [...]string{"scroll", "focusin"} {
		on(document, event, func(js.Value) { timer.Reset(rest) })
	}
	on(window, "beforeunload", func(js.Value) { save() })
	const beforeOthers = true
	document.Call("addEventListener", "click", callback(func(args []js.Value) js.Value {
		s.savePosition(args[0].Get("target"))
		return js.Undefined()
	}), beforeOthers)
}

// savePosition takes the row that holds an element. It does nothing while the URL is ahead of the screen.
func (s *session) savePosition(element js.Value) {
	if s.behind() || s.returnTo != nil {
		return
	}
	state := window.Get("Object").New()
	state.Set("scroll", window.Get("scrollY"))
	state.Set("row", rowIndex(rowLinks(), rowOf(element)))
	across := window.Get("Array").New()
	for _, table := range all(document, scrollers) {
		across.Call("push", table.Get("scrollLeft"))
	}
	state.Set("across", across)
	attempt(func() { window.Get("history").Call("replaceState", state, "") })
}

func (p *position) restore() {
	links := rowLinks()
	if p.row >= 0 && p.row < len(links) {
		focusInPlace(links[p.row])
	}
	for i, table := range all(document, scrollers) {
		if p.across.Truthy() && i < p.across.Length() {
			table.Set("scrollLeft", p.across.Index(i))
		}
	}
	window.Call("scrollTo", 0, p.scroll)
}

func focusInPlace(element js.Value) {
	options := window.Get("Object").New()
	options.Set("preventScroll", true)
	element.Call("focus", options)
}

// settle does what a render cannot: the title, the values of controls, the focus and the scroll position.
func (s *session) settle() {
	before := s.settled
	title := s.page.Title
	if s.viewer.History != nil {
		title += " · " + ui.SiteTitle(s.viewer.History.Manifest)
	}
	document.Set("title", title)
	s.fillControls()
	switch {
	case s.returnTo != nil:
		s.hold.restore()
		s.returnTo.restore()
	case before == nil:
	case !s.page.Continues(before):
		s.enterPage()
	default:
		s.hold.restore()
		if before.State.Params["page"] != s.page.State.Params["page"] {
			showListHead()
		}
	}
	s.returnTo = nil
	s.wantSearch = false
	s.settled = s.page
	s.shownHash = s.hash
}

// enterPage starts a new page at its top.
func (s *session) enterPage() {
	window.Call("scrollTo", 0, 0)
	active := document.Get("activeElement")
	switch {
	case s.wantSearch:
		refocus("q")
	case !active.Truthy() || !active.Call("closest", "header").Truthy():
		focusInPlace(first("main"))
	}
}

func showListHead() {
	list := first(".list")
	if list.Truthy() && list.Call("getBoundingClientRect").Get("top").Float() < 0 {
		list.Call("scrollIntoView")
	}
}

func (s *session) fillControls() {
	for _, control := range all(document, "select[name], input[name]") {
		value, chosen := strings.CutPrefix(attribute(control, "data-value"), "=")
		if !chosen {
			value = s.state.Params[attribute(control, "name")]
		}
		// Setting a value moves the caret, and would undo what has been typed of a date.
		if control.Get("value").String() != value && !control.Equal(s.date.field) {
			control.Set("value", value)
		}
	}
}
