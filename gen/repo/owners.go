package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/codeowners"
	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/assemble"
)

// OwnerSource gives the CODEOWNERS rules at a run's commit, where it knows them and the run is on the main line.
// It is given all the runs of the run's stream, and the main branch that the site's settings name.
type OwnerSource func(run *model.Run, stream []*model.Run, mainBranch string) (rules []codeowners.Rule, ok bool)

// takeOwners stores the rules that come with the added runs.
func (a *adder) takeOwners(source OwnerSource) error {
	if source == nil {
		return nil
	}
	run := a.runs.Get(a.last)
	if run == nil || a.effects[assemble.KeyOf(&run.Label)] < updated {
		return nil
	}
	stream := slices.DeleteFunc(a.runs.All(), func(other *model.Run) bool { return other.Stream != run.Stream })
	rules, ok := source(run, stream, a.manifest.Settings.MainBranch)
	if !ok {
		return nil
	}
	return a.setOwnership(history.Ownership{
		RepositoryID: run.RepositoryID, Addresses: []string{run.Repository}, CommittedAt: run.CommittedAt,
	}, rules)
}

// inheritOwners takes another site's rules, where they are of a later commit.
func (d *draft) inheritOwners(ctx context.Context, source *history.History) error {
	rules, err := source.OwnerRules(ctx)
	for i := 0; err == nil && i < len(rules); i++ {
		err = d.setOwnership(source.Ownerships[i], rules[i])
	}
	return err
}

// setOwnership replaces a repository's rules, unless the stored ones are of a later commit. No rules remove them.
func (d *draft) setOwnership(next history.Ownership, rules []codeowners.Rule) error {
	m := d.manifest
	if m.Settings.Private && !m.Encrypted() { // it would make a private repository's layout and people public
		return nil
	}
	i := slices.IndexFunc(m.Ownerships, func(stored history.Ownership) bool {
		sameID := stored.RepositoryID != "" && stored.RepositoryID == next.RepositoryID
		return sameID || slices.Contains(stored.Addresses, next.Addresses[0])
	})
	var stored history.Ownership
	if i >= 0 {
		stored = m.Ownerships[i]
	}
	if stored.CommittedAt > next.CommittedAt || i < 0 && len(rules) == 0 {
		return nil
	}
	next.Addresses = sortedSet(slices.Concat(stored.Addresses, next.Addresses))
	next.Digest = model.HashID(fmt.Sprint(rules))
	next.Names = namesIn(rules)
	next.Rules = stored.Rules
	if next.Digest != stored.Digest {
		data, err := history.OwnerRuleSchema().Encode(rules)
		if err != nil {
			return err
		}
		next.Rules = d.write("owners", len(rules), data)
	}
	return d.editManifest(func(m *history.Manifest) error {
		if i < 0 {
			m.Ownerships = append(m.Ownerships, next)
		} else {
			m.Ownerships[i] = next
		}
		if len(rules) == 0 {
			m.Ownerships = slices.Delete(m.Ownerships, i, i+1)
		}
		if !slices.Contains(m.WriterFeatures, history.FeatureOwners) {
			m.WriterFeatures = append(m.WriterFeatures, history.FeatureOwners)
		}
		return nil
	})
}

func namesIn(rules []codeowners.Rule) (names []string) {
	for _, rule := range rules {
		names = append(names, strings.Fields(rule.Owners)...)
	}
	return sortedSet(names)
}

func sortedSet(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
