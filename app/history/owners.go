package history

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/testlore/testlore/app/codeowners"
	"github.com/testlore/testlore/app/history/column"
)

// FeatureOwners is a writer feature: a program without it would delete the files of owners as unused.
const FeatureOwners Feature = "owners"

// Ownership is one repository's CODEOWNERS, as its main line last had it.
type Ownership struct {
	RepositoryID string `json:"repository_id,omitempty"`
	// Addresses are those that the repository has had.
	Addresses   []string `json:"addresses"`
	CommittedAt int64    `json:"committed_at"` // Unix ms
	Digest      string   `json:"digest"`       // of the rules
	Names       []string `json:"names"`        // for the filter bar
	Rules       File     `json:"rules"`
}

// OwnerRuleSchema is the layout of an owners file.
func OwnerRuleSchema() column.Schema[codeowners.Rule] {
	return column.Schema[codeowners.Rule]{
		column.TextField("section", func(r *codeowners.Rule) *string { return &r.Section }),
		column.TextField("glob", func(r *codeowners.Rule) *string { return &r.Glob }),
		column.TextField("owners", func(r *codeowners.Rule) *string { return &r.Owners }),
		column.FlagField("excludes", func(r *codeowners.Rule) *bool { return &r.Excludes }),
	}
}

const ownerRuleBytes = 150

func (m *Manifest) ownerFiles() (files []File) {
	for i := range m.Ownerships {
		files = append(files, m.Ownerships[i].Rules)
	}
	return files
}

// OwnerRules reads the rules of each of the manifest's ownerships.
func (h *History) OwnerRules(ctx context.Context) ([][]codeowners.Rule, error) {
	return loadRows(ctx, h.Loader, h.ownerFiles(), ownerRuleBytes, OwnerRuleSchema().Decode)
}

// OwnerNames lists the owners that any rule names.
func (m *Manifest) OwnerNames() (names []string) {
	for i := range m.Ownerships {
		names = append(names, m.Ownerships[i].Names...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ownershipOf finds a repository's, or else that of one with its name, as a fork has. It gives -1 for none.
func ownershipOf(all []Ownership, address string) int {
	exact := slices.IndexFunc(all, func(o Ownership) bool { return slices.Contains(o.Addresses, address) })
	if exact >= 0 {
		return exact
	}
	sameName := func(other string) bool { return path.Base(other) == path.Base(address) }
	return slices.IndexFunc(all, func(o Ownership) bool { return slices.ContainsFunc(o.Addresses, sameName) })
}

// setOwners gives all entries of a test the owners of its present path, as they are read.
// Entries are shared between revisions, so it copies them.
func (x *TestIndex) setOwners(all []Ownership, rules [][]codeowners.Rule) {
	if len(all) == 0 {
		return
	}
	matchers := make([]*codeowners.Matcher, len(all))
	for i := range all {
		matchers[i] = codeowners.NewMatcher(rules[i])
	}
	type file struct{ repository, path string }
	var mutex sync.Mutex // guards known
	known := map[file]string{}
	ownersOf := func(f file) string {
		owners, ok := known[f]
		if ok || f.path == "" {
			return owners
		}
		i := ownershipOf(all, f.repository)
		if i >= 0 {
			owners = strings.Join(matchers[i].Owners(f.path), " ")
		}
		known[f] = owners
		return owners
	}
	stored := *x
	x.rows = make([]func() []Entry, len(stored.rows))
	for i, rows := range stored.rows {
		x.rows[i] = sync.OnceValue(func() []Entry {
			mutex.Lock()
			defer mutex.Unlock()
			copies := slices.Clone(rows())
			for row := range copies {
				present := stored.Test(stored.TestOf[copies[row].Number])
				copies[row].Owners = ownersOf(file{present.Repository, present.Path})
			}
			return copies
		})
	}
}

// SameOwner ignores letter case and a leading @.
func SameOwner(a, b string) bool {
	return strings.EqualFold(strings.TrimLeft(a, "@"), strings.TrimLeft(b, "@"))
}

// OwnedBy reports whether one of the test's owners is the same.
func (e *Entry) OwnedBy(owner string) bool {
	for own := range strings.FieldsSeq(e.Owners) {
		if SameOwner(own, owner) {
			return true
		}
	}
	return false
}
