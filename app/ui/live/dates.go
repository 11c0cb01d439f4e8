//go:build js && wasm

package live

import (
	"strings"
	"syscall/js"
)

// typedDate is a date field in which the reader has begun to type.
//
// A browser reports a change at each key that leaves a valid date, such as the 2nd on the way to the 24th.
// So a typed date counts only after its eighth digit, or on Enter.
type typedDate struct {
	field  js.Value // undefined while no date is being typed
	digits int
}

func isDateField(element js.Value) bool { return attribute(element, "type") == "date" }

func (s *session) watchDates() {
	on(document, "focusout", func(event js.Value) {
		if event.Get("target").Equal(s.date.field) {
			s.leaveDate()
		}
	})
	on(document, "pointerdown", func(event js.Value) {
		if event.Get("target").Equal(s.date.field) { // it may open the calendar, whose choice is a whole date
			s.date.digits = wholeDate
		}
	})
}

const wholeDate = len("YYYYMMDD")

func (s *session) pressedInDate(field js.Value, key string) {
	if !field.Equal(s.date.field) || s.date.digits >= wholeDate {
		s.date.digits = 0
	}
	switch key {
	case "Enter":
		s.takeDate(field)
	case "0", "1", "2", "3", "4", "5", "6", "7", "8", "9":
		s.date.field = field
		s.date.digits++
	case "ArrowUp", "ArrowDown", "Backspace", "Delete":
		s.date = typedDate{field: field}
	}
}

func (s *session) changedDate(field js.Value) {
	finished := s.date.digits >= wholeDate && isWhole(field)
	if finished || !field.Equal(s.date.field) {
		s.takeDate(field)
	}
}

// leaveDate takes a date that was set with the arrow keys or cleared, and drops one of which only a part was typed.
func (s *session) leaveDate() {
	field := s.date.field
	inForce := s.state.Params[attribute(field, "name")]
	isUnfinished := s.date.digits > 0 && s.date.digits < wholeDate
	if isUnfinished && field.Get("value").String() != inForce {
		field.Set("value", inForce)
		toast("The date was not finished, so it is unchanged. Type all of it, or press Enter.")
	}
	s.takeDate(field)
}

// isWhole is true of an empty field too, which clears its end of the range.
func isWhole(field js.Value) bool {
	shortYear := strings.HasPrefix(field.Get("value").String(), "0")
	return !shortYear && !field.Get("validity").Get("badInput").Bool()
}

// takeDate applies a field's date. One that is half typed gives way to the date in force.
func (s *session) takeDate(field js.Value) {
	s.date = typedDate{}
	name := attribute(field, "name")
	value := field.Get("value").String()
	switch {
	case !isWhole(field):
		field.Set("value", s.state.Params[name])
	case value != s.state.Params[name]:
		if otherEnd := s.state.Crosses(name, value); otherEnd != "" {
			toast("A range cannot end before it begins, so " + otherEnd + " is now the same day.")
		}
		s.set(name, value)
	}
}
