package query

import (
	"maps"
	"slices"

	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/table"
)

// FlakyRate is flaky / total.
func FlakyRate(c model.Counts) float64 { return table.Ratio(c.Flaky, c.Total) }

// StepTitles are in the order of model.StepNames.
var StepTitles = [...]string{"Assertions", "User actions", "Network", "Hooks and setup", "Waits", "Other steps"}

// StepTotal is the sum of all categories.
func StepTotal(steps model.Steps) (total int) {
	for _, n := range steps {
		total += n
	}
	return total
}

// StepShare is one category's part of all steps.
func StepShare(steps model.Steps, category int) float64 {
	return table.Ratio(steps[category], StepTotal(steps))
}

// FlakyBasis states the flaky rate's numerator and denominator.
func FlakyBasis(c model.Counts) string { return table.OutOf(c.Flaky, c.Total, "passed on retry") }

// TrendTable has the values of the trend charts, for summaries given oldest first.
func (s *Selection) TrendTable(summaries []Summary) *table.Table {
	at := newestFirst(summaries)
	runs := s.TableOfRuns(summaries)
	shown := func(key string) table.Column { return runs.Column(key).Only(table.OnPage | table.InData) }
	wallTime := shown("duration_ms")
	wallTime.Title = "Wall time"
	flakyRate := func(row int) float64 { return FlakyRate(at(row).Counts) }
	columns := []table.Column{
		shown("status"), *runs.Column("id"), shown("name"), *runs.Column("stream"), shown("started_at"),
		shown("total"), shown("pass_rate"),
		table.NumberColumn("flaky_rate", "Flaky rate", table.KindRate, flakyRate).
			Hinting(func(row int) string { return FlakyBasis(at(row).Counts) }),
		wallTime, shown("test_time_ms"), shown("p95_test_ms"),
	}
	columns = append(columns, at.projectTimes(len(summaries))...)
	for _, step := range at.steps() {
		columns = append(columns, step.Only(table.OnPage|table.InData).IfAny())
	}
	columns = append(columns, commitColumn(at.run).Only(table.InData), branchColumn(at.run).Only(table.InData))
	runs.Columns = columns
	return runs
}

// projectTimes has a column of test time for each project.
func (at summaryOf) projectTimes(rows int) []table.Column {
	times := map[string][]int64{}
	for row := range rows {
		for _, project := range at(row).Projects() {
			if project.Project == "" {
				continue
			}
			if times[project.Project] == nil {
				times[project.Project] = slices.Repeat([]int64{model.Unknown}, rows)
			}
			times[project.Project][row] = project.TestTimeMs
		}
	}
	var columns []table.Column
	for _, name := range slices.Sorted(maps.Keys(times)) {
		ms := func(row int) int64 { return times[name][row] }
		columns = append(columns, table.DurationColumn("test_time_ms:"+name, name, ms))
	}
	return columns
}
