package query

import (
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

// TrendTable has the values of the trend charts, for summaries given oldest first.
func (s *Selection) TrendTable(summaries []Summary) *table.Table {
	at := func(row int) *Summary { return &summaries[len(summaries)-1-row] }
	runs := s.TableOfRuns(summaries)
	var columns []table.Column
	show := func(keys ...string) {
		for _, key := range keys {
			column := *runs.Column(key)
			if key != "id" && key != "stream" {
				column.In = table.OnPage | table.InData
			}
			columns = append(columns, column)
		}
	}
	show("status", "id", "name", "stream", "started_at", "total", "pass_rate")
	columns = append(columns, table.NumberColumn("flaky_rate", "Flaky rate", table.KindRate, func(row int) float64 { return FlakyRate(at(row).Counts) }).
		Hinting(func(row int) string { return table.OutOf(at(row).Flaky, at(row).Total, "passed on retry") }))
	show("duration_ms", "test_time_ms", "p95_test_ms")
	columns[len(columns)-3].Title = "Wall time"

	projects := make([][]model.ProjectTally, len(summaries))
	var names []string
	for row := range projects {
		projects[row] = at(row).Projects()
		for _, project := range projects[row] {
			if project.Project != "" && !slices.Contains(names, project.Project) {
				names = append(names, project.Project)
			}
		}
	}
	slices.Sort(names)
	for _, name := range names {
		columns = append(columns, table.NumberColumn("test_time_ms:"+name, name, table.KindDuration, func(row int) float64 {
			if i := slices.IndexFunc(projects[row], func(p model.ProjectTally) bool { return p.Project == name }); i >= 0 {
				return table.Known(projects[row][i].TestTimeMs)
			}
			return table.Known(model.Unknown)
		}))
	}
	for i, name := range model.StepNames {
		show("step_" + name)
		columns[len(columns)-1].Title, columns[len(columns)-1].Optional = StepTitles[i], table.OnPage
	}
	runs.Columns = columns
	return runs
}
