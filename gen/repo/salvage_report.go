package repo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// replaceRuns takes the runs that lost something from other sites that have them whole.
func (s *salvage) replaceRuns(ctx context.Context, others []*Snapshot) error {
	for _, other := range others {
		byInput := map[string]*model.Run{}
		byKey := map[[2]string]*model.Run{}
		for _, run := range other.AllRuns {
			byInput[inputOf(run)] = run
			byKey[[2]string{run.Stream, run.Key}] = run
		}
		var whole []*model.Run
		for number, kinds := range s.gaps {
			own := s.byNumber[number]
			theirs := byKey[[2]string{own.Stream, own.Key}]
			if slices.Contains(kinds, "runs") {
				theirs = byInput[inputOf(own)]
			}
			if isBetter(theirs, own, kinds) && !slices.Contains(whole, theirs) {
				whole = append(whole, theirs)
				s.drop(own)
				delete(s.gaps, number)
			}
		}
		if len(whole) == 0 {
			continue
		}
		s.replaced[other.Place] = len(whole)
		records := withheld(Records(ctx, other.History, whole, nil), omissionOfCopy(s.manifest, other.Manifest, ""))
		if err := newAdder(s.draft, true).addRecords(ctx, records); err != nil {
			return err
		}
	}
	return nil
}

// isBetter is false for a run that has other jobs, as a backup from before a re-run does.
func isBetter(theirs, own *model.Run, lostKinds []string) bool {
	if theirs == nil || theirs.Results < own.Results {
		return false
	}
	alsoLost := func(job model.Job) bool { return job.Omitted == model.OmittedLost }
	sameInput := slices.Contains(lostKinds, "jobs") || inputOf(theirs) == inputOf(own)
	return sameInput && !slices.ContainsFunc(theirs.Jobs, alsoLost)
}

func inputOf(run *model.Run) string {
	var digests []string
	for i := range run.Jobs {
		digests = append(digests, run.Jobs[i].Digest)
	}
	slices.Sort(digests)
	return strings.Join(digests, " ")
}

// lossWords say, by kind of file, what its loss means. %s stands for the runs.
var lossWords = map[string]string{
	"runs":      "the id, stream, branch and commit of %s, which moved to the stream " + recoveredStream,
	"jobs":      "the jobs, commands and links of %s",
	"tests":     "the names of some tests in %s",
	"outcomes":  "some or all of the results of %s",
	"durations": "some or all of the tests' durations in %s",
	"details":   "the errors and earlier attempts in %s",
}

// listLossWords are for the files that belong to no run.
var listLossWords = map[string]string{
	"removed": "the record of some removed runs, which could now be added again",
	"joins":   "the links from some tests' earlier ids to their present ones",
}

// report says what became of each lost file.
func (s *salvage) report() (mended, lost []string) {
	names := map[string][]string{}
	for _, file := range s.lost {
		names[kindOf(file)] = append(names[kindOf(file)], s.site.Key.StoredName(file.Name))
	}
	for _, kind := range slices.Sorted(maps.Keys(names)) {
		files := strings.Join(names[kind], ", ")
		runs := s.runsWithGap(kind)
		switch {
		case len(runs) > 0:
			lost = append(lost, fmt.Sprintf(lossWords[kind]+", with %s.", runWords(runs), files))
		case kind == "totals":
			mended = append(mended, files+" from the results.")
		case lossWords[kind] != "":
			mended = append(mended, "the history without "+files+", which it no longer needs.")
		case listLossWords[kind] != "":
			lost = append(lost, listLossWords[kind]+", with "+files+".")
		default:
			lost = append(lost, "some of the site's "+kind+", with "+files+".")
		}
	}
	for _, place := range slices.Sorted(maps.Keys(s.replaced)) {
		mended = append(mended, fmt.Sprintf("%s from %s.", table.Plural(s.replaced[place], "run"), place))
	}
	return mended, lost
}

func (s *salvage) runsWithGap(kind string) (ids []string) {
	for _, number := range slices.Sorted(maps.Keys(s.gaps)) {
		if slices.Contains(s.gaps[number], kind) {
			ids = append(ids, s.byNumber[number].ID)
		}
	}
	return ids
}

func runWords(ids []string) string {
	const most = 20
	shown := strings.Join(ids[:min(len(ids), most)], ", ")
	if len(ids) > most {
		shown += fmt.Sprintf(" and %d more", len(ids)-most)
	}
	return fmt.Sprintf("%s (%s)", table.Plural(len(ids), "run"), shown)
}
