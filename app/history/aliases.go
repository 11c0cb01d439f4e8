package history

import (
	"cmp"
	"slices"
)

// WithJoins gives the user's aliases together with the site's own joins. An alias that
// names a former id applies to the test's present one.
func WithJoins(aliases, joins []Alias) []Alias {
	if len(joins) == 0 {
		return aliases
	}
	present := resolveAliases(joins)
	all := slices.Clone(joins)
	for _, alias := range aliases {
		alias.Old = cmp.Or(present[alias.Old], alias.Old)
		alias.New = cmp.Or(present[alias.New], alias.New)
		if alias.Old != alias.New {
			all = append(all, alias)
		}
	}
	return all
}

// resolveAliases maps each old id to the end of its chain of renames.
func resolveAliases(aliases []Alias) map[string]string {
	next := make(map[string]string, len(aliases))
	for _, alias := range aliases {
		next[alias.Old] = alias.New
	}
	final := make(map[string]string, len(aliases))
	for old, id := range next {
		for range aliases { // bounded, should a manifest hold a cycle
			later, ok := next[id]
			if !ok {
				break
			}
			id = later
		}
		final[old] = id
	}
	return final
}
