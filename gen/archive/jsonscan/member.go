package jsonscan

import (
	"reflect"
	"strings"
)

// member remembers one member of the last object that was decoded into a type.
//
// The objects of a file tend to have the same keys in the same order, and to repeat values such as a status or a
// path. Where the text goes on as it did last time, comparing bytes takes the place of parsing them.
type member struct {
	text  []byte // from the end of the member before it
	lead  int    // how much of text comes before the value
	field *field // nil if the struct has none for the key

	value reflect.Value // what the text decoded to; not valid if that is the zero value
	spare reflect.Value // a struct that value lies in
}

// members are those of an object, in order. The last stands for all further ones.
type members [48]member

// longestMember bounds the text that is remembered.
const longestMember = 512

func (s *Scanner) lastObject(plan *structPlan) *members {
	last := s.lastObjects[plan]
	if last == nil {
		if s.lastObjects == nil {
			s.lastObjects = map[*structPlan]*members{}
		}
		last = new(members)
		s.lastObjects[plan] = last
	}
	return last
}

// repeat takes the whole member, if it comes next.
func (m *member) repeat(s *Scanner, target reflect.Value) bool {
	rest := s.window[s.pos:]
	size := len(m.text)
	if size == m.lead || size >= len(rest) {
		return false
	}
	endsThere := rest[size] == ',' || rest[size] == '}' || rest[size] <= ' '
	if !endsThere || rest[:size] != view(m.text) {
		return false
	}
	s.pos += size
	if m.value.IsValid() {
		target.FieldByIndex(m.field.index).Set(m.value)
	}
	return true
}

// repeatLead takes the member up to its value, if that comes next.
func (m *member) repeatLead(s *Scanner) bool {
	if m.lead == 0 || !strings.HasPrefix(s.window[s.pos:], view(m.text[:m.lead])) {
		return false
	}
	s.pos += m.lead
	return true
}

func (m *member) setLead(lead string, f *field) {
	m.text = append(m.text[:0], lead...)
	m.lead = len(lead)
	m.field = f
}

// readValue decodes the value after the lead. It remembers one that other structs can be given.
func (m *member) readValue(s *Scanner, start mark, target reflect.Value) {
	// A struct that contains its own type changes m on the way.
	f, lead := m.field, m.lead
	m.text = m.text[:lead]
	if f == nil {
		s.Skip()
		m.remember(s.since(start), lead, nil)
		return
	}
	value := target.FieldByIndex(f.index)
	wasZero := value.IsZero()
	f.decode(s, value)
	if s.err != nil {
		s.within(f.key)
		return
	}
	isZero := value.IsZero()
	canShare := wasZero && (isZero || f.shareable)
	if !canShare || !m.remember(s.since(start), lead, f) || isZero {
		return
	}
	if value.Kind() == reflect.Slice {
		value.SetCap(value.Len()) // so that appending to it copies it
	}
	if !m.spare.IsValid() {
		m.spare = reflect.New(target.Type()).Elem()
	}
	m.value = m.spare.FieldByIndex(f.index)
	m.value.Set(value)
}

// remember reports whether there is a text to remember.
func (m *member) remember(text string, lead int, f *field) bool {
	if text == "" {
		return false
	}
	m.text = append(m.text[:0], text...)
	m.lead = lead
	m.field = f
	m.value = reflect.Value{}
	return true
}

// isShareable reports whether a type points to nothing but text.
func isShareable(t reflect.Type) bool {
	if t.Kind() == reflect.Slice {
		return t.Elem().Kind() == reflect.String
	}
	return isPlain(t)
}

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if !isPlain(f.Type) {
				return false
			}
		}
	case reflect.Array, reflect.Slice, reflect.Map, reflect.Pointer, reflect.Func, reflect.Interface:
		return false
	}
	return true
}

// mark is a place in the window.
type mark struct{ pos, fills int }

func (s *Scanner) mark() mark { return mark{s.pos, s.fills} }

// since gives the text read after a mark. It is empty if that is long, no longer in hand, or not valid.
func (s *Scanner) since(start mark) string {
	isInHand := s.fills == start.fills && s.err == nil
	if !isInHand || s.pos-start.pos > longestMember {
		return ""
	}
	return s.window[start.pos:s.pos]
}
