package query

import (
	"cmp"
	"math"
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// Filter chooses runs, and tests within them. Zero fields choose all.
type Filter struct {
	From, To Date // both included
	Last     Last // in place of From and To
	Zone     table.Zone

	// Each of these has a row in Attributes.
	Stream  string
	Branch  string
	Commit  string // a prefix
	Job     string // a name, which may leave out what tells its copies apart
	Spec    string // a piece of a file's path
	Project string
	Tag     string
	Owner   string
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

// condition is an attribute with the value that a filter wants.
type condition struct {
	*Attribute
	wanted string
}

type conditions []condition

func (f Filter) conditions() conditions {
	var set conditions
	for i := range Attributes {
		wanted := *Attributes[i].Field(&f)
		if wanted != "" {
			set = append(set, condition{&Attributes[i], wanted})
		}
	}
	return set
}

func (f Filter) testConditions() conditions {
	return slices.DeleteFunc(f.conditions(), func(c condition) bool { return c.testHas == nil })
}

// ChoosesTests reports whether only some tests of a run may count.
func (f Filter) ChoosesTests() bool { return len(f.testConditions()) > 0 }

// choosesTestsOnlyBy reports whether the filter has no condition on tests but, perhaps, the field whose value is given.
func (f Filter) choosesTestsOnlyBy(value string) bool {
	if value == "" {
		return !f.ChoosesTests()
	}
	return len(f.testConditions()) == 1
}

// splitsTests reports whether the filter may choose some of a test's entries and not others.
func (f Filter) splitsTests() bool {
	return slices.ContainsFunc(f.testConditions(), func(c condition) bool { return !c.ofIdentity })
}

// Empty reports whether the filter chooses everything.
func (f Filter) Empty() bool { return !f.Dated() && len(f.conditions()) == 0 }

// bounds are the moments of a pinned filter's range: from included, until not.
func (f Filter) bounds() (from, until int64) {
	from = math.MinInt64
	until = math.MaxInt64
	if f.From != "" {
		from = start(f.From.Time(), f.Zone)
	}
	if f.To != "" {
		until = f.To.End(f.Zone)
	}
	return from, until
}

func (set conditions) chooseRun(run *model.Run) bool {
	for _, c := range set {
		if c.runHas != nil && !c.runHas(run, c.wanted) {
			return false
		}
	}
	return true
}

func (set conditions) chooseEntry(entry *history.Entry) bool {
	for _, c := range set {
		if c.testHas != nil && !c.testHas(entry, c.wanted) {
			return false
		}
	}
	return true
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
	for _, c := range f.conditions() {
		words = append(words, c.wanted)
	}
	return words
}

// End is the first moment after the day, in Unix ms.
func (d Date) End(zone table.Zone) int64 {
	return start(d.Time().AddDate(0, 0, 1), cmp.Or(zone, table.UTC))
}
