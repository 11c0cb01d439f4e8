package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// dropOtherFormats leaves out the reports that repeat, in a poorer format, what another one holds.
// stored are reports that have already been handed on, and so always win.
func (g *Grouper) dropOtherFormats(loose, stored []*archive.Report) ([]*archive.Report, error) {
	byFormat := map[*archive.Format][]*archive.Report{}
	for _, r := range g.dropOwnCopies(loose) {
		byFormat[r.Format] = append(byFormat[r.Format], r)
	}
	formats := slices.SortedFunc(maps.Keys(byFormat), func(a, b *archive.Format) int {
		return cmp.Or(b.Detail-a.Detail, strings.Compare(a.Name, b.Name))
	})
	var kept []*archive.Report
	for _, format := range formats {
		sameFormat := func(r *archive.Report) bool { return r.Format == format }
		richer := slices.DeleteFunc(slices.Concat(stored, kept), sameFormat)
		if len(richer) == 0 {
			kept = append(kept, byFormat[format]...)
			continue
		}
		index := newNameIndex(richer)
		for _, r := range byFormat[format] {
			isCopy, err := g.isCopy(r, index, richer[0])
			if err != nil {
				return nil, err
			}
			if !isCopy {
				kept = append(kept, r)
			}
		}
	}
	return kept, nil
}

func folderOf(r *archive.Report) string { return path.Dir(r.Files[0]) }

// isCopy refuses a report that is neither a copy of a richer one nor of other tests.
func (g *Grouper) isCopy(r *archive.Report, index nameIndex, richer *archive.Report) (bool, error) {
	match := index.claim(r)
	if match.agrees(r) {
		g.Note(fmt.Sprintf("%s holds the same results as %s; counted once, from the %s file",
			r.Files[0], match.with.Files[0], match.with.Format.Name))
		return true, nil
	}
	if 2*max(match.named, index.unnamedElsewhere(r)) > len(r.Results) {
		return false, fmt.Errorf("%s and %s hold much the same tests in two formats, but not the same results; "+
			"add only one of them, or pass --each if they are different runs", r.Files[0], cmp.Or(match.with, richer).Files[0])
	}
	return false, nil
}

// nameIndex finds results by the letters of their names, since formats split and punctuate names differently.
type nameIndex map[string][]*candidate

type candidate struct {
	outcome model.Outcome
	report  *archive.Report
	claimed bool
}

func newNameIndex(reports []*archive.Report) nameIndex {
	index := nameIndex{}
	for _, r := range reports {
		for _, result := range r.Results {
			c := &candidate{outcome: result.Outcome, report: r}
			for _, name := range looseNames(result.Test) {
				index[name] = append(index[name], c)
			}
		}
	}
	return index
}

// looseNames spells a test with its suite, by its title alone, and without a qualifier or parameters.
func looseNames(t *model.Test) []string {
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, text)
	}
	bare := t.Title[strings.LastIndex(t.Title, "::")+1:]
	parameters := strings.IndexAny(bare, "[(")
	if parameters > 0 {
		bare = bare[:parameters]
	}
	return slices.Compact([]string{letters(t.Suite + t.Title), letters(t.Title), letters(bare)})
}

type match struct {
	with           *archive.Report
	named          int // results that found one of their name
	hiddenFailures int // failures that found no failure
	disagreements  int
}

// agrees allows a few outcomes to differ, as formats disagree on expected failures.
func (m match) agrees(r *archive.Report) bool {
	allNamed := m.with != nil && m.named == len(r.Results)
	return allNamed && m.hiddenFailures == 0 && 5*m.disagreements <= m.named
}

// claim pairs each of r's results with an unclaimed one from the same time.
func (index nameIndex) claim(r *archive.Report) match {
	var m match
	var unpaired []model.Result
	for _, result := range r.Results {
		agrees := func(c *candidate) bool {
			return c.outcome.Failing() == result.Outcome.Failing() && c.outcome.Passing() == result.Outcome.Passing()
		}
		if !index.pair(&m, r, result.Test, agrees) {
			unpaired = append(unpaired, result)
		}
	}
	for _, result := range unpaired {
		if index.pair(&m, r, result.Test, func(*candidate) bool { return true }) {
			m.disagreements++
		}
		if result.Outcome.Failing() {
			m.hiddenFailures++
		}
	}
	return m
}

func (index nameIndex) pair(m *match, r *archive.Report, test *model.Test, fits func(*candidate) bool) bool {
	for _, name := range looseNames(test) {
		for len(index[name]) > 0 && index[name][0].claimed {
			index[name] = index[name][1:]
		}
		for _, c := range index[name] {
			if !c.claimed && fits(c) && simultaneous(c.report, r) {
				c.claimed = true
				m.with = c.report
				m.named++
				return true
			}
		}
	}
	return false
}

// unnamedElsewhere counts r's tests that ran at another time in a report with
// no id to keep it apart: counted together, they would be counted twice.
func (index nameIndex) unnamedElsewhere(r *archive.Report) int {
	return index.count(r, func(c *candidate) bool { return c.report.Key == "" && !namesItself(c.report) })
}

func (index nameIndex) count(r *archive.Report, fits func(*candidate) bool) int {
	hasFitting := func(name string) bool { return slices.ContainsFunc(index[name], fits) }
	n := 0
	for _, result := range r.Results {
		if slices.ContainsFunc(looseNames(result.Test), hasFitting) {
			n++
		}
	}
	return n
}

// sharesNames reports whether one of b's reports is mostly of a's tests.
func sharesNames(a, b []*archive.Report) bool {
	index := newNameIndex(a)
	return slices.ContainsFunc(b, func(r *archive.Report) bool {
		return 2*index.count(r, func(*candidate) bool { return true }) > len(r.Results)
	})
}

// simultaneous reports whether two reports can describe the same moment.
func simultaneous(a, b *archive.Report) bool {
	if a.Job().Undated || b.Job().Undated {
		return true
	}
	slack := 2 * time.Minute
	if a.Zoneless || b.Zoneless {
		slack += WidestZone
	}
	return pauseBetween(a, b) <= slack
}
