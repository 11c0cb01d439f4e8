package e2e

import (
	"slices"
	"strings"
	"testing"
)

func TestFitNessePagesCompareTableByTable(t *testing.T) {
	s := newSite(t, "add", corpus(t, "archives/fitnesse/v2016-wumpus"))
	b := open(t, s.fileURL(), "#/tests?q=ChangingArrows")
	b.click("a.primary", "ChangingArrows")
	b.says("main", "Assertions", "Right", "Exceptions")
	b.click("tbody tr:nth-child(2) input[data-pick]", "")
	b.click("tbody tr:nth-child(3) input[data-pick]", "")
	b.click("button", "Compare")
	b.says("main", "Different", "8 right, 0 wrong", "7 right, 1 wrong", "100% same", "changed", "expected [5]")
}

func TestAPageThatStartsToThrowShowsItsCells(t *testing.T) {
	s := newSite(t, "add", corpus(t, "archives/fitnesse/v2016-wumpus"))
	b := open(t, s.fileURL(), "#/tests?q=InvalidMovement")
	b.click("a.primary", "InvalidMovement")
	b.click(".list tbody tr:nth-child(4) input[data-pick]", "")
	b.click(".list tbody tr:nth-child(5) input[data-pick]", "")
	b.click("button", "Compare")
	b.says("main", "18:34", "20:27", "Different outcome")
	equal(t, "the tables", b.texts(".aligned .chip:not(.good)"), slices.Repeat([]string{"changed"}, 16))
	equal(t, "tables with a marked cell", []int{len(b.texts(".aligned:has(.differs)"))}, []int{16})
	equal(t, "the labels", b.texts(".aligned:first-child th"), []string{"A", "B"})

	b.click(".meta a:last-child", "MoveInTheMap")
	equal(t, "the suite's pages", slices.Sorted(slices.Values(b.texts(".list a.primary"))),
		[]string{"InvalidMovement", "MessagesInvalidMovement", "MessagesValidMovement", "ValidMovement"})
}

// A page's tables are inserted or deleted only where their number changes.
func TestEveryPairOfPagesLinesUp(t *testing.T) {
	pairs := 0
	for _, archive := range []string{"v2011-amasun", "v2016-wumpus", "v2025-tutorial"} {
		s := newSite(t, "add", corpus(t, "archives/fitnesse/"+archive))
		runs := s.values("id", "runs")
		for _, test := range s.values("id", "tests") {
			for i, a := range runs {
				for _, b := range runs[:i] {
					output := s.run("compare", a, b, "--test", test, "--format", "csv")
					pairs += min(strings.Count(output, "changed,"), 1)
					if strings.Contains(output, "inserted,") && strings.Contains(output, "deleted,") {
						t.Errorf("%s, test %s in %s and %s:\n%s", archive, test, a, b, output)
					}
				}
			}
		}
	}
	if pairs == 0 {
		t.Error("no pair of pages differs")
	}
}
