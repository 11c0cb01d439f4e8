package query

import (
	"context"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
)

// Group is the tests of one file or suite.
type Group struct {
	*Selection
	File, Suite string
}

// FileGroup finds a file by id. It gives nil if there is none.
func (s *Selection) FileGroup(ctx context.Context, id string) (*Group, error) {
	last := "\x00"
	named := func(e *history.Entry) bool { // neighbours mostly share a file
		same := e.File == last
		last = e.File
		return !same && model.FileID(e.File) == id
	}
	group, err := s.group(ctx, named, func(g *Group, e *history.Entry) bool { return e.File == g.File })
	if err != nil {
		return nil, err
	}
	if group != nil {
		group.Suite = ""
		return group, nil
	}
	i := slices.IndexFunc(s.History.AllRuns, func(r *model.Run) bool { return r.Spec != "" && model.FileID(r.Spec) == id })
	if i < 0 {
		return nil, nil
	}
	spec := s.History.AllRuns[i].Spec
	runs := slices.DeleteFunc(slices.Clone(s.Runs), func(r *model.Run) bool { return r.Spec != spec })
	return &Group{Selection: s.Of(runs), File: spec}, nil
}

// SuiteGroup finds a suite by id, with the suites below it. It gives nil if there is none.
func (s *Selection) SuiteGroup(ctx context.Context, id string) (*Group, error) {
	return s.group(ctx, func(e *history.Entry) bool { return model.SuiteID(e.File, e.Suite) == id }, func(g *Group, e *history.Entry) bool {
		return e.File == g.File && (e.Suite == g.Suite || strings.HasPrefix(e.Suite, g.Suite+model.SuiteSeparator))
	})
}

func (s *Selection) group(ctx context.Context, names func(*history.Entry) bool, holds func(*Group, *history.Entry) bool) (*Group, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(catalogue.Entries, func(e *history.Entry) bool { return e != nil && names(e) })
	if i < 0 {
		return nil, nil
	}
	group := &Group{File: catalogue.Entries[i].File, Suite: catalogue.Entries[i].Suite}
	group.Selection = s.Only(catalogue.Where(entries, func(e *history.Entry) bool { return holds(group, e) }))
	return group, nil
}
