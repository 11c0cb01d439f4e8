package jsonscan

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// MaxHeld is the most bytes that one decoded value may hold. Each element of a [Stream] counts on its own.
const MaxHeld = 256 << 20

// Value is a type that reads itself. ScanJSON must consume one value, and change nothing but its receiver:
// where a text repeats, the scanner may copy the earlier result instead of calling it.
type Value interface{ ScanJSON(*Scanner) error }

// Decode reads the next value into target.
//
// A struct takes the keys that its fields' json tags, or else their names, spell exactly. A string also takes a
// number or boolean. Null leaves its target as it is. T is built of those, and of slices, maps with string keys,
// pointers, numbers, booleans, [Value]s and [encoding.TextUnmarshaler]s: Decode panics on any other type.
// Values may share a slice of strings, so never change its elements.
func Decode[T any](s *Scanner, target *T) {
	if t := reflect.TypeFor[T](); t != s.lastType { // JSON Lines are of one type
		s.lastType, s.lastDecoder = t, decoderOf(t)
	}
	s.lastDecoder(s, reflect.ValueOf(target).Elem())
}

// hold counts memory against MaxHeld.
func (s *Scanner) hold(bytes int) {
	s.held += bytes
	if s.held > MaxHeld {
		s.FailAt(s.Offset(), errHoldsTooMuch)
	}
}

var errHoldsTooMuch = fmt.Errorf("one entry holds more than the limit of %d MB", MaxHeld>>20)

// decoder reads a value into an addressable target.
type decoder func(s *Scanner, target reflect.Value)

// decoders caches a decoder for each reflect.Type.
var decoders sync.Map

func decoderOf(t reflect.Type) decoder {
	cached, _ := decoders.Load(t)
	if decode, ok := cached.(decoder); ok {
		return decode
	}
	decode := structPlans{}.decoder(t)
	decoders.Store(t, decode)
	return decode
}

// structPlans are those begun while one decoder is built, so that a type can contain itself.
type structPlans map[reflect.Type]*structPlan

func (plans structPlans) decoder(t reflect.Type) decoder {
	switch {
	case isValue(t):
		return decodeValue
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return scalarDecoder(unmarshalText)
	}
	switch t.Kind() {
	case reflect.String:
		return decodeString
	case reflect.Bool, reflect.Float64, reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return scalarDecoder(setLiteral)
	case reflect.Struct:
		return plans.planOf(t).decode
	case reflect.Slice:
		return sliceDecoder(t, plans.decoder(t.Elem()))
	case reflect.Map:
		return mapDecoder(t, plans.decoder(t.Elem()))
	case reflect.Pointer:
		return pointerDecoder(t, plans.decoder(t.Elem()))
	}
	panic("jsonscan: cannot decode " + t.String())
}

func isValue(t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[Value]()) }

func decodeValue(s *Scanner, target reflect.Value) {
	value, _ := reflect.TypeAssert[Value](target.Addr())
	s.scan(value)
}

func (s *Scanner) scan(value Value) {
	s.Peek()
	start := s.Offset()
	if err := value.ScanJSON(s); err != nil {
		s.FailAt(start, err)
	}
}

// expectScalar passes over null, and fails on an object or array.
func (s *Scanner) expectScalar() bool {
	switch s.Peek() {
	case Null, Object, Array:
		return s.expect(String, "a string, number or boolean")
	}
	return true
}

func decodeString(s *Scanner, target reflect.Value) {
	if s.expectScalar() {
		target.SetString(s.Text())
	}
}

func scalarDecoder(set func(target reflect.Value, text string) error) decoder {
	return func(s *Scanner, target reflect.Value) {
		if !s.expectScalar() {
			return
		}
		start := s.Offset()
		if err := set(target, s.Scalar()); err != nil {
			s.FailAt(start, err)
		}
	}
}

func unmarshalText(target reflect.Value, text string) error {
	value, _ := reflect.TypeAssert[encoding.TextUnmarshaler](target.Addr())
	return value.UnmarshalText([]byte(text))
}

func setLiteral(target reflect.Value, text string) (err error) {
	text = strings.TrimSuffix(text, ".0") // some tools write every number as a float
	switch {
	case target.CanInt():
		var n int64
		n, err = strconv.ParseInt(text, 10, target.Type().Bits())
		target.SetInt(n)
	case target.CanUint():
		var n uint64
		n, err = strconv.ParseUint(text, 10, target.Type().Bits())
		target.SetUint(n)
	case target.CanFloat():
		var n float64
		n, err = strconv.ParseFloat(text, 64)
		target.SetFloat(n)
	default:
		var on bool
		on, err = strconv.ParseBool(text)
		target.SetBool(on)
	}
	if err != nil {
		return fmt.Errorf("%.40q is not a valid %s", text, target.Kind())
	}
	return nil
}

func pointerDecoder(t reflect.Type, decode decoder) decoder {
	return func(s *Scanner, target reflect.Value) {
		if s.Peek() == Null {
			s.Skip()
			return
		}
		if target.IsNil() {
			s.hold(int(t.Elem().Size()))
			target.Set(reflect.New(t.Elem()))
		}
		decode(s, target.Elem())
	}
}

// sliceDecoder leaves the slice of an empty array nil.
func sliceDecoder(t reflect.Type, decode decoder) decoder {
	const spare = 2 // a slice that grows is copied, and has room to spare
	size := spare * max(int(t.Elem().Size()), 1)
	return func(s *Scanner, target reflect.Value) {
		target.SetZero()
		for i := range s.Elements() {
			s.hold(size)
			target.Grow(1)
			target.SetLen(i + 1)
			decode(s, target.Index(i))
		}
	}
}

func mapDecoder(t reflect.Type, decode decoder) decoder {
	const entrySize = 64
	return func(s *Scanner, target reflect.Value) {
		for key := range s.Keys() {
			if target.IsNil() {
				target.Set(reflect.MakeMap(t))
			}
			s.hold(entrySize + len(key) + int(t.Elem().Size()))
			value := reflect.New(t.Elem()).Elem()
			decode(s, value)
			target.SetMapIndex(reflect.ValueOf(key).Convert(t.Key()), value)
		}
	}
}
