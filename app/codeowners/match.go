package codeowners

import (
	"path"
	"slices"
	"strings"
)

// Matcher finds the owners of paths. It tries only the rules that a path's own names bring up.
type Matcher struct {
	rules  []Rule
	globs  [][]string
	byName map[string][]int // rules by the last name in their glob that has no wildcard, or by ""
}

// NewMatcher takes the rules of one file, in order.
func NewMatcher(rules []Rule) *Matcher {
	m := &Matcher{rules: rules, byName: map[string][]int{}}
	for i, rule := range rules {
		glob := strings.Split(rule.Glob, "/")
		plainName := ""
		for _, name := range glob {
			if !strings.ContainsAny(name, `*?[\`) {
				plainName = name
			}
		}
		m.globs = append(m.globs, glob)
		m.byName[plainName] = append(m.byName[plainName], i)
	}
	return m
}

// Owners gives those of a path from the repository's root, each once.
func (m *Matcher) Owners(file string) (owners []string) {
	names := strings.Split(file, "/")
	candidates := slices.Clone(m.byName[""])
	for _, name := range names {
		candidates = append(candidates, m.byName[name]...)
	}
	slices.Sort(candidates)
	var decisive []*Rule // one for each section
	for _, i := range slices.Compact(candidates) {
		if !matches(m.globs[i], names) {
			continue
		}
		rule := &m.rules[i]
		earlier := slices.IndexFunc(decisive, func(r *Rule) bool { return r.Section == rule.Section })
		switch {
		case earlier < 0:
			decisive = append(decisive, rule)
		case !decisive[earlier].Excludes:
			decisive[earlier] = rule
		}
	}
	for _, rule := range decisive {
		for owner := range strings.FieldsSeq(rule.Owners) {
			if !rule.Excludes && !slices.Contains(owners, owner) {
				owners = append(owners, owner)
			}
		}
	}
	return owners
}

// matches goes back only to the latest "**", so its time is bounded by the product of the two lengths.
func matches(glob, names []string) bool {
	g, n := 0, 0
	afterStars, resume := -1, 0
	for n < len(names) {
		switch {
		case g == len(glob)-1 && glob[g] == "**":
			return true
		case g < len(glob) && glob[g] == "**":
			g++
			afterStars = g
			resume = n
		case g < len(glob) && matchesName(glob[g], names[n]):
			g++
			n++
		case afterStars < 0:
			return false
		default:
			resume++
			g = afterStars
			n = resume
		}
	}
	return g == len(glob)
}

func matchesName(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
	return matched
}
