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
	// File is "" for a suite of FitNesse pages, each of which is a file of its own.
	File, Suite string
}

// FileGroup finds a file by id. It gives nil if there is none.
func (s *Selection) FileGroup(ctx context.Context, id string) (*Group, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	hasID := func(name string) bool { return model.FileID(name) == id }
	places := catalogue.Places()
	groupOf, names := places.Of, places.Names
	if !slices.ContainsFunc(names, hasID) { // a link may also name a file as its runner does
		groupOf, names = catalogue.Files()
	}
	i := slices.IndexFunc(names, hasID)
	if i < 0 {
		return s.specGroup(id), nil
	}
	own := catalogue.Where(entries, func(e *history.Entry) bool { return int(groupOf[e.Number]) == i })
	return &Group{Selection: s.Only(own), File: names[i]}, nil
}

// specGroup is the runs that have counts for one file in place of results, or nil.
func (s *Selection) specGroup(id string) *Group {
	all := s.History.AllRuns
	i := slices.IndexFunc(all, func(r *model.Run) bool { return r.Spec != "" && model.FileID(r.Spec) == id })
	if i < 0 {
		return nil
	}
	runs := slices.DeleteFunc(slices.Clone(s.Runs), func(r *model.Run) bool { return r.Spec != all[i].Spec })
	return &Group{Selection: s.Of(runs), File: all[i].Spec}
}

// SuiteGroup finds a suite by id, with the suites below it. It gives nil if there is none.
func (s *Selection) SuiteGroup(ctx context.Context, id string) (*Group, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(catalogue.Entries, func(e *history.Entry) bool {
		return e != nil && model.SuiteID(e.File, e.Suite) == id
	})
	if i < 0 {
		return nil, nil
	}
	member := catalogue.Entries[i]
	group := &Group{File: member.File, Suite: member.Suite}
	holds := func(e *history.Entry) bool {
		return e.File == group.File && isWithin(e.Suite, group.Suite, model.SuiteSeparator)
	}
	if isWikiPage(member) {
		group.File = ""
		holds = func(e *history.Entry) bool { return isWikiPage(e) && isWithin(e.Suite, group.Suite, ".") }
	}
	group.Selection = s.Only(catalogue.Where(entries, holds))
	return group, nil
}

// isWikiPage reports whether a test is named as FitNesse names a page: its file is its suite and title.
func isWikiPage(e *history.Entry) bool { return e.File == e.Suite+"."+e.Title }

func isWithin(suite, parent, separator string) bool {
	return suite == parent || strings.HasPrefix(suite, parent+separator)
}
