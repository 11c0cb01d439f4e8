//go:build js && wasm

package live

import (
	"context"
	"strings"
	"syscall/js"
	"time"

	"github.com/testlore/testlore/app/ui"
)

// A reader can be quicker than the page. Three rules keep a key or a click from being lost:
//
//   - A render waits until no event is under way and no control is held.
//   - While the screen is behind the URL, keys and buttons wait for the page that they were meant for.
//   - A link does not wait, since it may lead away from a slow page. It takes along what was chosen meanwhile.

// behind reports whether the URL asks for another page than that on screen.
func (s *session) behind() bool { return s.settled == nil || s.shownHash != currentHash() }

// inTurn acts now, or once the screen has caught up with all earlier input.
func (s *session) inTurn(act func()) {
	s.followURL()
	if len(s.waiting) > 0 || s.behind() {
		s.waiting = append(s.waiting, act)
	} else {
		act()
	}
}

// catchUp acts on the input that has waited, up to that which asks for another page.
func (s *session) catchUp() {
	waiting := s.waiting
	s.waiting = nil
	for len(waiting) > 0 && !s.behind() {
		waiting[0]()
		waiting = waiting[1:]
	}
	s.followURL()
	s.waiting = waiting
}

// awaitIdleHands returns in a task of its own, while no control is pressed or open. Go runs waiting goroutines within
// any call from JavaScript, so a render could otherwise remove a box between its click and its change.
func awaitIdleHands() {
	const held = ":is(:is(a, button, input, label, summary):active, select:open)"
	const mostLooks = 200 // a context menu can leave a link active
	for range mostLooks {
		_, _ = await(context.Background(), loader.Call("pause")) // it never fails
		if !first(held).Truthy() {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	_, _ = await(context.Background(), loader.Call("pause"))
}

// clickedButton takes a button that leads somewhere from the page that the URL asks for, as with Next twice.
func (s *session) clickedButton(button js.Value) {
	action := attribute(button, "data-action")
	if action != "go" {
		s.act(action, button)
		return
	}
	key := attribute(button, "data-key")
	s.inTurn(func() {
		button := control(key)
		if button.Truthy() {
			s.act(action, button)
		}
	})
}

// clickedLink brings a link of an outdated page up to date.
func (s *session) clickedLink(event, link js.Value) {
	hash := attribute(link, "href")
	opensElsewhere := event.Get("ctrlKey").Bool() || event.Get("metaKey").Bool() || event.Get("shiftKey").Bool()
	if s.settled == nil || !s.behind() || opensElsewhere || !strings.HasPrefix(hash, "#") {
		return
	}
	event.Call("preventDefault")
	s.followURL()
	s.visit(ui.ParseState(hash, s.viewer.Zones).Carrying(s.settled.State, s.state), false)
}

// keepEarlyChoices notes what the reader chose in the pre-rendered page, before the viewer replaces it.
func (s *session) keepEarlyChoices() {
	for _, list := range all(document, "select:has(option:checked:not([selected]))") {
		name := attribute(list, "name")
		value := list.Get("value").String()
		s.inTurn(func() { s.set(name, value) })
	}
}
