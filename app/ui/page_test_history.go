package ui

import (
	"slices"

	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

type testData struct {
	*triage.TestReport
	found []triage.Diagnosis
	list  *query.Results
	refs  []query.ResultRef // by row of the list
}

func (v *view) loadTest(baseline string) (*testData, error) {
	report, err := triage.ReportOn(v.ctx, v.selection, v.State.Path[1], baseline)
	if err != nil {
		return nil, err
	}
	data := &testData{TestReport: report, list: report.TestResults(report.Results)}
	data.refs = query.ResultRefs(report.Results)
	slices.Reverse(data.refs)
	data.found, err = report.Diagnose(v.ctx)
	return data, err
}

func (v *view) test() error {
	baseline := v.baselineName()
	data, err := remember(v, "test "+v.State.Path[1]+" "+baseline, func() (*testData, error) {
		return v.loadTest(baseline)
	})
	if err != nil {
		return err
	}
	entry := data.Entry
	var cells []query.Cell
	for _, result := range query.Newest(data.Results, query.StripLength) {
		cells = append(cells, query.Cell{Run: result.Run, Outcome: result.Outcome})
	}
	place := v.place("p.meta", entry, true)
	for _, tag := range entry.Tags() {
		place.Add(el.With("span.token", tag))
	}
	v.head(entry.Title, nil, place, v.resultStrip(entry.ID, cells).Class("large"))
	rules, err := v.testRules(entry)
	if err != nil {
		return err
	}
	v.add(rules)
	if len(data.Results) == 0 {
		v.add(v.noRuns())
		return nil
	}
	covers := "In " + table.Plural(data.Insights.Runs, "run")
	v.add(el.New("div.notices", v.diagnoses(data)...),
		v.insightsHead(data.Insights, covers, data.Results[0].Run.Stream),
		insightCards(data.Insights),
		el.New("div.pair", v.outcomeChart(data), v.durationChart(data)),
		el.New("div", v.errorsSeen(data.Errors)))
	pick := &picker{
		id:    func(row int) string { return data.refs[row].Name() },
		route: func(a, b string) string { return query.CompareResultsRoute(a, b, entry.ID) },
	}
	return v.resultsList(list{name: "results of " + entry.Title, pick: pick}, data.list, false)
}

func (v *view) errorsSeen(groups []*triage.ErrorGroup) *el.Node {
	const most = 8
	if len(groups) == 0 {
		return nil
	}
	t := triage.ErrorsTable(groups)
	t.Column("tests").In = table.InData
	t.Column("example_test").In = table.InData
	t.Column("signature").Link = t.Column("example_test").Link
	total := el.With("span.quiet", table.Plural(t.Rows, "error"))
	return card("Errors seen", total, v.smallTable(list{Table: t, name: "errors"}, most))
}

func (v *view) diagnoses(data *testData) (lines []*el.Node) {
	for _, d := range data.found {
		line := el.New("p.finding", chip(d.Status), el.Text(" "+d.Text+" "))
		if d.Since != nil {
			line.Add(v.sinceLine(d.Before, d.Since, triage.RangeLink(d.Before, d.Since)))
			line.Add(el.Text(" · "), v.link(d.CauseRoute, "cause"))
		}
		lines = append(lines, line)
	}
	for _, old := range data.Formerly {
		lines = append(lines, el.With("p.finding.quiet", "Formerly "+old.FullName()))
	}
	for i := range slices.Backward(data.Results) {
		words := query.ResultOmissionWords(&data.Results[i])
		if words != "" {
			return append(lines, omissionNotice(words))
		}
	}
	return lines
}
