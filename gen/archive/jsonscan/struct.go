package jsonscan

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// structPlan holds a struct's fields by the length of their keys, which is quicker to search than a map.
type structPlan struct{ byLength [][]field }

type field struct {
	key    string
	index  []int
	decode decoder
	// shareable is set if one decoded value can serve many structs.
	shareable bool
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
			plan.add(field{cmp.Or(tag, f.Name), f.Index, plans.decoder(f.Type), isShareable(f.Type)})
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
	s.enter()
	last := s.lastObject(plan)
	for i := 0; s.err == nil; i++ {
		m := &last[min(i, len(last)-1)]
		if m.repeat(s, target) {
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
		m.readValue(s, start, target)
	}
}
