package query

import (
	"cmp"
	"slices"

	"github.com/testlore/testlore/app/model"
)

// PreviousPeriod names the baseline of as many days before a date range.
const PreviousPeriod = "previous"

// NoBaseline turns the default baseline off.
const NoBaseline = "none"

// Baseline is the chosen run or period alone.
type Baseline struct {
	*Selection
	Run   *model.Run // nil for a period
	Label string
}

// FindBaseline takes a run, PreviousPeriod or NoBaseline; "" is the previous period.
// It also gives the runs to set against it, which for a run are those of its stream.
func (s *Selection) FindBaseline(name string) (*Selection, *Baseline, error) {
	switch name {
	case NoBaseline:
		return s, nil, nil
	case "", PreviousPeriod:
		return s, s.previousPeriod(), nil
	}
	finder := s
	if len(s.Runs) > 0 {
		finder = s.With(func(f *Filter) { f.Stream = s.Runs[len(s.Runs)-1].Stream })
	}
	run, err := finder.FindRun(name)
	if err != nil {
		return nil, nil, err
	}
	inOtherStream := func(other *model.Run) bool { return other.Stream != run.Stream }
	sameStream := slices.DeleteFunc(slices.Clone(s.Runs), inOtherStream)
	if len(sameStream) == 0 && len(s.Runs) > 0 {
		return nil, nil, notFound("the baseline is in the stream %s, of which the filter leaves no run", run.Stream)
	}
	return s.Of(sameStream), s.BaselineOf(run), nil
}

// previousPeriod is as many days before the date range, or the month before a month. It is nil without a first day.
func (s *Selection) previousPeriod() *Baseline {
	f := s.Filter
	if f.From == "" {
		return nil
	}
	to := cmp.Or(f.To, max(DateOf(s.Now, f.Zone), f.From))
	lastBefore := f.From.AddDays(-1)
	firstBefore := lastBefore.AddDays(-f.From.DaysUntil(to))
	monthFrom, monthTo := f.From.Month()
	if monthFrom == f.From && monthTo == to {
		firstBefore, _ = lastBefore.Month()
	}
	before := s.With(func(changed *Filter) {
		changed.From = firstBefore
		changed.To = lastBefore
	})
	return &Baseline{Selection: s.Of(before.Runs), Label: string(firstBefore) + " to " + string(lastBefore)}
}

// BaselineOf is one run as a baseline.
func (s *Selection) BaselineOf(run *model.Run) *Baseline {
	return &Baseline{Selection: s.Of([]*model.Run{run}), Run: run, Label: NameOf(run)}
}
