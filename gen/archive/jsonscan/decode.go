package jsonscan

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// MaxHeld is the most bytes that one decoded value may hold. Each element of a [Stream] counts on its own.
const MaxHeld = 256 << 20

// Value is a type that reads itself. ScanJSON must consume one value.
type Value interface{ ScanJSON(*Scanner) error }

// Decode reads the next value into target.
//
// A struct takes the keys that its fields' json tags, or else their names, spell exactly. A string also takes a
// number or boolean. Null leaves its target as it is. T is built of those, and of slices, maps with string keys,
// pointers, numbers, booleans, [Value]s and [encoding.TextUnmarshaler]s: Decode panics on any other type.
func Decode[T any](s *Scanner, target *T) {
	decoderOf(reflect.TypeFor[T]())(s, reflect.ValueOf(target).Elem())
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
	switch pointer := reflect.PointerTo(t); {
	case pointer.Implements(reflect.TypeFor[Value]()):
		return decodeValue
	case pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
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

func decodeValue(s *Scanner, target reflect.Value) {
	s.Peek()
	start := s.Offset()
	value, _ := reflect.TypeAssert[Value](target.Addr())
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

// structPlan holds a struct's fields by the length of their keys, which is quicker to search than a map.
type structPlan struct{ byLength [][]field }

type field struct {
	key    string
	index  []int
	decode decoder
}

func (plans structPlans) planOf(t reflect.Type) *structPlan {
	if plan, ok := plans[t]; ok {
		return plan
	}
	plan := &structPlan{}
	plans[t] = plan
	plans.addFields(plan, t, nil)
	return plan
}

// addFields puts the fields of embedded structs last, so that an outer field with the same key is found first.
func (plans structPlans) addFields(plan *structPlan, t reflect.Type, within []int) {
	var embedded []reflect.StructField
	for f := range t.Fields() {
		f.Index = slices.Concat(within, f.Index)
		tag, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && tag == "":
			embedded = append(embedded, f)
		case f.IsExported() && tag != "-":
			plan.add(field{cmp.Or(tag, f.Name), f.Index, plans.decoder(f.Type)})
		}
	}
	for _, f := range embedded {
		plans.addFields(plan, f.Type, f.Index)
	}
}

func (plan *structPlan) add(f field) {
	length := len(f.key)
	for len(plan.byLength) <= length {
		plan.byLength = append(plan.byLength, nil)
	}
	plan.byLength[length] = append(plan.byLength[length], f)
}

func (plan *structPlan) find(key string) *field {
	if len(key) >= len(plan.byLength) {
		return nil
	}
	fields := plan.byLength[len(key)]
	for i := range fields {
		if fields[i].key[0] == key[0] && fields[i].key == key {
			return &fields[i]
		}
	}
	return nil
}

func (plan *structPlan) decode(s *Scanner, target reflect.Value) {
	if !s.expect(Object, "an object") {
		return
	}
	for more := s.open('}'); more; more = s.more('}') {
		f := plan.find(s.key())
		s.colon()
		if f == nil {
			s.Skip()
			continue
		}
		f.decode(s, target.FieldByIndex(f.index))
		if s.err != nil {
			s.within(f.key)
		}
	}
}
