package repo

import (
	"context"
	"errors"
	"slices"

	"github.com/testlore/testlore/app/history"
)

// Alias joins the history of the test with id Old to the one with id New.
func (s *Site) Alias(ctx context.Context, alias history.Alias) error {
	return s.change(ctx, func(d *draft) error {
		if err := d.needHistory(); err != nil || slices.Contains(d.manifest.Aliases, alias) {
			return err
		}
		if err := checkAlias(d.manifest.Aliases, alias); err != nil {
			return err
		}
		d.manifest.Aliases = append(d.manifest.Aliases, alias)
		d.changed = true
		d.summary = "Join a renamed test"
		return nil
	})
}

// Unalias parts the test with id old from the one that it was joined to.
func (s *Site) Unalias(ctx context.Context, old string) error {
	return s.change(ctx, func(d *draft) error {
		i := slices.IndexFunc(d.manifest.Aliases, func(a history.Alias) bool { return a.Old == old })
		if i < 0 {
			return errors.New("that test has no alias; `testlore alias` lists them")
		}
		d.manifest.Aliases = slices.Delete(d.manifest.Aliases, i, i+1)
		d.changed = true
		d.summary = "Part a renamed test"
		return nil
	})
}

func checkAlias(aliases []history.Alias, added history.Alias) error {
	next := map[string]string{}
	for _, alias := range aliases {
		next[alias.Old] = alias.New
	}
	if next[added.Old] != "" {
		return errors.New("the old test has an alias already; " +
			"take it back first with `testlore alias --undo " + added.Old + "`")
	}
	for id := added.New; id != ""; id = next[id] {
		if id == added.Old {
			return errors.New("those two are one test already")
		}
	}
	return nil
}
