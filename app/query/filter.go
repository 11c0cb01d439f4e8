package query

import (
	"cmp"
	"math"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// Filter chooses runs, and tests within them. Zero fields choose all.
type Filter struct {
	From, To Date // both included
	Last     Last // in place of From and To
	Zone     table.Zone

	Stream, Branch string
	Commit         string // a prefix

	Spec         string // part of a file's path
	Project, Tag string
}

// Pinned turns a range that ends today into dates.
func (f Filter) Pinned(nowMs int64) Filter {
	f.Zone = cmp.Or(f.Zone, table.UTC)
	switch {
	case f.Last == ThisMonth:
		f.From, f.To = DateOf(nowMs, f.Zone).Month()
	case f.Last > 0:
		f.To = DateOf(nowMs, f.Zone)
		f.From = f.To.AddDays(1 - int(f.Last))
	}
	f.Last = 0
	return f
}

// Dated reports whether the filter has a date range.
func (f Filter) Dated() bool { return f.From != "" || f.To != "" || f.Last != 0 }

// ChoosesTests reports whether only some tests of a run may count.
func (f Filter) ChoosesTests() bool { return f.Spec != "" || f.Project != "" || f.Tag != "" }

// Empty reports whether the filter chooses everything.
func (f Filter) Empty() bool {
	return !f.Dated() && !f.ChoosesTests() && f.Stream == "" && f.Branch == "" && f.Commit == ""
}

// bounds are the moments of a pinned filter's range: from included, until not.
func (f Filter) bounds() (from, until int64) {
	from, until = math.MinInt64, math.MaxInt64
	if f.From != "" {
		from = start(f.From.Time(), f.Zone)
	}
	if f.To != "" {
		until = start(f.To.Time().AddDate(0, 0, 1), f.Zone)
	}
	return from, until
}

func (f Filter) choosesRun(run *model.Run) bool {
	return (f.Stream == "" || run.Stream == f.Stream) && (f.Branch == "" || run.Branch == f.Branch) &&
		(f.Commit == "" || model.SameCommit(run.Commit, f.Commit))
}

func (f Filter) choosesEntry(e *history.Entry) bool {
	return (f.Project == "" || e.Project == f.Project) && (f.Tag == "" || e.HasTag(strings.TrimPrefix(f.Tag, "@"))) &&
		(f.Spec == "" || f.choosesSpec(cmp.Or(e.File, e.Suite)))
}

func (f Filter) choosesSpec(file string) bool {
	return strings.Contains(strings.ToLower(file), strings.ToLower(strings.TrimLeft(strings.ReplaceAll(f.Spec, `\`, "/"), "./")))
}

// Words describes a pinned filter, for the name of a file.
func (f Filter) Words() []string {
	words := []string{"all-time"}
	switch {
	case f.From != "" && f.To != "":
		words = []string{string(f.From), "to", string(f.To)}
	case f.From != "":
		words = []string{"from", string(f.From)}
	case f.To != "":
		words = []string{"to", string(f.To)}
	}
	for _, value := range [...]string{f.Stream, f.Branch, f.Commit, f.Spec, f.Project, f.Tag} {
		if value != "" {
			words = append(words, value)
		}
	}
	return words
}
