package jsonscan

import "reflect"

// Stream is a struct field for an array that may be too long to hold. It is set before the struct is decoded.
// Since keys come in any order, the fields beside it are known only once the whole struct has been read.
type Stream struct {
	// Element reads one element. One that it leaves unread is skipped, as all are if it is nil.
	Element func(*Scanner) error
	// Found is set if the array was there, even if empty.
	Found bool
}

// Each streams elements of one type. Visit may keep what an element points to, but not the element itself.
func Each[T any](visit func(*T) error) Stream {
	var zero T
	return EachFrom(zero, visit)
}

// EachFrom decodes each element into a copy of blank, which can have streams of its own.
func EachFrom[T any](blank T, visit func(*T) error) Stream {
	var element T
	decode := decoderOf(reflect.TypeFor[T]())
	target := reflect.ValueOf(&element).Elem()
	return Stream{Element: func(s *Scanner) error {
		element = blank
		decode(s, target)
		if s.err != nil {
			return s.err
		}
		return visit(&element)
	}}
}

// ScanJSON implements [Value].
func (stream *Stream) ScanJSON(s *Scanner) error {
	stream.Found = stream.Found || s.Peek() == Array
	for range s.Elements() {
		if stream.Element != nil {
			s.Apart(stream.Element)
		}
	}
	return nil
}

// Apart has read take the next value, which counts on its own against MaxHeld. An error is placed at the value's start.
func (s *Scanner) Apart(read func(*Scanner) error) {
	held := s.held
	s.Peek()
	start := s.Offset()
	if err := read(s); err != nil {
		s.FailAt(start, err)
	}
	s.held = held
}
