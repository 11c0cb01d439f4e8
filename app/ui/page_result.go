package ui

import (
	"slices"

	"github.com/testlore/testlore/app/history"
	"github.com/testlore/testlore/app/model"
	"github.com/testlore/testlore/app/query"
	"github.com/testlore/testlore/app/table"
	"github.com/testlore/testlore/app/triage"
	"github.com/testlore/testlore/app/ui/el"
)

// resultData is a test's results in one run, and its history up to then.
type resultData struct {
	entry   *history.Entry
	results []history.Stored
	worst   *history.Stored // nil if the run lacks the test
	judged  *triage.Judged
	// cells end with the run, and reach back to the test's last pass if it fails there.
	cells []query.Cell
	// sameError are the results that failed in the same way in the runs looked at, newest first.
	sameError []history.Stored
	lookedAt  int
}

func (v *view) result() error {
	run, err := v.pathRun()
	if err != nil {
		return err
	}
	key := "result " + run.ID + " " + v.State.Path[3]
	data, err := remember(v, key, func() (*resultData, error) { return v.loadResult(run) })
	if err != nil {
		return err
	}
	v.resultHead(run, data)
	if data.worst == nil {
		elsewhere := v.link(query.TestRoute(data.entry.ID), "See the runs that have")
		v.add(v.empty("p", "This run has no result of this test", "", elsewhere))
		return nil
	}
	for i := range data.results {
		if len(data.results) > 1 {
			v.add(el.New("div.subhead", el.With("h2", "Result "+itoa(i+1)+" of "+itoa(len(data.results)))))
		}
		if err := v.attemptCards(&data.results[i], key+" "+itoa(i)); err != nil {
			return err
		}
	}
	v.add(v.sameErrorCard(data))
	for _, repeat := range query.RepeatCommands(run, data.results) {
		v.add(el.If(repeat.FailuresOnly, el.New("div.card", command("Repeat this test", repeat.Line))))
	}
	return nil
}

func (v *view) loadResult(run *model.Run) (*resultData, error) {
	// A link to one result shows it under any filter.
	whole := query.Select(v.History, query.Filter{Stream: run.Stream, Zone: v.zone}, v.selection.Now)
	test, entry, err := whole.FindTest(v.ctx, v.State.Path[3])
	if err != nil {
		return nil, err
	}
	own, err := whole.OfTests(v.ctx, test)
	if err != nil {
		return nil, err
	}
	data := &resultData{entry: entry}
	if data.results, err = own.Of([]*model.Run{run}).Results(v.ctx, history.WithAll); err != nil {
		return nil, err
	}
	data.worst = query.WorstByTest(data.results, int(test)+1)[test]
	if data.judged, err = triage.Judge(v.ctx, own, run); err != nil {
		return nil, err
	}
	upTo := own.Runs[:slices.Index(own.Runs, run)+1]
	if data.cells, err = v.cellsUpTo(own, upTo, test); err != nil {
		return nil, err
	}
	if data.worst == nil || data.worst.Outcome == model.Skipped || data.worst.ErrorText() == "" {
		return data, nil
	}
	earlier := query.Newest(upTo[:len(upTo)-1], mostPoints)
	data.lookedAt = len(earlier)
	data.sameError, err = triage.SameError(v.ctx, own.Of(earlier), data.worst.ErrorText())
	return data, err
}

// cellsUpTo reads the whole history only if the recent runs hold no pass.
func (v *view) cellsUpTo(own *query.Selection, runs []*model.Run, test int32) ([]query.Cell, error) {
	for _, span := range [][]*model.Run{query.Newest(runs, mostPoints), runs} {
		timeline, err := own.Of(span).Timeline(v.ctx, 0)
		if err != nil {
			return nil, err
		}
		var cells []query.Cell
		from, to := timeline.Rows(int(test))
		for row := from; row < to; row++ {
			cells = append(cells, query.Cell{Run: span[timeline.Run[row]], Outcome: timeline.Outcome[row]})
		}
		if slices.ContainsFunc(timeline.Outcome[from:to], model.Outcome.Passing) || len(span) == len(runs) {
			return cells, nil
		}
	}
	return nil, nil
}

func (v *view) resultHead(run *model.Run, data *resultData) {
	entry := data.entry
	compareWith := func(text string, fits func(model.Outcome) bool) *el.Node {
		for _, cell := range slices.Backward(data.cells) {
			if cell.Run != run && fits(cell.Outcome) {
				return v.link(query.CompareResultsRoute(cell.Run.ID, run.ID, entry.ID), text).Class("button")
			}
		}
		return nil
	}
	var status, lastPass *el.Node
	if data.worst != nil {
		status = chip(data.worst.Outcome.String())
		lastPass = el.If(data.worst.Outcome.Failing(), compareWith("Compare with the last pass", model.Outcome.Passing))
	}
	v.head(entry.Title, status, v.place("p.meta", entry, true),
		compareWith("Compare with the previous result", func(model.Outcome) bool { return true }),
		lastPass,
		v.link(query.TestRoute(entry.ID), "History of this test").Class("button"))

	line := v.runLine(run, el.New("span", el.Text("In "), v.link(query.RunRoute(run.ID), query.NameOf(run))))
	for _, link := range runLinks(run, data.worst) {
		line.Add(el.With("span.dot", " · "), outside(link.URL, el.Text(link.Name)))
	}
	strip := v.resultStrip(entry.ID, query.Newest(data.cells, query.StripLength)).Class("large fitted")
	aside := el.New("span.aside", labelChip(data.judged), el.With("span.quiet", "Up to this run"), strip)
	v.add(el.New("section.card", el.New("div.card-head", line, aside), since(data.judged)).Set("aria-label", "Run"))
}

// runLinks lists the CI job that gave a result, which may be nil, and the run's links. Of those with one name,
// as each shard's report, that job's is taken.
func runLinks(run *model.Run, result *history.Stored) (links []model.Link) {
	jobs := run.Jobs
	if result != nil {
		own := run.Jobs[result.Job]
		jobs = append([]model.Job{own}, jobs...)
		if own.URL != "" {
			links = append(links, model.Link{Name: "CI job", URL: own.URL})
		}
	}
	for i := range jobs {
		taken := links
		for _, link := range jobs[i].Links {
			if !slices.ContainsFunc(taken, func(other model.Link) bool { return other.Name == link.Name }) {
				links = append(links, link)
			}
		}
	}
	return links
}

// since says from which run on the test has failed, and what else its label rests on.
func since(judged *triage.Judged) *el.Node {
	if len(judged.Failures) == 0 || judged.Failures[0].Explanation() == "" {
		return nil
	}
	return el.New("div.padded", el.With("p.quiet", judged.Failures[0].Explanation()))
}

func labelChip(judged *triage.Judged) *el.Node {
	if len(judged.Failures) == 0 {
		return nil
	}
	return chip(triage.LabelName(judged.Failures[0].Label))
}

// attemptCards adds a result's attempts, newest first. Those down to the newest that failed are open.
func (v *view) attemptCards(result *history.Stored, key string) error {
	attempts, err := v.loadAttempts(result, key)
	if err != nil {
		return err
	}
	v.add(omissionNotice(query.ResultOmissionWords(result)))
	failed := slices.IndexFunc(attempts, func(a attemptView) bool { return a.Outcome.Failing() })
	for i := range attempts {
		job := int(result.Job)
		if attempts[i].SupersededJob > 0 {
			job = attempts[i].SupersededJob - 1
		}
		v.add(attempts[i].card(i <= max(failed, 0), query.JobName(result.Run.Jobs, &result.Run.Jobs[job])))
	}
	page := result.Result().Last().Page
	if page == nil {
		return nil
	}
	tables := el.New("div.padded", el.With("p", assertionWords(page)))
	for _, t := range page.Tables {
		tables.Add(pageTable(t))
	}
	v.add(card("Page", nil, tables.AsWhole()))
	return nil
}

// sameErrorCard shows whether the test has failed like this before, and what it looked like then.
func (v *view) sameErrorCard(data *resultData) *el.Node {
	const most = 6
	if data.lookedAt == 0 {
		return nil
	}
	const title = "Earlier failures with the same error"
	span := " in the " + table.Either(data.lookedAt == 1, "run", table.Plural(data.lookedAt, "run")) + " before this one"
	if len(data.sameError) == 0 {
		return card(title, el.With("span.quiet", "None"+span))
	}
	list := el.New("ul.earlier")
	for i := range min(len(data.sameError), most) {
		result := &data.sameError[i]
		run := result.Run
		list.Add(el.New("li",
			v.thumbnail(result),
			el.New("p", chip(result.Outcome.String()), el.Text(" "),
				v.link(query.ResultRoute(run.ID, result.Entry.ID), query.NameOf(run))),
			joined("p.meta", textIf(table.FormatMoment(run.StartedAt, v.zone)), textIf(run.Branch),
				el.If(run.Commit != "", el.With("code", query.CommitOf(run))))))
	}
	count := table.FormatCount(len(data.sameError)) + span
	if len(data.sameError) > most {
		count += ", the last " + itoa(most) + " shown"
	}
	group := triage.ErrorGroup{Signature: triage.SignatureOf(data.worst.ErrorText())}
	aside := joined("span", el.With("span.quiet", count), v.link(query.ErrorRoute(group.ID()), "All with this error"))
	return card(title, aside, list.AsWhole())
}

func assertionWords(p *model.Page) string {
	return itoa(p.Right) + " right, " + itoa(p.Wrong) + " wrong, " + itoa(p.Ignored) + " ignored, " +
		table.Plural(p.Exceptions, "exception")
}

// pageTable draws a FitNesse table.
func pageTable(t model.Table) *el.Node {
	body := el.New("tbody")
	for _, row := range t {
		line := el.New("tr")
		for _, cell := range row {
			line.Add(pageCell(cell))
		}
		body.Add(line)
	}
	return scrolling("the page", el.New("table.cells", body))
}
