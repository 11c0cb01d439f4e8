package jsonscan

import (
	"reflect"
	"strings"
	"unsafe"
)

// member remembers one member of the last object that was decoded into a type.
//
// The objects of a file tend to have the same keys in the same order, and to repeat values such as a status or a
// path. Where the text goes on as it did last time, comparing bytes takes the place of parsing them.
type member struct {
	text  []byte // from the end of the member before it
	lead  int    // how much of text comes before the value
	field *field // nil if the struct has none for the key

	// value is a struct whose field holds what the text decoded to. It counts only if hasValue is set.
	value    unsafe.Pointer
	hasValue bool
	// misses counts the values that were read since one last came again.
	misses int

	place place
}

// place is a field of one struct. Most objects of a type are decoded into the same struct, so it is found once.
type place struct {
	within unsafe.Pointer
	field  *field
	value  reflect.Value
	self   Value // if it reads itself
}

// members are those of an object, in order. The last stands for all further ones.
type members [48]member

// longestMember bounds the text that is remembered.
const longestMember = 512

func (s *Scanner) lastObject(plan *structPlan) *members {
	for len(s.lastObjects) <= plan.number {
		s.lastObjects = append(s.lastObjects, nil)
	}
	if s.lastObjects[plan.number] == nil {
		s.lastObjects[plan.number] = new(members)
	}
	return s.lastObjects[plan.number]
}

// repeat takes the whole member, if it comes next.
func (m *member) repeat(s *Scanner, target unsafe.Pointer) bool {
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
	m.misses = 0
	if m.hasValue {
		m.field.share(target, m.value)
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

// mayRepeat is false for most values of a member that keeps changing, such as a title.
func (m *member) mayRepeat() bool {
	const patience = 8
	m.misses++
	return m.misses < patience || m.misses%patience == 0
}

func (m *member) placeIn(target reflect.Value, within unsafe.Pointer) *place {
	p := &m.place
	if p.within != within || p.field != m.field {
		*p = place{within: within, field: m.field, value: target.FieldByIndex(m.field.index)}
		if m.field.readsItself {
			p.self, _ = reflect.TypeAssert[Value](p.value.Addr())
		}
	}
	return p
}

// readValue decodes the value after the lead. It remembers one that other structs can be given.
func (m *member) readValue(s *Scanner, start mark, target reflect.Value, within unsafe.Pointer) {
	// A struct that contains its own type changes m on the way.
	f, lead := m.field, m.lead
	m.text = m.text[:lead]
	mayRepeat := m.mayRepeat()
	if f == nil {
		s.Skip()
		if mayRepeat {
			m.remember(s.since(start), lead, nil)
		}
		return
	}
	at := m.placeIn(target, within)
	value := at.value
	mayRepeat = mayRepeat && value.IsZero()
	if f.readsItself {
		s.scan(at.self)
	} else {
		f.decode(s, value)
	}
	if s.err != nil {
		s.within(f.key)
		return
	}
	if !mayRepeat {
		return
	}
	isZero := value.IsZero()
	canShare := isZero || f.share != nil
	if !canShare || !m.remember(s.since(start), lead, f) || isZero {
		return
	}
	if value.Kind() == reflect.Slice {
		value.SetCap(value.Len()) // so that appending to it copies it
	}
	if m.value == nil {
		m.value = reflect.New(target.Type()).UnsafePointer()
	}
	f.share(m.value, within)
	m.hasValue = true
}

// remember reports whether there is a text to remember.
func (m *member) remember(text string, lead int, f *field) bool {
	if text == "" {
		return false
	}
	m.text = append(m.text[:0], text...)
	m.lead = lead
	m.field = f
	m.hasValue = false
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
