package jsonscan

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

// structPlan holds a struct's fields by the length of their keys, which is quicker to search than a map.
type structPlan struct {
	number   int // among all plans
	byLength [][]field
}

var planCount atomic.Int32

type field struct {
	key         string
	index       []int
	decode      decoder
	readsItself bool // it is a Value
	share       sharer
}

func (plans structPlans) planOf(t reflect.Type) *structPlan {
	if plan, ok := plans[t]; ok {
		return plan
	}
	plan := &structPlan{number: int(planCount.Add(1))}
	plans[t] = plan
	plans.addFields(plan, reflect.StructField{Type: t})
	return plan
}

// addFields puts the fields of embedded structs last, so that an outer field with the same key is found first.
func (plans structPlans) addFields(plan *structPlan, within reflect.StructField) {
	var embedded []reflect.StructField
	for f := range within.Type.Fields() {
		f.Index = slices.Concat(within.Index, f.Index)
		f.Offset += within.Offset
		tag, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && tag == "":
			embedded = append(embedded, f)
		case f.IsExported() && tag != "-":
			plan.add(field{
				key: cmp.Or(tag, f.Name), index: f.Index, decode: plans.decoder(f.Type),
				readsItself: isValue(f.Type), share: sharerOf(f.Type, f.Offset),
			})
		}
	}
	for _, f := range embedded {
		plans.addFields(plan, f)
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
	s.enter()
	last := s.lastObject(plan)
	within := unsafe.Pointer(target.UnsafeAddr())
	for i := 0; s.err == nil; i++ {
		m := &last[min(i, len(last)-1)]
		if m.repeat(s, within) {
			continue
		}
		start := s.mark()
		if !m.repeatLead(s) {
			if !s.next('}', i) {
				return
			}
			f := plan.find(s.key())
			s.colon()
			m.setLead(s.since(start), f)
		}
		m.readValue(s, start, target, within)
	}
}
