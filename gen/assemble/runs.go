package assemble

import (
	"slices"
	"time"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// namesItself reports whether a report without a run's key still carries a report or build id.
func namesItself(r *archive.Report) bool { return r.ReportID != "" || r.Build != "" }

// group sorts reports without a key into runs, oldest first.
func (g *Grouper) group(loose []*archive.Report) (runs [][]*archive.Report) {
	slices.SortFunc(loose, byStart)
	switch {
	case len(loose) == 0:
		return nil
	case len(loose) == 1 || g.OneRun:
		return [][]*archive.Report{loose}
	}
	var anonymous []*archive.Report
	for _, r := range loose {
		if !namesItself(r) {
			anonymous = append(anonymous, r)
			continue
		}
		i := g.runOf(r, runs)
		if i < 0 {
			i = len(runs)
			runs = append(runs, nil)
		}
		runs[i] = append(runs[i], r)
	}
	others := splitRuns(anonymous)
	if len(runs) == 1 && len(others) == 1 && complements(runs[0], others[0]) {
		return [][]*archive.Report{append(runs[0], others[0]...)}
	}
	runs = append(runs, others...)
	slices.SortStableFunc(runs, func(a, b []*archive.Report) int { return byStart(a[0], b[0]) })
	return runs
}

// complements reports whether anonymous reports are other jobs of a run that names itself.
func complements(named, anonymous []*archive.Report) bool {
	sameWork := named[0].Stream == anonymous[0].Stream && !named[0].OtherCommit(&anonymous[0].Git)
	return sameWork && pauseBetween(named[0], anonymous[0]) <= RunGap && !sharesNames(named, anonymous)
}

// runOf finds the run of which a report with an id of its own is another shard or job, or gives -1.
func (g *Grouper) runOf(r *archive.Report, runs [][]*archive.Report) int {
	const mostInterleaved, longestShardWait = 8, 10 * time.Minute
	for i, run := range slices.Backward(runs) {
		first, last := run[0], run[len(run)-1]
		if pauseBetween(last, r) > RunGap || len(runs)-i > mostInterleaved {
			break
		}
		sameWork := first.Stream == r.Stream && first.Build == r.Build && first.Commit == r.Commit
		if !sameWork {
			continue
		}
		// Without a build in common, the same tests are a matrix only when one pipeline has just run them.
		sameBuild := r.Build != "" || g.InPipeline(first)
		if sameBuild || pauseBetween(last, r) <= longestShardWait && !repeatsOrEmpty(run, r) {
			return i
		}
	}
	return -1
}

func repeatsOrEmpty(run []*archive.Report, r *archive.Report) bool {
	tests := testsOf(run)
	return len(tests) == 0 || len(r.Results) == 0 || tests.mostlyShared(testsOf([]*archive.Report{r}))
}

// splitRuns tells runs apart among reports, oldest first, that have no id of any kind.
func splitRuns(reports []*archive.Report) (runs [][]*archive.Report) {
	for _, ofCommit := range splitByCommit(reports) {
		runs = append(runs, splitByTime(ofCommit)...)
	}
	return runs
}

// splitByCommit puts a report that names no commit with the nearest in time that does.
func splitByCommit(reports []*archive.Report) [][]*archive.Report {
	named := slices.DeleteFunc(slices.Clone(reports), func(r *archive.Report) bool { return r.Commit == "" })
	return groupBy(reports, func(r *archive.Report) string {
		if r.Commit == "" && len(named) > 0 {
			r = slices.MinFunc(named, func(a, b *archive.Report) int { return int(pauseBetween(a, r) - pauseBetween(b, r)) })
		}
		return shortCommit(r.Commit)
	})
}

// splitByTime ends a run where the same tests follow after a long pause. Other tests
// before such a pause are left over from an earlier build, and stay with the newer ones.
func splitByTime(reports []*archive.Report) (runs [][]*archive.Report) {
	var stretches [][]*archive.Report
	for _, stretch := range splitAtPauses(reports, RunGap) {
		stretches = append(stretches, splitAtRepeats(stretch)...)
	}
	if len(stretches) == 1 {
		return stretches
	}
	var later testSet
	for _, stretch := range slices.Backward(stretches) {
		tests := testsOf(stretch)
		if len(runs) == 0 || tests.mostlyShared(later) {
			runs = append(runs, stretch)
			later = tests
			continue
		}
		runs[len(runs)-1] = slices.Concat(stretch, runs[len(runs)-1])
		later.add(stretch)
	}
	slices.Reverse(runs)
	return runs
}

// splitAtRepeats cuts reports that follow each other closely. The same tests twice may be a matrix,
// so it cuts only if the reports prove to be several runs, and then wherever tests come again.
func splitAtRepeats(reports []*archive.Report) (runs [][]*archive.Report) {
	if !slices.ContainsFunc(reports, followsItself(reports)) {
		return [][]*archive.Report{reports}
	}
	var current testSet
	for _, r := range reports {
		one := []*archive.Report{r}
		if len(runs) == 0 || current.mostlyShared(testsOf(one)) {
			runs = append(runs, nil)
			current = testSet{}
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], r)
		current.add(one)
	}
	return runs
}

// followsItself gives a test for a report that repeats tests of a run before its own.
func followsItself(reports []*archive.Report) func(*archive.Report) bool {
	old := testSet{}
	next := 0
	return func(r *archive.Report) bool {
		for reports[next] != r && pauseBetween(reports[next], r) > RunGap {
			old.add(reports[next : next+1])
			next++
		}
		return r.FollowsRun || len(old) > 0 && old.mostlyShared(testsOf([]*archive.Report{r}))
	}
}

type testSet map[model.Identity]bool

func testsOf(reports []*archive.Report) testSet {
	tests := testSet{}
	tests.add(reports)
	return tests
}

func (s testSet) add(reports []*archive.Report) {
	for _, r := range reports {
		for i := range r.Results {
			s[r.Results[i].Test.Identity()] = true
		}
	}
}

// mostlyShared reports whether most tests of the smaller set are in both. Shards may share a few, such as a set-up.
func (s testSet) mostlyShared(other testSet) bool {
	if len(other) < len(s) {
		s, other = other, s
	}
	shared := 0
	for test := range s {
		if other[test] {
			shared++
		}
	}
	return 2*shared > len(s)
}
