package repo

import (
	"cmp"
	"maps"
	"slices"

	"github.com/testlore/testlore/app/history"
)

// bringsChoices reports whether some entries have a project or a tag that the manifest does not offer.
func bringsChoices(m *history.Manifest, entries []history.Entry) bool {
	projects, tags := choicesOf([][]history.Entry{entries})
	isWithin := func(names, offered []string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(offered, name) })
	}
	return !isWithin(projects, m.Projects) || !isWithin(tags, m.Tags)
}

// choicesOf lists the most used projects and tags. The unnamed project is "".
func choicesOf(files [][]history.Entry) (projects, tags []string) {
	projectUses, tagUses := map[string]int{}, map[string]int{}
	for _, entries := range files {
		for i := range entries {
			projectUses[entries[i].Project]++
			for _, tag := range entries[i].Tags() {
				tagUses[tag]++
			}
		}
	}
	return mostUsed(projectUses), mostUsed(tagUses)
}

func mostUsed(uses map[string]int) []string {
	const maxChoices = 300
	names := slices.SortedFunc(
		maps.Keys(uses),
		func(a, b string) int { return cmp.Or(cmp.Compare(uses[b], uses[a]), cmp.Compare(a, b)) },
	)
	names = names[:min(len(names), maxChoices)]
	slices.Sort(names)
	return names
}
