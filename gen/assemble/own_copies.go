package assemble

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/gen/archive"
)

// dropOwnCopies leaves out the JUnit XML that TestNG and Maven write beside TestNG's own report.
// Outcomes cannot show which files those are: some write a skip or a retried attempt as a failure.
func (g *Grouper) dropOwnCopies(reports []*archive.Report) []*archive.Report {
	kept := slices.Clone(reports)
	for _, original := range reports {
		if !original.Format.WritesCopies {
			continue
		}
		before := len(kept)
		folder := folderOf(original)
		kept = slices.DeleteFunc(kept, copiesOf(original, folder))
		// Each of Maven's forks overwrites the report. The classes of the others are still written twice.
		for _, maven := range slices.Clone(kept) {
			if maven.Format.Name == "junit" && folderOf(maven) == folder {
				kept = slices.DeleteFunc(kept, copiesOf(maven, path.Join(folder, "junitreports")))
			}
		}
		if len(kept) < before {
			g.Note(fmt.Sprintf("The JUnit XML beside %s repeats it; counted once, from the %s file",
				original.Files[0], original.Format.Name))
		}
	}
	return kept
}

// copiesOf gives a test for the JUnit files, in or below a folder, that say nothing beyond the original.
func copiesOf(original *archive.Report, folder string) func(*archive.Report) bool {
	isClean := map[string]bool{} // by class: whether all its tests passed at once
	for _, result := range original.Results {
		class := classOf(result.Test)
		soFar, seen := isClean[class]
		isClean[class] = result.Outcome == model.Passed && (soFar || !seen)
	}
	// A copy lists a configuration method that failed as a test, of any class.
	hasProblem := original.Job().Problem != ""
	prefix := strings.TrimPrefix(folder+"/", "./")
	return func(r *archive.Report) bool {
		isBeside := r.Format.Name == "junit" && strings.HasPrefix(r.Files[0], prefix)
		if !isBeside || !simultaneous(original, r) {
			return false
		}
		sharesClass := false
		for _, result := range r.Results {
			clean, isKnown := isClean[classOf(result.Test)]
			sharesClass = sharesClass || isKnown
			isExplained := isKnown || result.Outcome == model.Skipped
			if result.Outcome.Failing() {
				isExplained = hasProblem || isKnown && !clean
			}
			if !isExplained {
				return false
			}
		}
		return sharesClass
	}
}

func classOf(test *model.Test) string {
	levels := strings.Split(test.Suite, model.SuiteSeparator)
	return levels[len(levels)-1]
}
