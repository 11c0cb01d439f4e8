package query

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// NotFoundError is a run or test that the history lacks, or a name that fits several.
type NotFoundError string

func (e NotFoundError) Error() string { return string(e) }

func notFound(format string, arguments ...any) error {
	return NotFoundError(fmt.Sprintf(format, arguments...))
}

// FindRun takes an id or a unique prefix of any run, or latest or latest~N of the chosen runs.
func (s *Selection) FindRun(name string) (*model.Run, error) {
	var matches []*model.Run
	for _, run := range s.History.AllRuns {
		if run.ID == name {
			return run, nil
		}
		if name != "" && strings.HasPrefix(run.ID, name) {
			matches = append(matches, run)
		}
	}
	if back, ok := stepsBack(name); ok {
		if back >= len(s.Runs) {
			return nil, notFound("there is no run %s: the filter leaves %s", name, table.Plural(len(s.Runs), "run"))
		}
		return s.Runs[len(s.Runs)-1-back], nil
	}
	switch len(matches) {
	case 0:
		return nil, notFound("no run has the id %q; it may have been removed", name)
	case 1:
		return matches[0], nil
	}
	return nil, notFound("%q begins the ids of %s; give more of one:%s", name, table.Plural(len(matches), "run"),
		candidates(matches, func(r *model.Run) string { return r.ID }))
}

// FindRunBeside is FindRun with latest~N counted in another run's stream.
func (s *Selection) FindRunBeside(name string, other *model.Run) (*model.Run, error) {
	return s.With(func(f *Filter) { f.Stream = other.Stream }).FindRun(name)
}

func stepsBack(name string) (int, bool) {
	if name == "latest" {
		return 0, true
	}
	digits, ok := strings.CutPrefix(name, "latest~")
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), ok && err == nil
}

func candidates[T any](list []T, describe func(T) string) string {
	const most = 8
	var text strings.Builder
	for _, item := range list[:min(len(list), most)] {
		text.WriteString("\n  " + describe(item))
	}
	if len(list) > most {
		text.WriteString("\n  …")
	}
	return text.String()
}

// FindEntry takes an id or a unique prefix, a title, or words that only one test's full name has.
// A renamed test is found under each name, with that name's entry.
func (s *Selection) FindEntry(ctx context.Context, name string) (*history.Entry, error) {
	catalogue, entries, err := s.Tests(ctx)
	if err != nil {
		return nil, err
	}
	const shortestPrefix = 4
	words := strings.Fields(strings.ToLower(name))
	hasID := func(e *history.Entry) bool { return e.ID == name }
	hasName := func(e *history.Entry) bool {
		named := e.Title == name || e.FullName() == name
		return named && entries.Has(e.Number)
	}
	hasPrefix := func(e *history.Entry) bool { return len(name) >= shortestPrefix && strings.HasPrefix(e.ID, name) }
	hasWords := func(e *history.Entry) bool {
		worded := len(words) > 0 && table.ContainsAll(strings.ToLower(e.FullName()), words)
		return worded && entries.Has(e.Number)
	}
	for _, fits := range []func(*history.Entry) bool{hasID, hasName, hasPrefix, hasWords} {
		matches := newestEntries(catalogue, fits)
		if len(matches) == 1 {
			return matches[0], nil
		}
		if len(matches) > 1 {
			slices.SortFunc(matches, history.CompareEntries)
			return nil, notFound("%q fits %s; give the id of one:%s", name, table.Plural(len(matches), "test"),
				candidates(matches, func(e *history.Entry) string { return e.ID + "  " + e.FullName() }))
		}
	}
	return nil, notFound("no test has the id or name %q", name)
}

// newestEntries gives, for each test, the newest of its entries that fits.
func newestEntries(catalogue *history.Catalogue, fits func(*history.Entry) bool) []*history.Entry {
	var matches []*history.Entry
	seen := map[int32]bool{}
	for _, entry := range slices.Backward(catalogue.Entries) {
		if entry == nil || !fits(entry) {
			continue
		}
		test := catalogue.TestOf[entry.Number]
		if !seen[test] {
			seen[test] = true
			matches = append(matches, entry)
		}
	}
	return matches
}

// FindTest is FindEntry, giving the test under its present name.
func (s *Selection) FindTest(ctx context.Context, name string) (int32, *history.Entry, error) {
	catalogue, err := s.History.Catalogue(ctx)
	if err != nil {
		return 0, nil, err
	}
	test, ok := catalogue.Find(name)
	if !ok {
		entry, err := s.FindEntry(ctx, name)
		if err != nil {
			return 0, nil, err
		}
		test = catalogue.TestOf[entry.Number]
	}
	return test, catalogue.Tests[test], nil
}

// Neighbours are runs of the same stream around one run. Each may be nil.
type Neighbours struct{ Previous, Next, LastGreen *model.Run }

// NeighboursOf prefers the run's own branch. The first run of a branch follows the main line.
func NeighboursOf(h *history.History, run *model.Run, mainBranch string) Neighbours {
	at, _ := slices.BinarySearchFunc(h.AllRuns, run, model.CompareRuns)
	nearest := func(step int, fits func(*model.Run) bool) *model.Run {
		for i := at + step; i >= 0 && i < len(h.AllRuns); i += step {
			other := h.AllRuns[i]
			sameSuite := other.Stream == run.Stream && other.Spec == run.Spec
			if sameSuite && fits(other) {
				return other
			}
		}
		return nil
	}
	prefer := func(step int, branches ...string) *model.Run {
		for _, branch := range branches {
			found := nearest(step, func(r *model.Run) bool { return r.Branch == branch })
			if found != nil {
				return found
			}
		}
		return nearest(step, func(*model.Run) bool { return true })
	}
	isGreen := func(r *model.Run) bool { return r.Branch == run.Branch && r.Verdict == model.VerdictPassed }
	return Neighbours{
		Previous: prefer(-1, run.Branch, mainBranch), Next: prefer(1, run.Branch),
		LastGreen: nearest(-1, isGreen),
	}
}
