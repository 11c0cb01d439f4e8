package redact

import (
	"cmp"
	"slices"
)

// Mask stands in for a secret.
const Mask = "***"

// Secrets masks secrets in text. It is safe for concurrent use.
type Secrets struct {
	known []knownValue
	// formerValues are those that release 1 replaced wherever they stood, longest first.
	formerValues []string
}

// Mask replaces each secret in a text.
func (s *Secrets) Mask(text string) string {
	masked, _ := s.Find(text)
	return masked
}

// Find is Mask, and also gives the values that it found, for [Secrets.With].
func (s *Secrets) Find(text string) (masked string, found []string) {
	f := finder{text: text}
	f.findNamed()
	f.findTokens()
	f.findAddresses()
	f.findValues(s.known)
	if len(f.spans) == 0 {
		return text, nil
	}
	f.findEchoes()
	return f.masked(), f.found
}

// With also masks values that were found in a related text. An error's
// message often shows a bare value whose name is only in the stack.
func (s *Secrets) With(found []string) *Secrets {
	found = slices.Compact(slices.Sorted(slices.Values(found)))
	found = found[:min(len(found), maxFound)]
	return &Secrets{known: slices.Concat(s.known, knownValues(found)), formerValues: s.formerValues}
}

// finder collects the secrets of one text.
type finder struct {
	text  string
	spans []span   // in any order, and may overlap
	found []string // values to look for elsewhere too
	// consumed is where the latest value ends. The search for names resumes there.
	consumed int
	// comparesSecret is set if the line that failed compares a secret with something.
	comparesSecret bool
}

func (f *finder) slice(s span) string { return f.text[s.from:s.to] }

// hide masks one place.
func (f *finder) hide(s span) {
	if s.to > s.from {
		f.spans = append(f.spans, s)
	}
}

// hideEverywhere masks one place, and any other that holds the same value.
func (f *finder) hideEverywhere(s span) {
	f.hide(s)
	f.remember(f.slice(s))
}

func (f *finder) masked() string {
	if len(f.spans) == 0 {
		return f.text
	}
	slices.SortFunc(f.spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	e := editor{text: f.text}
	for i, s := range f.spans {
		if i > 0 && s.from <= e.done {
			e.done = max(e.done, s.to)
		} else {
			e.replace(s.from, s.to, Mask)
		}
	}
	return e.String()
}
